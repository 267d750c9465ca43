//! The exact text that `check` prints for each kind of finding.

use crate::support::command::TestDirectory;

#[track_caller]
fn assert_check(spec: &str, options: &[&str], status: i32, expected: &str) {
    let directory = TestDirectory::new();
    directory.write("s.ceg", spec);
    let output = directory.run_borgen(&[&["check", "s.ceg"], options].concat()).assert_status(status);
    assert_eq!(output.stdout.trim_end(), expected.trim(), "\n{}", output.stdout);
}

#[test]
fn only_the_contradictory_assumptions_are_reported() {
    let spec = r#"input x, y: int in [0..9]
assume "Warm" [A-1]: x > 5
assume y > 1
assume x < 3
effect e = x > y
"#;
    let expected = r#"
error: no input is legal
 --> s.ceg:2:1
  |
2 | assume "Warm" [A-1]: x > 5
  | ^^^^^^^^^^^^^^^^^^^^^^^^^^
3 | assume y > 1
4 | assume x < 3
  | ------------
  |
  = note: `x > 5` and `x < 3` cannot both hold
  = note: concerns A-1"#;
    assert_check(spec, &[], 1, expected);
}

#[test]
fn a_result_that_is_never_defined_leaves_no_valid_input() {
    let spec = "input x: int
output q = 1 / (x - x)
";
    let expected = "
error: no input is legal
 --> s.ceg:2:8
  |
2 | output q = 1 / (x - x)
  |        ^ must be defined
  |
  = note: `q == q` cannot hold

error: `1 / (x - x)` can divide by zero
 --> s.ceg:2:17
  |
2 | output q = 1 / (x - x)
  |                 ^^^^^ this is 0
  |
  = note: for any input
  = help: no test has such an input; define the result for it, or add `assume x - x != 0`";
    assert_check(spec, &[], 1, expected);
}

#[test]
fn an_effect_that_never_holds_has_a_conflict_for_each_alternative() {
    let spec = "input x: int in [0..9]
input p, q: bool
effect e [R-1] = x > 6 and p and x < 4 or q and x + 1 > 2 * x and x > 2
";
    let expected = "
error: `e` can never hold
 --> s.ceg:3:8
  |
3 | effect e [R-1] = x > 6 and p and x < 4 or q and x + 1 > 2 * x and x > 2
  |        ^         -----           -----          -------------     -----
  |
  = note: `x > 6` and `x < 4` cannot both hold
  = note: `x + 1 > 2 * x` and `x > 2` cannot both hold
  = note: concerns R-1";
    assert_check(spec, &[], 1, expected);
}

#[test]
fn an_effect_that_always_holds_is_a_defect() {
    let spec = "input x: int
effect e = x > 3 or x < 7
";
    let expected = "
error: `e` always holds
 --> s.ceg:2:8
  |
2 | effect e = x > 3 or x < 7
  |        ^   -----    -----
  |
  = note: `not (x > 3)` and `not (x < 7)` cannot both hold";
    assert_check(spec, &[], 1, expected);
}

#[test]
fn an_unreachable_branch_is_reported_without_its_nested_branches() {
    let spec = "input x: int
input p: bool
output o = if x > 10 then 1 else if x > 20 then (if p then 2 else 3) else 4
";
    let expected = "
error: a branch in `o` is never reached
 --> s.ceg:3:50
  |
3 | output o = if x > 10 then 1 else if x > 20 then (if p then 2 else 3) else 4
  |               ------                ------       ^^^^^^^^^^^^^^^^^^
  |
  = note: `not (x > 10)` and `x > 20` cannot both hold";
    assert_check(spec, &[], 1, expected);
}

#[test]
fn a_dead_rule_is_traced_through_a_definition() {
    let spec = "input x: int
let rate = cases
    when x < 0 then 1
    else 2
end
output o = if x > 5 then rate else 0
";
    let expected = "
error: a rule in `rate` never applies
 --> s.ceg:3:10
  |
3 |     when x < 0 then 1
  |          ^^^^^^^^^^^^
...
6 | output o = if x > 5 then rate else 0
  |               -----
  |
  = note: `x < 0` and `x > 5` cannot both hold";
    assert_check(spec, &[], 1, expected);
}

#[test]
fn gaps_are_shown_as_ranges() {
    let spec = "input age: int in [0..130]
output fare [F-1] = cases
    when age in [1..17] then 5
    when age in [18..64] then 10
    when age in [70..120] then 3
end
";
    let expected = "
error: no rule holds in `fare`
 --> s.ceg:2:21
  |
2 | output fare [F-1] = cases
  |                     ^^^^^
  |
  = note: for age == 0 or age in [65..69] or age in [121..130] (such as 69)
  = note: concerns F-1
  = help: add a rule or an `else`, or rule these inputs out with `assume`";
    assert_check(spec, &[], 1, expected);
}

#[test]
fn adjacent_ranges_leave_a_gap_in_reals() {
    let spec = "input x: real in [1..10]
output o = cases when x in [1..5] then 1 when x in [6..10] then 2 end
";
    let expected = "
error: no rule holds in `o`
 --> s.ceg:2:12
  |
2 | output o = cases when x in [1..5] then 1 when x in [6..10] then 2 end
  |            ^^^^^
  |
  = note: for x in (5..6) (such as 5.9)
  = help: add a rule or an `else`, or rule these inputs out with `assume`";
    assert_check(spec, &[], 1, expected);
}

#[test]
fn adjacent_ranges_leave_no_gap_in_integers() {
    let spec = "input x: int in [1..10]
output o = cases when x in [1..5] then 1 when x in [6..10] then 2 end
";
    let expected = "";
    assert_check(spec, &[], 0, expected);
}

#[test]
fn each_row_of_a_table_shows_its_own_gap() {
    let spec = "input tier: {silver, gold}
input kg: real in [0..30] step 0.5
output o = cases
    when tier == silver and kg <= 10 then 1
    when tier == gold and kg >= 2 then 2
end
";
    let expected = "
error: no rule holds in `o`
 --> s.ceg:3:12
  |
3 | output o = cases
  |            ^^^^^
  |
  = note: for tier = silver, kg in [10.5..30] (such as 20)
  = note: for tier = gold, kg in [0..1.5] (such as 1)
  = help: add a rule or an `else`, or rule these inputs out with `assume`";
    assert_check(spec, &[], 1, expected);
}

#[test]
fn a_gap_with_no_decimal_witness_is_reported() {
    let spec = "input x: real
output o = cases when 3 * x < 1 then 1 when 3 * x > 1 then 2 end
";
    let expected = "
error: no rule holds in `o`, though only at values with no finite decimal form, such as 1/3
 --> s.ceg:2:12
  |
2 | output o = cases when 3 * x < 1 then 1 when 3 * x > 1 then 2 end
  |            ^^^^^
  |
  = help: add a rule or an `else`, or rule these inputs out with `assume`";
    assert_check(spec, &[], 1, expected);
}

#[test]
fn an_assumption_does_not_hide_the_gap_that_it_uses() {
    let spec = "input x: int in [0..9]
let k = cases when x < 9 then 1 end
assume k > 0
output o = x
";
    let expected = "
error: no rule holds in `k`
 --> s.ceg:2:9
  |
2 | let k = cases when x < 9 then 1 end
  |         ^^^^^
  |
  = note: for x = 9
  = help: add a rule or an `else`, or rule these inputs out with `assume`";
    assert_check(spec, &[], 1, expected);
}

#[test]
fn rules_overlap_only_where_their_values_differ() {
    let spec = "input x: int in [0..30]
output o = cases
    when x <= 10 then 1
    when x >= 5 and x <= 20 then 1
    when x >= 18 then 2
end
";
    let expected = "
error: two rules in `o` give different values
 --> s.ceg:5:10
  |
4 |     when x >= 5 and x <= 20 then 1
  |          ------------------ gives 1
5 |     when x >= 18 then 2
  |          ^^^^^^^ gives 2
  |
  = note: for x in [18..20] (such as 20)
  = help: rules have no order: make their conditions exclude each other, or use `if … else if`";
    assert_check(spec, &[], 1, expected);
}

#[test]
fn an_ambiguous_remainder_suggests_mod_and_rem() {
    let spec = "input x: int in [-3..9]
output o = x % 4
";
    let expected = "
error: `x % 4` has two meanings
 --> s.ceg:2:12
  |
2 | output o = x % 4
  |            ^^^^^ 1 in Python, but -3 in C
  |
  = note: for x = -3
  = help: write `x mod 4` to round down, as Python does, or `x rem 4` to round toward zero, as C does";
    assert_check(spec, &[], 1, expected);
}

#[test]
fn a_guarded_remainder_or_division_is_not_a_defect() {
    let spec = "input x, d: int
output o = if x >= 0 and d > 0 then x % 4 + x / d else 0
";
    let expected = "";
    assert_check(spec, &[], 0, expected);
}

#[test]
fn a_possible_division_by_zero_has_a_witness() {
    let spec = "input n, d: int
input other: bool
effect e [D-1] = n / (d - 7) > 2 xor other
";
    let expected = "
error: `n / (d - 7)` can divide by zero
 --> s.ceg:3:23
  |
3 | effect e [D-1] = n / (d - 7) > 2 xor other
  |                       ^^^^^ this is 0
  |
  = note: for d = 7
  = note: concerns D-1
  = help: no test has such an input; define the result for it, or add `assume d - 7 != 0`";
    assert_check(spec, &[], 1, expected);
}

#[test]
fn an_out_of_range_output_is_reported_with_its_input_range() {
    let spec = "input x: int in [0..60]
output o: int in [0..100] = 2 * x + 1
";
    let expected = "
error: `o` can leave its declared type
 --> s.ceg:2:8
  |
2 | output o: int in [0..100] = 2 * x + 1
  |        ^  ---------------
  |        |
  |        can be 101
  |
  = note: for x in [50..60] (such as 50)";
    assert_check(spec, &[], 1, expected);
}

#[test]
fn an_output_that_is_not_a_multiple_of_its_step_is_a_defect() {
    let spec = "input x: int in [0..1]
output o: real step 0.5 = x / 4
";
    let expected = "
error: `o` can leave its declared type
 --> s.ceg:2:8
  |
2 | output o: real step 0.5 = x / 4
  |        ^  -------------
  |        |
  |        can be 0.25
  |
  = note: for x = 1";
    assert_check(spec, &[], 1, expected);
}

#[test]
fn a_constant_cause_is_a_remark() {
    let spec = "input x: int in [0..100]
input p: bool
cause high = x > 200
effect e = high or p
";
    let expected = "
note: `high` is always false
 --> s.ceg:3:7
  |
1 | input x: int in [0..100]
  |                 --------
2 | input p: bool
3 | cause high = x > 200
  |       ^^^^   -------
  |
  = note: `x > 200` and `x in [0..100]` cannot both hold";
    assert_check(spec, &[], 0, expected);
}

#[test]
fn a_cause_that_never_affects_a_result_is_a_remark() {
    let spec = "input x, y: int
cause c = y > 0
output o = if x > 5 then count(x > 2 or c) else 2
";
    let expected = "
note: `c` never affects a result
 --> s.ceg:2:7
  |
2 | cause c = y > 0
  |       ^
3 | output o = if x > 5 then count(x > 2 or c) else 2
  |               -----            -----
  |
  = note: `x > 5` and `not (x > 2)` cannot both hold";
    assert_check(spec, &[], 0, expected);
}

#[test]
fn a_redundant_condition_is_a_remark() {
    let spec = "input x: int
input p: bool
effect e = x > 10 and p and x > 5
";
    let expected = "
note: `x > 5` is redundant in `e`
 --> s.ceg:3:29
  |
3 | effect e = x > 10 and p and x > 5
  |            ------           ^^^^^
  |
  = note: `x > 10` and `not (x > 5)` cannot both hold";
    assert_check(spec, &[], 0, expected);
}

#[test]
fn explicit_range_bounds_in_a_rule_are_not_redundant() {
    let spec = "input x: int in [0..20]
output o = cases when x in [0..4] then 1 when x >= 5 and x < 9 then 2 when 9 <= x <= 20 then 3 end
";
    let expected = "";
    assert_check(spec, &[], 0, expected);
}

#[test]
fn two_equivalent_causes_are_a_remark() {
    let spec = "input x: int
effect a = x > 10
effect b = not (x < 11)
";
    let expected = "
note: `x > 10` and `not (x < 11)` are the same condition
 --> s.ceg:3:12
  |
2 | effect a = x > 10
  |            ------
3 | effect b = not (x < 11)
  |            ^^^^^^^^^^^^
  |
  = help: give it one name with `cause`, so that a change applies to every use";
    assert_check(spec, &[], 0, expected);
}

#[test]
fn an_unused_input_or_definition_is_a_remark() {
    let spec = "const MOST = 9
const SLACK = 1
input x, spare: int in [0..5]
let twice = 2 * x
output o: int in [0..MOST] = x within SLACK
";
    let expected = "
note: nothing depends on `spare`
 --> s.ceg:3:10
  |
3 | input x, spare: int in [0..5]
  |          ^^^^^

note: nothing depends on `twice`
 --> s.ceg:4:5
  |
4 | let twice = 2 * x
  |     ^^^^^";
    assert_check(spec, &[], 0, expected);
}

#[test]
fn of_two_equal_assumptions_one_is_redundant() {
    let spec = r#"input x: int
assume x > 5
assume "Again" [A-2]: x >= 6
output o = x
"#;
    let expected = r#"
note: this assumption is redundant
 --> s.ceg:3:1
  |
2 | assume x > 5
  | ------------
3 | assume "Again" [A-2]: x >= 6
  | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  |
  = note: `not (x >= 6)` and `x > 5` cannot both hold
  = note: concerns A-2"#;
    assert_check(spec, &[], 0, expected);
}

#[test]
fn a_non_singular_effect_lists_its_repeated_causes() {
    let spec = "input x: int
input p, q, r, s: bool
let both = r and s
effect e = (x > 10 and p or x <= 10 and q) xor (both and p or not both and not q)
";
    let expected = "
note: `e` is non-singular, through `x > 10`, `p`, `q`, `both`
 --> s.ceg:4:8
  |
4 | effect e = (x > 10 and p or x <= 10 and q) xor (both and p or not both and not q)
  |        ^    ------     -    -------     -       ----     -        ----         -";
    assert_check(spec, &[], 0, expected);
}

#[test]
fn a_check_that_exhausts_the_budget_is_reported_as_undecided() {
    let spec = "input a, b, c: int in [1..)
output o = cases when a * a * a + b * b * b != c * c * c then 1 end
";
    let expected = "
warning: could not decide whether the `cases` in `o` has a rule for every input
 --> s.ceg:2:12
  |
2 | output o = cases when a * a * a + b * b * b != c * c * c then 1 end
  |            ^^^^^
  |
  = note: Z3 found neither a test nor a proof within its budget

warning: could not decide whether `a * a * a + b * b * b != c * c * c` is always true
 --> s.ceg:2:23
  |
2 | output o = cases when a * a * a + b * b * b != c * c * c then 1 end
  |                       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  |
  = note: Z3 found neither a test nor a proof within its budget";
    assert_check(spec, &["--budget", "0.01"], 3, expected);
}
