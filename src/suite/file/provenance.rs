//! Checks whether a suite's recorded coverage still applies to its current spec and tests.

use sha2::{Digest, Sha256};

use super::fingerprint::{Fingerprinter, format_hash};
use super::model::{Suite, Test};
use crate::base::source::FileId;
use crate::lang::fault::FaultClasses;
use crate::lang::spec::Spec;
use crate::lang::syntax::Tokens;

/// The result of comparing a suite with its `coverage_fingerprint`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Provenance {
    /// The recorded coverage still holds.
    Unchanged,
    TestsChanged,
    SpecChanged,
    /// The suite has no `coverage_fingerprint`.
    Unknown,
}

impl Suite {
    /// Returns the union of the classes in `self.fault_classes` and in `self.faults`.
    pub(crate) fn get_claimed_classes(&self) -> Result<FaultClasses, String> {
        let names = self.fault_classes.split(',').map(|name| match name.trim().to_lowercase().as_str() {
            "" => "none".to_owned(),
            // Only release 0.1.0 stored these two names, and they keep the meaning that they had there.
            "default" => "core".to_owned(),
            "all" => "core,variable,extra".to_owned(),
            name => name.to_owned(),
        });
        names.chain(self.faults.iter().map(|count| count.class.clone())).collect::<Vec<_>>().join(",").parse()
    }

    /// Compares `spec`, if given, and the tests with `coverage_fingerprint`. User-added tests cannot reduce coverage,
    /// so they do not count as a change.
    pub(crate) fn check_provenance(&self, spec: Option<&Spec>) -> Provenance {
        let Some((spec_hash, tests_hash)) = self.coverage_fingerprint.as_ref().and_then(|text| text.split_once('-'))
        else {
            return Provenance::Unknown;
        };
        if spec.is_some_and(|spec| hash_spec(spec) != spec_hash) {
            Provenance::SpecChanged
        } else if self.hash_tests(|_| true) == tests_hash
            || self.hash_tests(|test| test.fingerprint.is_some()) == tests_hash
        {
            Provenance::Unchanged
        } else {
            Provenance::TestsChanged
        }
    }

    /// Records that `faults` and `undecided` were computed for `spec` and the current tests.
    pub(crate) fn record_coverage_fingerprint(&mut self, spec: &Spec) {
        self.coverage_fingerprint = Some(format!("{}-{}", hash_spec(spec), self.hash_tests(|_| true)));
    }

    /// Hashes the coverage claim and the steps of the tests that satisfy `is_selected`, ignoring their order and IDs.
    fn hash_tests(&self, is_selected: fn(&Test) -> bool) -> String {
        let fingerprinter = Fingerprinter::new(self);
        let hash_steps = |test: &Test| fingerprinter.hash_test(&Test { steps: test.steps.clone(), ..Test::default() });
        let mut hashes: Vec<String> = self.tests.iter().filter(|test| is_selected(test)).map(hash_steps).collect();
        hashes.sort_unstable();
        let claim = serde_json::json!([self.strategy, self.fault_classes, self.undecided.len(), hashes]);
        format_hash(Sha256::new_with_prefix(claim.to_string()))
    }
}

/// Hashes the tokens of `spec`, ignoring comments, whitespace and line endings.
fn hash_spec(spec: &Spec) -> String {
    let mut hash = Sha256::new();
    for span in Tokens::new(spec.sources.get_main_file().text(), FileId::MAIN).list_spans() {
        hash.update(spec.sources.get_slice(span));
        hash.update("\n");
    }
    format_hash(hash)
}

#[cfg(test)]
mod tests {
    use super::{FaultClasses, Suite};

    /// If a named set gains a class, `fault_classes` must be serialized in a form that parses as the larger set.
    #[test]
    fn fault_classes_round_trip_through_a_suite() {
        for classes in [FaultClasses::DEFAULT, FaultClasses::ALL, FaultClasses::NONE, "stale,extra".parse().unwrap()] {
            let suite = Suite { fault_classes: classes.format_list(), ..Suite::default() };
            assert_eq!(suite.get_claimed_classes(), Ok(classes));
        }
    }
}
