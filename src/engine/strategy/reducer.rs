//! Test set reduction: selects from a large set of tests those that BOR, BRO, BRE or MC/DC can use.

use rayon::prelude::*;

use super::assertions::TestSteps;
use super::bor_tree::BorTree;
use super::case::CaseSplit;
use super::condition::ConditionStore;
use super::decision::list_decisions;
use super::mcdc::{self, DecisionNetlist, McdcForm};
use super::options::{LimitError, Parameters, Strategy};
use super::rows::{Row, RowCollector, RowReader};
use super::{bor, bor_coverage};
use crate::engine::encode::SymbolicSpec;
use crate::lang::spec::Spec;

pub struct TestSetReducer {
    guards: ConditionStore,
    decisions: DecisionModels,
    collector: RowCollector,
    /// The approximate maximum number of useful tests: one for each case of each cause.
    pub capacity: usize,
}

enum DecisionModels {
    Bor(Vec<BorTree>),
    Mcdc(McdcForm, Vec<DecisionNetlist>),
}

impl TestSetReducer {
    /// Returns `None` unless `strategy` is BOR, BRO, BRE or MC/DC.
    pub fn new(spec: &Spec, strategy: Strategy, parameters: &Parameters) -> Result<Option<TestSetReducer>, LimitError> {
        let (mut circuit, mut guards) = (SymbolicSpec::new(spec), ConditionStore::default());
        let decisions = list_decisions(&mut circuit, &mut guards);
        let (readers, decisions): (Vec<RowReader>, _) = if let Some(form) = strategy.get_mcdc_form() {
            let netlists: Vec<DecisionNetlist> =
                decisions.iter().map(|&decision| DecisionNetlist::new(&circuit, decision)).collect();
            (netlists.iter().map(DecisionNetlist::create_reader).collect(), DecisionModels::Mcdc(form, netlists))
        } else if strategy.is_bor_family() {
            bor::check_occurrence_count(spec, &decisions)?;
            let split = CaseSplit::from_strategy(strategy, spec, parameters);
            let trees: Vec<BorTree> = decisions.iter().map(|&decision| BorTree::new(spec, decision, &split)).collect();
            (trees.iter().map(BorTree::create_reader).collect(), DecisionModels::Bor(trees))
        } else {
            return Ok(None);
        };
        let capacity = readers.iter().flat_map(|reader| &reader.causes).map(Vec::len).sum();
        Ok(Some(TestSetReducer { guards, decisions, collector: RowCollector::new(readers), capacity }))
    }

    /// Returns, for each of `tests`, whether it has a row that no earlier test has. The tests must be valid.
    pub fn read_tests(&mut self, spec: &Spec, tests: &[TestSteps<'_>]) -> Vec<bool> {
        self.collector.read_tests(spec, &self.guards, tests, |_| true)
    }

    pub fn clear_rows(&mut self) {
        self.collector.clear_rows();
    }

    /// Returns indexes into the sequence of all tests read, possibly with duplicates.
    pub fn into_useful_tests(self) -> Vec<usize> {
        let useful = |(index, rows): (usize, Vec<Row>)| {
            let useful = match &self.decisions {
                DecisionModels::Bor(trees) => bor_coverage::list_useful_rows(&trees[index], &rows),
                DecisionModels::Mcdc(form, netlists) => mcdc::list_useful_rows(&netlists[index], *form, &rows),
            };
            useful.into_iter().map(move |row| rows[row].step_index.test)
        };
        self.collector.into_rows().collect::<Vec<_>>().into_par_iter().enumerate().flat_map_iter(useful).collect()
    }
}
