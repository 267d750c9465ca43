//! Parses logs, and passes their runs to a [`RunChecker`].

mod context;
mod options;
mod records;
mod runs;
mod tokens;

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::checker::RunChecker;
use super::error::MonitorError;
use super::record::MESSAGE_FIELD;
use context::{LogContext, RunListener};

pub use options::{Grouping, LogFormat, LogOptions};

impl<'s> RunChecker<'s> {
    /// Checks every run in `log`; `file` is its name in error messages. Returns an error if the log contains no runs,
    /// or lacks a field that a rule reads.
    pub fn read_log(
        &mut self,
        file: &str,
        log: &mut dyn Read,
        options: &LogOptions,
        listener: RunListener<'_, 's>,
    ) -> Result<(), MonitorError> {
        let _stage = tracing::info_span!("judge", file).entered();
        if let Some(field) = &options.message_field {
            self.mapper.set_message_field(field);
        }
        self.mapper.has_seen_action_name.set(false);
        self.field_tracker.begin_log(options.message_field.is_some());
        let (run_count, action_count) = (self.statistics.count_runs(), self.statistics.action_count);
        let mut log = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(log);
        let mut context = LogContext { checker: self, file, listener, has_named_fields: false };
        match options.format {
            LogFormat::Text if options.grouping != Grouping::Auto || options.message_field.is_some() => {
                return Err(MonitorError::NotRecords(file.to_owned()));
            }
            LogFormat::Text => {
                tokens::read_log(&mut context, &mut log)?;
                if context.checker.statistics.action_count > action_count {
                    context
                        .checker
                        .field_tracker
                        .track_record(&&[(MESSAGE_FIELD, "")][..], &context.checker.mapper.message_fields);
                    context.check_fields("field")?;
                }
            }
            _ => records::read_log(context, &mut log, options)?,
        }
        if self.statistics.count_runs() == run_count { Err(MonitorError::Empty(file.to_owned())) } else { Ok(()) }
    }
}
