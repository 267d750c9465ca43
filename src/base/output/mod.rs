//! Output files. A file is replaced atomically, and is backed up first unless it is unmodified borgen output.
//!
//! A checksum identifies such output. A format with comments embeds the checksum, so it is preserved by a checkout on
//! another machine. For other formats it is stored in the user's state directory.

mod backup;
mod checksum;
mod file;
mod history;
mod lock;

pub use checksum::{CommentSyntax, write_with_checksum};
pub use file::{StagedFile, check_writable, is_unedited_output, remove_file, write_file};
