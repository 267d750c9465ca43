//! QF_BV encoding of a query over bounded integers. Invariant: the bit width is large enough that no operation
//! overflows. Z3 then decides products and remainders on which its integer arithmetic returns unknown.

use rustc_hash::FxHashMap;
use z3::ast::{BV, Bool};
use z3::{SatResult, Solver};

use super::check::build_params;
use super::query::{Answer, Query, UNKNOWN_REASON};
use crate::base::number::Number;
use crate::smt::term::{CmpOp, Lit, Term, TermId, TermStore};

/// A query in which every numeric term is an integer that fits in an `i64`.
pub(super) struct BitVectorQuery {
    /// In topological order.
    terms: Vec<(TermId, Term)>,
    /// The minimum and maximum that the query's literals assert for each variable.
    ranges: FxHashMap<TermId, [i64; 2]>,
    /// The bit width, including the sign bit, that holds every intermediate value.
    width: u32,
}

impl BitVectorQuery {
    pub fn from_lits(terms: &TermStore, lits: &[Lit], cone: &[TermId]) -> Option<BitVectorQuery> {
        let (ranges, mut order) = (find_asserted_ranges(terms, lits), cone.to_vec());
        order.sort_unstable();
        let (mut magnitudes, mut max_magnitude) = (FxHashMap::<TermId, i64>::default(), 1);
        let get_magnitude = |number: &Number| number.to_i64()?.checked_abs();
        for &id in &order {
            let magnitude = match &terms[id] {
                Term::True | Term::BoolVar(_) | Term::And(..) | Term::Xor(..) => continue,
                Term::Compare(_, _, bound) => get_magnitude(bound)?,
                _ if !terms.is_integer(id) => return None,
                Term::ArithVar(_) => ranges
                    .get(&id)?
                    .iter()
                    .try_fold(0, |magnitude: i64, endpoint| Some(magnitude.max(endpoint.checked_abs()?)))?,
                Term::Sum(sum) => {
                    sum.addends.iter().try_fold(get_magnitude(&sum.constant)?, |magnitude, (addend, coefficient)| {
                        magnitude.checked_add(get_magnitude(coefficient)?.checked_mul(magnitudes[addend].max(1))?)
                    })?
                }
                Term::Ite(_, a, b) => magnitudes[a].max(magnitudes[b]),
                Term::Product(a, b) => magnitudes[a].checked_mul(magnitudes[b])?,
                // The encoding subtracts the remainder from the dividend, so that intermediate value must fit too.
                Term::FloorDiv(a, b) => {
                    max_magnitude = max_magnitude.max(magnitudes[a].checked_add(magnitudes[b])?);
                    magnitudes[a]
                }
                Term::Div(..) => return None,
            };
            magnitudes.insert(id, magnitude);
            max_magnitude = max_magnitude.max(magnitude);
        }
        let terms = order.into_iter().map(|id| (id, terms[id].clone())).collect();
        Some(BitVectorQuery { terms, ranges, width: max_magnitude.ilog2() + 2 })
    }

    pub fn answer_query(&self, query: &Query) -> Answer {
        let mut translator = BitVectorTranslator {
            width: self.width,
            booleans: FxHashMap::default(),
            bit_vectors: FxHashMap::default(),
        };
        self.terms.iter().for_each(|(id, term)| translator.add_term(*id, term, &self.ranges));
        let solver = Solver::new_for_logic("QF_BV").unwrap_or_default();
        solver.set_params(&build_params(query.limit));
        query.lits.iter().for_each(|&lit| solver.assert(translator.get_lit(lit)));
        let read_model = |model: z3::Model| {
            let read_value = |id: &TermId| match translator.bit_vectors.get(id) {
                Some(bit_vector) => model
                    .eval(bit_vector, true)?
                    .as_u64()
                    .map(|bits| (bits << (64 - self.width)).cast_signed() >> (64 - self.width)),
                None => model.eval(&translator.booleans[id], true)?.as_bool().map(i64::from),
            };
            query.vars.iter().map(|(var, id)| Some((*var, read_value(id)?.into()))).collect()
        };
        let answer = match solver.check() {
            SatResult::Unsat => Some(Answer::Unsat(query.lits.clone())),
            SatResult::Sat => solver.get_model().and_then(read_model).map(Answer::Sat),
            SatResult::Unknown => None,
        };
        answer.unwrap_or_else(|| Answer::Unknown(UNKNOWN_REASON.to_owned()))
    }
}

/// Returns the range of each term that top-level conjuncts of `lits` bound on both sides.
fn find_asserted_ranges(terms: &TermStore, lits: &[Lit]) -> FxHashMap<TermId, [i64; 2]> {
    let mut ranges = FxHashMap::<TermId, [i64; 2]>::default();
    for lit in lits.iter().flat_map(|&lit| terms.list_conjuncts(lit)) {
        let Term::Compare(form, op, bound) = &terms[lit.get_term()] else { continue };
        let Some(bound) = bound.to_i64() else { continue };
        let [low, high] = ranges.entry(*form).or_insert([i64::MIN, i64::MAX]);
        match (op, lit.is_positive()) {
            (CmpOp::Eq, true) => (*low, *high) = (bound.max(*low), bound.min(*high)),
            (CmpOp::Le, true) => *high = bound.min(*high),
            (CmpOp::Le, false) => *low = bound.saturating_add(1).max(*low),
            _ => {}
        }
    }
    ranges.retain(|_, [low, high]| *low > i64::MIN && *high < i64::MAX);
    ranges
}

struct BitVectorTranslator {
    width: u32,
    booleans: FxHashMap<TermId, Bool>,
    bit_vectors: FxHashMap<TermId, BV>,
}

impl BitVectorTranslator {
    fn get_lit(&self, lit: Lit) -> Bool {
        let truth = &self.booleans[&lit.get_term()];
        if lit.is_positive() { truth.clone() } else { truth.not() }
    }

    fn make_constant(&self, number: &Number) -> BV {
        BV::from_i64(number.to_i64().expect("the bit width covers every constant"), self.width)
    }

    fn add_term(&mut self, id: TermId, term: &Term, ranges: &FxHashMap<TermId, [i64; 2]>) {
        let truth = match term {
            Term::True => Bool::from_bool(true),
            Term::BoolVar(_) => Bool::fresh_const("flag"),
            Term::And(a, b) => self.get_lit(*a) & self.get_lit(*b),
            Term::Xor(a, b) => self.get_lit(*a) ^ self.get_lit(*b),
            Term::Compare(form, CmpOp::Eq, bound) => self.bit_vectors[form].eq(self.make_constant(bound)),
            Term::Compare(form, CmpOp::Le, bound) => self.bit_vectors[form].bvsle(self.make_constant(bound)),
            Term::Compare(form, CmpOp::Lt, bound) => self.bit_vectors[form].bvslt(self.make_constant(bound)),
            Term::ArithVar(_)
            | Term::Sum(_)
            | Term::Ite(..)
            | Term::Product(..)
            | Term::Div(..)
            | Term::FloorDiv(..) => return drop(self.bit_vectors.insert(id, self.translate_number(id, term, ranges))),
        };
        self.booleans.insert(id, truth);
    }

    fn translate_number(&self, id: TermId, term: &Term, ranges: &FxHashMap<TermId, [i64; 2]>) -> BV {
        let get_operand = |operand: &TermId| &self.bit_vectors[operand];
        match term {
            Term::Sum(sum) => {
                sum.addends.iter().fold(self.make_constant(&sum.constant), |total, (addend, coefficient)| {
                    let product = self.make_constant(&coefficient.abs()).bvmul(get_operand(addend));
                    if coefficient.is_negative() { total.bvsub(product) } else { total.bvadd(product) }
                })
            }
            Term::Ite(condition, a, b) => self.get_lit(*condition).ite(get_operand(a), get_operand(b)),
            Term::Product(a, b) => get_operand(a).bvmul(get_operand(b)),
            // `bvsmod` has the sign of the divisor, so the difference is exactly divisible.
            Term::FloorDiv(a, b) => {
                let zero = self.make_constant(&Number::ZERO);
                get_operand(b)
                    .eq(&zero)
                    .ite(&zero, &get_operand(a).bvsub(get_operand(a).bvsmod(get_operand(b))).bvsdiv(get_operand(b)))
            }
            Term::True | Term::BoolVar(_) | Term::And(..) | Term::Xor(..) | Term::Compare(..) | Term::Div(..) => {
                unreachable!("{term:?} is not integer-sorted")
            }
            // Use only the bits that the range needs. The query's literals exclude the remaining out-of-range values.
            Term::ArithVar(_) => {
                let [low, high] = ranges[&id];
                let bits = low.abs().max(high.abs()).max(1).ilog2() + 1;
                match low >= 0 {
                    true => BV::fresh_const("amount", bits).zero_ext(self.width - bits),
                    false => BV::fresh_const("amount", bits + 1).sign_ext(self.width - bits - 1),
                }
            }
        }
    }
}
