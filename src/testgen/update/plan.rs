//! Classifies the existing tests, and selects the seeds for generation.

use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::Changes;
use crate::engine::encode::get_default_value;
use crate::lang::spec::{DeclaredType, Spec, Value};
use crate::suite::file::{Binding, Cell, CheckedTest, Note, Problem, ProblemKind, Step, Suite, Test};
use crate::testgen::generation::{GenerateError, Generation, Given, Options, generate};

/// An update in progress: [`Update::generate`] adds tests for the missed goals, and [`Update::finish`] merges them.
pub struct Update<'s> {
    pub(super) spec: &'s Spec,
    /// The old suite, without its tests.
    pub(super) previous: Suite,
    pub(super) entries: Vec<Entry>,
    pub(super) changes: Changes,
}

pub(super) struct Entry {
    /// Uses the columns of the old suite; a seed test uses those of the spec.
    pub test: Test,
    pub owner: Owner,
    /// The seed for generation; `None` for a test that is not credited.
    pub given: Option<Given>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Generator,
    User,
    Seed,
}

impl<'s> Update<'s> {
    /// With `minimize`, generation may retire redundant generated tests.
    pub fn new(spec: &'s Spec, mut previous: Suite, minimize: bool) -> Update<'s> {
        let (edited, binding) = (previous.find_edited_tests(), Binding::new(spec, &previous));
        let tests = std::mem::take(&mut previous.tests);
        let mut update = Update { spec, previous, entries: Vec::new(), changes: Changes::default() };
        for (test, edited) in tests.into_iter().zip(edited) {
            if edited {
                update.add_user_test(test, &binding);
            } else {
                update.add_generated_test(test, &binding, minimize);
            }
        }
        update
    }

    fn add_user_test(&mut self, test: Test, binding: &Binding<'_>) {
        let CheckedTest { inputs, problems, .. } = binding.check_test(&test);
        // A test with a wrong expectation fails a correct program, so it is not credited.
        let given = inputs.filter(|_| problems.is_empty()).map(|steps| Given { steps, pinned: true });
        self.changes.findings.extend(problems.iter().map(|problem| (test.id.clone(), problem.to_string())));
        self.entries.push(Entry { test, owner: Owner::User, given });
    }

    fn add_generated_test(&mut self, test: Test, binding: &Binding<'_>, minimize: bool) {
        let is_commented = !test.comments.is_empty();
        match adapt_inputs(&test, binding) {
            Ok(steps) => {
                // A test that lost an input may have lost its purpose, so it stays only if it meets a goal.
                let count_present = |cells: &[Cell]| cells.iter().filter(|cell| **cell != Cell::Missing).count();
                let has_all_inputs =
                    count_present(&test.steps[0].inputs) == binding.get_input_columns().iter().flatten().count();
                let given = Some(Given { steps, pinned: is_commented || !minimize && has_all_inputs });
                self.entries.push(Entry { test, owner: Owner::Generator, given });
            }
            Err(_) if is_commented => self.add_user_test(test, binding),
            Err(reason) => self.changes.retired.push((test.id, reason)),
        }
    }

    /// Adds `seeds` as user-written tests. Omits and reports one that contradicts the spec, and omits one whose inputs
    /// the suite already has.
    pub fn add_seed_tests(&mut self, seeds: Suite) {
        let (spec, binding) = (self.spec, Binding::new(self.spec, &seeds));
        let valid_tests =
            self.entries.iter().enumerate().filter_map(|(index, entry)| Some((entry.given.clone()?.steps, index)));
        let known: FxHashMap<Vec<Vec<Value>>, usize> = valid_tests.collect();
        let mut ids: FxHashSet<String> = self.entries.iter().map(|entry| entry.test.id.clone()).collect();
        for seed in seeds.tests {
            let CheckedTest { inputs, problems, .. } = binding.check_test(&seed);
            let Some(steps) = inputs.filter(|_| problems.is_empty()) else {
                self.changes
                    .rejected_seeds
                    .extend(problems.iter().map(|problem| (seed.id.clone(), problem.to_string())));
                continue;
            };
            if let Some(&index) = known.get(&steps) {
                self.entries[index].given.iter_mut().for_each(|given| given.pinned = true);
                continue;
            }
            let in_spec_order = |(step, inputs): (&Step, &Vec<Value>)| Step {
                inputs: inputs.iter().map(|value| Cell::from_value(spec, value)).collect(),
                expect: binding.iter_expectations(step).cloned().collect(),
            };
            let mut test =
                Test { steps: seed.steps.iter().zip(&steps).map(in_spec_order).collect(), fingerprint: None, ..seed };
            let was_used = test.parse_id_number().is_some_and(|number| number < self.previous.next_id);
            if test.id.starts_with("row ") {
                test.id.clear();
            } else if was_used || !ids.insert(test.id.clone()) {
                test.notes.retain(|note| note.key != "seeded_as");
                test.notes.push(Note::from_text("seeded_as", std::mem::take(&mut test.id)));
            }
            self.entries.push(Entry { test, owner: Owner::Seed, given: Some(Given { steps, pinned: true }) });
        }
    }

    /// Generates with the existing tests in place of `options.given`.
    pub fn generate(&self, options: Options) -> Result<Generation<'s>, GenerateError> {
        let given: Vec<Given> = self.entries.iter().filter_map(|entry| entry.given.clone()).collect();
        let mut options = Options { given, ..options };
        let generation = generate(self.spec, &options)?;
        let has_new_test = |generation: &Generation<'_>| generation.tests.iter().any(|test| test.given.is_none());
        if !(options.minimize && self.previous.minimized && has_new_test(&generation)) {
            return Ok(generation);
        }
        // A new minimization may save one test by replacing all of them, so the old tests stay while they meet every
        // goal.
        options.given.iter_mut().for_each(|given| given.pinned = true);
        let pinned_generation = generate(self.spec, &options)?;
        Ok(if !has_new_test(&pinned_generation) && pinned_generation.suite().faults == self.previous.faults {
            pinned_generation
        } else {
            generation
        })
    }
}

/// Returns the inputs of a generated test, with a default value for each new input of the spec, or the reason why they
/// are invalid.
fn adapt_inputs(test: &Test, binding: &Binding<'_>) -> Result<Vec<Vec<Value>>, String> {
    let spec = binding.spec;
    let mut steps = Vec::new();
    for step in &test.steps {
        let (mut values, problems) = binding.convert_step_inputs(step);
        if let Some(problem) = problems.iter().find(|problem| problem.kind != ProblemKind::MissingInput) {
            return Err(problem.to_string());
        }
        if !values.is_empty() && problems.len() == values.len() {
            return Err("sets none of the spec's inputs".to_owned());
        }
        for (value, input) in values.iter_mut().zip(spec.get_inputs()).filter(|(value, _)| **value == Value::Undefined)
        {
            *value = find_valid_default(&input.ty);
        }
        steps.push(values);
    }
    if steps.len() > 1 && !spec.has_state() {
        return Err("is a sequence, and the spec has no state".to_owned());
    }
    let illegal = spec.run(steps.iter().cloned()).enumerate().find_map(|(index, evaluation)| {
        let step = (steps.len() > 1).then_some(index + 1);
        Some(Problem { step, ..Problem::from_violation(&evaluation, evaluation.illegal()?) })
    });
    if let Some(problem) = illegal {
        return Err(problem.to_string());
    }
    let asserted = binding.list_asserted_results(&steps).concat();
    if asserted.contains(&false) && !asserted.contains(&true) {
        return Err(format!("a correct program in {} fails it", spec.arithmetic));
    }
    Ok(steps)
}

/// Returns the default value of `ty` if it is in range, and otherwise a value at a bound.
fn find_valid_default(ty: &DeclaredType) -> Value {
    let step = ty.get_step().unwrap_or(crate::base::number::Number::ONE);
    let bounds = [&ty.get_domain().low, &ty.get_domain().high]
        .into_iter()
        .flatten()
        .map(|bound| &bound.value.divide_by(&step).floor() * &step);
    let near_bounds = bounds.flat_map(|bound| [bound.clone(), &bound + &step, &bound - &step]).map(Value::Number);
    let mut candidates = [get_default_value(ty), Value::Bool(false)].into_iter().chain(near_bounds);
    candidates.find(|value| ty.contains_value(value)).unwrap_or(Value::Undefined)
}
