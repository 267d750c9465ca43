//! Online runtime verification: checks runs as their actions arrive.
//!
//! The minimal automaton gives the verdict, but identifies neither the violated requirement nor its trigger. So the
//! steps of a run are buffered, and replayed against each requirement if the run is not accepted. A run longer than
//! `MAX_BUFFERED_STEPS` is replayed in chunks as it is read.

use super::error::MonitorError;
use super::mapping::Mapper;
use super::obligation::{Monitor, RequirementState, RunChunk};
use super::plausible::{CheckedStep, PlausibilityChecker};
use super::record::Fields;
use super::required_fields::FieldTracker;
use super::simulation::{NfaSimulator, TransitionTable};
use super::values::{RecordValues, ValueParser};
use super::verdict::{RequirementStatistics, Statistics, Verdict, Violation, ViolationCause};
use crate::lang::automaton::{Residual, TransitionSystem};
use crate::lang::spec::safety::ActionId;
use crate::lang::spec::{Evaluation, Spec, Value};

const MAX_BUFFERED_STEPS: usize = 1 << 16;

/// What runs are checked against.
#[derive(Clone, Copy)]
pub enum CheckMode<'s> {
    /// The automaton that [`super::synthesize_system`] built from the requirements.
    MinimalAutomaton(&'s TransitionSystem),
    /// Each requirement separately. The verdicts equal those of `MinimalAutomaton`.
    Formulae,
    /// A user-supplied transition system: a run must be one of its paths.
    Paths(&'s TransitionSystem),
}

pub struct RunChecker<'s> {
    pub spec: &'s Spec,
    /// Whether runs may be truncated.
    pub is_partial: bool,
    pub statistics: Statistics,
    pub(super) mapper: Mapper<'s>,
    pub(super) value_parser: ValueParser<'s>,
    pub(super) field_tracker: FieldTracker<'s>,
    monitor: Monitor,
    table: Option<TransitionTable>,
    simulator: Option<NfaSimulator<'s>>,
    plausibility: PlausibilityChecker<'s>,
    mapped_actions: Vec<ActionId>,
}

/// The checker's state for one run. Any number of runs may be open concurrently.
#[derive(Default)]
pub struct Run {
    pub name: Option<String>,
    /// The line of the log on which the run starts.
    pub line: u64,
    /// `verdict` and `violations` are final after [`RunChecker::finish_run`].
    pub verdict: Verdict,
    pub violations: Vec<Violation>,
    /// The steps that have not been replayed, each with its log line.
    buffered_steps: Vec<(ActionId, u64)>,
    replayed_count: u64,
    /// Indexed by requirement: the residual of its trigger formula.
    triggers: Vec<Residual>,
    requirement_states: Vec<RequirementState>,
    /// The current states in a user-supplied system; empty once the run has no path.
    system_states: Vec<usize>,
    /// The values of the spec's state variables.
    state_values: Vec<Value>,
}

impl Run {
    pub fn count_steps(&self) -> u64 {
        self.replayed_count + self.buffered_steps.len() as u64
    }

    /// Returns `None` if the run exceeded `MAX_BUFFERED_STEPS`.
    pub fn iter_actions(&self) -> Option<impl ExactSizeIterator<Item = ActionId>> {
        (self.replayed_count == 0).then(|| self.buffered_steps.iter().map(|&(action, _)| action))
    }
}

impl<'s> RunChecker<'s> {
    pub fn new(spec: &'s Spec, mode: CheckMode<'s>, is_partial: bool) -> Result<RunChecker<'s>, MonitorError> {
        let (plausibility, mapper) = (PlausibilityChecker::new(spec), Mapper::new(spec));
        let conditions = &plausibility.conditions;
        let rule_dependencies = mapper.rules.iter().map(|rule| &rule.dependencies);
        let dependencies = rule_dependencies.chain(conditions.iter().map(|condition| &condition.dependencies));
        let (monitor, requirements) = match mode {
            CheckMode::Paths(_) => (Monitor::default(), &[][..]),
            _ => (Monitor::new(&spec.safety)?, &spec.safety.requirements[..]),
        };
        let safety_entries =
            requirements.iter().map(|requirement| (&*requirement.name, &requirement.label, requirement.span));
        let entries =
            safety_entries.chain(conditions.iter().map(|condition| (condition.name, condition.label, condition.span)));
        let requirements = entries.map(|(name, label, span)| RequirementStatistics {
            name: name.to_owned(),
            label: label.clone(),
            line: spec.sources.get_line(span),
            ..RequirementStatistics::default()
        });
        Ok(RunChecker {
            spec,
            is_partial,
            statistics: Statistics { requirements: requirements.collect(), ..Statistics::default() },
            value_parser: ValueParser::new(spec, dependencies),
            field_tracker: FieldTracker::new(spec, &mapper, conditions),
            mapper,
            monitor,
            table: if let CheckMode::MinimalAutomaton(system) = mode {
                Some(TransitionTable::new(system))
            } else {
                None
            },
            simulator: if let CheckMode::Paths(system) = mode { Some(NfaSimulator::new(system)) } else { None },
            plausibility,
            mapped_actions: Vec::new(),
        })
    }

    /// Returns the optional fields that the spec reads and that no record has contained.
    pub fn get_unseen_fields(&self) -> &[&'s str] {
        &self.field_tracker.unseen
    }

    pub fn start_run(&self, name: Option<String>, line: u64) -> Run {
        let mut run = Run::default();
        self.restart_run(&mut run, name, line);
        run
    }

    /// Resets `run` for a new run, reusing its allocations.
    pub fn restart_run(&self, run: &mut Run, name: Option<String>, line: u64) {
        (run.name, run.line, run.replayed_count) = (name, line, 0);
        run.buffered_steps.clear();
        run.violations.clear();
        run.state_values.clear();
        run.triggers.clone_from(&self.monitor.triggers);
        run.triggers.resize(self.statistics.requirements.len(), Residual::VIOLATED);
    }

    #[inline]
    pub fn push_action(&mut self, run: &mut Run, action: ActionId, line: u64) -> Result<(), MonitorError> {
        if run.buffered_steps.len() == MAX_BUFFERED_STEPS {
            self.advance_triggers(run)?;
            self.replay_steps(run, false)?;
            run.replayed_count = run.count_steps();
            run.buffered_steps.clear();
        }
        run.buffered_steps.push((action, line));
        Ok(())
    }

    /// Checks the values in `fields`, and pushes the actions that the record maps to. `file` and `line` are used in
    /// error messages.
    pub fn push_record(
        &mut self,
        run: &mut Run,
        fields: &dyn Fields,
        file: &str,
        line: u64,
    ) -> Result<(), MonitorError> {
        let make_error = |message| MonitorError::at_line(file, line, message);
        if run.state_values.is_empty() {
            run.state_values = self.spec.initial_state();
        }
        self.field_tracker.track_record(fields, &self.mapper.message_fields);
        let RecordValues { variables, results, has_values, is_step } =
            self.value_parser.parse_record(fields, &run.state_values).map_err(make_error)?;
        let has_expressions = !self.spec.nodes.is_empty() || !variables.is_empty();
        let evaluation = has_expressions.then(|| self.check_values(run, variables, &results, fields, line));
        if let Some(evaluation) = evaluation.as_ref().filter(|_| is_step) {
            run.state_values = evaluation.next_state();
        }
        self.mapped_actions.clear();
        self.mapper
            .map_record(fields, evaluation.as_ref(), has_values, &mut self.mapped_actions)
            .map_err(make_error)?;
        (0..self.mapped_actions.len()).try_for_each(|index| self.push_action(run, self.mapped_actions[index], line))
    }

    /// Records in `run` the `plausible` conditions that the record triggers or violates.
    fn check_values(
        &self,
        run: &mut Run,
        variables: Vec<Value>,
        results: &[Value],
        fields: &dyn Fields,
        line: u64,
    ) -> Evaluation<'s> {
        let CheckedStep { evaluation, outcomes } = self.plausibility.check_step(variables, results);
        let conditions = self.plausibility.conditions.iter().zip(self.monitor.triggers.len()..);
        for ((condition, index), outcome) in conditions.zip(outcomes) {
            match condition.find_non_finite(&evaluation, fields).map_or(outcome, Err) {
                Ok(false) => {}
                Ok(true) => run.triggers[index] = Residual::SATISFIED,
                Err(failure) => {
                    let cause =
                        ViolationCause::Implausible { line, is_certain: failure.is_certain, reason: failure.reason };
                    record_worst_violation(&mut run.violations, Violation { requirement: Some(index), cause });
                }
            }
        }
        evaluation
    }

    /// Computes the verdict of `run`, and adds it to the statistics.
    pub fn finish_run(&mut self, run: &mut Run) -> Result<Verdict, MonitorError> {
        self.advance_triggers(run)?;
        let is_accepted_by = |table: &TransitionTable| {
            table.is_final(
                run.buffered_steps
                    .iter()
                    .fold(table.initial, |state, &(action, _)| table.get_next_state(state, action)),
            )
        };
        if run.replayed_count > 0 || !self.table.as_ref().is_some_and(is_accepted_by) {
            self.replay_steps(run, true)?;
        }
        self.update_statistics(run);
        Ok(run.verdict)
    }

    fn advance_triggers(&mut self, run: &mut Run) -> Result<(), MonitorError> {
        for trigger in &mut run.triggers {
            let mut steps = run.buffered_steps.iter();
            while let Some(&(action, _)) = steps.next().filter(|_| !trigger.is_constant()) {
                *trigger = self.monitor.residuals.get_successor(*trigger, action)?;
            }
        }
        Ok(())
    }

    fn replay_steps(&mut self, run: &mut Run, is_last: bool) -> Result<(), MonitorError> {
        let chunk = RunChunk { steps: &run.buffered_steps, start_index: run.replayed_count, is_last };
        if let Some(simulator) = &mut self.simulator {
            run.violations.extend(
                simulator
                    .process_chunk(&mut run.system_states, chunk)
                    .map(|cause| Violation { requirement: None, cause }),
            );
        }
        self.monitor.process_chunk(&mut run.requirement_states, chunk, &mut run.violations)
    }

    fn update_statistics(&mut self, run: &mut Run) {
        run.verdict = Verdict::Accepted;
        for violation in &run.violations {
            let verdict = violation.cause.get_verdict(self.is_partial);
            run.verdict = run.verdict.max(verdict);
            if let Some(index) = violation.requirement {
                let counts = &mut self.statistics.requirements[index];
                *if verdict == Verdict::Rejected { &mut counts.rejected } else { &mut counts.inconclusive } += 1;
                run.triggers[index] = Residual::SATISFIED;
            }
        }
        for (counts, &trigger) in self.statistics.requirements.iter_mut().zip(&run.triggers) {
            let is_met = if trigger.is_constant() {
                trigger == Residual::SATISFIED
            } else {
                self.monitor.residuals.is_accepting(trigger)
            };
            counts.triggered += u64::from(is_met);
        }
        self.statistics.action_count += run.count_steps();
        *match run.verdict {
            Verdict::Accepted => &mut self.statistics.accepted,
            Verdict::Inconclusive => &mut self.statistics.inconclusive,
            Verdict::Rejected => &mut self.statistics.rejected,
        } += 1;
    }
}

/// Keeps one violation for each requirement: the earliest of those with the worst verdict.
fn record_worst_violation(violations: &mut Vec<Violation>, violation: Violation) {
    match violations.iter_mut().find(|earlier| earlier.requirement == violation.requirement) {
        Some(earlier) if earlier.cause.get_verdict(false) < violation.cause.get_verdict(false) => *earlier = violation,
        Some(_) => {}
        None => violations.push(violation),
    }
}
