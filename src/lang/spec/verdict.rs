//! Predicts whether `run` and the exported tests accept a translated program's result.

use std::sync::OnceLock;

use super::arithmetic::Arithmetic;
use super::tolerance::{Interval, Tolerance};
use super::translation::ProgramValue;
use crate::base::number::Number;
use crate::lang::operator::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    Rejected,
    /// The value is so close to an interval bound that the verdict depends on how it is printed.
    Marginal,
}

/// The exact value of one result at one step.
#[derive(Debug, Clone)]
pub struct Expectation {
    pub value: Value,
    /// The accepted interval, and its bounds as the doubles that exported tests compare with.
    bounds: OnceLock<(Interval, [f64; 2])>,
}

impl Expectation {
    pub fn new(value: Value) -> Expectation {
        Expectation { value, bounds: OnceLock::new() }
    }

    /// `tolerance` must be the same in every call.
    pub fn check_value(&self, tolerance: &Tolerance, actual: &ProgramValue) -> Verdict {
        match (&self.value, actual) {
            (expected, ProgramValue::Exact(actual)) if expected == actual => Verdict::Accepted,
            (Value::Number(expected), ProgramValue::Exact(Value::Number(actual))) => {
                let (interval, [low, high]) = self.get_bounds(tolerance, expected);
                let is_compared_as_double = tolerance.is_real && tolerance.arithmetic != Arithmetic::Exact;
                match interval.contains(actual) {
                    true => Verdict::Accepted,
                    false if is_compared_as_double && (*low..=*high).contains(&actual.to_f64()) => Verdict::Marginal,
                    false => Verdict::Rejected,
                }
            }
            (Value::Number(expected), &ProgramValue::Float(actual)) => self.check_float(tolerance, expected, actual),
            _ => Verdict::Rejected,
        }
    }

    /// Checks `actual`, which may be printed as any decimal between its two adjacent floats.
    fn check_float(&self, tolerance: &Tolerance, expected: &Number, actual: f64) -> Verdict {
        let arithmetic = tolerance.arithmetic;
        let is_nearest = actual == arithmetic.to_float(expected);
        let has_margin = !tolerance.get_margin_terms().is_empty();
        if is_nearest && (tolerance.is_real || actual.abs() <= arithmetic.get_max_safe_integer()) && actual != 0.0 {
            return Verdict::Accepted;
        }
        let (_, [low, high]) = self.get_bounds(tolerance, expected);
        let is_integer = !tolerance.is_real && actual.abs() <= arithmetic.get_max_safe_integer();
        let [predecessor, successor] =
            if is_integer || actual == 0.0 { [actual; 2] } else { arithmetic.get_adjacent_floats(actual) };
        // Without a margin, the floats adjacent to the nearest one are printed outside the interval.
        let is_outside = !has_margin && tolerance.is_real && expected.decimal_places().is_some();
        match (*low <= predecessor && successor <= *high, successor < *low || *high < predecessor) {
            (true, _) => Verdict::Accepted,
            (_, true) => Verdict::Rejected,
            _ if is_outside && tolerance.within.as_ref().is_none_or(Number::is_zero) => Verdict::Rejected,
            _ => Verdict::Marginal,
        }
    }

    fn get_bounds(&self, tolerance: &Tolerance, expected: &Number) -> &(Interval, [f64; 2]) {
        self.bounds.get_or_init(|| {
            let interval = tolerance.get_interval(expected);
            let doubles = [interval.low.to_f64(), interval.high.to_f64()];
            (interval, doubles)
        })
    }
}
