//! Assigns a type to each column of a suite, and converts each cell to its column's type.

use rustc_hash::FxHashMap;

use super::error::ExportError;
use super::plausibility::iter_observed;
use crate::lang::spec::{Arithmetic, DeclaredType, Label, Spec, Tolerance, Type};
use crate::suite::codec::{coerce_cell, infer_type, normalize_cell};
use crate::suite::file::{Binding, Cell, ColumnOrder, Step, Suite, infer_tolerance};

pub(super) struct TypedSuite {
    pub suite: Suite,
    pub inputs: Vec<Field>,
    pub results: Vec<Field>,
    pub observed: Vec<Field>,
}

#[derive(Clone)]
pub(super) struct Field {
    pub name: String,
    pub ty: Type,
    pub description: Option<String>,
    pub unit: Option<String>,
    pub members: Vec<String>,
    pub tolerance: Tolerance,
}

/// The spec's declaration of an input, a result or an `observed` variable.
struct Declaration<'s> {
    spec: &'s Spec,
    ty: DeclaredType,
    label: &'s Label,
    /// `Some` only for a result.
    tolerance: Option<Tolerance>,
}

impl TypedSuite {
    pub(super) fn new(suite: &Suite, spec: Option<&Spec>) -> Result<TypedSuite, ExportError> {
        let (mut suite, mut declared) = (suite.clone(), FxHashMap::default());
        if let Some(spec) = spec {
            // An adapter implements the spec's interface, so use all the spec's columns in declaration order.
            let column_order = ColumnOrder::new(spec, &suite);
            suite.tests.iter_mut().for_each(|test| test.steps = column_order.reorder_steps(test));
            [suite.inputs, suite.results] = column_order.names;
            (suite.sequences, suite.arithmetic) = (suite.sequences || spec.has_state(), spec.arithmetic);
            for input in spec.get_inputs().iter().chain(iter_observed(spec)) {
                declared.insert(
                    &input.name,
                    Declaration { spec, ty: input.ty.clone(), label: &input.label, tolerance: None },
                );
            }
            for (&id, tolerance) in spec.results.iter().zip(spec.get_tolerances()) {
                let (result, ty) = (&spec[id], spec.get_result_type(id));
                declared
                    .insert(&result.name, Declaration { spec, ty, label: &result.label, tolerance: Some(tolerance) });
            }
        }
        let build_fields = |names: &[String], get_cells: fn(&Step) -> &Vec<Cell>| -> Vec<Field> {
            names
                .iter()
                .enumerate()
                .map(|(index, name)| {
                    build_field(name, suite.arithmetic, declared.get(name), suite.iter_column(get_cells, index))
                })
                .collect()
        };
        let (inputs, results) =
            (build_fields(&suite.inputs, |step| &step.inputs), build_fields(&suite.results, |step| &step.expect));
        let columns: Vec<_> = inputs.iter().chain(&results).map(|field| (field, declared.get(&field.name))).collect();
        for test in &mut suite.tests {
            for step in &mut test.steps {
                for (cell, (field, declared)) in step.inputs.iter_mut().chain(&mut step.expect).zip(&columns) {
                    let converted = match declared {
                        Some(Declaration { spec, ty, .. }) => normalize_cell(spec, ty, cell),
                        None => coerce_cell(&field.ty, cell),
                    };
                    *cell = converted
                        .map_err(|error| ExportError::new(format!("test {}: {}: {error}", test.id, field.name)))?;
                }
            }
        }
        let observed = spec.into_iter().flat_map(iter_observed);
        let observed = observed
            .map(|variable| build_field(&variable.name, suite.arithmetic, declared.get(&variable.name), [].iter()))
            .collect();
        Ok(TypedSuite { suite, inputs, results, observed })
    }

    /// Appends each `observed` variable as a result column without expected values, so that the adapter must return it.
    pub(super) fn append_observed_results(&mut self) {
        for field in &self.observed {
            if !self.suite.results.contains(&field.name) {
                self.suite.results.push(field.name.clone());
                self.results.push(field.clone());
            }
        }
        for step in self.suite.tests.iter_mut().flat_map(|test| &mut test.steps) {
            step.expect.resize(self.results.len(), Cell::Missing);
        }
    }

    /// Like [`TypedSuite::new`], but replaces valid numeric expectations by the exact results, because test code
    /// measures each tolerance from the expected value.
    pub(super) fn with_exact_expectations(suite: &Suite, spec: Option<&Spec>) -> Result<TypedSuite, ExportError> {
        let mut typed = TypedSuite::new(suite, spec)?;
        let Some(binding) = spec.map(|spec| Binding::new(spec, &typed.suite)) else { return Ok(typed) };
        for test in &mut typed.suite.tests {
            let checked = binding.check_test(test);
            if let Some(inputs) = checked.inputs.filter(|_| checked.problems.is_empty()) {
                binding.set_exact_expectations(test, &inputs);
            }
        }
        Ok(typed)
    }
}

fn build_field<'c>(
    name: &str,
    arithmetic: Arithmetic,
    declared: Option<&Declaration<'_>>,
    cells: impl Iterator<Item = &'c Cell> + Clone,
) -> Field {
    let ty = declared.map_or_else(|| infer_type(cells.clone()), |declared| declared.ty.without_constraints());
    Field {
        name: name.to_owned(),
        description: declared.and_then(|declared| declared.label.description.clone()),
        unit: declared.and_then(|declared| declared.ty.unit.clone()),
        members: declared
            .iter()
            .flat_map(|declared| declared.spec.iter_member_names(&declared.ty))
            .map(str::to_owned)
            .collect(),
        tolerance: declared
            .and_then(|declared| declared.tolerance.clone())
            .unwrap_or_else(|| infer_tolerance(arithmetic, &ty, cells)),
        ty,
    }
}
