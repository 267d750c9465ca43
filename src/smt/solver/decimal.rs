//! Refines a model over the reals to one with finite decimal values, or proves that none exists.

use std::time::Instant;

use z3::Model;
use z3::ast::{Bool, Dynamic};

use super::check::{CheckResult, check_with_new_solver};
use super::config::{GRID_DECIMAL_PLACES, MAX_BLOCKING_ROUNDS};
use super::query::{Answer, Query};
use super::translate::{Translator, make_real, read_numeral};
use crate::base::number::Number;

pub(super) fn find_decimal_model(
    translator: &Translator,
    query: &Query,
    mut model: Model,
    deadline: Instant,
) -> Answer {
    // Blocking a non-decimal value excludes no test, so unsat proves that no decimal model exists.
    let mut blocking_clauses: Vec<Bool> = Vec::new();
    for _ in 0..MAX_BLOCKING_ROUNDS {
        if let Some(answer) = read_decimal_model(translator, query, &model) {
            return answer;
        }
        for term in query.decimal_terms.iter().map(|&id| translator.get_real(id)) {
            let value = model.eval(&term, true);
            let non_decimal =
                value.filter(|value| read_numeral(value).is_none_or(|value| value.decimal_places().is_none()));
            blocking_clauses.extend(non_decimal.map(|value| term.eq(value).not()));
        }
        match check_with_new_solver(translator, query, &blocking_clauses, deadline) {
            CheckResult::Sat(next_model) => model = next_model,
            CheckResult::Unsat => return Answer::NoDecimal,
            CheckResult::Unknown(_) => break,
        }
    }
    let grid_answer = GRID_DECIMAL_PLACES.into_iter().find_map(|places| {
        let scale = make_real(&Number::from_power_of_ten(places));
        let grid_constraints: Vec<Bool> =
            query.decimal_terms.iter().map(|&id| (translator.get_real(id) * &scale).is_int()).collect();
        match check_with_new_solver(translator, query, &grid_constraints, deadline) {
            CheckResult::Sat(model) => read_decimal_model(translator, query, &model),
            _ => None,
        }
    });
    grid_answer.unwrap_or_else(|| Answer::Unknown("Z3 found only values that have no finite decimal form".to_owned()))
}

fn read_decimal_model(translator: &Translator, query: &Query, model: &Model) -> Option<Answer> {
    let values =
        query.vars.iter().map(|&(var, id)| Some((var, read_decimal_value(model, &translator.get_dynamic(id))?)));
    values.collect::<Option<_>>().map(Answer::Sat)
}

/// Returns the value of `var` in `model`, if it has a finite decimal form.
pub(super) fn read_decimal_value(model: &Model, var: &Dynamic) -> Option<Number> {
    let value = model.eval(var, true)?;
    let integer = value.as_bool().and_then(|flag| flag.as_bool()).map(i64::from).or_else(|| value.as_int()?.as_i64());
    integer.map(Number::integer).or_else(|| read_numeral(&value)).filter(|value| value.decimal_places().is_some())
}
