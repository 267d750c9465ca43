//! Computes the breakpoints of a piecewise linear condition: the result values at which its truth value can change.
//!
//! Each numeric node gets the set of linear functions that it can equal, over all branches. Invariant: a comparison is
//! constant between consecutive roots of the differences of its operands' functions.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::base::number::Number;
use crate::lang::spec::{Evaluation, NodeId, Op, Value};

const MAX_PIECE_COUNT: usize = 256;
const NOT_LINEAR: &str = "is not piecewise linear in the program's results";
const MULTIPLE_RESULTS: &str = "has two numeric results of the program in one comparison";
pub(super) const TOO_MANY_CASES: &str = "has too many cases";

/// The function `slope * result + offset` of the result in `column`. `column` is `None` exactly if `slope` is zero.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct LinearFunction {
    column: Option<usize>,
    slope: Number,
    offset: Number,
}

impl LinearFunction {
    fn from_constant(offset: Number) -> LinearFunction {
        LinearFunction { column: None, slope: Number::ZERO, offset }
    }

    fn scale(&self, factor: &Number) -> LinearFunction {
        let column = self.column.filter(|_| !factor.is_zero());
        LinearFunction { column, slope: &self.slope * factor, offset: &self.offset * factor }
    }

    fn negate(&self) -> LinearFunction {
        self.scale(&Number::integer(-1))
    }

    fn add(&self, other: &LinearFunction) -> Result<LinearFunction, &'static str> {
        if self.column.zip(other.column).is_some_and(|(left, right)| left != right) {
            return Err(MULTIPLE_RESULTS);
        }
        let slope = &self.slope + &other.slope;
        let column = self.column.or(other.column).filter(|_| !slope.is_zero());
        Ok(LinearFunction { column, slope, offset: &self.offset + &other.offset })
    }
}

/// Returns the breakpoints of each column. `nodes` are the condition's nodes in topological order. `free_columns` maps
/// each leaf whose value the program determines to its column; `exact` has the values of the other leaves.
pub(super) fn find_breakpoints(
    exact: &Evaluation<'_>,
    nodes: &[NodeId],
    is_leaf: impl Fn(NodeId) -> bool,
    free_columns: &FxHashMap<NodeId, usize>,
) -> Result<FxHashMap<usize, BTreeSet<Number>>, &'static str> {
    let spec = exact.spec;
    let mut breakpoints: FxHashMap<usize, BTreeSet<Number>> = FxHashMap::default();
    // The keys are the nodes that depend on a free leaf. A Boolean or enum node has the empty set.
    let mut pieces: FxHashMap<NodeId, BTreeSet<LinearFunction>> = FxHashMap::default();
    for &id in nodes {
        let node = &spec[id];
        let get_pieces = |index: usize| -> Vec<LinearFunction> {
            let operand = node.operands[index];
            match pieces.get(&operand) {
                Some(node_pieces) => node_pieces.iter().cloned().collect(),
                None => exact[operand].number().cloned().map(LinearFunction::from_constant).into_iter().collect(),
            }
        };
        let get_pairs = || {
            let (left, right) = (get_pieces(0), get_pieces(node.operands.len() - 1));
            left.into_iter().flat_map(move |left| right.clone().into_iter().map(move |right| (left.clone(), right)))
        };
        let mut node_pieces = BTreeSet::new();
        match (free_columns.get(&id), &node.op) {
            (Some(&column), _) => node_pieces.extend(node.ty.is_number().then_some(LinearFunction {
                column: Some(column),
                slope: Number::ONE,
                offset: Number::ZERO,
            })),
            _ if is_leaf(id) || !node.operands.iter().any(|operand| pieces.contains_key(operand)) => continue,
            (_, Op::Compare(_)) => {
                for (left, right) in get_pairs() {
                    if let LinearFunction { column: Some(column), slope, offset } = left.add(&right.negate())? {
                        breakpoints.entry(column).or_default().insert(&Number::ZERO - &offset.divide_by(&slope));
                    }
                }
            }
            _ if !node.ty.is_number() => {}
            (_, Op::If | Op::Rule { .. }) => node_pieces.extend(get_pieces(1).into_iter().chain(get_pieces(2))),
            (_, Op::Count) => node_pieces
                .extend((0..=node.operands.len() as i64).map(|count| LinearFunction::from_constant(count.into()))),
            (_, op) => {
                for (left, right) in get_pairs() {
                    node_pieces.extend(apply_operator(op, left, right)?);
                }
            }
        }
        if node_pieces.len() > MAX_PIECE_COUNT {
            return Err(TOO_MANY_CASES);
        }
        pieces.insert(id, node_pieces);
    }
    Ok(breakpoints)
}

/// Returns the linear functions that the result of `op` can equal. A unary `op` uses only `left`.
fn apply_operator(op: &Op, left: LinearFunction, right: LinearFunction) -> Result<Vec<LinearFunction>, &'static str> {
    Ok(match (op, left.column, right.column) {
        (Op::Ref(_), ..) => vec![left],
        (Op::Negate, ..) => vec![left.negate()],
        (Op::Abs, ..) => vec![left.negate(), left],
        // The subtraction only rejects operands in different columns, whose crossing is no breakpoint of one column.
        (Op::Min | Op::Max, ..) => left.add(&right.negate()).map(|_| vec![left, right])?,
        (Op::Add, ..) => vec![left.add(&right)?],
        (Op::Subtract, ..) => vec![left.add(&right.negate())?],
        (Op::Multiply, None, _) => vec![right.scale(&left.offset)],
        (Op::Multiply, _, None) => vec![left.scale(&right.offset)],
        (Op::Divide, _, None) => {
            Vec::from_iter(Number::ONE.checked_div(&right.offset).map(|number| left.scale(&number)))
        }
        (_, None, None) => {
            let values = [left.offset, right.offset].map(Value::Number);
            Vec::from_iter(
                op.apply_to_operands(2, |index| &values[index]).number().cloned().map(LinearFunction::from_constant),
            )
        }
        _ => return Err(NOT_LINEAR),
    })
}
