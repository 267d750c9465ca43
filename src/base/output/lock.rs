//! Mutual exclusion between processes that check a file and then replace it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const MAX_ATTEMPTS: usize = 10_000;

/// An exclusive lock on `.NAME.borgen-lock`, which exists only while it is held. The target itself cannot be locked:
/// it may not exist, and replacing it changes its inode.
pub(super) struct PathLock {
    path: PathBuf,
    file: File,
}

impl PathLock {
    pub(super) fn acquire(target: &Path) -> io::Result<PathLock> {
        let name = [".".as_ref(), target.file_name().unwrap_or_default(), ".borgen-lock".as_ref()];
        let path = target.with_file_name(OsString::from_iter(name));
        for _ in 0..MAX_ATTEMPTS {
            let file = File::options().write(true).create(true).truncate(false).open(&path)?;
            // On a file system without locking, the write proceeds and the caller's check is not atomic.
            _ = file.lock();
            // The previous holder writes a byte to the file that it unlinked, so a non-empty file is stale: retry.
            if file.metadata()?.len() == 0 {
                return Ok(PathLock { path, file });
            }
        }
        Err(io::Error::other(format!("cannot lock {} in {MAX_ATTEMPTS} attempts; remove it", path.display())))
    }
}

impl Drop for PathLock {
    fn drop(&mut self) {
        if fs::remove_file(&self.path).is_ok() {
            _ = self.file.write_all(b"\n");
        }
    }
}
