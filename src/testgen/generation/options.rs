//! What a caller may choose.

use std::num::NonZeroUsize;
use std::sync::Arc;

use crate::engine::encode::SymbolicSpec;
use crate::engine::feasibility::InputConstraints;
use crate::engine::strategy::{LimitError, Omissions, Parameters, Plan, PlanningOptions, Strategy, TestSteps};
use crate::lang::fault::FaultClasses;
use crate::lang::spec::Value;
use crate::smt::solver::ResourceLimits;

/// How to generate. The default is that of `borgen generate`.
#[derive(Clone)]
pub struct Options {
    /// Which combinations of causes the suite must contain.
    pub strategy: Strategy,
    /// The parameters of `strategy`.
    pub parameters: Parameters,
    /// The classes of fault that the suite must detect.
    pub faults: FaultClasses,
    /// Search for the smallest suite. Where there are faults to detect, the strategy's constraints may then go unmet.
    pub minimize: bool,
    /// How many threads to use; all cores by default. The suite does not depend on it.
    pub jobs: Option<NonZeroUsize>,
    /// The solver's allowance, as a multiple of the default.
    pub budget: f64,
    /// For a spec with state: the most steps in a test, and in the search for one.
    pub steps: usize,
    /// Tests to start from. Only what they miss is added.
    pub given: Vec<Given>,
    /// What each of `given` leaves unasserted, if anything. A strategy with a choice builds on the rest alone.
    pub given_omissions: Vec<Omissions>,
    /// Receives progress notifications.
    pub progress: Option<Arc<dyn Progress>>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            strategy: Strategy::default(),
            parameters: Parameters::default(),
            faults: FaultClasses::DEFAULT,
            minimize: false,
            jobs: None,
            budget: 1.0,
            steps: ResourceLimits::DEFAULT_MAX_STEPS,
            given: Vec::new(),
            given_omissions: Vec::new(),
            progress: None,
        }
    }
}

/// A test that exists already.
#[derive(Debug, Clone)]
pub struct Given {
    /// Every input, for each step. A test that is not legal is left out.
    pub steps: Vec<Vec<Value>>,
    /// Whether it stays even where the others make it redundant.
    pub pinned: bool,
}

/// Is told how the work goes, from any thread.
pub trait Progress: Send + Sync {
    /// Called when `stage` starts, with its `total` units of work.
    fn begin(&self, stage: &'static str, total: usize);
    /// Called when `done` more units of the current stage are complete.
    fn advance(&self, done: usize);
}

struct NoProgress;

impl Progress for NoProgress {
    fn begin(&self, _: &'static str, _: usize) {}
    fn advance(&self, _: usize) {}
}

impl Options {
    pub(crate) fn get_progress(&self) -> &dyn Progress {
        self.progress.as_deref().unwrap_or(&NoProgress)
    }

    /// The strategy's constraints, chosen with the given tests in view.
    pub(crate) fn build_plan(
        &self,
        circuit: &mut SymbolicSpec<'_>,
        legality: &InputConstraints,
    ) -> Result<Plan, LimitError> {
        let mut given: Vec<_> = self.given.iter().map(|given| TestSteps::with_all_asserted(&given.steps)).collect();
        given.iter_mut().zip(&self.given_omissions).for_each(|(test, omissions)| test.omissions = omissions);
        let guide = PlanningOptions { parameters: &self.parameters, minimize: self.minimize, seed_tests: &given };
        self.strategy.build_plan(circuit, legality, guide)
    }
}
