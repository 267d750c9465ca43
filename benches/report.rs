//! Benchmarks writing the report and the graph, and loading the report in a browser.

use std::fs;
use std::process::Command;

use crate::harness::Bench;
use crate::shapes::Shape;

const CHROMIUM: &str = "chromium";
const QUIET: &str = include_str!("../solver-tests/report/chromium.flags");

pub fn section(bench: &Bench) {
    let spec = bench.spec(Shape::Plant, 1000);
    let generate = ["generate", &spec, "-o", "reviewed.yaml", "--fresh"];
    let baseline = bench.borgen("report plant 1000: generate alone", &generate);
    baseline.iter().for_each(|row| row.print(""));
    for (name, suite) in [("report plant 1000", &[][..]), ("report plant 1000, given suite", &["reviewed.yaml"])] {
        if !bench.is_selected(name) {
            continue;
        }
        bench.prepare(&generate);
        if let Some(row) = bench.borgen(name, &[&["report", &spec, "-o", "report.html"], suite].concat()) {
            let size = fs::metadata(bench.path("report.html")).map_or(0, |file| file.len());
            let ratio = baseline.as_ref().map(|baseline| row.time.div_duration_f64(baseline.time));
            let ratio = ratio.map_or(String::new(), |ratio| format!(", {ratio:.2} times generate (target: under 2)"));
            row.print(format_args!("{:.1} MiB{ratio}", size as f64 / 1_048_576.0));
        }
    }
    opening(bench, &spec);
    for cause_count in [100, 1000] {
        let arguments = ["graph", &bench.spec(Shape::Plant, cause_count), "-o", "graph.svg"];
        bench.borgen(&format!("graph plant {cause_count}"), &arguments).iter().for_each(|row| row.print(""));
    }
}

/// Times Chromium from its startup until the report's script has rendered the page.
fn opening(bench: &Bench, spec: &str) {
    let (name, blank_name) = ("report plant 1000: open in Chromium", "report plant 1000: Chromium on a blank page");
    if !bench.is_selected(name) {
        return;
    }
    if Command::new(CHROMIUM).arg("--version").output().is_err() {
        return println!("{name}: SKIPPED, as `{CHROMIUM}` is not installed");
    }
    bench.prepare(&["report", spec, "-o", "report.html"]);
    let profile = format!("--user-data-dir={}", bench.path("profile").display());
    // Chromium's sandbox does not support root, so root needs `--no-sandbox`.
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout.trim_ascii() == b"0");
    let extra_flags = ["--headless", &profile, "--dump-dom"].into_iter().chain(is_root.then_some("--no-sandbox"));
    let flags: Vec<&str> = QUIET.lines().chain(extra_flags).collect();
    let time_page = |name: &str, page: &str| bench.command(name, CHROMIUM, &[&flags[..], &[page]].concat());
    time_page(blank_name, "about:blank").iter().for_each(|row| row.print(""));
    if let Some(row) = time_page(name, &bench.path("report.html").display().to_string()) {
        let is_rendered = row.stdout.contains(r#"aria-label="MC/DC pairs""#);
        row.print(if is_rendered { "with browser startup (target: under 2 s)" } else { "THE PAGE WAS NOT RENDERED" });
    }
}
