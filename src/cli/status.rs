//! The exit statuses of the commands.

use std::process::ExitCode;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Success = 0,
    /// A test failed, a suite is stale, empty or incomplete, a run was rejected, or the spec has a defect.
    Finding = 1,
    BadInput = 2,
    Undecided = 3,
    /// 128 + `SIGINT`, by shell convention.
    Interrupted = 130,
}

pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// The result of a command. An `Err` is invalid usage or input, or an undecided spec check.
pub type CommandResult = Result<Status, Failure>;

impl Status {
    /// `has_finding` takes precedence over `is_undecided`, since a finding is definite.
    pub fn from_flags(has_finding: bool, is_undecided: bool) -> Status {
        match (has_finding, is_undecided) {
            (true, _) => Status::Finding,
            (false, true) => Status::Undecided,
            (false, false) => Status::Success,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> ExitCode {
        ExitCode::from(status as u8)
    }
}
