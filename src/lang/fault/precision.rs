//! A sufficient condition under which floats and rounding margins change no verdict, so that simulation is skipped.
//!
//! Where a spec only compares and selects reals, and all of them lie on a decimal grid that is coarse against the
//! rounding margin, conversion to floats preserves their order and distinct results differ by more than the margin.

use super::model::{Fault, Mutation};
use super::simulation::FaultSimulator;
use super::steps::find_boundary_steps;
use crate::base::number::Number;
use crate::lang::spec::{Arithmetic, Expression, Op, Spec, Tolerance, Type, Value};

/// The grid's step must be at least this many rounding margins.
const SAFETY_FACTOR: i64 = 4;

/// The largest magnitude and the most decimal places among some numbers.
#[derive(Debug, Clone)]
struct DecimalGrid {
    magnitude: Number,
    places: u32,
}

impl DecimalGrid {
    /// Returns `None` if a number has no finite decimal form.
    fn extend<'n>(mut self, numbers: impl IntoIterator<Item = &'n Number>) -> Option<DecimalGrid> {
        for number in numbers {
            (self.magnitude, self.places) =
                (self.magnitude.max(number.abs()), self.places.max(number.decimal_places()?));
        }
        Some(self)
    }
}

pub struct PrecisionAnalysis {
    is_float: Vec<bool>,
    /// Of the literals, boundary steps and tolerances. `None` if the spec computes with reals.
    grid: Option<DecimalGrid>,
    /// Whether no number is a float, and no result has a rounding margin.
    is_integer_only: bool,
}

impl PrecisionAnalysis {
    pub fn new(simulator: &FaultSimulator<'_>) -> PrecisionAnalysis {
        let (spec, is_float) = (simulator.spec, simulator.spec.find_float_nodes());
        let has_real_result = simulator.get_tolerances().iter().any(|tolerance| tolerance.is_real);
        let is_integer_only = !has_real_result && !is_float.contains(&true);
        let grid = (!is_integer_only).then(|| find_grid(spec, &is_float, simulator.get_tolerances())).flatten();
        PrecisionAnalysis { is_float, grid, is_integer_only }
    }

    /// Whether the exact encoding predicts every verdict of the original and of [`Self::is_exact_fault`] mutants.
    pub fn is_exact_test(&self, spec: &Spec, inputs: &[Value]) -> bool {
        let is_coarse = |grid: DecimalGrid| {
            let arithmetic = if spec.arithmetic == Arithmetic::Exact { Arithmetic::Float64 } else { spec.arithmetic };
            // A mutated literal is at most 1 larger.
            let margin =
                Tolerance::new(arithmetic, &Type::REAL, None, 1.0).get_margin(&(&grid.magnitude + &Number::ONE));
            &margin * &SAFETY_FACTOR.into() <= Number::from_power_of_ten(-(grid.places as i32))
        };
        self.is_integer_only
            || self
                .grid
                .clone()
                .and_then(|grid| grid.extend(inputs.iter().filter_map(Value::number)))
                .is_some_and(is_coarse)
    }

    /// Whether the mutant, too, computes nothing with reals.
    pub fn is_exact_fault(&self, simulator: &FaultSimulator<'_>, fault: &Fault) -> bool {
        let (spec, fault) = (simulator.spec, fault.get_origin());
        let has_float = spec[fault.node].operands.iter().chain([&fault.node]).any(|node| self.is_float[node.index()]);
        match &fault.mutation {
            Mutation::Substitute(replacement) if !has_float => !has_real_leaf(spec, replacement),
            _ => !has_float || !has_arithmetic(&simulator.fold_origin(fault)),
        }
    }
}

fn find_grid(spec: &Spec, is_float: &[bool], tolerances: &[Tolerance]) -> Option<DecimalGrid> {
    // Integer arithmetic may leave the grid's range, so it must not meet a float or a real result.
    let mut is_computed: Vec<bool> = Vec::with_capacity(spec.nodes.len());
    for node in &spec.nodes {
        let inherits = node.operands.iter().any(|operand| is_computed[operand.index()]);
        is_computed.push(node.ty.is_number() && (inherits || !node.op.preserves_operands()));
        let meets_float = node.operands.iter().any(|operand| is_float[operand.index()]) || node.op == Op::Divide;
        if meets_float && (inherits || is_computed[is_computed.len() - 1]) {
            return None;
        }
    }
    if spec.list_result_roots().zip(tolerances).any(|(root, tolerance)| tolerance.is_real && is_computed[root.index()])
    {
        return None;
    }
    let literals =
        spec.nodes.iter().filter_map(|node| if let Op::Literal(value) = &node.op { value.number() } else { None });
    let (steps, withins) =
        (find_boundary_steps(spec), tolerances.iter().filter_map(|tolerance| tolerance.within.as_ref()));
    DecimalGrid { magnitude: Number::ONE, places: 0 }.extend(literals.chain(steps.iter().flatten()).chain(withins))
}

fn has_arithmetic(expression: &Expression) -> bool {
    let Expression::Apply(op, operands) = expression else { return false };
    let is_logic = matches!(op, Op::Compare(_) | Op::Not | Op::And | Op::Or | Op::Xor | Op::Implies);
    !is_logic && !op.preserves_operands() || operands.iter().any(has_arithmetic)
}

fn has_real_leaf(spec: &Spec, expression: &Expression) -> bool {
    match expression {
        Expression::Node(_) => false,
        Expression::Apply(Op::Variable(variable), _) => spec[*variable].ty.is_real(),
        Expression::Apply(Op::Literal(value), _) => value.number().is_some_and(|number| !number.is_integer()),
        Expression::Apply(_, operands) => operands.iter().any(|operand| has_real_leaf(spec, operand)),
    }
}
