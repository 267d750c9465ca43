//! `borgen init`: writes a starter spec.

use std::path::PathBuf;

use clap::Args;

use super::console::print_message;
use super::files::write_output;
use super::status::{CommandResult, Status};

const STARTER_SPEC: &str = include_str!("starter.ceg");

/// Write a commented starter spec
#[derive(Args)]
#[command(after_help = "Example:\n  borgen init oven.ceg && borgen generate oven.ceg")]
pub struct Arguments {
    /// The file to create, which must not exist; `-` is standard output
    #[arg(default_value = "spec.ceg")]
    file: PathBuf,
}

impl Arguments {
    pub fn run_command(self) -> CommandResult {
        let (name, is_file) = (self.file.to_string_lossy(), self.file.as_os_str() != "-");
        if is_file && self.file.symlink_metadata().is_ok() {
            return Err(format!("{name} already exists; give another name").into());
        }
        write_output(Some(&self.file), |out| out.write_all(STARTER_SPEC.as_bytes()))?;
        if is_file {
            print_message(format_args!("Wrote {name}. To see its tests: borgen generate {}", shlex::try_quote(&name)?));
        }
        Ok(Status::Success)
    }
}
