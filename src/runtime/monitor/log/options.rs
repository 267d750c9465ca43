//! The format of a log, and how its records are grouped into runs.

use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LogFormat {
    /// One run per line, with actions separated by spaces or commas.
    Text,
    /// One free-text message per line.
    Lines,
    /// A header row, then one record per row.
    Csv,
    /// One JSON record per line.
    Jsonl,
    /// A JSON array of records.
    Json,
    /// A YAML sequence of records, or one document per record.
    Yaml,
}

impl LogFormat {
    /// Infers the format from the extension of `path`. The default is `Text`.
    pub fn from_path(path: &Path) -> LogFormat {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "csv" | "tsv" => LogFormat::Csv,
            "jsonl" | "ndjson" => LogFormat::Jsonl,
            "json" => LogFormat::Json,
            "yaml" | "yml" => LogFormat::Yaml,
            _ => LogFormat::Text,
        }
    }
}

/// How records are grouped into runs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Grouping {
    /// By the field `run` if it exists. Otherwise each record is a run, provided that this is unambiguous.
    #[default]
    Auto,
    /// By the value of this field. For [`LogFormat::Lines`], a regular expression that captures the value.
    Field(String),
    Record,
    File,
}

#[derive(Debug, Clone)]
pub struct LogOptions {
    pub format: LogFormat,
    pub grouping: Grouping,
    /// Whether the records of each run are contiguous, so that only one run is open at a time.
    pub is_sorted: bool,
    /// The field that contains the message, if it is not `action`, `event` or `message`.
    pub message_field: Option<String>,
}

#[cfg(test)]
impl LogOptions {
    pub fn new(format: LogFormat) -> LogOptions {
        LogOptions { format, grouping: Grouping::Auto, is_sorted: false, message_field: None }
    }
}
