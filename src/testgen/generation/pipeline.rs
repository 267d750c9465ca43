//! The stages of generation. Only test selection differs between specs with and without state.

use super::config::CONFLICTS_PER_CHUNK;
use super::exposure::expose_floats;
use super::neighbours::add_neighbour_tests;
use super::options::{Given, Options};
use super::outcome::{GenerateError, Generation, GoalStatus};
use super::problem::{Problem, find_initial_nodes};
use super::stage::run_stage;
use super::{combinational, describe, sequential};
use crate::analysis::validate_spec;
use crate::base::source::Span;
use crate::base::threads::run_in_thread_pool;
use crate::engine::encode::SymbolicSpec;
use crate::engine::feasibility::{FeasibilityChecker, InputConstraints, Verdict, map_chunks};
use crate::engine::reachability::ReachabilityModel;
use crate::engine::strategy::Plan;
use crate::lang::fault::{Fault, FaultClasses, FaultList};
use crate::lang::spec::Spec;
use crate::smt::solver::ResourceLimits;

/// Generates tests for the spec. The result depends on the spec and the options alone.
pub fn generate<'s>(spec: &'s Spec, options: &Options) -> Result<Generation<'s>, GenerateError> {
    run_in_thread_pool(options.jobs, || {
        let FaultList { faults, bounded } = FaultList::new(spec, options.faults)?;
        let mut generation = run_stages(spec, options, faults)?;
        let test_count = generation.tests.len();
        add_neighbour_tests(&mut generation, options, |options, faults| run_stages(spec, options, faults))?;
        if options.faults != FaultClasses::NONE {
            expose_floats(&mut generation)?;
        }
        if generation.tests.len() > test_count {
            // Credits and purposes must be those that an update of the whole suite would compute.
            let given = generation.tests.iter().map(|test| Given { steps: test.steps.clone(), pinned: true }).collect();
            let recredited = run_stages(spec, &Options { given, ..options.clone() }, generation.faults.clone())?;
            if recredited.tests.len() == generation.tests.len() {
                generation = Generation { tests: generation.tests, ..recredited };
            }
        }
        Ok(Generation { bounded, ..generation })
    })
}

fn run_stages<'s>(spec: &'s Spec, options: &Options, faults: Vec<Fault>) -> Result<Generation<'s>, GenerateError> {
    let budget = ResourceLimits::new(options.budget).with_max_steps(options.steps);
    let mut circuit = run_stage("lower", &budget, || SymbolicSpec::new(spec));
    let (reachability, explorer) =
        run_stage("explore", &budget, || ReachabilityModel::from_circuit(&mut circuit, &budget)).unzip();
    let defects = run_stage("defects", &budget, || validate_spec(circuit.clone(), reachability.as_ref(), &budget))?;
    let input_constraints = run_stage("premises", &budget, || InputConstraints::from_circuit(&circuit, &budget));
    let input_constraints =
        input_constraints.map_err(|problem| describe::make_no_valid_input_error(&circuit, problem))?;
    let reachable = reachability
        .as_ref()
        .map(|reachability| reachability.constrain_to_invariant(&circuit, &input_constraints))
        .transpose();
    let reachable = reachable.map_err(|problem| describe::make_no_valid_input_error(&circuit, problem))?;
    let strongest_constraints = reachable.as_ref().unwrap_or(&input_constraints);

    let plan = run_stage("strategy", &budget, || options.build_plan(&mut circuit, strongest_constraints))?;
    let problem = Problem::new(&mut circuit, strongest_constraints, &plan, &faults, options)?;
    let selection = match reachability.as_ref().zip(explorer) {
        Some((reachability, explorer)) => {
            sequential::select_tests(&mut circuit, &input_constraints, reachability, explorer, &problem)?
        }
        None => combinational::select_tests(&mut circuit, &input_constraints, &problem)?,
    };
    let statuses =
        selection.statuses.into_iter().enumerate().map(|(index, item)| problem.resolve_status(spec, index, item));
    let mut constraint_statuses = statuses.collect::<Result<Vec<GoalStatus>, _>>()?;

    let invariant = reachability.as_ref().and_then(|reachability| reachability.export_invariant(&circuit));
    let unclaimed = if spec.has_state() {
        list_unclaimed(spec, &problem, &constraint_statuses, invariant.is_some())
    } else {
        Vec::new()
    };
    let fault_statuses = constraint_statuses.split_off(plan.constraints.len());
    let conflicts = run_stage("explain", &budget, || {
        explain_conflicts(&circuit, &input_constraints, reachable.as_ref(), &plan, &constraint_statuses)
    });
    Ok(Generation {
        tests: selection.tests,
        least: selection.is_minimum,
        unreachable: conflicts.iter().filter(|item| item.needs_invariant).map(|item| item.constraint_index).collect(),
        conflicts: conflicts.into_iter().map(|item| (item.constraint_index, item.parts)).collect(),
        constraint_statuses,
        fault_statuses,
        invariant,
        unclaimed,
        defects,
        ..Generation::new(spec, options, plan, faults, &budget)
    })
}

/// Returns the impossible goals that have no one-step proof from the invariant, such as faults in an initial value.
fn list_unclaimed(spec: &Spec, problem: &Problem<'_>, statuses: &[GoalStatus], has_invariant: bool) -> Vec<usize> {
    let is_in_initial_value = find_initial_nodes(spec);
    let is_claimed = |index: usize| {
        let goal = &problem.goals[index];
        let is_initial = goal.fault.is_some() && is_in_initial_value[goal.node.index()];
        has_invariant && *problem.get_verdict(goal) == Verdict::Infeasible && !is_initial
    };
    (0..statuses.len()).filter(|&index| statuses[index] == GoalStatus::Impossible && !is_claimed(index)).collect()
}

struct ExplainedConflict {
    constraint_index: usize,
    parts: Vec<(String, Span)>,
    /// Whether the parts conflict only in reachable states.
    needs_invariant: bool,
}

fn explain_conflicts(
    circuit: &SymbolicSpec<'_>,
    input_constraints: &InputConstraints,
    reachable: Option<&InputConstraints>,
    plan: &Plan,
    statuses: &[GoalStatus],
) -> Vec<ExplainedConflict> {
    let infeasible: Vec<usize> =
        (0..statuses.len()).filter(|&index| statuses[index] == GoalStatus::Impossible).collect();
    map_chunks(&infeasible, CONFLICTS_PER_CHUNK, |chunk| {
        let (mut in_any_state, mut in_reachable_state) =
            (FeasibilityChecker::new(input_constraints), reachable.map(FeasibilityChecker::new));
        let explain = |&constraint_index: &usize| {
            let lit = plan.conditions.get_lit(plan.constraints[constraint_index].condition);
            let restricted = in_reachable_state
                .as_mut()
                .filter(|_| in_any_state.decide_goal(&circuit.terms, lit) != Verdict::Infeasible);
            let needs_invariant = restricted.is_some();
            let parts =
                describe::describe_conflict(circuit, restricted.unwrap_or(&mut in_any_state), plan, constraint_index);
            ExplainedConflict { constraint_index, parts, needs_invariant }
        };
        chunk.iter().map(explain).collect()
    })
}
