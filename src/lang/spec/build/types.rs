//! Lowering of type declarations, and evaluation of their constant expressions.

use std::sync::Arc;

use super::builder::SpecBuilder;
use super::compare::build_empty_range_error;
use crate::base::number::Number;
use crate::base::source::{Diagnostic, Span};
use crate::lang::spec::{Bound, DeclaredType, NodeId, Op, Type, Value};
use crate::lang::syntax::{Expr, Set, TypeName, TypeSyntax};

impl<'a> SpecBuilder<'a> {
    /// Returns the type of `syntax` without its range, step and nominal value.
    pub fn lower_base_type(&mut self, syntax: &TypeSyntax<'a>) -> DeclaredType {
        let ty = match &syntax.name {
            TypeName::Bool => Type::Bool,
            TypeName::Int => Type::INT,
            TypeName::Real => Type::REAL,
            TypeName::Enumeration(members) => Type::Enum(Some(Arc::new(
                members.iter().map(|member| self.intern_member(member.name.text, true)).collect(),
            ))),
        };
        DeclaredType { ty, nominal: None, unit: syntax.unit.map(str::to_owned), span: syntax.span }
    }

    pub fn lower_type(&mut self, syntax: &TypeSyntax<'a>) -> Option<DeclaredType> {
        let mut ty = self.lower_base_type(syntax);
        if let Some(step) = &syntax.step {
            let step = self.evaluate_step(step, &ty)?;
            ty.ty.get_domain_mut()?.step = Some(step);
        }
        if let Some((set, span)) = &syntax.domain {
            self.restrict_domain(&mut ty.ty, set, *span)?;
        }
        if let Some(nominal) = &syntax.nominal {
            ty.nominal = Some(self.evaluate_typed_constant(nominal, &ty, "the nominal value")?);
        }
        Some(ty)
    }

    fn evaluate_step(&mut self, expr: &Expr<'a>, ty: &Type) -> Option<Number> {
        let step = self.evaluate_constant_number(expr, "a step")?;
        let problem = match step.decimal_places() {
            _ if !ty.is_number() => "only a numeric type can have a step",
            _ if step <= Number::ZERO => "a step must be greater than zero",
            Some(1..) if ty.is_int() => "the step of an `int` must be an integer",
            None => "a step must be a finite decimal",
            Some(_) => return Some(step),
        };
        self.fail_with_error(Diagnostic::new_error(problem, expr.span))
    }

    fn restrict_domain(&mut self, ty: &mut Type, set: &Set<'a>, span: Span) -> Option<()> {
        match set {
            _ if !ty.is_number() => {
                self.fail_with_error(Diagnostic::new_error("only a numeric type can have a range", span))
            }
            Set::Listed(choices) => {
                let values: Vec<Option<Value>> =
                    choices.iter().map(|choice| self.evaluate_typed_constant(choice, ty, "a listed value")).collect();
                let mut seen_values = rustc_hash::FxHashSet::default();
                for value in values {
                    ty.get_domain_mut()?
                        .allowed_values
                        .extend(value?.number().cloned().filter(|number| seen_values.insert(number.clone())));
                }
                Some(())
            }
            Set::Range { low, high } => {
                let mut evaluate_bound = |bound: &Option<(Expr<'a>, bool)>| match bound {
                    Some((expr, is_inclusive)) => self
                        .evaluate_constant_number(expr, "a bound of a type's range")
                        .map(|value| Some(Bound { value, is_inclusive: *is_inclusive })),
                    None => Some(None),
                };
                let domain = ty.get_domain_mut()?;
                (domain.low, domain.high) = evaluate_bound(low).zip(evaluate_bound(high))?;
                find_empty_range_error(ty, span).map_or(Some(()), |error| self.fail_with_error(error))
            }
        }
    }

    /// Returns the value of `node`, or reports that it is not constant. `description` names it in error messages.
    pub fn get_constant_value(&mut self, node: NodeId, description: &str) -> Option<Value> {
        let (facts, span) = (self.get_attributes(node), self.spec[node].span);
        match (facts.variable, &facts.constant) {
            (Some(variable), _) => {
                let message =
                    format!("{description} must be constant, but this depends on `{}`", self.spec[variable].name);
                self.fail_with_error(Diagnostic::new_error(message, span))
            }
            (None, Some(Value::Undefined) | None) => {
                let error = Diagnostic::new_error(format!("{description} is undefined"), span);
                self.fail_with_error(error.with_note("it divides by zero, or no rule of its `cases` holds"))
            }
            (None, value) => value.clone(),
        }
    }

    /// Lowers `expr`, passes its root to `check`, and removes its nodes from the arena.
    fn evaluate_constant(
        &mut self,
        expr: &Expr<'a>,
        check: impl FnOnce(&mut Self, NodeId) -> Option<Value>,
    ) -> Option<Value> {
        let checkpoint = self.get_next_node_id();
        let value = self.lower_expression(expr).and_then(|node| check(self, node));
        self.truncate_nodes(checkpoint);
        value
    }

    pub fn evaluate_constant_number(&mut self, expr: &Expr<'a>, description: &str) -> Option<Number> {
        let check = |builder: &mut Self, node| {
            builder.check_type(node, &Type::REAL).and_then(|_| builder.get_constant_value(node, description))
        };
        self.evaluate_constant(expr, check)?.number().cloned()
    }

    fn evaluate_typed_constant(&mut self, expr: &Expr<'a>, ty: &Type, description: &str) -> Option<Value> {
        self.evaluate_constant(expr, |builder, node| builder.get_typed_constant(node, ty, description))
    }

    /// Returns the value of `node`, or reports that it is not a constant of type `ty`.
    pub fn get_typed_constant(&mut self, node: NodeId, ty: &Type, description: &str) -> Option<Value> {
        self.check_type(node, ty)?;
        let value = self.get_constant_value(node, description)?;
        let problem = match (&value, ty.get_step()) {
            (Value::Number(number), _) if number.decimal_places().is_none() => "is not a finite decimal".to_owned(),
            _ if ty.contains_value(&value) => return Some(value),
            (Value::Member(_), _) => return self.report_impossible_member("this type", ty.get_members(), node),
            (Value::Number(number), _) if ty.is_int() && !number.is_integer() => "is not an integer".to_owned(),
            (Value::Number(number), Some(step)) if !number.divide_by(&step).is_integer() => {
                format!("is not a multiple of the step, {step}")
            }
            _ => "is outside the range".to_owned(),
        };
        let message = format!("{description}, {}, {problem}", self.spec.show(&value));
        self.fail_with_error(Diagnostic::new_error(message, self.spec[node].span))
    }

    /// Checks statically that `root` is assignable to `name`, whose declared type is `ty`.
    pub fn check_assignable(&mut self, root: NodeId, ty: &Type, name: &str) -> Option<()> {
        self.check_type(root, ty)?;
        if ty.is_int() && self.spec[root].ty.is_real() {
            let error = Diagnostic::new_error(
                format!("`{name}` is an `int`, but this expression may not be an integer"),
                self.spec[root].span,
            );
            return self
                .fail_with_error(error.with_help("use `div`, `floor`, `ceil` or `round`, or declare it `real`"));
        }
        let mut declared_members = ty.get_members().to_vec();
        declared_members.sort_unstable();
        let (mut branches, mut result) = (vec![root], Some(()));
        while let Some(branch) = branches.pop().filter(|_| ty.is_enum()) {
            let overlaps = |members: &[_]| members.iter().any(|member| declared_members.binary_search(member).is_ok());
            if self.spec[branch].op.is_conditional() {
                branches.extend(&self.spec[branch].operands[1..]);
            } else if self.spec[branch].op != Op::Gap
                && !self.get_attributes(branch).members.as_deref().is_none_or(overlaps)
            {
                result = self.report_impossible_member(&format!("`{name}`"), ty.get_members(), branch);
            }
        }
        result
    }
}

/// Returns an error if the range of `ty` contains no value.
fn find_empty_range_error(ty: &Type, span: Span) -> Option<Diagnostic> {
    let (low, high) = ty.get_domain().low.as_ref().zip(ty.get_domain().high.as_ref())?;
    if low.value > high.value || low.value == high.value && !(low.is_inclusive && high.is_inclusive) {
        return Some(build_empty_range_error(low.value > high.value, span));
    }
    let step = ty.get_step()?;
    let first_multiple = &low.value.divide_by(&step).ceil() * &step;
    let is_inhabited =
        [&first_multiple + &step, first_multiple].into_iter().any(|value| ty.contains_value(&Value::Number(value)));
    let message = match &ty.get_domain().step {
        Some(step) => format!("this range contains no multiple of the step, {step}"),
        None => "this range contains no integer".to_owned(),
    };
    (!is_inhabited).then(|| Diagnostic::new_error(message, span))
}
