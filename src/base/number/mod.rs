//! Arbitrary-precision rationals, with an inline representation for an `i64` numerator and denominator.

mod big_rational;
mod decimal;

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};

pub use decimal::{MAX_DIGITS, MAX_EXPONENT, NumberError};

/// The bit limit for the value of a state variable: about 1,000 decimal digits.
const MAX_STATE_BITS: u64 = 3_300;

/// An exact rational number of any size.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Number(Repr);

/// Canonical: in lowest terms, and `Big` only if `Small` would overflow, so derived equality and hashing are correct.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Small(i64, i64),
    Big(Box<BigRational>),
}

impl Number {
    /// The number 0.
    pub const ZERO: Number = Number::integer(0);
    /// The number 1.
    pub const ONE: Number = Number::integer(1);

    /// Converts `value` exactly.
    pub const fn integer(value: i64) -> Number {
        Number(Repr::Small(value, 1))
    }

    /// Returns `numerator / denominator`. `denominator` must not be zero.
    pub fn ratio(numerator: i64, denominator: i64) -> Number {
        Number::from_i128_ratio(numerator.into(), denominator.into())
    }

    pub(crate) fn from_power_of_ten(exponent: i32) -> Number {
        match 10_i64.checked_pow(exponent.unsigned_abs()) {
            Some(power) if exponent >= 0 => Number::integer(power),
            Some(power) => Number(Repr::Small(1, power)),
            None => BigRational::from(BigInt::from(10)).pow(exponent).into(),
        }
    }

    fn from_i128_ratio(numerator: i128, denominator: i128) -> Number {
        match (i64::try_from(numerator), i64::try_from(denominator)) {
            (Ok(n), Ok(d)) if n != i64::MIN && d != i64::MIN => {
                let divisor = n.gcd(&d) * d.signum();
                Number(Repr::Small(n / divisor, d / divisor))
            }
            _ => BigRational::new(numerator.into(), denominator.into()).into(),
        }
    }

    pub(crate) fn to_rational(&self) -> BigRational {
        match &self.0 {
            Repr::Small(n, d) => BigRational::new_raw((*n).into(), (*d).into()),
            Repr::Big(big) => (**big).clone(),
        }
    }

    /// Returns the value if it is an integer in the range of `i64`.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Small(n, 1) => Some(n),
            _ => None,
        }
    }

    /// Converts `value` exactly; returns `None` for NaN and infinities.
    pub(crate) fn from_f64(value: f64) -> Option<Number> {
        BigRational::from_float(value).map(Number::from)
    }

    /// Returns the nearest `f64`.
    pub fn to_f64(&self) -> f64 {
        const MAX_EXACT_INTEGER: u64 = 1 << f64::MANTISSA_DIGITS;
        match self.0 {
            Repr::Small(n, d) if n.unsigned_abs() <= MAX_EXACT_INTEGER && d.unsigned_abs() <= MAX_EXACT_INTEGER => {
                n as f64 / d as f64
            }
            _ => self.to_rational().to_f64().unwrap_or(f64::NAN),
        }
    }

    /// Returns the larger bit length of the numerator and the denominator, and at least 64.
    pub(crate) fn get_bit_length(&self) -> u64 {
        match &self.0 {
            Repr::Small(..) => i64::BITS.into(),
            Repr::Big(big) => big.numer().bits().max(big.denom().bits()),
        }
    }

    /// Returns whether the value exceeds `MAX_STATE_BITS`, which stops simulation. Repeated squaring soon reaches it.
    pub(crate) fn exceeds_state_bit_limit(&self) -> bool {
        self.get_bit_length() > MAX_STATE_BITS
    }

    pub(crate) fn is_zero(&self) -> bool {
        matches!(self.0, Repr::Small(0, _))
    }

    pub(crate) fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Small(n, _) => *n < 0,
            Repr::Big(big) => big.is_negative(),
        }
    }

    /// Returns whether the denominator is 1.
    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Repr::Small(_, d) => *d == 1,
            Repr::Big(big) => big.is_integer(),
        }
    }

    pub(crate) fn abs(&self) -> Number {
        if self.is_negative() { -self } else { self.clone() }
    }

    pub(crate) fn floor(&self) -> Number {
        match &self.0 {
            Repr::Small(n, d) => Number::integer(n.div_euclid(*d)),
            Repr::Big(big) => big.floor().into(),
        }
    }

    pub(crate) fn ceil(&self) -> Number {
        -&(-self).floor()
    }

    pub(crate) fn trunc(&self) -> Number {
        if self.is_negative() { self.ceil() } else { self.floor() }
    }

    /// Rounds to `decimal_places` fractional digits, with ties away from zero.
    pub(crate) fn round(&self, decimal_places: i32) -> Number {
        let scaled = &self.abs() * &Number::from_power_of_ten(decimal_places);
        let absolute = &(&scaled + &Number::ratio(1, 2)).floor() * &Number::from_power_of_ten(-decimal_places);
        if self.is_negative() { -&absolute } else { absolute }
    }

    /// Returns `None` if `divisor` is zero.
    pub(crate) fn checked_div(&self, divisor: &Number) -> Option<Number> {
        (!divisor.is_zero()).then(|| match (&self.0, &divisor.0) {
            (&Repr::Small(a, b), &Repr::Small(c, d)) => {
                Number::from_i128_ratio(multiply_widening(a, d), multiply_widening(b, c))
            }
            _ => big_rational::mul(self.to_rational(), divisor.to_rational().recip()).into(),
        })
    }

    /// Divides by `divisor`, such as a step. Panics if it is zero.
    pub(crate) fn divide_by(&self, divisor: &Number) -> Number {
        self.checked_div(divisor).expect("the divisor is not zero")
    }

    /// Returns the largest rational of which `self` and `other` are integer multiples.
    pub(crate) fn compute_gcd(&self, other: &Number) -> Number {
        if let (Some(a), Some(b)) = (self.to_i64(), other.to_i64()) {
            return Number::from_i128_ratio(i128::from(a).gcd(&b.into()), 1);
        }
        let (a, b) = (self.to_rational(), other.to_rational());
        BigRational::new(a.numer().gcd(b.numer()), a.denom().lcm(b.denom())).into()
    }
}

fn multiply_widening(a: i64, b: i64) -> i128 {
    i128::from(a) * i128::from(b)
}

impl From<i64> for Number {
    fn from(value: i64) -> Number {
        Number::integer(value)
    }
}

impl From<BigRational> for Number {
    fn from(value: BigRational) -> Number {
        match (value.numer().to_i64(), value.denom().to_i64()) {
            (Some(n), Some(d)) => Number(Repr::Small(n, d)),
            _ => Number(Repr::Big(Box::new(value))),
        }
    }
}

macro_rules! arithmetic {
    ($trait:ident, $method:ident, $checked:ident, $numerator:expr) => {
        impl $trait for &Number {
            type Output = Number;

            #[inline]
            fn $method(self, other: &Number) -> Number {
                if let (Repr::Small(a, 1), Repr::Small(c, 1)) = (&self.0, &other.0)
                    && let Some(result) = i64::$checked(*a, *c)
                {
                    return Number::integer(result);
                }
                match (&self.0, &other.0) {
                    (&Repr::Small(a, b), &Repr::Small(c, d)) => {
                        Number::from_i128_ratio($numerator(a, b, c, d), multiply_widening(b, d))
                    }
                    _ => big_rational::$method(self.to_rational(), other.to_rational()).into(),
                }
            }
        }
    };
}

arithmetic!(Add, add, checked_add, |a, b, c, d| multiply_widening(a, d) + multiply_widening(c, b));
arithmetic!(Sub, sub, checked_sub, |a, b, c, d| multiply_widening(a, d) - multiply_widening(c, b));
arithmetic!(Mul, mul, checked_mul, |a, _, c, _| multiply_widening(a, c));

impl Neg for &Number {
    type Output = Number;

    fn neg(self) -> Number {
        &Number::ZERO - self
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Number) -> Ordering {
        match (&self.0, &other.0) {
            (&Repr::Small(a, b), &Repr::Small(c, d)) => multiply_widening(a, d).cmp(&multiply_widening(c, b)),
            _ => self.to_rational().cmp(&other.to_rational()),
        }
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.to_rational())
    }
}

#[cfg(test)]
mod tests {
    use super::{BigRational, Number};

    #[test]
    fn inline_arithmetic_agrees_with_big_rationals_at_the_i64_boundaries() {
        let boundary_values = [i64::MIN, i64::MIN + 1, -7, -1, 0, 1, 2, 10, 1 << 32, i64::MAX];
        let numbers: Vec<Number> = boundary_values
            .iter()
            .flat_map(|&n| boundary_values.iter().filter(|&&d| d != 0).map(move |&d| Number::ratio(n, d)))
            .collect();
        for a in &numbers {
            let x: BigRational = a.to_rational();
            assert_eq!(a.floor(), x.floor().into());
            assert_eq!(a.ceil(), x.ceil().into());
            assert_eq!(a.round(0), x.round().into());
            for b in &numbers {
                let y = b.to_rational();
                assert_eq!(a + b, (&x + &y).into());
                assert_eq!(a - b, (&x - &y).into());
                assert_eq!(a * b, (&x * &y).into());
                assert_eq!(a.cmp(b), x.cmp(&y));
                assert_eq!(a.checked_div(b), (!b.is_zero()).then(|| (&x / &y).into()));
            }
        }
    }
}
