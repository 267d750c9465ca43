//! The tolerance rule for comparing an actual number with the expected one.
//!
//! `run`, the exports and the monitor accept exactly [`Tolerance::get_interval`], and the generator counts a fault as
//! detected only if the mutant's result is outside that interval.

use super::arithmetic::Arithmetic;
use super::model::Spec;
use super::types::Type;
use crate::base::number::Number;
use crate::lang::operator::{Op, Value};

/// One term of a rounding margin: `10^relative` times the expected magnitude, but at most `10^cap`.
#[derive(Debug, Clone, Copy)]
pub struct MarginTerm {
    pub relative: i32,
    pub cap: Option<i32>,
}

/// The first term allows for cancellation near zero. The cap of the second keeps 0.01 distinguishable up to 10^11.
const FLOAT64_MARGIN: &[MarginTerm] = &[
    MarginTerm { relative: -6, cap: Some(-9) },
    MarginTerm { relative: -12, cap: Some(-4) },
    MarginTerm { relative: PRINTING_EXPONENT, cap: None },
];
const FLOAT32_MARGIN: &[MarginTerm] =
    &[MarginTerm { relative: -3, cap: Some(-5) }, MarginTerm { relative: -6, cap: None }];
/// Bounds the relative error of a value that is printed with 15 significant digits.
const PRINTING_EXPONENT: i32 = -14;

/// The parameters that define the accepted interval of one result.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tolerance {
    pub arithmetic: Arithmetic,
    /// Only a real has a rounding margin.
    pub is_real: bool,
    /// The output's `within`.
    pub within: Option<Number>,
    /// The result's order of magnitude, at most 1. It scales the margin around zero.
    scale: Number,
}

/// A closed interval.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Interval {
    pub low: Number,
    pub high: Number,
}

impl Interval {
    pub fn contains(&self, value: &Number) -> bool {
        self.low <= *value && *value <= self.high
    }
}

impl Tolerance {
    /// `magnitude` estimates the largest absolute value of the result; zero if it is unknown.
    pub fn new(arithmetic: Arithmetic, ty: &Type, within: Option<Number>, magnitude: f64) -> Tolerance {
        let exponent = if magnitude > 0.0 && magnitude < 1.0 { magnitude.log10().ceil() as i32 } else { 0 };
        Tolerance { arithmetic, is_real: ty.is_real(), within, scale: Number::from_power_of_ten(exponent) }
    }

    /// The rounding margin is the largest of these terms. Integers, `within 0` and exact arithmetic have none.
    pub fn get_margin_terms(&self) -> &'static [MarginTerm] {
        match self.arithmetic {
            _ if !self.is_real || self.within.as_ref().is_some_and(Number::is_zero) => &[],
            Arithmetic::Exact => &[],
            Arithmetic::Float64 => FLOAT64_MARGIN,
            Arithmetic::Float32 => FLOAT32_MARGIN,
        }
    }

    /// Returns the allowed rounding error, in addition to `within`, for a result whose exact value is `expected`.
    pub fn get_margin(&self, expected: &Number) -> Number {
        let (terms, magnitude) = (self.get_margin_terms(), expected.abs());
        let scale_by = |value: &Number, exponent: i32| value * &Number::from_power_of_ten(exponent);
        let evaluate_term = |term: &MarginTerm| {
            let relative = scale_by(&magnitude, term.relative);
            term.cap.map_or(relative.clone(), |cap| relative.min(Number::from_power_of_ten(cap)))
        };
        match terms.first() {
            Some(&MarginTerm { cap: Some(cap), .. }) if expected.is_zero() => scale_by(&self.scale, cap),
            None if expected.decimal_places().is_none() => scale_by(&magnitude, PRINTING_EXPONENT),
            _ => terms.iter().map(evaluate_term).max().unwrap_or(Number::ZERO),
        }
    }

    /// Returns the accepted values for a result whose exact value is `expected`.
    pub fn get_interval(&self, expected: &Number) -> Interval {
        let radius = &self.get_margin(expected) + self.within.as_ref().unwrap_or(&Number::ZERO);
        let interval = Interval { low: expected - &radius, high: expected + &radius };
        match self.get_rounding_interval(expected) {
            Some(Interval { low, high }) => Interval { low: low.min(interval.low), high: high.max(interval.high) },
            None => interval,
        }
    }

    /// Returns the decimals that round to the float nearest to `expected`. Under `within 0`, that float is the best
    /// possible result, and it may be printed with any number of digits.
    fn get_rounding_interval(&self, expected: &Number) -> Option<Interval> {
        if !self.is_real || self.arithmetic == Arithmetic::Exact || !self.get_margin_terms().is_empty() {
            return None;
        }
        let nearest = Some(self.arithmetic.to_float(expected)).filter(|nearest| *nearest != 0.0)?;
        let center = Number::from_f64(nearest)?;
        let [low, high] = self
            .arithmetic
            .get_adjacent_floats(nearest)
            .map(|adjacent| Some(&center + &(&(&Number::from_f64(adjacent)? - &center) * &Number::ratio(49, 100))));
        Some(Interval { low: low?, high: high? })
    }

    /// Returns whether `actual` is within the rounding margin of `expected`, ignoring `within`.
    pub fn is_rounding_of(&self, expected: &Number, actual: &Number) -> bool {
        expected == actual || Tolerance { within: None, ..self.clone() }.accepts_value(expected, actual)
    }

    pub fn accepts_value(&self, expected: &Number, actual: &Number) -> bool {
        expected == actual || self.get_interval(expected).contains(actual)
    }
}

impl Spec {
    /// Returns the tolerance of each effect and output.
    pub(crate) fn get_tolerances(&self) -> Vec<Tolerance> {
        let magnitudes = self.estimate_magnitudes();
        let results = self.results.iter().map(|&result| &self[result]);
        results
            .map(|result| {
                let ty = result.declared_type.as_ref().map_or(&self[result.root].ty, |declared| &declared.ty);
                Tolerance::new(self.arithmetic, ty, result.tolerance.clone(), magnitudes[result.root.index()])
            })
            .collect()
    }

    /// Estimates each node's largest absolute value from literals and ranges. An unbounded variable counts as 1.
    pub(crate) fn estimate_magnitudes(&self) -> Vec<f64> {
        let mut magnitudes: Vec<f64> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let get_operand = |index: usize| magnitudes[node.operands[index].index()];
            magnitudes.push(match &node.op {
                Op::Literal(Value::Number(number)) => number.to_f64().abs(),
                Op::Variable(variable) if node.ty.is_number() => {
                    let ty = &self[*variable].ty;
                    let bounds = ty
                        .get_domain()
                        .low
                        .iter()
                        .zip(&ty.get_domain().high)
                        .flat_map(|(low, high)| [&low.value, &high.value]);
                    bounds
                        .chain(&ty.get_domain().allowed_values)
                        .map(|value| value.to_f64().abs())
                        .reduce(f64::max)
                        .unwrap_or(1.0)
                }
                Op::Multiply => get_operand(0) * get_operand(1),
                Op::Divide => get_operand(0) / get_operand(1),
                Op::Count | Op::Floor | Op::Ceil | Op::FloorDivide | Op::Quot => 1.0,
                _ if node.ty.is_number() => (0..node.operands.len()).map(get_operand).fold(0.0, f64::max),
                _ => 0.0,
            });
        }
        magnitudes
    }
}

#[cfg(test)]
mod tests {
    use super::{Arithmetic, Number, Tolerance, Type};

    #[test]
    fn the_margin_accepts_rounding_errors_and_rejects_larger_errors() {
        use Arithmetic::{Exact, Float32, Float64};
        for (arithmetic, within, expected, accepted, rejected) in [
            (Float64, None, "0.3", "0.30000000000000004", "0.300000002"),
            (Float64, None, "55000000000.25", "55000000000.25001", "55000000000.26"),
            (Float64, None, "0.000000000002", "0.0000000000020000001", "0.000000000003"),
            (Float64, None, "0", "0.0000000001", "0.00000001"),
            (Float64, Some("0"), "0.3", "0.29999999999999999", "0.30000000000000004"),
            (Float64, Some("0.5"), "10", "10.5000000001", "10.50001"),
            (Float32, None, "0.1", "0.10000000149011612", "0.1001"),
            (Float32, Some("0"), "0.1", "0.10000000149011612", "0.10000001"),
            (Exact, None, "435", "435.000", "434.99999999999994"),
        ] {
            let parse = |text: &str| text.parse::<Number>().unwrap();
            let tolerance = Tolerance::new(arithmetic, &Type::REAL, within.map(parse), 1.0);
            assert!(tolerance.accepts_value(&parse(expected), &parse(accepted)), "{arithmetic} {accepted}");
            assert!(!tolerance.accepts_value(&parse(expected), &parse(rejected)), "{arithmetic} {rejected}");
        }
    }

    #[test]
    fn a_non_terminating_value_is_compared_to_fifteen_digits() {
        for (arithmetic, within) in [(Arithmetic::Exact, None), (Arithmetic::Float64, Some(Number::ZERO))] {
            let tolerance = Tolerance::new(arithmetic, &Type::REAL, within, 1.0);
            let accepts = |text: &str| tolerance.accepts_value(&Number::ratio(1, 3), &text.parse().unwrap());
            assert!(accepts("0.3333333333333333") && accepts("0.333333333333333") && !accepts("0.3333333333333"));
        }
    }
}
