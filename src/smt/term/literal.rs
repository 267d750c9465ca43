//! The IDs of terms and variables, and literals.

use std::ops::Not;

use crate::base::arena::index_type;

index_type!(pub TermId);

index_type!(
    /// A solver variable. A Boolean variable has the value 0 or 1.
    pub Var
);

/// A Boolean term or its negation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lit(u32);

impl Lit {
    pub const TRUE: Lit = Lit(0);
    pub const FALSE: Lit = Lit(1);

    #[inline]
    pub fn from_term(term: TermId) -> Lit {
        Lit((term.index() as u32) << 1)
    }

    #[inline]
    pub fn get_term(self) -> TermId {
        TermId::new((self.0 >> 1) as usize)
    }

    #[inline]
    pub fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    /// Returns the literal if `polarity` is true, and otherwise its negation.
    #[inline]
    pub fn with_polarity(self, polarity: bool) -> Lit {
        Lit(self.0 ^ u32::from(!polarity))
    }

    /// Returns a dense index for tables with one entry per literal: twice the term's index, plus 1 if negated.
    #[inline]
    pub fn to_index(self) -> usize {
        self.0 as usize
    }
}

impl Not for Lit {
    type Output = Lit;

    #[inline]
    fn not(self) -> Lit {
        self.with_polarity(false)
    }
}
