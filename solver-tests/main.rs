//! Integration tests. Each module tests one feature through the command line or the public API.

mod accents;
mod check;
mod code_faults;
mod first_steps;
mod formats;
mod generate;
mod growth;
mod import_cycles;
mod install;
mod limits;
mod manual;
mod numbers;
mod oracle;
mod output_files;
mod partial_suites;
mod released;
mod report;
mod running;
mod sequences;
mod strategies;
mod support;
mod update;
