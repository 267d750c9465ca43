//! A lower bound on the suite size by an independent fault set (Akers, Joseph and Krishnamurthy, 1987): one goal from
//! each test, such that no input meets two of them.

use super::compaction::{CompactionTask, TestBuilder};
use super::config::{GOALS_PER_ATTEMPT, INDEPENDENT_SET_ATTEMPTS, MAX_TESTS_FOR_LOWER_BOUND};
use crate::engine::feasibility::{SmtQueryEngine, Verdict};
use crate::smt::term::CoverageMatrix;

/// Whether the `test_count` tests of `matrix` are proved to be a minimum cover of the goals of `task`.
pub(super) fn is_minimum(task: &CompactionTask<'_>, matrix: &CoverageMatrix, test_count: usize) -> bool {
    if test_count > MAX_TESTS_FOR_LOWER_BOUND {
        return false;
    }
    let mut essential_goals = vec![Vec::new(); test_count];
    for goal in (0..task.goals.len()).filter(|&goal| matrix.count_covering_tests(goal) == 1) {
        matrix.list_covering_tests(goal).for_each(|test| essential_goals[test].push(goal));
    }
    essential_goals.sort_by_key(Vec::len);
    let mut builder = TestBuilder::new(task);
    (0..INDEPENDENT_SET_ATTEMPTS)
        .find_map(|seed| choose_independent_goals(&mut builder, &mut essential_goals, seed))
        .is_some_and(|goals| {
            let (mut smt, mut terms) = (SmtQueryEngine::new(task.input_constraints), task.terms.clone());
            let mut pairs =
                goals.iter().enumerate().flat_map(|(index, &a)| goals[..index].iter().map(move |&b| (a, b)));
            pairs.all(|(a, b)| {
                let both = terms.make_and(task.goals[a], task.goals[b]);
                matches!(smt.decide_goal(&terms, both), Verdict::Infeasible | Verdict::NoDecimal)
            })
        })
}

/// Chooses one essential goal of each test, such that local search satisfies no two of them together.
fn choose_independent_goals(
    builder: &mut TestBuilder<'_>,
    essential_goals: &mut [Vec<usize>],
    seed: u64,
) -> Option<Vec<usize>> {
    let (mut chosen, mut random) = (Vec::new(), fastrand::Rng::with_seed(seed));
    for goals in essential_goals {
        // The first attempt keeps the compaction order, in which the hardest goals come first.
        if seed > 0 {
            random.shuffle(goals);
        }
        let is_independent = |&goal: &usize| {
            builder.clear();
            builder.try_add_goal(goal) && !chosen.iter().any(|&other| builder.try_add_goal(other))
        };
        let goal = goals.iter().copied().take(GOALS_PER_ATTEMPT).find(is_independent)?;
        chosen.push(goal);
    }
    Some(chosen)
}
