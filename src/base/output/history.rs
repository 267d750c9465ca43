//! Stores the checksums of recent outputs in formats without comments, one per line of a file in the state directory.
//!
//! I/O errors are ignored: a missing entry only causes a redundant backup.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;

use etcetera::BaseStrategy;

/// At twice this many entries, the older half is dropped.
const RETAINED_ENTRY_COUNT: usize = 10_000;

fn get_history_path() -> Option<PathBuf> {
    let directories = etcetera::choose_base_strategy().ok()?;
    Some(directories.state_dir().unwrap_or_else(|| directories.cache_dir()).join("borgen").join("output-checksums"))
}

pub(super) fn contains_checksum(checksum: &str) -> bool {
    let read_entries = |path| {
        let file = File::open(path)?;
        file.lock_shared()?;
        io::read_to_string(file)
    };
    get_history_path().is_some_and(|path| read_entries(path).is_ok_and(|text| text.contains(checksum)))
}

pub(super) fn add_checksum(checksum: &str) {
    if let Some(path) = get_history_path() {
        _ = append_entry(path, checksum, RETAINED_ENTRY_COUNT);
    }
}

fn append_entry(path: PathBuf, checksum: &str, retained_count: usize) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    file.lock()?;
    let (entry, mut entries) = (format!("{checksum}\n"), Vec::new());
    file.read_to_end(&mut entries)?;
    let retained = &entries[entries.len().saturating_sub(retained_count * entry.len())..];
    if memchr::memmem::find(retained, entry.as_bytes()).is_some() {
        return Ok(());
    }
    if entries.len() >= 2 * retained_count * entry.len() {
        file.set_len(0)?;
        file.rewind()?;
        file.write_all(retained)?;
    }
    file.write_all(entry.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::append_entry;

    #[test]
    fn history_is_bounded_and_retains_the_latest_entries() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("state/history");
        for checksum in ["a", "b", "b", "c", "d", "a"] {
            append_entry(path.clone(), checksum, 2).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), "c\nd\na\n");
    }
}
