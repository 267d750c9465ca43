//! Adds the vectors of MC/DC pairs, and the reasons for missing pairs, to the plan.

use rustc_hash::FxHashMap;

use super::model::NoPairReason;
use super::netlist::DecisionNetlist;
use crate::engine::strategy::condition::ConditionId;
use crate::engine::strategy::planner::{PartialConstraint, Planner};
use crate::engine::strategy::shape::NodeLiteral;
use crate::smt::term::Lit;

/// The conjunctions already built. Adjacent vectors share most of them.
pub(super) type ConjunctionCache = FxHashMap<(ConditionId, ConditionId), ConditionId>;

impl Planner<'_, '_> {
    pub(super) fn record_missing_pair(&mut self, netlist: &DecisionNetlist, cause: usize, reason: NoPairReason) {
        self.plan.unpaired.insert((netlist.decision.node, netlist.causes[cause]), reason);
    }

    /// Emits the constraint that every cause has its value in `vector`, with `cause` as its subject.
    pub(super) fn emit_vector(
        &mut self,
        netlist: &DecisionNetlist,
        vector: &[u8],
        cause: usize,
        conjunction_cache: &mut ConjunctionCache,
    ) {
        let get_literal = |cause: usize| NodeLiteral { node: netlist.causes[cause], truth: vector[cause] == 1 };
        let mut conjuncts: Vec<ConditionId> =
            (0..netlist.causes.len()).map(|cause| self.make_literal(get_literal(cause))).collect();
        while conjuncts.len() > 1 {
            let join = |pair: &[ConditionId]| match *pair {
                [a, b] => *conjunction_cache.entry((a, b)).or_insert_with(|| self.make_and(a, b)),
                _ => pair[0],
            };
            conjuncts = conjuncts.chunks(2).map(join).collect();
        }
        let (node, outcome, mut condition) = (netlist.decision.node, netlist.evaluate_decision(vector), conjuncts[0]);
        if let Some(outcome) = outcome.filter(|_| self.circuit.node_values[node.index()].defined != Lit::TRUE) {
            let evaluated = self.plan.conditions.make_defined_conjunct(self.circuit, node.into(), outcome);
            condition = self.make_and(condition, evaluated);
        }
        self.emit_constraint(
            PartialConstraint { condition, subject: Some(get_literal(cause)), is_feasible: true },
            outcome,
        );
    }
}
