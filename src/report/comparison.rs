//! Formats a comparison of strategies as a text table and as JSON.

use serde_json::{Value as Json, json};

use super::text::{format_counts, format_percentage, wrap_with_prefix};
use crate::base::source::format_count;
use crate::engine::strategy::Strategy;
use crate::testgen::coverage::{Comparison, StrategyMetrics};

pub fn format_comparison(comparison: &Comparison, width: usize) -> String {
    let format_line = |[name, tests, infeasible, undecided, detected, percentage]: [&str; 6]| {
        format!("{name:<16} {tests:>7} {infeasible:>11} {undecided:>10} {detected:>16} {percentage:>7}")
            .trim_end()
            .to_owned()
            + "\n"
    };
    let format_row = |name: &str, metrics: &StrategyMetrics| {
        let [tests, infeasible, undecided, detected] =
            [metrics.tests, metrics.infeasible, metrics.undecided, metrics.detected].map(|count| count.to_string());
        format_line([
            name,
            &tests,
            &infeasible,
            &undecided,
            &detected,
            &format_percentage(metrics.detected, comparison.detectable),
        ])
    };
    let (mut text, mut notes) =
        (format_line(["strategy", "tests", "infeasible", "undecided", "faults detected", ""]), String::new());
    for (strategy, metrics) in &comparison.strategies {
        match metrics {
            Ok(metrics) => text += &format_row(&strategy.to_string(), metrics),
            Err(reason) => {
                text += &format_line([&strategy.to_string(), "refused", "", "", "", ""]);
                notes += &wrap_with_prefix("Refused: ", reason, width.max(40));
            }
        }
    }
    text += &format_row(&format!("{} + faults", Strategy::default()), &comparison.with_faults);
    let excluded = format_counts([
        (comparison.equivalent, "equivalent"),
        (comparison.no_decimal, "with no decimal test"),
        (comparison.no_float, "with no float test"),
        (comparison.undecided, "undecided"),
    ]);
    let excluded = if excluded.is_empty() { excluded } else { format!("; left out are {excluded}") };
    format!("{text}\nDetection is of {}{excluded}.\n{notes}", format_count(comparison.detectable, "detectable fault"))
}

pub fn build_comparison_json(comparison: &Comparison) -> Json {
    let format_row = |strategy: Strategy, metrics: Result<&StrategyMetrics, &String>| match metrics {
        Ok(StrategyMetrics { tests, infeasible, undecided, detected }) => {
            json!({
                "strategy": strategy.to_string(),
                "tests": tests,
                "infeasible": infeasible,
                "undecided": undecided,
                "detected": detected,
            })
        }
        Err(reason) => json!({"strategy": strategy.to_string(), "refused": reason}),
    };
    let rows = comparison.strategies.iter().map(|(strategy, metrics)| format_row(*strategy, metrics.as_ref()));
    json!({
        "faults": {
            "detectable": comparison.detectable,
            "equivalent": comparison.equivalent,
            "no_decimal_test": comparison.no_decimal,
            "no_float_test": comparison.no_float,
            "undecided": comparison.undecided,
        },
        "strategies": rows.collect::<Json>(),
        "with_faults": format_row(Strategy::default(), Ok(&comparison.with_faults)),
    })
}
