//! Branch and prune over intervals (Van Hentenryck, McAllester and Kapur, 1997), for the many small queries that
//! would each cost Z3 a millisecond, and for products of bounded integers, on which it often fails.
//!
//! Invariant: a model is reported only after exact evaluation, and unsatisfiability only after every branch has ended
//! in a conflict.

mod bounds;
mod cancellation;
mod config;
mod constraint;
mod propagation;
mod search;
mod values;

use config::{RESTART_SHARE, RESTART_TICKS};
use propagation::Network;
pub use search::IntervalAnswer;
use search::Search;
use values::ValueOrder;

use crate::base::number::Number;
use crate::smt::term::{Lit, Model, TermStore};

#[derive(Default)]
pub struct IntervalSolver {
    network: Network,
    model: Model,
}

impl IntervalSolver {
    /// Decides the conjunction of `lits` within about `tick_limit` revisions of constraints after the first propagation.
    /// `preferred` has, for each variable, the value to try first.
    pub fn solve(&mut self, terms: &TermStore, lits: &[Lit], preferred: &[Number], tick_limit: u64) -> IntervalAnswer {
        if self.network.assert_lits(terms, lits).is_err() {
            return IntervalAnswer::Unsat;
        }
        self.search(terms, lits, ValueOrder::Preferred(preferred), tick_limit)
    }

    /// As [`IntervalSolver::solve`], with randomized restarts of doubling lengths, so that one region without a model
    /// cannot take all the ticks.
    pub fn solve_with_restarts(&mut self, terms: &TermStore, lits: &[Lit], tick_limit: u64) -> IntervalAnswer {
        if self.network.assert_lits(terms, lits).is_err() {
            return IntervalAnswer::Unsat;
        }
        let (final_tick, trail_length) = (self.network.ticks + tick_limit / RESTART_SHARE, self.network.trail.len());
        let mut run = 0_u64;
        while self.network.ticks < final_tick {
            run += 1;
            match self.search(
                terms,
                lits,
                ValueOrder::Random(fastrand::Rng::with_seed(run)),
                RESTART_TICKS << run.trailing_zeros(),
            ) {
                IntervalAnswer::Unknown => self.network.backtrack(trail_length),
                answer => return answer,
            }
            self.network.ticks += RESTART_TICKS / 4;
        }
        self.search(terms, lits, ValueOrder::Midpoint, tick_limit)
    }

    fn search(&mut self, terms: &TermStore, lits: &[Lit], order: ValueOrder<'_>, tick_limit: u64) -> IntervalAnswer {
        self.model.resize_tables(terms);
        Search::new(terms, lits, &mut self.network, &mut self.model, order, tick_limit).search_from_root()
    }
}
