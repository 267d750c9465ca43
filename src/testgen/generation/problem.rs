//! The goals of a generation and their one-step verdicts: the input of test selection, with and without state.

use rustc_hash::FxHashMap;

use super::options::Options;
use super::outcome::{GenerateError, GeneratedTest, GoalStatus};
use super::stage::run_stage;
use crate::engine::encode::{ObservabilityAnalysis, SymbolicSpec};
use crate::engine::feasibility::{InputConstraints, Verdict, decide_goals};
use crate::engine::strategy::Plan;
use crate::lang::fault::{
    Fault, FaultClass, FaultClasses, FaultSimulator, ObservabilityCache, SimulatedStep, list_faults,
};
use crate::lang::spec::{NodeId, Spec};
use crate::smt::term::Lit;

/// A constraint to meet, or a fault to detect.
#[derive(Debug, Clone, Copy)]
pub(super) struct Goal<'a> {
    /// The constraint's decision, or the fault's node.
    pub node: NodeId,
    pub fault: Option<&'a Fault>,
    /// Holds at a step that meets the constraint, or at which the exact mutant's result or next state differs.
    pub lit: Lit,
    /// The index of `lit` in [`Problem::lits`].
    pub lit_index: usize,
    /// False for a constraint that minimization may waive.
    pub is_required: bool,
    /// Whether the mutant's initial state differs, so that the fault needs no step to take effect.
    pub starts_infected: bool,
}

impl Goal<'_> {
    /// Whether a single-step test meets the goal in every translation. `lit` must hold at `step`.
    pub fn is_met(&self, simulator: &FaultSimulator<'_>, step: &SimulatedStep, cache: &mut ObservabilityCache) -> bool {
        match self.fault {
            Some(fault) => simulator.detects(step, fault, cache),
            None => step.observes(simulator.spec, self.node),
        }
    }
}

pub(super) struct Problem<'a> {
    pub options: &'a Options,
    pub plan: &'a Plan,
    /// The constraints, and then the faults.
    pub goals: Vec<Goal<'a>>,
    /// The distinct literals of the goals, in the order in which to compact them.
    pub lits: Vec<Lit>,
    /// For each of `lits`.
    pub verdicts: Vec<Verdict>,
    /// Boundary conditions that tests satisfy where their goals leave a choice.
    pub soft_goals: Vec<Lit>,
}

/// The result of test selection.
pub(super) struct Selection {
    pub tests: Vec<GeneratedTest>,
    /// For each goal: the test that meets it, or what its own search established; `None` leaves it to its verdict.
    pub statuses: Vec<Option<GoalStatus>>,
    /// Whether no smaller suite meets the same goals, by proof.
    pub is_minimum: bool,
}

/// Hard-to-detect classes come first, because their tests detect most of the other faults too.
fn get_rank(class: FaultClass) -> u8 {
    match class {
        FaultClass::Variable | FaultClass::Extra | FaultClass::Context | FaultClass::Use => 0,
        FaultClass::Boundary => 1,
        FaultClass::Parentheses
        | FaultClass::Rounding
        | FaultClass::Piece
        | FaultClass::Xor
        | FaultClass::Member
        | FaultClass::Range => 2,
        FaultClass::Relation | FaultClass::Constant | FaultClass::Arithmetic | FaultClass::Stale => 3,
        FaultClass::Missing | FaultClass::Operand => 4,
        FaultClass::Operator | FaultClass::Negation => 5,
    }
}

impl<'a> Problem<'a> {
    /// With state, `input_constraints` includes the reachability invariant, so no run meets an infeasible goal.
    pub fn new(
        circuit: &mut SymbolicSpec<'_>,
        input_constraints: &InputConstraints,
        plan: &'a Plan,
        faults: &'a [Fault],
        options: &'a Options,
    ) -> Result<Problem<'a>, GenerateError> {
        let (mut goals, soft_goals) = run_stage("goals", &input_constraints.budget, || {
            let observability = ObservabilityAnalysis::new(circuit);
            (
                encode_goals(circuit, &observability, plan, faults, options),
                encode_soft_goals(circuit, &observability, options),
            )
        });
        let lits = deduplicate_lits(&mut goals);
        let (constraints, terms) = (plan.constraints.len(), circuit.terms.count_terms());
        tracing::info!(constraints, faults = faults.len(), goals = lits.len(), terms);
        let progress = options.get_progress();
        progress.begin("deciding goals", lits.len());
        let verdicts = run_stage("decide", &input_constraints.budget, || {
            decide_goals(&circuit.terms, input_constraints, &lits, &|| progress.advance(1))
        });
        Ok(Problem { options, plan, goals, lits, verdicts, soft_goals: soft_goals? })
    }

    pub fn get_verdict(&self, goal: &Goal<'_>) -> &Verdict {
        if goal.starts_infected { &Verdict::Feasible(None) } else { &self.verdicts[goal.lit_index] }
    }

    /// Combines the status that selection gave the goal at `index` with its verdict, and checks that they agree.
    pub fn resolve_status(
        &self,
        spec: &Spec,
        index: usize,
        status: Option<GoalStatus>,
    ) -> Result<GoalStatus, GenerateError> {
        let goal = &self.goals[index];
        let report_bug = |problem: &str| {
            let description = goal
                .fault
                .map_or_else(|| self.plan.constraints[index].describe_purpose(spec), |fault| fault.describe(spec));
            Err(GenerateError::Replay(format!("goal {index} ({description}) {problem}")))
        };
        match (status, self.get_verdict(goal)) {
            (Some(GoalStatus::Met { .. }), Verdict::Infeasible | Verdict::NoDecimal) => {
                report_bug("was proved infeasible, but a test meets it")
            }
            (Some(status), _) => Ok(status),
            (None, Verdict::Infeasible) => Ok(GoalStatus::Impossible),
            (None, Verdict::NoDecimal) => Ok(GoalStatus::NoDecimal),
            (None, Verdict::Undecided(reason)) => Ok(GoalStatus::Undecided(reason.as_str().into())),
            (None, Verdict::Feasible(_)) if goal.is_required => report_bug("is feasible, but no test covers it"),
            (None, Verdict::Feasible(_)) => Ok(GoalStatus::Waived),
        }
    }
}

fn encode_goals<'a, 's>(
    circuit: &mut SymbolicSpec<'s>,
    observability: &ObservabilityAnalysis<'s>,
    plan: &Plan,
    faults: &'a [Fault],
    options: &Options,
) -> Vec<Goal<'a>> {
    let (spec, is_required) = (circuit.spec, !options.minimize || faults.is_empty());
    let (initial_state, is_in_initial_value) = (spec.initial_state(), find_initial_nodes(spec));
    let constraints = plan.constraints.iter().map(|constraint| {
        let lit = plan.conditions.get_lit(constraint.condition);
        Goal { node: constraint.decision, fault: None, lit, lit_index: 0, is_required, starts_infected: false }
    });
    let encode_fault = |(fault, lit): (&'a Fault, Lit)| Goal {
        node: fault.node,
        fault: Some(fault),
        lit,
        lit_index: 0,
        is_required: true,
        starts_infected: is_in_initial_value[fault.node.index()] && fault.get_initial_state(spec) != initial_state,
    };
    constraints.chain(faults.iter().zip(observability.encode_detections(circuit, faults)).map(encode_fault)).collect()
}

/// For each node, whether an initial value uses it.
pub(super) fn find_initial_nodes(spec: &Spec) -> Vec<bool> {
    spec.find_fanin_cone(spec.list_state_variables().map(|(_, initial, _)| spec[initial].root))
}

/// Sets each `lit_index`, and returns the distinct literals: constraints first, then faults by rank.
fn deduplicate_lits(goals: &mut [Goal<'_>]) -> Vec<Lit> {
    let (mut lits, mut indexes, mut order) = (Vec::new(), FxHashMap::default(), Vec::from_iter(0..goals.len()));
    order.sort_by_key(|&index| {
        goals[index].fault.map(|fault| (get_rank(fault.get_origin().class), get_rank(fault.class)))
    });
    for index in order {
        let goal = &mut goals[index];
        goal.lit_index = *indexes.entry(goal.lit).or_insert_with(|| {
            lits.push(goal.lit);
            lits.len() - 1
        });
    }
    lits
}

/// Where boundary faults are no goals, their detection conditions are soft goals.
fn encode_soft_goals<'s>(
    circuit: &mut SymbolicSpec<'s>,
    observability: &ObservabilityAnalysis<'s>,
    options: &Options,
) -> Result<Vec<Lit>, GenerateError> {
    if options.faults.contains(FaultClass::Boundary) {
        return Ok(Vec::new());
    }
    let boundaries = list_faults(circuit.spec, FaultClasses::NONE.with(FaultClass::Boundary))?;
    Ok(observability.encode_detections(circuit, &boundaries))
}
