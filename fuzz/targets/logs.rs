//! Fuzzes the log readers and the Aldebaran reader. The first byte selects the format and the grouping of records.

#![no_main]

mod support;

use std::process::ExitCode;
use std::sync::LazyLock;

use support::{run_borgen, write_file};

static SPEC_PATH: LazyLock<String> = LazyLock::new(|| {
    let extra_statements =
        "input n: int observed m: real plausible p = n > 0 implies m / n > 1 map n > 5 or field(\"a.b\") to tau";
    let path =
        write_file("fuzz.ceg", format!("{}{extra_statements}", include_str!("../../examples/search/search.ceg")));
    assert_eq!(run_borgen(&["oracle", &path]), ExitCode::SUCCESS);
    path
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, log)) = bytes.split_first() else { return };
    let log_path = write_file("log", log);
    let grouping: &[&str] = if choice & 8 == 0 { &[] } else { &["--each", "record"] };
    match ["text", "lines", "csv", "jsonl", "json", "yaml"].get(usize::from(choice % 8)) {
        Some(format) => run_borgen(&[&["oracle", &SPEC_PATH, &log_path, "--log-format", format], grouping].concat()),
        // Skips headers that can declare millions of states, which would only slow down the fuzzer.
        None if log.windows(4).any(|window| window.iter().all(u8::is_ascii_digit)) => return,
        None => run_borgen(&["oracle", &SPEC_PATH, "--system", &log_path]),
    };
});
