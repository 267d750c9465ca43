//! Generalizes a witness to a region: all values of one input for which its goal holds.
//!
//! With the other variables fixed, a comparison that is linear in the input changes its truth value at one breakpoint.
//! The goal is constant between adjacent breakpoints, so one sample decides each interval without a solver call.

use rustc_hash::FxHashMap;

use super::config::{MAX_REGION_EVALUATIONS, MAX_REGION_INPUTS};
use super::query_context::QueryContext;
use super::witness::{Region, Witness, find_justifying_variables};
use crate::base::number::Number;
use crate::engine::encode::SymbolicSpec;
use crate::lang::spec::{Bound, Expression, Value, VariableId};
use crate::smt::term::{Cone, Lit, Model, Term, TermId, TermStore, Var};

/// How a term depends on the input.
#[derive(Clone)]
enum Dependence {
    /// The term changes only at the breakpoints of comparisons.
    PiecewiseConstant,
    Linear(Number),
}

#[derive(Clone, PartialEq)]
struct Interval {
    low: Option<Bound>,
    high: Option<Bound>,
}

impl QueryContext<'_, '_> {
    /// Sets the region of `witness`, trying numeric inputs before enums. An input in which `goal` is nonlinear is
    /// skipped.
    pub fn generalize_witness(&self, witness: &mut Witness, goal: Lit) {
        let (circuit, spec, mut cone) = (&*self.circuit, self.circuit.spec, Cone::default());
        let assumptions = self.input_constraints.slice_assumptions(&circuit.terms, &mut cone, &[goal]);
        let lits: Vec<Lit> = assumptions.iter().map(|assumption| assumption.lit).chain([goal]).collect();
        cone.clear();
        let mut term_order = cone.extend(&circuit.terms, lits.iter().map(|lit| lit.get_term())).to_vec();
        term_order.sort_unstable();
        let mut inputs = witness.relevant_variables.clone();
        inputs.retain(|&input| input.index() < spec.get_inputs().len() && !spec[input].ty.is_bool());
        inputs.sort_by_key(|&input| spec[input].ty.is_enum());
        for input in inputs.into_iter().take(MAX_REGION_INPUTS) {
            let (terms, var) = (&circuit.terms, circuit.encodings[input.index()].var);
            let mut model = witness.to_model(circuit);
            let Some(breakpoints) = find_breakpoints(terms, &term_order, &mut model, var) else { continue };
            let (mut intervals, mut relevant_variables, mut is_adjacent) =
                (Vec::<Interval>::new(), witness.relevant_variables.clone(), false);
            for (interval, sample) in split_into_intervals(breakpoints, terms.is_integer(terms.vars()[var.index()])) {
                model.set_value(var, sample);
                let holds = lits.iter().all(|&lit| model.evaluate_lit(terms, lit));
                match intervals.last_mut() {
                    Some(last) if holds && is_adjacent => last.high = interval.high,
                    _ => intervals.extend(holds.then_some(interval)),
                }
                if holds {
                    relevant_variables.extend(find_justifying_variables(terms, &mut model, goal));
                }
                is_adjacent = holds;
            }
            if let Some(region_text) = format_region(circuit, input, &intervals) {
                relevant_variables.sort_unstable();
                relevant_variables.dedup();
                (witness.relevant_variables, witness.region) =
                    (relevant_variables, Some(Region { input, text: region_text }));
                return;
            }
        }
    }
}

/// Returns the values of `var` at which a comparison in `term_order` changes. Returns `None` if one is nonlinear in
/// `var`, or if sampling would exceed `MAX_REGION_EVALUATIONS`.
fn find_breakpoints(terms: &TermStore, term_order: &[TermId], model: &mut Model, var: Var) -> Option<Vec<Number>> {
    let (mut dependences, mut breakpoints) = (FxHashMap::<TermId, Dependence>::default(), Vec::new());
    for &id in term_order {
        let (term, mut has_step, mut has_slope) = (&terms[id], false, false);
        term.for_each_operand(|operand| match dependences.get(&operand) {
            Some(Dependence::PiecewiseConstant) => has_step = true,
            Some(Dependence::Linear(_)) => has_slope = true,
            None => {}
        });
        let slope = |operand: &TermId| match dependences.get(operand) {
            Some(Dependence::Linear(slope)) => slope.clone(),
            _ => Number::ZERO,
        };
        let dependence = match term {
            _ if term.as_var() == Some(var) => Some(Dependence::Linear(Number::ONE)),
            _ if !has_slope => has_step.then_some(Dependence::PiecewiseConstant),
            Term::Sum(sum) if !has_step => {
                Some(Dependence::Linear(&sum.evaluate_with(|operand| slope(&operand)) - &sum.constant))
            }
            Term::Ite(condition, when_true, when_false) if !dependences.contains_key(&condition.get_term()) => {
                dependences.get(if model.evaluate_lit(terms, *condition) { when_true } else { when_false }).cloned()
            }
            Term::Compare(form, _, bound) => {
                let distance = (bound - &model.evaluate_number(terms, *form)).checked_div(&slope(form));
                breakpoints.extend(distance.map(|distance| model.get_value(var) + &distance));
                Some(Dependence::PiecewiseConstant)
            }
            _ => return None,
        };
        dependences.extend(dependence.map(|dependence| (id, dependence)));
    }
    (breakpoints.len() * term_order.len() <= MAX_REGION_EVALUATIONS).then_some(breakpoints)
}

/// Partitions the number line into the `breakpoints` and the intervals between them. Returns the parts in ascending
/// order, each with a sample value.
fn split_into_intervals(mut breakpoints: Vec<Number>, is_integer: bool) -> Vec<(Interval, Number)> {
    if is_integer {
        breakpoints = breakpoints.iter().flat_map(|breakpoint| [breakpoint.floor(), breakpoint.ceil()]).collect();
    }
    breakpoints.sort_unstable();
    breakpoints.dedup();
    let get_adjacent_bound = |breakpoint: &Number, direction: i64| Bound {
        value: if is_integer { breakpoint + &direction.into() } else { breakpoint.clone() },
        is_inclusive: is_integer,
    };
    let mut intervals = Vec::new();
    for index in 0..=breakpoints.len() {
        let (below, above) = (index.checked_sub(1).map(|previous| &breakpoints[previous]), breakpoints.get(index));
        let sample = match (below, above) {
            (Some(low), Some(high)) if !is_integer => &(low + high) * &Number::ratio(1, 2),
            (Some(low), _) => low + &Number::ONE,
            (None, high) => high.map_or(Number::ZERO, |high| high - &Number::ONE),
        };
        if above != Some(&sample) {
            intervals.push((
                Interval {
                    low: below.map(|breakpoint| get_adjacent_bound(breakpoint, 1)),
                    high: above.map(|breakpoint| get_adjacent_bound(breakpoint, -1)),
                },
                sample,
            ));
        }
        if let Some(breakpoint) = above {
            let bound = Some(Bound { value: breakpoint.clone(), is_inclusive: true });
            intervals.push((Interval { low: bound.clone(), high: bound }, breakpoint.clone()));
        }
    }
    intervals
}

/// Formats `intervals` as a condition on `input`. Returns `None` for a single value, which the witness already shows,
/// and for the whole number line.
fn format_region(circuit: &SymbolicSpec<'_>, input: VariableId, intervals: &[Interval]) -> Option<String> {
    let (spec, encoding) = (circuit.spec, &circuit.encodings[input.index()]);
    let (name, format_literal) =
        (&spec[input].name, |value: Value| spec.format_expression(&Expression::from_literal(value)));
    let format_bound = |bound: &Bound| format_literal(encoding.decode(&bound.value));
    let format_set = |values: Vec<String>| (values.len() > 1).then(|| format!("{name} in {{{}}}", values.join(", ")));
    if encoding.ty.is_enum() {
        let is_in_region = |member: &Value| {
            let (code, bounds) = (
                encoding.encode(member),
                intervals.iter().flat_map(|interval| interval.low.iter().zip(&interval.high)),
            );
            bounds.into_iter().any(|(low, high)| low.value <= code && code <= high.value)
        };
        return format_set(
            spec[input]
                .ty
                .get_members()
                .iter()
                .copied()
                .map(Value::Member)
                .filter(is_in_region)
                .map(format_literal)
                .collect(),
        );
    }
    if intervals.iter().all(|interval| interval.low == interval.high) {
        return format_set(intervals.iter().flat_map(|interval| &interval.low).map(format_bound).collect());
    }
    let format_interval = |interval: &Interval| match (&interval.low, &interval.high) {
        (Some(low), Some(high)) if low == high => Some(format!("{name} == {}", format_bound(low))),
        (Some(low), Some(high)) => {
            let (opening, closing) =
                (if low.is_inclusive { '[' } else { '(' }, if high.is_inclusive { ']' } else { ')' });
            Some(format!("{name} in {opening}{}..{}{closing}", format_bound(low), format_bound(high)))
        }
        (Some(low), None) => {
            Some(format!("{name} {} {}", if low.is_inclusive { ">=" } else { ">" }, format_bound(low)))
        }
        (None, Some(high)) => {
            Some(format!("{name} {} {}", if high.is_inclusive { "<=" } else { "<" }, format_bound(high)))
        }
        (None, None) => None,
    };
    Some(intervals.iter().map(format_interval).collect::<Option<Vec<String>>>()?.join(" or "))
}
