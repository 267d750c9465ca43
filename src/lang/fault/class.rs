//! Fault classes, and sets of them.

use std::fmt;
use std::str::FromStr;

/// A kind of small change to a spec; `docs/guarantee.md` defines each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum FaultClass {
    /// `and` and `or` are swapped, or `or` replaces `xor`.
    Operator,
    /// A Boolean subexpression is negated.
    Negation,
    /// A Boolean subexpression is stuck at true or at false.
    Missing,
    /// Parentheses group the operands differently.
    Parentheses,
    /// A numeric comparison has another relational operator.
    Relation,
    /// A threshold is one step higher or lower.
    Boundary,
    /// An arithmetic operator is replaced, or `abs` is omitted.
    Arithmetic,
    /// A numeric literal is off by one in its last decimal place.
    Constant,
    /// `round`, `floor` or `ceil` is left out, or goes another way.
    Rounding,
    /// A branch of `next` keeps the old value.
    Stale,
    /// Another condition of the same definition replaces a condition.
    Variable,
    /// Another condition of the same definition, or its negation, is added with `and` or `or`.
    Extra,
    /// `xor` replaces `or`.
    Xor,
    /// A test of an enum accepts one more member.
    Member,
    /// `min`, `max`, `abs`, a rounding or a division lacks a piece, misplaces a breakpoint, or treats ties
    /// or signs otherwise.
    Piece,
    /// A numeric operand is dropped, hard-coded, or another input.
    Operand,
    /// An input is misread at an end of its range, or at zero.
    Range,
    /// A fault of a named expression affects one of its uses only.
    Use,
    /// A fault takes effect only in one mode, in one piece, or under one value of another condition.
    Context,
}

impl FaultClass {
    /// Every class, in declaration order.
    pub const ALL: [FaultClass; 19] = [
        FaultClass::Operator,
        FaultClass::Negation,
        FaultClass::Missing,
        FaultClass::Parentheses,
        FaultClass::Relation,
        FaultClass::Boundary,
        FaultClass::Arithmetic,
        FaultClass::Constant,
        FaultClass::Rounding,
        FaultClass::Stale,
        FaultClass::Variable,
        FaultClass::Extra,
        FaultClass::Xor,
        FaultClass::Member,
        FaultClass::Piece,
        FaultClass::Operand,
        FaultClass::Range,
        FaultClass::Use,
        FaultClass::Context,
    ];

    /// Returns the name that `--faults` takes.
    pub fn name(self) -> &'static str {
        match self {
            FaultClass::Operator => "operator",
            FaultClass::Negation => "negation",
            FaultClass::Missing => "missing",
            FaultClass::Parentheses => "parentheses",
            FaultClass::Relation => "relation",
            FaultClass::Boundary => "boundary",
            FaultClass::Arithmetic => "arithmetic",
            FaultClass::Constant => "constant",
            FaultClass::Rounding => "rounding",
            FaultClass::Stale => "stale",
            FaultClass::Variable => "variable",
            FaultClass::Extra => "extra",
            FaultClass::Xor => "xor",
            FaultClass::Member => "member",
            FaultClass::Piece => "piece",
            FaultClass::Operand => "operand",
            FaultClass::Range => "range",
            FaultClass::Use => "use",
            FaultClass::Context => "context",
        }
    }
}

/// A set of fault classes, written `default`, `core`, `all`, `none` or `CLASS,…`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FaultClasses(u32);

impl FaultClasses {
    /// The empty set.
    pub const NONE: FaultClasses = FaultClasses(0);
    /// All but `variable` and `extra`, whose number grows with the square of a definition's size.
    pub const DEFAULT: FaultClasses =
        FaultClasses(FaultClasses::ALL.0 & !(1 << FaultClass::Variable as u32 | 1 << FaultClass::Extra as u32));
    /// The classes that change the spec's own text at one node: `operator` to `stale`.
    pub const CORE: FaultClasses = FaultClasses((1 << FaultClass::Variable as u32) - 1);
    /// Every class.
    pub const ALL: FaultClasses = FaultClasses((1 << FaultClass::ALL.len()) - 1);
    const NAMED: [(&str, FaultClasses); 4] = [
        ("default", FaultClasses::DEFAULT),
        ("core", FaultClasses::CORE),
        ("all", FaultClasses::ALL),
        ("none", FaultClasses::NONE),
    ];

    /// Returns whether `class` is in the set.
    pub fn contains(self, class: FaultClass) -> bool {
        self.0 >> class as u32 & 1 == 1
    }

    /// Returns the set with `class` added.
    pub fn with(self, class: FaultClass) -> FaultClasses {
        FaultClasses(self.0 | 1 << class as u32)
    }

    /// Returns the set as a list in which only `core` stands for several classes, so that every release reads it alike.
    pub(crate) fn format_list(self) -> String {
        let has_core = self.0 & FaultClasses::CORE.0 == FaultClasses::CORE.0;
        let others = self.iter().filter(|&class| !(has_core && FaultClasses::CORE.contains(class)));
        let names: Vec<&str> = has_core.then_some("core").into_iter().chain(others.map(FaultClass::name)).collect();
        if names.is_empty() { "none".to_owned() } else { names.join(",") }
    }

    /// Iterates over the classes in declaration order.
    pub fn iter(self) -> impl Iterator<Item = FaultClass> {
        FaultClass::ALL.into_iter().filter(move |&class| self.contains(class))
    }
}

impl FromStr for FaultClasses {
    type Err = String;

    fn from_str(text: &str) -> Result<FaultClasses, String> {
        text.split(',').map(str::trim).try_fold(FaultClasses::NONE, |classes, word| {
            if let Some((_, named)) = FaultClasses::NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) {
                return Ok(FaultClasses(classes.0 | named.0));
            }
            let class = FaultClass::ALL.into_iter().find(|class| class.name().eq_ignore_ascii_case(word));
            class.map(|class| classes.with(class)).ok_or_else(|| {
                let names = FaultClass::ALL.map(FaultClass::name).join(", ");
                format!("`{word}` is no fault class; use default, core, all, none, or some of: {names}")
            })
        })
    }
}

impl fmt::Display for FaultClasses {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match FaultClasses::NAMED.iter().find(|(_, named)| named == self) {
            Some((name, _)) => out.write_str(name),
            None => out.write_str(&self.format_list()),
        }
    }
}
