//! Exists-forall queries: one block of universally quantified variables.

use z3::ast::{Ast, forall_const};
use z3::{SatResult, Solver, Tactic};

use super::check::build_params;
use super::decimal::read_decimal_value;
use super::limits::QueryLimit;
use super::query::{Answer, Query, UNKNOWN_REASON};
use super::translate::{Translator, make_real};
use crate::base::number::Number;
use crate::smt::term::{CmpOp, Lit, Sort, Term, TermId};

/// The conjunction of the query's literals, in which the literal `body` is universally quantified over `bound`.
pub(super) struct ForAll {
    pub bound: Vec<TermId>,
    pub body: Lit,
}

impl ForAll {
    /// `query.terms` must contain every term of the query. A model assigns only the free variables.
    pub fn answer_query(&self, translator: &Translator, query: &Query) -> Answer {
        if self.is_refuted_over_reals(translator, query) {
            return Answer::Unsat(query.lits.clone());
        }
        let solver = Solver::new();
        let read_model = |model| {
            let free = query.vars.iter().filter(|(_, id)| !self.bound.contains(id));
            free.map(|&(var, id)| Some((var, read_decimal_value(&model, &translator.get_dynamic(id))?))).collect()
        };
        let answer = match self.check_with_solver(&solver, translator, query) {
            SatResult::Unsat => Some(Answer::Unsat(query.lits.clone())),
            SatResult::Sat => solver.get_model().and_then(read_model).map(Answer::Sat),
            SatResult::Unknown => None,
        };
        answer.unwrap_or_else(|| Answer::Unknown(UNKNOWN_REASON.to_owned()))
    }

    /// Z3 decides quantified nonlinear arithmetic only over the reals, and only without if-then-else terms. Relaxing
    /// the free integers to reals only adds models, so unsat for the relaxation implies unsat for the query.
    fn is_refuted_over_reals(&self, translator: &Translator, query: &Query) -> bool {
        let is_nonlinear = query.terms.iter().any(|(_, term, _)| matches!(term, Term::Product(..) | Term::Div(..)));
        if !is_nonlinear || self.bound.iter().any(|&id| translator.get_dynamic(id).as_int().is_some()) {
            return false;
        }
        let mut relaxed = Translator::default();
        query.terms.iter().for_each(|(id, term, _)| relaxed.add_term(*id, term, Sort::Real));
        let tactics = ["blast-term-ite", "simplify", "nlqsat"].map(Tactic::new);
        let tactic = tactics.iter().fold(Tactic::new("simplify"), |first, next| first.and_then(next));
        let solver = tactic.solver();
        // `x >= 0` on an integer is stored as `not x <= -1`, which would admit -0.5.
        for (id, term, _) in &query.terms {
            if let Term::Compare(form, CmpOp::Le, limit) = term
                && translator.get_dynamic(*form).as_int().is_some()
            {
                solver.assert(
                    relaxed.get_lit(Lit::from_term(*id))
                        | relaxed.get_real(*form).ge(make_real(&(&limit.floor() + &Number::ONE))),
                );
            }
        }
        self.check_with_solver(&solver, &relaxed, query) == SatResult::Unsat
    }

    /// Uses half of the query's limit, as there may be two attempts.
    fn check_with_solver(&self, solver: &Solver, translator: &Translator, query: &Query) -> SatResult {
        solver.set_params(&build_params(QueryLimit {
            rlimit: query.limit.rlimit.div_ceil(2),
            timeout: query.limit.timeout / 2,
        }));
        query.lits.iter().filter(|&&lit| lit != self.body).for_each(|&lit| solver.assert(translator.get_lit(lit)));
        let variables: Vec<_> = self.bound.iter().map(|&id| translator.get_dynamic(id)).collect();
        let references: Vec<&dyn Ast> = variables.iter().map(|variable| variable as &dyn Ast).collect();
        solver.assert(forall_const(&references, &[], &translator.get_lit(self.body)));
        solver.check()
    }
}
