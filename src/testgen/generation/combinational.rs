//! Test selection for a spec without state: dynamic compaction, minimization, X-fill and confirmation.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::compaction::{CompactionTask, TestBuilder, UnmetGoals, Values, compact_dynamically};
use super::config::BACKTRACK_LIMIT;
use super::confirmation::confirm_credits;
use super::cover::{TestVector, find_needed_tests};
use super::options::Options;
use super::outcome::{GenerateError, GeneratedTest, GoalStatus};
use super::problem::{Goal, Problem, Selection};
use super::stage::run_stage;
use super::{lower_bound, minimization};
use crate::engine::concretize::{Concretizer, FillValues};
use crate::engine::encode::{SymbolicSpec, SymbolicValue};
use crate::engine::feasibility::{InputConstraints, Verdict, map_chunks};
use crate::lang::fault::{FaultClass, FaultSimulator};
use crate::lang::spec::Value;
use crate::smt::term::{CoverageMatrix, Lit, Simulator, TermStore};

pub(super) fn select_tests(
    circuit: &mut SymbolicSpec<'_>,
    input_constraints: &InputConstraints,
    problem: &Problem<'_>,
) -> Result<Selection, GenerateError> {
    let (budget, options) = (&input_constraints.budget, problem.options);
    let mut is_required = vec![false; problem.lits.len()];
    problem.goals.iter().for_each(|goal| is_required[goal.lit_index] |= goal.is_required);
    let feasible = problem.verdicts.iter().enumerate().filter_map(|(index, verdict)| match verdict {
        Verdict::Feasible(hint) if is_required[index] => Some((index, hint.as_ref())),
        _ => None,
    });
    let (lit_indexes, hints): (Vec<usize>, Vec<_>) = feasible.unzip();
    let goals = lit_indexes.iter().map(|&index| problem.lits[index]).collect();
    let task = CompactionTask { terms: &circuit.terms, input_constraints, goals, hints };
    let (vectors, unmet) = compact_goals(circuit, &task, options, problem.soft_goals.clone())?;
    let is_minimum = options.minimize
        && !vectors.iter().any(|vector| vector.pinned)
        && run_stage("least", budget, || {
            match options.strategy.get_mcdc_form().filter(|_| problem.goals.iter().all(|goal| goal.fault.is_none())) {
                // Other independence pairs could have been chosen, so a lower bound for these constraints proves
                // nothing.
                Some(_) => vectors.len() <= problem.plan.min_test_count,
                None => {
                    lower_bound::is_minimum(&task, &simulate_vectors(task.terms, &task.goals, &vectors), vectors.len())
                }
            }
        });

    let mut matrix = run_stage("credit", budget, || simulate_vectors(&circuit.terms, &problem.lits, &vectors));
    let unmet: BTreeMap<usize, Verdict> =
        unmet.into_iter().map(|(goal, verdict)| (lit_indexes[goal], verdict)).collect();
    let get_status =
        |goal: &Goal<'_>| match (matrix.list_covering_tests(goal.lit_index).next(), unmet.get(&goal.lit_index)) {
            (Some(test), _) => Some(GoalStatus::Met { test, is_unique: false }),
            (None, Some(Verdict::Infeasible)) => Some(GoalStatus::Impossible),
            (None, Some(Verdict::NoDecimal)) => Some(GoalStatus::NoDecimal),
            (None, Some(Verdict::Undecided(reason))) => Some(GoalStatus::Undecided(reason.as_str().into())),
            (None, None | Some(Verdict::Feasible(_))) => None,
        };
    let mut statuses: Vec<Option<GoalStatus>> = problem.goals.iter().map(get_status).collect();
    let (vectors, is_changed) = run_stage("confirm", budget, || {
        confirm_credits(circuit, input_constraints, vectors, &matrix, &problem.goals, &mut statuses)
    });
    if is_changed {
        matrix = simulate_vectors(&circuit.terms, &problem.lits, &vectors);
    }
    for (goal, status) in problem.goals.iter().zip(&mut statuses) {
        if let Some(GoalStatus::Met { is_unique: alone, .. }) = status {
            *alone = matrix.count_covering_tests(goal.lit_index) == 1;
        }
    }
    let tests = run_stage("replay", budget, || replay_vectors(circuit, &vectors))?;
    Ok(Selection { tests, statuses, is_minimum: is_minimum && !is_changed })
}

fn simulate_vectors(terms: &TermStore, lits: &[Lit], tests: &[TestVector]) -> CoverageMatrix {
    Simulator::new(terms, lits).simulate_tests(&tests.iter().map(|test| test.values.clone()).collect::<Vec<Values>>())
}

fn compact_goals(
    circuit: &SymbolicSpec<'_>,
    task: &CompactionTask<'_>,
    options: &Options,
    soft_goals: Vec<Lit>,
) -> Result<(Vec<TestVector>, UnmetGoals), GenerateError> {
    let (budget, progress) = (&task.input_constraints.budget, options.get_progress());
    let simulator = Simulator::new(task.terms, &task.goals);
    let simulate = |tests: &[TestVector]| {
        simulator.simulate_tests(&tests.iter().map(|test| test.values.clone()).collect::<Vec<_>>())
    };
    let list_unmet = |tests: &[TestVector]| {
        let matrix = simulate(tests);
        (0..task.goals.len()).filter(|&goal| matrix.count_covering_tests(goal) == 0).collect::<Vec<usize>>()
    };
    let mut tests = encode_seed_tests(circuit, options);
    let (packed, unmet) =
        run_stage("pack", budget, || compact_dynamically(circuit.spec, task, list_unmet(&tests), progress))?;
    tests.extend(packed.into_iter().map(TestVector::new));
    if options.minimize {
        let (pinned, unpinned): (Vec<TestVector>, Vec<TestVector>) = tests.into_iter().partition(|test| test.pinned);
        tests = run_stage("minimize", budget, || {
            minimization::minimize_suite(task, &list_unmet(&pinned), unpinned, progress)
        });
        tests.extend(pinned);
        tests.sort_by_key(|test| test.given.unwrap_or(usize::MAX));
    }
    run_stage("finish", budget, || {
        let matrix = simulate(&tests);
        let is_kept = find_needed_tests(&tests, &matrix, task.goals.len());
        let mut assigned_goals = vec![Vec::new(); tests.len()];
        for goal in 0..task.goals.len() {
            matrix
                .list_covering_tests(goal)
                .find(|&test| is_kept[test])
                .into_iter()
                .for_each(|test| assigned_goals[test].push(goal));
        }
        let chosen =
            tests.into_iter().zip(assigned_goals).zip(is_kept).filter_map(|(test, is_kept)| is_kept.then_some(test));
        Ok((concretize_tests(circuit, task, options, &chosen.enumerate().collect::<Vec<_>>(), soft_goals), unmet))
    })
}

fn encode_seed_tests(circuit: &SymbolicSpec<'_>, options: &Options) -> Vec<TestVector> {
    let valid_tests = options.given.iter().enumerate().filter_map(|(index, given)| match &given.steps[..] {
        [inputs] if circuit.spec.evaluate(inputs.clone()).illegal().is_none() => {
            Some(TestVector { values: circuit.encode_values(inputs), given: Some(index), pinned: given.pinned })
        }
        _ => None,
    });
    valid_tests.collect()
}

/// Chooses the final values of each new test, subject to the goals that are assigned to it.
fn concretize_tests(
    circuit: &SymbolicSpec<'_>,
    task: &CompactionTask<'_>,
    options: &Options,
    tests: &[(usize, (TestVector, Vec<usize>))],
    soft_goals: Vec<Lit>,
) -> Vec<TestVector> {
    // The remaining soft goals depend on the preceding tests, so with soft goals there is one chunk.
    let tests_per_chunk = if soft_goals.is_empty() { 1 + 20_000 / task.goals.len().max(1) } else { usize::MAX };
    let concretizer = Concretizer::new(circuit.spec);
    let fill_values = options.faults.contains(FaultClass::Operand).then(|| FillValues::new(circuit));
    map_chunks(tests, tests_per_chunk, |chunk| {
        let (mut builder, mut soft_goals) = (TestBuilder::new(task), soft_goals.clone());
        let finished = chunk.iter().map(|(index, (test, goals))| {
            builder.load_values(&test.values);
            if test.given.is_some() || !goals.iter().all(|&goal| builder.try_add_goal(goal)) {
                return test.clone();
            }
            soft_goals.retain(|&soft_goal| !builder.local_search.try_assert(task.terms, soft_goal, BACKTRACK_LIMIT));
            let is_filled =
                fill_values.as_ref().map(|fill| fill.fill_inputs(circuit, &mut builder.local_search, *index));
            let is_filled = is_filled.unwrap_or_default();
            TestVector::new(concretizer.concretize_unfilled(circuit, &mut builder.local_search, &is_filled))
        });
        finished.collect()
    })
}

/// Checks the symbolic encoding, which decided the goals, against the reference evaluator, which gives the expected
/// values.
fn replay_vectors(circuit: &SymbolicSpec<'_>, tests: &[TestVector]) -> Result<Vec<GeneratedTest>, GenerateError> {
    let (spec, terms, simulator) = (circuit.spec, &circuit.terms, FaultSimulator::new(circuit.spec));
    let replayed = tests.par_iter().map_init(crate::smt::term::Model::default, |model, vector| {
        let inputs = circuit.decode_values(&vector.values[..spec.get_inputs().len()]);
        let test = GeneratedTest::from_replay(&simulator, vec![inputs], vector.given)?;
        model.resize_tables(terms);
        for (encoding, value) in circuit.encodings.iter().zip(&vector.values) {
            model.set_value(encoding.var, value.clone());
        }
        for (root, exact) in
            spec.list_result_roots().zip(&test.results[0]).filter(|(_, exact)| **exact != Value::Undefined)
        {
            let computed = match &circuit.node_values[root.index()].value {
                SymbolicValue::Bool(lit) => Value::Bool(model.evaluate_lit(terms, *lit)),
                SymbolicValue::Arith(linear) => {
                    Value::Number(linear.evaluate_with(|part| model.evaluate_number(terms, part)))
                }
            };
            if SymbolicValue::from_value(&computed) != SymbolicValue::from_value(exact) {
                return Err(GenerateError::Replay(format!(
                    "the encoding and the evaluator disagree on the value of `{}`",
                    spec.format_truncated(&root.into())
                )));
            }
        }
        Ok(test)
    });
    replayed.collect()
}
