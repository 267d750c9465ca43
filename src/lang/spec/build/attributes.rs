//! The static attributes of a node: constant value, variable dependence, possible enum members and degree.

use std::rc::Rc;

use crate::lang::spec::{MemberId, Value, Variable, VariableId};

#[derive(Debug, Clone, Default)]
pub struct NodeAttributes {
    /// The node's value, if it depends on no variable.
    pub constant: Option<Value>,
    /// A variable on which the node depends; an observed variable if there is one.
    pub variable: Option<VariableId>,
    /// The sorted enum members that the node can evaluate to, if known.
    pub members: Option<Rc<[MemberId]>>,
    /// The polynomial degree, which `MAX_DEGREE` limits.
    pub degree: u32,
}

impl NodeAttributes {
    pub fn from_variable(id: VariableId, variable: &Variable) -> NodeAttributes {
        let mut members = variable.ty.get_members().to_vec();
        members.sort_unstable();
        let members = (variable.ty.is_enum()).then(|| members.into());
        NodeAttributes { constant: None, variable: Some(id), members, degree: 1 }
    }
}
