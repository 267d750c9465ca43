//! Builds the finding for a satisfiable query, and enumerates further witnesses with blocking clauses.

use super::checker::{Checker, SatisfiedQuery};
use super::config::MAX_WITNESSES;
use super::finding::Finding;
use super::query_result::QueryResult;
use super::step_constraints::encode_assignment;
use super::witness::Witness;
use crate::smt::term::Lit;

impl Checker<'_, '_> {
    /// Builds the finding for `satisfied`, with its witness generalized to a region, and one more witness for each
    /// other assignment of its Boolean and enum variables, up to `MAX_WITNESSES`.
    pub fn build_witnessed_finding(&mut self, satisfied: SatisfiedQuery, message: String) -> Finding {
        let mut finding = satisfied.query.to_finding(self.spec, message);
        let (mut next_witness, mut remaining_goal) = (satisfied.witness, satisfied.goal);
        if next_witness.is_none() {
            finding.message += ", though only at values with no finite decimal form, such as 1/3";
        }
        while let Some(mut witness) = next_witness.take() {
            witness.select_relevant_variables(self.context.circuit, satisfied.goal);
            self.context.generalize_witness(&mut witness, satisfied.goal);
            if let Some(assignment) =
                self.encode_discrete_values(&witness).filter(|_| finding.witnesses.len() + 1 < MAX_WITNESSES)
            {
                remaining_goal = self.context.circuit.terms.make_and(remaining_goal, !assignment);
                if let QueryResult::Sat(new_witness) = self.context.solve_goal(remaining_goal, true) {
                    next_witness = new_witness;
                }
            }
            finding.witnesses.push(witness);
        }
        finding
    }

    /// Returns the literal that fixes the Boolean and enum variables of `witness`, except its region's input. Returns
    /// `None` if there is no such variable.
    fn encode_discrete_values(&mut self, witness: &Witness) -> Option<Lit> {
        let is_region_input = |variable| witness.region.as_ref().is_some_and(|region| region.input == variable);
        let discrete_variables = witness
            .relevant_variables
            .iter()
            .filter(|&&variable| !self.spec[variable].ty.is_number() && !is_region_input(variable));
        let values = discrete_variables.map(|variable| (variable.index(), &witness.get_last_step()[variable.index()]));
        Some(encode_assignment(self.context.circuit, values)).filter(|&assignment| assignment != Lit::TRUE)
    }
}
