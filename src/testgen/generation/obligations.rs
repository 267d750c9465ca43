//! Proof obligations for the infeasible constraints and equivalent faults, to be checked by another solver.

use super::outcome::{Generation, GoalStatus};
use crate::engine::smtlib::{Formula, ProofObligation, Scope};
use crate::engine::strategy::Conjunct;

impl Generation<'_> {
    /// Each infeasible constraint, and then each equivalent fault. All but the [`Generation::unclaimed`].
    pub(crate) fn list_proof_obligations(&self) -> Vec<ProofObligation> {
        let spec = self.spec;
        let make_obligation = |kind, statement, node, formula| ProofObligation {
            kind,
            statement,
            node: Some(node),
            scope: Scope::Valid,
            formula,
        };
        let is_claimed = |status: &GoalStatus, goal: usize| {
            *status == GoalStatus::Impossible && self.unclaimed.binary_search(&goal).is_err()
        };
        let constraints = self.plan.constraints.iter().zip(self.constraint_statuses.iter().zip(0..));
        let infeasible = constraints.filter(|(_, (status, goal))| is_claimed(status, *goal)).map(|(constraint, _)| {
            let parts = self.plan.conditions.list_conjuncts(constraint.condition).into_iter().map(Conjunct::to_formula);
            let statement =
                format!("no legal input meets the constraint by which {}", constraint.describe_purpose(spec));
            make_obligation("infeasible", statement, constraint.decision, Formula::And(parts.collect()))
        });
        let faults = self.faults.iter().zip(self.fault_statuses.iter().zip(self.constraint_statuses.len()..));
        let observed = if spec.has_state() { "result or next state" } else { "result" };
        let equivalent = faults.filter(|(_, (status, goal))| is_claimed(status, *goal)).map(|(fault, _)| {
            let statement = format!("no legal input would give another {observed} if {}", fault.describe(spec));
            make_obligation(
                "equivalent",
                statement,
                fault.node,
                Formula::Detected { fault: fault.clone(), observed_node: None },
            )
        });
        let obligations = infeasible.chain(equivalent).collect();
        match &self.invariant {
            Some(invariant) => invariant.build_inductive_obligations(obligations),
            None => obligations,
        }
    }
}
