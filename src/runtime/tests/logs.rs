//! Tests of each log format, and of the `map` rules.

use fastrand::Rng;

use crate::lang::spec::Spec;
use crate::runtime::monitor::{CheckMode, Grouping, LogFormat, LogOptions, RunChecker, Verdict};
use crate::test_support::seeds::get_seeds;

const SPEC: &str = "action request, grant, deny safety answered = AG [request] <grant | deny> true\n";

/// Returns each run as `line name: actions`, or the error message.
fn try_read_runs(rules: &str, options: &LogOptions, log: impl AsRef<[u8]>) -> Result<Vec<String>, String> {
    let spec = Spec::parse("test.ceg", &format!("{SPEC}{rules}")).unwrap_or_else(|errors| panic!("{errors}"));
    let (mut checker, mut runs) = (RunChecker::new(&spec, CheckMode::Formulae, false).unwrap(), Vec::new());
    let result = checker.read_log("log", &mut log.as_ref(), options, &mut |_, run| {
        let actions: Vec<&str> =
            run.iter_actions().unwrap().map(|action| spec.safety.get_action_name(action)).collect();
        runs.push(format!("{} {}: {}", run.line, run.name.as_deref().unwrap_or("-"), actions.join(" ")));
        Ok(())
    });
    result.map(|()| runs).map_err(|error| error.to_string())
}

fn read_runs(rules: &str, format: LogFormat, log: impl AsRef<[u8]>) -> Vec<String> {
    try_read_runs(rules, &LogOptions::new(format), log).unwrap()
}

fn read_each_record(rules: &str, format: LogFormat, log: &str) -> Result<Vec<String>, String> {
    try_read_runs(rules, &LogOptions { grouping: Grouping::Record, ..LogOptions::new(format) }, log)
}

#[test]
fn text_log_is_independent_of_encoding_line_endings_and_separators() {
    let clean = "# note\nrequest grant\n\nnone:\nlast: request, tau,deny # request";
    let expected = ["2 -: request grant", "4 none: ", "5 last: request tau deny"];
    for (from, to) in
        [("\n", "\n"), ("\n", "\r\n"), ("\n", "\r"), (" ", "\t"), (" ", "\u{a0}"), ("grant", "\"grant\";")]
    {
        assert_eq!(read_runs("", LogFormat::Text, clean.replace(from, to)), expected, "{to:?}");
    }
    let with_bom = format!("\u{feff}{clean}");
    assert_eq!(read_runs("", LogFormat::Text, &with_bom), expected);
    assert_eq!(
        read_runs("", LogFormat::Text, with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        expected
    );
}

#[test]
fn tokens_across_a_block_boundary_are_not_split() {
    let actual = read_runs("", LogFormat::Text, "request grant\r\n".repeat(20_000));
    assert!(
        actual.iter().zip(1..).all(|(run, line)| *run == format!("{line} -: request grant")) && actual.len() == 20_000
    );
}

#[test]
fn records_of_interleaved_runs_are_grouped_in_every_format() {
    let events = [("7", "request"), ("8", "request"), ("7", "grant"), ("8", "deny")];
    let format_events =
        |format_event: fn(&str, &str) -> String| events.map(|(run, action)| format_event(run, action)).concat();
    let objects = format_events(|run, action| format!("{{\"run\": {run}, \"action\": \"{action}\"}}\n"));
    for (format, log, lines) in [
        (LogFormat::Csv, format!("run,action\n{}", format_events(|run, action| format!("{run},{action}\n"))), [2, 3]),
        (
            LogFormat::Csv,
            format!("Log\r\nAction;Run\r\n{}", format_events(|run, action| format!("\r\n {action};{run}\r\n;\r\n"))),
            [4, 7],
        ),
        (LogFormat::Jsonl, objects.clone(), [1, 2]),
        (LogFormat::Json, format!("[\n{}]", objects.trim().replace('\n', ",\n")), [2, 3]),
        (LogFormat::Yaml, format_events(|run, action| format!("- run: {run}\n  event: {action}\n")), [1, 3]),
        (LogFormat::Yaml, format_events(|run, action| format!("---\n{{run: {run}, action: {action}}}\n")), [2, 4]),
    ] {
        let expected = [format!("{} 7: request grant", lines[0]), format!("{} 8: request deny", lines[1])];
        assert_eq!(read_runs("", format, &log), expected, "{log}");
    }
    let sorted = LogOptions { is_sorted: true, ..LogOptions::new(LogFormat::Jsonl) };
    assert!(
        try_read_runs("", &sorted, &objects)
            .unwrap_err()
            .contains("the records of run `7` are not contiguous; omit `--sorted`, or sort the log")
    );
    let mut records: Vec<&str> = objects.lines().collect();
    records.sort_by_key(|record| record.contains('8'));
    assert_eq!(try_read_runs("", &sorted, records.join("\n")).unwrap(), ["1 7: request grant", "3 8: request deny"]);
}

#[test]
fn a_record_may_list_its_actions() {
    assert_eq!(
        read_runs("", LogFormat::Jsonl, "[\"request\", \"grant\"]\n{\"actions\": []}"),
        ["1 -: request grant", "2 -: "]
    );
    assert_eq!(
        read_runs("", LogFormat::Yaml, "- [request, grant]\n- deny deny"),
        ["1 -: request grant", "2 -: deny deny"]
    );
    assert_eq!(read_runs("", LogFormat::Csv, "id,actions\n1,\"request, deny\""), ["2 -: request deny"]);
}

#[test]
fn field_rules_apply_once_to_a_record_with_an_action_list() {
    let rules = "map ms > 100 to deny  map \"ok\" and ms > 0 to grant";
    assert_eq!(
        read_runs(rules, LogFormat::Jsonl, r#"{"actions": ["request", "ok"], "ms": 200}"#),
        ["1 -: deny request grant"]
    );
    assert_eq!(
        read_runs("", LogFormat::Csv, "run,action,actions\n1,request,\n1,,deny deny"),
        ["2 1: request deny deny"]
    );
}

#[test]
fn comments_and_unit_rows_are_skipped_but_an_event_named_total_is_not() {
    let rules = "map ms > 100 to deny  map \"total\" to grant";
    assert_eq!(read_runs(rules, LogFormat::Csv, "action,run,ms\n,,%\n# warm\ntotal,1,200"), ["4 1: deny grant"]);
    assert_eq!(read_runs("", LogFormat::Jsonl, "# rig 7\n[\"grant\"]"), ["2 -: grant"]);
    assert_eq!(read_runs("", LogFormat::Json, "// rig 7\n[[\"grant\"]]"), ["2 -: grant"]);
}

#[test]
fn first_record_is_not_parsed_as_units_and_a_multiline_field_is_not_split() {
    let (by_message, by_field) = ("map \"*disk*\" to deny", "map currency == \"$\" to deny");
    for (rules, log) in [
        (by_message, "time,message\n10:00,disk 9 % full"),
        (by_message, "message\nno disk at $HOME"),
        (by_field, "amount,currency\n5,$"),
        (by_field, "currency\n$"),
        (by_message, "time,message\n10:00,\"disk error:\n  File a.py, line 3\""),
    ] {
        assert_eq!(read_each_record(rules, LogFormat::Csv, log).unwrap(), ["2 -: deny"], "{log}");
    }
    for log in ["n,t\n1,(error)\n2,6", "n,t\n1,-\n2,6", "t\n(error)\n6"] {
        let error = read_each_record("observed t: real map t > 9 to deny", LogFormat::Csv, log).unwrap_err();
        assert!(error.contains("line 2: t "), "{error}");
    }
}

#[test]
fn map_others_rejects_an_action_name_in_a_different_case() {
    let text = LogOptions::new(LogFormat::Text);
    let error = try_read_runs("map others to tau", &text, "request Deny").unwrap_err();
    assert!(error.contains("`Deny` differs from the action `deny` only in letter case"), "{error}");
    let mapped = "map \"Deny\" to deny  map \"GRANT\" to tau  map others to tau";
    assert_eq!(read_runs(mapped, LogFormat::Text, "Deny GRANT TAU denied"), ["1 -: deny tau tau tau"]);
}

#[test]
fn thousands_separator_is_inferred_from_the_other_numbers() {
    let rules = "map ms > 100 to deny else grant";
    for log in ["run\tms\n\tms\n1\t1.234\n1\t2,5", "run,ms\n-,-\n1,\"1,234\"\n1,2.5"] {
        assert_eq!(read_runs(rules, LogFormat::Csv, log), ["3 1: deny grant"], "{log}");
    }
}

#[test]
fn field_is_compared_by_its_source_text() {
    let rules = "map version == \"1.10\" to grant else deny";
    assert_eq!(read_runs(rules, LogFormat::Yaml, "- {run: 1, version: 1.10}"), ["1 1: grant"]);
    assert_eq!(read_runs(rules, LogFormat::Csv, "run, version\n1, \"1.10\""), ["2 1: grant"]);
}

#[test]
fn free_text_lines_are_mapped_and_grouped_by_a_pattern() {
    let rules = r#"map "* GET *" to request  map matches(message, " 2\d\d$") to grant  map others to tau"#;
    let log = "starting\nid=1 GET /\nid=2 GET /a\nid=1 200\nid=2 waits\n";
    assert_eq!(read_runs(rules, LogFormat::Lines, log), ["1 -: tau request request grant tau"]);
    let with_ansi_codes = log.replace("200", "\x1b[32m200\x1b[0m").replace('\n', "\r");
    assert_eq!(read_runs(rules, LogFormat::Lines, with_ansi_codes), read_runs(rules, LogFormat::Lines, log));
    let options = LogOptions { grouping: Grouping::Field(r"id=(\d+)".into()), ..LogOptions::new(LogFormat::Lines) };
    assert_eq!(try_read_runs(rules, &options, log).unwrap(), ["2 1: request grant", "3 2: request tau"]);
    assert!(try_read_runs(rules, &options, "a GET /").unwrap_err().starts_with("log, line 1: this line is not silent"));
}

#[test]
fn rules_evaluate_fields_and_causes_in_exact_arithmetic() {
    let rules = r#"input level: real  const LOW = 0.1  cause low = level * 2 < LOW  map low to deny
        map field("http.status") in [200..300) and not cached to request, grant else tau"#;
    let json = r#"{"http": {"status": 204}, "cached": false}
        {"http": {"status": 404}}
        {"level": 0.04999999999999999999999}
        {"level": 0.05, "http.status": 200}"#;
    let expected = ["1 -: request grant", "2 -: tau", "3 -: deny", "4 -: "];
    assert_eq!(read_each_record(rules, LogFormat::Jsonl, json).unwrap(), expected);
    let yaml: String = json.lines().map(|line| format!("- {line}\n")).collect();
    assert_eq!(read_each_record(rules, LogFormat::Yaml, &yaml).unwrap(), expected);
    assert_eq!(read_each_record(rules, LogFormat::Csv, "level;http.status;cached\n0,04;;").unwrap(), ["2 -: deny"]);
}

#[test]
fn state_persists_between_the_records_of_a_run() {
    let rules =
        "input on: bool  state was: bool = false  next was = on  cause rises = on and not was  map rises to grant";
    assert_eq!(read_runs(rules, LogFormat::Csv, "run,on\n1,1\n2,1\n1,1\n1,0\n1,1"), ["2 1: grant grant", "3 2: grant"]);
}

#[test]
fn test_steps_can_be_checked_as_records() {
    let spec = Spec::parse("test.ceg", &format!("{SPEC} map asked to request  map open to grant")).unwrap();
    let mut checker = RunChecker::new(&spec, CheckMode::Formulae, false).unwrap();
    let mut run = checker.start_run(Some("T1".into()), 1);
    for (step, number) in
        [[("asked", "true"), ("open", "false")], [("asked", "false"), ("open", "true")]].iter().zip(1..)
    {
        checker.push_record(&mut run, &&step[..], "T1", number).unwrap();
    }
    assert_eq!((checker.finish_run(&mut run).unwrap().get_name(), run.count_steps()), ("accepted", 2));
}

#[test]
fn log_errors_include_the_line_number() {
    let rules = "map code > 0 to deny  map \"no*\" to deny";
    for (format, log, expected) in [
        (
            LogFormat::Text,
            "grant\nrequest grnt",
            "log, line 2: `grnt` is neither a declared action nor mapped; did you mean `grant`?",
        ),
        (LogFormat::Text, "# nothing", "log contains no runs"),
        (LogFormat::Jsonl, "{\"run\": 1, \"code\": 1, \"message\": \"boom\"}", "log, line 1: `boom` is neither"),
        (LogFormat::Jsonl, "\n{\"run\": 1, \"code\": 0}", "log, line 2: no `map` rule matches this record"),
        (LogFormat::Jsonl, "{\"run\": 1, \"code\": \"x\"}", "log, line 1: a `map` rule compares `x` with a number"),
        (
            LogFormat::Jsonl,
            "{\"action\": \"grant\"}",
            "log, line 1: this record has no field `run`; specify the grouping",
        ),
        (LogFormat::Jsonl, "[]\n{\"run\": 1,", "log, line 2: invalid JSON record"),
        (LogFormat::Csv, "run,action,code\n1,grant,\n,deny,", "log, line 3: this record has no `run`"),
        (LogFormat::Csv, "run,action\n1,grant,deny", "log, row 2: this row has 3 fields, but the header has 2"),
        (
            LogFormat::Csv,
            "run;code;action\n1;1,234;grant",
            "log, line 2: a `map` rule compares `1,234` with a number: the comma in",
        ),
        (
            LogFormat::Csv,
            "run,action,note\n1,grant,\"open\n1,deny,x\n",
            "log, row 2: an unclosed double quote starts here",
        ),
        (LogFormat::Jsonl, "{\"run\": 1, \"code\": 1, \"code\": 0}", "log, line 1: duplicate field `code`"),
        (LogFormat::Jsonl, "{\"run\": 1, \"CODE\": \"x\"}", "log, line 1: a `map` rule compares `x` with a number"),
        (
            LogFormat::Csv,
            "run,action,note,by\n1,grant,\"open\n1,deny\n",
            "log, row 2: an unclosed double quote starts here",
        ),
        (LogFormat::Csv, "run,action,code\n1,grant,1\nTotal,,2", "log, line 3: this looks like a row of totals"),
        (LogFormat::Jsonl, "[\n{\"run\": 1}]", "log, line 1: this array may contain only actions"),
        (LogFormat::Jsonl, "[{\"action\": \"grant\"}]", "log, line 1: this array may contain only actions"),
        (LogFormat::Jsonl, "{\"run\": 1, \"code\": NaN}", "log, line 1: a `map` rule compares `NaN` with a number"),
        (LogFormat::Yaml, "- {run: 1, code: .nan, action: grant}", "log, line 1: a `map` rule compares `.nan`"),
        (LogFormat::Yaml, "- run: 1\n\taction: grant", "log, line 2: this line is indented with a tab"),
        (LogFormat::Yaml, "- action:\u{a0}grant", "log, line 1: .[0]: a colon is followed by a no-break space"),
        (LogFormat::Yaml, "- run: 1\n  run: 2", "log, line 2: "),
    ] {
        let error = try_read_runs(rules, &LogOptions::new(format), log).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
    let latin = try_read_runs("", &LogOptions::new(LogFormat::Text), b"grant\ngr\xfcn").unwrap_err();
    assert_eq!(latin, "log, line 2: this is not valid UTF-8; save the file as UTF-8");
}

/// The logged `heater_on` is random, so it is independent of the spec's value.
#[test]
fn verdicts_on_results_read_through_names_and_states_agree_with_a_direct_computation() {
    let base = "input hot: bool effect heater_on = not hot state was_on: bool = false next was_on = heater_on
        let unsafe = hot and heater_on and was_on\n";
    let mut rejected_count = 0;
    for seed in get_seeds(40) {
        let mut random = Rng::with_seed(seed);
        let steps: Vec<(bool, bool)> = (0..5).map(|_| (random.bool(), random.bool())).collect();
        let rows: String = steps.iter().map(|(hot, heater_on)| format!("1,{hot},{heater_on}\n")).collect();
        let is_unsafe = steps.windows(2).any(|pair| pair[0].1 && pair[1] == (true, true));
        rejected_count += usize::from(is_unsafe);
        for rule in ["plausible safe = not unsafe", "action bad map unsafe to bad safety safe = AG [bad] false"] {
            let spec = Spec::parse("test.ceg", &format!("{base}{rule}")).unwrap();
            let (mut checker, mut verdicts) = (RunChecker::new(&spec, CheckMode::Formulae, false).unwrap(), Vec::new());
            let log = format!("run,hot,heater_on\n{rows}");
            let result =
                checker.read_log("log", &mut log.as_bytes(), &LogOptions::new(LogFormat::Csv), &mut |_, run| {
                    verdicts.push(run.verdict);
                    Ok(())
                });
            result.unwrap();
            assert_eq!(verdicts, [if is_unsafe { Verdict::Rejected } else { Verdict::Accepted }], "{rule}\n{log}");
        }
    }
    assert!(rejected_count > 0);
}
