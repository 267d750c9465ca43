//! A floating-point interpreter of specs and their mutants, which shares no arithmetic code with the product.

use borgen::Arithmetic;

use crate::lang::fault::{Fault, Mutation};
use crate::lang::spec::{Expression, NodeId, Op, Relation, Spec, Type, Value};

/// Booleans are 0 and 1, and an undefined value is NaN.
pub struct FloatProgram<'a> {
    pub spec: &'a Spec,
    pub fault: Option<&'a Fault>,
}

impl FloatProgram<'_> {
    /// Returns each step's results as the program prints them.
    pub fn run(&self, steps: &[Vec<Value>]) -> Vec<Vec<String>> {
        let spec = self.spec;
        let mut state: Vec<f64> =
            spec.list_state_variables().map(|(_, initial, _)| self.evaluate(spec[initial].root, &[])).collect();
        let run_step = |inputs: &Vec<Value>| {
            let variables: Vec<f64> = inputs.iter().map(|value| self.convert(value)).chain(state.clone()).collect();
            state = spec.list_state_variables().map(|(.., next)| self.evaluate(spec[next].root, &variables)).collect();
            spec.list_result_roots().map(|root| self.format_result(root, self.evaluate(root, &variables))).collect()
        };
        steps.iter().map(run_step).collect()
    }

    fn format_result(&self, root: NodeId, value: f64) -> String {
        match (&self.spec[root].ty, self.spec.arithmetic) {
            (Type::Bool, _) if !value.is_nan() => (value == 1.0).to_string(),
            (_, Arithmetic::Float32) => (value as f32).to_string(),
            _ => value.to_string(),
        }
    }

    fn round(&self, value: f64) -> f64 {
        if self.spec.arithmetic == Arithmetic::Float32 { (value as f32).into() } else { value }
    }

    fn convert(&self, value: &Value) -> f64 {
        match value {
            Value::Bool(truth) => u8::from(*truth).into(),
            Value::Number(number) => self.round(number.to_string().parse().unwrap()),
            other => panic!("the random specs have no {other:?}"),
        }
    }

    fn evaluate(&self, node: NodeId, variables: &[f64]) -> f64 {
        match self.fault.filter(|fault| fault.node == node) {
            Some(fault) => self.evaluate_expression(&self.get_replacement(fault), variables),
            None => self.evaluate_unmutated(node, variables),
        }
    }

    /// Returns the mutated expression. A shifted constant threshold becomes one literal, as in a program's source code.
    fn get_replacement(&self, fault: &Fault) -> Expression {
        let (origin, constants) = (fault.get_origin(), self.spec.evaluate(Vec::new()));
        let node = &self.spec[origin.node];
        match (&origin.mutation, &node.operands[..]) {
            (Mutation::Shift(shift), &[left, right]) if constants[right] != Value::Undefined => {
                let threshold = Value::Number(constants[right].number().unwrap() + shift);
                fault.embed_replacement(
                    self.spec,
                    Expression::new_binary(node.op.clone(), left, Expression::from_literal(threshold)),
                )
            }
            _ => fault.build_replacement(self.spec),
        }
    }

    fn evaluate_unmutated(&self, node: NodeId, variables: &[f64]) -> f64 {
        let operands: Vec<f64> =
            self.spec[node].operands.iter().map(|&operand| self.evaluate(operand, variables)).collect();
        self.apply(&self.spec[node].op, &operands, variables)
    }

    fn evaluate_expression(&self, expression: &Expression, variables: &[f64]) -> f64 {
        match expression {
            Expression::Node(node) => self.evaluate_unmutated(*node, variables),
            Expression::Apply(op, operands) => {
                let operands: Vec<f64> =
                    operands.iter().map(|operand| self.evaluate_expression(operand, variables)).collect();
                self.apply(op, &operands, variables)
            }
        }
    }

    fn apply(&self, op: &Op, operands: &[f64], variables: &[f64]) -> f64 {
        let from_bool = |truth: bool| f64::from(u8::from(truth));
        self.round(match (op, operands) {
            (Op::Literal(value), []) => self.convert(value),
            (Op::Variable(variable), []) => variables[variable.index()],
            (_, [first, ..]) if first.is_nan() => f64::NAN,
            (Op::If, &[condition, then, otherwise]) => [otherwise, then][condition as usize],
            (Op::And, &[left, right]) => [0.0, right][left as usize],
            (Op::Or, &[left, right]) => [right, 1.0][left as usize],
            (_, [_, right]) if right.is_nan() => f64::NAN,
            (Op::Ref(_), &[value]) => value,
            (Op::Not, &[value]) => 1.0 - value,
            (Op::Xor, &[left, right]) => from_bool(left != right),
            (Op::Compare(relation), &[left, right]) => from_bool(match relation {
                Relation::Less => left < right,
                Relation::LessOrEqual => left <= right,
                Relation::Equal => left == right,
                Relation::NotEqual => left != right,
                Relation::GreaterOrEqual => left >= right,
                Relation::Greater => left > right,
            }),
            (Op::Negate, &[value]) => -value,
            (Op::Abs, &[value]) => value.abs(),
            (Op::Floor, &[value]) => value.floor(),
            (Op::Ceil, &[value]) => value.ceil(),
            (Op::Round(places), &[value]) => self.round(value * 10_f64.powi(*places)).round() / 10_f64.powi(*places),
            (Op::Add, &[left, right]) => left + right,
            (Op::Subtract, &[left, right]) => left - right,
            (Op::Multiply, &[left, right]) => left * right,
            (Op::Divide | Op::FloorDivide | Op::Quot | Op::Mod | Op::Rem, [_, 0.0]) => f64::NAN,
            (Op::Divide, &[left, right]) => left / right,
            (Op::FloorDivide, &[left, right]) => self.round(left / right).floor(),
            (Op::Quot, &[left, right]) => self.round(left / right).trunc(),
            (Op::Mod, &[left, right]) => left - self.round(right * self.round(left / right).floor()),
            (Op::Rem, &[left, right]) => left % right,
            (Op::Min, &[left, right]) => left.min(right),
            (Op::Max, &[left, right]) => left.max(right),
            other => panic!("the random specs have no {other:?}"),
        })
    }
}
