//! Coverage gaps, which `run` and the exports report.

/// The reason why a suite is incomplete.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CoverageGap {
    pub kind: GapKind,
    pub message: String,
    /// The goals that are missed or undecided.
    pub goals: Vec<String>,
    /// Whether the user has allowed the gap, so that it causes no failure.
    pub is_allowed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GapKind {
    Missed,
    Undecided,
}

impl GapKind {
    pub fn get_name(self) -> &'static str {
        match self {
            GapKind::Missed => "missed",
            GapKind::Undecided => "undecided",
        }
    }
}

impl CoverageGap {
    pub fn new(kind: GapKind, cause: String) -> CoverageGap {
        CoverageGap { kind, message: format!("the suite is incomplete: {cause}"), goals: Vec::new(), is_allowed: false }
    }
}
