//! Masking MC/DC (Chilenski, 2001). The two tests of a pair do not constrain each other, so each is a separate
//! constraint.

use super::emit::ConjunctionCache;
use super::model::{NoPairReason, to_no_pair_reason};
use super::netlist::DecisionNetlist;
use super::pairs::find_observable_rows;
use crate::engine::encode::PartialValue;
use crate::engine::feasibility::Verdict;
use crate::engine::strategy::condition::{Conjunct, ConjunctKind};
use crate::engine::strategy::planner::{PartialConstraint, Planner};
use crate::engine::strategy::rows::Row;
use crate::engine::strategy::shape::NodeLiteral;
use crate::smt::term::Lit;

/// The goals in which a cause is observable and true, and observable and false. `outcome` is the decision's value in
/// the first.
pub(super) struct PairGoals {
    outcome: bool,
    goals: [Lit; 2],
}

impl Planner<'_, '_> {
    pub(super) fn plan_masking(&mut self, netlist: &DecisionNetlist, rows: &[Row]) {
        let (gate_values, mut conjunction_cache) = (netlist.encode_gates(self.circuit), ConjunctionCache::default());
        let is_negative_unate = netlist.find_negative_unate_causes();
        for (cause, observable_rows) in find_observable_rows(netlist, rows).iter().enumerate() {
            let find_missing =
                |outcome: usize| [&observable_rows[1][outcome], &observable_rows[0][1 - outcome]].map(Vec::is_empty);
            let count_missing =
                |outcome: usize| find_missing(outcome).into_iter().filter(|&is_missing| is_missing).count();
            // Only Z3 can refute the wrong outcome, so the likely one is tried first.
            let first_outcome =
                (count_missing(1), is_negative_unate[cause]) <= (count_missing(0), !is_negative_unate[cause]);
            let pair_goals = match self.find_pair_goals(netlist, &gate_values, cause, first_outcome) {
                Ok(pair_goals) => pair_goals,
                Err(reason) => {
                    self.record_missing_pair(netlist, cause, reason);
                    continue;
                }
            };
            for (truth, lit) in [true, false].into_iter().zip(pair_goals.goals) {
                let (subject, outcome) =
                    (NodeLiteral { node: netlist.causes[cause], truth }, pair_goals.outcome == truth);
                if self.circuit.spec.has_state() {
                    // The goal may be unreachable, and must then be printed as spec expressions, which needs a vector.
                    let row = observable_rows[usize::from(truth)][usize::from(outcome)].first();
                    match row.map_or_else(|| self.find_witness_vector(netlist, lit), |&row| Ok(rows[row].cases.clone()))
                    {
                        Ok(vector) => self.emit_vector(netlist, &vector, cause, &mut conjunction_cache),
                        Err(verdict) => self.record_missing_pair(netlist, cause, to_no_pair_reason(verdict)),
                    }
                } else {
                    // The goal is feasible, so no conflict will print `expression` in place of the stronger `lit`.
                    let conjunct = Conjunct { expression: subject.node.into(), truth, lit, kind: ConjunctKind::Value };
                    let condition = self.plan.conditions.add_conjunct(conjunct);
                    self.emit_constraint(
                        PartialConstraint { condition, subject: Some(subject), is_feasible: true },
                        Some(outcome),
                    );
                }
            }
        }
    }

    fn find_witness_vector(&mut self, netlist: &DecisionNetlist, goal: Lit) -> Result<Vec<u8>, Verdict> {
        let goal = self.circuit.terms.make_and(self.plan.conditions.get_lit(self.decision.guard), goal);
        let mut local_search = self.checker.find_witness(&self.circuit.terms, goal)?;
        let truth = |&cause| u8::from(local_search.evaluate_lit(&self.circuit.terms, self.circuit.get_lit(cause)));
        Ok(netlist.causes.iter().map(truth).collect())
    }

    /// Tries `first_outcome`, then its negation, as the decision's value where `cause` is true.
    pub(super) fn find_pair_goals(
        &mut self,
        netlist: &DecisionNetlist,
        gate_values: &[PartialValue],
        cause: usize,
        first_outcome: bool,
    ) -> Result<PairGoals, NoPairReason> {
        let is_observable = netlist.encode_observability(&mut self.circuit.terms, gate_values, cause);
        let (decision_node, cause_node) = (netlist.decision.node, netlist.causes[cause]);
        let mut inconclusive_reason = None;
        for outcome in [first_outcome, !first_outcome] {
            let goals = [true, false].map(|truth| {
                let result = self
                    .circuit
                    .encode_condition(&NodeLiteral { node: decision_node, truth: outcome == truth }.to_expression());
                let value = self.circuit.get_lit(cause_node).with_polarity(truth);
                self.circuit.terms.make_conjunction([is_observable, value, result])
            });
            let mut verdicts = Vec::new();
            for goal in goals {
                if !verdicts.contains(&Verdict::Infeasible) {
                    verdicts.push(self.decide_guarded(goal));
                }
            }
            verdicts.retain(|verdict| !matches!(verdict, Verdict::Feasible(_)));
            match verdicts.pop() {
                None => return Ok(PairGoals { outcome, goals }),
                Some(Verdict::Infeasible) => {}
                Some(verdict) if !matches!(inconclusive_reason, Some(NoPairReason::Undecided(_))) => {
                    inconclusive_reason = Some(to_no_pair_reason(verdict))
                }
                Some(_) => {}
            }
        }
        Err(inconclusive_reason.unwrap_or_else(|| {
            NoPairReason::Impossible(self.explain_missing_pair(NodeLiteral::from_node(cause_node), is_observable))
        }))
    }

    fn explain_missing_pair(&mut self, cause: NodeLiteral, is_observable: Lit) -> String {
        let mut list_infeasible_values = |context: Lit| {
            let is_infeasible = |&truth: &bool| {
                let value = self.circuit.encode_condition(&cause.with_polarity(truth).to_expression());
                let goal = self.circuit.terms.make_and(context, value);
                self.decide_guarded(goal) == Verdict::Infeasible
            };
            [true, false].into_iter().filter(is_infeasible).collect::<Vec<bool>>()
        };
        match (&list_infeasible_values(Lit::TRUE)[..], &list_infeasible_values(is_observable)[..]) {
            ([_, _], _) => "no legal input evaluates it".to_owned(),
            ([truth], _) => format!("no legal input that reaches the decision makes it {truth}"),
            (_, [_, _]) => "on every legal input, the other causes settle the decision without it".to_owned(),
            (_, [truth]) => format!("wherever it is {truth}, the other causes settle the decision without it"),
            _ => "no two legal inputs on which it decides differ in both it and the decision".to_owned(),
        }
    }
}
