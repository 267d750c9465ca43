//! `borgen completions` and `borgen man`: generate shell completion scripts and man pages.

use std::path::{Path, PathBuf};

use clap::{Args, Command};
use clap_complete::{Generator, Shell};

use super::files::{describe_write_error, write_output, write_output_with_checksum};
use super::status::{CommandResult, Failure, Status};
use crate::base::output::CommentSyntax;

/// Print a shell completion script
#[derive(Args)]
#[command(after_help = "Example:\n  borgen completions bash > ~/.local/share/bash-completion/completions/borgen")]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run_command(self, mut command: Command) -> CommandResult {
        command.set_bin_name("borgen");
        command.build();
        write_output(None, |out| self.shell.try_generate(&command, out))?;
        Ok(Status::Success)
    }
}

/// Print the man page, or write one for each command
#[derive(Args)]
#[command(after_help = "Examples:\n  borgen man | man -l -\n  borgen man -o ~/.local/share/man/man1")]
pub struct Man {
    /// Write borgen.1, borgen-generate.1 and the others into this directory
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

impl Man {
    pub fn run_command(self, command: Command) -> CommandResult {
        let Some(directory) = self.output else {
            write_page(None, &clap_mangen::Man::new(command))?;
            return Ok(Status::Success);
        };
        std::fs::create_dir_all(&directory).map_err(|error| describe_write_error(&directory, error))?;
        let mut command = command.disable_help_subcommand(true);
        command.build();
        let subcommands = command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set());
        for page in subcommands.chain([&command]).cloned().map(clap_mangen::Man::new) {
            write_page(Some(&directory.join(page.get_filename())), &page)?;
        }
        Ok(Status::Success)
    }
}

fn write_page(path: Option<&Path>, page: &clap_mangen::Man) -> Result<(), Failure> {
    write_output_with_checksum(path, Some(CommentSyntax::Line(".\\\" ")), |out| page.render(out))
}
