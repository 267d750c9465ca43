//! Correct and faulty programs in Python, C and Rust.

use super::fixture::{BOILER_ARGUMENTS, RunFixture};
use crate::support::command::CommandOutput;
use crate::support::repository::get_repository_path;
use crate::support::repository::read_repository_file;
use crate::support::tool;

#[test]
fn a_python_program_passes_with_arguments_with_json_and_as_a_stream() {
    let Some(python) = tool::require_python(&[]) else { return };
    let (fixture, script) = (RunFixture::boiler(), get_repository_path("examples/boiler/boiler.py"));
    let program = [python.to_str().unwrap(), &script];
    fixture
        .run(&["-j", "2"], &[&program[..], &BOILER_ARGUMENTS].concat())
        .assert_status(0)
        .assert_stderr_contains("7 tests: 7 passed");
    fixture.run(&["--only", "T1,T2"], &program).assert_status(0).assert_stderr_contains("2 tests: 2 passed");
    assert_eq!(
        fixture.run(&["--stream"], &program).assert_status(0).assert_stderr_contains("7 tests: 7 passed").stdout,
        ""
    );
}

#[test]
fn an_injected_fault_is_detected_reported_and_diagnosed() {
    let Some(python) = tool::require_python(&[]) else { return };
    let (fixture, python) = (RunFixture::boiler(), python.to_str().unwrap());
    fixture
        .0
        .write("boiler.py", read_repository_file("examples/boiler/boiler.py").replace("LOW_MARK <=", "LOW_MARK <"));
    let output = fixture.run(&[], &[&[python, "boiler.py"][..], &BOILER_ARGUMENTS].concat());
    let python = shlex::try_quote(python).unwrap();
    output.assert_status(1).assert_stderr_contains("7 tests: 6 passed, 1 failed").assert_stdout_contains(&format!(
        "FAILED T2 [SR-1]
           shutdown: expected false, got true
  inputs   level = 20000, pump_failed = true, monitor_failed = false, steam_meter_failed = false
  for      At the low mark
  repeat   {python} boiler.py 20000 1 0 0

The program behaves as if `level < LOW` were `level <= LOW` (spec.ceg:9)
"
    ));
}

#[test]
fn a_c_program_passes_and_a_wrong_price_is_detected() {
    let Some(compiler) = tool::require_tool("cc") else { return };
    let order = "subtotal: 100, weight: 2.001, zone: EU, tier: GOLD, coupon: true, express: true";
    let fixture = RunFixture::new(
        &read_repository_file("specs/checkout.ceg"),
        &[(order, "discount: 10, shipping: 18.6, total: 108.6")],
    );
    let compile_and_run = |code: &str| {
        fixture.0.write("checkout.c", code);
        CommandOutput::capture(fixture.0.create_command(&compiler).args([
            "-Wall",
            "-Werror",
            "checkout.c",
            "-o",
            "checkout",
        ]))
        .assert_status(0);
        fixture.run(&["--stream"], &["./checkout"])
    };
    let code = read_repository_file("examples/checkout/checkout.c");
    compile_and_run(&code).assert_status(0);
    compile_and_run(&code.replace("+= 750", "+= 751"))
        .assert_status(1)
        .assert_stdout_contains("shipping: expected 18.6, got 18.61");
}

#[test]
fn a_rust_program_passes_and_its_panic_is_an_error() {
    let Some(compiler) = tool::require_tool("rustc") else { return };
    let fixture = RunFixture::boiler();
    CommandOutput::capture(fixture.0.create_command(compiler).arg(get_repository_path("benches/programs/boiler.rs")))
        .assert_status(0);
    fixture
        .run(&[], &["./boiler", "{level}", "{pump_failed}", "{monitor_failed}", "{steam_meter_failed}"])
        .assert_status(0);
    fixture.run(&["--stream", "--jobs", "3"], &["./boiler"]).assert_status(0).assert_stderr_contains("7 passed");
    let crashed = fixture.run(&["--only", "T1"], &["./boiler", "{level}"]).assert_status(1);
    let crashed = crashed
        .assert_stdout_contains("ERROR T1")
        .assert_stdout_contains("exit status 101")
        .assert_stdout_contains("four inputs are needed");
    crashed.assert_stderr_contains("no placeholder gives the program pump_failed, monitor_failed, steam_meter_failed");
}
