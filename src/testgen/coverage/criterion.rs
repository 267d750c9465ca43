//! Coverage criteria.

use std::fmt;

use crate::engine::strategy::Strategy;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Criterion {
    /// The faults of the classes in the options.
    #[default]
    Faults,
    Strategy(Strategy),
}

impl Criterion {
    /// Returns every strategy except `none`.
    pub fn list_strategies() -> impl Iterator<Item = Strategy> {
        Strategy::ALL.into_iter().filter(|&strategy| strategy != Strategy::None)
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Criterion::Faults => out.write_str("faults"),
            Criterion::Strategy(strategy) => strategy.fmt(out),
        }
    }
}
