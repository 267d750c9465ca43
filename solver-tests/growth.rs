//! Large specs: bounds on the growth of the work, and no stack overflow.

use borgen::{CheckOptions, FaultClasses, FindingKind, Level, Options, Spec, Suite, check, generate};

use crate::support::growth::{LINEAR, QUADRATIC, SUBQUADRATIC, assert_growth};

fn joined(count: usize, separator: &str, format_item: impl Fn(usize) -> String) -> String {
    (0..count).map(format_item).collect::<Vec<_>>().join(separator)
}

fn complete_suite(text: &str) -> Suite {
    let suite = generate(&Spec::parse("long", text).unwrap(), &Options::default()).unwrap().suite();
    assert!(suite.undecided.is_empty());
    suite
}

fn count_core_tests(text: &str) -> usize {
    let options = Options { faults: FaultClasses::CORE, ..Options::default() };
    generate(&Spec::parse("long", text).unwrap(), &options).unwrap().suite().tests.len()
}

fn table(rule_count: usize, overlap_index: usize) -> String {
    let format_rule = |index: usize| {
        format!("when x in [{index}0..{}{}) then {index}", index + 1, usize::from(index == overlap_index))
    };
    format!("input x: int in [0..{rule_count}0) output fee = cases {} end", joined(rule_count, "\n", format_rule))
}

#[test]
fn a_table_of_a_hundred_ranges_needs_one_test_per_bound() {
    assert_growth(QUADRATIC, 100, |rule_count| {
        assert_eq!(complete_suite(&table(rule_count, usize::MAX)).tests.len(), 2 * rule_count);
    });
}

#[test]
fn the_one_overlap_among_four_hundred_ranges_is_found() {
    assert_growth(SUBQUADRATIC, 400, |rule_count| {
        let overlap_index = rule_count * 5 / 6;
        let spec = Spec::parse("long", &table(rule_count, overlap_index)).unwrap();
        let findings = check(&spec, &CheckOptions::default()).findings;
        assert_eq!(
            findings.iter().map(|finding| (finding.kind, finding.level())).collect::<Vec<_>>(),
            [(FindingKind::Overlap, Level::Defect)]
        );
        assert!(findings[0].headline(&spec).ends_with(&format!("x = {}0", overlap_index + 1)));
    });
}

#[test]
fn a_sum_of_two_hundred_inputs_needs_fewer_than_six_core_tests() {
    assert_growth(SUBQUADRATIC, 200, |input_count| {
        let [inputs, sum] = [", ", " + "].map(|separator| joined(input_count, separator, |index| format!("x{index}")));
        let threshold = input_count * 777 / 200;
        assert!(count_core_tests(&format!("input {inputs}: int in [0..9] effect high = {sum} > {threshold}")) < 6);
    });
}

#[test]
fn a_ramp_and_a_filter_with_infinite_state_spaces_have_no_undecided_goal() {
    complete_suite(
        "input demand: real in [0..100] state out: real in [0..100] = 0
        next out = max(out - 10, min(out + 2.5, demand)) output drive = next out",
    );
    // Only an input held near its upper bound reaches 700, and no condition requires such a value.
    let tank = "input inflow: real in [0..10] state volume: real = 0
        next volume = volume * 0.99 + inflow effect full = volume >= 700";
    let options = Options { faults: "negation".parse().unwrap(), ..Options::default() };
    let suite = generate(&Spec::parse("tank", tank).unwrap(), &options).unwrap().suite();
    assert!(suite.undecided.is_empty() && suite.tests.iter().any(|test| test.steps.len() > 120));
}

#[test]
fn a_two_of_sixty_vote_needs_about_one_core_test_per_two_inputs() {
    // Allocated bytes grow with an exponent of about 2.4 here, so the bound is above `QUADRATIC`.
    assert_growth(2.5, 60, |input_count| {
        let inputs = joined(input_count, ", ", |index| format!("a{index}"));
        assert!(
            count_core_tests(&format!("input {inputs}: bool effect trip = count({inputs}) >= 2"))
                < 10 + input_count / 2
        );
    });
}

#[test]
fn a_chain_of_ten_thousand_definitions_generates_with_linear_work() {
    assert_growth(LINEAR, 10_000, |length| {
        for (ty, operator, suffix) in [("bool", "not ", ""), ("int", "1 + ", " > 12345")] {
            let chain = joined(length, "\n", |index| format!("let v{} = {operator}v{index}", index + 1));
            assert!(complete_suite(&format!("input v0: {ty} {chain} effect e = v{length}{suffix}")).tests.len() <= 3);
        }
    });
}

#[test]
fn each_redundant_definition_in_a_long_chain_is_a_remark() {
    assert_growth(1.5, 600, |length| {
        let chain =
            joined(length, "\n", |index| format!("let v{} = v{index} {} b", index + 1, ["or", "and"][index % 2]));
        let spec = Spec::parse("long", &format!("input v0, b: bool {chain} effect e = v{length}")).unwrap();
        let findings = check(&spec, &CheckOptions::default()).findings;
        assert_eq!(
            findings.iter().filter(|finding| finding.kind == FindingKind::RedundantCondition).count(),
            length - 1
        );
    });
}
