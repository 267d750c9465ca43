//! Serializes a suite, and defines the order of its keys. The output is deterministic.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::FORMAT_VERSION;
use super::format::Format;
use super::model::{FaultCount, GenerateOptions, Infeasible, Step, Suite, Test, Unsettled};
use super::note::Note;
use super::printer::{Item, Printer, RowKeys};
use crate::base::number::MAX_DIGITS;
use crate::base::source::MAX_FILE_BYTES;
use crate::lang::spec::Arithmetic;
use crate::suite::codec::Cell;

type Fields<'a> = Vec<(&'a str, Item<'a>)>;

impl Suite {
    /// Writes the suite to `out` as YAML. Fails where [`Suite::read`] could not read the result.
    pub fn write_yaml(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_document(out, Format::Yaml)
    }

    /// Writes the suite to `out` as JSON. Fails where [`Suite::read`] could not read the result.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_document(out, Format::Json)
    }

    /// Returns the suite as text in `format`.
    pub fn to_text(&self, format: Format) -> String {
        let mut bytes = Vec::new();
        self.print_suite(&mut bytes, format).expect("writing to a Vec cannot fail");
        String::from_utf8(bytes).expect("the printer writes only UTF-8")
    }

    /// Writes the suite to `out` in `format`. Fails if a number or the file exceeds a limit of [`Suite::read`].
    pub(crate) fn write_document(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        for test in &self.tests {
            let cells = test
                .steps
                .iter()
                .map(|step| step.inputs.iter().zip(&self.inputs).chain(step.expect.iter().zip(&self.results)));
            if let Some((_, name)) =
                cells.flatten().find(|(cell, _)| matches!(cell, Cell::Number(number) if number.exceeds_digit_limit()))
            {
                let message = format!(
                    "{name} in {} has more than {MAX_DIGITS} digits, the limit for a number; round it",
                    test.id
                );
                return Err(io::Error::other(message));
            }
        }
        self.print_suite(&mut SizeLimitedWriter { out, remaining_bytes: MAX_FILE_BYTES }, format)
    }

    fn print_suite(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        let keys = [RowKeys::new(&self.inputs, format), RowKeys::new(&self.results, format)];
        let mut fields = vec![("format", build_literal(FORMAT_VERSION))];
        fields.extend(self.spec.as_deref().map(|path| ("spec", Item::PlainString(path))));
        fields.extend(self.expression.as_deref().map(|text| ("expression", Item::QuotedString(text))));
        fields.extend(self.title.as_deref().map(|text| ("title", Item::QuotedString(text))));
        let settings = [("strategy", &self.strategy), ("fault_classes", &self.fault_classes)];
        fields.extend(
            settings
                .into_iter()
                .filter(|(_, value)| !value.is_empty())
                .map(|(key, value)| (key, Item::PlainString(value))),
        );
        let is_declared = self.arithmetic != Arithmetic::default();
        fields.extend(is_declared.then(|| ("arithmetic", Item::PlainString(self.arithmetic.get_name()))));
        fields.extend(self.minimized.then(|| ("minimized", build_literal(true))));
        fields.extend(build_options(&self.generate_options));
        fields.push(("next_id", build_literal(self.next_id)));
        fields.extend(build_optional_list("remarks", Item::BlockList, build_strings(&self.remarks)));
        fields.extend(build_notes(&self.notes));
        fields.push((
            "tests",
            Item::BlockList(self.tests.iter().map(|entry| build_test(entry, &keys, self.sequences)).collect()),
        ));
        fields.extend(build_optional_list(
            "faults",
            Item::BlockList,
            self.faults.iter().map(build_fault_count).collect(),
        ));
        fields.push(("infeasible", Item::BlockList(self.infeasible.iter().map(build_infeasible).collect())));
        fields.push(("undecided", Item::BlockList(self.undecided.iter().map(build_unresolved_goal).collect())));
        let no_decimal_test = self.no_decimal_test.iter().map(build_unresolved_goal).collect();
        fields.extend(build_optional_list("no_decimal_test", Item::BlockList, no_decimal_test));
        fields.extend(build_optional_list(
            "no_float_test",
            Item::BlockList,
            self.no_float_test.iter().map(build_unresolved_goal).collect(),
        ));
        fields.extend(
            self.coverage_fingerprint.as_deref().map(|hash| ("coverage_fingerprint", Item::QuotedString(hash))),
        );
        fields.extend(self.fingerprint.as_deref().map(|hash| ("fingerprint", Item::QuotedString(hash))));
        fields.extend(self.lists.iter().map(|(key, value)| match value {
            Json::Array(entries) => (&**key, Item::BlockList(entries.iter().map(build_json_item).collect())),
            _ => (&**key, build_json_item(value)),
        }));
        Printer { out, format, buffer: String::new() }.print_document(&self.comments, fields)
    }
}

struct SizeLimitedWriter<'w> {
    out: &'w mut dyn Write,
    remaining_bytes: u64,
}

impl Write for SizeLimitedWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let make_size_error =
            || io::Error::other(format!("the suite is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20));
        self.remaining_bytes = self.remaining_bytes.checked_sub(bytes.len() as u64).ok_or_else(make_size_error)?;
        self.out.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn build_test<'a>(test: &'a Test, [inputs, results]: &'a [RowKeys; 2], is_sequence: bool) -> Item<'a> {
    let build_step = |step: &'a Step| {
        vec![("inputs", Item::Row(inputs, &step.inputs)), ("expect", Item::Row(results, &step.expect))]
    };
    let mut fields: Fields<'a> = vec![("id", Item::PlainString(&test.id))];
    fields.extend(build_optional_list("purpose", Item::BlockList, build_strings(&test.purpose)));
    fields.extend(build_optional_list("requirements", Item::FlowList, build_strings(&test.requirements)));
    fields.extend(build_optional_list("double_sensitive", Item::FlowList, build_strings(&test.double_sensitive)));
    fields.extend(build_notes(&test.notes));
    match &test.steps[..] {
        [step] if !is_sequence => fields.extend(build_step(step)),
        steps => fields
            .push(("steps", Item::BlockList(steps.iter().map(|step| Item::BlockMapping(build_step(step))).collect()))),
    }
    fields.extend(test.fingerprint.as_deref().map(|hash| ("fingerprint", Item::QuotedString(hash))));
    Item::Commented(&test.comments, Box::new(Item::BlockMapping(fields)))
}

fn build_fault_count(count: &FaultCount) -> Item<'_> {
    let mut fields = vec![
        ("class", Item::PlainString(&count.class)),
        ("detected", build_literal(count.detected)),
        ("equivalent", build_literal(count.equivalent)),
        ("no_decimal_test", build_literal(count.no_decimal_test)),
        ("undecided", build_literal(count.undecided)),
    ];
    fields.extend((count.no_float_test > 0).then(|| ("no_float_test", build_literal(count.no_float_test))));
    Item::FlowMapping(fields)
}

fn build_infeasible(entry: &Infeasible) -> Item<'_> {
    let mut fields = vec![("purpose", Item::QuotedString(&entry.purpose))];
    fields.extend(build_optional_list("requirements", Item::FlowList, build_strings(&entry.requirements)));
    fields.push(("constraint", build_constraint(&entry.constraint)));
    fields
        .push(("conflict", Item::FlowList(entry.conflict.iter().map(|part| Item::QuotedString(&part.text)).collect())));
    fields
        .push(("conflict_lines", Item::FlowList(entry.conflict.iter().map(|part| build_literal(part.line)).collect())));
    Item::BlockMapping(fields)
}

/// A cause that occurs twice can have both polarities. Keys must be unique, so its value is then a list.
fn build_constraint(literals: &[(String, bool)]) -> Item<'_> {
    let mut values: FxHashMap<&str, Vec<Item<'_>>> = FxHashMap::default();
    for (cause, polarity) in literals {
        values.entry(cause).or_default().push(build_literal(polarity));
    }
    let build_value = |mut values: Vec<_>| if values.len() == 1 { values.remove(0) } else { Item::FlowList(values) };
    Item::FlowMapping(
        literals.iter().filter_map(|(cause, _)| Some((&**cause, build_value(values.remove(&**cause)?)))).collect(),
    )
}

fn build_unresolved_goal(entry: &Unsettled) -> Item<'_> {
    Item::BlockMapping(vec![
        ("goal", Item::QuotedString(&entry.goal)),
        ("line", build_literal(entry.line)),
        ("reason", Item::QuotedString(&entry.reason)),
    ])
}

fn build_options(options: &GenerateOptions) -> Option<(&str, Item<'_>)> {
    let mut fields = Vec::from_iter(options.epsilon.as_ref().map(|epsilon| ("epsilon", build_literal(epsilon))));
    fields.extend(build_optional_list("nodes", Item::FlowList, build_strings(&options.nodes)));
    fields.extend(options.steps.map(|steps| ("steps", build_literal(steps))));
    fields.extend(options.budget.map(|budget| ("budget", build_literal(budget))));
    (!fields.is_empty()).then_some(("generate_options", Item::FlowMapping(fields)))
}

fn build_notes(notes: &[Note]) -> impl Iterator<Item = (&str, Item<'_>)> {
    notes.iter().map(|note| (note.key.as_str(), Item::Note(note)))
}

fn build_json_item(value: &Json) -> Item<'_> {
    match value {
        Json::String(text) => Item::QuotedString(text),
        Json::Array(entries) => Item::FlowList(entries.iter().map(build_json_item).collect()),
        Json::Object(fields) => {
            Item::FlowMapping(fields.iter().map(|(key, child)| (&**key, build_json_item(child))).collect())
        }
        _ => build_literal(value),
    }
}

fn build_literal(value: impl ToString) -> Item<'static> {
    Item::Literal(value.to_string())
}

fn build_strings(texts: &[String]) -> Vec<Item<'_>> {
    texts.iter().map(|text| Item::QuotedString(text)).collect()
}

fn build_optional_list<'a>(
    key: &'a str,
    build_list: fn(Vec<Item<'a>>) -> Item<'a>,
    entries: Vec<Item<'a>>,
) -> Option<(&'a str, Item<'a>)> {
    (!entries.is_empty()).then(|| (key, build_list(entries)))
}

#[cfg(test)]
mod tests {
    use super::{Format, SizeLimitedWriter, Suite};

    #[test]
    fn writing_fails_one_byte_past_the_size_limit() {
        let length = Suite::default().to_text(Format::Yaml).len() as u64;
        let fits_in = |remaining_bytes| {
            Suite::default()
                .print_suite(&mut SizeLimitedWriter { out: &mut std::io::sink(), remaining_bytes }, Format::Yaml)
                .is_ok()
        };
        assert_eq!((fits_in(length), fits_in(length - 1)), (true, false));
    }
}
