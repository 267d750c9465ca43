//! Parallel feasibility checking. Chunks depend only on the goal count, so verdicts are independent of the thread
//! count.

use rayon::prelude::*;

use super::config::{LOCAL_SEARCH_GOALS_PER_CHUNK, MAX_CHUNKS, SMT_GOALS_PER_CHUNK};
use super::{FeasibilityChecker, InputConstraints, Verdict};
use crate::smt::term::{Lit, TermStore};

/// Returns the verdict of each of `goals`. Calls `report_progress` once for each goal.
pub fn decide_goals(
    terms: &TermStore,
    input_constraints: &InputConstraints,
    goals: &[Lit],
    report_progress: &(dyn Fn() + Sync),
) -> Vec<Verdict> {
    // Goals with adjacent literals concern the same node, and one model often satisfies several of them.
    let mut order: Vec<usize> = (0..goals.len()).collect();
    order.sort_by_key(|&goal| goals[goal]);
    let quick_verdicts = map_chunks(&order, LOCAL_SEARCH_GOALS_PER_CHUNK, |chunk| {
        let mut checker = FeasibilityChecker::new(input_constraints);
        let decide = |&goal: &usize| checker.decide_without_smt(terms, goals[goal]).inspect(|_| report_progress());
        chunk.iter().map(decide).collect()
    });
    let (mut verdicts, mut unsolved) = (vec![Verdict::Feasible(None); goals.len()], Vec::new());
    for (goal, verdict) in order.into_iter().zip(quick_verdicts) {
        match verdict {
            Some(verdict) => verdicts[goal] = verdict,
            None => unsolved.push(goal),
        }
    }
    let smt_verdicts = map_chunks(&unsolved, SMT_GOALS_PER_CHUNK, |chunk| {
        let mut checker = FeasibilityChecker::new(input_constraints);
        chunk.iter().map(|&goal| checker.solve_hard_goal(terms, goals[goal])).inspect(|_| report_progress()).collect()
    });
    unsolved.into_iter().zip(smt_verdicts).for_each(|(goal, verdict)| verdicts[goal] = verdict);
    verdicts
}

/// Splits `goals` into about `sqrt(goals.len() / goals_per_chunk)` chunks (a power of two, at most `MAX_CHUNKS`), calls
/// `process_chunk` on them in parallel, and concatenates the results in input order.
pub fn map_chunks<G: Sync, T: Send>(
    goals: &[G],
    goals_per_chunk: usize,
    process_chunk: impl Fn(&[G]) -> Vec<T> + Sync + Send,
) -> Vec<T> {
    // The square root reflects diminishing returns; a power of two divides evenly among the threads.
    let chunk_count = (goals.len() / goals_per_chunk).isqrt().next_power_of_two().min(MAX_CHUNKS);
    goals.par_chunks(goals.len().div_ceil(chunk_count).max(1)).flat_map_iter(process_chunk).collect()
}
