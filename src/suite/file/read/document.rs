//! Deserializes the mappings of the document, of a test and of a step.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use serde::de::{Error, MapAccess};

use super::cells::{MERGE_KEY, read_row};
use super::context::ReaderContext;
use super::findings::{FaultEntry, InfeasibleEntry, UnsettledEntry, parse_count};
use super::json_value::JsonValueSeed;
use super::note::read_note;
use super::seeds::{ListOf, MapOf, MappingReader, OptionalText, Scalar};
use crate::base::number::Number;
use crate::base::source::{Span, normalize_unicode};
use crate::lang::spec::Arithmetic;
use crate::suite::codec::parse_bool;
use crate::suite::file::model::{GenerateOptions, Step, Suite, Test};
use crate::suite::file::{FAULT_LIST_KEY, FORMAT_VERSION, PAIR_LIST_KEY};

const MISPLACED_MERGE: &str = "the merge key `<<` is allowed only in `inputs` or `expect`";

pub(super) struct Document<'c, 'de>(pub &'c ReaderContext<'de>);

impl<'de> MappingReader<'de> for Document<'_, 'de> {
    /// `None` if the key `tests` is absent.
    type Value = Option<Suite>;
    const EXPECTED: &'static str = "a suite, with keys such as `format` and `tests`";

    fn read_entries<A: MapAccess<'de>>(self, mut map: A) -> Result<Option<Suite>, A::Error> {
        let context = self.0;
        let unresolved_goals_seed = ListOf(context, MapOf(context, UnsettledEntry(context)));
        let (mut suite, mut seen_keys) = (Suite::default(), FxHashSet::default());
        while let Some(key) = context.read_key(&mut map, &mut seen_keys)? {
            match &*key {
                "format" => map.next_value_seed(Scalar(context, check_format))?,
                "spec" => suite.spec = map.next_value_seed(OptionalText(context))?,
                "expression" => suite.expression = map.next_value_seed(OptionalText(context))?,
                "title" => {
                    suite.title =
                        map.next_value_seed(OptionalText(context))?.map(|title| normalize_unicode(&title).into())
                }
                "strategy" => suite.strategy = map.next_value_seed(context.make_string_seed())?,
                "fault_classes" => suite.fault_classes = map.next_value_seed(context.make_string_seed())?,
                "arithmetic" => suite.arithmetic = map.next_value_seed(Scalar(context, parse_arithmetic))?,
                "minimized" => suite.minimized = map.next_value_seed(Scalar(context, parse_bool_option))?,
                "generate_options" => {
                    suite.generate_options = map.next_value_seed(MapOf(context, OptionsEntry(context)))?
                }
                "next_id" => suite.next_id = map.next_value_seed(Scalar(context, parse_count))? as u64,
                "remarks" => suite.remarks = map.next_value_seed(ListOf(context, context.make_string_seed()))?,
                "tests" => {
                    context.comment_owners.borrow_mut().tests_key_end = context.get_node().span.end;
                    let tests = map.next_value_seed(ListOf(context, MapOf(context, TestEntry(context))))?;
                    suite.tests.reserve_exact(tests.len());
                    for entry in tests {
                        context.comment_owners.borrow_mut().tests.push(entry.span);
                        suite.sequences |= entry.is_sequence;
                        suite.tests.push(entry.test);
                    }
                }
                "faults" => suite.faults = map.next_value_seed(ListOf(context, MapOf(context, FaultEntry(context))))?,
                "infeasible" => {
                    suite.infeasible =
                        map.next_value_seed(ListOf(context, MapOf(context, InfeasibleEntry(context))))?;
                }
                "undecided" => suite.undecided = map.next_value_seed(unresolved_goals_seed)?,
                "no_float_test" => suite.no_float_test = map.next_value_seed(unresolved_goals_seed)?,
                "no_decimal_test" => suite.no_decimal_test = map.next_value_seed(unresolved_goals_seed)?,
                "coverage_fingerprint" => {
                    suite.coverage_fingerprint = Some(map.next_value_seed(context.make_string_seed())?)
                }
                "fingerprint" => suite.fingerprint = Some(map.next_value_seed(context.make_string_seed())?),
                FAULT_LIST_KEY | PAIR_LIST_KEY => {
                    suite.lists.push((key.into_owned(), map.next_value_seed(JsonValueSeed(context))?));
                }
                MERGE_KEY => return Err(A::Error::custom(MISPLACED_MERGE)),
                _ => suite.notes.push(read_note(context, &key, &mut map)?),
            }
        }
        Ok(seen_keys.contains("tests").then_some(suite))
    }
}

fn parse_bool_option(text: Cow<'_, str>) -> Result<bool, String> {
    parse_bool(&text).ok_or_else(|| format!("`{text}` is not a Boolean (true or false)"))
}

fn parse_arithmetic(text: Cow<'_, str>) -> Result<Arithmetic, String> {
    Arithmetic::from_name(&text).ok_or_else(|| format!("`{text}` is not `exact`, `float64` or `float32`"))
}

fn check_format(text: Cow<'_, str>) -> Result<(), String> {
    match parse_count(text.clone()) {
        Ok(FORMAT_VERSION) => Ok(()),
        _ => Err(format!("unsupported suite format `{text}`; this version supports only format {FORMAT_VERSION}")),
    }
}

struct OptionsEntry<'c, 'de>(&'c ReaderContext<'de>);

impl<'de> MappingReader<'de> for OptionsEntry<'_, 'de> {
    type Value = GenerateOptions;
    const EXPECTED: &'static str = "a mapping of options to values, such as {steps: 50}";

    fn read_entries<A: MapAccess<'de>>(self, mut map: A) -> Result<GenerateOptions, A::Error> {
        let (context, mut options, mut seen_keys) = (self.0, GenerateOptions::default(), FxHashSet::default());
        let positive_number_seed = Scalar(context, |text: Cow<'de, str>| {
            let number = text.parse().ok().filter(|number: &Number| *number > Number::ZERO);
            number.ok_or_else(|| format!("`{text}` is not a positive number"))
        });
        let step_count_seed = Scalar(context, |text: Cow<'de, str>| {
            let steps = text.parse().ok().filter(|steps| (1..=GenerateOptions::MAX_STEPS).contains(steps));
            steps.ok_or_else(|| format!("`{text}` is not an integer from 1 to {}", GenerateOptions::MAX_STEPS))
        });
        while let Some(key) = context.read_key(&mut map, &mut seen_keys)? {
            match &*key {
                "epsilon" => options.epsilon = Some(map.next_value_seed(positive_number_seed)?),
                "nodes" => options.nodes = map.next_value_seed(ListOf(context, context.make_string_seed()))?,
                "steps" => options.steps = Some(map.next_value_seed(step_count_seed)?),
                "budget" => {
                    options.budget =
                        Some(map.next_value_seed(positive_number_seed)?.to_f64().clamp(f64::MIN_POSITIVE, f64::MAX));
                }
                _ => {
                    return Err(A::Error::custom(format!(
                        "unknown option `{key}`; expected epsilon, nodes, steps or budget"
                    )));
                }
            }
        }
        Ok(options)
    }
}

#[derive(Clone, Copy)]
struct TestEntry<'c, 'de>(&'c ReaderContext<'de>);

#[derive(Default)]
struct ParsedTest {
    test: Test,
    is_sequence: bool,
    span: Span,
}

impl<'de> MappingReader<'de> for TestEntry<'_, 'de> {
    type Value = ParsedTest;
    const EXPECTED: &'static str = "a test, with `inputs` or `steps`";

    fn read_entries<A: MapAccess<'de>>(self, mut map: A) -> Result<ParsedTest, A::Error> {
        let context = self.0;
        let strings_seed = ListOf(context, context.make_string_seed());
        let register_id = |id: Cow<'de, str>| match id.is_empty() || context.ids.borrow_mut().insert(id.to_string()) {
            true => Ok(id.into_owned()),
            false => Err(format!("duplicate test ID {id}")),
        };
        let (mut test, mut step, span) = (Test::default(), Step::default(), context.get_node().span);
        let mut seen_keys = FxHashSet::default();
        while let Some(key) = context.read_key(&mut map, &mut seen_keys)? {
            match &*key {
                "id" => test.id = map.next_value_seed(Scalar(context, register_id))?,
                "purpose" => test.purpose = map.next_value_seed(strings_seed)?,
                "requirements" => test.requirements = map.next_value_seed(strings_seed)?,
                "double_sensitive" => test.double_sensitive = map.next_value_seed(strings_seed)?,
                "fingerprint" => test.fingerprint = Some(map.next_value_seed(context.make_string_seed())?),
                "steps" => test.steps = map.next_value_seed(ListOf(context, MapOf(context, StepEntry(context))))?,
                "inputs" => step.inputs = read_row(context, &context.inputs, &mut map)?,
                "expect" => step.expect = read_row(context, &context.results, &mut map)?,
                _ => test.notes.push(read_note(context, &key, &mut map)?),
            }
        }
        // A misspelled `expect` would be parsed as a note, and the test would assert nothing.
        let is_misspelled =
            |key: &str| strsim::damerau_levenshtein(&key.to_lowercase(), "expect") <= 2 || key == "outputs";
        let misspelled_key =
            test.notes.iter().map(|note| &note.key).find(|key| !seen_keys.contains("expect") && is_misspelled(key));
        let is_sequence = seen_keys.contains("steps");
        let message = match misspelled_key {
            Some(key) => format!("this test has `{key}`; did you mean `expect`?"),
            None if seen_keys.contains(MERGE_KEY) => MISPLACED_MERGE.to_owned(),
            None if is_sequence && (seen_keys.contains("inputs") || seen_keys.contains("expect")) => {
                "a test with `steps` must have `inputs` and `expect` inside each step".to_owned()
            }
            None if test.steps.is_empty() && !seen_keys.contains("inputs") => {
                "this test has neither `inputs` nor any `steps`".to_owned()
            }
            None => {
                if !is_sequence {
                    test.steps = vec![step];
                }
                return Ok(ParsedTest { test, is_sequence, span });
            }
        };
        Err(A::Error::custom(message))
    }
}

#[derive(Clone, Copy)]
struct StepEntry<'c, 'de>(&'c ReaderContext<'de>);

impl<'de> MappingReader<'de> for StepEntry<'_, 'de> {
    type Value = Step;
    const EXPECTED: &'static str = "a step, with `inputs` and `expect`";

    fn read_entries<A: MapAccess<'de>>(self, mut map: A) -> Result<Step, A::Error> {
        let context = self.0;
        let (mut step, mut seen_keys) = (Step::default(), FxHashSet::default());
        while let Some(key) = context.read_key(&mut map, &mut seen_keys)? {
            match &*key {
                "inputs" => step.inputs = read_row(context, &context.inputs, &mut map)?,
                "expect" => step.expect = read_row(context, &context.results, &mut map)?,
                _ => {
                    let message = format!(
                        "unknown key `{key}` in a step, which allows only `inputs` and `expect`; move it to the test"
                    );
                    return Err(A::Error::custom(message));
                }
            }
        }
        Ok(step)
    }
}
