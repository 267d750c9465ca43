//! The selected tests, validated against their spec.

use rustc_hash::{FxHashMap, FxHashSet};

use super::column::Column;
use super::error::RunError;
use super::selection::Selection;
use crate::lang::spec::{DeclaredType, DefinitionKind, NodeId, Role, Spec, Value};
use crate::runtime::monitor::PlausibilityChecker;
use crate::suite::codec::normalize_cell;
use crate::suite::file::{Binding, Cell, Step, Suite, Test};

pub struct Plan<'s> {
    /// Contains only the selected tests.
    pub suite: Suite,
    pub spec: Option<&'s Spec>,
    /// The suite's results, then other results that a `plausible` condition reads, then the `observed` variables.
    pub(super) columns: Vec<Column<'s>>,
    pub(super) column_indexes: FxHashMap<String, usize>,
    /// The column index of each result of the spec.
    pub(super) result_columns: Vec<Option<usize>>,
    /// `None` unless the spec has a `plausible` condition or an `observed` result.
    pub(super) plausibility: Option<PlausibilityChecker<'s>>,
    /// Indexed by test: the inputs of each step in the spec's order (empty without a spec), or the reason that it is
    /// stale.
    pub(super) validated_inputs: Vec<Result<Vec<Vec<Value>>, String>>,
    /// The IDs of the tests that were not selected.
    pub(super) excluded_ids: Vec<String>,
}

impl<'s> Plan<'s> {
    /// If `spec` is `None`, the suite is not validated: no test is stale, no `within` applies, and no fault is
    /// diagnosed.
    pub fn new(mut suite: Suite, spec: Option<&'s Spec>, selection: &Selection) -> Result<Plan<'s>, RunError> {
        let binding = spec.map(|spec| Binding::new(spec, &suite));
        let (columns, result_columns) = build_columns(&suite, binding.as_ref());
        let has_conditions = |spec: &&Spec| {
            columns.iter().any(|column| column.is_required) || iter_condition_roots(spec).next().is_some()
        };
        let excluded_ids = selection.filter_tests(&mut suite.tests)?;
        let validated_inputs = suite.tests.iter_mut().map(|test| validate_test(test, binding.as_ref())).collect();
        Ok(Plan {
            column_indexes: columns.iter().map(|column| column.name.clone()).zip(0..).collect(),
            plausibility: spec.filter(has_conditions).map(PlausibilityChecker::new),
            result_columns,
            suite,
            spec,
            columns,
            validated_inputs,
            excluded_ids,
        })
    }

    /// Yields the name and value of each input that `step` sets.
    pub(super) fn iter_inputs<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = (&'a str, &'a Cell)> + Clone {
        zip_present_cells(self.suite.inputs.iter().map(String::as_str), &step.inputs)
    }

    /// Yields the name and value of each expected or actual result that is present in `cells`.
    pub(super) fn iter_results<'a>(&'a self, cells: &'a [Cell]) -> impl Iterator<Item = (&'a str, &'a Cell)> + Clone {
        zip_present_cells(self.columns.iter().map(|column| column.name.as_str()), cells)
    }

    /// Returns the JSON key for `id` or `step`: `test id` or `test step` if an input or result has that name.
    pub(super) fn get_metadata_key(&self, key: &str) -> String {
        let is_taken = self.column_indexes.contains_key(key) || self.suite.inputs.iter().any(|input| input == key);
        if is_taken { format!("test {key}") } else { key.to_owned() }
    }
}

fn zip_present_cells<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    cells: &'a [Cell],
) -> impl Iterator<Item = (&'a str, &'a Cell)> + Clone {
    names.zip(cells).filter(|(_, cell)| **cell != Cell::Missing)
}

fn iter_condition_roots(spec: &Spec) -> impl Iterator<Item = NodeId> {
    spec.definitions
        .iter()
        .filter(|definition| definition.kind == DefinitionKind::Plausible)
        .map(|definition| definition.root)
}

/// Returns the columns, and the column index of each result of the spec.
fn build_columns<'s>(suite: &Suite, binding: Option<&Binding<'s>>) -> (Vec<Column<'s>>, Vec<Option<usize>>) {
    let build_column = |index: usize, ty| {
        Column::new(&suite.results[index], suite.arithmetic, ty, suite.iter_column(|step| &step.expect, index))
    };
    let mut columns: Vec<Column> = (0..suite.results.len()).map(|index| build_column(index, None)).collect();
    let Some(binding) = binding else { return (columns, Vec::new()) };
    let (spec, mut result_columns) = (binding.spec, binding.get_result_columns().to_vec());
    let result_roots: FxHashSet<NodeId> = spec.list_result_roots().collect();
    let is_read_by_condition = spec.find_dependencies(iter_condition_roots(spec), |node| result_roots.contains(&node));
    let results = spec.results.iter().zip(binding.result_types()).zip(spec.get_tolerances());
    for (((&result, ty), tolerance), result_column) in results.zip(&mut result_columns) {
        let (result, ty) = (&spec[result], Some((spec, ty.clone())));
        let is_required = is_read_by_condition[result.root.index()];
        match *result_column {
            Some(index) => columns[index] = build_column(index, ty),
            None if is_required => columns.push(Column::new(&result.name, spec.arithmetic, ty, [].iter())),
            None => continue,
        }
        let index = *result_column.get_or_insert(columns.len() - 1);
        (columns[index].tolerance, columns[index].is_required) = (tolerance, is_required);
    }
    for observed in spec.variables.iter().filter(|variable| variable.role == Role::Observed) {
        let mut column = Column::new(&observed.name, spec.arithmetic, Some((spec, observed.ty.clone())), [].iter());
        column.is_required = true;
        columns.push(column);
    }
    (columns, result_columns)
}

fn validate_test(test: &mut Test, binding: Option<&Binding<'_>>) -> Result<Vec<Vec<Value>>, String> {
    let Some(binding) = binding else { return Ok(Vec::new()) };
    let checked = binding.check_test_for_run(test);
    if let Some(problem) = checked.problems.first() {
        return Err(problem.to_string());
    }
    let spec = binding.spec;
    for step in &mut test.steps {
        canonicalize_cells(
            spec,
            &mut step.inputs,
            binding.get_input_columns(),
            spec.get_inputs().iter().map(|input| &input.ty),
        );
        canonicalize_cells(spec, &mut step.expect, binding.get_result_columns(), binding.result_types().iter());
    }
    let inputs = checked.inputs.unwrap_or_default();
    binding.set_exact_expectations(test, &inputs);
    Ok(inputs)
}

/// Replaces alternative spellings, such as `yes` or `gold`, with the canonical `true` and `GOLD`.
fn canonicalize_cells<'t>(
    spec: &Spec,
    cells: &mut [Cell],
    column_indexes: &[Option<usize>],
    types: impl Iterator<Item = &'t DeclaredType>,
) {
    for (column_index, ty) in column_indexes.iter().zip(types) {
        if let Some(cell) = column_index.and_then(|index| cells.get_mut(index))
            && let Ok(normalized) = normalize_cell(spec, ty, cell)
        {
            *cell = normalized;
        }
    }
}
