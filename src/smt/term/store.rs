//! The term arena, with structural hashing of the Boolean connectives (Kuehlmann et al., 2002). Invariant: an operand
//! has a lower ID than each term that uses it.

use std::cmp::Ordering;
use std::ops::{Index, Not};

use rustc_hash::FxHashMap;

use super::linear::Linear;
use super::literal::{Lit, TermId, Var};
use crate::base::number::Number;

/// The comparison operator of an arithmetic atom.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CmpOp {
    Le,
    /// Real-sorted terms only: on integers, `<` is normalized to `Le`.
    Lt,
    Eq,
}

impl CmpOp {
    #[inline]
    pub fn is_satisfied_by(self, order: Ordering) -> bool {
        match self {
            CmpOp::Le => order.is_le(),
            CmpOp::Lt => order.is_lt(),
            CmpOp::Eq => order.is_eq(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Term {
    True,
    BoolVar(Var),
    And(Lit, Lit),
    Xor(Lit, Lit),
    /// An atom. Its linear form has no constant, coprime integer coefficients and a positive leading coefficient.
    Compare(TermId, CmpOp, Number),
    ArithVar(Var),
    Sum(Box<Linear>),
    Ite(Lit, TermId, TermId),
    Product(TermId, TermId),
    /// Real division. Division by zero yields zero.
    Div(TermId, TermId),
    /// The floor of `Div`.
    FloorDiv(TermId, TermId),
}

impl Term {
    #[inline]
    pub fn for_each_operand(&self, mut visit: impl FnMut(TermId)) {
        match self {
            Term::True | Term::BoolVar(_) | Term::ArithVar(_) => {}
            Term::And(a, b) | Term::Xor(a, b) => [a.get_term(), b.get_term()].into_iter().for_each(visit),
            Term::Compare(form, ..) => visit(*form),
            Term::Sum(linear) => linear.addends.iter().for_each(|(part, _)| visit(*part)),
            Term::Ite(condition, a, b) => [condition.get_term(), *a, *b].into_iter().for_each(visit),
            Term::Product(a, b) | Term::Div(a, b) | Term::FloorDiv(a, b) => [*a, *b].into_iter().for_each(visit),
        }
    }

    /// Returns the term with `map_operand` applied to each numeric operand. Boolean operands are unchanged.
    pub(super) fn map_numeric_operands(&self, mut map_operand: impl FnMut(TermId) -> TermId) -> Term {
        match *self {
            Term::True | Term::BoolVar(_) | Term::ArithVar(_) | Term::And(..) | Term::Xor(..) => self.clone(),
            Term::Compare(form, op, ref bound) => Term::Compare(map_operand(form), op, bound.clone()),
            Term::Ite(condition, a, b) => Term::Ite(condition, map_operand(a), map_operand(b)),
            Term::Product(a, b) => Term::Product(map_operand(a), map_operand(b)),
            Term::Div(a, b) => Term::Div(map_operand(a), map_operand(b)),
            Term::FloorDiv(a, b) => Term::FloorDiv(map_operand(a), map_operand(b)),
            Term::Sum(ref sum) => {
                let parts =
                    sum.addends.iter().map(|(part, coefficient)| (map_operand(*part), coefficient.clone())).collect();
                Term::Sum(Box::new(Linear { addends: parts, constant: sum.constant.clone() }))
            }
        }
    }

    pub fn as_var(&self) -> Option<Var> {
        match self {
            Term::BoolVar(var) | Term::ArithVar(var) => Some(*var),
            _ => None,
        }
    }
}

/// The SMT sort of a term.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Bool,
    /// A number that is an integer in every model.
    Int,
    Real,
}

impl Sort {
    pub fn from_integrality(is_integer: bool) -> Sort {
        if is_integer { Sort::Int } else { Sort::Real }
    }
}

#[derive(Debug, Clone)]
pub struct TermStore {
    nodes: Vec<Term>,
    sorts: Vec<Sort>,
    vars: Vec<TermId>,
    /// Most terms are `And` nodes, so they have a separate hash table with small keys.
    and_table: FxHashMap<(Lit, Lit), TermId>,
    term_table: FxHashMap<Term, TermId>,
    has_nonlinear_term: bool,
}

impl Default for TermStore {
    fn default() -> TermStore {
        let (and_table, term_table) = Default::default();
        TermStore {
            nodes: vec![Term::True],
            sorts: vec![Sort::Bool],
            vars: Vec::new(),
            and_table,
            term_table,
            has_nonlinear_term: false,
        }
    }
}

impl Index<TermId> for TermStore {
    type Output = Term;

    #[inline]
    fn index(&self, id: TermId) -> &Term {
        &self.nodes[id.index()]
    }
}

impl TermStore {
    pub fn count_terms(&self) -> usize {
        self.nodes.len()
    }

    pub fn has_nonlinear_term(&self) -> bool {
        self.has_nonlinear_term
    }

    /// The term ID of each variable, indexed by `Var`.
    pub fn vars(&self) -> &[TermId] {
        &self.vars
    }

    #[inline]
    pub fn is_integer(&self, id: TermId) -> bool {
        self.get_sort(id) == Sort::Int
    }

    #[inline]
    pub fn get_sort(&self, id: TermId) -> Sort {
        self.sorts[id.index()]
    }

    pub fn new_bool_var(&mut self) -> Lit {
        Lit::from_term(self.new_var(Sort::Bool))
    }

    pub fn new_var(&mut self, sort: Sort) -> TermId {
        let term = if sort == Sort::Bool { Term::BoolVar } else { Term::ArithVar };
        let id = self.push_term(term(Var::new(self.vars.len())), sort);
        self.vars.push(id);
        id
    }

    fn push_term(&mut self, term: Term, sort: Sort) -> TermId {
        self.has_nonlinear_term |= term.is_nonlinear();
        self.nodes.push(term);
        self.sorts.push(sort);
        TermId::new(self.nodes.len() - 1)
    }

    pub(super) fn intern_term(&mut self, term: Term, sort: Sort) -> TermId {
        self.find_term(&term).unwrap_or_else(|| {
            let id = self.push_term(term.clone(), sort);
            self.term_table.insert(term, id);
            id
        })
    }

    /// Returns the ID of `term` if it is interned. Does not find `And` nodes.
    pub fn find_term(&self, term: &Term) -> Option<TermId> {
        self.term_table.get(term).copied()
    }

    pub fn make_and(&mut self, a: Lit, b: Lit) -> Lit {
        let (a, b) = (a.min(b), a.max(b));
        if a == Lit::FALSE || a == !b {
            return Lit::FALSE;
        }
        if a == Lit::TRUE || a == b {
            return b;
        }
        let next_id = TermId::new(self.nodes.len());
        let id = *self.and_table.entry((a, b)).or_insert(next_id);
        Lit::from_term(if id == next_id { self.push_term(Term::And(a, b), Sort::Bool) } else { id })
    }

    pub fn make_or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.make_and(!a, !b)
    }

    pub fn make_conjunction(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        lits.into_iter().fold(Lit::TRUE, |conjunction, lit| self.make_and(conjunction, lit))
    }

    pub fn make_disjunction(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        !self.make_conjunction(lits.into_iter().map(Lit::not))
    }

    pub fn make_xor(&mut self, a: Lit, b: Lit) -> Lit {
        let has_equal_polarity = a.is_positive() == b.is_positive();
        let (a, b) = (Lit::from_term(a.get_term().min(b.get_term())), Lit::from_term(a.get_term().max(b.get_term())));
        let positive_xor = match self.find_differing_regions(a.get_term(), b.get_term()) {
            _ if a == b => Lit::FALSE,
            _ if a == Lit::TRUE => !b,
            Some((form, cuts, regions)) => {
                return self.encode_regions(form, &cuts, regions.map(|truth| truth == has_equal_polarity));
            }
            None => Lit::from_term(self.intern_term(Term::Xor(a, b), Sort::Bool)),
        };
        positive_xor.with_polarity(has_equal_polarity)
    }

    pub fn make_ite(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        match (then, otherwise) {
            _ if then == otherwise => then,
            (Lit::TRUE, _) => self.make_or(condition, otherwise),
            (_, Lit::TRUE) => self.make_or(!condition, then),
            _ => {
                let (a, b) = (self.make_and(condition, then), self.make_and(!condition, otherwise));
                self.make_or(a, b)
            }
        }
    }

    /// Returns the two operands of `lit` if it is a conjunction, and otherwise none.
    pub fn list_and_operands(&self, lit: Lit) -> impl Iterator<Item = Lit> + use<> {
        let operands = if let Term::And(a, b) = self[lit.get_term()] { Some([a, b]) } else { None };
        operands.filter(|_| lit.is_positive()).into_iter().flatten()
    }

    /// Flattens the nested positive `And` nodes of `lit` into its distinct conjuncts.
    pub fn list_conjuncts(&self, lit: Lit) -> Vec<Lit> {
        let (mut conjuncts, mut pending, mut visited) = (Vec::new(), vec![lit], rustc_hash::FxHashSet::default());
        while let Some(lit) = pending.pop() {
            match self[lit.get_term()] {
                _ if lit == Lit::TRUE || !visited.insert(lit) => {}
                Term::And(a, b) if lit.is_positive() => pending.extend([b, a]),
                _ => conjuncts.push(lit),
            }
        }
        conjuncts
    }
}
