//! A Boolean result that the program returns as its exit status.

use std::process::ExitStatus;
use std::str::FromStr;

use crate::base::source::normalize_unicode;

/// Maps exit statuses to an effect. Syntax: `EFFECT` (0 is true, 1 is false) or `EFFECT=TRUE,FALSE`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ExitCode {
    pub effect: String,
    pub when_true: i32,
    pub when_false: i32,
}

impl FromStr for ExitCode {
    type Err = String;

    fn from_str(text: &str) -> Result<ExitCode, String> {
        let (effect, codes) = text.split_once('=').unwrap_or((text, "0,1"));
        match codes.split_once(',').map(|(true_text, false_text)| (true_text.trim().parse(), false_text.trim().parse()))
        {
            Some((Ok(when_true), Ok(when_false))) if when_true != when_false => {
                Ok(ExitCode { effect: normalize_unicode(effect.trim()).into(), when_true, when_false })
            }
            _ => Err(format!("expected two distinct exit statuses, for true and for false, such as {effect}=10,0")),
        }
    }
}

impl ExitCode {
    /// Language runtimes report fatal errors on standard error. So a `status` that they use for failures is accepted as
    /// a result only if `stderr` is empty.
    pub(super) fn decode_status(&self, status: ExitStatus, stderr: &str) -> Result<bool, String> {
        let (ExitCode { effect, when_true, when_false }, description) = (self, describe_exit(status));
        match status.code().filter(|code| [when_true, when_false].contains(&code)) {
            None => Err(format!("{description}, which is neither true ({when_true}) nor false ({when_false})")),
            Some(code) if is_runtime_failure_status(code) && !stderr.trim().is_empty() => Err(format!(
                "{description} and wrote to standard error, as a crash does; a program that logs there needs \
                 statuses of its own, such as --exit-code {effect}=0,10"
            )),
            Some(code) => Ok(code == *when_true),
        }
    }
}

/// 1 for most runtimes and ASan, 2 for Go and usage errors, 23, 66 and 77 for LSan, TSan and MSan, 101 for Rust,
/// and from 126 on for shells, signals, Perl and PHP. Windows reports an exception as a negative status.
fn is_runtime_failure_status(code: i32) -> bool {
    code < 0 || matches!(code, 1 | 2 | 23 | 66 | 77 | 101 | 126..)
}

pub(super) fn describe_exit(status: ExitStatus) -> String {
    format!("the program ended with {}", status.to_string().replacen(':', "", 1))
}
