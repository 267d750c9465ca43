//! The state and the error constructors that the log parsers share.

use crate::runtime::monitor::checker::{Run, RunChecker};
use crate::runtime::monitor::error::MonitorError;

/// Maximum size of one token, line or record.
pub const MAX_RECORD_BYTES: usize = 16 << 20;

/// Callback that receives each run after its verdict is computed.
pub type RunListener<'l, 's> = &'l mut dyn FnMut(&RunChecker<'s>, &Run) -> std::io::Result<()>;

/// The state shared by the parsers while one log is read.
pub struct LogContext<'r, 's> {
    pub checker: &'r mut RunChecker<'s>,
    pub file: &'r str,
    pub listener: RunListener<'r, 's>,
    /// Whether any record so far has had named fields, rather than only messages.
    pub has_named_fields: bool,
}

impl LogContext<'_, '_> {
    pub fn make_invalid_error(&self, line: u64, message: impl ToString) -> MonitorError {
        MonitorError::at_line(self.file, line, message)
    }

    pub fn make_read_error(&self, cause: std::io::Error) -> MonitorError {
        crate::base::source::ReadError::Io { name: self.file.to_owned(), cause }.into()
    }

    pub fn make_size_error(&self, line: u64) -> MonitorError {
        self.make_invalid_error(
            line,
            format!("a token, line or record exceeds the limit of {} MiB", MAX_RECORD_BYTES >> 20),
        )
    }

    pub fn decode_text<'b>(&self, bytes: &'b [u8], line: u64) -> Result<&'b str, MonitorError> {
        str::from_utf8(bytes)
            .map_err(|_| self.make_invalid_error(line, "this is not valid UTF-8; save the file as UTF-8"))
    }

    /// Returns an error if a field that a rule reads is absent from all records so far. `noun` is the format's term for
    /// a field. A plain list of action names is already mapped, so it needs no fields.
    pub fn check_fields(&self, noun: &str) -> Result<(), MonitorError> {
        let RunChecker { mapper, field_tracker, .. } = &*self.checker;
        if !self.has_named_fields && mapper.has_seen_action_name.get() {
            return Ok(());
        }
        let checked = field_tracker.check_log(noun, &mapper.message_fields);
        checked.map_err(|message| MonitorError::MissingField { file: self.file.to_owned(), message })
    }

    pub fn finish_run(&mut self, run: &mut Run) -> Result<(), MonitorError> {
        self.checker.finish_run(run)?;
        (self.listener)(self.checker, run).map_err(MonitorError::Output)
    }
}
