//! The `arithmetic` statement: how the program under test represents reals.

use std::fmt;

use crate::base::number::Number;

/// How the program under test computes reals. The spec itself is always evaluated exactly.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arithmetic {
    /// Decimals, fixed point or rationals.
    Exact,
    /// IEEE 754 binary64.
    #[default]
    Float64,
    /// IEEE 754 binary32.
    Float32,
}

impl Arithmetic {
    pub(crate) const ALL: [Arithmetic; 3] = [Arithmetic::Exact, Arithmetic::Float64, Arithmetic::Float32];

    pub(crate) fn get_name(self) -> &'static str {
        match self {
            Arithmetic::Exact => "exact",
            Arithmetic::Float64 => "float64",
            Arithmetic::Float32 => "float32",
        }
    }

    pub(crate) fn from_name(name: &str) -> Option<Arithmetic> {
        Arithmetic::ALL.into_iter().find(|arithmetic| arithmetic.get_name() == name)
    }

    /// Rounds to this format. Rounding a binary64 sum, product or quotient again gives the binary32 result.
    #[inline]
    pub(crate) fn round(self, value: f64) -> f64 {
        if self == Arithmetic::Float32 { f64::from(value as f32) } else { value }
    }

    #[inline]
    pub(crate) fn to_float(self, number: &Number) -> f64 {
        self.round(number.to_f64())
    }

    /// Returns the predecessor and the successor of `value` in this format.
    pub(crate) fn get_adjacent_floats(self, value: f64) -> [f64; 2] {
        match self {
            Arithmetic::Float32 => [(value as f32).next_down(), (value as f32).next_up()].map(f64::from),
            Arithmetic::Exact | Arithmetic::Float64 => [value.next_down(), value.next_up()],
        }
    }

    /// Returns the magnitude up to which every integer is exactly representable.
    pub(crate) fn get_max_safe_integer(self) -> f64 {
        let digits = if self == Arithmetic::Float32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
        (1_u64 << digits) as f64
    }
}

impl fmt::Display for Arithmetic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.get_name())
    }
}
