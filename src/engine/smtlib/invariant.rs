//! Inductive proofs for specs with state. Each obligation concerns one step from a state that satisfies the invariant.
//! Two more, initiation and consecution, prove that the invariant holds in every reachable state.

use std::sync::Arc;

use super::obligation::{Formula, Invariant, ProofObligation, Scope};

impl Invariant {
    /// Returns the initiation and consecution obligations, then `obligations` with the invariant as a premise.
    pub fn build_inductive_obligations(&self, obligations: Vec<ProofObligation>) -> Vec<ProofObligation> {
        let shared = Arc::new(self.clone());
        let assume_invariant = |formula| Formula::And(vec![Formula::Invariant(shared.clone()), formula]);
        let make_obligation = |kind, statement: &str, scope, formula| ProofObligation {
            kind,
            statement: statement.to_owned(),
            node: None,
            scope,
            formula,
        };
        let (violates_initiation, violates_consecution) =
            (self.initial.clone().into_negated(), assume_invariant(self.next.clone().into_negated()));
        let induction = [
            make_obligation(
                "invariant-initial",
                "the invariant holds at the start",
                Scope::Assuming(Vec::new()),
                violates_initiation,
            ),
            make_obligation(
                "invariant-kept",
                "every legal step keeps the invariant",
                Scope::Valid,
                violates_consecution,
            ),
        ];
        let strengthened = obligations.into_iter().map(|obligation| ProofObligation {
            statement: format!("where the invariant holds, {}", obligation.statement),
            formula: assume_invariant(obligation.formula),
            ..obligation
        });
        induction.into_iter().chain(strengthened).collect()
    }
}
