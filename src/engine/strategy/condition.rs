//! The conditions of constraints, each stored both as spec expressions and as a solver literal. Conjunctions share
//! their operands in a DAG.

use rustc_hash::{FxHashMap, FxHashSet};

use super::config::MAX_SUMMARY_SIZE;
use super::shape::NodeLiteral;
use crate::base::arena::index_type;
use crate::engine::encode::SymbolicSpec;
use crate::engine::smtlib::Formula;
use crate::lang::spec::{Evaluation, Expression, NodeId, Op, Spec, Value};
use crate::smt::term::Lit;

index_type!(pub ConditionId);

#[derive(Debug, Clone)]
pub struct Conjunct {
    pub expression: Expression,
    pub truth: bool,
    pub lit: Lit,
    pub(super) kind: ConjunctKind,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum ConjunctKind {
    /// The expression equals `truth`, or is undefined and therefore not evaluated.
    ValueOrUndefined,
    Value,
    /// The definition with this root is evaluated. The equivalent expression can be exponentially large.
    Evaluated(NodeId),
}

impl Conjunct {
    fn is_satisfied(&self, step: &Evaluation<'_>) -> bool {
        let allows_undefined = matches!(self.kind, ConjunctKind::ValueOrUndefined);
        step.evaluate_expression(&self.expression).truth().map_or(allows_undefined, |truth| truth == self.truth)
    }

    /// Returns the English description of an `Evaluated` conjunct, which has no expression.
    pub fn format_description(&self, spec: &Spec) -> Option<String> {
        let ConjunctKind::Evaluated(root) = self.kind else { return None };
        spec.find_definition_by_root(root)
            .map(|definition| format!("{} is evaluated", spec.format_reference(definition)))
    }

    /// Returns a short text for the expression that must equal `truth`.
    pub fn format_brief(&self, spec: &Spec) -> String {
        self.format_description(spec).unwrap_or_else(|| spec.format_truncated(&self.expression))
    }

    pub fn to_formula(&self) -> Formula {
        match self.kind {
            ConjunctKind::ValueOrUndefined => {
                Formula::Holds(self.expression.clone().with_polarity(!self.truth)).into_negated()
            }
            ConjunctKind::Value => Formula::Holds(self.expression.clone().with_polarity(self.truth)),
            ConjunctKind::Evaluated(root) => Formula::Evaluated(root),
        }
    }
}

#[derive(Debug, Clone, Copy)]
enum ConditionNode {
    True,
    Conjunct(u32),
    And(ConditionId, ConditionId),
    /// Occurs only within a `Summary`.
    Or(ConditionId, ConditionId),
    /// A condition that is listed as the single conjunct at this index.
    Summary(ConditionId, u32),
}

#[derive(Debug, Clone)]
pub struct ConditionStore {
    nodes: Vec<(Lit, ConditionNode)>,
    conjuncts: Vec<Conjunct>,
    literal_cache: FxHashMap<NodeLiteral, ConditionId>,
}

impl Default for ConditionStore {
    fn default() -> ConditionStore {
        ConditionStore {
            nodes: vec![(Lit::TRUE, ConditionNode::True)],
            conjuncts: Vec::new(),
            literal_cache: FxHashMap::default(),
        }
    }
}

impl ConditionStore {
    /// The empty conjunction.
    pub const TRUE: ConditionId = ConditionId::new(0);

    pub fn get_lit(&self, condition: ConditionId) -> Lit {
        self.nodes[condition.index()].0
    }

    fn push_node(&mut self, lit: Lit, node: ConditionNode) -> ConditionId {
        self.nodes.push((lit, node));
        ConditionId::new(self.nodes.len() - 1)
    }

    pub fn make_conjunct(
        &mut self,
        circuit: &mut SymbolicSpec<'_>,
        expression: Expression,
        truth: bool,
    ) -> ConditionId {
        let partial_value = circuit.encode_expression(&expression);
        let lit = circuit.terms.make_or(!partial_value.defined, partial_value.value.as_lit().with_polarity(truth));
        self.add_conjunct(Conjunct { expression, truth, lit, kind: ConjunctKind::ValueOrUndefined })
    }

    pub(super) fn make_defined_conjunct(
        &mut self,
        circuit: &mut SymbolicSpec<'_>,
        expression: Expression,
        truth: bool,
    ) -> ConditionId {
        let lit = circuit.encode_condition(&expression.clone().with_polarity(truth));
        self.add_conjunct(Conjunct { expression, truth, lit, kind: ConjunctKind::Value })
    }

    pub(super) fn add_conjunct(&mut self, conjunct: Conjunct) -> ConditionId {
        let lit = conjunct.lit;
        self.conjuncts.push(conjunct);
        self.push_node(lit, ConditionNode::Conjunct(self.conjuncts.len() as u32 - 1))
    }

    /// Returns, for each condition, whether `step` satisfies it.
    pub(super) fn evaluate_conditions(&self, step: &Evaluation<'_>) -> Vec<bool> {
        let mut is_satisfied: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for (_, node) in &self.nodes {
            is_satisfied.push(match *node {
                ConditionNode::True => true,
                ConditionNode::Conjunct(conjunct) => self.conjuncts[conjunct as usize].is_satisfied(step),
                ConditionNode::And(a, b) => is_satisfied[a.index()] && is_satisfied[b.index()],
                ConditionNode::Or(a, b) => is_satisfied[a.index()] || is_satisfied[b.index()],
                ConditionNode::Summary(inner, _) => is_satisfied[inner.index()],
            });
        }
        is_satisfied
    }

    pub fn make_literal(&mut self, circuit: &mut SymbolicSpec<'_>, literal: NodeLiteral) -> ConditionId {
        if let Some(&cached) = self.literal_cache.get(&literal) {
            return cached;
        }
        let condition = self.make_conjunct(circuit, literal.node.into(), literal.truth);
        self.literal_cache.insert(literal, condition);
        condition
    }

    pub fn make_and(&mut self, circuit: &mut SymbolicSpec<'_>, a: ConditionId, b: ConditionId) -> ConditionId {
        match (a, b) {
            (ConditionStore::TRUE, operand) | (operand, ConditionStore::TRUE) => operand,
            _ => self.push_node(circuit.terms.make_and(self.get_lit(a), self.get_lit(b)), ConditionNode::And(a, b)),
        }
    }

    /// The result must be passed to [`ConditionStore::summarize_uses`] before it is used in a constraint.
    pub(super) fn make_or(&mut self, circuit: &mut SymbolicSpec<'_>, a: ConditionId, b: ConditionId) -> ConditionId {
        match circuit.terms.make_or(self.get_lit(a), self.get_lit(b)) {
            Lit::TRUE => ConditionStore::TRUE,
            lit => self.push_node(lit, ConditionNode::Or(a, b)),
        }
    }

    /// Wraps `condition`, under which some use of the definition at `root` is evaluated, as a single conjunct.
    pub(super) fn summarize_uses(&mut self, condition: ConditionId, root: NodeId) -> ConditionId {
        if condition == ConditionStore::TRUE {
            return condition;
        }
        let (expression, kind) = match self.build_expression(condition, &mut { MAX_SUMMARY_SIZE }) {
            Some(expression) => (expression, ConjunctKind::ValueOrUndefined),
            None => (root.into(), ConjunctKind::Evaluated(root)),
        };
        let lit = self.get_lit(condition);
        self.conjuncts.push(Conjunct { expression, truth: true, lit, kind });
        self.push_node(lit, ConditionNode::Summary(condition, self.conjuncts.len() as u32 - 1))
    }

    /// Returns `None` if the expression would have more than `remaining_size` nodes.
    fn build_expression(&self, condition: ConditionId, remaining_size: &mut usize) -> Option<Expression> {
        *remaining_size = remaining_size.checked_sub(1)?;
        let (op, a, b) = match self.nodes[condition.index()].1 {
            ConditionNode::True => return Some(Expression::from_literal(Value::Bool(true))),
            ConditionNode::Conjunct(conjunct) => {
                let Conjunct { expression, truth, .. } = &self.conjuncts[conjunct as usize];
                return Some(expression.clone().with_polarity(*truth));
            }
            ConditionNode::Summary(inner, _) => return self.build_expression(inner, remaining_size),
            ConditionNode::And(a, b) => (Op::And, a, b),
            ConditionNode::Or(a, b) => (Op::Or, a, b),
        };
        Some(Expression::new_binary(
            op,
            self.build_expression(a, remaining_size)?,
            self.build_expression(b, remaining_size)?,
        ))
    }

    pub fn make_conjunction(
        &mut self,
        circuit: &mut SymbolicSpec<'_>,
        conditions: impl IntoIterator<Item = ConditionId>,
    ) -> ConditionId {
        conditions
            .into_iter()
            .fold(ConditionStore::TRUE, |conjunction, condition| self.make_and(circuit, conjunction, condition))
    }

    /// Returns, for each of `conditions`, the conjunction of all the others. Prefix and suffix products keep the size
    /// linear.
    pub fn make_leave_one_out(
        &mut self,
        circuit: &mut SymbolicSpec<'_>,
        conditions: &[ConditionId],
    ) -> Vec<ConditionId> {
        let mut others = vec![ConditionStore::TRUE; conditions.len()];
        for index in (1..conditions.len()).rev() {
            others[index - 1] = self.make_and(circuit, conditions[index], others[index]);
        }
        let mut prefix = ConditionStore::TRUE;
        for (others, &condition) in others.iter_mut().zip(conditions) {
            *others = self.make_and(circuit, prefix, *others);
            prefix = self.make_and(circuit, prefix, condition);
        }
        others
    }

    /// Returns the distinct conjuncts of `condition`, from left to right.
    pub fn list_conjuncts(&self, condition: ConditionId) -> Vec<&Conjunct> {
        let (mut conjuncts, mut pending, mut visited) = (Vec::new(), vec![condition], FxHashSet::default());
        while let Some(next) = pending.pop() {
            match self.nodes[next.index()].1 {
                _ if !visited.insert(next) => {}
                ConditionNode::True => {}
                ConditionNode::Conjunct(conjunct) | ConditionNode::Summary(_, conjunct) => {
                    conjuncts.push(&self.conjuncts[conjunct as usize])
                }
                ConditionNode::Or(..) => unreachable!("a disjunction occurs only within a summary"),
                ConditionNode::And(a, b) => pending.extend([b, a]),
            }
        }
        conjuncts
    }
}
