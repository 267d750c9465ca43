//! Reads and writes the Aldebaran format: a header `des (initial, transitions, states)`, then one `(from, "label", to)`
//! per line.
//!
//! The format has no final states. A state is final if it has a transition labelled `<end>` or, in a file without that
//! label, if it has no outgoing transition.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::error::MonitorError;
use crate::base::source::{Source, normalize_unicode, suggest_spelling, truncate_text};
use crate::lang::automaton::{Transition, TransitionSystem};
use crate::lang::spec::safety::{ActionId, Safety};

const END_LABEL: &str = "<end>";
const MAX_STATES: usize = 10_000_000;

impl TransitionSystem {
    pub fn write_aut(&self, out: &mut dyn Write) -> io::Result<()> {
        let state_count = self.count_states();
        let are_finals_implicit =
            (0..state_count).all(|state| self.is_final[state] == self.get_outgoing_transitions(state).is_empty());
        let end_states: Vec<usize> =
            (0..state_count).filter(|&state| self.is_final[state] && !are_finals_implicit).collect();
        // A system without final states has a single `<end>` transition, on an unreachable state.
        let end_states = if are_finals_implicit || !end_states.is_empty() { end_states } else { vec![state_count] };
        let written_state_count = state_count + usize::from(!are_finals_implicit);
        writeln!(out, "des ({}, {}, {written_state_count})", self.initial, self.transitions.len() + end_states.len())?;
        for transition in &self.transitions {
            writeln!(out, "({}, \"{}\", {})", transition.from, self.actions[transition.action.index()], transition.to)?;
        }
        end_states.iter().try_for_each(|state| writeln!(out, "({state}, \"{END_LABEL}\", {state_count})"))
    }

    /// Labels must be actions of `safety`. `tau` is silent, and so is `i` unless it is declared.
    pub fn read_aut(source: &Source, safety: &Safety) -> Result<TransitionSystem, MonitorError> {
        let make_error = |line: u64, message: String| MonitorError::at_line(source.name(), line, message);
        let mut lines = source.text().lines().map(str::trim).zip(1..).filter(|(text, _)| !text.is_empty());
        let (header, header_line) = lines.next().unwrap_or(("", 1));
        let (initial, declared_count, state_count) =
            parse_header(header).map_err(|message| make_error(header_line, message))?;
        let mut actions = FxHashMap::from_iter([("i", ActionId::SILENT)]);
        actions.extend(safety.list_action_ids().map(|action| (safety.get_action_name(action), action)));

        let (mut transitions, mut end_transitions) = (Vec::new(), Vec::new());
        for (text, line) in lines {
            let (from, label, to) = parse_transition(text, state_count).map_err(|message| make_error(line, message))?;
            match actions.get(&*normalize_unicode(label)) {
                Some(&action) => transitions.push(Transition { from, action, to }),
                None if label == END_LABEL => end_transitions.push((from, to)),
                None => {
                    let help =
                        suggest_spelling(label, actions.keys().copied()).unwrap_or("declare it with `action`".into());
                    return Err(make_error(
                        line,
                        format!("`{}` is not an action of the spec; {help}", truncate_text(label)),
                    ));
                }
            }
        }
        let actual_count = transitions.len() + end_transitions.len();
        if actual_count != declared_count {
            return Err(make_error(
                header_line,
                format!("the header declares {declared_count} transitions, but the file contains {actual_count}"),
            ));
        }
        let mut finals = vec![end_transitions.is_empty(); state_count];
        transitions.iter().for_each(|transition| finals[transition.from] = false);
        end_transitions.iter().for_each(|&(from, _)| finals[from] = true);
        // The last state is removed if it is only the target of `<end>` transitions.
        let last_state = state_count - 1;
        let is_used = last_state == initial
            || transitions.iter().any(|transition| transition.from == last_state || transition.to == last_state);
        if !is_used && end_transitions.iter().any(|&(_, to)| to == last_state) {
            finals.pop();
        }
        Ok(TransitionSystem::new(safety, initial, finals, transitions))
    }
}

/// Parses `(a, b, c)`, where `b` may contain commas.
fn parse_triple(text: &str) -> Option<(usize, &str, usize)> {
    let (first, rest) = text.trim().strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
    let (second, third) = rest.rsplit_once(',')?;
    Some((first.trim().parse().ok()?, second.trim(), third.trim().parse().ok()?))
}

fn parse_header(text: &str) -> Result<(usize, usize, usize), String> {
    let parts = text.strip_prefix("des").and_then(parse_triple);
    match parts.and_then(|(initial, transitions, state_count)| Some((initial, transitions.parse().ok()?, state_count)))
    {
        None => Err("expected `des (initial state, number of transitions, number of states)`".to_owned()),
        Some((.., state_count)) if state_count > MAX_STATES => {
            Err(format!("a system may have at most {MAX_STATES} states"))
        }
        Some((initial, _, state_count)) if initial >= state_count => {
            Err(format_state_range_error(initial, state_count))
        }
        Some(header) => Ok(header),
    }
}

fn parse_transition(text: &str, state_count: usize) -> Result<(usize, &str, usize), String> {
    match parse_triple(text) {
        None => Err(format!("expected a transition such as `(0, \"request\", 1)`, found `{}`", truncate_text(text))),
        Some((from, _, to)) if from.max(to) >= state_count => Err(format_state_range_error(from.max(to), state_count)),
        Some((from, label, to)) => Ok((from, label.trim_matches(['"', '“', '”']), to)),
    }
}

fn format_state_range_error(state: usize, state_count: usize) -> String {
    format!("state {state} is out of range: the header declares {state_count} states, numbered from 0")
}
