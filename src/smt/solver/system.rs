//! A transition system as Z3 terms, for bounded model checking and for proofs by Horn clauses.

use z3::ast::{Ast, Bool, Dynamic, forall_const};
use z3::{Goal, SatResult, Solver, Tactic};

use super::check::build_params;
use super::limits::QueryLimit;
use super::query::Answer;
use super::translate::{Translator, make_numeral};
use crate::smt::term::{NextState, TermId, TransitionSystem};

/// The traces that a query searches for.
#[derive(Debug, Clone, Copy)]
pub(super) struct TraceQuery {
    /// Whether a trace ends in a state where no input satisfies the target, instead of with a step that satisfies it.
    pub is_deadlock: bool,
    /// `Some`: search for a trace of at most this length. `None`: prove that no trace exists.
    pub max_steps: Option<usize>,
}

pub(super) struct Z3System {
    pub inputs: Vec<Dynamic>,
    pub state: Vec<Dynamic>,
    pub initial_state: Vec<Dynamic>,
    pub next_state: Vec<Dynamic>,
    pub valid: Bool,
    pub target: Bool,
    pub limit: QueryLimit,
}

pub(super) fn to_ast_refs(terms: &[Dynamic]) -> Vec<&dyn Ast> {
    terms.iter().map(|term| term as &dyn Ast).collect()
}

impl Z3System {
    pub fn new(translator: &Translator, system: &TransitionSystem, vars: &[TermId], limit: QueryLimit) -> Z3System {
        let translate_var = |var: usize| translator.get_dynamic(vars[var]);
        let state: Vec<Dynamic> = system.registers.iter().map(|register| translate_var(register.var.index())).collect();
        let registers = || system.registers.iter().zip(&state);
        let next = registers().map(|(register, state_var)| match register.next {
            NextState::Bool(lit) => Dynamic::from_ast(&translator.get_lit(lit)),
            NextState::Arith(term) if state_var.as_real().is_some() => Dynamic::from_ast(&translator.get_real(term)),
            NextState::Arith(term) => translator.get_dynamic(term),
        });
        Z3System {
            inputs: (0..system.input_count).map(translate_var).collect(),
            initial_state: registers()
                .map(|(register, state_var)| make_numeral(&register.initial_value, state_var))
                .collect(),
            next_state: next.collect(),
            state,
            valid: translator.get_lit(system.valid),
            target: translator.get_lit(system.target),
            limit,
        }
    }

    pub fn answer_query(mut self, trace_query: TraceQuery) -> Answer {
        if trace_query.is_deadlock {
            self.target = self.encode_deadlock();
        }
        match trace_query.max_steps {
            Some(max_steps) => self.run_bmc(max_steps),
            None if trace_query.is_deadlock && self.is_unsat(&self.target) => Answer::Unsat(Vec::new()),
            None => self.prove_unreachable(),
        }
    }

    /// Encodes that no input satisfies the target. The Horn engine rejects quantifiers, so this tries quantifier
    /// elimination.
    fn encode_deadlock(&self) -> Bool {
        let (deadlock, goal) =
            (forall_const(&to_ast_refs(&self.inputs), &[], &self.target.not()), Goal::new(false, false, false));
        goal.assert(&deadlock);
        let Ok(result) = Tactic::new("qe").try_for(self.limit.timeout / 2).apply(&goal, None) else { return deadlock };
        Bool::or(&result.list_subgoals().map(|case| Bool::and(&case.get_formulas())).collect::<Vec<_>>())
    }

    pub fn is_unsat(&self, condition: &Bool) -> bool {
        let checker = Solver::new();
        checker.set_params(&build_params(self.limit));
        checker.assert(condition);
        checker.check() == SatResult::Unsat
    }
}
