//! Reduced ordered binary decision diagrams (Bryant 1986), with a memoized if-then-else operator.
//!
//! Invariant: nodes are hash-consed, so equal Boolean functions have the same node ID.

use rustc_hash::FxHashMap;

use crate::base::arena::index_type;
use crate::base::stack::ensure_stack;

index_type!(pub BddId);

pub const FALSE: BddId = BddId::new(0);
pub const TRUE: BddId = BddId::new(1);

/// The limit on the node count plus the if-then-else cache size.
const MAX_ENTRIES: usize = 2_000_000;

/// A node as (variable index, low child, high child). Higher variable indexes are closer to the root.
pub type BddNode = (usize, BddId, BddId);

#[derive(Default)]
pub struct BddManager {
    nodes: Vec<BddNode>,
    unique_table: FxHashMap<BddNode, BddId>,
    ite_cache: FxHashMap<[BddId; 3], BddId>,
}

pub fn make_constant(value: bool) -> BddId {
    if value { TRUE } else { FALSE }
}

impl BddManager {
    /// Returns whether `MAX_ENTRIES` is exceeded, after which all results are invalid.
    pub fn exceeds_size_limit(&self) -> bool {
        self.nodes.len() + self.ite_cache.len() > MAX_ENTRIES
    }

    /// Returns the root node of `function`, or `None` for a constant.
    pub fn get_root_node(&self, function: BddId) -> Option<BddNode> {
        function.index().checked_sub(2).map(|index| self.nodes[index])
    }

    pub fn make_variable(&mut self, variable: usize) -> BddId {
        self.make_node((variable, FALSE, TRUE))
    }

    fn make_node(&mut self, node: BddNode) -> BddId {
        if node.1 == node.2 {
            return node.1;
        }
        *self.unique_table.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            BddId::new(self.nodes.len() + 1)
        })
    }

    /// Returns the if-then-else of `condition`, `then` and `otherwise`, by Shannon expansion on the highest variable.
    pub fn make_ite(&mut self, condition: BddId, then: BddId, otherwise: BddId) -> BddId {
        let operands = [condition, then, otherwise];
        match operands {
            [TRUE, ..] => return then,
            [FALSE, ..] => return otherwise,
            [_, TRUE, FALSE] => return condition,
            _ if then == otherwise || self.exceeds_size_limit() => return then,
            _ => {}
        }
        if let Some(&cached) = self.ite_cache.get(&operands) {
            return cached;
        }
        let variable = operands
            .iter()
            .filter_map(|&operand| self.get_root_node(operand))
            .map(|top| top.0)
            .max()
            .unwrap_or_default();
        let [low, high] = [false, true].map(|polarity| {
            let [condition, then, otherwise] = operands.map(|operand| match self.get_root_node(operand) {
                Some((top, low, high)) if top == variable => {
                    if polarity {
                        high
                    } else {
                        low
                    }
                }
                _ => operand,
            });
            ensure_stack(|| self.make_ite(condition, then, otherwise))
        });
        let result = self.make_node((variable, low, high));
        self.ite_cache.insert(operands, result);
        result
    }

    pub fn make_not(&mut self, function: BddId) -> BddId {
        self.make_ite(function, FALSE, TRUE)
    }

    pub fn make_and(&mut self, left: BddId, right: BddId) -> BddId {
        self.make_ite(left, right, FALSE)
    }

    pub fn make_or(&mut self, left: BddId, right: BddId) -> BddId {
        self.make_ite(left, TRUE, right)
    }
}
