//! Collects the data for a report. A suite file's claims about its own coverage are recomputed, not trusted.

use std::path::Path;

use rayon::prelude::*;

use super::error::ReviewError;
use crate::analysis::{self, Finding};
use crate::base::source::Span;
use crate::base::threads::run_in_thread_pool;
use crate::engine::strategy::{IndependencePair, McdcForm, Omissions, Strategy, TestSteps, find_pairs_within_limit};
use crate::lang::fault::{Fault, FaultClasses};
use crate::lang::spec::{NodeId, Spec, Value};
use crate::runtime::runner::{Plan, Selection, TestResult, Verdict};
use crate::suite::file::{Binding, Problem, Suite};
use crate::testgen::coverage::{
    CoverageStatus, Criterion, Goal, GoalKind, Tests, find_omissions, is_creditable, measure_coverage,
};
use crate::testgen::generation::{GeneratedTest, Generation, Given, GoalStatus, Options, generate};

const MCDC_FORMS: [McdcForm; 2] = [McdcForm::UniqueCause, McdcForm::Masking];
/// Unless the strategy is MC/DC, the pair search is skipped above `MAX_PAIRS` causes, or if the cause count times the
/// step count exceeds `MAX_CAUSE_EVALUATIONS`.
const MAX_PAIRS: usize = 50_000;
const MAX_CAUSE_EVALUATIONS: usize = 50_000_000;
const PAIRS_SKIPPED_REMARK: &str = "No MC/DC pairs were sought, as the decisions have too many causes for this many tests; \
    `borgen coverage --criterion mcdc` finds them.";

/// Tests are identified by their index in `suite.tests`.
pub struct Evidence<'s> {
    pub spec: &'s Spec,
    pub suite: Suite,
    /// Whether the suite was generated for the report.
    pub is_generated: bool,
    pub strategy: Strategy,
    pub fault_classes: FaultClasses,
    pub tests: Vec<TestAnalysis>,
    /// Whether no test has an expected value, in which case every result is treated as asserted.
    pub is_measured_on_inputs: bool,
    pub faults: Vec<Goal>,
    pub constraints: Vec<Constraint>,
    /// Whether the suite must satisfy `strategy`: its header names it, and minimization waived no constraints.
    pub claims_strategy: bool,
    /// One entry for each cause of each decision, for unique-cause and for masking MC/DC. `None` if the search was
    /// skipped.
    pub pairs: Option<[Vec<IndependencePair>; 2]>,
    pub findings: Vec<Finding>,
    /// Indexed by test. `None` without recorded results.
    pub results: Option<Vec<TestResult>>,
    pub remarks: Vec<String>,
}

#[derive(Default)]
pub struct TestAnalysis {
    /// The input values of each step; empty if the test is invalid.
    pub inputs: Vec<Vec<Value>>,
    pub problems: Vec<Problem>,
    /// Whether a user added or modified the test.
    pub is_edited: bool,
    pub lacks_expectations: bool,
    omissions: Omissions,
}

pub struct Constraint {
    pub decision: NodeId,
    /// Empty if the constraint is covered.
    pub purpose: String,
    pub status: CoverageStatus,
    /// For an infeasible constraint, the expressions of its unsat core.
    pub conflict: Vec<(String, Span)>,
}

impl TestAnalysis {
    /// Whether the test contributes to coverage, by the same rule as `borgen coverage`.
    pub fn is_creditable(&self) -> bool {
        !self.inputs.is_empty() && is_creditable(&self.problems)
    }
}

impl<'s> Evidence<'s> {
    pub(super) fn collect_for_spec(
        spec: &'s Spec,
        suite: Option<Suite>,
        results: Option<&Path>,
        options: &Options,
    ) -> Result<Evidence<'s>, ReviewError> {
        let mut remarks = Vec::new();
        let check_results = |(suite, path): (&Suite, &Path)| {
            let plan = Plan::new(suite.clone(), Some(spec), &Selection { only: Vec::new(), shard: None })?;
            let run = plan.check_recorded(path)?;
            remarks = run.remarks.iter().map(|remark| format!("Of the results: {remark}.")).collect();
            Ok::<_, ReviewError>(run.results)
        };
        let results = suite.as_ref().zip(results).map(check_results).transpose()?;
        let nested_options = Options { jobs: None, ..options.clone() };
        let check_spec =
            || analysis::check(spec, &analysis::Options { jobs: None, budget: options.budget, steps: options.steps });
        let analyze_suite = || match suite {
            Some(suite) => Evidence::from_suite(spec, suite, &nested_options),
            None => Evidence::from_generation(spec, &nested_options),
        };
        let (evidence, analysis) = run_in_thread_pool(options.jobs, || rayon::join(analyze_suite, check_spec));
        let mut evidence = Evidence { findings: analysis.findings, results, ..evidence? };
        evidence.remarks.extend(remarks);
        Ok(evidence)
    }

    fn from_generation(spec: &'s Spec, options: &Options) -> Result<Evidence<'s>, ReviewError> {
        let generation = generate(spec, options)?;
        let analyze_test =
            |test: &GeneratedTest| TestAnalysis { inputs: test.steps.clone(), ..TestAnalysis::default() };
        let build_goal = |(fault, goal_status): (&Fault, &GoalStatus)| Goal {
            kind: GoalKind::Fault(fault.clone()),
            node: fault.node,
            status: CoverageStatus::from_goal_status(goal_status, generation.tests.len()),
        };
        let (suite, tests) = (generation.suite(), generation.tests.iter().map(analyze_test).collect());
        let faults = generation.faults.iter().zip(&generation.fault_statuses).map(build_goal).collect();
        Ok(Evidence { is_generated: true, faults, ..Evidence::new(&generation, suite, tests) })
    }

    fn from_suite(spec: &'s Spec, suite: Suite, options: &Options) -> Result<Evidence<'s>, ReviewError> {
        let coverage = measure_coverage(spec, Tests::Suite(&suite), Criterion::Faults, options)?;
        let binding = Binding::new(spec, &suite);
        let analyses = suite.tests.par_iter().zip(suite.find_edited_tests()).map(|(test, is_edited)| {
            let checked = binding.check_test(test);
            let (inputs, lacks_expectations) = (checked.inputs.unwrap_or_default(), checked.lacks_expectations);
            let is_partial = lacks_expectations && !coverage.is_measured_on_inputs;
            let omissions = if is_partial { find_omissions(&binding, test) } else { Omissions::default() };
            TestAnalysis { inputs, problems: Vec::new(), is_edited, lacks_expectations, omissions }
        });
        let mut tests: Vec<TestAnalysis> = analyses.collect();
        coverage.wrong.into_iter().for_each(|wrong_test| tests[wrong_test.test].problems = wrong_test.problems);
        // Generation without faults, seeded with these tests, finds the infeasible and the uncovered constraints.
        let creditable = tests.iter().filter(|test| test.is_creditable());
        let (seed_tests, seed_omissions) =
            creditable.map(|test| (Given { steps: test.inputs.clone(), pinned: true }, test.omissions.clone())).unzip();
        let strategy_options = Options {
            faults: FaultClasses::NONE,
            minimize: false,
            given: seed_tests,
            given_omissions: seed_omissions,
            ..options.clone()
        };
        let evidence = Evidence::new(&generate(spec, &strategy_options)?, suite, tests);
        let is_measured_on_inputs = coverage.is_measured_on_inputs;
        Ok(Evidence { faults: coverage.goals, fault_classes: options.faults, is_measured_on_inputs, ..evidence })
    }

    /// Precondition: the creditable `tests` are the first tests of `generation`, in the same order.
    fn new(generation: &Generation<'s>, suite: Suite, tests: Vec<TestAnalysis>) -> Evidence<'s> {
        let (spec, strategy) = (generation.spec, generation.strategy);
        let suite_indexes: Vec<usize> = (0..tests.len()).filter(|&test| tests[test].is_creditable()).collect();
        let get_steps = |&test: &usize| TestSteps { inputs: &tests[test].inputs, omissions: &tests[test].omissions };
        let steps: Vec<TestSteps<'_>> = suite_indexes.iter().map(get_steps).collect();
        let stage = tracing::info_span!("stage", name = "pairs");
        let max_causes =
            MAX_PAIRS.min(MAX_CAUSE_EVALUATIONS / steps.iter().map(|test| test.inputs.len()).sum::<usize>().max(1));
        let max_causes = if strategy.get_mcdc_form().is_some() { usize::MAX } else { max_causes };
        let mut pairs = stage.in_scope(|| find_pairs_within_limit(max_causes, spec, MCDC_FORMS, &steps));
        for (pairs, form) in pairs.iter_mut().flatten().zip(MCDC_FORMS) {
            if strategy.get_mcdc_form() == Some(form) {
                generation.plan.explain_missing_pairs(pairs);
            }
            pairs
                .iter_mut()
                .flat_map(|entry| &mut entry.pair)
                .flatten()
                .for_each(|step_index| step_index.test = suite_indexes[step_index.test]);
        }
        let may_waive = suite.minimized && suite.fault_classes != FaultClasses::NONE.to_string();
        Evidence {
            spec,
            is_generated: false,
            is_measured_on_inputs: false,
            strategy,
            fault_classes: generation.fault_classes,
            faults: Vec::new(),
            constraints: collect_constraints(generation, &suite_indexes, &steps),
            claims_strategy: suite.strategy == strategy.to_string() && !may_waive,
            findings: Vec::new(),
            results: None,
            remarks: generation
                .plan
                .remarks
                .iter()
                .cloned()
                .chain(pairs.is_none().then(|| PAIRS_SKIPPED_REMARK.to_owned()))
                .collect(),
            pairs,
            suite,
            tests,
        }
    }

    /// Whether results were recorded and the verdict of `test` is not `Passed`.
    pub fn is_unsuccessful(&self, test: usize) -> bool {
        self.results.as_ref().is_some_and(|results| results[test].verdict != Verdict::Passed)
    }

    /// Returns the pairs that the suite must contain. Empty unless it claims an MC/DC strategy.
    pub fn get_claimed_pairs(&self) -> &[IndependencePair] {
        let form = self.strategy.get_mcdc_form().filter(|_| self.claims_strategy);
        form.zip(self.pairs.as_ref()).map_or(&[], |(form, pairs)| &pairs[usize::from(form == McdcForm::Masking)])
    }
}

/// `tests` are the first tests of `generation`, and `suite_indexes` has the index of each in the suite.
fn collect_constraints(
    generation: &Generation<'_>,
    suite_indexes: &[usize],
    tests: &[TestSteps<'_>],
) -> Vec<Constraint> {
    let Generation { spec, plan, .. } = generation;
    // Generation treats every result as asserted, so tests with omitted expectations are credited separately.
    let credits = tests.iter().any(|test| !test.omissions.is_empty()).then(|| {
        plan.credit_tests(&tests.par_iter().map(|&test| plan.list_met_obligations(spec, test)).collect::<Vec<_>>())
    });
    let planned = plan.constraints.iter().zip(&generation.constraint_statuses).enumerate();
    let constraints = planned.map(|(index, (constraint, goal_status))| {
        let status = if *goal_status == GoalStatus::Waived {
            CoverageStatus::Missed(Vec::new())
        } else {
            CoverageStatus::from_goal_status(goal_status, suite_indexes.len())
        };
        let (mut status, unmet) = match (status, credits.as_ref().map(|credits| &credits[index])) {
            (CoverageStatus::Met(_), Some(credit)) => {
                (CoverageStatus::from_credit(goal_status, credit.as_deref().unwrap_or_default()), credit.as_ref().err())
            }
            (status, _) => (status, None),
        };
        let mut purpose = String::new();
        match &mut status {
            CoverageStatus::Met(step_indexes) => {
                step_indexes.iter_mut().for_each(|step_index| step_index.test = suite_indexes[step_index.test])
            }
            _ => {
                purpose =
                    unmet.map_or_else(|| generation.describe_constraint(index), |unmet| unmet.describe_purpose(spec))
            }
        }
        let conflict = generation.conflicts.get(&index).cloned().unwrap_or_default();
        Constraint { decision: unmet.unwrap_or(constraint).decision, purpose, status, conflict }
    });
    // Pairs other than the planned ones also satisfy MC/DC, so a missed planned constraint is not reported.
    constraints
        .filter(|constraint| {
            generation.strategy.get_mcdc_form().is_none() || !matches!(constraint.status, CoverageStatus::Missed(_))
        })
        .collect()
}
