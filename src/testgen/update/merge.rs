//! Merges the existing tests with the generated ones.

use rustc_hash::FxHashMap;

use super::changes::Changes;
use super::plan::{Entry, Owner, Update};
use crate::lang::fault::FaultSimulator;
use crate::lang::spec::{DeclaredType, Value};
use crate::suite::file::{Cell, ColumnOrder, Step, Suite, Test};
use crate::testgen::generation::Generation;

const SUPERFLUOUS: &str = "kept from before; earlier tests now meet all that it does";
const MAX_DIFFERENCES: usize = 4;

pub struct Updated {
    /// Has its fingerprints. The caller sets the path of the spec.
    pub suite: Suite,
    pub changes: Changes,
    /// For each test of the generation, its ID in the suite.
    pub ids: Vec<String>,
}

/// A test of the new suite, which may not have an ID yet.
struct MergedTest {
    test: Test,
    owner: Owner,
    is_new: bool,
    /// The index among the generation's tests.
    test_index: Option<usize>,
}

impl Update<'_> {
    /// `generation` comes from [`Update::generate`]. Old tests stay in their order, and new ones follow.
    pub fn finish(self, generation: &Generation<'_>) -> Updated {
        let Update { spec, previous, entries, mut changes } = self;
        let mut suite = generation.suite();
        let mut generated: Vec<Option<Test>> = std::mem::take(&mut suite.tests).into_iter().map(Some).collect();
        let test_indexes = match_generated_tests(&entries, generation);
        let (old, seeded) = (ColumnOrder::new(spec, &previous), ColumnOrder::new(spec, &suite));
        let (mut merged, simulator) = (Vec::new(), FaultSimulator::new(spec));
        for (Entry { test, owner, given }, test_index) in entries.into_iter().zip(test_indexes) {
            let (id, regenerated) = (test.id.clone(), test_index.and_then(|test_index| generated[test_index].take()));
            let columns = if owner == Owner::Seed { &seeded } else { &old };
            let (before, mut test) = (columns.reorder_steps(&test), test);
            match (owner, regenerated, &given) {
                (Owner::Generator, None, _) => {
                    changes.retired.push((id, "the other tests do without it".to_owned()));
                    continue;
                }
                (Owner::Generator, Some(regenerated), _) => {
                    test = Test { id: test.id, comments: test.comments, ..regenerated };
                    if test.purpose.is_empty() {
                        test.purpose.push(SUPERFLUOUS.to_owned());
                    }
                }
                (_, _, Some(given)) => test.steps = complete_expectations(&simulator, &before, &given.steps),
                (_, _, None) => test.steps.clone_from(&before),
            }
            if owner != Owner::Seed && given.is_some() {
                match describe_differences(&columns.names, &before, &test.steps) {
                    Some(differences) => changes.changed.push((id, differences)),
                    None => changes.kept.push(id),
                }
            }
            merged.push(MergedTest { test, owner, is_new: owner == Owner::Seed, test_index });
        }
        merged.extend(generated.into_iter().enumerate().filter_map(|(test_index, test)| {
            let test = Test { id: String::new(), ..test? };
            Some(MergedTest { test, owner: Owner::Generator, is_new: true, test_index: Some(test_index) })
        }));
        add_unknown_columns(&mut suite, &mut merged, old.names);
        Suite { next_id: suite.next_id, notes: suite.notes, comments: suite.comments, .. } = previous;
        assemble_suite(suite, merged, changes, generation.tests.len())
    }
}

/// Adds to `suite` the columns that the spec lacks and a user-written test uses, and gives every step a cell in each.
fn add_unknown_columns(suite: &mut Suite, merged: &mut [MergedTest], names: [Vec<String>; 2]) {
    let parts: [fn(&mut Step) -> &mut Vec<Cell>; 2] = [|step| &mut step.inputs, |step| &mut step.expect];
    for ((columns, names), part) in [&mut suite.inputs, &mut suite.results].into_iter().zip(names).zip(parts) {
        let mut rows: Vec<&mut Vec<Cell>> =
            merged.iter_mut().flat_map(|merged_test| &mut merged_test.test.steps).map(part).collect();
        let is_used = |column: usize| rows.iter().any(|row| row.get(column).is_some_and(|cell| *cell != Cell::Missing));
        let kept: Vec<usize> = (0..names.len()).filter(|&column| column < columns.len() || is_used(column)).collect();
        if names.len() > columns.len() {
            for row in &mut rows {
                **row = kept.iter().map(|&column| row.get(column).cloned().unwrap_or(Cell::Missing)).collect();
            }
        }
        *columns = kept.iter().map(|&column| names[column].clone()).collect();
    }
}

fn assemble_suite(
    mut suite: Suite,
    mut merged: Vec<MergedTest>,
    mut changes: Changes,
    generated_count: usize,
) -> Updated {
    suite.tests = merged.iter_mut().map(|merged_test| std::mem::take(&mut merged_test.test)).collect();
    suite.assign_ids();
    suite.store_fingerprints_where(|index| merged[index].owner == Owner::Generator);
    let mut ids = vec![String::new(); generated_count];
    for (test, merged_test) in suite.tests.iter().zip(&merged) {
        merged_test.test_index.into_iter().for_each(|test_index| ids[test_index].clone_from(&test.id));
        if merged_test.is_new {
            if merged_test.owner == Owner::Seed { &mut changes.seeded } else { &mut changes.added }
                .push(test.id.clone());
        }
    }
    Updated { suite, changes, ids }
}

/// Returns, for each entry, the index of the generated test that has its inputs or, for a generated entry, was derived
/// from it.
fn match_generated_tests(entries: &[Entry], generation: &Generation<'_>) -> Vec<Option<usize>> {
    let (mut by_origin, mut by_inputs) = (FxHashMap::default(), FxHashMap::default());
    for (test_index, test) in generation.tests.iter().enumerate() {
        match test.given {
            Some(origin) => by_origin.insert(origin, test_index),
            // Minimization may remove a test and then generate it again.
            None => by_inputs.insert(&test.steps, test_index),
        };
    }
    let mut origins = 0..;
    let test_index = |entry: &Entry| {
        let steps = &entry.given.as_ref()?.steps;
        let is_match =
            |&test_index: &usize| entry.owner == Owner::Generator || generation.tests[test_index].steps == *steps;
        by_origin.remove(&origins.next()?).filter(is_match).or_else(|| by_inputs.remove(steps))
    };
    entries.iter().map(test_index).collect()
}

/// Returns `steps` of a valid user-written test, with its missing expectations filled in.
fn complete_expectations(simulator: &FaultSimulator<'_>, steps: &[Step], inputs: &[Vec<Value>]) -> Vec<Step> {
    let spec = simulator.spec;
    let types: Vec<DeclaredType> = spec.results.iter().map(|&result| spec.get_result_type(result)).collect();
    let complete = |((evaluation, stated), asserted): ((_, &Step), Vec<bool>)| {
        let mut step = Step::from_evaluation(&evaluation);
        for (((cell, stated), ty), is_asserted) in step.expect.iter_mut().zip(&stated.expect).zip(&types).zip(asserted)
        {
            if !is_asserted && *stated == Cell::Missing {
                *cell = Cell::Missing;
            }
            if let Ok(Value::Number(number)) = stated.to_value(spec, ty) {
                *cell = Cell::Number(number);
            }
        }
        step
    };
    let asserted = simulator.list_asserted_results(inputs);
    spec.run(inputs.iter().cloned()).zip(steps).zip(asserted).map(complete).collect()
}

/// Describes the differences between `before` and `after`; `None` if there are none.
fn describe_differences(names: &[Vec<String>; 2], before: &[Step], after: &[Step]) -> Option<String> {
    let mut differences = Vec::new();
    for (index, (old, new)) in before.iter().zip(after).enumerate() {
        let step = if after.len() > 1 { format!("step {}: ", index + 1) } else { String::new() };
        let parts = [("sets", &names[0], &old.inputs, &new.inputs), ("expects", &names[1], &old.expect, &new.expect)];
        for (verb, names, old, new) in parts {
            for (column, (name, old_cell)) in names.iter().zip(old).enumerate() {
                differences.push(match (old_cell, new.get(column).unwrap_or(&Cell::Missing)) {
                    (old_cell, new_cell) if old_cell == new_cell => continue,
                    (Cell::Missing, new_cell) => format!("{step}now {verb} {name} = {new_cell}"),
                    (_, Cell::Missing) => format!("{step}no longer {verb} {name}"),
                    (old_cell, new_cell) => format!("{step}{verb} {name} = {new_cell} (was {old_cell})"),
                });
            }
        }
    }
    if before.len() != after.len() {
        differences.push(format!("has {} steps (had {})", after.len(), before.len()));
    }
    if differences.len() > MAX_DIFFERENCES {
        let omitted_count = differences.split_off(MAX_DIFFERENCES - 1).len();
        differences.push(format!("and {omitted_count} more"));
    }
    (!differences.is_empty()).then(|| differences.join("; "))
}
