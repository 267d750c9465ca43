//! The error for a spec from which no expected value can be computed.

use super::finding::{Finding, get_undecided_hint};
use crate::base::source::{Diagnostic, Diagnostics};
use crate::lang::spec::Spec;

/// A fatal defect, or an undecided check for one. No expected value can be computed from such a spec.
#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum SpecError {
    #[error(transparent)]
    Defective(Diagnostics),
    #[error("{0}")]
    Undecided(String),
}

impl SpecError {
    pub(super) fn check_findings(spec: &Spec, findings: &[Finding]) -> Result<(), SpecError> {
        let fatal: Vec<Finding> = findings.iter().filter(|finding| finding.kind.is_fatal()).cloned().collect();
        if fatal.is_empty() { Ok(()) } else { Err(SpecError::from_findings(spec, &fatal)) }
    }

    /// A decided defect in `fatal_findings` takes precedence over undecided ones.
    pub fn from_findings(spec: &Spec, fatal_findings: &[Finding]) -> SpecError {
        let decided = fatal_findings.iter().filter(|finding| finding.undecided.is_none());
        let diagnostics: Vec<Diagnostic> = decided.map(|finding| finding.to_diagnostic(spec)).collect();
        if !diagnostics.is_empty() {
            return SpecError::Defective(Diagnostics::from_unsorted(spec.sources.clone(), diagnostics));
        }
        let headlines: Vec<String> = fatal_findings.iter().map(|finding| finding.headline(spec)).collect();
        SpecError::Undecided(format!(
            "{}\nNo result is valid until this is decided. {}",
            headlines.join("\n"),
            get_undecided_hint(spec)
        ))
    }
}
