//! Backups: `NAME.bak`, `NAME.bak2` and so on.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

/// Copies `path` with its permissions, unless an identical backup exists. Never overwrites a backup.
pub(super) fn create_backup(path: &Path) -> io::Result<PathBuf> {
    let mut number = 1;
    loop {
        let mut name = path.as_os_str().to_owned();
        name.push(if number == 1 { ".bak".to_owned() } else { format!(".bak{number}") });
        let backup_path = PathBuf::from(name);
        match copy_to_new_file(path, &backup_path) {
            Ok(()) => return Ok(backup_path),
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                let message = format!("cannot create the backup {}: {error}", backup_path.display());
                return Err(io::Error::new(error.kind(), message));
            }
            Err(_) if is_identical_copy(path, &backup_path).unwrap_or(false) => return Ok(backup_path),
            Err(_) => number += 1,
        }
    }
}

fn copy_to_new_file(source_path: &Path, copy_path: &Path) -> io::Result<()> {
    let (mut source, mut options) = (File::open(source_path)?, File::options());
    // Mode 0600 keeps the copy of a private file private until its permissions are set.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut copy = options.write(true).create_new(true).open(copy_path)?;
    let copied = io::copy(&mut source, &mut copy)
        .and_then(|_| copy.set_permissions(source.metadata()?.permissions()))
        .and_then(|()| copy.sync_all());
    copied.inspect_err(|_| _ = fs::remove_file(copy_path))
}

fn is_identical_copy(source_path: &Path, copy_path: &Path) -> io::Result<bool> {
    // `symlink_metadata` keeps a symbolic link to the source from counting as a copy.
    let (source, copy) = (source_path.metadata()?, copy_path.symlink_metadata()?);
    if !copy.is_file() || source.len() != copy.len() || source.permissions() != copy.permissions() {
        return Ok(false);
    }
    let (mut source, mut copy) = (BufReader::new(File::open(source_path)?), BufReader::new(File::open(copy_path)?));
    loop {
        let (source_bytes, copy_bytes) = (source.fill_buf()?, copy.fill_buf()?);
        let length = source_bytes.len().min(copy_bytes.len());
        if length == 0 || source_bytes[..length] != copy_bytes[..length] {
            return Ok(source_bytes.is_empty() && copy_bytes.is_empty());
        }
        source.consume(length);
        copy.consume(length);
    }
}
