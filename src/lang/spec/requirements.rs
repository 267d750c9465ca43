//! Traceability from definitions to requirement IDs.

use super::model::{DefinitionKind, Spec};
use crate::lang::operator::Op;

impl Spec {
    /// Returns the requirement IDs of each definition: its own, or if it has none, those inherited from its users.
    /// Constants, effects and outputs never inherit.
    pub(crate) fn list_requirement_ids(&self) -> Vec<Vec<&str>> {
        let mut inherited: Vec<Vec<&str>> = vec![Vec::new(); self.definitions.len()];
        for (index, definition) in self.definitions.iter().enumerate().rev() {
            let mut ids = std::mem::take(&mut inherited[index]);
            if !definition.label.requirements.is_empty()
                || matches!(definition.kind, DefinitionKind::Const | DefinitionKind::Effect | DefinitionKind::Output)
            {
                ids = definition.label.requirements.iter().map(String::as_str).collect();
            }
            ids.sort_unstable();
            ids.dedup();
            for node in definition.list_nodes() {
                if let Op::Ref(referenced) = self[node].op {
                    inherited[referenced.index()].extend(&ids);
                }
            }
            inherited[index] = ids;
        }
        inherited
    }
}
