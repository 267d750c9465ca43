//! Tests of suite files and spreadsheets.

mod binding;
mod spreadsheets;
mod suite_files;
mod tables;
