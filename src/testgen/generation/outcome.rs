//! The result of generation: the tests, and the status of each constraint and fault.

use std::collections::BTreeMap;

use super::options::Options;
use crate::analysis::{Finding, SpecError};
use crate::base::source::{Diagnostics, Span};
use crate::engine::smtlib::Invariant;
use crate::engine::strategy::{LimitError, Omissions, Plan, Strategy, TestSteps};
use crate::lang::fault::{Fault, FaultClasses, FaultSimulator, TooManyFaults};
use crate::lang::spec::{DefinitionId, Spec, Value};
use crate::smt::solver::{ResourceLimits, Usage};

/// The tests for a spec, and the status of each constraint and fault. [`Generation::suite`] gives both.
#[derive(Debug, Clone)]
pub struct Generation<'s> {
    pub(crate) spec: &'s Spec,
    pub(crate) strategy: Strategy,
    pub(crate) fault_classes: FaultClasses,
    pub(crate) minimized: bool,
    /// The given tests that stay, in their order, and then the new ones.
    pub(crate) tests: Vec<GeneratedTest>,
    pub(crate) plan: Plan,
    /// For each constraint of the plan.
    pub(crate) constraint_statuses: Vec<GoalStatus>,
    /// By infeasible constraint: expressions that cannot hold together, each with its span.
    pub(crate) conflicts: BTreeMap<usize, Vec<(String, Span)>>,
    /// Those of them whose conflict holds only because of which states can be reached.
    pub(crate) unreachable: Vec<usize>,
    pub(crate) faults: Vec<Fault>,
    /// For each fault.
    pub(crate) fault_statuses: Vec<GoalStatus>,
    /// The definitions in which a bound on uses, members or contexts left faults out.
    pub(crate) bounded: Vec<DefinitionId>,
    /// For a spec with state: what holds of every state that can be reached, unless that is too large to write.
    pub(crate) invariant: Option<Invariant>,
    /// The constraints, and counting on from them the faults, whose impossibility takes more than one step to show.
    pub(crate) unclaimed: Vec<usize>,
    /// Whether it was proved that no smaller suite meets the same goals.
    pub least: bool,
    #[cfg_attr(not(test), expect(dead_code, reason = "only tests bound the solver calls"))]
    pub(crate) usage: Usage,
    /// Defects of the spec that still leave a right suite, and doubts about such defects.
    pub defects: Vec<Finding>,
}

impl<'s> Generation<'s> {
    /// Returns a generation with no tests and no statuses.
    pub(super) fn new(
        spec: &'s Spec,
        options: &Options,
        plan: Plan,
        faults: Vec<Fault>,
        budget: &ResourceLimits,
    ) -> Generation<'s> {
        Generation {
            spec,
            strategy: options.strategy,
            fault_classes: options.faults,
            minimized: options.minimize,
            tests: Vec::new(),
            plan,
            constraint_statuses: Vec::new(),
            conflicts: BTreeMap::new(),
            unreachable: Vec::new(),
            faults,
            fault_statuses: Vec::new(),
            bounded: Vec::new(),
            invariant: None,
            unclaimed: Vec::new(),
            least: false,
            usage: budget.get_usage(),
            defects: Vec::new(),
        }
    }
}

#[derive(Debug, Clone)]
pub struct GeneratedTest {
    /// Every input, for each step.
    pub steps: Vec<Vec<Value>>,
    /// Every result, for each step, from the exact evaluator; undefined where a float program differs.
    pub results: Vec<Vec<Value>>,
    /// Its position among the given tests, if it is one of them.
    pub given: Option<usize>,
    /// The results that are undefined there.
    pub omissions: Omissions,
    /// What it is for, beyond the constraints and faults that are credited to it.
    pub extra_purposes: Vec<String>,
}

impl GeneratedTest {
    /// Takes every expected value from the evaluator, which must find every step legal.
    pub(super) fn from_replay(
        simulator: &FaultSimulator<'_>,
        steps: Vec<Vec<Value>>,
        given: Option<usize>,
    ) -> Result<GeneratedTest, GenerateError> {
        let mut results: Vec<Vec<Value>> = Vec::new();
        for evaluation in simulator.spec.run(steps.iter().cloned()) {
            if let Some(problem) = evaluation.illegal() {
                return Err(GenerateError::Replay(format!("{problem:?}")));
            }
            results.push(evaluation.results().cloned().collect());
        }
        for (values, asserted) in results.iter_mut().zip(simulator.list_asserted_results(&steps)) {
            values
                .iter_mut()
                .zip(asserted)
                .filter(|(_, asserted)| !asserted)
                .for_each(|(value, _)| *value = Value::Undefined);
        }
        let list_omitted =
            |values: &Vec<Value>| (0..values.len()).filter(|&it| values[it] == Value::Undefined).collect();
        let omissions = Omissions::new(results.iter().map(list_omitted).collect());
        Ok(GeneratedTest { steps, results, given, omissions, extra_purposes: Vec::new() })
    }

    pub fn get_steps(&self) -> TestSteps<'_> {
        TestSteps { inputs: &self.steps, omissions: &self.omissions }
    }
}

/// The status of a constraint or a fault.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum GoalStatus {
    /// The first test that meets the constraint or detects the fault, and whether it is the only one.
    Met {
        test: usize,
        is_unique: bool,
    },
    /// The constraint is infeasible, or the fault equivalent.
    Impossible,
    /// Only a value with no finite decimal form would do.
    NoDecimal,
    /// Only values on which the declared floating-point arithmetic differs from the exact one would do.
    NoFloat,
    Undecided(Box<str>),
    /// A feasible constraint that minimizing was free to leave out.
    Waived,
}

/// Why no suite was made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GenerateError {
    /// The spec has a defect that leaves no right suite.
    #[error(transparent)]
    Spec(#[from] Diagnostics),
    /// The fault count exceeds its limit.
    #[error(transparent)]
    TooManyFaults(#[from] TooManyFaults),
    /// The strategy exceeds a size limit, or its parameters are invalid.
    #[error(transparent)]
    Refused(#[from] LimitError),
    /// Z3 could not tell something without which no test can be trusted.
    #[error("{0}")]
    Undecided(String),
    /// An internal error: the reference evaluator rejected a generated test.
    #[error("a generated test failed its replay in the evaluator, so no suite was made; this is a bug in borgen: {0}")]
    Replay(String),
}

impl From<SpecError> for GenerateError {
    fn from(refusal: SpecError) -> GenerateError {
        match refusal {
            SpecError::Defective(diagnostics) => GenerateError::Spec(diagnostics),
            SpecError::Undecided(message) => GenerateError::Undecided(message),
        }
    }
}
