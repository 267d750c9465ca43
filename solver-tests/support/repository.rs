//! Files of this repository.

/// Returns the absolute path of a file of this package, such as `specs/boiler.ceg`.
pub fn get_repository_path(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn read_repository_file(path: &str) -> String {
    std::fs::read_to_string(get_repository_path(path)).unwrap()
}
