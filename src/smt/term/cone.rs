//! Traversal of the transitive fan-in of terms.

use super::literal::{Lit, TermId, Var};
use super::store::TermStore;

/// The transitive fan-in (cone of influence) of a set of roots. Its buffers are reused, so the cost of a traversal is
/// proportional to the size of the cone.
#[derive(Debug, Clone, Default)]
pub struct Cone {
    is_member: Vec<bool>,
    members: Vec<TermId>,
}

impl Cone {
    pub fn clear(&mut self) {
        for id in self.members.drain(..) {
            self.is_member[id.index()] = false;
        }
    }

    /// Adds the cone of `roots`, and returns the newly added terms in unspecified order.
    pub fn extend(&mut self, terms: &TermStore, roots: impl IntoIterator<Item = TermId>) -> &[TermId] {
        if self.is_member.len() < terms.count_terms() {
            self.is_member.resize(terms.count_terms(), false);
        }
        let start = self.members.len();
        let mut insert = |members: &mut Vec<TermId>, id: TermId| {
            if !std::mem::replace(&mut self.is_member[id.index()], true) {
                members.push(id);
            }
        };
        roots.into_iter().for_each(|root| insert(&mut self.members, root));
        let mut cursor = start;
        while let Some(&id) = self.members.get(cursor) {
            terms[id].for_each_operand(|operand| insert(&mut self.members, operand));
            cursor += 1;
        }
        &self.members[start..]
    }

    pub fn members(&self) -> &[TermId] {
        &self.members
    }

    /// Replaces the cone with that of `lits`, and returns its size.
    pub fn count_terms(&mut self, terms: &TermStore, lits: &[Lit]) -> usize {
        self.clear();
        self.extend(terms, lits.iter().map(|lit| lit.get_term())).len()
    }

    /// Replaces the cone with that of `lit`, and returns its variables.
    pub fn list_support(&mut self, terms: &TermStore, lit: Lit) -> Vec<Var> {
        self.clear();
        self.extend(terms, [lit.get_term()]).iter().filter_map(|&id| terms[id].as_var()).collect()
    }
}
