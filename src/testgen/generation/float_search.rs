//! Model enumeration with blocking clauses: finds a single-step test that meets a goal in floating point too.
//!
//! Each blocking clause excludes only inputs that fail for the same reason as the last model, so an infeasible
//! remainder proves that there is no such test.

use super::compaction::Values;
use super::config::{BACKTRACK_LIMIT, MAX_FLOAT_MODELS, MAX_FLOAT_MODELS_WITH_FALLBACK};
use super::margin::encode_rejection;
use super::outcome::GoalStatus;
use super::problem::Goal;
use crate::base::number::Number;
use crate::engine::concretize::{Concretizer, list_support, perturb_input};
use crate::engine::encode::{SymbolicSpec, SymbolicValue, encode_difference};
use crate::engine::feasibility::{InputConstraints, SmtQueryEngine, Verdict};
use crate::lang::fault::{FaultSimulator, ObservabilityCache, SimulatedStep};
use crate::lang::spec::{NodeId, VariableId};
use crate::smt::local_search::LocalSearchSolver;
use crate::smt::term::{Lit, Model, Var};

pub(super) struct FloatSearch<'a, 's> {
    circuit: &'a mut SymbolicSpec<'s>,
    input_constraints: &'a InputConstraints,
    simulator: &'a FaultSimulator<'a>,
    smt: SmtQueryEngine<'a>,
    concretizer: Concretizer,
    model: Model,
}

impl<'a, 's> FloatSearch<'a, 's> {
    pub fn new(
        circuit: &'a mut SymbolicSpec<'s>,
        input_constraints: &'a InputConstraints,
        simulator: &'a FaultSimulator<'a>,
    ) -> Self {
        let (smt, concretizer) = (SmtQueryEngine::new(input_constraints), Concretizer::new(circuit.spec));
        FloatSearch { circuit, input_constraints, simulator, smt, concretizer, model: Model::default() }
    }

    pub fn is_met(&mut self, target: Goal<'_>, values: &[Number], step: &SimulatedStep) -> bool {
        self.model.resize_tables(&self.circuit.terms);
        for (unknown, value) in values.iter().enumerate().map(|(index, value)| (Var::new(index), value)) {
            if self.model.get_value(unknown) != value {
                self.model.set_value(unknown, value.clone());
            }
        }
        self.model.evaluate_lit(&self.circuit.terms, target.lit)
            && target.is_met(self.simulator, step, &mut ObservabilityCache::default())
    }

    /// Returns a test for `target` and as many of `others` as fit, or the reason why there is none.
    pub fn find_test<'t>(
        &mut self,
        target: Goal<'t>,
        others: impl Iterator<Item = Goal<'t>>,
    ) -> Result<(Values, SimulatedStep), GoalStatus> {
        let spec = self.circuit.spec;
        let dependent_roots: Vec<NodeId> =
            spec.list_result_roots().filter(|&root| spec.find_fanin_cone([root])[target.node.index()]).collect();
        let (mut goal, mut local_search, mut fallback) =
            (target.lit, self.input_constraints.create_local_search(&self.circuit.terms), None);
        let (base, mut requirement, mut has_margin) = (local_search.get_checkpoint(), target.lit, false);
        let mut support = list_support(spec, [target.node]);
        let max_models = (MAX_FLOAT_MODELS * self.input_constraints.budget.factor()).ceil() as usize;
        for attempt in 0..max_models {
            local_search.resize_tables(&self.circuit.terms);
            if !local_search.try_assert(&self.circuit.terms, requirement, BACKTRACK_LIMIT) {
                local_search.backtrack_to(base);
                match self.smt.assert_primary_goal(&self.circuit.terms, &mut local_search, goal, None) {
                    Ok(()) => {}
                    Err(Verdict::Undecided(reason)) => return fallback.ok_or(GoalStatus::Undecided(reason.into())),
                    Err(_) => return fallback.ok_or(GoalStatus::NoFloat),
                }
            }
            if attempt == 0 {
                self.concretizer.concretize_inputs(self.circuit, &mut local_search);
            } else {
                perturb_input(self.circuit, &mut local_search, &support, attempt as u64);
            }
            let step = self.simulate(&local_search);
            let is_met = target.is_met(self.simulator, &step, &mut ObservabilityCache::default());
            if is_met && step.asserts_all() {
                return Ok(self.compact(target, others, local_search));
            }
            let omitted_roots =
                spec.list_result_roots().zip(&step.asserted).filter(|(_, asserted)| !**asserted).map(|item| item.0);
            let masking_node = target.fault.and_then(|fault| self.simulator.find_masking_node(&step, fault));
            support = match (is_met, target.fault.zip(masking_node)) {
                (false, Some((fault, node))) => {
                    list_support(spec, fault.build_replacement(spec).list_nodes().into_iter().chain([node]))
                }
                (false, None) if step.is_defined => list_support(spec, dependent_roots.iter().copied()),
                _ => list_support(spec, omitted_roots),
            };
            requirement = self.encode_blocking_clause(&local_search, &support);
            if let (Some(fault), false) = (target.fault, has_margin)
                && self.simulator.is_within_margin(&step, fault)
            {
                let rejection = encode_rejection(self.circuit, fault, self.simulator.get_tolerances());
                (requirement, has_margin) = (self.circuit.terms.make_and(requirement, rejection), true);
            }
            goal = self.circuit.terms.make_and(goal, requirement);
            fallback = fallback.or(is_met.then(|| (local_search.get_values().to_vec(), step)));
            if fallback.is_some() && attempt >= MAX_FLOAT_MODELS_WITH_FALLBACK {
                break;
            }
        }
        let reason = format!("{} rounding invalidates each of the {max_models} tests that were tried", spec.arithmetic);
        fallback.ok_or(GoalStatus::Undecided(reason.into()))
    }

    fn simulate(&self, local_search: &LocalSearchSolver) -> SimulatedStep {
        let inputs = self.circuit.decode_values(&local_search.get_values()[..self.circuit.spec.get_inputs().len()]);
        self.simulator.simulate_step(&inputs, &self.simulator.get_initial_states())
    }

    /// Returns a literal that holds where some input of `support` differs from its value in `local_search`.
    fn encode_blocking_clause(&mut self, local_search: &LocalSearchSolver, support: &[VariableId]) -> Lit {
        let SymbolicSpec { terms, encodings, .. } = &mut *self.circuit;
        let differences: Vec<Lit> = (support.iter().map(|input| &encodings[input.index()]))
            .map(|item| {
                encode_difference(
                    terms,
                    &item.value,
                    &SymbolicValue::from_value(&item.decode(&local_search.get_values()[item.var.index()])),
                    None,
                )
            })
            .collect();
        terms.make_disjunction(differences)
    }

    /// Adds each of `others` that leaves the test valid for `target`.
    fn compact<'t>(
        &self,
        target: Goal<'t>,
        others: impl Iterator<Item = Goal<'t>>,
        mut local_search: LocalSearchSolver,
    ) -> (Values, SimulatedStep) {
        let mut step = self.simulate(&local_search);
        for other in others {
            let (checkpoint, previous_values) = (local_search.get_checkpoint(), local_search.get_values().to_vec());
            if local_search.try_assert(&self.circuit.terms, other.lit, BACKTRACK_LIMIT)
                && local_search.get_values() != previous_values
            {
                let moved = self.simulate(&local_search);
                if moved.asserts_all()
                    && other.is_met(self.simulator, &moved, &mut ObservabilityCache::default())
                    && target.is_met(self.simulator, &moved, &mut ObservabilityCache::default())
                {
                    step = moved;
                } else {
                    local_search.backtrack_to(checkpoint);
                }
            }
        }
        (local_search.get_values().to_vec(), step)
    }
}
