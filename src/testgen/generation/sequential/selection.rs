//! Test selection for a spec with state.

use std::collections::BTreeMap;

use super::simulation::{Sequence, SequentialFaultSimulator};
use super::targeted_search::TargetedSearch;
use super::tour::TransitionTour;
use crate::engine::encode::{ObservabilityAnalysis, SymbolicSpec};
use crate::engine::feasibility::{InputConstraints, Verdict};
use crate::engine::reachability::{Explorer, Reachability, ReachabilityModel, format_undecided_reason};
use crate::lang::fault::FaultSimulator;
use crate::smt::solver::ResourceLimits;
use crate::smt::term::Lit;
use crate::testgen::generation::problem::{Goal, Problem, Selection};
use crate::testgen::generation::stage::run_stage;
use crate::testgen::generation::{GenerateError, GeneratedTest, GoalStatus};

pub fn select_tests(
    circuit: &mut SymbolicSpec<'_>,
    input_constraints: &InputConstraints,
    reachability: &ReachabilityModel,
    explorer: Explorer,
    problem: &Problem<'_>,
) -> Result<Selection, GenerateError> {
    let (goals, direct_lits) = (&problem.goals[..], encode_direct_lits(circuit, &problem.goals));
    let is_possible = |&goal: &usize| *problem.get_verdict(&goals[goal]) != Verdict::Infeasible;
    let possible: Vec<usize> = (0..goals.len()).filter(is_possible).collect();
    let required: Vec<usize> = possible.iter().copied().filter(|&goal| goals[goal].is_required).collect();
    let simulator = FaultSimulator::new(circuit.spec);
    let selector = SequenceSelector {
        circuit,
        simulator: &simulator,
        input_constraints,
        reachability,
        problem,
        direct_lits: &direct_lits,
    };
    let (candidates, searched, mut float_statuses) = selector.generate_sequences(explorer, required.clone());
    let mut kept = run_stage("trim", &input_constraints.budget, || selector.compact_sequences(candidates, required));

    let mut simulation = SequentialFaultSimulator::new(circuit, &simulator, goals, possible);
    // A new sequence that was needed in reverse order may meet nothing in forward order.
    let mut test_indexes = Vec::new();
    let mut test_count = 0;
    kept.retain(|candidate| {
        let is_kept = simulation.simulate_sequence(&candidate.steps) > 0 || candidate.given.is_some();
        test_indexes.push(test_count);
        test_count += usize::from(is_kept);
        is_kept
    });
    let statuses = (0..goals.len()).map(|goal| match (simulation.met_by[goal], searched.get(&goal)) {
        (Some(_), Some(Reachability::Unreachable)) => {
            Err(GenerateError::Replay(format!("goal {goal} was proved unreachable, but a test meets it")))
        }
        (Some(sequence), _) => Ok(Some(GoalStatus::Met { test: test_indexes[sequence], is_unique: false })),
        (None, Some(Reachability::Unreachable)) => Ok(Some(GoalStatus::Impossible)),
        (None, Some(Reachability::Undecided(steps))) => {
            Ok(Some(GoalStatus::Undecided(format_undecided_reason(*steps).into())))
        }
        (None, Some(Reachability::Reachable(_))) => Ok(float_statuses.remove(&goal)),
        (None, None) => Ok((!goals[goal].is_required && is_possible(&goal)).then_some(GoalStatus::Waived)),
    });
    Ok(Selection {
        statuses: statuses.collect::<Result<_, _>>()?,
        tests: replay_sequences(&simulator, kept)?,
        is_minimum: false,
    })
}

/// For each goal, the condition under which one step meets it at a result, with the mutant uninfected.
fn encode_direct_lits(circuit: &mut SymbolicSpec<'_>, goals: &[Goal<'_>]) -> Vec<Lit> {
    let spec = circuit.spec;
    let results = spec.results.iter().map(|&result| (spec[result].root, spec[result].tolerance.as_ref()));
    let observer = ObservabilityAnalysis::with_observed(circuit, results);
    let detections = observer.encode_detections(circuit, goals.iter().filter_map(|goal| goal.fault));
    goals.iter().filter(|goal| goal.fault.is_none()).map(|goal| goal.lit).chain(detections).collect()
}

struct Candidate {
    steps: Sequence,
    given: Option<usize>,
    pinned: bool,
}

struct SequenceSelector<'a> {
    circuit: &'a SymbolicSpec<'a>,
    simulator: &'a FaultSimulator<'a>,
    input_constraints: &'a InputConstraints,
    reachability: &'a ReachabilityModel,
    problem: &'a Problem<'a>,
    direct_lits: &'a [Lit],
}

impl SequenceSelector<'_> {
    /// Returns the valid seed sequences followed by new ones, and the outcomes of the targeted searches in exact and in
    /// floating-point arithmetic.
    fn generate_sequences(
        &self,
        mut explorer: Explorer,
        required_goals: Vec<usize>,
    ) -> (Vec<Candidate>, BTreeMap<usize, Reachability>, BTreeMap<usize, GoalStatus>) {
        let SequenceSelector { circuit, simulator, input_constraints, reachability, problem, direct_lits } = *self;
        let (goals, options) = (&problem.goals[..], problem.options);
        let (budget, progress, steps): (&ResourceLimits, _, _) =
            (&input_constraints.budget, options.get_progress(), options.steps);
        let is_valid = |steps: &Sequence| {
            !steps.is_empty() && circuit.spec.run(steps.iter().cloned()).all(|step| step.illegal().is_none())
        };
        let given = options.given.iter().enumerate().filter(|(_, given)| is_valid(&given.steps));
        let mut candidates: Vec<Candidate> = given
            .map(|(index, given)| Candidate { steps: given.steps.clone(), given: Some(index), pinned: given.pinned })
            .collect();
        let mut simulation = SequentialFaultSimulator::new(circuit, simulator, goals, required_goals);
        for candidate in &candidates {
            simulation.simulate_sequence(&candidate.steps);
        }
        simulation.start_sequence();

        explorer.simulator.resize_tables(&circuit.terms);
        let hint = |goal: &Goal<'_>| match problem.get_verdict(goal) {
            Verdict::Feasible(Some(values)) => explorer.simulator.concretize_model(circuit, goal.lit, values),
            _ => None,
        };
        let targeted_search = TargetedSearch {
            circuit,
            input_constraints,
            reachability,
            goals,
            hints: goals.iter().map(hint).collect(),
            max_steps: steps,
        };
        // A wrong initial value is detectable only from the start of a sequence, so those goals precede the tour.
        let infected_goals = simulation.list_infected_goals();
        let mut searched = BTreeMap::from_iter(run_stage("pursue", budget, || {
            targeted_search.search_goals(&mut simulation, &infected_goals, progress)
        }));
        progress.begin("walking the states", simulation.open.len());
        // With state explosion a targeted search is faster, because it explores only the cone of influence of its goal.
        let effort = if reachability.has_state_explosion {
            Explorer::get_quick_tick_limit(budget.factor())
        } else {
            Explorer::get_thorough_tick_limit(steps, budget.factor())
        };
        let tick_limit = explorer.simulator.get_ticks() + 2 * effort;
        run_stage("tour", budget, || {
            TransitionTour {
                circuit,
                direct_lits,
                explorer,
                max_steps: steps,
                tick_limit,
                soft_goals: problem.soft_goals.clone(),
                first_goals: Default::default(),
            }
            .run_tour(&mut simulation, progress)
        });
        let remaining_goals: Vec<usize> =
            simulation.open.iter().copied().filter(|goal| !searched.contains_key(goal)).collect();
        searched.extend(run_stage("pursue", budget, || {
            targeted_search.search_goals(&mut simulation, &remaining_goals, progress)
        }));
        let mut float_statuses = BTreeMap::new();
        for (&goal, reached) in &searched {
            if let (Reachability::Reachable(run), true) = (reached, simulation.is_open(goal)) {
                match run_stage("floats", budget, || targeted_search.search_floats(simulator, goal, run)) {
                    Ok(sequence) => _ = simulation.simulate_sequence(&sequence),
                    Err(status) => _ = float_statuses.insert(goal, status),
                }
            }
        }
        let new_sequences = simulation.sequences.split_off(candidates.len());
        candidates.extend(new_sequences.into_iter().map(|steps| Candidate { steps, given: None, pinned: false }));
        (candidates, searched, float_statuses)
    }

    /// Static compaction: removes the sequences, and the suffixes of new ones, that meet no further goal in reverse
    /// order.
    fn compact_sequences(&self, mut candidates: Vec<Candidate>, required_goals: Vec<usize>) -> Vec<Candidate> {
        let mut order: Vec<usize> = (0..candidates.len()).rev().collect();
        order.sort_by_key(|&index| (!candidates[index].pinned, candidates[index].given.is_none()));
        let mut simulation =
            SequentialFaultSimulator::new(self.circuit, self.simulator, &self.problem.goals, required_goals);
        for index in order {
            let candidate = &mut candidates[index];
            let useful_length = simulation.simulate_sequence(&candidate.steps);
            if !candidate.pinned && (useful_length == 0 || candidate.given.is_none()) {
                candidate.steps.truncate(useful_length);
            }
        }
        candidates.retain(|candidate| !candidate.steps.is_empty());
        candidates
    }
}

fn replay_sequences(
    simulator: &FaultSimulator<'_>,
    candidates: Vec<Candidate>,
) -> Result<Vec<GeneratedTest>, GenerateError> {
    candidates
        .into_iter()
        .map(|Candidate { steps, given, .. }| GeneratedTest::from_replay(simulator, steps, given))
        .collect()
}
