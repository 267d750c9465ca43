//! Dynamic compaction (Goel and Rosales, 1979): a test starts from one primary goal, and takes every secondary goal
//! that local search can add. Invariant: a test keeps satisfying each goal that was added to it.

use super::config::{
    ATTEMPTS_PER_DOUBLING, BACKTRACK_LIMIT, COSTLY_GOAL_TICKS, MIN_PROBED_TICKS, THROTTLE_START_TICKS,
};
use super::conjunct_filter::ConjunctFilter;
use super::options::Progress;
use crate::base::number::Number;
use crate::engine::feasibility::{InputConstraints, SmtQueryEngine, Verdict};
use crate::engine::strategy::{LimitError, check_suite_size};
use crate::lang::spec::Spec;
use crate::smt::local_search::{Assignment, Checkpoint, LocalSearchSolver};
use crate::smt::term::{Lit, TermStore};

/// The value of every solver variable.
pub(super) type Values = Vec<Number>;

/// Goals for which no test was found during compaction, each with its verdict.
pub(super) type UnmetGoals = Vec<(usize, Verdict)>;

/// The feasible goals that the tests must meet.
pub(super) struct CompactionTask<'a> {
    pub terms: &'a TermStore,
    pub input_constraints: &'a InputConstraints,
    pub goals: Vec<Lit>,
    /// For each goal, the model that Z3 found, if it was queried.
    pub hints: Vec<Option<&'a Assignment>>,
}

/// Builds tests one at a time, by asserting goals in a local search solver.
pub(super) struct TestBuilder<'a> {
    pub task: &'a CompactionTask<'a>,
    pub local_search: LocalSearchSolver,
    base: Checkpoint,
}

impl<'a> TestBuilder<'a> {
    pub fn new(task: &'a CompactionTask<'a>) -> TestBuilder<'a> {
        let local_search = task.input_constraints.create_local_search(task.terms);
        TestBuilder { task, base: local_search.get_checkpoint(), local_search }
    }

    pub fn clear(&mut self) {
        self.local_search.backtrack_to(self.base);
    }

    /// Retracts all goals, and sets the model to the valid test `values`.
    pub fn load_values(&mut self, values: &[Number]) {
        self.clear();
        let terms = self.task.terms;
        let variables = terms.vars().iter().filter_map(|&id| terms[id].as_var());
        let changed = variables
            .zip(values)
            .filter(|(variable, value)| self.local_search.get_values()[variable.index()] != **value);
        let changed: Assignment = changed.map(|(variable, value)| (variable, value.clone())).collect();
        self.local_search.try_assert_with_hint(terms, Lit::TRUE, &changed, 0);
    }

    #[inline]
    pub fn try_add_goal(&mut self, goal: usize) -> bool {
        let (terms, lit) = (self.task.terms, self.task.goals[goal]);
        self.local_search.try_assert(terms, lit, BACKTRACK_LIMIT)
            || self.task.hints[goal]
                .is_some_and(|hint| self.local_search.try_assert_with_hint(terms, lit, hint, BACKTRACK_LIMIT))
    }

    #[inline]
    pub fn is_met(&mut self, goal: usize) -> bool {
        self.local_search.evaluate_lit(self.task.terms, self.task.goals[goal])
    }
}

/// Returns tests that meet the `open` goals, and the goals for which Z3 gave no model.
pub(super) fn compact_dynamically(
    spec: &Spec,
    task: &CompactionTask<'_>,
    mut open: Vec<usize>,
    progress: &dyn Progress,
) -> Result<(Vec<Values>, UnmetGoals), LimitError> {
    let (mut builder, mut smt) = (TestBuilder::new(task), SmtQueryEngine::new(task.input_constraints));
    let (mut tests, mut unmet, mut is_costly) = (Vec::new(), Vec::new(), vec![false; task.goals.len()]);
    let mut filter = ConjunctFilter::new(task.terms, &task.goals);
    progress.begin("packing tests", open.len());
    while let Some(&first) = open.first() {
        check_suite_size(spec, tests.len() + 1)?;
        let open_count = open.len();
        builder.clear();
        match smt.assert_primary_goal(task.terms, &mut builder.local_search, task.goals[first], task.hints[first]) {
            Ok(()) => {
                filter.start_test();
                open.retain(|&goal| {
                    if goal != first && filter.is_blocked(goal) {
                        return true;
                    }
                    let (ticks, is_due) = (
                        builder.local_search.get_ticks(),
                        (goal + tests.len()) % (1 + tests.len() / ATTEMPTS_PER_DOUBLING) == 0,
                    );
                    let is_added = goal == first
                        || (is_due || !is_costly[goal] || ticks < THROTTLE_START_TICKS) && builder.try_add_goal(goal);
                    let cost = builder.local_search.get_ticks() - ticks;
                    is_costly[goal] |= cost > COSTLY_GOAL_TICKS;
                    if !is_added && cost >= MIN_PROBED_TICKS {
                        filter.probe_conjuncts(task.terms, &mut builder.local_search, goal);
                    }
                    !is_added
                });
                tests.push(builder.local_search.get_values().to_vec());
                open.retain(|&goal| !builder.is_met(goal));
            }
            Err(verdict) => unmet.push((open.remove(0), verdict)),
        }
        progress.advance(open_count - open.len());
    }
    Ok((tests, unmet))
}
