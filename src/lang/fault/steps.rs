//! The distances by which faults move a threshold or a breakpoint.

use crate::base::number::Number;
use crate::lang::spec::{Arithmetic, Evaluation, NodeId, Op, Spec, Value};

/// Returns, for each node, the finest step among the variables in its cone: the distance from a boundary to its
/// neighbour.
pub fn find_boundary_steps(spec: &Spec) -> Vec<Option<Number>> {
    let mut steps: Vec<Option<Number>> = Vec::with_capacity(spec.nodes.len());
    for node in &spec.nodes {
        steps.push(match node.op {
            Op::Variable(variable) if node.ty.is_real() => {
                spec[variable].ty.get_step().or(Some(Number::ratio(1, 1000)))
            }
            Op::Variable(variable) => spec[variable].ty.get_step().or(Some(Number::ONE)),
            _ => node.operands.iter().filter_map(|operand| steps[operand.index()].clone()).min(),
        });
    }
    steps
}

/// Returns, for each numeric node, a number of which all its values are multiples; `None` if it is continuous.
fn find_granularities(spec: &Spec, constants: &Evaluation<'_>) -> Vec<Option<Number>> {
    let mut granularities: Vec<Option<Number>> = Vec::with_capacity(spec.nodes.len());
    for id in spec.list_node_ids() {
        let operands = &spec[id].operands;
        let get = |index: usize| granularities[operands[index].index()].as_ref();
        let find_common = |a: usize, b: usize| get(a).zip(get(b)).map(|(a, b)| a.compute_gcd(b));
        let granularity = match (&constants[id], &spec[id].op) {
            (Value::Number(constant), _) => Some(constant.abs()),
            (_, Op::Variable(variable)) => spec[*variable].ty.get_step(),
            (_, Op::Gap) => Some(Number::ZERO),
            _ if !spec[id].ty.is_number() => None,
            (_, Op::Ref(_) | Op::Negate | Op::Abs) => get(0).cloned(),
            (_, Op::If | Op::Rule { .. }) => find_common(1, 2),
            (_, Op::Add | Op::Subtract | Op::Min | Op::Max | Op::Mod | Op::Percent | Op::Rem) => find_common(0, 1),
            (_, Op::Multiply) => get(0).zip(get(1)).map(|(a, b)| a * b),
            (_, Op::Divide) => get(0).zip(constants[operands[1]].number()).and_then(|(a, b)| a.checked_div(&b.abs())),
            (_, Op::Round(places)) => Some(Number::from_power_of_ten(-places)),
            _ => spec[id].ty.is_int().then_some(Number::ONE),
        };
        // A product of many factors has a granularity that no test could use.
        granularities.push(granularity.filter(|granularity| granularity.get_bit_length() <= i64::BITS.into()));
    }
    granularities
}

pub(super) struct Steps<'s> {
    /// Defined on the constant nodes only.
    pub constants: Evaluation<'s>,
    input_steps: Vec<Option<Number>>,
    granularities: Vec<Option<Number>>,
    is_float: Vec<bool>,
}

impl<'s> Steps<'s> {
    pub fn new(spec: &'s Spec) -> Steps<'s> {
        let constants = spec.evaluate(Vec::new());
        let granularities = find_granularities(spec, &constants);
        Steps { constants, input_steps: find_boundary_steps(spec), granularities, is_float: spec.find_float_nodes() }
    }

    /// Returns the finest step of the variables under `node`. A float program cannot misplace a constant operand of
    /// `node` by less than the spacing of floats there, so the step is widened to that.
    pub fn get_boundary_step(&self, node: NodeId) -> Number {
        self.widen_to_float_spacing(node, self.input_steps[node.index()].clone().unwrap_or(Number::ONE))
    }

    /// Returns the least distance between unequal values of the operands of `node`, or its boundary step if they
    /// are continuous.
    pub fn get_operand_spacing(&self, node: NodeId) -> Number {
        let mut granularities = self.constants.spec[node].operands.iter().map(|id| &self.granularities[id.index()]);
        let common =
            granularities.try_fold(Number::ZERO, |common, granularity| Some(common.compute_gcd(granularity.as_ref()?)));
        match common.filter(|common| !common.is_zero() && common.decimal_places().is_some()) {
            Some(common) => self.widen_to_float_spacing(node, common),
            None => self.get_boundary_step(node),
        }
    }

    fn widen_to_float_spacing(&self, node: NodeId, mut step: Number) -> Number {
        let (arithmetic, operands) = (self.constants.spec.arithmetic, &self.constants.spec[node].operands);
        let has_float =
            arithmetic != Arithmetic::Exact && operands.iter().any(|operand| self.is_float[operand.index()]);
        if let Some(threshold) =
            operands.iter().find_map(|&operand| self.constants[operand].number()).filter(|_| has_float)
        {
            let magnitude = arithmetic.to_float(&threshold.abs());
            while step.to_f64() < arithmetic.get_adjacent_floats(magnitude)[1] - magnitude {
                step = &step * &10.into();
            }
        }
        step
    }
}

/// Returns one unit in the last decimal place of `number`.
pub(super) fn get_last_place(number: &Number) -> Number {
    Number::from_power_of_ten(-(number.decimal_places().unwrap_or(0) as i32))
}
