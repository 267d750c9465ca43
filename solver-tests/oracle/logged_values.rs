//! Rules read the logged values, and a log must have every field that a rule reads.

use crate::support::command::{CommandOutput, TestDirectory};

const HEAT: &str = r#"action overheat, running, stopped, idle
map temperature > 100 to overheat
map field("motor") to running else stopped
safety stops = AG [overheat] <stopped> true
safety starts = <running> true
"#;
const HEATER: &str = "input temperature: int in [0..200]
effect heater_on [H-1] = temperature < 100
plausible overheat [H-2] = temperature > 150 implies not heater_on
";
const BOUNDED_RESPONSE: &str = "input demand, supply: real
cause requested = demand >= 2
cause served = supply >= 2 and supply <= 8
action late_inline, on_time
state age: int = 0
next age = if served then 0 else if age > 0 or requested then age + 1 else 0
safety inline = AG [late_inline] false
";
const RESPONSE_LOG: &str = "run,demand,supply\nimmediate,3,3\nimmediate,0,0\n\
    on_deadline,3,0\non_deadline,0,0\non_deadline,0,9\non_deadline,0,8\n\
    late,0,0\nlate,2,0\nlate,0,0\nlate,0,0\nlate,0,1\nlate,0,5\nidle,0,0\nidle,1,0\n";

fn judge_log(spec: &str, file_name: &str, log: &str, options: &[&str]) -> CommandOutput {
    let directory = TestDirectory::new();
    directory.write("s.ceg", spec);
    directory.write(file_name, log);
    directory.run_borgen(&[&["oracle", "s.ceg", file_name], options].concat())
}

#[test]
fn a_field_that_a_rule_reads_and_the_log_lacks_is_an_error_in_every_format() {
    for (file_name, log, noun) in [
        ("heat.csv", "temp,motor\n150,true\n160,true\n", "column"),
        ("heat.jsonl", "{\"temp\": 150, \"motor\": true}\n", "field"),
        ("heat.json", "[{\"temp\": 150, \"motor\": true}]", "field"),
        ("heat.yaml", "- {temp: 150, motor: true}\n", "field"),
    ] {
        let expected =
            format!("{file_name} has no {noun} `temperature`, which the `map` rule on line 2 of s.ceg reads");
        let output =
            judge_log(HEAT, file_name, log, &["--each", "file"]).assert_status(2).assert_stderr_contains(&expected);
        assert!(!output.stdout.contains("accepted"), "{}", output.stdout);
        judge_log(HEAT, file_name, &log.replace("temp", "temperature"), &["--each", "file"]).assert_status(1);
    }
}

#[test]
fn each_log_must_have_all_required_fields() {
    let directory = TestDirectory::new();
    directory.write("s.ceg", HEAT);
    directory.write("a.csv", "temperature,motor\n20,true\n");
    directory.write("b.csv", "temp,motor\n150,true\n");
    directory.run_borgen(&["oracle", "s.ceg", "a.csv", "--each", "file"]).assert_status(0);
    directory
        .run_borgen(&["oracle", "s.ceg", "a.csv", "b.csv", "--each", "file"])
        .assert_status(2)
        .assert_stderr_contains("b.csv has no column");
}

#[test]
fn an_input_that_a_rule_reads_through_a_cause_or_a_state_is_required() {
    let spec = format!("{BOUNDED_RESPONSE}map age >= 3 to late_inline");
    judge_log(&spec, "log.csv", "run,demand,suply\n1,3,0\n", &[])
        .assert_status(2)
        .assert_stderr_contains("has no column `supply`");
    let spec = format!("{BOUNDED_RESPONSE}map requested to late_inline");
    judge_log(&spec, "log.csv", "run,supply\n1,0\n", &[])
        .assert_status(2)
        .assert_stderr_contains("has no column `demand`");
    judge_log(&spec, "log.csv", "run,demand\n1,0\n", &[]).assert_status(0);
}

#[test]
fn a_log_without_messages_is_an_error_where_only_messages_give_actions() {
    let base = "action failure safety never = AG [failure] false map others to tau ";
    for rule in ["", "map \"*error*\" to failure"] {
        let spec = format!("{base}{rule}");
        judge_log(&spec, "log.csv", "run,msg\n1,an error\n", &[])
            .assert_status(2)
            .assert_stderr_contains("name the column with `--message`");
        judge_log(&spec, "log.csv", "run,msg\n1,failure\n", &["--message", "mgs"])
            .assert_status(2)
            .assert_stderr_contains("no column `mgs`");
        judge_log(&spec, "log.csv", "run,msg\n1,failure\n", &["--message", "msg"]).assert_status(1);
    }
}

#[test]
fn present_makes_a_field_optional_and_a_null_or_blank_field_exists() {
    let build_spec = |condition: &str| {
        format!("action failure safety never = AG [failure] false map {condition} to failure map others to tau")
    };
    let (guarded, plain) = (build_spec("present(error) and error > 0"), build_spec("error > 0"));
    judge_log(&guarded, "log.jsonl", "{\"run\": 1}", &[])
        .assert_status(0)
        .assert_stderr_contains("the field `error`, which no record has");
    judge_log(&plain, "log.jsonl", "{\"run\": 1}", &[]).assert_status(2);
    judge_log(&plain, "log.jsonl", "{\"run\": 1}\n{\"run\": 1, \"error\": null}", &[]).assert_status(0);
    judge_log(&plain, "log.csv", "run,error\n1,\n", &[]).assert_status(0);
}

#[test]
fn a_plain_log_needs_no_fields_only_if_it_names_actions() {
    judge_log(HEAT, "log.txt", "running overheat stopped\n", &[]).assert_status(0);
    judge_log(HEAT, "log.jsonl", "[\"running\", \"overheat\", \"stopped\"]\n", &[]).assert_status(0);
    let spec = "action hot map temperature > 100 to hot map others to tau safety cool = AG [hot] false";
    for format in ["text", "lines"] {
        judge_log(spec, "log.txt", "temperature\n150\n", &["--log-format", format])
            .assert_status(2)
            .assert_stderr_contains("`temperature`");
    }
}

#[test]
fn a_plausible_condition_reads_the_logged_result() {
    let rejection = "log.csv:3: rejected\n  overheat [H-2]: false for temperature = 180, heater_on = true";
    judge_log(HEATER, "log.csv", "temperature,heater_on\n50,true\n180,true\n", &[])
        .assert_status(1)
        .assert_stdout_contains(rejection);
    judge_log(HEATER, "log.yaml", "- {temperature: 180, heater_on: true}", &[]).assert_status(1);
    // The spec's own value would violate the condition here.
    judge_log(&HEATER.replace("< 100", "< 170"), "log.csv", "temperature,heater_on\n160,false\n", &[]).assert_status(0);
    judge_log(HEATER, "log.csv", "temperature,heater_on\n180,\n", &[])
        .assert_status(3)
        .assert_stdout_contains("no value for heater_on");
    judge_log(HEATER, "log.csv", "temperature,heater\n180,true\n", &[])
        .assert_status(2)
        .assert_stderr_contains("has no column `heater_on`");
}

#[test]
fn a_logged_result_needs_none_of_the_inputs_of_its_definition_and_must_be_finite() {
    let spec = "input demand: real output power = 2 * demand plausible limited = power <= 10";
    judge_log(spec, "log.csv", "power\n10\n", &[]).assert_status(0);
    judge_log(spec, "log.csv", "power\n10.5\n", &[]).assert_status(1);
    judge_log(spec, "log.csv", "power\n1\nNaN\n", &[])
        .assert_status(1)
        .assert_stdout_contains("power = NaN is not a number");
}

#[test]
fn a_map_rule_reads_a_state_and_its_next_value() {
    for condition in ["not (supply >= 2 and supply <= 8) and age >= 3", "next age > 3"] {
        let spec = format!("{BOUNDED_RESPONSE}map {condition} to late_inline else on_time");
        let output = judge_log(&spec, "log.csv", RESPONSE_LOG, &["--list", "wrong"]).assert_status(1);
        output
            .assert_stdout_contains("rejected late: on_time on_time on_time on_time late_inline on_time")
            .assert_stderr_contains("3 accepted, 1 rejected");
    }
    let spec = "state n: int = 0 next n = n + 1 action a map n to a safety s = true";
    judge_log(spec, "log.csv", "run\n1\n", &[])
        .assert_status(2)
        .assert_stderr_contains("expected a condition, but `n` is a value");
}

#[test]
fn a_map_rule_that_is_undefined_despite_its_fields_is_an_error() {
    let spec = format!("{BOUNDED_RESPONSE}map age >= 3 to late_inline else on_time");
    let output = judge_log(&spec, "log.csv", "run,demand,supply\n1,3,\n1,0,0\n", &[]).assert_status(2);
    output
        .assert_stderr_contains("log.csv, line 3: the `map` rule on line 8 of s.ceg is undefined")
        .assert_stderr_contains("`next age` had no value");
    let spec = "input a, b: int cause large = a / b > 1 action x map large to x safety s = AG [x] false";
    judge_log(spec, "log.csv", "run,a,b\n1,5,0\n", &[])
        .assert_status(2)
        .assert_stderr_contains("is undefined for a = 5, b = 0");
}

#[test]
fn a_state_that_depends_only_on_results_advances_in_a_log_without_inputs() {
    let spec = "input hot: bool effect on = not hot state was_on: bool = false next was_on = on
        plausible pulse = not (on and was_on)";
    judge_log(spec, "log.csv", "run,on\n1,true\n1,false\n1,true\n", &[]).assert_status(0);
    judge_log(spec, "log.csv", "run,on\n1,true\n1,true\n", &[]).assert_status(1);
}
