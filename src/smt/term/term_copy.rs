//! Self-composition (Barthe, D'Argenio and Rezk, 2004): a copy of every term over fresh variables, for queries that
//! relate two inputs.

use super::literal::{Lit, TermId};
use super::store::{Term, TermStore};

/// The ID of each term's copy, indexed by the original ID.
pub struct TermCopy(Vec<TermId>);

impl TermCopy {
    pub fn map_lit(&self, lit: Lit) -> Lit {
        Lit::from_term(self.0[lit.get_term().index()]).with_polarity(lit.is_positive())
    }
}

impl TermStore {
    /// Appends a copy of every term and variable. The copies have the order of the originals, which preserves their
    /// normal form.
    pub fn copy_all_terms(&mut self) -> TermCopy {
        let mut copies = TermCopy(Vec::with_capacity(self.count_terms()));
        for id in (0..self.count_terms()).map(TermId::new) {
            let (map_term, sort) = (|term: TermId| copies.0[term.index()], self.get_sort(id));
            let copy = match self[id].clone() {
                Term::True => id,
                Term::BoolVar(_) | Term::ArithVar(_) => self.new_var(sort),
                Term::And(a, b) => self.make_and(copies.map_lit(a), copies.map_lit(b)).get_term(),
                Term::Xor(a, b) => self.intern_term(Term::Xor(copies.map_lit(a), copies.map_lit(b)), sort),
                Term::Ite(condition, a, b) => {
                    self.intern_term(Term::Ite(copies.map_lit(condition), map_term(a), map_term(b)), sort)
                }
                term @ (Term::Compare(..) | Term::Sum(_) | Term::Product(..) | Term::Div(..) | Term::FloorDiv(..)) => {
                    self.intern_term(term.map_numeric_operands(map_term), sort)
                }
            };
            copies.0.push(copy);
        }
        copies
    }
}
