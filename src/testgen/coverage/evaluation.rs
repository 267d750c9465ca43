//! Assigns each goal its coverage status with the reference evaluator, after a generation that was seeded with a
//! suite's tests.
//!
//! Tests are identified by their indexes in the generation, which assumes that every result is asserted. If a suite
//! test meets a goal only under that assumption, its *completion* is supplied: the same inputs with every expected
//! value. The index of a completion is that of its test plus the number of tests.

use rayon::prelude::*;

use super::detection::Detector;
use super::loader::ValidTest;
use super::model::{CoverageStatus, Goal, GoalKind};
use super::sequences::find_first_detections;
use crate::engine::strategy::{
    IndependencePair, McdcForm, NoPairReason, StepIndex, TestSteps, find_pairs_within_limit,
};
use crate::lang::fault::Fault;
use crate::lang::spec::NodeId;
use crate::testgen::generation::{GenerateError, Generation, GoalStatus};

/// Here tests are known by their indexes in the generation, which takes every result as asserted. Where only that
/// makes an own test meet a goal, its *completion* is supplied: the same inputs with every expected value. The index
/// of a completion is that of its test plus the number of tests.
pub(super) struct CoverageEvaluator<'a> {
    generation: &'a Generation<'a>,
    /// The tests of the measured suite, with their omissions. They come first in the generation.
    suite_tests: Vec<TestSteps<'a>>,
    pub suite_test_count: usize,
}

pub(super) struct GoalCoverage {
    pub goals: Vec<Goal>,
    /// A subset of the suite's tests with the same coverage.
    pub needed: Vec<usize>,
    pub pairs: Vec<IndependencePair>,
}

impl<'a> CoverageEvaluator<'a> {
    pub fn new(generation: &'a Generation<'a>, given: &'a [ValidTest]) -> CoverageEvaluator<'a> {
        let suite_tests: Vec<_> =
            generation.tests.iter().map_while(|test| Some(given[test.given?].get_steps())).collect();
        CoverageEvaluator { generation, suite_test_count: suite_tests.len(), suite_tests }
    }

    fn list_completed_tests(&self) -> Vec<TestSteps<'a>> {
        self.generation.tests.iter().map(|test| test.get_steps()).collect()
    }

    /// `suite_tests` are the tests that meet the goal through asserted results.
    fn decide_status(&self, status: &GoalStatus, suite_tests: &[usize]) -> CoverageStatus {
        let mut coverage_status = CoverageStatus::from_credit(status, suite_tests);
        if let CoverageStatus::Missed(step_indexes) = &mut coverage_status {
            step_indexes
                .iter_mut()
                .filter(|index| index.test < self.suite_test_count)
                .for_each(|index| index.test += self.generation.tests.len());
        }
        coverage_status
    }

    /// `detector` is `None` for a spec with state.
    pub fn evaluate_faults(&self, detector: Option<&Detector<'_>>) -> Result<GoalCoverage, GenerateError> {
        let Generation { faults, fault_statuses: fault_ends, .. } = self.generation;
        let (first_tests, needed) = match detector {
            Some(detector) => self.credit_single_steps(detector)?,
            None => {
                let first_tests = self.credit_sequences();
                (first_tests.clone(), first_tests.into_iter().flatten().collect())
            }
        };
        let goals = faults.iter().zip(fault_ends).zip(first_tests).map(|((fault, status), first_test)| Goal {
            kind: GoalKind::Fault(fault.clone()),
            node: fault.node,
            status: self.decide_status(status, first_test.as_slice()),
        });
        Ok(GoalCoverage { goals: goals.collect(), needed, pairs: Vec::new() })
    }

    /// Returns the first suite test that detects each fault, and an irredundant subset that detects the same faults.
    fn credit_single_steps(&self, detector: &Detector<'_>) -> Result<(Vec<Option<usize>>, Vec<usize>), GenerateError> {
        let Generation { spec, faults, fault_statuses: fault_ends, tests, .. } = self.generation;
        let mut credited = vec![Vec::new(); tests.len()];
        for (fault, status) in faults.iter().zip(fault_ends) {
            if let GoalStatus::Met { test, .. } = *status {
                credited[test].push(fault);
            }
        }
        if let Some(fault) = detector.find_false_credit(&self.list_completed_tests(), &credited) {
            return Err(GenerateError::Replay(format!("a credited test does not fail if {}", fault.describe(spec))));
        }
        let detections = detector.simulate(&self.suite_tests, &detector.list_fault_indexes());
        let list_detected =
            |test: usize| (0..faults.len()).filter(|&index| detections.is_detected(test, index)).collect();
        let first_tests = (0..faults.len()).map(|fault| detections.find_first_test(fault)).collect();
        Ok((first_tests, find_irredundant_cover(self.suite_test_count, faults.len(), list_detected)))
    }

    /// Returns the first suite sequence that detects each fault.
    fn credit_sequences(&self) -> Vec<Option<usize>> {
        let Generation { spec, faults, fault_statuses: fault_ends, .. } = self.generation;
        let get_suite_test = |status: &GoalStatus| {
            if let GoalStatus::Met { test, .. } = *status {
                (test < self.suite_test_count).then_some(test)
            } else {
                None
            }
        };
        let mut first_tests: Vec<Option<usize>> = fault_ends.iter().map(get_suite_test).collect();
        let unconfirmed = first_tests.iter().enumerate().filter_map(|(index, &test)| {
            test.filter(|&test| !self.suite_tests[test].omissions.is_empty())
                .map(|test| (index, (&faults[index], test)))
        });
        let (indexes, candidates): (Vec<usize>, Vec<(&Fault, usize)>) = unconfirmed.unzip();
        if !candidates.is_empty() {
            let confirmed = find_first_detections(spec, &self.suite_tests, &candidates);
            indexes.into_iter().zip(confirmed).for_each(|(index, test)| first_tests[index] = test);
        }
        first_tests
    }

    pub fn evaluate_constraints(&self) -> Result<GoalCoverage, GenerateError> {
        let Generation { spec, plan, constraint_statuses: constraint_ends, conflicts, .. } = self.generation;
        let mut met: Vec<Vec<usize>> =
            self.list_completed_tests().into_par_iter().map(|test| plan.list_met_obligations(spec, test)).collect();
        let has_omissions = self.generation.tests.iter().any(|test| !test.omissions.is_empty());
        for ((constraint, status), credit) in plan.constraints.iter().zip(constraint_ends).zip(plan.credit_tests(&met))
        {
            // Generation and the plan apply different rules to a step that omits results, so they are not compared
            // there.
            if !has_omissions
                && credit.ok() != if let GoalStatus::Met { test, .. } = *status { Some(vec![test]) } else { None }
            {
                return Err(GenerateError::Replay(format!(
                    "the plan and the evaluator disagree on whether {}",
                    constraint.describe_purpose(spec)
                )));
            }
        }
        met.truncate(self.suite_test_count);
        let partial_tests = met.par_iter_mut().zip(&self.suite_tests).filter(|(_, test)| !test.omissions.is_empty());
        partial_tests.for_each(|(met, &test)| *met = plan.list_met_obligations(spec, test));
        let mut goals = Vec::new();
        for (index, (credit, status)) in plan.credit_tests(&met).into_iter().zip(constraint_ends).enumerate() {
            let constraint = credit.as_ref().err().unwrap_or(&plan.constraints[index]);
            let coverage_status = conflicts.get(&index).map_or_else(
                || self.decide_status(status, credit.as_deref().unwrap_or_default()),
                |conflict| {
                    let texts: Vec<String> = conflict.iter().map(|(text, _)| format!("`{text}`")).collect();
                    CoverageStatus::Impossible(Some(format!("no test has {}", texts.join(" with "))))
                },
            );
            let parts = if matches!(coverage_status, CoverageStatus::Met(_)) {
                Vec::new()
            } else {
                plan.conditions.list_conjuncts(constraint.condition)
            };
            let conditions = parts.iter().map(|part| (part.format_brief(spec), part.truth)).collect();
            goals.push(Goal {
                kind: GoalKind::Constraint { purpose: constraint.describe_purpose(spec), conditions },
                node: constraint.decision,
                status: coverage_status,
            });
        }
        let needed = find_irredundant_cover(self.suite_test_count, plan.count_obligations(), |test| met[test].clone());
        Ok(GoalCoverage { goals, needed, pairs: Vec::new() })
    }

    /// Returns `step_index`, or the same step of the test's completion if the test asserts no result of `decision`
    /// there.
    fn complete_step_index(&self, step_index: StepIndex, decision: NodeId) -> StepIndex {
        let partial_test = self.suite_tests.get(step_index.test).filter(|test| !test.omissions.is_empty());
        match partial_test.and_then(|test| test.evaluate_steps(self.generation.spec).nth(step_index.step)) {
            Some(step) if !step.is_credited_to(decision) => {
                StepIndex { test: step_index.test + self.generation.tests.len(), ..step_index }
            }
            _ => step_index,
        }
    }

    pub fn pairs(&self, form: McdcForm) -> GoalCoverage {
        let spec = self.generation.spec;
        let [mut pairs] = find_pairs_within_limit(usize::MAX, spec, [form], &self.suite_tests).unwrap_or_default();
        let is_complete = pairs.iter().all(|entry| entry.pair.is_ok());
        let with_supplied = if is_complete { pairs.clone() } else { self.generation.find_independence_pairs() };
        let mut goals = Vec::new();
        for (entry, supplied) in pairs.iter_mut().zip(with_supplied) {
            let coverage_status = match (&entry.pair, supplied.pair) {
                (Ok(step_indexes), _) => CoverageStatus::Met(step_indexes.to_vec()),
                (_, Ok(step_indexes)) => CoverageStatus::Missed(
                    step_indexes.map(|step_index| self.complete_step_index(step_index, entry.decision)).to_vec(),
                ),
                (_, Err(no_pair)) => {
                    entry.pair = Err(no_pair.clone());
                    match no_pair {
                        NoPairReason::Impossible(reason) => CoverageStatus::Impossible(Some(reason)),
                        NoPairReason::NoDecimal => CoverageStatus::NoDecimal,
                        NoPairReason::Undecided(reason) => CoverageStatus::Undecided(reason),
                        NoPairReason::Missing => CoverageStatus::Undecided(no_pair.to_string()),
                    }
                }
            };
            goals.push(Goal {
                kind: GoalKind::Pair(entry.describe_goal(spec)),
                node: entry.cause,
                status: coverage_status,
            });
        }
        // A test is also needed if it forms an independence pair with a supplied test.
        let step_indexes = goals.iter().flat_map(|goal| goal.status.get_step_indexes());
        GoalCoverage {
            needed: step_indexes
                .map(|step_index| step_index.test)
                .filter(|&test| test < self.suite_test_count)
                .collect(),
            goals,
            pairs,
        }
    }
}

/// Returns an irredundant cover of the goals that any test meets, by removing tests in reverse order.
fn find_irredundant_cover(
    test_count: usize,
    goal_count: usize,
    list_met_goals: impl Fn(usize) -> Vec<usize>,
) -> Vec<usize> {
    let mut counts = vec![0_u32; goal_count];
    (0..test_count).flat_map(&list_met_goals).for_each(|goal| counts[goal] += 1);
    let is_needed = |&test: &usize| {
        let met = list_met_goals(test);
        let needed = met.iter().any(|&goal| counts[goal] == 1);
        met.iter().for_each(|&goal| counts[goal] -= u32::from(!needed));
        needed
    };
    (0..test_count).rev().filter(is_needed).collect()
}
