//! Measures a suite by a criterion.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::criterion::Criterion;
use super::evaluation::{CoverageEvaluator, GoalCoverage};
use super::filter::CoverageFilter;
use super::loader::TestLoader;
use super::model::{Coverage, CoverageStatus};
use super::seeding::{SeededGeneration, generate_from_all, generate_from_reduced};
use crate::base::threads::run_in_thread_pool;
use crate::engine::strategy::Strategy;
use crate::lang::fault::FaultClasses;
use crate::lang::spec::Spec;
use crate::suite::file::{Suite, Test};
use crate::suite::spreadsheet::{Table, TableError, TestFile};
use crate::testgen::generation::{GenerateError, Generation, Options};

#[derive(Clone, Copy)]
pub enum Tests<'a> {
    Suite(&'a Suite),
    Table(&'a Table),
}

impl<'a> From<&'a TestFile> for Tests<'a> {
    fn from(file: &'a TestFile) -> Tests<'a> {
        match file {
            TestFile::Suite(suite) => Tests::Suite(suite),
            TestFile::Table(table) => Tests::Table(table),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum CoverageError {
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(transparent)]
    Generate(#[from] GenerateError),
}

/// Ignores `options.strategy`, `options.minimize` and `options.given`.
pub fn measure_coverage<'s>(
    spec: &'s Spec,
    tests: Tests<'_>,
    criterion: Criterion,
    options: &Options,
) -> Result<Coverage<'s>, CoverageError> {
    let (strategy, faults) = match criterion {
        Criterion::Faults => (Strategy::None, options.faults),
        Criterion::Strategy(strategy) => (strategy, FaultClasses::NONE),
    };
    let criterion_options =
        Options { strategy, faults, minimize: false, given: Vec::new(), jobs: None, ..options.clone() };
    run_in_thread_pool(options.jobs, || measure_with_options(spec, tests, criterion, criterion_options))
}

fn measure_with_options<'s>(
    spec: &'s Spec,
    tests: Tests<'_>,
    criterion: Criterion,
    options: Options,
) -> Result<Coverage<'s>, CoverageError> {
    let create_filter =
        if criterion == Criterion::Faults { CoverageFilter::for_faults } else { CoverageFilter::for_strategy };
    let mut loader = TestLoader::new(spec, create_filter(spec, &options)?);
    options.get_progress().begin("checking the tests", 1);
    tracing::info_span!("stage", name = "intake").in_scope(|| match tests {
        Tests::Table(table) => loader.read_table(table),
        Tests::Suite(suite) => {
            loader.read_suite(suite);
            Ok(())
        }
    })?;
    let (SeededGeneration { generation, tests: given }, detector) = match loader.filter {
        CoverageFilter::Reducer(reducer) => {
            (generate_from_reduced(spec, options, loader.kept_tests, *reducer, &loader.counted)?, None)
        }
        CoverageFilter::Faults(detector, _) => (generate_from_all(spec, options, loader.kept_tests)?, Some(detector)),
        _ => (generate_from_all(spec, options, loader.kept_tests)?, None),
    };
    let evaluator = CoverageEvaluator::new(&generation, &given);
    let GoalCoverage { mut goals, needed, mut pairs } = match (criterion, generation.strategy.get_mcdc_form()) {
        (Criterion::Faults, _) => evaluator.evaluate_faults(detector.as_deref())?,
        (_, Some(form)) => evaluator.pairs(form),
        _ => evaluator.evaluate_constraints()?,
    };

    let step_indexes = goals.iter().flat_map(|goal| goal.status.get_step_indexes());
    let supplied = Vec::from_iter(BTreeSet::from_iter(
        step_indexes.map(|step_index| step_index.test).filter(|&test| test >= evaluator.suite_test_count),
    ));
    let get_suite_index = |test: usize| match generation.tests.get(test).and_then(|test| test.given) {
        Some(index) => given[index].suite_index,
        None => loader.ids.len() + supplied.partition_point(|&supplied_test| supplied_test < test),
    };
    let goal_steps = goals.iter_mut().flat_map(|goal| match &mut goal.status {
        CoverageStatus::Met(step_indexes) | CoverageStatus::Missed(step_indexes) => &mut step_indexes[..],
        _ => &mut [],
    });
    goal_steps
        .chain(pairs.iter_mut().flat_map(|entry| &mut entry.pair).flatten())
        .for_each(|step_index| step_index.test = get_suite_index(step_index.test));
    let needed: FxHashSet<usize> = needed.into_iter().map(get_suite_index).collect();
    Ok(Coverage {
        spec,
        criterion,
        counted: loader.counted.len(),
        redundant: loader.counted.iter().copied().filter(|test| !needed.contains(test)).collect(),
        is_measured_on_inputs: !loader.has_expectations && !spec.results.is_empty(),
        goals,
        supplied: build_supplied_suite(&generation, &supplied, &loader.ids),
        pairs,
        remarks: loader.remarks.into_iter().chain(generation.plan.remarks.iter().cloned()).collect(),
        ids: loader.ids,
        wrong: loader.wrong,
    })
}

/// Returns the tests or completions at `indexes` in the generation, with IDs that are not in `used_ids`.
fn build_supplied_suite(generation: &Generation<'_>, indexes: &[usize], used_ids: &[String]) -> Suite {
    let mut suite = Suite::for_spec(generation.spec);
    if !indexes.is_empty() {
        let (described, used_ids) = (generation.suite().tests, used_ids.iter().collect::<FxHashSet<_>>());
        let ids = (1..).map(|number| format!("N{number}")).filter(|id| !used_ids.contains(id));
        suite.tests = indexes
            .iter()
            .zip(ids)
            .map(|(&test, id)| Test { id, fingerprint: None, ..described[test % described.len()].clone() })
            .collect();
    }
    suite
}
