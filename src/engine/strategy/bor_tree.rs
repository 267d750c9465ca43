//! The syntax tree of a decision for BOR: binary operators only, with definitions inlined and constants folded.

use std::ops::Range;

use super::case::{Case, CaseSplit};
use super::decision::Decision;
use super::rows::{RowReader, UNDEFINED};
use super::shape::{BooleanShape, NodeLiteral};
use crate::base::stack::ensure_stack;
use crate::lang::spec::Spec;

pub(super) enum TreeNode {
    Leaf {
        cause: NodeLiteral,
        cases: Vec<Case>,
    },
    /// `non_controlling` is the operand value that sensitizes the operator to its other operand.
    Operator {
        non_controlling: bool,
        is_xor: bool,
        operands: [usize; 2],
    },
}

/// The nodes are in post-order, so a subtree is a range that ends at its root. A constant decision has no nodes.
///
/// A constraint has one byte per node: bit 0 is the node's truth value, and the higher bits are a leaf's case index.
pub(super) struct BorTree {
    pub decision: Decision,
    pub nodes: Vec<TreeNode>,
    subtree_starts: Vec<usize>,
}

/// `Ok` with the index of a subtree's root, or `Err` with the value of a constant subtree.
type Subtree = Result<usize, bool>;

pub(super) fn encode_leaf(case: usize, cases: &[Case]) -> u8 {
    (case as u8) << 1 | u8::from(cases[case].outcome)
}

pub(super) fn decode_truth(byte: u8) -> bool {
    byte & 1 == 1
}

impl BorTree {
    pub fn new(spec: &Spec, decision: Decision, split: &CaseSplit) -> BorTree {
        let mut tree = BorTree { decision, nodes: Vec::new(), subtree_starts: Vec::new() };
        _ = tree.build_subtree(spec, NodeLiteral::from_node(decision.node), split);
        tree
    }

    pub fn get_subtree_range(&self, root: usize) -> Range<usize> {
        self.subtree_starts[root]..root + 1
    }

    fn push_node(&mut self, start: usize, tree_node: TreeNode) -> Subtree {
        self.nodes.push(tree_node);
        self.subtree_starts.push(start);
        Ok(self.nodes.len() - 1)
    }

    fn build_subtree(&mut self, spec: &Spec, expression: NodeLiteral, split: &CaseSplit) -> Subtree {
        let start = self.nodes.len();
        ensure_stack(|| match expression.get_shape(spec) {
            BooleanShape::Cause(cause) => {
                self.push_node(start, TreeNode::Leaf { cause, cases: split.list_cases(spec, cause) })
            }
            BooleanShape::Constant(truth) => Err(truth),
            BooleanShape::Junction { is_and, operands } => {
                let operands = operands.map(|operand| self.build_subtree(spec, operand, split));
                self.join_subtrees(start, is_and, operands)
            }
            BooleanShape::Xor([a, b]) => match self.build_subtree(spec, a, split) {
                Err(truth) => self.build_subtree(spec, b.with_polarity(!truth), split),
                Ok(left) => match self.build_subtree(spec, b, split) {
                    Ok(right) => self.push_node(
                        start,
                        TreeNode::Operator { non_controlling: false, is_xor: true, operands: [left, right] },
                    ),
                    Err(false) => Ok(left),
                    Err(true) => Ok(self.negate_subtree(left)),
                },
            },
            BooleanShape::Ite([condition, then, otherwise]) => {
                let arms = [[condition, then], [condition.with_polarity(false), otherwise]].map(|arm| {
                    let start = self.nodes.len();
                    let operands = arm.map(|operand| self.build_subtree(spec, operand, split));
                    self.join_subtrees(start, true, operands)
                });
                self.join_subtrees(start, false, arms)
            }
        })
    }

    fn join_subtrees(&mut self, start: usize, is_and: bool, operands: [Subtree; 2]) -> Subtree {
        match operands {
            [Ok(left), Ok(right)] => self.push_node(
                start,
                TreeNode::Operator { non_controlling: is_and, is_xor: false, operands: [left, right] },
            ),
            [Err(truth), operand] | [operand, Err(truth)] if truth == is_and => operand,
            _ => {
                self.nodes.truncate(start);
                self.subtree_starts.truncate(start);
                Err(!is_and)
            }
        }
    }

    fn negate_subtree(&mut self, root: usize) -> usize {
        let mut pending = vec![root];
        while let Some(next) = pending.pop() {
            match &mut self.nodes[next] {
                TreeNode::Leaf { cause, cases } => {
                    *cause = cause.with_polarity(false);
                    cases.iter_mut().for_each(|case| case.outcome = !case.outcome);
                }
                TreeNode::Operator { is_xor: true, operands, .. } => pending.push(operands[0]),
                TreeNode::Operator { non_controlling, operands, .. } => {
                    *non_controlling = !*non_controlling;
                    pending.extend(*operands);
                }
            }
        }
        root
    }

    pub fn create_reader(&self) -> RowReader {
        let cases = |tree_node: &TreeNode| match tree_node {
            TreeNode::Leaf { cases, .. } => {
                Some(cases.iter().map(|case| (case.expression.clone(), case.truth)).collect())
            }
            TreeNode::Operator { .. } => None,
        };
        RowReader { decision: self.decision, causes: self.nodes.iter().filter_map(cases).collect() }
    }

    /// Computes the byte of the operator at `index` from the bytes of its operands.
    pub fn evaluate_operator(&self, index: usize, bytes: &mut [u8]) {
        if let TreeNode::Operator { non_controlling, is_xor, operands } = self.nodes[index] {
            let [a, b] = operands.map(|operand| decode_truth(bytes[operand]));
            bytes[index] = u8::from(if is_xor {
                a != b
            } else if a == non_controlling {
                b
            } else {
                a
            });
        }
    }

    /// Returns the constraints that `row` satisfies. Unevaluated causes are don't-cares: all false, or all true.
    pub fn list_constraints(&self, row: &[u8]) -> impl Iterator<Item = Vec<u8>> {
        [false, true].into_iter().take(1 + usize::from(row.contains(&UNDEFINED))).map(move |fill| {
            let (mut bytes, mut row_cases) = (vec![0; self.nodes.len()], row.iter());
            for (index, tree_node) in self.nodes.iter().enumerate() {
                let TreeNode::Leaf { cases, .. } = tree_node else {
                    self.evaluate_operator(index, &mut bytes);
                    continue;
                };
                let case = row_cases.next().filter(|&&case| case != UNDEFINED).map(|&case| usize::from(case));
                bytes[index] =
                    encode_leaf(case.or(cases.iter().position(|case| case.outcome == fill)).unwrap_or(0), cases);
            }
            bytes
        })
    }
}
