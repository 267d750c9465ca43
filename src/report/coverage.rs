//! Formats the coverage of a suite as text and as JSON.

use serde_json::{Value as Json, json};

use super::text::{format_counts, format_list, format_percentage, join_truncated, wrap_with_prefix};
use super::{format_decision_table, format_pair_table};
use crate::base::source::{format_count, replace_control_characters};
use crate::engine::strategy::StepIndex;
use crate::suite::file::{Format, Suite};
use crate::testgen::coverage::{Counts, Coverage, CoverageStatus, Criterion, Goal, GoalKind};

/// Maximum number of redundant tests, problems of a test, or conditions of a constraint that are printed.
const MAX_LISTED_ITEMS: usize = 12;

/// Returns the criterion's terms for a goal, for a covered goal and for an infeasible goal.
fn get_goal_terms(coverage: &Coverage<'_>) -> [&'static str; 3] {
    match coverage.criterion {
        Criterion::Faults => ["fault", "detected", "equivalent"],
        Criterion::Strategy(strategy) if strategy.get_mcdc_form().is_some() => {
            ["cause", "with a pair", "with no possible pair"]
        }
        Criterion::Strategy(_) => ["constraint", "met", "infeasible"],
    }
}

fn format_step_labels(coverage: &Coverage<'_>, goal: &Goal, step_indexes: &[StepIndex]) -> Vec<String> {
    let format_label = |step_index: &StepIndex| match goal.kind {
        GoalKind::Pair(_) => step_index.format_label(coverage.spec, coverage.get_test_id(step_index.test)),
        _ => coverage.get_test_id(step_index.test).to_owned(),
    };
    step_indexes.iter().map(format_label).collect()
}

/// Formats the details first and the totals last, so that the totals remain visible in a terminal.
pub fn format_coverage(coverage: &Coverage<'_>, width: usize) -> String {
    let (spec, width) = (coverage.spec, width.max(40));
    let format_goals = |title: &str, has_status: fn(&CoverageStatus) -> bool| {
        let goals: Vec<&Goal> = coverage.goals.iter().filter(|goal| has_status(&goal.status)).collect();
        format_list(title, &goals, |goal| wrap_with_prefix("  ", &format_goal(coverage, goal), width))
    };
    let mut sections = vec![
        format_list("Wrong tests", &coverage.wrong, |wrong_test| {
            let problems: Vec<String> =
                wrong_test.problems.iter().take(MAX_LISTED_ITEMS).map(ToString::to_string).collect();
            wrap_with_prefix(
                &format!("  {}: ", replace_control_characters(coverage.get_test_id(wrong_test.test))),
                &problems.join("; "),
                width,
            )
        }),
        format_pair_table(
            spec,
            coverage.pairs.iter().filter(|entry| entry.pair.is_ok()),
            |test| coverage.get_test_id(test),
            width,
        ),
        format_goals("Missing", |status| matches!(status, CoverageStatus::Missed(_))),
    ];
    if !coverage.supplied.tests.is_empty() {
        let table = format_decision_table(&Suite { title: None, ..coverage.supplied.clone() }, width);
        sections.push(format!("Tests that would supply what is missing\n{table}"));
    }
    sections.extend([
        format_goals("Infeasible", |status| matches!(status, CoverageStatus::Impossible(Some(_)))),
        format_goals("No test with decimal inputs", |status| *status == CoverageStatus::NoDecimal),
        format_goals("No test that floating point passes", |status| *status == CoverageStatus::NoFloat),
        format_goals("Undecided", |status| matches!(status, CoverageStatus::Undecided(_))),
        format_redundant_tests(coverage, width),
        coverage.remarks.iter().map(|remark| wrap_with_prefix("Note: ", remark, width)).collect(),
        format_totals(coverage),
    ]);
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

fn format_goal(coverage: &Coverage<'_>, goal: &Goal) -> String {
    let spec = coverage.spec;
    let mut line = format!("line {}: {}", spec.sources.get_line(spec[goal.node].span), goal.describe(spec));
    if let GoalKind::Constraint { conditions, .. } = &goal.kind
        && (1..=MAX_LISTED_ITEMS).contains(&conditions.len())
    {
        let formatted: Vec<String> = conditions.iter().map(|(text, value)| format!("`{text}` {value}")).collect();
        line += &format!(" ({})", formatted.join(", "));
    }
    match &goal.status {
        CoverageStatus::Missed(step_indexes) => {
            format!("{line}: see {}", format_step_labels(coverage, goal, step_indexes).join(" and "))
        }
        CoverageStatus::Impossible(Some(reason)) | CoverageStatus::Undecided(reason) => format!("{line}: {reason}"),
        _ => line,
    }
}

fn format_redundant_tests(coverage: &Coverage<'_>, width: usize) -> String {
    let ids: Vec<&str> = coverage.redundant.iter().map(|&test| coverage.get_test_id(test)).collect();
    if ids.is_empty() {
        String::new()
    } else {
        wrap_with_prefix("Redundant: ", &join_truncated(&ids, MAX_LISTED_ITEMS), width)
    }
}

fn format_totals(coverage: &Coverage<'_>) -> String {
    let [noun, met_term, infeasible_term] = get_goal_terms(coverage);
    let format_line =
        |head: String, counts: String| if counts.is_empty() { head + "\n" } else { format!("{head}: {counts}\n") };
    let format_status_counts = |counts: Counts| {
        format_counts([
            (counts.met, met_term),
            (counts.missed, "missed"),
            (counts.impossible, infeasible_term),
            (counts.no_decimal, "with no decimal test"),
            (counts.no_float, "with no float test"),
            (counts.undecided, "undecided"),
        ])
    };
    let tests = format_counts([(coverage.wrong.len(), "wrong"), (coverage.redundant.len(), "redundant")]);
    let mut text = format_line(format_count(coverage.ids.len(), "test"), tests);
    text += &format_line(format_count(coverage.goals.len(), noun), format_status_counts(coverage.count_goals()));
    text.extend(
        Counts::count_by_class(&coverage.goals)
            .into_iter()
            .map(|(class, counts)| format!("  {:<12} {}\n", class.name(), format_status_counts(counts))),
    );
    let (numerator, denominator) = coverage.get_fraction();
    let percentage = match denominator {
        0 if coverage.counted == 0 => "none, as no test counts".to_owned(),
        0 if coverage.is_bor_cov() => "none, as no constraint is known to be feasible".to_owned(),
        0 if coverage.count_goals().undecided > 0 => "not known, as goals stayed undecided".to_owned(),
        0 => "there is nothing to cover".to_owned(),
        _ if coverage.is_bor_cov() => {
            format!(
                "{} ({numerator} of the {} needed)",
                format_percentage(numerator, denominator),
                format_count(denominator, "test")
            )
        }
        _ => format!("{} ({numerator} of {denominator})", format_percentage(numerator, denominator)),
    };
    let undecided =
        if denominator > 0 && coverage.count_goals().undecided > 0 { ", not counting what is undecided" } else { "" };
    text + &format!("Coverage by {}: {percentage}{undecided}\n", coverage.criterion)
}

pub fn format_coverage_json(coverage: &Coverage<'_>) -> Result<String, serde_json::Error> {
    #[derive(serde::Serialize)]
    struct Document {
        #[serde(flatten)]
        findings: Json,
        /// Serialized by the suite writer, which keeps numbers exact.
        supplied: Box<serde_json::value::RawValue>,
    }
    let spec = coverage.spec;
    let counts = |totals: Counts| {
        json!({
            "met": totals.met,
            "missed": totals.missed,
            "infeasible": totals.impossible,
            "no_decimal_test": totals.no_decimal,
            "no_float_test": totals.no_float,
            "undecided": totals.undecided,
        })
    };
    let goal = |goal: &Goal| {
        let mut entry = json!({"goal": goal.describe(spec), "line": spec.sources.get_line(spec[goal.node].span)});
        match &goal.kind {
            GoalKind::Fault(fault) => entry["class"] = fault.class.name().into(),
            GoalKind::Constraint { conditions, .. } if !conditions.is_empty() => {
                entry["constraint"] = json!(conditions)
            }
            _ => {}
        }
        let (status_name, detail) = match &goal.status {
            CoverageStatus::Met(step_indexes) => {
                ("met", Some(("tests", json!(format_step_labels(coverage, goal, step_indexes)))))
            }
            CoverageStatus::Missed(step_indexes) => {
                ("missed", Some(("tests", json!(format_step_labels(coverage, goal, step_indexes)))))
            }
            CoverageStatus::Impossible(reason) => {
                ("infeasible", reason.as_ref().map(|reason| ("reason", json!(reason))))
            }
            CoverageStatus::NoDecimal => ("no_decimal_test", None),
            CoverageStatus::NoFloat => ("no_float_test", None),
            CoverageStatus::Undecided(reason) => ("undecided", Some(("reason", json!(reason)))),
        };
        entry["end"] = status_name.into();
        detail.into_iter().for_each(|(key, value)| entry[key] = value);
        entry
    };
    let wrong_tests = coverage.wrong.iter().map(|wrong_test| {
        let problems: Json = wrong_test.problems.iter().map(ToString::to_string).collect();
        json!({"test": coverage.get_test_id(wrong_test.test), "problems": problems})
    });
    let classes = Counts::count_by_class(&coverage.goals)
        .into_iter()
        .map(|(class, class_counts)| (class.name().to_owned(), counts(class_counts)));
    let findings = json!({
        "criterion": coverage.criterion.to_string(),
        "percent": (coverage.get_fraction().1 > 0 || coverage.count_goals().undecided == 0).then(|| coverage.get_percent()),
        "tests": coverage.ids.len(),
        "counted": coverage.counted,
        "measured_on": if coverage.is_measured_on_inputs { "inputs" } else { "expectations" },
        "counts": counts(coverage.count_goals()),
        "classes": classes.collect::<serde_json::Map<_, _>>(),
        "wrong": wrong_tests.collect::<Json>(),
        "redundant": coverage.redundant.iter().map(|&test| coverage.get_test_id(test)).collect::<Json>(),
        "goals": coverage.goals.iter().map(goal).collect::<Json>(),
        "remarks": coverage.remarks,
    });
    let supplied = serde_json::from_str(&coverage.supplied.to_text(Format::Json))?;
    Ok(serde_json::to_string_pretty(&Document { findings, supplied })? + "\n")
}
