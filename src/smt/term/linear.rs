//! Linear forms: a constant plus a weighted sum of terms.

use smallvec::SmallVec;

use super::literal::TermId;
use crate::base::number::Number;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Linear {
    /// Pairs of term and coefficient, sorted by term ID. No coefficient is zero.
    pub addends: SmallVec<[(TermId, Number); 1]>,
    pub constant: Number,
}

impl Linear {
    pub fn from_constant(constant: Number) -> Linear {
        Linear { addends: SmallVec::new(), constant }
    }

    pub fn from_term(term: TermId) -> Linear {
        Linear { addends: smallvec::smallvec![(term, Number::ONE)], constant: Number::ZERO }
    }

    pub fn as_constant(&self) -> Option<&Number> {
        self.addends.is_empty().then_some(&self.constant)
    }

    pub fn scale_by(&self, factor: &Number) -> Linear {
        let addends =
            self.addends.iter().filter(|_| !factor.is_zero()).map(|(term, coefficient)| (*term, coefficient * factor));
        Linear { addends: addends.collect(), constant: &self.constant * factor }
    }

    pub fn to_negated(&self) -> Linear {
        self.scale_by(&Number::integer(-1))
    }

    pub fn add_form(&self, other: &Linear) -> Linear {
        Linear::from_sum([self, other])
    }

    pub fn subtract_form(&self, other: &Linear) -> Linear {
        self.add_form(&other.to_negated())
    }

    pub fn from_sum<'a>(forms: impl IntoIterator<Item = &'a Linear>) -> Linear {
        let mut sum = Linear::from_constant(Number::ZERO);
        for form in forms {
            sum.addends.extend(form.addends.iter().cloned());
            sum.constant = &sum.constant + &form.constant;
        }
        sum.addends.sort_by_key(|(term, _)| *term);
        sum.addends.dedup_by(|later, earlier| {
            let is_same_term = later.0 == earlier.0;
            if is_same_term {
                earlier.1 = &earlier.1 + &later.1;
            }
            is_same_term
        });
        sum.addends.retain(|(_, coefficient)| !coefficient.is_zero());
        sum
    }

    /// Returns the greatest common divisor of the coefficients, which is 0 for a constant form.
    pub fn compute_gcd(&self) -> Number {
        match &self.addends[..] {
            [(_, coefficient)] => coefficient.abs(),
            addends => addends.iter().fold(Number::ZERO, |gcd, (_, coefficient)| gcd.compute_gcd(coefficient)),
        }
    }

    pub fn evaluate_with(&self, mut evaluate_term: impl FnMut(TermId) -> Number) -> Number {
        self.addends
            .iter()
            .fold(self.constant.clone(), |sum, (term, coefficient)| &sum + &(coefficient * &evaluate_term(*term)))
    }
}
