//! The findings and proof obligations that the checks collect.

use super::finding::{Finding, Level};
use crate::engine::smtlib::ProofObligation;

/// The result of `check`.
#[derive(Debug, Clone, Default)]
pub struct Analysis {
    /// The defects, then the undecided findings, then the remarks; each group in source order.
    pub findings: Vec<Finding>,
    /// One proof obligation for each query that is unsatisfiable in one step, whether or not it gave a finding.
    pub(crate) proof_obligations: Vec<ProofObligation>,
    /// The number of further unsatisfiable queries, whose proofs need sequences and cannot be exported.
    pub(crate) unexported_count: usize,
}

impl Analysis {
    /// Returns the number of findings at `level`.
    pub fn count(&self, level: Level) -> usize {
        self.findings.iter().filter(|finding| finding.level() == level).count()
    }
}
