//! Monitors each requirement by formula progression, and records the step that triggered each open obligation.
//!
//! Invariant: equal obligations are merged and keep the earliest trigger, so their number is independent of the length
//! of the run.

use super::dfa::{MonitorDfa, build_dfas};
use super::error::MonitorError;
use super::trigger::{TriggerPattern, add_trigger_formulas};
use super::verdict::{Event, Violation, ViolationCause};
use crate::base::stack::ensure_stack;
use crate::lang::automaton::{Residual, ResidualAutomaton};
use crate::lang::spec::safety::{ActionId, ActionSet, Safety};

#[derive(Clone, Copy)]
enum ObligationKind {
    /// An index into `Monitor::watches`.
    Watch(usize),
    Assertion(Residual),
    /// An implication that has consumed no step. Its premise is evaluated on the next step.
    Implication(Residual),
}

struct Watch {
    /// Indexed by action: whether the watch remains active, and whether its body is activated.
    transitions: Vec<(bool, bool)>,
    /// Whether the body is activated in every state, as for `AG`.
    is_always_active: bool,
    body: std::ops::Range<usize>,
}

/// An obligation and the event that triggered it.
type Obligation = (ObligationKind, Option<Event>);

/// The state of one requirement in one run.
#[derive(Clone, Default)]
pub struct RequirementState {
    obligations: Vec<Obligation>,
    is_violated: bool,
    /// The current state of the requirement's `MonitorDfa`.
    dfa_state: u32,
}

/// Consecutive steps of a run, each with its log line.
#[derive(Clone, Copy)]
pub struct RunChunk<'p> {
    pub steps: &'p [(ActionId, u64)],
    /// The number of steps of the run before this chunk.
    pub start_index: u64,
    pub is_last: bool,
}

impl RunChunk<'_> {
    pub fn iter_events(&self, offset: usize) -> impl Iterator<Item = Event> {
        let numbered = self.steps[offset..].iter().zip(self.start_index + offset as u64 + 1..);
        numbered.map(|(&(action, line), step)| Event { step, line, action })
    }
}

#[derive(Default)]
pub struct Monitor {
    pub residuals: ResidualAutomaton,
    /// Indexed by requirement: the initial residual of its trigger formula.
    pub triggers: Vec<Residual>,
    initial_obligations: Vec<Vec<ObligationKind>>,
    dfas: Vec<Option<MonitorDfa>>,
    watches: Vec<Watch>,
    bodies: Vec<ObligationKind>,
    /// The obligations of one requirement after the current step.
    next_obligations: Vec<Obligation>,
    /// Indexed by obligation key: the last round that inserted it into `next_obligations`, and its index there.
    last_insertions: Vec<(u64, usize)>,
    round: u64,
}

fn get_step_number(trigger: Option<Event>) -> u64 {
    trigger.map_or(0, |event| event.step)
}

impl Monitor {
    pub fn new(safety: &Safety) -> Result<Monitor, MonitorError> {
        let (extended, triggers) = add_trigger_formulas(safety);
        let (residuals, dfas) = (ResidualAutomaton::new(&extended)?, build_dfas(safety)?);
        let mut monitor = Monitor { residuals, dfas, ..Monitor::default() };
        for (requirement, trigger) in safety.requirements.iter().zip(triggers) {
            let start = monitor.compile_pattern(
                safety,
                &TriggerPattern::from_literal(safety, (requirement.formula, true)),
                false,
            )?;
            monitor.initial_obligations.push(start);
            monitor.triggers.push(monitor.residuals.get_initial_residual(trigger, true)?);
        }
        Ok(monitor)
    }

    fn compile_pattern(
        &mut self,
        safety: &Safety,
        pattern: &TriggerPattern,
        after_step: bool,
    ) -> Result<Vec<ObligationKind>, MonitorError> {
        Ok(match pattern {
            TriggerPattern::All(parts) => {
                let parts = parts.iter().map(|part| ensure_stack(|| self.compile_pattern(safety, part, after_step)));
                parts.collect::<Result<Vec<_>, _>>()?.concat()
            }
            TriggerPattern::Watch { via, last, body } => {
                let obligations = ensure_stack(|| self.compile_pattern(safety, body, last.is_some()))?;
                let body = self.bodies.len()..self.bodies.len() + obligations.len();
                self.bodies.extend(obligations);
                let activates_body =
                    |action: ActionId| last.as_ref().is_some_and(|last: &ActionSet| last.contains(action));
                let transitions =
                    safety.list_action_ids().map(|action| (via.contains(action), activates_body(action))).collect();
                self.watches.push(Watch { transitions, is_always_active: last.is_none(), body });
                vec![ObligationKind::Watch(self.watches.len() - 1)]
            }
            TriggerPattern::Implication { formula: implication, .. } if after_step => {
                vec![ObligationKind::Assertion(self.residuals.get_initial_residual(*implication, true)?)]
            }
            TriggerPattern::Implication { formula: implication, .. } => {
                vec![ObligationKind::Implication(self.residuals.get_initial_residual(*implication, true)?)]
            }
            TriggerPattern::Assertion((formula, polarity)) => {
                vec![ObligationKind::Assertion(self.residuals.get_initial_residual(*formula, *polarity)?)]
            }
        })
    }

    /// Processes the next `chunk` of a run, and appends to `violations` each requirement that it violates.
    pub fn process_chunk(
        &mut self,
        requirement_states: &mut Vec<RequirementState>,
        chunk: RunChunk<'_>,
        violations: &mut Vec<Violation>,
    ) -> Result<(), MonitorError> {
        requirement_states.resize(self.initial_obligations.len(), RequirementState::default());
        for (requirement, state) in requirement_states.iter_mut().enumerate() {
            if chunk.start_index == 0 {
                (state.is_violated, state.dfa_state) = (false, 0);
            }
            if !state.is_violated
                && let Some(cause) = self.find_violation(requirement, state, chunk)?
            {
                state.is_violated = true;
                violations.push(Violation { requirement: Some(requirement), cause });
            }
        }
        Ok(())
    }

    fn find_violation(
        &mut self,
        requirement: usize,
        state: &mut RequirementState,
        chunk: RunChunk<'_>,
    ) -> Result<Option<ViolationCause>, MonitorError> {
        let mut restart_offset = (chunk.start_index == 0).then_some(0);
        if let Some(dfa) = &self.dfas[requirement] {
            restart_offset = dfa.process_steps(&mut state.dfa_state, chunk.steps).or(restart_offset);
            if chunk.is_last && dfa.is_accepting(state.dfa_state) {
                return Ok(None);
            }
        }
        let obligations = &mut state.obligations;
        if restart_offset.is_some() {
            self.begin_round();
            (0..self.initial_obligations[requirement].len())
                .for_each(|index| self.add_obligation(self.initial_obligations[requirement][index], None));
            if let Some(cause) = self.end_round(obligations, None) {
                return Ok(Some(cause));
            }
        }
        for event in chunk.iter_events(restart_offset.unwrap_or(0)) {
            self.begin_round();
            obligations.iter().try_for_each(|&obligation| self.advance_obligation(obligation, event))?;
            if let Some(cause) = self.end_round(obligations, Some(event)) {
                return Ok(Some(cause));
            }
        }
        let unfulfilled = obligations.iter().filter(|(kind, _)| match *kind {
            ObligationKind::Assertion(residual) | ObligationKind::Implication(residual) => {
                chunk.is_last && !self.residuals.is_accepting(residual)
            }
            ObligationKind::Watch(_) => false,
        });
        Ok(unfulfilled
            .min_by_key(|(_, trigger)| get_step_number(*trigger))
            .map(|&(_, trigger)| ViolationCause::Unfulfilled { trigger }))
    }

    fn advance_obligation(&mut self, (kind, trigger): Obligation, event: Event) -> Result<(), MonitorError> {
        match kind {
            ObligationKind::Watch(watch) => {
                let (remains_active, activates_body) = self.watches[watch].transitions[event.action.index()];
                if remains_active {
                    self.add_obligation(kind, trigger);
                }
                if activates_body {
                    self.add_body(watch, Some(event));
                }
            }
            ObligationKind::Assertion(residual) | ObligationKind::Implication(residual) => {
                let next_residual = self.residuals.get_successor(residual, event.action)?;
                self.add_obligation(
                    ObligationKind::Assertion(next_residual),
                    if let ObligationKind::Implication(_) = kind { Some(event) } else { trigger },
                );
            }
        }
        Ok(())
    }

    fn begin_round(&mut self) {
        self.next_obligations.clear();
        self.round += 1;
    }

    /// Replaces `obligations` with those of the finished round. Returns the cause if one of them is violated.
    fn end_round(&mut self, obligations: &mut Vec<Obligation>, event: Option<Event>) -> Option<ViolationCause> {
        std::mem::swap(obligations, &mut self.next_obligations);
        let &(_, index) = self.last_insertions.first().filter(|(round, _)| *round == self.round)?;
        Some(ViolationCause::Violated { trigger: obligations[index].1, event })
    }

    fn add_body(&mut self, watch: usize, trigger: Option<Event>) {
        for index in self.watches[watch].body.clone() {
            self.add_obligation(self.bodies[index], trigger);
        }
    }

    fn add_obligation(&mut self, kind: ObligationKind, trigger: Option<Event>) {
        // A violated obligation has key 0, which `end_round` checks.
        let key = match kind {
            ObligationKind::Assertion(Residual::SATISFIED) | ObligationKind::Implication(Residual::SATISFIED) => return,
            ObligationKind::Assertion(residual) | ObligationKind::Implication(residual @ Residual::VIOLATED) => {
                3 * residual.index()
            }
            ObligationKind::Implication(residual) => 3 * residual.index() + 1,
            ObligationKind::Watch(watch) => 3 * watch + 2,
        };
        if key >= self.last_insertions.len() {
            self.last_insertions.resize(key + 1, (0, 0));
        }
        match self.last_insertions[key] {
            (round, index)
                if round == self.round
                    && get_step_number(self.next_obligations[index].1) <= get_step_number(trigger) =>
            {
                return;
            }
            (round, index) if round == self.round => self.next_obligations[index].1 = trigger,
            _ => {
                self.last_insertions[key] = (self.round, self.next_obligations.len());
                self.next_obligations.push((kind, trigger));
            }
        }
        if let ObligationKind::Watch(watch) = kind
            && self.watches[watch].is_always_active
        {
            self.add_body(watch, trigger);
        }
    }
}
