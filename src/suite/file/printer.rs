//! Pretty-prints a tree of items as YAML or JSON. serde_yaml can neither force quotes nor preserve exact numbers.

use std::io::{self, Write};

use super::format::Format;
use super::note::{Note, NoteValue};
use super::scalar::{MAX_IMPLICIT_KEY, format_plain_string};
use crate::suite::codec::{Cell, quote_string, write_yaml_scalar};

/// The maximum line width of a row, and the width that is assumed for each value.
const ROW_WIDTH: usize = 110;
const VALUE_WIDTH: usize = 7;

pub(super) enum Item<'a> {
    /// A Boolean, a number or null, which has the same spelling in both formats.
    Literal(String),
    /// A string that is left unquoted in YAML if that is safe.
    PlainString(&'a str),
    QuotedString(&'a str),
    Row(&'a RowKeys, &'a [Cell]),
    Note(&'a Note),
    /// Flow style: on one line.
    FlowList(Vec<Item<'a>>),
    FlowMapping(Vec<(&'a str, Item<'a>)>),
    /// Block style: one line per entry.
    BlockList(Vec<Item<'a>>),
    BlockMapping(Vec<(&'a str, Item<'a>)>),
    /// A list entry preceded by comment lines.
    Commented(&'a [String], Box<Item<'a>>),
}

/// The formatted keys of a row, each with whether it starts a new line. Line breaks depend only on the names, so
/// changing a value changes one line of the file.
pub(super) struct RowKeys(Vec<(String, bool)>);

impl RowKeys {
    pub(super) fn new(names: &[String], format: Format) -> RowKeys {
        let mut line_width = 0;
        let lay_out_key = |name: &String| {
            let key = format_flow_key(name, format);
            let width = key.chars().count() + VALUE_WIDTH;
            let starts_line = line_width > 0 && line_width + width > ROW_WIDTH;
            line_width = if starts_line { width } else { line_width + width };
            (key, starts_line)
        };
        RowKeys(names.iter().map(lay_out_key).collect())
    }
}

fn format_key(name: &str, format: Format) -> String {
    match format {
        Format::Yaml => format_plain_string(name) + ":",
        Format::Json => quote_string(name) + ":",
    }
}

pub(super) struct Printer<'w> {
    pub out: &'w mut dyn Write,
    pub format: Format,
    /// Output that has not yet been written to `out`.
    pub buffer: String,
}

impl Printer<'_> {
    pub(super) fn print_document(mut self, comments: &[String], fields: Vec<(&str, Item<'_>)>) -> io::Result<()> {
        match self.format {
            Format::Yaml => {
                self.print_comments(comments, 0);
                self.print_yaml_fields(&fields, 0)?;
            }
            Format::Json => self.print_json(&Item::BlockMapping(fields), 0)?,
        }
        self.buffer.push('\n');
        self.out.write_all(self.buffer.as_bytes())
    }

    fn append_text(&mut self, text: &str) {
        self.buffer.push_str(text);
    }

    fn start_line(&mut self, indent: usize) {
        self.buffer.push('\n');
        self.buffer.extend(std::iter::repeat_n(' ', indent));
    }

    fn append_indented(&mut self, text: &str, indent: usize) {
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.start_line(if line.is_empty() { 0 } else { indent });
            }
            self.append_text(line);
        }
    }

    fn flush_if_full(&mut self) -> io::Result<()> {
        if self.buffer.len() >= 1 << 16 {
            self.out.write_all(self.buffer.as_bytes())?;
            self.buffer.clear();
        }
        Ok(())
    }

    fn print_comments(&mut self, comments: &[String], indent: usize) {
        for comment in comments {
            self.append_text(comment);
            self.start_line(indent);
        }
    }

    fn print_yaml_fields(&mut self, fields: &[(&str, Item<'_>)], indent: usize) -> io::Result<()> {
        for (index, (name, item)) in fields.iter().enumerate() {
            if index > 0 {
                self.start_line(indent);
            }
            if let Item::Note(Note { yaml: Some(yaml), .. }) = item {
                self.append_indented(yaml, indent);
                continue;
            }
            self.append_text(&format_key(name, self.format));
            match item {
                Item::BlockList(entries) if !entries.is_empty() => {
                    entries.iter().try_for_each(|entry| self.print_yaml_entry(entry, indent + 2))?;
                }
                _ => {
                    self.append_text(" ");
                    self.print_inline(item, indent);
                }
            }
        }
        Ok(())
    }

    fn print_yaml_entry(&mut self, mut entry: &Item<'_>, indent: usize) -> io::Result<()> {
        self.start_line(indent);
        if let Item::Commented(comments, inner_item) = entry {
            self.print_comments(comments, indent);
            entry = inner_item;
        }
        self.append_text("- ");
        match entry {
            Item::BlockMapping(fields) => self.print_yaml_fields(fields, indent + 2)?,
            _ => self.print_inline(entry, indent + 2),
        }
        self.flush_if_full()
    }

    fn print_json(&mut self, item: &Item<'_>, indent: usize) -> io::Result<()> {
        let (brackets, children): (_, Vec<_>) = match item {
            Item::Commented(_, inner_item) => return self.print_json(inner_item, indent),
            Item::BlockList(entries) if !entries.is_empty() => {
                (["[", "]"], entries.iter().map(|child| (None, child)).collect())
            }
            Item::BlockMapping(fields) => {
                (["{", "}"], fields.iter().map(|(name, child)| (Some(name), child)).collect())
            }
            _ => {
                self.print_inline(item, indent);
                return self.flush_if_full();
            }
        };
        for (index, (name, child)) in children.into_iter().enumerate() {
            self.append_text(if index == 0 { brackets[0] } else { "," });
            self.start_line(indent + 2);
            if let Some(name) = name {
                self.append_text(&(format_key(name, self.format) + " "));
            }
            self.print_json(child, indent + 2)?;
        }
        self.start_line(indent);
        self.append_text(brackets[1]);
        Ok(())
    }

    fn print_inline(&mut self, item: &Item<'_>, indent: usize) {
        match item {
            Item::Literal(text) => self.append_text(text),
            Item::PlainString(text) if self.format == Format::Yaml => self.append_text(&format_plain_string(text)),
            Item::PlainString(text) | Item::QuotedString(text) => self.append_text(&quote_string(text)),
            Item::Row(keys, cells) => self.print_row(keys, cells, indent),
            Item::Note(note) => self.append_text(&format_note_value(&note.value, self.format)),
            Item::Commented(_, inner_item) => self.print_inline(inner_item, indent),
            Item::FlowList(entries) | Item::BlockList(entries) => {
                self.append_text("[");
                for (index, entry) in entries.iter().enumerate() {
                    self.append_text(if index == 0 { "" } else { ", " });
                    self.print_inline(entry, indent);
                }
                self.append_text("]");
            }
            Item::FlowMapping(fields) | Item::BlockMapping(fields) => {
                self.append_text("{");
                for (index, (name, child)) in fields.iter().enumerate() {
                    self.append_text(if index == 0 { "" } else { ", " });
                    self.append_text(&format_flow_key(name, self.format));
                    self.print_inline(child, indent);
                }
                self.append_text("}");
            }
        }
    }

    fn print_row(&mut self, keys: &RowKeys, cells: &[Cell], indent: usize) {
        self.append_text("{");
        let entries = keys.0.iter().zip(cells).filter(|(_, cell)| **cell != Cell::Missing);
        for (index, ((key, starts_line), cell)) in entries.enumerate() {
            if index > 0 && *starts_line {
                self.append_text(",");
                self.start_line(indent + 2);
            } else if index > 0 {
                self.append_text(", ");
            }
            self.append_text(key);
            write_yaml_scalar(&mut self.buffer, cell);
        }
        self.append_text("}");
    }
}

/// Formats `name` as a key of a flow mapping.
fn format_flow_key(name: &str, format: Format) -> String {
    mark_long_key(format_key(name, format), format)
}

fn mark_long_key(key: String, format: Format) -> String {
    if format == Format::Yaml && key.len() > MAX_IMPLICIT_KEY { format!("? {key} ") } else { key + " " }
}

/// Formats `value` in flow style, preserving the spelling of each scalar.
fn format_note_value(value: &NoteValue, format: Format) -> String {
    match value {
        NoteValue::Scalar(scalar) if format == Format::Yaml => scalar.to_yaml(),
        NoteValue::Scalar(scalar) => scalar.to_json(),
        NoteValue::Sequence(entries) => {
            format!("[{}]", entries.iter().map(|entry| format_note_value(entry, format)).collect::<Vec<_>>().join(", "))
        }
        NoteValue::Mapping(entries) => {
            let entries = entries.iter().map(|(key, value)| {
                let key = if format == Format::Yaml { key.to_yaml() } else { quote_string(&key.text) };
                mark_long_key(key + ":", format) + &format_note_value(value, format)
            });
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}
