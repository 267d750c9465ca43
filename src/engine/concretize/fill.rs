//! Fill values that distinguish operands: where the goals leave a numeric input free, it gets a round value that is not
//! zero, not that of another input, and not the same in each test.

use rustc_hash::FxHashSet;

use super::config::{FILL_ATTEMPTS, MIN_FILL_VALUES, UNBOUNDED_FILL_RANGE};
use crate::base::number::Number;
use crate::engine::encode::SymbolicSpec;
use crate::lang::spec::{DeclaredType, Value};
use crate::smt::local_search::LocalSearchSolver;

pub struct FillValues {
    /// For each input, the values in spec units; empty for an input that keeps its default.
    candidates: Vec<Vec<Number>>,
}

/// Returns the multiples in the range of the largest power of ten that gives enough of them.
fn list_candidates(ty: &DeclaredType) -> Vec<Number> {
    let (domain, range) = (ty.get_domain(), Number::integer(UNBOUNDED_FILL_RANGE));
    if !ty.is_number() || ty.nominal.is_some() || !domain.allowed_values.is_empty() {
        return domain
            .allowed_values
            .iter()
            .filter(|value| ty.nominal.is_none() && !value.is_zero())
            .cloned()
            .collect();
    }
    let [low, high] = match [&domain.low, &domain.high].map(|bound| bound.as_ref().map(|bound| bound.value.clone())) {
        [Some(low), Some(high)] => [low, high],
        [Some(low), None] => [low.clone(), &low + &range],
        [None, Some(high)] => [&high - &range, high],
        [None, None] => [Number::ZERO, range],
    };
    if low >= high {
        return Vec::new();
    }
    let exponent = (&high - &low).divide_by(&MIN_FILL_VALUES.into()).get_decimal_exponent();
    let spacing = Number::from_power_of_ten(exponent);
    let spacing = ty.get_step().map_or(spacing.clone(), |step| &spacing.divide_by(&step).ceil() * &step);
    let multiples =
        std::iter::successors(Some(&low.divide_by(&spacing).ceil() * &spacing), |last| Some(last + &spacing));
    let is_valid = |value: &Number| !value.is_zero() && ty.contains_value(&Value::Number(value.clone()));
    multiples.take_while(|value| *value <= high).filter(is_valid).collect()
}

impl FillValues {
    pub fn new(circuit: &SymbolicSpec<'_>) -> FillValues {
        FillValues { candidates: circuit.spec.get_inputs().iter().map(|input| list_candidates(&input.ty)).collect() }
    }

    /// Assigns a fill value to each input whose goals admit one. Returns, for each input, whether it did.
    pub fn fill_inputs(
        &self,
        circuit: &SymbolicSpec<'_>,
        local_search: &mut LocalSearchSolver,
        test_index: usize,
    ) -> Vec<bool> {
        let (mut random, mut used) = (fastrand::Rng::with_seed(test_index as u64), FxHashSet::default());
        let inputs = self.candidates.iter().zip(&circuit.encodings);
        let filled = inputs.map(|(candidates, encoding)| {
            (0..FILL_ATTEMPTS.min(2 * candidates.len())).any(|attempt| {
                let value = &candidates[random.u32(..candidates.len() as u32) as usize];
                // Many inputs of one range cannot all differ, so later attempts accept a used value.
                (used.insert(value) || attempt >= FILL_ATTEMPTS / 2)
                    && local_search.try_assign_value(&circuit.terms, encoding.var, value.divide_by(&encoding.unit))
            })
        });
        filled.collect()
    }
}
