//! Incremental bounded model checking (Biere, Cimatti, Clarke and Zhu, 1999): unrolls the system one step at a time,
//! and checks the target under an activation literal. The first trace found is a shortest one.

use std::time::Instant;

use z3::ast::{Ast, Bool, Dynamic};
use z3::{SatResult, Solver};

use super::check::build_params;
use super::decimal::read_decimal_value;
use super::limits::QueryLimit;
use super::query::{Answer, UNKNOWN_REASON};
use super::system::Z3System;
use crate::smt::term::Var;

impl Z3System {
    /// Returns `Sat` with the inputs of all steps, concatenated, if the target is reachable within `max_steps`.
    pub fn run_bmc(&self, max_steps: usize) -> Answer {
        let (solver, deadline) = (Solver::new(), Instant::now() + self.limit.timeout);
        let make_fresh_vars = |terms: &[Dynamic]| {
            terms.iter().map(|term| Dynamic::fresh_const("at", &term.get_sort())).collect::<Vec<_>>()
        };
        let get_rlimit_count = || {
            solver.get_statistics().value("rlimit count").map_or(0, |count| match count {
                z3::StatisticsValue::UInt(count) => u64::from(count),
                z3::StatisticsValue::Double(count) => count as u64,
            })
        };
        let (mut state, mut trace_inputs, initial_count) = (self.initial_state.clone(), Vec::new(), get_rlimit_count());
        for _ in 0..max_steps {
            let inputs = make_fresh_vars(&self.inputs);
            let substitution: Vec<_> = self.inputs.iter().zip(&inputs).chain(self.state.iter().zip(&state)).collect();
            let (activation, next_state) = (Bool::fresh_const("here"), make_fresh_vars(&self.state));
            solver.assert(activation.implies(self.target.substitute(&substitution)));
            trace_inputs.extend(inputs.iter().cloned().enumerate());
            let remaining_rlimit =
                u64::from(self.limit.rlimit).saturating_sub(get_rlimit_count().saturating_sub(initial_count));
            solver.set_params(&build_params(QueryLimit {
                rlimit: remaining_rlimit.max(1) as u32,
                timeout: deadline.saturating_duration_since(Instant::now()),
            }));
            match solver.check_assumptions(&[activation]) {
                SatResult::Unsat if remaining_rlimit > 0 && Instant::now() < deadline => {}
                SatResult::Sat => {
                    let read_model = |model| {
                        trace_inputs
                            .iter()
                            .map(|(input, term)| Some((Var::new(*input), read_decimal_value(&model, term)?)))
                            .collect()
                    };
                    return solver
                        .get_model()
                        .and_then(read_model)
                        .map_or(Answer::Unknown(UNKNOWN_REASON.to_owned()), Answer::Sat);
                }
                _ => return Answer::Unknown(UNKNOWN_REASON.to_owned()),
            }
            solver.assert(self.valid.substitute(&substitution));
            next_state
                .iter()
                .zip(&self.next_state)
                .for_each(|(state_var, next)| solver.assert(state_var.eq(next.substitute(&substitution))));
            state = next_state;
        }
        Answer::Unsat(Vec::new())
    }
}
