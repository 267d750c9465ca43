//! Irredundant sum-of-products (ISOP) covers of truth tables (Minato 1992, after Morreale 1970).
//!
//! Invariant: each recursive call returns a function between its lower and upper bound, covered by prime implicants of
//! the upper bound, none of which is redundant.

/// The maximum variable count of a truth table.
pub const MAX_VARIABLES: usize = 16;

/// The truth tables of variables 0 to 5, which vary within one 64-bit word.
const VARIABLE_PATTERNS: [u64; 6] = [
    0xAAAA_AAAA_AAAA_AAAA,
    0xCCCC_CCCC_CCCC_CCCC,
    0xF0F0_F0F0_F0F0_F0F0,
    0xFF00_FF00_FF00_FF00,
    0xFFFF_0000_FFFF_0000,
    0xFFFF_FFFF_0000_0000,
];

/// A product term, as (variable index, polarity) pairs in ascending variable order.
pub type Cube = Vec<(usize, bool)>;

/// One bit per assignment. With fewer than six variables, the bit pattern repeats to fill one word.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TruthTable {
    words: smallvec::SmallVec<[u64; 2]>,
    variable_count: usize,
}

impl TruthTable {
    fn from_words(variable_count: usize, compute_word: impl Fn(usize) -> u64) -> TruthTable {
        TruthTable { words: (0..1 << variable_count.saturating_sub(6)).map(compute_word).collect(), variable_count }
    }

    pub fn from_constant(variable_count: usize, value: bool) -> TruthTable {
        TruthTable::from_words(variable_count, |_| if value { u64::MAX } else { 0 })
    }

    pub fn from_variable(variable_count: usize, variable_index: usize) -> TruthTable {
        TruthTable::from_words(variable_count, |index| match VARIABLE_PATTERNS.get(variable_index) {
            Some(&pattern) => pattern,
            None => 0_u64.wrapping_sub((index >> (variable_index - 6) & 1) as u64),
        })
    }

    pub fn zip_with(&self, other: &TruthTable, combine: impl Fn(u64, u64) -> u64) -> TruthTable {
        TruthTable::from_words(self.variable_count, |index| combine(self.words[index], other.words[index]))
    }

    pub fn with_polarity(&self, polarity: bool) -> TruthTable {
        self.zip_with(self, |word, _| if polarity { word } else { !word })
    }

    /// Returns an irredundant cover of prime implicants, or `None` if it has more than `max_cubes` cubes.
    pub fn compute_cover(&self, max_cubes: usize) -> Option<Vec<Cube>> {
        let mut cubes = Vec::new();
        compute_isop(self, self, &mut cubes, max_cubes).map(|_| cubes)
    }

    /// Returns the negative and the positive cofactor with respect to the last variable.
    fn get_cofactors(&self) -> [TruthTable; 2] {
        let last_variable = self.variable_count - 1;
        [0, 1].map(|polarity| {
            TruthTable::from_words(last_variable, |index| match VARIABLE_PATTERNS.get(last_variable) {
                Some(&pattern) => {
                    let low = self.words[0] >> (polarity << last_variable) & !pattern;
                    low | low << (1 << last_variable)
                }
                None => self.words[polarity * self.words.len() / 2 + index],
            })
        })
    }

    fn from_cofactors(cofactors: [TruthTable; 2]) -> TruthTable {
        let (last_variable, word_count) = (cofactors[0].variable_count, cofactors[0].words.len());
        TruthTable::from_words(last_variable + 1, |index| match VARIABLE_PATTERNS.get(last_variable) {
            Some(&pattern) => cofactors[0].words[0] & !pattern | cofactors[1].words[0] & pattern,
            None => cofactors[index / word_count].words[index % word_count],
        })
    }
}

/// Appends to `cubes` a cover of a function between `lower` and `upper`, and returns that function. Returns `None` if
/// `cubes` exceeds `max_cubes`.
fn compute_isop(lower: &TruthTable, upper: &TruthTable, cubes: &mut Vec<Cube>, max_cubes: usize) -> Option<TruthTable> {
    if lower.words.iter().all(|&word| word == 0) {
        return Some(lower.clone());
    }
    if upper.words.iter().all(|&word| word == u64::MAX) {
        cubes.push(Cube::new());
        return (cubes.len() <= max_cubes).then(|| upper.clone());
    }
    let (last_variable, lower_cofactors, upper_cofactors) =
        (lower.variable_count - 1, lower.get_cofactors(), upper.get_cofactors());
    let and_not = |a: u64, b: u64| a & !b;
    let mut cover_cofactor = |polarity: usize| {
        let start = cubes.len();
        let sum = compute_isop(
            &lower_cofactors[polarity].zip_with(&upper_cofactors[1 - polarity], and_not),
            &upper_cofactors[polarity],
            cubes,
            max_cubes,
        )?;
        cubes[start..].iter_mut().for_each(|cube| cube.push((last_variable, polarity == 1)));
        Some(sum)
    };
    let sums = [cover_cofactor(0)?, cover_cofactor(1)?];
    let uncovered = lower_cofactors[0]
        .zip_with(&sums[0], and_not)
        .zip_with(&lower_cofactors[1].zip_with(&sums[1], and_not), |a, b| a | b);
    let shared =
        compute_isop(&uncovered, &upper_cofactors[0].zip_with(&upper_cofactors[1], |a, b| a & b), cubes, max_cubes)?;
    Some(TruthTable::from_cofactors(sums.map(|sum| sum.zip_with(&shared, |a, b| a | b))))
}

#[cfg(test)]
mod tests {
    use super::{Cube, TruthTable};
    use crate::test_support::seeds::get_seeds;

    #[test]
    fn a_cover_is_exact_prime_and_irredundant() {
        for seed in get_seeds(10) {
            let mut random = fastrand::Rng::with_seed(seed);
            let variable_count = [1, 2, 3, 3, 4, 4, 5, 6, 7, 8][seed as usize % 10];
            let values: Vec<bool> = (0..1 << variable_count).map(|_| random.bool()).collect();
            let compute_word = |index: usize| {
                (0..64).fold(0, |compute_word, bit| {
                    compute_word | u64::from(values[(index * 64 + bit) % values.len()]) << bit
                })
            };
            let cubes = TruthTable::from_words(variable_count, compute_word).compute_cover(usize::MAX).unwrap();
            let is_exact = |cubes: &[Cube]| {
                let evaluate_cover = |assignment: usize| {
                    cubes.iter().any(|cube| {
                        cube.iter().all(|&(variable, polarity)| (assignment >> variable & 1 == 1) == polarity)
                    })
                };
                (0..values.len()).all(|assignment| evaluate_cover(assignment) == values[assignment])
            };
            assert!(is_exact(&cubes));
            for (index, cube) in cubes.iter().enumerate() {
                let mut without_cube = cubes.clone();
                without_cube.remove(index);
                assert!(!is_exact(&without_cube));
                for literal in 0..cube.len() {
                    let mut without_literal = cubes.clone();
                    without_literal[index].remove(literal);
                    assert!(!is_exact(&without_literal));
                }
            }
        }
    }
}
