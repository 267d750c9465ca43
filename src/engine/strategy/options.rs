//! The strategies, their parameters and their error type.

use std::fmt;

use super::assertions::TestSteps;
use super::mcdc::McdcForm;
use crate::base::number::Number;

/// The criterion that selects the combinations of causes that a suite must cover, in addition to its faults.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// BOR where parts are independent, MI where they share inputs
    #[default]
    BorMi,
    /// BOR as published: each occurrence of a cause is treated as independent
    Bor,
    /// Meaningful impact, on a sum of products of the distinct causes
    Mi,
    /// BOR with <, = and > for each comparison
    Bro,
    /// BRO with the two sides of each comparison within --epsilon of each other
    Bre,
    /// Unique-cause MC/DC: for each cause, two tests that differ in it alone and in the decision
    Mcdc,
    /// Masking MC/DC: other causes may differ too, where they are masked
    MaskingMcdc,
    /// Elmendorf's method: every combination for each outcome, except `or` with both operands true
    Elmendorf,
    /// Each feasible combination of outcomes of the operators, or of --nodes
    Partition,
    /// Decision coverage: each decision true and false
    Branch,
    /// Each Boolean node true and false
    CompleteBranch,
    /// <, = and > for each comparison, whether or not it is observable
    Relational,
    /// Every combination of the causes of each decision
    Exhaustive,
    /// No constraints: only the fault-detection goals
    None,
}

impl Strategy {
    pub(crate) const ALL: [Strategy; 14] = [
        Strategy::BorMi,
        Strategy::Bor,
        Strategy::Mi,
        Strategy::Bro,
        Strategy::Bre,
        Strategy::Mcdc,
        Strategy::MaskingMcdc,
        Strategy::Elmendorf,
        Strategy::Partition,
        Strategy::Branch,
        Strategy::CompleteBranch,
        Strategy::Relational,
        Strategy::Exhaustive,
        Strategy::None,
    ];

    /// Returns the name that `--strategy` takes and that suites record.
    pub(crate) fn get_name(self) -> &'static str {
        match self {
            Strategy::BorMi => "bor-mi",
            Strategy::Bor => "bor",
            Strategy::Mi => "mi",
            Strategy::Bro => "bro",
            Strategy::Bre => "bre",
            Strategy::Mcdc => "mcdc",
            Strategy::MaskingMcdc => "masking-mcdc",
            Strategy::Elmendorf => "elmendorf",
            Strategy::Partition => "partition",
            Strategy::Branch => "branch",
            Strategy::CompleteBranch => "complete-branch",
            Strategy::Relational => "relational",
            Strategy::Exhaustive => "exhaustive",
            Strategy::None => "none",
        }
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.get_name())
    }
}

/// The parameters of the strategies that take any.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Parameters {
    /// For BRE: the maximum distance between the two sides of a comparison. Defaults to each comparison's step.
    pub epsilon: Option<Number>,
    /// For partitioning: names of Boolean inputs and definitions. If empty, each decision's operators are used.
    pub nodes: Vec<String>,
}

/// The options that select among the valid plans of a strategy.
#[derive(Debug, Clone, Copy)]
pub struct PlanningOptions<'a> {
    pub parameters: &'a Parameters,
    /// Whether to search for the minimum number of constraints.
    pub minimize: bool,
    /// Existing tests. BOR, BRO, BRE and MC/DC prefer the constraints that these already satisfy.
    pub seed_tests: &'a [TestSteps<'a>],
}

/// A strategy exceeds a size limit, or its parameters are invalid.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct LimitError(pub(crate) String);

impl Strategy {
    /// Returns `None` unless the strategy is a form of MC/DC.
    pub(crate) fn get_mcdc_form(self) -> Option<McdcForm> {
        match self {
            Strategy::Mcdc => Some(McdcForm::UniqueCause),
            Strategy::MaskingMcdc => Some(McdcForm::Masking),
            _ => None,
        }
    }

    /// Returns whether the strategy is BOR, BRO or BRE.
    pub(crate) fn is_bor_family(self) -> bool {
        matches!(self, Strategy::Bor | Strategy::Bro | Strategy::Bre)
    }
}
