//! `borgen graph` and `borgen report`.

mod browser;
mod pictures;
mod verdicts;

use crate::support::command::TestDirectory;
use crate::support::repository::get_repository_path;

/// Text that has an effect if HTML, SVG, DOT or Mermaid output does not escape it.
const MARKUP: &str = r"</script><img src=x onerror=alert(1)> &amp; ]]> <!-- \N {{ 7 }} *a* #35; %%{init}%%";

/// Returns a spec with [`MARKUP`] or other tags in every position that accepts user text.
fn marked_up_spec() -> String {
    format!(
        "title \"{MARKUP}\"\n# {MARKUP}\ninput kind: {{plain, \"<b>bold</b>\"}}\n\
         input size \"<i>size</i>\": int in [0..9] unit \"<u>\"\n\
         assume \"{MARKUP}\": size != 7\n\
         effect alarm \"{MARKUP}\" [<s>R&1</s>] = kind == \"<b>bold</b>\" and size < 5 and size < 8\n"
    )
}

/// Returns a directory with `boiler.ceg` and its generated suite `boiler.yaml`.
fn boiler() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("boiler.ceg", std::fs::read(get_repository_path("specs/boiler.ceg")).unwrap());
    directory.run_borgen(&["generate", "boiler.ceg", "-o", "boiler.yaml"]).assert_status(0);
    directory
}

/// Two consecutive steps with `high` latch the alarm.
const LATCH: &str = "input high, reset: bool
state seen: bool = false
state latched: bool = false
next seen = high
next latched = not reset and (latched or seen and high)
effect alarm = next latched
";
