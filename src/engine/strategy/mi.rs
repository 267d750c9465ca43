//! MI, meaningful impact (Weyuker, Goradia and Singh, 1994): the unique true points and near false points of an
//! irredundant sum of products.
//!
//! A constraint specifies only the class of a point. The solver selects the point.

use rustc_hash::{FxHashMap, FxHashSet};

use super::condition::ConditionId;
use super::planner::{ConstraintSets, PartialConstraint, Planner};
use super::shape::{BooleanShape, NodeLiteral, build_junction};
use crate::base::logic::{MAX_VARIABLES, TruthTable};
use crate::base::stack::ensure_stack;
use crate::engine::encode::SymbolicSpec;
use crate::lang::spec::NodeId;

impl Planner<'_, '_> {
    /// Returns `None` if `operands` have more than `MAX_VARIABLES` distinct causes, or their sum more than
    /// `max_products` products.
    pub(super) fn build_mi_sets(
        &mut self,
        is_and: bool,
        operands: &[NodeLiteral],
        max_products: usize,
    ) -> Option<ConstraintSets> {
        let causes = list_distinct_causes(self.circuit, operands)?;
        let mut builder = TruthTableBuilder { circuit: self.circuit, causes: &causes, cache: FxHashMap::default() };
        let cover = builder.build_junction_table(is_and, operands).compute_cover(max_products)?;
        let products: Vec<Vec<NodeLiteral>> = cover
            .iter()
            .map(|cube| cube.iter().map(|&(cause, truth)| causes[cause].with_polarity(truth)).collect())
            .collect();
        let negated_products: Vec<ConditionId> = products.iter().map(|product| self.negate_product(product)).collect();
        let others_false = self.plan.conditions.make_leave_one_out(self.circuit, &negated_products);
        let mut sets = ConstraintSets::default();
        for (product, others_false) in products.iter().zip(others_false) {
            let literals: Vec<ConditionId> = product.iter().map(|&literal| self.make_literal(literal)).collect();
            let condition =
                self.plan.conditions.make_conjunction(self.circuit, literals.iter().copied().chain([others_false]));
            sets.extend_set(
                true,
                [PartialConstraint { condition, subject: product.first().copied(), is_feasible: true }],
            );
            for (&literal, other_literals) in
                product.iter().zip(self.plan.conditions.make_leave_one_out(self.circuit, &literals))
            {
                let subject = literal.with_polarity(false);
                let near_false_point = [self.make_literal(subject), other_literals, others_false];
                let condition = self.plan.conditions.make_conjunction(self.circuit, near_false_point);
                sets.extend_set(false, [PartialConstraint { condition, subject: Some(subject), is_feasible: true }]);
            }
        }
        if products.is_empty() {
            sets = super::bor::build_constant_sets(false);
        }
        Some(sets)
    }

    fn negate_product(&mut self, product: &[NodeLiteral]) -> ConditionId {
        match product {
            [literal] => self.make_literal(literal.with_polarity(false)),
            _ => self.plan.conditions.make_conjunct(self.circuit, build_junction(true, product), false),
        }
    }
}

/// Returns the first occurrence of each cause. Equivalent and complementary conditions are one cause.
fn list_distinct_causes(circuit: &SymbolicSpec<'_>, operands: &[NodeLiteral]) -> Option<Vec<NodeLiteral>> {
    let (mut causes, mut visited) = (Vec::<NodeLiteral>::new(), FxHashSet::default());
    let mut pending: Vec<NodeLiteral> = operands.iter().rev().copied().collect();
    while let Some(next) = pending.pop() {
        match next.get_shape(circuit.spec) {
            _ if !visited.insert(next.node) => {}
            BooleanShape::Cause(cause) if find_cause_index(circuit, &causes, cause.node).is_none() => {
                causes.push(NodeLiteral::from_node(cause.node))
            }
            BooleanShape::Cause(_) | BooleanShape::Constant(_) => {}
            BooleanShape::Junction { operands, .. } | BooleanShape::Xor(operands) => {
                pending.extend(operands.iter().rev())
            }
            BooleanShape::Ite(operands) => pending.extend(operands.iter().rev()),
        }
        if causes.len() > MAX_VARIABLES {
            return None;
        }
    }
    Some(causes)
}

fn find_cause_index(circuit: &SymbolicSpec<'_>, causes: &[NodeLiteral], node: NodeId) -> Option<usize> {
    causes.iter().position(|cause| circuit.get_lit(cause.node).get_term() == circuit.get_lit(node).get_term())
}

struct TruthTableBuilder<'a, 's> {
    circuit: &'a SymbolicSpec<'s>,
    causes: &'a [NodeLiteral],
    /// Keyed by the resolved node, because a definition may have many uses.
    cache: FxHashMap<NodeId, TruthTable>,
}

impl TruthTableBuilder<'_, '_> {
    fn build_junction_table(&mut self, is_and: bool, operands: &[NodeLiteral]) -> TruthTable {
        let empty = TruthTable::from_constant(self.causes.len(), is_and);
        operands.iter().fold(empty, |table, &operand| {
            table.zip_with(&self.build_table(operand), |a, b| if is_and { a & b } else { a | b })
        })
    }

    fn build_table(&mut self, expression: NodeLiteral) -> TruthTable {
        let circuit = self.circuit;
        let root = circuit.spec.resolve_references(expression.node);
        if let Some(cached) = self.cache.get(&root) {
            return cached.with_polarity(expression.truth);
        }
        let table = ensure_stack(|| match NodeLiteral::from_node(root).get_shape(circuit.spec) {
            BooleanShape::Cause(cause) => {
                let index = find_cause_index(circuit, self.causes, cause.node).expect("every cause was listed");
                let has_same_polarity = circuit.get_lit(self.causes[index].node) == circuit.get_lit(cause.node);
                TruthTable::from_variable(self.causes.len(), index).with_polarity(has_same_polarity == cause.truth)
            }
            BooleanShape::Constant(truth) => TruthTable::from_constant(self.causes.len(), truth),
            BooleanShape::Junction { is_and, operands } => self.build_junction_table(is_and, &operands),
            BooleanShape::Xor([a, b]) => self.build_table(a).zip_with(&self.build_table(b), |a, b| a ^ b),
            BooleanShape::Ite([condition, then, otherwise]) => {
                let selector = self.build_table(condition);
                let taken = selector.zip_with(&self.build_table(then), |selector, then| selector & then);
                taken.zip_with(
                    &selector.zip_with(&self.build_table(otherwise), |selector, otherwise| !selector & otherwise),
                    |a, b| a | b,
                )
            }
        });
        let result = table.with_polarity(expression.truth);
        self.cache.insert(root, table);
        result
    }
}
