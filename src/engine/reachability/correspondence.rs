//! Signal correspondence (van Eijk, 1998) on a sequential miter. Houdini finds the strongest inductive conjunction of
//! candidates, each of which says that a state equals its mutant copy unless the difference is harmless: both are at or
//! beyond a bound of the declared range, or the original is in a mode that ignores the state.
//!
//! Invariant: the remaining candidates hold initially, and each dropped one fails after some step from the others.

use super::config::MAX_DEAD_MODE_VALUES;
use crate::engine::encode::{SymbolicSpec, SymbolicValue, encode_difference};
use crate::lang::spec::{DefinitionId, Relation, Value, VariableId};
use crate::smt::solver::{Answer, Solver};
use crate::smt::term::{Linear, Lit, Model, TermStore};

/// A value before the first step, at the start of a step, and at its end.
pub(super) type Phases<T> = [T; 3];

/// A state that the fault can infect.
pub(super) struct InfectedState {
    pub state_index: usize,
    pub mutant: Phases<SymbolicValue>,
    pub is_defined: Phases<Lit>,
}

/// Returns whether Z3 proves that no run reaches `target`. `valid` holds at each step of a run.
pub(super) fn prove_by_correspondence(
    circuit: &mut SymbolicSpec<'_>,
    solver: &mut Solver,
    infected: &[InfectedState],
    [valid, target]: [Lit; 2],
) -> bool {
    let mut candidates = list_candidates(circuit, infected);
    candidates.retain(|[initial, ..]| *initial == Lit::TRUE);
    let (terms, mut model) = (&mut circuit.terms, Model::default());
    solver.reset_terms();
    loop {
        let [current, next] = [1, 2].map(|phase| terms.make_conjunction(candidates.iter().map(|lits| lits[phase])));
        let counterexample = terms.make_or(target, !next);
        let values = match solver.check_sat(terms, &[valid, current, counterexample]) {
            Answer::Unsat(_) => return true,
            Answer::Sat(values) => values,
            Answer::NoDecimal | Answer::Unknown(_) => return false,
        };
        model.resize_tables(terms);
        values.into_iter().for_each(|(var, value)| _ = model.set_value(var, value));
        let count = candidates.len();
        candidates.retain(|[.., next]| model.evaluate_lit(terms, *next));
        if candidates.len() == count || model.evaluate_lit(terms, target) {
            return false;
        }
    }
}

fn list_candidates(circuit: &mut SymbolicSpec<'_>, infected: &[InfectedState]) -> Vec<Phases<Lit>> {
    let (spec, terms) = (circuit.spec, &mut circuit.terms);
    let get_state = |((variable, _, next), initial): ((VariableId, _, DefinitionId), Value)| {
        let values = [&circuit.encodings[variable.index()].value, &circuit.node_values[spec[next].root.index()].value];
        (&spec[variable].ty, [SymbolicValue::from_value(&initial), values[0].clone(), values[1].clone()])
    };
    let states: Vec<_> = spec.list_state_variables().zip(spec.initial_state()).map(get_state).collect();
    let mode_values = states.iter().flat_map(|(ty, phases)| {
        let truths = [true, false].map(Value::Bool).into_iter().filter(|_| ty.is_bool());
        truths.chain(ty.get_members().iter().copied().map(Value::Member)).map(move |value| (phases, value))
    });
    let is_in_mode = |(phases, value): (&Phases<SymbolicValue>, Value)| {
        phases.each_ref().map(|mode| !encode_difference(terms, mode, &SymbolicValue::from_value(&value), None))
    };
    let modes: Vec<Phases<Lit>> = mode_values.take(MAX_DEAD_MODE_VALUES).map(is_in_mode).collect();

    let mut candidates = Vec::new();
    for InfectedState { state_index, mutant, is_defined } in infected {
        candidates.push(*is_defined);
        let (ty, original) = &states[*state_index];
        if is_defined[0] == Lit::FALSE {
            continue;
        }
        let domain = ty.get_domain();
        let mut saturations = vec![[Lit::FALSE; 3]];
        for (bound, relation) in [(&domain.low, Relation::LessOrEqual), (&domain.high, Relation::GreaterOrEqual)] {
            let Some(bound) = bound.as_ref().map(|bound| Linear::from_constant(bound.value.clone())) else { continue };
            saturations.push([0, 1, 2].map(|phase| {
                let sides = [&original[phase], &mutant[phase]];
                let lits = sides.map(|value| terms.make_comparison(value.as_linear(), relation, &bound));
                terms.make_conjunction(lits)
            }));
        }
        let is_equal = [0, 1, 2].map(|phase| !encode_difference(terms, &original[phase], &mutant[phase], None));
        let is_saturated = saturations.iter().fold([Lit::FALSE; 3], |any, lits| join_phases(terms, any, *lits));
        saturations.extend((saturations.len() > 2).then_some(is_saturated));
        for saturation in saturations {
            let corresponds = join_phases(terms, is_equal, saturation);
            candidates.push(corresponds);
            candidates.extend(modes.iter().map(|mode| join_phases(terms, corresponds, *mode)));
        }
    }
    candidates
}

fn join_phases(terms: &mut TermStore, a: Phases<Lit>, b: Phases<Lit>) -> Phases<Lit> {
    [0, 1, 2].map(|phase| terms.make_or(a[phase], b[phase]))
}
