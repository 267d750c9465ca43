//! Static compaction by reverse-order removal of redundant tests.

use super::compaction::Values;
use crate::smt::term::CoverageMatrix;

#[derive(Debug, Clone)]
pub(super) struct TestVector {
    pub values: Values,
    /// The index among the seed tests, while the vector is unchanged.
    pub given: Option<usize>,
    pub pinned: bool,
}

impl TestVector {
    pub fn new(values: Values) -> TestVector {
        TestVector { values, given: None, pinned: false }
    }
}

/// Returns which tests to keep: the pinned ones, and an irredundant cover of the goals that any test meets.
pub(super) fn find_needed_tests(vectors: &[TestVector], matrix: &CoverageMatrix, goal_count: usize) -> Vec<bool> {
    let mut counts: Vec<u32> = (0..goal_count).map(|goal| matrix.count_covering_tests(goal)).collect();
    let mut is_needed: Vec<bool> = vectors.iter().map(|vector| vector.pinned).collect();
    (0..goal_count)
        .filter(|&goal| counts[goal] == 1)
        .flat_map(|goal| matrix.list_covering_tests(goal))
        .for_each(|test| is_needed[test] = true);
    // Reverse order removes new tests before seed tests.
    for test in (0..vectors.len()).rev() {
        let list_met_goals = || (0..goal_count).filter(|&goal| matrix.is_covered(test, goal));
        is_needed[test] = is_needed[test] || list_met_goals().any(|goal| counts[goal] == 1);
        if !is_needed[test] {
            list_met_goals().for_each(|goal| counts[goal] -= 1);
        }
    }
    is_needed
}
