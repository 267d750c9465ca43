//! `borgen run`, against real programs.

mod answers;
mod completeness;
mod fixture;
mod languages;
mod processes;
mod recorded;
mod report_files;
mod reports;
mod stream;
