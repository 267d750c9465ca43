//! The Z3 interface. No other module uses the `z3` crate.
//!
//! Each [`Solver`] starts a worker thread with its own Z3 context at its first query. Its answers therefore depend only
//! on its own queries, and a worker that exceeds its timeout can be abandoned.

mod bitvector;
mod bmc;
mod chc;
mod check;
mod config;
mod decimal;
mod limits;
mod quantified;
mod query;
mod system;
mod translate;
mod worker;

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use bitvector::BitVectorQuery;
use config::{RESET_SIZE_FACTOR, RESET_SIZE_MARGIN, TIMEOUT_GRACE_PERIOD, WORKER_STACK_BYTES};
pub use limits::{QueryLimit, ResourceLimits, Usage};
pub use query::Answer;
use query::Query;
use system::TraceQuery;
use worker::QueryKind;

use crate::base::number::Number;
use crate::smt::term::{Cone, Lit, Term, TermId, TermStore, TransitionSystem, Var};

/// Returns the version of the linked Z3 library, such as `4.8.12`.
pub fn get_z3_version() -> String {
    z3::full_version().trim_start_matches("Z3 ").trim_end_matches(".0").to_owned()
}

type WorkerChannels = (Sender<(QueryKind, Query)>, Receiver<Answer>);

pub struct Solver {
    budget: ResourceLimits,
    worker: Option<WorkerChannels>,
    /// The terms that were sent to the worker.
    sent_terms: Cone,
    /// The terms asserted in Z3's incremental solver since its last reset. Its speed falls as they accumulate.
    loaded_terms: Cone,
    query_cone: Cone,
    /// The number of queries that returned unknown.
    unknown_count: u32,
}

impl Solver {
    pub fn new(budget: &ResourceLimits) -> Solver {
        let (sent_terms, loaded_terms, query_cone) = Default::default();
        Solver { budget: budget.clone(), worker: None, sent_terms, loaded_terms, query_cone, unknown_count: 0 }
    }

    /// Checks the satisfiability of the conjunction of `lits`. Between calls, `terms` may only be appended to.
    pub fn check_sat(&mut self, terms: &TermStore, lits: &[Lit]) -> Answer {
        self.query_cone.clear();
        let cone = self.query_cone.extend(terms, lits.iter().map(|lit| lit.get_term())).to_vec();
        let is_non_constant = |id: TermId| !matches!(&terms[id], Term::Sum(sum) if sum.addends.is_empty());
        let is_nonlinear =
            cone.iter().any(|&id| matches!(terms[id], Term::Product(_, operand) | Term::FloorDiv(_, operand) if is_non_constant(operand)));
        // Try bit vectors first for nonlinear queries, and as the fallback for linear ones.
        let mut answer = Answer::Unknown(String::new());
        for uses_bit_vectors in [is_nonlinear, !is_nonlinear] {
            let kind = if uses_bit_vectors {
                BitVectorQuery::from_lits(terms, lits, &cone).map(QueryKind::BitVector)
            } else {
                Some(QueryKind::Conjunction)
            };
            answer = kind.map_or(answer, |kind| self.solve_query(terms, lits, kind));
            if !matches!(answer, Answer::Unknown(_)) {
                break;
            }
        }
        answer
    }

    /// Checks the satisfiability of `assumptions` and `forall bound. body`. No assumption may use a variable of
    /// `bound`.
    pub fn check_for_all(&mut self, terms: &TermStore, assumptions: &[Lit], bound: &[Var], body: Lit) -> Answer {
        let bound = bound.iter().map(|var| terms.vars()[var.index()]).collect();
        self.reset_terms();
        self.solve_query(terms, &[assumptions, &[body]].concat(), QueryKind::ForAll(quantified::ForAll { bound, body }))
    }

    /// Returns whether Z3 found and validated an inductive invariant that excludes the target of `system`.
    pub fn prove_unreachable(&mut self, terms: &TermStore, system: &TransitionSystem) -> bool {
        matches!(self.solve_system(terms, system, TraceQuery { is_deadlock: false, max_steps: None }), Answer::Unsat(_))
    }

    /// Bounded model checking: returns the inputs of each step of a trace that reaches the target within `max_steps`.
    /// The caller must validate the trace.
    pub fn find_trace(
        &mut self,
        terms: &TermStore,
        system: &TransitionSystem,
        max_steps: usize,
    ) -> Option<Vec<Vec<Number>>> {
        self.solve_for_trace(terms, system, TraceQuery { is_deadlock: false, max_steps: Some(max_steps) })
    }

    /// Returns whether Z3 proved that, in every reachable state of `system`, some input satisfies the target.
    pub fn prove_deadlock_free(&mut self, terms: &TermStore, system: &TransitionSystem) -> bool {
        matches!(self.solve_system(terms, system, TraceQuery { is_deadlock: true, max_steps: None }), Answer::Unsat(_))
    }

    /// As [`Solver::find_trace`], for a trace whose last step starts in a state where no input satisfies the target.
    pub fn find_deadlock_trace(
        &mut self,
        terms: &TermStore,
        system: &TransitionSystem,
        max_steps: usize,
    ) -> Option<Vec<Vec<Number>>> {
        self.solve_for_trace(terms, system, TraceQuery { is_deadlock: true, max_steps: Some(max_steps) })
    }

    fn solve_for_trace(
        &mut self,
        terms: &TermStore,
        system: &TransitionSystem,
        trace_query: TraceQuery,
    ) -> Option<Vec<Vec<Number>>> {
        let Answer::Sat(values) = self.solve_system(terms, system, trace_query) else { return None };
        Some(
            values
                .chunks(system.input_count.max(1))
                .map(|step| step.iter().map(|(_, value)| value.clone()).collect())
                .collect(),
        )
    }

    /// Clears the record of sent terms, so that the solver can be used with another `TermStore`.
    pub fn reset_terms(&mut self) {
        self.sent_terms.clear();
        self.loaded_terms.clear();
    }

    fn solve_system(&mut self, terms: &TermStore, system: &TransitionSystem, trace_query: TraceQuery) -> Answer {
        let vars: Vec<TermId> = terms.vars().to_vec();
        let roots = vars.iter().copied().chain(system.registers.iter().map(|register| register.next.get_term()));
        let lits: Vec<Lit> = roots.map(Lit::from_term).chain([system.valid, system.target]).collect();
        self.solve_query(terms, &lits, QueryKind::Trace { system: system.clone(), vars, trace_query })
    }

    /// The cone of `lits` must contain every term that `kind` refers to.
    fn solve_query(&mut self, terms: &TermStore, lits: &[Lit], kind: QueryKind) -> Answer {
        let limit = match self.budget.get_query_limit(self.unknown_count) {
            Ok(limit) => limit,
            Err(reason) => return Answer::Unknown(reason),
        };
        let start_time = Instant::now();
        let query = self.build_query(terms, lits, limit);
        let answer = self.send_query(kind, query).unwrap_or_else(|| {
            *self = Solver { unknown_count: self.unknown_count, ..Solver::new(&self.budget) };
            Answer::Unknown(format!("Z3 exceeded the query timeout of {} s", limit.timeout.as_secs_f64()))
        });
        let is_inconclusive = matches!(answer, Answer::Unknown(_));
        self.unknown_count += u32::from(is_inconclusive);
        self.budget.record_query(start_time.elapsed(), is_inconclusive);
        tracing::debug!(literals = lits.len(), duration = ?start_time.elapsed(), sat = matches!(answer, Answer::Sat(_)), is_inconclusive, "query");
        answer
    }

    fn build_query(&mut self, terms: &TermStore, lits: &[Lit], limit: QueryLimit) -> Query {
        let roots = || lits.iter().map(|lit| lit.get_term());
        self.query_cone.clear();
        let cone = self.query_cone.extend(terms, roots());
        let needs_reset = self.loaded_terms.members().is_empty()
            || self.loaded_terms.members().len() > RESET_SIZE_FACTOR * cone.len() + RESET_SIZE_MARGIN;
        if needs_reset {
            self.loaded_terms.clear();
        }
        self.loaded_terms.extend(terms, roots());
        let mut new_terms = self.sent_terms.extend(terms, roots()).to_vec();
        new_terms.sort_unstable();
        // An integer linear combination of decimal variables is decimal too.
        let is_decimal = |id| match &terms[id] {
            Term::ArithVar(_) => true,
            Term::Sum(sum) => {
                sum.constant.is_integer()
                    && sum
                        .addends
                        .iter()
                        .all(|(addend, coefficient)| coefficient.is_integer() && terms[*addend].as_var().is_some())
            }
            _ => false,
        };
        let mut vars: Vec<_> = cone.iter().filter_map(|&id| Some((terms[id].as_var()?, id))).collect();
        vars.sort_unstable();
        Query {
            terms: new_terms.into_iter().map(|id| (id, terms[id].clone(), terms.get_sort(id))).collect(),
            lits: lits.to_vec(),
            vars,
            decimal_terms: cone.iter().copied().filter(|&id| !terms.is_integer(id) && is_decimal(id)).collect(),
            needs_reset,
            limit,
        }
    }

    fn send_query(&mut self, kind: QueryKind, query: Query) -> Option<Answer> {
        if self.worker.is_none() {
            let ((query_sender, query_receiver), (answer_sender, answer_receiver)) = (channel(), channel());
            let thread = std::thread::Builder::new().name("z3".to_owned()).stack_size(WORKER_STACK_BYTES);
            if let Err(error) = thread.spawn(move || worker::serve_queries(&query_receiver, &answer_sender)) {
                // `sent_terms` already includes the terms of this unsent query.
                self.reset_terms();
                return Some(Answer::Unknown(format!("cannot start the Z3 worker thread: {error}")));
            }
            self.worker = Some((query_sender, answer_receiver));
        }
        let (query_sender, answer_receiver) = self.worker.as_ref()?;
        let timeout = query.limit.timeout + TIMEOUT_GRACE_PERIOD;
        query_sender.send((kind, query)).ok()?;
        answer_receiver.recv_timeout(timeout).ok()
    }
}
