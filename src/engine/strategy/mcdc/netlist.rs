//! A decision as a gate-level netlist over its distinct causes, with event-driven simulation for observability (the
//! Boolean difference).

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::stack::ensure_stack;
use crate::engine::encode::{PartialValue, SymbolicSpec, SymbolicValue, encode_operator};
use crate::engine::strategy::decision::Decision;
use crate::engine::strategy::rows::{RowReader, UNDEFINED};
use crate::engine::strategy::shape::{BooleanShape, NodeLiteral, flatten_junction};
use crate::lang::spec::{NodeId, Op, Value};
use crate::smt::term::{Lit, TermId, TermStore};

enum Gate {
    Cause(usize),
    Apply(Op, SmallVec<[usize; 3]>),
}

/// The gates are in topological order. A chain of one connective is balanced, so each cause has a small fan-out cone.
///
/// A *vector* has one byte for each cause: 0, 1 or [`UNDEFINED`].
pub(in crate::engine::strategy) struct DecisionNetlist {
    pub decision: Decision,
    /// The first occurrence of each cause. Equivalent and complementary conditions are one cause.
    pub causes: Vec<NodeId>,
    gates: Vec<Gate>,
    /// For each gate, the gates that use it.
    users: Vec<SmallVec<[usize; 1]>>,
    /// For each cause, its input gate.
    inputs: Vec<usize>,
    root: usize,
}

/// The gate values under one vector.
pub(super) struct Simulation {
    values: Vec<Value>,
    /// For each gate and each new value (false, true, undefined): whether the decision changes if only that gate
    /// changes. Causes share this cache, so querying all causes of a tree takes linear time.
    observability: Vec<[Option<bool>; 3]>,
}

struct NetlistBuilder<'a, 's> {
    circuit: &'a SymbolicSpec<'s>,
    netlist: DecisionNetlist,
    gates_by_node: FxHashMap<NodeLiteral, usize>,
    causes_by_term: FxHashMap<(TermId, Lit), usize>,
}

impl NetlistBuilder<'_, '_> {
    fn push_gate(&mut self, gate: Gate) -> usize {
        let gate_index = self.netlist.gates.len();
        if let Gate::Apply(_, operands) = &gate {
            operands.iter().for_each(|&operand| self.netlist.users[operand].push(gate_index));
        }
        self.netlist.gates.push(gate);
        self.netlist.users.push(SmallVec::new());
        gate_index
    }

    fn add_operator(&mut self, op: Op, operands: &[NodeLiteral]) -> usize {
        let operands = operands.iter().map(|&operand| self.add_expression(operand)).collect();
        self.push_gate(Gate::Apply(op, operands))
    }

    fn add_expression(&mut self, expression: NodeLiteral) -> usize {
        let spec = self.circuit.spec;
        let key = NodeLiteral { node: spec.resolve_references(expression.node), ..expression };
        if let Some(&cached) = self.gates_by_node.get(&key) {
            return cached;
        }
        let gate = ensure_stack(|| match expression.get_shape(spec) {
            BooleanShape::Cause(cause) => self.add_cause(cause),
            BooleanShape::Constant(truth) => self.add_operator(Op::Literal(Value::Bool(truth)), &[]),
            BooleanShape::Junction { is_and, operands } => {
                self.add_balanced_tree(is_and, &flatten_junction(spec, is_and, &operands))
            }
            BooleanShape::Xor(operands) => self.add_operator(Op::Xor, &operands),
            BooleanShape::Ite(operands) => self.add_operator(Op::If, &operands),
        });
        self.gates_by_node.insert(key, gate);
        gate
    }

    fn add_balanced_tree(&mut self, is_and: bool, operands: &[NodeLiteral]) -> usize {
        if let [operand] = operands {
            return self.add_expression(*operand);
        }
        let (left, right) = operands.split_at(operands.len() / 2);
        let halves = [left, right].into_iter().map(|half| self.add_balanced_tree(is_and, half)).collect();
        self.push_gate(Gate::Apply(if is_and { Op::And } else { Op::Or }, halves))
    }

    fn add_cause(&mut self, cause: NodeLiteral) -> usize {
        let lit = self.circuit.get_lit(cause.node);
        let key = (lit.get_term(), self.circuit.node_values[cause.node.index()].defined);
        if key == (Lit::TRUE.get_term(), Lit::TRUE) {
            return self.add_operator(Op::Literal(Value::Bool(lit.with_polarity(cause.truth) == Lit::TRUE)), &[]);
        }
        let index = *self.causes_by_term.entry(key).or_insert(self.netlist.causes.len());
        if index == self.netlist.causes.len() {
            let input = self.push_gate(Gate::Cause(index));
            self.netlist.causes.push(cause.node);
            self.netlist.inputs.push(input);
        }
        let input = self.netlist.inputs[index];
        if self.circuit.get_lit(self.netlist.causes[index]) == lit.with_polarity(cause.truth) {
            input
        } else {
            self.push_gate(Gate::Apply(Op::Not, smallvec::smallvec![input]))
        }
    }
}

impl DecisionNetlist {
    pub fn new(circuit: &SymbolicSpec<'_>, decision: Decision) -> DecisionNetlist {
        let (causes, gates, fanout, input_gates, gates_by_node, causes_by_term) = Default::default();
        let netlist = DecisionNetlist { decision, causes, gates, users: fanout, inputs: input_gates, root: 0 };
        let mut builder = NetlistBuilder { circuit, netlist, gates_by_node, causes_by_term };
        let root = builder.add_expression(NodeLiteral::from_node(decision.node));
        DecisionNetlist { root, ..builder.netlist }
    }

    /// The rows that the reader produces start with a vector.
    pub fn create_reader(&self) -> RowReader {
        let cases = |&cause: &NodeId| vec![(cause.into(), false), (cause.into(), true)];
        RowReader { decision: self.decision, causes: self.causes.iter().map(cases).collect() }
    }

    pub fn count_gates(&self) -> usize {
        self.gates.len()
    }

    fn evaluate_gates(&self, vector: &[u8]) -> Vec<Value> {
        let mut values: Vec<Value> = Vec::with_capacity(self.gates.len());
        for gate in &self.gates {
            values.push(match gate {
                Gate::Cause(cause) if vector[*cause] == UNDEFINED => Value::Undefined,
                Gate::Cause(cause) => Value::Bool(vector[*cause] == 1),
                Gate::Apply(op, operands) => op.apply_to_operands(operands.len(), |index| &values[operands[index]]),
            });
        }
        values
    }

    pub(super) fn simulate_vector(&self, vector: &[u8]) -> Simulation {
        Simulation { values: self.evaluate_gates(vector), observability: vec![[None; 3]; self.gates.len()] }
    }

    pub fn evaluate_decision(&self, vector: &[u8]) -> Option<bool> {
        self.evaluate_gates(vector)[self.root].truth()
    }

    /// Calls `update_gate`, in topological order, on each gate with a changed operand; it returns whether the gate
    /// changed. Its last argument is whether the gate dominates all remaining paths from `cause`.
    fn propagate_change(&self, cause: usize, mut update_gate: impl FnMut(usize, &Op, &[usize], bool) -> bool) {
        let mut pending: SmallVec<[usize; 8]> = self.users[self.inputs[cause]].iter().rev().copied().collect();
        pending.dedup();
        while let Some(gate_index) = pending.pop() {
            if matches!(&self.gates[gate_index], Gate::Apply(op, operands) if update_gate(gate_index, op, operands, pending.is_empty()))
            {
                for &user in &self.users[gate_index] {
                    if let Err(index) = pending.binary_search_by(|queued| user.cmp(queued)) {
                        pending.insert(index, user);
                    }
                }
            }
        }
    }

    /// Returns whether negating only `cause` changes the decision or makes it undefined.
    pub(super) fn is_observable(&self, Simulation { values, observability }: &mut Simulation, cause: usize) -> bool {
        let input = self.inputs[cause];
        let Some(truth) = values[input].truth() else { return false };
        let mut undo_log: SmallVec<[(usize, Value); 16]> = SmallVec::new();
        let (mut dominators, mut cached) = (SmallVec::<[(usize, usize); 16]>::new(), None);
        undo_log.push((input, std::mem::replace(&mut values[input], Value::Bool(!truth))));
        self.propagate_change(cause, |gate_index, op, operands, is_dominator| {
            let value = op.apply_to_operands(operands.len(), |index| &values[operands[index]]);
            if value == values[gate_index] {
                return false;
            }
            if is_dominator {
                let value_index = value.truth().map_or(2, usize::from);
                cached = observability[gate_index][value_index];
                dominators.push((gate_index, value_index));
            }
            undo_log.push((gate_index, std::mem::replace(&mut values[gate_index], value)));
            cached.is_none()
        });
        let is_observable =
            cached.unwrap_or_else(|| undo_log.last().is_some_and(|(gate_index, _)| *gate_index == self.root));
        undo_log.into_iter().for_each(|(gate_index, value)| values[gate_index] = value);
        dominators
            .into_iter()
            .for_each(|(gate_index, value_index)| observability[gate_index][value_index] = Some(is_observable));
        is_observable
    }

    /// Returns, for each cause, whether it occurs only under negation, so that setting it cannot make the decision
    /// true.
    pub fn find_negative_unate_causes(&self) -> Vec<bool> {
        // For each gate: whether it occurs negatively, and whether positively.
        let mut polarities = vec![[false; 2]; self.gates.len()];
        polarities[self.root][1] = true;
        for (gate_index, gate) in self.gates.iter().enumerate().rev() {
            let (Gate::Apply(op, operands), [negative, positive]) = (gate, polarities[gate_index]) else { continue };
            for (index, &operand) in operands.iter().enumerate() {
                let inherited = match (op, index) {
                    (Op::Not, _) => [positive, negative],
                    (Op::Xor, _) | (Op::If, 0) => [true; 2],
                    _ => [negative, positive],
                };
                polarities[operand] = [0, 1].map(|polarity| polarities[operand][polarity] || inherited[polarity]);
            }
        }
        self.inputs.iter().map(|&input| !polarities[input][1]).collect()
    }

    /// Returns the symbolic value of each gate.
    pub fn encode_gates(&self, circuit: &mut SymbolicSpec<'_>) -> Vec<PartialValue> {
        let mut gate_values: Vec<PartialValue> = Vec::with_capacity(self.gates.len());
        for gate in &self.gates {
            gate_values.push(match gate {
                Gate::Cause(cause) => circuit.node_values[self.causes[*cause].index()].clone(),
                Gate::Apply(op, operands) => {
                    encode_operator(&mut circuit.terms, op, operands.len(), |index| &gate_values[operands[index]])
                }
            });
        }
        gate_values
    }

    /// Encodes `is_observable` as a literal, for inputs on which the decision is defined.
    pub fn encode_observability(&self, terms: &mut TermStore, gate_values: &[PartialValue], cause: usize) -> Lit {
        let input = self.inputs[cause];
        let negated = PartialValue {
            value: SymbolicValue::Bool(!gate_values[input].value.as_lit()),
            defined: gate_values[input].defined,
        };
        // For each changed gate: its new value, and the condition under which that differs from the original.
        let mut changed = FxHashMap::from_iter([(input, (negated, Lit::TRUE))]);
        self.propagate_change(cause, |gate_index, op, operands, _| {
            let operand =
                |index: usize| changed.get(&operands[index]).map_or(&gate_values[operands[index]], |entry| &entry.0);
            let gate_value = encode_operator(terms, op, operands.len(), operand);
            let (changed_operands, unchanged_operands): (Vec<usize>, Vec<usize>) =
                operands.iter().partition(|operand| changed.contains_key(operand));
            // On a single path this is a conjunction of side inputs, which propagates better than `Xor`.
            let differs = match (op, &changed_operands[..]) {
                (Op::Not | Op::Xor, [changed_operand]) => changed[changed_operand].1,
                (Op::And | Op::Or, [changed_operand]) => terms.make_and(
                    changed[changed_operand].1,
                    gate_values[unchanged_operands[0]].value.as_lit().with_polarity(*op == Op::And),
                ),
                _ => terms.make_xor(gate_value.value.as_lit(), gate_values[gate_index].value.as_lit()),
            };
            changed.insert(gate_index, (gate_value, differs));
            true
        });
        let (gate_value, differs) = &changed[&self.root];
        let is_observable = terms.make_or(!gate_value.defined, *differs);
        terms.make_and(gate_values[input].defined, is_observable)
    }

    /// Returns a vector in which each gate is sensitized to one cause, as far as shared causes allow. In a singular
    /// expression, single flips from this vector give every cause a pair.
    pub fn build_critical_vector(&self) -> Vec<u8> {
        let (mut vector, mut is_visited) = (vec![0; self.causes.len()], vec![false; self.gates.len()]);
        let mut pending = vec![(self.root, true)];
        while let Some((gate_index, truth)) = pending.pop() {
            match &self.gates[gate_index] {
                _ if std::mem::replace(&mut is_visited[gate_index], true) => {}
                Gate::Cause(cause) => vector[*cause] = u8::from(truth),
                Gate::Apply(op, operands) => {
                    let targets = match op {
                        Op::Not => [!truth; 3],
                        Op::If => [true, truth, !truth],
                        _ => [truth, *op == Op::And, false],
                    };
                    pending.extend(operands.iter().copied().zip(targets).rev());
                }
            }
        }
        vector
    }
}
