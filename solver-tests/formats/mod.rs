//! Suite files, spreadsheet input and exports.

mod exported_code;
mod exported_conditions;
mod exported_limits;
mod exported_tables;
mod notes;
mod spreadsheet_commands;
mod toolchains;
