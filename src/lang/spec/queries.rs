//! Structural queries on a spec: evaluation roots, short-circuit guards, `cases` rules and definitions.

use super::model::{DefinitionKind, Spec};
use super::node::NodeId;
use super::types::DeclaredType;
use crate::lang::operator::{DefinitionId, Op};

impl Spec {
    /// Returns the definitions that a test observes: the effects and outputs, followed by the next-state definitions.
    pub(crate) fn list_computed_definitions(&self) -> impl Iterator<Item = DefinitionId> + '_ {
        self.results.iter().copied().chain(self.list_state_variables().map(|(_, _, next)| next))
    }

    pub(crate) fn list_computed_roots(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.list_computed_definitions().map(|definition| self[definition].root)
    }

    /// Returns the roots of the results, next-state definitions, assumptions and `plausible` conditions.
    pub(crate) fn list_evaluated_roots(&self) -> impl Iterator<Item = NodeId> + '_ {
        let plausible = self.definitions.iter().filter(|definition| definition.kind == DefinitionKind::Plausible);
        self.list_computed_roots()
            .chain(self.assumptions.iter().map(|assumption| assumption.root))
            .chain(plausible.map(|definition| definition.root))
    }

    /// Returns the condition node and the value that it must have for `user` to evaluate `operand`, or `None` if
    /// `operand` is evaluated unconditionally.
    pub(crate) fn get_evaluation_guard(&self, user: NodeId, operand: NodeId) -> Option<(NodeId, bool)> {
        let operands = &self[user].operands;
        match self[user].op {
            _ if operands[0] == operand => None,
            Op::And | Op::Implies => Some((operands[0], true)),
            Op::Or => Some((operands[0], false)),
            Op::If | Op::Rule { .. } => Some((operands[0], operands[1] == operand)),
            _ => None,
        }
    }

    /// Returns the `[condition, value]` pair of each rule of `cases`, and its `else` value or `Gap` node.
    pub(crate) fn list_case_rules(&self, cases: NodeId) -> (Vec<[NodeId; 2]>, NodeId) {
        let (mut rules, mut rest) = (Vec::new(), cases);
        while rest == cases || self[rest].op == (Op::Rule { is_first: false }) {
            let operands = &self[rest].operands;
            rules.push([operands[0], operands[1]]);
            rest = operands[2];
        }
        (rules, rest)
    }

    /// Returns the definition whose root is `node`.
    pub(crate) fn find_definition_by_root(&self, node: NodeId) -> Option<DefinitionId> {
        self.find_enclosing_definition(node).filter(|&owner| self[owner].root == node)
    }

    /// Returns the declared type of `definition`; for a next-state definition, that of its state variable.
    pub(crate) fn get_declared_type(&self, definition: DefinitionId) -> Option<&DeclaredType> {
        match self[definition].kind {
            DefinitionKind::Next => {
                self.list_state_variables().find(|&(_, _, next)| next == definition).map(|(state, ..)| &self[state].ty)
            }
            _ => self[definition].declared_type.as_ref(),
        }
    }

    /// Returns the source form of a reference to `definition`: `name` or `next name`.
    pub(crate) fn format_reference(&self, definition: DefinitionId) -> String {
        let definition = &self[definition];
        format!("{}{}", if definition.kind == DefinitionKind::Next { "next " } else { "" }, definition.name)
    }
}
