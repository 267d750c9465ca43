//! The data model of a suite file. It is independent of the spec, which may have changed since generation.

use super::note::Note;
use crate::base::number::Number;
use crate::lang::spec::{Arithmetic, Evaluation, Spec};
use crate::suite::codec::Cell;

/// Tests with their expected results, and the goals that have no test.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Suite {
    /// The spec's path, relative to the suite's file.
    pub spec: Option<String>,
    /// The expression given with `-e`, if there is no spec file.
    pub expression: Option<String>,
    /// The spec's title.
    pub title: Option<String>,
    /// The strategy, as `--strategy` takes it.
    pub strategy: String,
    /// The fault classes, as `--faults` takes them.
    pub fault_classes: String,
    /// Whether it was generated with `--minimize`.
    pub minimized: bool,
    /// The spec's arithmetic, recorded for runs without the spec.
    pub arithmetic: Arithmetic,
    /// The remaining options of `generate`, which an update reuses.
    pub generate_options: GenerateOptions,
    /// The number in the ID of the next new test. IDs are never reused.
    pub next_id: u64,
    /// The names of the inputs, in the order of [`Step::inputs`].
    pub inputs: Vec<String>,
    /// The names of the effects and outputs, in the order of [`Step::expect`].
    pub results: Vec<String>,
    /// Whether tests are serialized as `steps`; true for a spec with state.
    pub sequences: bool,
    /// The tests, in file order.
    pub tests: Vec<Test>,
    /// The fault counts of each class.
    pub faults: Vec<FaultCount>,
    /// The constraints that were proved infeasible.
    pub infeasible: Vec<Infeasible>,
    /// The undecided goals. The fault-detection guarantee holds only if this is empty.
    pub undecided: Vec<Unsettled>,
    /// Goals that require a value with no finite decimal form, such as 1/3.
    pub no_decimal_test: Vec<Unsettled>,
    /// Goals that require values on which the declared floating-point arithmetic differs from exact arithmetic.
    pub no_float_test: Vec<Unsettled>,
    /// Warnings from generation, such as a limit that was reached.
    pub remarks: Vec<String>,
    /// A hash of the spec and the tests for which `faults` and `undecided` were computed.
    pub coverage_fingerprint: Option<String>,
    /// `fault_list` and `independence_pairs`. They are read only to detect edits, and each update replaces them.
    pub lists: Vec<(String, serde_json::Value)>,
    /// A hash of the title, the remarks, the findings and the lists as they were generated.
    pub fingerprint: Option<String>,
    /// User-defined top-level keys.
    pub notes: Vec<Note>,
    /// The YAML comments that belong to no test, each including its `#`.
    pub comments: Vec<String>,
}

/// The remaining options with which `generate` created a suite. Options with default values are omitted.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct GenerateOptions {
    /// `--epsilon`
    pub epsilon: Option<Number>,
    /// `--nodes`
    pub nodes: Vec<String>,
    /// `--steps`
    pub steps: Option<u32>,
    /// `--budget`
    pub budget: Option<f64>,
}

impl GenerateOptions {
    pub(crate) const MAX_STEPS: u32 = 1_000_000;
}

impl Suite {
    /// Creates an empty suite whose columns are the inputs and results of `spec`.
    pub(crate) fn for_spec(spec: &Spec) -> Suite {
        Suite {
            title: spec.title.clone(),
            arithmetic: spec.arithmetic,
            next_id: 1,
            inputs: spec.input_names().map(str::to_owned).collect(),
            results: spec.result_names().map(str::to_owned).collect(),
            sequences: spec.has_state(),
            ..Suite::default()
        }
    }

    /// Advances `next_id` past every ID in use, and assigns a new ID to each test that has none.
    pub(crate) fn assign_ids(&mut self) {
        let numbers = self.tests.iter().filter_map(Test::parse_id_number);
        self.next_id = self.next_id.max(numbers.max().map_or(1, |last| last + 1));
        for test in self.tests.iter_mut().filter(|test| test.id.is_empty()) {
            test.id = format!("T{}", self.next_id);
            self.next_id += 1;
        }
    }
}

/// A test case: one step, or a sequence of steps for a spec with state.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Test {
    /// Unique in the suite, such as `T7`.
    pub id: String,
    /// The goals that the test covers, one sentence each.
    pub purpose: Vec<String>,
    /// The IDs of the requirements that the test covers.
    pub requirements: Vec<String>,
    /// Causes on which double and exact arithmetic disagree at these inputs. Only a suite of version 0.1 has any.
    pub double_sensitive: Vec<String>,
    /// Exactly one step, unless the spec has state.
    pub steps: Vec<Step>,
    /// A hash of the test as it was generated; `None` for a user-written test.
    pub fingerprint: Option<String>,
    /// User-defined keys of the test.
    pub notes: Vec<Note>,
    /// The YAML comments above or inside the test, each including its `#`.
    pub comments: Vec<String>,
}

impl Test {
    /// Parses the numeric part of an ID such as `T7`.
    pub(crate) fn parse_id_number(&self) -> Option<u64> {
        self.id.strip_prefix('T')?.parse::<u32>().ok().map(u64::from)
    }
}

/// A cell for each of the suite's inputs, and one for each of its results.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Step {
    /// The input values, in the order of [`Suite::inputs`].
    pub inputs: Vec<Cell>,
    /// The expected values, in the order of [`Suite::results`].
    pub expect: Vec<Cell>,
}

impl Step {
    /// Builds a step from the inputs and the results of `evaluation`.
    pub(crate) fn from_evaluation(evaluation: &Evaluation<'_>) -> Step {
        let spec = evaluation.spec;
        let inputs = evaluation.variables.iter().take(spec.get_inputs().len());
        Step {
            inputs: inputs.map(|value| Cell::from_value(spec, value)).collect(),
            expect: evaluation.results().map(|value| Cell::from_value(spec, value)).collect(),
        }
    }
}

/// The number of faults of one class in each status.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FaultCount {
    /// The class, as `--faults` takes it.
    pub class: String,
    /// Faults that some test detects.
    pub detected: usize,
    /// Faults that were proved undetectable.
    pub equivalent: usize,
    /// Faults that only values with no finite decimal form would detect.
    pub no_decimal_test: usize,
    /// Faults that only values on which floating-point and exact arithmetic differ would detect.
    pub no_float_test: usize,
    /// Faults with neither a test nor a proof.
    pub undecided: usize,
}

/// A constraint that no valid input satisfies.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Infeasible {
    /// A description of the goal that required the constraint.
    pub purpose: String,
    /// The IDs of the affected requirements.
    pub requirements: Vec<String>,
    /// Each cause with its required truth value.
    pub constraint: Vec<(String, bool)>,
    /// A minimal unsatisfiable subset: the conditions cannot all hold, but every proper subset can.
    pub conflict: Vec<ConflictPart>,
}

/// A condition, range or assumption in a conflict.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ConflictPart {
    /// The condition as an expression in the spec language.
    pub text: String,
    /// The one-based line in the spec.
    pub line: usize,
}

/// A constraint or fault that has neither a test nor a proof of infeasibility or equivalence.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Unsettled {
    /// A description of the constraint or fault.
    pub goal: String,
    /// The one-based line in the spec.
    pub line: usize,
    /// Why there is no test.
    pub reason: String,
}
