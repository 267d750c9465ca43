//! Parallel-pattern simulation: evaluates goals on 64 tests at a time, with one bit of a word for each test.

use rayon::prelude::*;

use super::cone::Cone;
use super::literal::{Lit, TermId};
use super::store::{Term, TermStore};
use crate::base::number::Number;

const BLOCK_SIZE: usize = u64::BITS as usize;

pub struct Simulator<'a> {
    terms: &'a TermStore,
    goals: &'a [Lit],
    /// The cone of `goals`, in topological order.
    order: Vec<TermId>,
}

/// The goals that each test covers: for each block of 64 tests, one word per goal.
#[derive(Debug, Clone, Default)]
pub struct CoverageMatrix {
    blocks: Vec<Vec<u64>>,
}

impl<'a> Simulator<'a> {
    pub fn new(terms: &'a TermStore, goals: &'a [Lit]) -> Simulator<'a> {
        let mut order = Cone::default().extend(terms, goals.iter().map(|goal| goal.get_term())).to_vec();
        order.sort_unstable();
        Simulator { terms, goals, order }
    }

    /// Each of `tests` must assign every variable.
    pub fn simulate_tests(&self, tests: &[Vec<Number>]) -> CoverageMatrix {
        CoverageMatrix { blocks: tests.par_chunks(BLOCK_SIZE).map(|block| self.simulate_block(block)).collect() }
    }

    fn simulate_block(&self, tests: &[Vec<Number>]) -> Vec<u64> {
        // The word of a Boolean term has one bit per test. That of a numeric term is its offset in `numbers`.
        let mut words = vec![0_u64; self.terms.count_terms()];
        let mut numbers: Vec<Number> = Vec::new();
        let bit_range = 0..tests.len();
        let mask = u64::MAX >> (BLOCK_SIZE - tests.len());
        let get_word =
            |words: &[u64], lit: Lit| words[lit.get_term().index()] ^ if lit.is_positive() { 0 } else { mask };
        for &id in &self.order {
            let term = &self.terms[id];
            let get_offset = |operand: &TermId| words[operand.index()] as usize;
            words[id.index()] = match term {
                Term::True => mask,
                Term::BoolVar(var) => pack_bits(tests.iter().map(|test| !test[var.index()].is_zero())),
                Term::And(a, b) => get_word(&words, *a) & get_word(&words, *b),
                Term::Xor(a, b) => get_word(&words, *a) ^ get_word(&words, *b),
                Term::Compare(form, test, bound) => pack_bits(
                    numbers[get_offset(form)..][bit_range.clone()]
                        .iter()
                        .map(|number| test.is_satisfied_by(number.cmp(bound))),
                ),
                Term::ArithVar(_)
                | Term::Sum(_)
                | Term::Ite(..)
                | Term::Product(..)
                | Term::Div(..)
                | Term::FloorDiv(..) => {
                    for bit in bit_range.clone() {
                        let get_number = |operand: &TermId| &numbers[get_offset(operand) + bit];
                        numbers.push(match term {
                            Term::ArithVar(var) => tests[bit][var.index()].clone(),
                            Term::Sum(linear) => linear.evaluate_with(|addend| get_number(&addend).clone()),
                            Term::Ite(condition, a, b) => {
                                get_number(if get_word(&words, *condition) >> bit & 1 == 1 { a } else { b }).clone()
                            }
                            Term::Product(a, b) | Term::Div(a, b) | Term::FloorDiv(a, b) => {
                                term.apply_binary(get_number(a), get_number(b))
                            }
                            Term::True | Term::BoolVar(_) | Term::And(..) | Term::Xor(..) | Term::Compare(..) => {
                                unreachable!("the Boolean terms are matched above")
                            }
                        });
                    }
                    (numbers.len() - tests.len()) as u64
                }
            };
        }
        self.goals.iter().map(|&goal| get_word(&words, goal)).collect()
    }
}

fn pack_bits(truths: impl Iterator<Item = bool>) -> u64 {
    truths.enumerate().fold(0, |word, (bit, truth)| word | u64::from(truth) << bit)
}

impl CoverageMatrix {
    #[inline]
    pub fn is_covered(&self, test: usize, goal: usize) -> bool {
        self.blocks[test / BLOCK_SIZE][goal] >> (test % BLOCK_SIZE) & 1 == 1
    }

    /// Returns the indexes of the tests that cover `goal`, in ascending order.
    pub fn list_covering_tests(&self, goal: usize) -> impl Iterator<Item = usize> + '_ {
        self.blocks.iter().enumerate().flat_map(move |(block, words)| {
            let remaining = std::iter::successors(Some(words[goal]), |word| Some(word & word.wrapping_sub(1)));
            remaining.take_while(|&word| word != 0).map(move |word| block * BLOCK_SIZE + word.trailing_zeros() as usize)
        })
    }

    pub fn count_covering_tests(&self, goal: usize) -> u32 {
        self.blocks.iter().map(|words| words[goal].count_ones()).sum()
    }
}
