//! Suite minimization by row-weighting local search for set cover (Gao, Yao, Weise and Li, 2015).
//!
//! The search removes a test, and then rebuilds one test at a time around an uncovered goal, trading goals of lower
//! weight for goals of higher weight. The weight of an uncovered goal grows with each move. Seeds are fixed and effort
//! is counted in ticks, so the result is deterministic.

use rayon::prelude::*;

use super::compaction::{CompactionTask, TestBuilder, Values};
use super::config::{
    CANDIDATES_PER_MOVE, MAX_STALLED_MOVES, MAX_STALLED_MOVES_PER_GOAL, MINIMIZATION_SEEDS, MINIMIZATION_TICKS,
};
use super::cover::TestVector;
use super::options::Progress;

struct CoveringTest {
    vector: TestVector,
    met_goals: Vec<u32>,
}

struct SetCoverSearch<'a> {
    builder: TestBuilder<'a>,
    random: fastrand::Rng,
    /// The goals that no pinned test meets.
    goals: &'a [usize],
    tests: Vec<CoveringTest>,
    counts: Vec<u32>,
    weights: Vec<u32>,
    unmet: Vec<usize>,
    /// The index of the test that changed last. It is tabu for the next move.
    tabu_test: usize,
}

/// Returns a suite that meets `goals` and is no larger than `tests`, which meet them.
pub(super) fn minimize_suite(
    task: &CompactionTask<'_>,
    goals: &[usize],
    tests: Vec<TestVector>,
    progress: &dyn Progress,
) -> Vec<TestVector> {
    let factor = task.input_constraints.budget.factor();
    progress.begin("minimizing", MINIMIZATION_SEEDS.len() * (MINIMIZATION_TICKS * factor) as usize);
    let suites: Vec<Vec<TestVector>> = MINIMIZATION_SEEDS
        .par_iter()
        .map(|&seed| SetCoverSearch::new(task, goals, &tests, seed).search_covers(factor, progress))
        .collect();
    suites.into_iter().min_by_key(Vec::len).unwrap_or(tests)
}

impl<'a> SetCoverSearch<'a> {
    fn new(task: &'a CompactionTask<'a>, goals: &'a [usize], tests: &[TestVector], seed: u64) -> SetCoverSearch<'a> {
        let (counts, weights) = (vec![0; task.goals.len()], vec![1; task.goals.len()]);
        let (builder, random) = (TestBuilder::new(task), fastrand::Rng::with_seed(seed));
        let mut search = SetCoverSearch {
            builder,
            random,
            goals,
            tests: Vec::new(),
            counts,
            weights,
            unmet: Vec::new(),
            tabu_test: 0,
        };
        search.builder.local_search.randomize_decisions(seed);
        tests.iter().for_each(|test| search.add_test(test.clone()));
        search
    }

    fn search_covers(mut self, factor: f64, progress: &dyn Progress) -> Vec<TestVector> {
        let (mut best, mut stalled_moves) = (Vec::new(), 0.0);
        let stall_limit = MAX_STALLED_MOVES.min(MAX_STALLED_MOVES_PER_GOAL * self.goals.len()) as f64 * factor;
        loop {
            let start_ticks = self.builder.local_search.get_ticks();
            if self.unmet.is_empty() {
                best = self.tests.iter().map(|test| test.vector.clone()).collect();
                stalled_moves = 0.0;
                let min_weight_test =
                    (0..self.tests.len()).rev().min_by_key(|&test| self.sum_weights(&self.list_essential_goals(test)));
                match min_weight_test {
                    Some(test) if self.tests.len() > 1 => self.remove_test(test),
                    _ => return best,
                }
            } else if stalled_moves > stall_limit || start_ticks as f64 > MINIMIZATION_TICKS * factor {
                return best;
            } else {
                self.make_move();
                stalled_moves += 1.0;
            }
            progress.advance((self.builder.local_search.get_ticks() - start_ticks) as usize);
        }
    }

    fn add_test(&mut self, vector: TestVector) {
        self.builder.load_values(&vector.values);
        let met_goals: Vec<u32> =
            self.goals.iter().filter(|&&goal| self.builder.is_met(goal)).map(|&goal| goal as u32).collect();
        met_goals.iter().for_each(|&goal| self.counts[goal as usize] += 1);
        self.unmet.retain(|&goal| self.counts[goal] == 0);
        self.tabu_test = self.tests.len();
        self.tests.push(CoveringTest { vector, met_goals });
    }

    fn remove_test(&mut self, test: usize) {
        self.unmet.extend(self.list_essential_goals(test));
        self.tests.remove(test).met_goals.iter().for_each(|&goal| self.counts[goal as usize] -= 1);
    }

    /// Returns the goals that only `test` meets.
    fn list_essential_goals(&self, test: usize) -> Vec<usize> {
        self.tests[test].met_goals.iter().map(|&goal| goal as usize).filter(|&goal| self.counts[goal] == 1).collect()
    }

    fn sum_weights(&self, goals: &[usize]) -> i64 {
        goals.iter().map(|&goal| i64::from(self.weights[goal])).sum()
    }

    fn make_move(&mut self) {
        let target = self.unmet[self.random.usize(..self.unmet.len())];
        let others = (0..self.tests.len()).filter(|&test| test != self.tabu_test || self.tests.len() == 1);
        let candidates = self.random.choose_multiple(others, CANDIDATES_PER_MOVE);
        let rebuilt = candidates.into_iter().map(|test| (test, self.rebuild_test(test, target)));
        if let Some((test, (_, values))) = rebuilt.max_by_key(|(_, (gain, _))| *gain) {
            self.remove_test(test);
            self.add_test(TestVector::new(values));
        }
        self.unmet.iter().for_each(|&goal| self.weights[goal] += 1);
    }

    /// Rebuilds `test` with `target` asserted first. Returns the net gain in weight, and the new values.
    fn rebuild_test(&mut self, test: usize, target: usize) -> (i64, Values) {
        let mut goals = self.list_essential_goals(test);
        let previous_weight = self.sum_weights(&goals);
        goals.extend(&self.unmet);
        self.random.shuffle(&mut goals);
        goals.sort_by_key(|&goal| (goal != target, std::cmp::Reverse(self.weights[goal])));
        self.builder.load_values(&self.tests[test].vector.values);
        goals.retain(|&goal| self.builder.try_add_goal(goal));
        (self.sum_weights(&goals) - previous_weight, self.builder.local_search.get_values().to_vec())
    }
}
