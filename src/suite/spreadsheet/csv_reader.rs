//! A streaming CSV record reader that tracks line and row numbers.

use std::io::{self, BufRead};

use csv::ByteRecord;
use csv_core::ReadFieldResult;

use super::record::{Record, RecordVisitor};

#[derive(Debug, thiserror::Error)]
pub(super) enum RecordError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("this is not valid UTF-8; save the file as UTF-8")]
    Encoding,
}

/// Calls csv-core one field at a time, because it cannot skip spaces before an opening quote.
pub(super) struct RecordReader<R> {
    pub input: R,
    parser: csv_core::Reader,
    /// The unescaped text of the current field, in its first `field_length` bytes.
    field: Vec<u8>,
    field_length: usize,
    /// The line at which the current record starts.
    pub line: u64,
    /// The line and row numbers of the next unread byte. A blank line counts as a row; a quoted line break does not.
    next_line: u64,
    next_row: usize,
    follows_carriage_return: bool,
}

impl<R: BufRead> RecordReader<R> {
    pub(super) fn new(input: R, separator: u8) -> RecordReader<R> {
        RecordReader {
            input,
            parser: csv_core::ReaderBuilder::new().delimiter(separator).build(),
            field: vec![0; 1024],
            field_length: 0,
            line: 1,
            next_line: 1,
            next_row: 1,
            follows_carriage_return: false,
        }
    }

    /// Returns `false` at the end of the input.
    pub(super) fn read_record(&mut self, record: &mut Record) -> Result<bool, RecordError> {
        if !self.skip_blank_lines()? {
            return Ok(false);
        }
        (self.line, record.row, record.has_unclosed_quote) = (self.next_line, self.next_row, false);
        let mut fields = ByteRecord::from(std::mem::take(&mut record.fields));
        fields.clear();
        let mut is_last_field = false;
        while !is_last_field {
            is_last_field = self.read_field(&mut record.has_unclosed_quote)?;
            fields.push_field(&self.field[..self.field_length]);
        }
        let text = fields.as_slice();
        let is_line_end = |&index: &usize| text[index] == b'\n' || text.get(index + 1) != Some(&b'\n');
        self.next_line += 1 + memchr::memchr2_iter(b'\r', b'\n', text).filter(is_line_end).count() as u64;
        self.next_row += 1;
        record.fields = csv::StringRecord::from_byte_record(fields).map_err(|_| RecordError::Encoding)?;
        record.normalize_fields();
        Ok(true)
    }

    /// Returns whether a record follows.
    fn skip_blank_lines(&mut self) -> io::Result<bool> {
        loop {
            let byte = match self.input.fill_buf()?.first() {
                Some(&byte @ (b'\r' | b'\n')) => byte,
                next_byte => return Ok(next_byte.is_some()),
            };
            if byte == b'\r' || !self.follows_carriage_return {
                (self.next_line, self.next_row) = (self.next_line + 1, self.next_row + 1);
            }
            self.follows_carriage_return = byte == b'\r';
            self.input.consume(1);
        }
    }

    /// Reads one field into `self.field`, and returns whether it is the last of its record. Sets `has_unclosed_quote`
    /// if the input ends inside quotes.
    fn read_field(&mut self, has_unclosed_quote: &mut bool) -> io::Result<bool> {
        let mut space_count = 0;
        while self.input.fill_buf()?.first() == Some(&b' ') {
            self.input.consume(1);
            space_count += 1;
        }
        self.field_length = 0;
        if space_count > 0 && self.input.fill_buf()?.first() != Some(&b'"') {
            self.field.resize(self.field.len().max(space_count), 0);
            self.field_length = self.parser.read_field(&b" ".repeat(space_count), &mut self.field).2;
        }
        loop {
            if self.field_length == self.field.len() {
                self.field.resize(2 * self.field_length, 0);
            }
            let available = self.input.fill_buf()?;
            // At the end of the input, supply a line break, which terminates the record unless a quote is unclosed.
            let (is_at_end, input) = (available.is_empty(), if available.is_empty() { b"\n" } else { available });
            let (result, read_count, written_count) =
                self.parser.read_field(input, &mut self.field[self.field_length..]);
            self.follows_carriage_return = input[..read_count].ends_with(b"\r");
            self.field_length += written_count;
            self.input.consume(if is_at_end { 0 } else { read_count });
            match result {
                ReadFieldResult::Field { record_end } => return Ok(record_end),
                _ if is_at_end => {
                    *has_unclosed_quote = written_count > 0;
                    return Ok(true);
                }
                _ => {}
            }
        }
    }
}

pub(super) fn scan_csv(text: &str, separator: u8, visit: RecordVisitor<'_>) -> Result<(), String> {
    let (mut reader, mut record) = (RecordReader::new(text.as_bytes(), separator), Record::default());
    while reader.read_record(&mut record).map_err(|error| error.to_string())? && visit(&record).is_continue() {}
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::BufReader;

    use super::{Record, RecordReader};
    use crate::test_support::seeds::get_seeds;

    #[test]
    fn records_equal_those_of_the_csv_crate_where_no_space_precedes_a_quote() {
        for mut random in get_seeds(20_000).map(fastrand::Rng::with_seed) {
            let parts = ["a", "é", ",", "\"", "\n", "\r", "\r\n", " ", "\"a,\n\""];
            let text: String = (0..random.usize(..10)).map(|_| parts[random.usize(..parts.len())]).collect();
            let mut reader = RecordReader::new(BufReader::with_capacity(random.usize(1..5), text.as_bytes()), b',');
            let (mut record, mut actual) = (Record::default(), Vec::new());
            while reader.read_record(&mut record).unwrap() {
                actual.push(record.fields.clone());
            }
            let reference = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
            let expected: Vec<_> = reference.into_records().map(Result::unwrap).collect();
            assert!(
                text.contains(" \"") || record.has_unclosed_quote || actual == expected,
                "{text:?} gives {actual:?}"
            );
        }
    }
}
