//! Fingerprints (truncated SHA-256 hashes) that distinguish generated content from content that a user added or edited.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::format::Format;
use super::model::{Suite, Test};
use crate::base::source::normalize_unicode;
use crate::suite::codec::Cell;

/// Hashes the tests of one suite. Columns are sorted by name, so the hash is independent of their order.
pub(super) struct Fingerprinter<'a> {
    inputs: Vec<(&'a str, usize)>,
    results: Vec<(&'a str, usize)>,
}

impl<'a> Fingerprinter<'a> {
    pub(super) fn new(suite: &'a Suite) -> Fingerprinter<'a> {
        let sort_columns = |names: &'a [String]| {
            let mut columns: Vec<_> = names.iter().map(String::as_str).zip(0..).collect();
            columns.sort_unstable();
            columns
        };
        Fingerprinter { inputs: sort_columns(&suite.inputs), results: sort_columns(&suite.results) }
    }

    pub(super) fn hash_test(&self, test: &Test) -> String {
        let metadata = serde_json::json!([test.id, test.purpose, test.requirements, test.double_sensitive, test.notes]);
        let mut hash = Sha256::new_with_prefix(metadata.to_string());
        let mut row = String::new();
        for step in &test.steps {
            for (columns, cells) in [(&self.inputs, &step.inputs), (&self.results, &step.expect)] {
                row.clear();
                for &(name, index) in columns {
                    match cells.get(index) {
                        None | Some(Cell::Missing) => {}
                        Some(Cell::Bool(boolean)) => {
                            row.extend([name, if *boolean { "\0true\0" } else { "\0false\0" }])
                        }
                        Some(cell) => _ = write!(row, "{name}\0{cell}\0"),
                    }
                }
                row.push('\n');
                hash.update(&row);
            }
        }
        format_hash(hash)
    }
}

/// Returns the first four bytes of `hash` in hexadecimal.
pub(super) fn format_hash(hash: Sha256) -> String {
    hash.finalize()[..4].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Splits the text of a suite file into tokens, dropping whitespace and YAML punctuation.
fn split_tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_delimiter = |character: char| character.is_whitespace() || "{}[],:\"'\\|>-\u{feff}".contains(character);
    let tokens = text.split("\\n").flat_map(move |part| part.split(is_delimiter)).filter(|token| !token.is_empty());
    // Skip the value of `next_id`, which reading increments for each test without an ID.
    let mut previous_token = "";
    tokens.filter(move |&token| std::mem::replace(&mut previous_token, token) != "next_id")
}

impl Suite {
    /// Stores the fingerprints that mark all content as generated. Call it after the last change to the tests.
    pub(crate) fn store_fingerprints(&mut self) {
        self.store_fingerprints_where(|_| true);
    }

    /// Stores the fingerprints of the findings and of each test whose index satisfies `is_generated`.
    pub(crate) fn store_fingerprints_where(&mut self, is_generated: impl Fn(usize) -> bool) {
        let mut tests = std::mem::take(&mut self.tests);
        let fingerprinter = Fingerprinter::new(self);
        for (_, test) in tests.iter_mut().enumerate().filter(|(index, _)| is_generated(*index)) {
            test.fingerprint = Some(fingerprinter.hash_test(test));
        }
        self.tests = tests;
        self.store_findings_fingerprint();
    }

    /// Stores the fingerprint that marks the title, the remarks, the findings and the lists as generated.
    pub(crate) fn store_findings_fingerprint(&mut self) {
        self.fingerprint = self.hash_findings();
    }

    /// Returns, for each test, whether a user added or edited it.
    pub(crate) fn find_edited_tests(&self) -> Vec<bool> {
        let fingerprinter = Fingerprinter::new(self);
        self.tests.iter().map(|test| test.fingerprint != Some(fingerprinter.hash_test(test))).collect()
    }

    /// Hashes the fields outside the tests that each generation overwrites. Returns `None` if all are empty.
    fn hash_findings(&self) -> Option<String> {
        let findings = Suite {
            title: self.title.clone(),
            remarks: self.remarks.clone(),
            infeasible: self.infeasible.clone(),
            undecided: self.undecided.clone(),
            no_decimal_test: self.no_decimal_test.clone(),
            no_float_test: self.no_float_test.clone(),
            lists: self.lists.clone(),
            ..Suite::default()
        };
        (findings != Suite::default()).then(|| format_hash(Sha256::new_with_prefix(findings.to_text(Format::Yaml))))
    }

    /// Returns the hash of the title, the remarks, the findings and the lists if it differs from `self.fingerprint`.
    pub(crate) fn hash_edited_findings(&self) -> Option<String> {
        self.hash_findings().filter(|hash| self.fingerprint.as_ref() != Some(hash))
    }

    /// Whether serializing the suite in `format` preserves every token of `text`, from which it was parsed. If not, the
    /// round trip loses a comment, an anchor or the spelling of a number.
    pub(crate) fn preserves_tokens(&self, text: &str, format: Format) -> bool {
        let written = self.to_text(format);
        if written == text {
            return true;
        }
        let (written, text) = (normalize_unicode(&written), normalize_unicode(text));
        let mut counts: FxHashMap<&str, isize> = FxHashMap::default();
        split_tokens(&written).for_each(|token| *counts.entry(token).or_default() += 1);
        split_tokens(&text).for_each(|token| *counts.entry(token).or_default() -= 1);
        counts.values().all(|&count| count >= 0)
    }

    /// Whether `text`, from which this suite was parsed, contains any user edit.
    pub(crate) fn is_edited(&self, text: &str) -> bool {
        !self.notes.is_empty()
            || !self.comments.is_empty()
            || self.tests.iter().any(|test| !test.comments.is_empty())
            || self.find_edited_tests().contains(&true)
            || self.hash_edited_findings().is_some()
            || !self.preserves_tokens(text, Format::Yaml)
    }
}
