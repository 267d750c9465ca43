//! Reads CSV and xlsx tables, with tolerance for locales, units, title rows and totals rows.
//!
//! [`Table::visit_rows`] streams typed rows for any requested [`Column`]s. [`Table::visit_tests`] groups them into the
//! tests of a spec, and [`TestFile`] opens a file that is either a table or a suite.

mod column;
mod csv_reader;
mod decimal;
mod error;
mod grid;
mod header;
mod merged;
mod misspelling;
mod number_format;
mod record;
mod rows;
mod schema;
mod stream;
mod test_cases;
mod totals;
mod unit;
mod workbook;

pub use column::Column;
pub use error::TableError;
pub use grid::Table;
pub(crate) use stream::{StreamedRow, stream_rows};
pub use test_cases::TestFile;
