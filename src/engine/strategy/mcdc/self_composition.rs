//! Self-composition (Barthe, D'Argenio and Rezk, 2004): on two copies of the spec, Z3 finds a unique-cause pair or
//! proves that none exists.

use std::cell::OnceCell;

use super::model::{NoPairReason, to_no_pair_reason};
use super::netlist::DecisionNetlist;
use crate::engine::encode::{Assumption, SymbolicSpec};
use crate::engine::feasibility::{FeasibilityChecker, InputConstraints, NoValidInput, Verdict};
use crate::engine::strategy::config::MAX_NAMED_COUPLED_CAUSES;
use crate::lang::spec::NodeId;
use crate::smt::term::{Lit, TermCopy, TermStore, Var};

pub(super) struct SelfComposition<'a> {
    terms: TermStore,
    original_constraints: &'a InputConstraints,
    /// The constraints of both copies. The caller owns the cell, because the checker borrows its content.
    composed_constraints: &'a OnceCell<InputConstraints>,
    /// Built lazily; most decisions do not need it.
    copy: Option<Result<(TermCopy, FeasibilityChecker<'a>), NoPairReason>>,
}

impl<'a> SelfComposition<'a> {
    /// `terms` must already contain every guard that will be queried.
    pub fn new(
        terms: TermStore,
        original_constraints: &'a InputConstraints,
        composed_constraints: &'a OnceCell<InputConstraints>,
    ) -> SelfComposition<'a> {
        SelfComposition { terms, original_constraints, composed_constraints, copy: None }
    }

    /// Returns the vector of the pair in which `cause` is true. The other vector differs only in `cause`.
    pub fn find_pair(
        &mut self,
        circuit: &SymbolicSpec<'_>,
        netlist: &DecisionNetlist,
        guard: Lit,
        cause: usize,
    ) -> Result<Vec<u8>, NoPairReason> {
        let terms = &mut self.terms;
        let second =
            self.copy.get_or_insert_with(|| build_copy(terms, self.original_constraints, self.composed_constraints));
        let (term_copy, checker) = second.as_mut().map_err(|reason| reason.clone())?;
        // Returns the definedness and the truth value of `node` in each copy.
        let get_both_copies = |node: NodeId| {
            let (defined, truth) = (circuit.node_values[node.index()].defined, circuit.get_lit(node));
            [(defined, truth), (term_copy.map_lit(defined), term_copy.map_lit(truth))]
        };
        let differs = |terms: &mut TermStore, node: NodeId| {
            let [first, second] = get_both_copies(node);
            let difference = terms.make_xor(first.1, second.1);
            terms.make_conjunction([first.0, second.0, difference])
        };
        let other_causes: Vec<NodeId> =
            netlist.causes.iter().copied().filter(|&node| node != netlist.causes[cause]).collect();
        let mut parts: Vec<Lit> = other_causes.iter().map(|&other_cause| !differs(terms, other_cause)).collect();
        let [first, second] = get_both_copies(netlist.causes[cause]);
        parts.push(terms.make_conjunction([guard, term_copy.map_lit(guard), first.0, first.1, second.0, !second.1]));
        parts.push(differs(terms, netlist.decision.node));
        let goal = terms.make_conjunction(parts.iter().copied());
        match checker.find_witness(terms, goal) {
            Ok(mut local_search) => {
                let value = |&node: &NodeId| {
                    let evaluated = get_both_copies(node)
                        .into_iter()
                        .find(|&(defined, _)| local_search.evaluate_lit(terms, defined));
                    u8::from(evaluated.is_some_and(|(_, truth)| local_search.evaluate_lit(terms, truth)))
                };
                Ok(netlist.causes.iter().map(value).collect())
            }
            Err(Verdict::Infeasible) => {
                let conflict = checker.find_conflict(terms, &parts).parts;
                let coupled = conflict.iter().filter_map(|&part| other_causes.get(part));
                let names: Vec<String> =
                    coupled.map(|&node| format!("`{}`", circuit.spec.format_truncated(&node.into()))).collect();
                Err(NoPairReason::Impossible(describe_coupling(&names, conflict.contains(&(other_causes.len() + 1)))))
            }
            Err(verdict) => Err(to_no_pair_reason(verdict)),
        }
    }
}

fn build_copy<'a>(
    terms: &mut TermStore,
    original_constraints: &InputConstraints,
    cell: &'a OnceCell<InputConstraints>,
) -> Result<(TermCopy, FeasibilityChecker<'a>), NoPairReason> {
    let valid_values = original_constraints.create_local_search(terms).get_values().to_vec();
    let term_copy = terms.copy_all_terms();
    let default_values: Vec<_> = valid_values
        .iter()
        .chain(&valid_values)
        .enumerate()
        .map(|(index, value)| (Var::new(index), value.clone()))
        .collect();
    let assumptions = original_constraints
        .assumptions()
        .iter()
        .flat_map(|&assumption| [assumption, Assumption { lit: term_copy.map_lit(assumption.lit), ..assumption }]);
    match InputConstraints::new(terms, assumptions.collect(), &default_values, &original_constraints.budget) {
        Ok(composed_constraints) => Ok((term_copy, FeasibilityChecker::new(cell.get_or_init(|| composed_constraints)))),
        Err(NoValidInput::Undecided(reason)) => Err(NoPairReason::Undecided(reason)),
        Err(_) => Err(to_no_pair_reason(Verdict::Infeasible)),
    }
}

fn describe_coupling(names: &[String], involves_decision: bool) -> String {
    let change = if involves_decision { "it cannot change the decision" } else { "it cannot change" };
    let unless = match names.len() {
        0 => String::new(),
        count if count <= MAX_NAMED_COUPLED_CAUSES => format!(" unless {} changes too", names.join(" or ")),
        count => format!(
            " unless {} or one of {} more changes too",
            names[..MAX_NAMED_COUPLED_CAUSES].join(", "),
            count - MAX_NAMED_COUPLED_CAUSES
        ),
    };
    format!("{change}{unless}; masking-mcdc has a pair for it")
}
