//! The operator table. The parser, the type checker, the printer and the fault model all read it.

use std::sync::LazyLock;

use super::semantics::Op;
use crate::base::relation::Relation;

/// Precedence levels, from lowest to highest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Conditional,
    Implies,
    Or,
    Xor,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Atom,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    /// A name or a literal.
    Leaf,
    Prefix(Precedence),
    Infix(Precedence),
    Function,
    /// `if` and `cases`, which have dedicated grammar rules.
    Keyword(Precedence),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operands {
    None,
    Bools,
    Numbers,
    /// Two values of compatible types.
    Comparable,
    /// A condition, and two values of compatible types.
    Branches,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ResultType {
    /// The type of the literal, variable or definition.
    Declared,
    Bool,
    Int,
    Real,
    /// `Real` if any operand or branch is a real; otherwise the type of the first.
    Widest,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RoundingMode {
    Floor,
    Ceiling,
    /// Rounds to nearest, with ties away from zero, as `round` does.
    HalfUp,
    /// Rounds to nearest, with ties toward negative infinity.
    HalfFloor,
    /// To the nearest, with ties toward positive infinity.
    HalfCeiling,
}

/// A mutation operator that applies to an `Op`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum OperatorMutation {
    Replace(Op),
    /// Replaces the unary operation with its operand.
    Unwrap,
    Round(RoundingMode),
    /// Like `Replace`, by an operator that agrees on most inputs or is no core fault.
    Confuse(Op),
    /// Only the operand at this index is left.
    Keep(usize),
}

#[derive(Debug, Clone, Copy)]
pub struct OperatorInfo {
    pub spelling: &'static str,
    pub notation: Notation,
    pub operands: Operands,
    pub result: ResultType,
    pub mutations: &'static [OperatorMutation],
}

/// The operators that the parser looks up by their spelling.
static PARSEABLE_OPERATORS: LazyLock<Vec<Op>> = LazyLock::new(|| {
    use Op::*;
    let infix = [And, Or, Xor, Implies, Add, Subtract, Multiply, Divide, Percent, FloorDivide, Mod, Quot, Rem];
    let functions = [Abs, Min, Max, Floor, Ceil, Round(0), Count];
    infix.into_iter().chain(Relation::ALL.map(Compare)).chain(functions).collect()
});

impl Op {
    #[rustfmt::skip]
    pub fn get_info(&self) -> OperatorInfo {
        use Notation::{Function, Infix, Keyword, Leaf, Prefix};
        use Operands::{Bools, Branches, Comparable, Numbers};
        use OperatorMutation::{Confuse, Keep, Replace, Round, Unwrap};
        use Precedence as P;
        use ResultType::{Bool, Declared, Int, Real, Widest};
        use RoundingMode::{Ceiling, Floor, HalfFloor, HalfUp};
        let (spelling, notation, operands, result, mutations): (_, _, _, _, &'static [_]) = match self {
            Op::Literal(_) | Op::Variable(_) | Op::Ref(_) => ("", Leaf, Operands::None, Declared, &[]),
            Op::Gap         => ("end",     Keyword(P::Atom),        Operands::None, Bool, &[]),
            Op::If          => ("if",      Keyword(P::Conditional), Branches, Widest, &[]),
            Op::Rule { .. } => ("when",    Keyword(P::Atom),        Branches, Widest, &[]),
            Op::Implies     => ("implies", Infix(P::Implies),       Bools,    Bool,   &[]),
            Op::Or          => ("or",      Infix(P::Or),            Bools,    Bool,   &[Replace(Op::And), Confuse(Op::Xor)]),
            Op::Xor         => ("xor",     Infix(P::Xor),           Bools,    Bool,   &[Replace(Op::Or)]),
            Op::And         => ("and",     Infix(P::And),           Bools,    Bool,   &[Replace(Op::Or)]),
            Op::Not         => ("not",     Prefix(P::Not),          Bools,    Bool,   &[]),
            Op::Compare(relation) => (relation.get_symbol(), Infix(P::Comparison), Comparable, Bool, &[]),
            Op::Add         => ("+",       Infix(P::Sum),           Numbers,  Widest, &[Replace(Op::Subtract), Keep(0), Keep(1)]),
            Op::Subtract    => ("-",       Infix(P::Sum),           Numbers,  Widest, &[Replace(Op::Add), Keep(0), Keep(1)]),
            Op::Multiply    => ("*",       Infix(P::Product),       Numbers,  Widest, &[Replace(Op::Add), Keep(0), Keep(1)]),
            Op::Divide      => ("/",       Infix(P::Product),       Numbers,  Real,   &[Keep(0), Keep(1), Confuse(Op::Multiply)]),
            Op::FloorDivide => ("div",     Infix(P::Product),       Numbers,  Int,    &[Confuse(Op::Quot)]),
            Op::Quot        => ("quot",    Infix(P::Product),       Numbers,  Int,    &[Confuse(Op::FloorDivide)]),
            Op::Mod         => ("mod",     Infix(P::Product),       Numbers,  Widest, &[Confuse(Op::Rem)]),
            Op::Rem         => ("rem",     Infix(P::Product),       Numbers,  Widest, &[Confuse(Op::Mod)]),
            Op::Percent     => ("%",       Infix(P::Product),       Numbers,  Widest, &[]),
            Op::Negate    => ("-",       Prefix(P::Atom),         Numbers,  Widest, &[Keep(0)]),
            Op::Abs         => ("abs",     Function,                Numbers,  Widest, &[Unwrap]),
            Op::Min         => ("min",     Function,                Numbers,  Widest, &[Replace(Op::Max)]),
            Op::Max         => ("max",     Function,                Numbers,  Widest, &[Replace(Op::Min)]),
            Op::Floor       => ("floor",   Function,                Numbers,  Int,    &[Round(Ceiling), Round(HalfUp), Unwrap]),
            Op::Ceil        => ("ceil",    Function,                Numbers,  Int,    &[Round(Floor), Round(HalfUp), Unwrap]),
            Op::Round(places) => ("round", Function, Numbers, if *places > 0 { Widest } else { Int },
                                  &[Round(HalfFloor), Round(Floor), Round(Ceiling), Unwrap]),
            Op::Count       => ("count",   Function,                Bools,    Int,    &[]),
        };
        OperatorInfo { spelling, notation, operands, result, mutations }
    }

    /// Returns the operator's token, or an empty string for a name or a literal.
    pub fn get_spelling(&self) -> &'static str {
        self.get_info().spelling
    }

    pub fn get_precedence(&self) -> Precedence {
        match self.get_info().notation {
            Notation::Leaf | Notation::Function => Precedence::Atom,
            Notation::Prefix(precedence) | Notation::Infix(precedence) | Notation::Keyword(precedence) => precedence,
        }
    }

    /// Returns the operators that are written in `notation`.
    pub fn list_by_notation(notation: Notation) -> impl Iterator<Item = &'static Op> + Clone {
        PARSEABLE_OPERATORS.iter().filter(move |op| op.get_info().notation == notation)
    }

    /// Returns the infix operator or the function whose token is `spelling`.
    pub fn find_by_spelling(spelling: &str) -> Option<&'static Op> {
        PARSEABLE_OPERATORS.iter().find(|op| op.get_spelling() == spelling)
    }
}

impl Precedence {
    /// Returns the next higher level: the minimum for an unparenthesized operand on a non-associating side.
    pub fn get_next_higher(self) -> Precedence {
        match self {
            Precedence::Conditional => Precedence::Implies,
            Precedence::Implies => Precedence::Or,
            Precedence::Or => Precedence::Xor,
            Precedence::Xor => Precedence::And,
            Precedence::And => Precedence::Not,
            Precedence::Not => Precedence::Comparison,
            Precedence::Comparison => Precedence::Sum,
            Precedence::Sum => Precedence::Product,
            Precedence::Product | Precedence::Atom => Precedence::Atom,
        }
    }

    /// Returns the spellings of the infix operators of this precedence.
    pub fn list_spellings(self) -> &'static [&'static str] {
        static SPELLINGS: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
            let levels = std::iter::successors(Some(Precedence::Conditional), |level| Some(level.get_next_higher()));
            let list_for_level = |level| Op::list_by_notation(Notation::Infix(level)).map(Op::get_spelling).collect();
            levels.take(Precedence::Atom as usize + 1).map(list_for_level).collect()
        });
        &SPELLINGS[self as usize]
    }
}
