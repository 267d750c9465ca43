//! Actions, and finite or cofinite sets of actions.

use std::collections::BTreeSet;

use crate::base::arena::index_type;

index_type!(pub ActionId);

impl ActionId {
    /// The silent action, `tau`.
    pub const SILENT: ActionId = ActionId::new(0);
}

#[derive(Debug, Clone)]
pub struct Action {
    pub name: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct ActionSet {
    pub has_silent: bool,
    /// Whether the visible actions in the set are the complement of `listed`.
    is_inverted: bool,
    pub(super) listed: BTreeSet<ActionId>,
}

impl ActionSet {
    pub fn from_action(action: ActionId) -> ActionSet {
        let silent = action == ActionId::SILENT;
        ActionSet { has_silent: silent, is_inverted: false, listed: (!silent).then_some(action).into_iter().collect() }
    }

    /// Returns the visible actions that are not in this set.
    pub fn complement(self) -> ActionSet {
        ActionSet { has_silent: false, is_inverted: !self.is_inverted, ..self }
    }

    pub fn union(mut self, other: ActionSet) -> ActionSet {
        match (self.is_inverted, other.is_inverted) {
            (false, false) => self.listed.extend(other.listed),
            (true, false) => other.listed.iter().for_each(|action| _ = self.listed.remove(action)),
            (true, true) => self.listed.retain(|action| other.listed.contains(action)),
            (false, true) => return other.union(self),
        }
        self.has_silent |= other.has_silent;
        self
    }

    #[inline]
    pub fn contains(&self, action: ActionId) -> bool {
        if action == ActionId::SILENT { self.has_silent } else { self.listed.contains(&action) != self.is_inverted }
    }
}
