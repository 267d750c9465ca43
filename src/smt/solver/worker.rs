//! The worker thread that owns a Z3 context. It solves incrementally, with an activation literal for each assumption.

use std::sync::mpsc::{Receiver, Sender};
use std::time::Instant;

use rustc_hash::FxHashMap;
use z3::SatResult;
use z3::ast::Bool;

use super::bitvector::BitVectorQuery;
use super::check::{CheckResult, build_params, check_with_new_solver, read_result};
use super::decimal;
use super::limits::QueryLimit;
use super::quantified::ForAll;
use super::query::{Answer, Query};
use super::system::{TraceQuery, Z3System};
use super::translate::Translator;
use crate::smt::term::{Lit, TermId, TransitionSystem};

pub(super) enum QueryKind {
    /// Satisfiability of the conjunction of the literals.
    Conjunction,
    /// The same conjunction, encoded in QF_BV.
    BitVector(BitVectorQuery),
    /// The same conjunction, with one literal universally quantified.
    ForAll(ForAll),
    /// Reachability in a transition system.
    Trace { system: TransitionSystem, vars: Vec<TermId>, trace_query: TraceQuery },
}

struct Worker {
    translator: Translator,
    solver: z3::Solver,
    /// For each literal queried since the last reset, a Boolean constant that implies it.
    activation_lits: FxHashMap<Lit, Bool>,
    limit: Option<QueryLimit>,
}

pub(super) fn serve_queries(queries: &Receiver<(QueryKind, Query)>, answers: &Sender<Answer>) {
    let solver = z3::Solver::new();
    solver.push();
    let mut worker =
        Worker { translator: Translator::default(), solver, activation_lits: FxHashMap::default(), limit: None };
    while let Ok((kind, query)) = queries.recv()
        && answers.send(worker.answer_query(&kind, &query)).is_ok()
    {}
}

impl Worker {
    fn answer_query(&mut self, kind: &QueryKind, query: &Query) -> Answer {
        let deadline = Instant::now() + query.limit.timeout;
        for (id, term, sort) in &query.terms {
            self.translator.add_term(*id, term, *sort);
        }
        if query.needs_reset {
            self.reset_assertions();
        }
        if let QueryKind::BitVector(bit_vector_query) = kind {
            return bit_vector_query.answer_query(query);
        }
        if let QueryKind::ForAll(formula) = kind {
            return formula.answer_query(&self.translator, query);
        }
        if let QueryKind::Trace { system, vars, trace_query } = kind {
            return Z3System::new(&self.translator, system, vars, query.limit).answer_query(*trace_query);
        }
        if self.limit.replace(query.limit) != Some(query.limit) {
            // The other half of the limit is for a retry in a new solver.
            self.solver.set_params(&build_params(QueryLimit {
                rlimit: query.limit.rlimit.div_ceil(2),
                timeout: query.limit.timeout / 2,
            }));
        }
        let activation_lits: Vec<Bool> = query.lits.iter().map(|&lit| self.get_activation_lit(lit)).collect();
        let result = match self.solver.check_assumptions(&activation_lits) {
            SatResult::Unsat => {
                let core: rustc_hash::FxHashSet<Bool> = self.solver.get_unsat_core().into_iter().collect();
                let core_lits =
                    query.lits.iter().zip(&activation_lits).filter(|(_, activation_lit)| core.contains(activation_lit));
                return Answer::Unsat(core_lits.map(|(lit, _)| *lit).collect());
            }
            SatResult::Sat => read_result(&self.solver, SatResult::Sat),
            SatResult::Unknown => {
                // The state of an interrupted solver is unreliable, so replace it.
                (self.solver, self.limit) = (z3::Solver::new(), None);
                self.solver.push();
                self.activation_lits.clear();
                check_with_new_solver(&self.translator, query, &[], deadline)
            }
        };
        match result {
            CheckResult::Sat(model) => decimal::find_decimal_model(&self.translator, query, model, deadline),
            CheckResult::Unsat => Answer::Unsat(query.lits.clone()),
            CheckResult::Unknown(reason) => Answer::Unknown(reason),
        }
    }

    fn reset_assertions(&mut self) {
        if self.activation_lits.is_empty() {
            return;
        }
        self.solver.pop(1);
        self.solver.push();
        self.activation_lits.clear();
    }

    fn get_activation_lit(&mut self, lit: Lit) -> Bool {
        let create = || {
            let activation_lit = Bool::new_const(format!("s{}", lit.to_index()));
            self.solver.assert(activation_lit.implies(self.translator.get_lit(lit)));
            activation_lit
        };
        self.activation_lits.entry(lit).or_insert_with(create).clone()
    }
}
