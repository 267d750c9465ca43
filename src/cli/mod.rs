//! The command-line interface, with one file for each command. Only this module prints or exits.

mod check;
mod compare;
mod completeness;
mod console;
mod coverage;
mod destination;
mod eval;
mod export;
mod files;
mod generate;
mod generate_options;
mod graph;
mod init;
mod interrupt;
mod manual;
mod oracle;
mod parameters;
mod progress;
mod report;
mod report_files;
mod run;
mod solve;
mod solver_options;
mod spec_file;
mod status;
mod value_enums;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::LazyLock;

use clap::{CommandFactory, Parser, Subcommand};

use status::{CommandResult, Status};

/// Turns a cause-effect graph into a small test suite that detects every modelled fault.
#[derive(Parser)]
#[command(name = "borgen", version = VERSION.as_str(), arg_required_else_help = true)]
struct Arguments {
    /// Log each stage, with its solver calls and time; repeat for debug output
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Generate(generate::Arguments),
    Check(check::Arguments),
    Solve(solve::Arguments),
    Eval(eval::Arguments),
    Coverage(coverage::Arguments),
    Compare(compare::Arguments),
    Run(run::Arguments),
    Export(export::Arguments),
    Oracle(oracle::Arguments),
    Graph(graph::Arguments),
    Report(report::Arguments),
    Init(init::Arguments),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Command {
    fn run_command(self) -> CommandResult {
        match self {
            Command::Generate(command) => command.run_command(),
            Command::Check(arguments) => arguments.run_command(),
            Command::Solve(arguments) => arguments.run_command(),
            Command::Eval(arguments) => arguments.run_command(),
            Command::Coverage(arguments) => arguments.run_command(),
            Command::Compare(arguments) => arguments.run_command(),
            Command::Run(arguments) => arguments.run_command(),
            Command::Export(arguments) => arguments.run_command(),
            Command::Oracle(arguments) => arguments.run_command(),
            Command::Graph(arguments) => arguments.run_command(),
            Command::Report(arguments) => arguments.run_command(),
            Command::Init(arguments) => arguments.run_command(),
            Command::Completions(arguments) => arguments.run_command(Arguments::command()),
            Command::Man(arguments) => arguments.run_command(Arguments::command()),
        }
    }
}

static VERSION: LazyLock<String> =
    LazyLock::new(|| format!("{} (Z3 {})", env!("CARGO_PKG_VERSION"), crate::smt::solver::get_z3_version()));

/// Runs the `borgen` command with `arguments`, of which the first is the program name, and returns its exit status.
///
/// It uses the standard streams of the process. `--verbose` installs a global `tracing` subscriber unless there is
/// one. `borgen run` installs signal handlers that exit the process.
///
/// ```
/// let status = borgen::run_command_line(["borgen", "generate", "-e", "x > 10 and y < 5"]);
/// assert_eq!(status, std::process::ExitCode::SUCCESS);
/// ```
pub fn run_command_line(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let arguments = match Arguments::try_parse_from(arguments.into_iter().map(Into::<OsString>::into)) {
        Ok(arguments) => arguments,
        Err(error) => {
            // A broken pipe is not an error.
            let _ = error.print();
            return if error.use_stderr() { Status::BadInput } else { Status::Success }.into();
        }
    };
    console::start_logging(arguments.verbose);
    arguments.command.run_command().unwrap_or_else(|failure| console::report_failure(&*failure)).into()
}
