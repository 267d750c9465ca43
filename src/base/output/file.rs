//! Atomic replacement and removal of files, with backups.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::backup::create_backup;
use super::checksum::{ChecksumWriter, CommentSyntax, read_checksum, write_with_checksum};
use super::history;
use super::lock::PathLock;

const MAX_SYMLINK_DEPTH: usize = 40;

/// Writes `path`, and returns the backup path if the previous content needed a backup.
pub fn write_file(
    path: &Path,
    syntax: Option<CommentSyntax>,
    write_content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<Option<PathBuf>> {
    let mut content_checksum = String::new();
    let staged = StagedFile::create(path, |out| {
        write_with_checksum(out, syntax, |out| {
            let mut out = ChecksumWriter::new(out);
            write_content(&mut out).map(|()| content_checksum = out.compute_checksum())
        })
    })?;
    let Some(staged) = staged else { return Ok(None) };
    let needs_backup = needs_backup(&staged.target, Some(&content_checksum));
    if syntax.is_none() {
        history::add_checksum(&content_checksum);
    }
    staged.commit(needs_backup)
}

/// Removes a stale output, and returns the backup path if its content needed a backup. Ignores a `path` that is not a
/// regular file. For a symbolic link, removes the target only.
pub fn remove_file(path: &Path) -> io::Result<Option<PathBuf>> {
    if !path.is_file() {
        return Ok(None);
    }
    let target = resolve_symlinks(path)?;
    let backup_path = needs_backup(&target, None).then(|| create_backup(&target)).transpose()?;
    fs::remove_file(target).map(|()| backup_path)
}

/// Returns the error that [`write_file`] would get from opening `path`, without modifying the file.
pub fn check_writable(path: &Path) -> io::Result<()> {
    match path.metadata() {
        Ok(metadata) if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        // Opening a FIFO blocks, and closing it sends EOF to its reader.
        Ok(metadata) if !metadata.is_file() => Ok(()),
        _ => AtomicWriteFile::open(resolve_symlinks(path)?)?.discard(),
    }
}

/// Returns whether `path` is unmodified output of [`write_file`], ignoring line endings.
pub fn is_unedited_output(path: &Path) -> bool {
    path.is_file() && !needs_backup(path, None)
}

fn needs_backup(path: &Path, new_checksum: Option<&str>) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.len() > 0)
        && !read_checksum(path).is_ok_and(|existing| {
            existing.has_valid_comment
                || new_checksum == Some(&existing.checksum)
                || history::contains_checksum(&existing.checksum)
        })
}

/// Returns the target path for the rename. Unlike `canonicalize`, this also follows a dangling symbolic link.
fn resolve_symlinks(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_SYMLINK_DEPTH {
        // `parent` and `file_name` drop a trailing separator, so `reports/` would become a regular file.
        if path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        match path.read_link() {
            Ok(target) => path = path.parent().unwrap_or(Path::new("")).join(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other(format!("more than {MAX_SYMLINK_DEPTH} levels of symbolic links")))
}

/// New content in a temporary file. Until it is committed or dropped, no other borgen process replaces the target.
pub struct StagedFile {
    target: PathBuf,
    temporary_file: AtomicWriteFile,
    _lock: PathLock,
}

impl StagedFile {
    /// Returns `None` for a FIFO or a device, which is written directly: renaming would replace it with a file.
    pub fn create(
        path: &Path,
        write_content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Option<StagedFile>> {
        let write_buffered = |sink: &mut dyn Write| {
            let mut out = BufWriter::with_capacity(1 << 16, sink);
            write_content(&mut out).and_then(|()| out.flush())
        };
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return write_buffered(&mut File::options().write(true).open(path)?).map(|()| None);
        }
        let target = resolve_symlinks(path)?;
        let mut temporary_file = AtomicWriteFile::open(&target)?;
        write_buffered(&mut temporary_file)?;
        Ok(Some(StagedFile { _lock: PathLock::acquire(&target)?, target, temporary_file }))
    }

    /// Replaces the target, and returns the backup path if `needs_backup` is true.
    pub fn commit(self, needs_backup: bool) -> io::Result<Option<PathBuf>> {
        let backup_path = needs_backup.then(|| create_backup(&self.target)).transpose()?;
        self.temporary_file.commit().map(|()| backup_path)
    }
}
