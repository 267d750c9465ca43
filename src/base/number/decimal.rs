//! Parsing and formatting of numbers in decimal notation.

use std::fmt;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::Zero;

use super::{Number, Repr, multiply_widening};

/// The maximum digit count of a parsed number, in notation without an exponent.
pub const MAX_DIGITS: usize = 10_000;
pub const MAX_EXPONENT: u32 = 1_000;
/// The significant digits that are printed for a non-terminating decimal.
const SIGNIFICANT_DIGITS: i32 = 15;

/// An error from parsing a [`Number`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NumberError {
    /// The text has invalid syntax.
    #[error("not a number")]
    Malformed,
    /// The digit count or the exponent exceeds its limit.
    #[error("a number may have at most {MAX_DIGITS} digits, and an exponent of at most {MAX_EXPONENT}")]
    TooLarge,
}

impl Number {
    /// Returns the number of fractional digits in the exact decimal form, or `None` for a non-terminating decimal such
    /// as 1/3.
    pub fn decimal_places(&self) -> Option<u32> {
        if self.is_integer() {
            return Some(0);
        }
        let rational = self.to_rational();
        let twos = rational.denom().trailing_zeros().unwrap_or(0);
        let (mut cofactor, mut fives) = (rational.denom() >> twos, 0);
        while (&cofactor % 5_u32).is_zero() {
            cofactor /= 5_u32;
            fives += 1;
        }
        (cofactor == BigInt::from(1)).then_some(fives.max(twos as u32))
    }

    /// Returns the decimal exponent of the leading digit: 2 for 345, -1 for 0.5, and 0 for zero.
    pub(crate) fn get_decimal_exponent(&self) -> i32 {
        if let Some(integer) = self.to_i64() {
            return integer.unsigned_abs().checked_ilog10().unwrap_or(0) as i32;
        }
        let absolute = self.abs().to_rational();
        let estimate = absolute.numer().to_string().len() as i32 - absolute.denom().to_string().len() as i32;
        if self.abs() < Number::from_power_of_ten(estimate) { estimate - 1 } else { estimate }
    }

    /// Returns the value that a suite stores: `self`, rounded to `SIGNIFICANT_DIGITS` if it is a non-terminating
    /// decimal.
    pub(crate) fn to_finite_decimal(&self) -> Number {
        match self.decimal_places() {
            Some(_) => self.clone(),
            None => self.round(SIGNIFICANT_DIGITS - 1 - self.get_decimal_exponent()),
        }
    }

    /// Returns whether the decimal form has more than `MAX_DIGITS` digits, so that parsing would reject it.
    pub(crate) fn exceeds_digit_limit(&self) -> bool {
        // Each bit of the numerator or denominator adds at most one digit.
        self.get_bit_length() >= MAX_DIGITS as u64 / 2
            && self.to_string().bytes().filter(u8::is_ascii_digit).count() > MAX_DIGITS
    }
}

/// Parses `-12`, `20_000`, `0.5`, `.5`, `5.` and `1.5e-3` without rounding.
impl std::str::FromStr for Number {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Number, NumberError> {
        if let Ok(integer) = text.parse::<i64>() {
            return Ok(Number::integer(integer));
        }
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (integer_part, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits: String = integer_part.chars().chain(fraction.chars()).filter(|&c| c != '_').collect();
        let is_digit_string = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        if !is_digit_string(&digits)
            || !is_digit_string(exponent.strip_prefix(['-', '+']).unwrap_or(exponent))
            || mantissa.starts_with('_')
        {
            return Err(NumberError::Malformed);
        }
        let exponent: i32 = exponent.parse().map_err(|_| NumberError::TooLarge)?;
        if digits.len() > MAX_DIGITS || exponent.unsigned_abs() > MAX_EXPONENT {
            return Err(NumberError::TooLarge);
        }
        let absolute: Number = match digits.parse::<i64>() {
            Ok(integer) => integer.into(),
            Err(_) => BigRational::from(digits.parse::<BigInt>().map_err(|_| NumberError::Malformed)?).into(),
        };
        let fraction_digits = fraction.bytes().filter(u8::is_ascii_digit).count() as i32;
        let absolute = &absolute * &Number::from_power_of_ten(exponent - fraction_digits);
        if absolute.exceeds_digit_limit() {
            return Err(NumberError::TooLarge);
        }
        Ok(if text.starts_with('-') { -&absolute } else { absolute })
    }
}

/// Formats a decimal without an exponent, rounded to 15 significant digits if it is non-terminating.
impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (digits, fraction_digits) = match self.0 {
            Repr::Small(n, 1) => return n.fmt(formatter),
            Repr::Small(n, d) if 1_000_000_000 % d == 0 => {
                (multiply_widening(n, 1_000_000_000 / d).abs().to_string(), 9)
            }
            _ => {
                let rounded = self.to_finite_decimal().abs();
                let fraction_digits = rounded.decimal_places().unwrap_or(0);
                let scaled = &rounded * &Number::from_power_of_ten(fraction_digits as i32);
                (scaled.to_rational().numer().to_string(), fraction_digits as usize)
            }
        };
        let padded = "0".repeat((fraction_digits + 1).saturating_sub(digits.len())) + &digits;
        let (integer_part, fraction) = padded.split_at(padded.len() - fraction_digits);
        let fraction = fraction.trim_end_matches('0');
        let sign = if self.is_negative() { "-" } else { "" };
        let point = if fraction.is_empty() { "" } else { "." };
        formatter.pad(&[sign, integer_part, point, fraction].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::{MAX_DIGITS, Number, NumberError};

    #[test]
    fn a_number_round_trips_exactly_if_it_is_within_the_digit_limit() {
        let max_digits = MAX_DIGITS as i32;
        for (exponent, exceeds_limit) in
            [(max_digits - 1, false), (max_digits, true), (1 - max_digits, false), (-max_digits, true)]
        {
            let number = Number::from_power_of_ten(exponent);
            assert_eq!(
                (number.exceeds_digit_limit(), number.to_string().parse::<Number>().is_err()),
                (exceeds_limit, exceeds_limit)
            );
        }
        assert_eq!(format!("{}e1", "9".repeat(MAX_DIGITS)).parse::<Number>(), Err(NumberError::TooLarge));
    }

    #[test]
    fn decimals_are_parsed_and_formatted_exactly() {
        for (text, expected) in [
            ("20_000", "20000"),
            ("-0.050", "-0.05"),
            ("1.5e-12", "0.0000000000015"),
            ("+.5", "0.5"),
            ("123456789012345678901234567890.5", "123456789012345678901234567890.5"),
            ("1E25", "10000000000000000000000000"),
        ] {
            assert_eq!(text.parse::<Number>().unwrap().to_string(), expected);
        }
        for text in ["", "-", ".", "1e", "0x10", "1,5", "_1", "--1", "1.2.3"] {
            assert_eq!(text.parse::<Number>(), Err(NumberError::Malformed), "{text}");
        }
        assert_eq!("1e99999999999".parse::<Number>(), Err(NumberError::TooLarge));
    }

    #[test]
    fn a_non_terminating_decimal_is_formatted_with_fifteen_digits() {
        assert_eq!(Number::ratio(2, 3).to_string(), "0.666666666666667");
        assert_eq!(Number::ratio(-1000, 7).to_string(), "-142.857142857143");
        assert_eq!(Number::ratio(1, 3000).to_string(), "0.000333333333333333");
    }
}
