//! Compares the size and the fault detection of the strategies.

use super::detection::Detector;
use crate::base::threads::run_in_thread_pool;
use crate::engine::strategy::{NoPairReason, Strategy};
use crate::lang::fault::FaultClasses;
use crate::lang::spec::Spec;
use crate::testgen::generation::{GenerateError, Generation, Given, GoalStatus, Options, generate};

#[derive(Debug, Clone)]
pub struct Comparison {
    /// The number of faults that some test is known to detect.
    pub detectable: usize,
    pub equivalent: usize,
    pub no_decimal: usize,
    pub no_float: usize,
    pub undecided: usize,
    /// The metrics of each strategy without fault goals, or the limit that it exceeded.
    pub strategies: Vec<(Strategy, Result<StrategyMetrics, String>)>,
    /// The default strategy with a goal for each fault, as in `generate`.
    pub with_faults: StrategyMetrics,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct StrategyMetrics {
    pub tests: usize,
    /// The number of infeasible constraints and, for MC/DC, of causes without an independence pair.
    pub infeasible: usize,
    pub undecided: usize,
    /// The number of detectable faults that the tests detect.
    pub detected: usize,
}

impl Comparison {
    /// Whether any fault, constraint or independence pair is undecided.
    pub fn is_undecided(&self) -> bool {
        let rows = self.strategies.iter().flat_map(|(_, metrics)| metrics).chain([&self.with_faults]);
        self.undecided + rows.map(|metrics| metrics.undecided).sum::<usize>() > 0
    }
}

/// Ignores `options.strategy` and `options.given`.
pub fn compare_strategies(
    spec: &Spec,
    strategies: &[Strategy],
    options: &Options,
) -> Result<Comparison, GenerateError> {
    let base_options = Options { strategy: Strategy::default(), given: Vec::new(), jobs: None, ..options.clone() };
    run_in_thread_pool(options.jobs, || measure_strategies(spec, strategies, &base_options))
}

fn measure_strategies(spec: &Spec, strategies: &[Strategy], options: &Options) -> Result<Comparison, GenerateError> {
    let full = generate(spec, options)?;
    let detectable: Vec<usize> =
        (0..full.faults.len()).filter(|&index| matches!(full.fault_statuses[index], GoalStatus::Met { .. })).collect();
    let [equivalent, no_decimal, no_float] = [GoalStatus::Impossible, GoalStatus::NoDecimal, GoalStatus::NoFloat]
        .map(|expected| full.fault_statuses.iter().filter(|&status| *status == expected).count());
    let detector = (!spec.has_state()).then(|| Detector::new(spec, full.faults.clone()));
    let count_detected = |generation: &Generation<'_>| -> Result<usize, GenerateError> {
        let tests: Vec<_> = generation.tests.iter().map(|test| test.get_steps()).collect();
        if let Some(detector) = &detector {
            let detections = detector.simulate(&tests, &detectable);
            return Ok((0..detectable.len()).filter_map(|column| detections.find_first_test(column)).count());
        }
        let given = tests.iter().map(|test| Given { steps: test.inputs.to_vec(), pinned: true }).collect();
        let statuses =
            generate(spec, &Options { strategy: Strategy::None, minimize: false, given, ..options.clone() })?
                .fault_statuses;
        Ok(detectable
            .iter()
            .filter(|&&fault| matches!(statuses[fault], GoalStatus::Met { test, .. } if test < tests.len()))
            .count())
    };
    let measure_strategy = |&strategy: &Strategy| match generate(
        spec,
        &Options { strategy, faults: FaultClasses::NONE, ..options.clone() },
    ) {
        Ok(generation) => Ok((strategy, Ok(collect_metrics(&generation, count_detected(&generation)?)))),
        Err(GenerateError::Refused(error)) => Ok((strategy, Err(error.to_string()))),
        Err(error) => Err(error),
    };
    Ok(Comparison {
        detectable: detectable.len(),
        equivalent,
        no_decimal,
        no_float,
        undecided: full.faults.len() - detectable.len() - equivalent - no_decimal - no_float,
        strategies: strategies.iter().map(measure_strategy).collect::<Result<_, _>>()?,
        with_faults: collect_metrics(&full, detectable.len()),
    })
}

fn collect_metrics(generation: &Generation<'_>, detected: usize) -> StrategyMetrics {
    let mut metrics = StrategyMetrics { tests: generation.tests.len(), infeasible: 0, undecided: 0, detected };
    for status in &generation.constraint_statuses {
        metrics.infeasible += usize::from(*status == GoalStatus::Impossible);
        metrics.undecided += usize::from(matches!(status, GoalStatus::Undecided(_)));
    }
    for entry in generation.find_independence_pairs() {
        metrics.infeasible += usize::from(matches!(entry.pair, Err(NoPairReason::Impossible(_))));
        metrics.undecided += usize::from(matches!(entry.pair, Err(NoPairReason::Undecided(_))));
    }
    metrics
}
