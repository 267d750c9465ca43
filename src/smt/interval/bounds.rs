//! Interval arithmetic on doubles (Moore, 1966). Invariant: every result is rounded outward, so it contains the exact one.

use crate::base::number::Number;

/// A closed interval, empty if `low > high`. A Boolean is 0, 1 or both.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Interval {
    pub low: f64,
    pub high: f64,
}

/// Below this magnitude, doubles hold every integer and its neighbours exactly.
pub(super) const MAX_EXACT: f64 = (1_u64 << 52) as f64;

/// Zero times an unbounded end is zero, since that end stands for finite values.
#[inline]
fn multiply_ends(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

impl Interval {
    pub const ALL: Interval = Interval { low: f64::NEG_INFINITY, high: f64::INFINITY };
    pub const ZERO: Interval = Interval::from_point(0.0);
    pub const UNDECIDED: Interval = Interval { low: 0.0, high: 1.0 };

    pub const fn from_point(value: f64) -> Interval {
        Interval { low: value, high: value }
    }

    pub fn from_truth(truth: Option<bool>) -> Interval {
        truth.map_or(Interval::UNDECIDED, |truth| Interval::from_point(f64::from(u8::from(truth))))
    }

    pub fn from_number(number: &Number) -> Interval {
        match number.to_f64() {
            value if number.is_integer() && value.abs() < MAX_EXACT => Interval::from_point(value),
            value if value.is_nan() => Interval::ALL,
            value => Interval::from_point(value).widen(),
        }
    }

    pub fn at_most(high: f64) -> Interval {
        Interval { high, ..Interval::ALL }
    }

    pub fn at_least(low: f64) -> Interval {
        Interval { low, ..Interval::ALL }
    }

    #[inline]
    fn widen(self) -> Interval {
        Interval { low: self.low.next_down(), high: self.high.next_up() }
    }

    #[inline]
    pub fn get_truth(self) -> Option<bool> {
        self.is_point().then_some(self.low == 1.0)
    }

    #[inline]
    pub fn is_point(self) -> bool {
        self.low == self.high
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    #[inline]
    pub fn contains(self, other: Interval) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    #[inline]
    pub fn intersect(self, other: Interval) -> Interval {
        Interval { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    #[inline]
    pub fn join(self, other: Interval) -> Interval {
        Interval { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Returns the least interval that holds the same integers.
    #[inline]
    pub fn shrink_to_integers(self) -> Interval {
        Interval { low: self.low.ceil(), high: self.high.floor() }
    }

    #[inline]
    pub fn floor(self) -> Interval {
        Interval { low: self.low.floor(), high: self.high.floor() }
    }

    #[inline]
    pub fn add(self, other: Interval) -> Interval {
        Interval { low: self.low + other.low, high: self.high + other.high }.widen()
    }

    #[inline]
    pub fn subtract(self, other: Interval) -> Interval {
        self.add(Interval { low: -other.high, high: -other.low })
    }

    #[inline]
    pub fn multiply(self, other: Interval) -> Interval {
        let scale = |end: f64| {
            let (a, b) = (multiply_ends(self.low, end), multiply_ends(self.high, end));
            Interval { low: a.min(b), high: a.max(b) }
        };
        if other.is_point() { scale(other.low) } else { scale(other.low).join(scale(other.high)) }.widen()
    }

    /// Returns [`Interval::ALL`] if `divisor` holds zero.
    #[inline]
    pub fn divide(self, divisor: Interval) -> Interval {
        if divisor.contains(Interval::ZERO) {
            return Interval::ALL;
        }
        self.multiply(Interval { low: 1.0 / divisor.high, high: 1.0 / divisor.low }.widen())
    }

    /// Returns the floors of the quotients of two intervals of integers. It is exact where the ends are.
    pub fn divide_integers(self, divisor: Interval) -> Interval {
        let is_exact = [self.low, self.high, divisor.high].iter().all(|end| end.abs() < MAX_EXACT);
        if !is_exact || divisor.low < 1.0 {
            return self.divide(divisor).floor();
        }
        let divide =
            |end: f64| [divisor.low, divisor.high].map(|divisor| (end as i64).div_euclid(divisor as i64) as f64);
        let (lows, highs) = (divide(self.low), divide(self.high));
        Interval { low: lows[0].min(lows[1]), high: highs[0].max(highs[1]) }
    }
}
