//! Safety proofs by constrained Horn clauses (Bjørner, Gurfinkel, McMillan and Rybalchenko, 2015). Invariant: `Unsat`
//! is returned only for an inductive invariant that was validated separately.

use z3::ast::{Ast, Bool, Dynamic, forall_const};
use z3::{FuncDecl, SatResult, Solver, Sort};

use super::check::build_params;
use super::query::{Answer, UNKNOWN_REASON};
use super::system::{Z3System, to_ast_refs};

impl Z3System {
    /// Returns `Unsat` if the target is proved unreachable, and `Sat` with no values if Z3 reports it reachable.
    pub fn prove_unreachable(&self) -> Answer {
        let sorts: Vec<Sort> = self.state.iter().map(Ast::get_sort).collect();
        let reachable = FuncDecl::new("reachable", &sorts.iter().collect::<Vec<_>>(), &Sort::bool());
        let apply_invariant = |state: &[Dynamic]| reachable.apply(&to_ast_refs(state)).as_bool();
        let solve = || {
            let horn = Solver::new_for_logic("HORN")?;
            horn.set_params(&build_params(self.limit));
            let variables = [to_ast_refs(&self.inputs), to_ast_refs(&self.state)].concat();
            self.build_horn_clauses(apply_invariant)?
                .iter()
                .for_each(|clause| horn.assert(forall_const(&variables, &[], clause)));
            match horn.check() {
                SatResult::Sat => {
                    self.validate_invariant(&horn.get_model()?.eval(&apply_invariant(&self.state)?, false)?)
                }
                SatResult::Unsat => Some(Answer::Sat(Vec::new())),
                SatResult::Unknown => None,
            }
        };
        solve().unwrap_or_else(|| Answer::Unknown(UNKNOWN_REASON.to_owned()))
    }

    /// Returns the initiation, consecution and safety conditions for the invariant that `apply_invariant` instantiates.
    fn build_horn_clauses(&self, apply_invariant: impl Fn(&[Dynamic]) -> Option<Bool>) -> Option<[Bool; 3]> {
        let current = apply_invariant(&self.state)?;
        Some([
            apply_invariant(&self.initial_state)?,
            (&current & &self.valid).implies(apply_invariant(&self.next_state)?),
            (&current & &self.target).implies(Bool::from_bool(false)),
        ])
    }

    /// Returns `Unsat` only if Z3's SMT solver confirms the `invariant` that its Horn engine found.
    fn validate_invariant(&self, invariant: &Bool) -> Option<Answer> {
        let instantiate =
            |state: &[Dynamic]| Some(invariant.substitute(&self.state.iter().zip(state).collect::<Vec<_>>()));
        self.is_unsat(&Bool::and(&self.build_horn_clauses(instantiate)?).not()).then(|| Answer::Unsat(Vec::new()))
    }
}
