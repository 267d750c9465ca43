//! Addition and multiplication of big rationals (Knuth, TAOCP volume 2, 4.5.1). Invariant: operands and results are in
//! lowest terms.
//!
//! `BigRational` reduces each result with a binary GCD, which is quadratic even if one operand is small, and dominates
//! the simulation of a state variable that is scaled at each step. Euclid's algorithm is linear in that case.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, Zero};

fn compute_gcd(a: &BigInt, b: &BigInt) -> BigInt {
    let (mut a, mut b) = (a.abs(), b.abs());
    while !b.is_zero() {
        a %= &b;
        std::mem::swap(&mut a, &mut b);
    }
    a
}

pub(super) fn add(x: BigRational, y: BigRational) -> BigRational {
    let ((a, b), (c, d)) = (x.into_raw(), y.into_raw());
    let denominator_gcd = compute_gcd(&b, &d);
    let reduced_b = b / &denominator_gcd;
    let sum = a * (&d / &denominator_gcd) + c * &reduced_b;
    let sum_gcd = compute_gcd(&sum, &denominator_gcd);
    BigRational::new_raw(sum / &sum_gcd, reduced_b * (d / sum_gcd))
}

pub(super) fn sub(x: BigRational, y: BigRational) -> BigRational {
    add(x, -y)
}

pub(super) fn mul(x: BigRational, y: BigRational) -> BigRational {
    let ((a, b), (c, d)) = (x.into_raw(), y.into_raw());
    let (gcd_ad, gcd_cb) = (compute_gcd(&a, &d), compute_gcd(&c, &b));
    BigRational::new_raw((a / &gcd_ad) * (c / &gcd_cb), (b / gcd_cb) * (d / gcd_ad))
}

#[cfg(test)]
mod tests {
    use super::{BigRational, add, mul, sub};
    use crate::test_support::seeds::get_seeds;

    #[test]
    fn results_equal_those_of_num_rational_in_lowest_terms() {
        for mut random in get_seeds(300).map(fastrand::Rng::with_seed) {
            let mut generate_rational = || {
                let factor_count = random.usize(..60);
                let mut generate_factor = || BigRational::new(random.i32(-200..200).into(), random.i32(1..40).into());
                (0..factor_count).map(|_| generate_factor()).product::<BigRational>()
            };
            let (x, second) = (generate_rational(), generate_rational());
            for y in [second, x.clone()] {
                assert_eq!(add(x.clone(), y.clone()).into_raw(), (&x + &y).into_raw());
                assert_eq!(sub(x.clone(), y.clone()).into_raw(), (&x - &y).into_raw());
                assert_eq!(mul(x.clone(), y.clone()).into_raw(), (&x * &y).into_raw());
            }
        }
    }
}
