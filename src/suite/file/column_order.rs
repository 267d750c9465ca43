//! Reorders a suite's columns to match a spec.

use super::binding::Binding;
use super::model::{Step, Suite, Test};
use crate::lang::spec::Spec;
use crate::suite::codec::Cell;

/// A permutation of a suite's columns: the spec's columns in declaration order, then those that the spec lacks.
pub(crate) struct ColumnOrder {
    /// The reordered names of the inputs, and of the results.
    pub names: [Vec<String>; 2],
    source_indexes: [Vec<Option<usize>>; 2],
}

impl ColumnOrder {
    pub fn new(spec: &Spec, suite: &Suite) -> ColumnOrder {
        let (binding, spec_columns) = (Binding::new(spec, suite), Suite::for_spec(spec));
        let mut names = [spec_columns.inputs, spec_columns.results];
        let mut sources = [binding.get_input_columns().to_vec(), binding.get_result_columns().to_vec()];
        for (part, suite_names) in [&suite.inputs, &suite.results].into_iter().enumerate() {
            let mut unknown_names: Vec<Option<&String>> = suite_names.iter().map(Some).collect();
            sources[part].iter().flatten().for_each(|&column| unknown_names[column] = None);
            for (column, name) in
                unknown_names.into_iter().enumerate().filter_map(|(column, name)| Some((column, name?)))
            {
                names[part].push(name.clone());
                sources[part].push(Some(column));
            }
        }
        ColumnOrder { names, source_indexes: sources }
    }

    pub fn reorder_steps(&self, test: &Test) -> Vec<Step> {
        let reorder_cells = |part: usize, cells: &[Cell]| {
            self.source_indexes[part]
                .iter()
                .map(|source| source.map_or(Cell::Missing, |index| cells[index].clone()))
                .collect()
        };
        test.steps
            .iter()
            .map(|step| Step { inputs: reorder_cells(0, &step.inputs), expect: reorder_cells(1, &step.expect) })
            .collect()
    }
}
