//! Type queries that need the spec's definitions or member names.

use std::sync::Arc;

use super::model::Spec;
use super::types::{DeclaredType, Type};
use crate::lang::operator::{DefinitionId, MemberId};

impl Spec {
    /// Returns the declared type of `result`, or else its inferred type. An inferred enum has all the spec's members.
    pub(crate) fn get_result_type(&self, result: DefinitionId) -> DeclaredType {
        let definition = &self[result];
        definition.declared_type.clone().unwrap_or_else(|| {
            let ty = match &self[definition.root].ty {
                Type::Enum(_) => Type::Enum(Some(Arc::new((0..self.members.len()).map(MemberId::new).collect()))),
                ty @ (Type::Bool | Type::Int(_) | Type::Real(_)) => ty.clone(),
            };
            DeclaredType { ty, nominal: None, unit: None, span: definition.span }
        })
    }

    /// Yields the names of the members of `ty` in declaration order; none if `ty` is not an enum.
    pub(crate) fn iter_member_names<'a>(&'a self, ty: &'a Type) -> impl Iterator<Item = &'a str> + Clone {
        ty.get_members().iter().map(|member| self.members[member.index()].as_str())
    }
}
