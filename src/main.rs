//! The `borgen` command.

fn main() -> std::process::ExitCode {
    borgen::run_command_line(std::env::args_os())
}
