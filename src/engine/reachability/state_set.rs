//! Encodes a finite set of states as a multi-valued decision diagram. Consecutive integers with the same subdiagram
//! merge into one interval.

use super::step::State;
use crate::base::number::Number;
use crate::base::stack::ensure_stack;
use crate::lang::spec::Relation;
use crate::smt::term::{Linear, Lit, NextState, Term, TermStore, TransitionSystem};

/// Returns two literals: the current state is in `states`, and the next state is in `states`.
pub(super) fn encode_state_set<'a>(
    terms: &mut TermStore,
    system: &TransitionSystem,
    states: impl Iterator<Item = &'a State>,
) -> [Lit; 2] {
    let mut states: Vec<&State> = states.collect();
    states.sort_unstable();
    let current = system.registers.iter().map(|register| {
        let id = terms.vars()[register.var.index()];
        if let Term::BoolVar(_) = terms[id] { NextState::Bool(Lit::from_term(id)) } else { NextState::Arith(id) }
    });
    let columns: [Vec<NextState>; 2] =
        [current.collect(), system.registers.iter().map(|register| register.next).collect()];
    columns.map(|columns| encode_diagram(terms, &columns, &states, 0))
}

/// `states` must be sorted, and equal in every register before `column`.
fn encode_diagram(terms: &mut TermStore, columns: &[NextState], states: &[&State], column: usize) -> Lit {
    let Some(&register) = columns.get(column) else { return Lit::TRUE };
    let branches = states.chunk_by(|a, b| a[column] == b[column]);
    let branches: Vec<(&Number, Lit)> = branches
        .map(|group| (&group[0][column], ensure_stack(|| encode_diagram(terms, columns, group, column + 1))))
        .collect();
    let is_discrete = matches!(register, NextState::Bool(_)) || terms.is_integer(register.get_term());
    let runs = branches.chunk_by(|a, b| is_discrete && a.1 == b.1 && a.0 + &Number::ONE == *b.0);
    let mut disjunction = Lit::FALSE;
    for run in runs {
        let (first, last) = (run[0].0, run[run.len() - 1].0);
        let in_interval = match register {
            NextState::Bool(_) if first != last => Lit::TRUE,
            NextState::Bool(lit) => lit.with_polarity(!first.is_zero()),
            NextState::Arith(term) => {
                let bounds = [(Relation::GreaterOrEqual, first), (Relation::LessOrEqual, last)];
                let bounds = bounds.map(|(relation, bound)| {
                    terms.make_comparison(&Linear::from_term(term), relation, &Linear::from_constant(bound.clone()))
                });
                terms.make_conjunction(bounds)
            }
        };
        let branch = terms.make_and(in_interval, run[0].1);
        disjunction = terms.make_or(disjunction, branch);
    }
    disjunction
}
