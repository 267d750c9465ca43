//! Suite files, spreadsheet import and exports, and the value codec that they share.

pub mod codec;
pub mod export;
pub mod file;
pub mod spreadsheet;
#[cfg(test)]
mod tests;
