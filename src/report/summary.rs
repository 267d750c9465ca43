//! Formats the summary that is printed after generation.

use super::text::{format_counts, join_truncated};
use crate::analysis::get_undecided_hint;
use crate::base::source::format_count;
use crate::engine::strategy::NoPairReason;
use crate::suite::file::{FaultCount, Suite};
use crate::testgen::generation::{Generation, GoalStatus};

const MAX_BOUNDED_NAMES: usize = 3;

pub fn format_summary(generation: &Generation<'_>, suite: &Suite) -> String {
    let mut head = format_count(suite.tests.len(), "test");
    if suite.sequences {
        head += &format!(
            " of {} in all",
            format_count(suite.tests.iter().map(|test| test.steps.len()).sum::<usize>(), "step")
        );
    }
    if generation.minimized && !suite.tests.is_empty() {
        head += if generation.least { " (proved least)" } else { " (the fewest found)" };
    }
    let mut lines = vec![head, format_constraint_counts(generation)];
    lines.extend(format_pair_counts(generation));
    lines.extend(format_fault_counts(&suite.faults));
    if !generation.bounded.is_empty() {
        let names: Vec<String> = generation.bounded.iter().map(|&id| generation.spec.format_reference(id)).collect();
        let names = join_truncated(&names.iter().map(String::as_str).collect::<Vec<_>>(), MAX_BOUNDED_NAMES);
        lines.push(format!("The bounds on contexts, uses and members left out faults in {names}."));
    }
    if !suite.undecided.is_empty() {
        lines.push(format!(
            "The suite is not complete: {} stayed undecided. {}",
            format_count(suite.undecided.len(), "goal"),
            get_undecided_hint(generation.spec)
        ));
    } else if suite.tests.is_empty() {
        lines.push("The suite is empty: there is nothing that a test could check.".to_owned());
    }
    lines.join("\n")
}

fn format_constraint_counts(generation: &Generation<'_>) -> String {
    let count = |predicate: fn(&GoalStatus) -> bool| {
        generation.constraint_statuses.iter().filter(|status| predicate(status)).count()
    };
    let counts = format_counts([
        (count(|status| matches!(status, GoalStatus::Met { .. })), "met"),
        (count(|status| *status == GoalStatus::Waived), "left out to minimize"),
        (count(|status| *status == GoalStatus::Impossible), "infeasible"),
        (count(|status| *status == GoalStatus::NoDecimal), "with no decimal test"),
        (count(|status| *status == GoalStatus::NoFloat), "with no float test"),
        (count(|status| matches!(status, GoalStatus::Undecided(_))), "undecided"),
    ]);
    let total = format_count(generation.constraint_statuses.len(), &format!("{} constraint", generation.strategy));
    if counts.is_empty() { total } else { format!("{total}: {counts}") }
}

fn format_pair_counts(generation: &Generation<'_>) -> Option<String> {
    let pairs = generation.find_independence_pairs();
    let count_unpaired = |predicate: fn(&NoPairReason) -> bool| {
        pairs.iter().filter(|entry| entry.pair.as_ref().is_err_and(predicate)).count()
    };
    let counts = format_counts([
        (pairs.len() - count_unpaired(|_| true), "with an independence pair"),
        (count_unpaired(|reason| *reason == NoPairReason::Missing), "whose pair was left out to minimize"),
        (count_unpaired(|reason| matches!(reason, NoPairReason::Impossible(_))), "with no possible pair"),
        (count_unpaired(|reason| *reason == NoPairReason::NoDecimal), "with no decimal test"),
        (count_unpaired(|reason| matches!(reason, NoPairReason::Undecided(_))), "undecided"),
    ]);
    (!pairs.is_empty()).then(|| format!("{}: {counts}", format_count(pairs.len(), "cause")))
}

fn format_fault_counts(classes: &[FaultCount]) -> Vec<String> {
    let sum_counts = |classes: &[FaultCount]| {
        let sum = |field: fn(&FaultCount) -> usize| classes.iter().map(field).sum();
        [
            (sum(|class| class.detected), "detected"),
            (sum(|class| class.equivalent), "proved equivalent"),
            (sum(|class| class.no_decimal_test), "with no decimal test"),
            (sum(|class| class.no_float_test), "with no float test"),
            (sum(|class| class.undecided), "undecided"),
        ]
    };
    let total: usize = sum_counts(classes).iter().map(|(count, _)| count).sum();
    let head = (total > 0).then(|| format!("{}: {}", format_count(total, "fault"), format_counts(sum_counts(classes))));
    let by_class = classes
        .iter()
        .map(|class| format!("  {:<12} {}", class.class, format_counts(sum_counts(std::slice::from_ref(class)))));
    head.into_iter().chain(by_class).collect()
}
