//! Selects the tests to run, by ID and by shard.

use std::str::FromStr;

use rustc_hash::FxHashSet;

use super::error::RunError;
use crate::base::source::normalize_unicode;
use crate::suite::file::Test;

/// The default selects every test.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// The IDs of the selected tests; empty selects all.
    pub only: Vec<String>,
    pub shard: Option<Shard>,
}

/// One part of a round-robin partition of the tests, written as `2/8`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Shard, String> {
        let parts = text.split_once('/').map(|(number, count)| (number.trim().parse(), count.trim().parse()));
        match parts {
            Some((Ok(number), Ok(count))) if (1..=count).contains(&number) => Ok(Shard { number, count }),
            _ => Err("expected NUMBER/COUNT with NUMBER from 1 to COUNT, such as 2/8".to_owned()),
        }
    }
}

impl Selection {
    /// Retains the selected `tests` in order, and returns the IDs of the removed ones.
    pub(super) fn filter_tests(&self, tests: &mut Vec<Test>) -> Result<Vec<String>, RunError> {
        let iter_ids = || self.only.iter().map(|id| normalize_unicode(id.trim()));
        let selected_ids: FxHashSet<_> = iter_ids().collect();
        let suite_ids: FxHashSet<&str> = tests.iter().map(|test| test.id.as_str()).collect();
        if let Some(unknown) = iter_ids().find(|id| !suite_ids.contains(&**id)) {
            return Err(RunError::Usage(format!("the suite has no test `{unknown}`")));
        }
        let Shard { number, count } = self.shard.unwrap_or(Shard { number: 1, count: 1 });
        let mut shard_numbers = (1..=count).cycle();
        let mut is_selected = |test: &Test| {
            (selected_ids.is_empty() || selected_ids.contains(&*test.id)) && shard_numbers.next() == Some(number)
        };
        Ok(tests.extract_if(.., |test| !is_selected(test)).map(|test| test.id).collect())
    }
}
