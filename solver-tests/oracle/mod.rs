//! `borgen oracle`: verdicts, reports and log fields.

mod command;
mod error_reports;
mod logged_values;
