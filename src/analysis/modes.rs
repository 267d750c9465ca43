//! Finds unreachable modes: enum members and Boolean values that a state variable never has.

use super::checker::Checker;
use super::finding::Kind;
use super::query::{Query, get_name_span};
use crate::engine::smtlib::Formula;
use crate::lang::spec::{Expression, Op, Relation, Type, Value};

impl Checker<'_, '_> {
    /// A mode is reachable if it is the initial value or a value of `next`, even if no valid step follows.
    pub fn find_unreachable_modes(&mut self) {
        let (spec, mut queries) = (self.spec, Vec::new());
        for ((state, _, next), initial) in spec.list_state_variables().zip(spec.initial_state()) {
            let (ty, root) = (&spec[state].ty, spec[next].root);
            let modes = match ty.ty {
                Type::Bool => vec![Value::Bool(false), Value::Bool(true)],
                _ => ty.get_members().iter().copied().map(Value::Member).collect(),
            };
            queries.extend(modes.into_iter().filter(|mode| *mode != initial).map(|mode| {
                let is_next_mode =
                    Expression::new_binary(Op::Compare(Relation::Equal), root, Expression::from_literal(mode.clone()));
                Query {
                    mode: Some((state, mode)),
                    ..Query::new(Kind::UnreachableMode, root, Formula::Holds(is_next_mode))
                }
            }));
        }
        for (query, _) in self.filter_unsatisfiable(queries) {
            let mut finding = query.to_finding(spec, query.describe_property(spec));
            finding.labels.push((get_name_span(spec, query.node), "never has that value".to_owned()));
            self.report_finding(finding);
        }
    }
}
