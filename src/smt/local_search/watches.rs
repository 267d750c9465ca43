//! Watch lists: for each variable, the constraints that a change of its value could violate.

use rustc_hash::FxHashSet;

use super::config::MAX_SCANNED_WATCHES;
use crate::smt::term::{Lit, Var};

/// Invariant: no list contains a duplicate. Each assignment rechecks an entire list, so duplicates would multiply.
#[derive(Debug, Clone, Default)]
pub(super) struct Watches {
    lists: Vec<Vec<Lit>>,
    overflow: FxHashSet<(Var, Lit)>,
}

impl Watches {
    pub fn resize_lists(&mut self, var_count: usize) {
        self.lists.resize(var_count, Vec::new());
    }

    pub fn get_list(&self, var: Var) -> &[Lit] {
        &self.lists[var.index()]
    }

    /// Returns `false` if `constraint` is already in the list of `var`.
    #[inline]
    pub fn add_watch(&mut self, var: Var, constraint: Lit) -> bool {
        let list = &mut self.lists[var.index()];
        let is_new = !list[..list.len().min(MAX_SCANNED_WATCHES)].contains(&constraint)
            && (list.len() < MAX_SCANNED_WATCHES || self.overflow.insert((var, constraint)));
        if is_new {
            list.push(constraint);
        }
        is_new
    }

    #[inline]
    pub fn remove_last_watch(&mut self, var: Var) {
        let list = &mut self.lists[var.index()];
        if let Some(constraint) = list.pop().filter(|_| list.len() >= MAX_SCANNED_WATCHES) {
            self.overflow.remove(&(var, constraint));
        }
    }
}
