//! The value codec: every conversion between a spec's typed values, suite cells and their external representations.
//!
//! ```text
//! Value  <-- value -->  Cell  <-- text, yaml, table -->  program output, suite files, CSV and xlsx
//!                       Cell  --- json, template, literal -->  reports and exported code
//! ```
//!
//! No match on `Type`, `Value` or `Cell` in this module has a wildcard arm, so the compiler lists each conversion
//! that a new variant needs.

#![deny(clippy::wildcard_enum_match_arm)]

mod cell;
mod error;
mod json;
mod literal;
mod table;
mod template;
mod text;
mod value;
mod yaml;

pub use cell::Cell;
pub(crate) use error::ValueError;
pub(crate) use json::{JsonObject, format_json_object};
pub(crate) use text::{format_integer, parse_bool, parse_untyped_cell};
pub(crate) use value::{infer_type, normalize_cell, parse_value};
pub(super) use {
    literal::{Language, format_literal},
    table::{escape_formula, format_csv_field, parse_table_cell, write_xlsx_cell},
    template::{TemplateEncoder, get_type_name},
    value::coerce_cell,
    yaml::{is_yaml_null, needs_escape, parse_yaml_scalar, quote_string, write_yaml_scalar},
};
