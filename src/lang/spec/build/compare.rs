//! Desugaring of comparisons, comparison chains and `in` into binary nodes.

use super::builder::SpecBuilder;
use crate::base::source::{Diagnostic, Span, find_closest_match};
use crate::lang::spec::{MemberId, NodeId, Op, Relation, Type, Value};
use crate::lang::syntax::{Expr, Operator, Set};

impl<'a> SpecBuilder<'a> {
    pub fn lower_comparison_chain(&mut self, first: &Expr<'a>, rest: &[(Operator, Expr<'a>)]) -> Option<NodeId> {
        let (mut left, mut chain) = (self.lower_expression(first), ConditionChain::with_connective(Op::And));
        for (index, (operator, right)) in rest.iter().enumerate() {
            let start = self.get_next_node_id();
            let right = self.lower_expression(right);
            let comparison =
                left.zip(right).and_then(|(left, right)| self.add_comparison(parse_relation(operator), left, right));
            chain.add_condition(self, comparison);
            left = right.filter(|_| index + 1 < rest.len()).and_then(|right| self.copy_tree(start, right));
        }
        chain.root?
    }

    /// Lowers `element in set`. The nodes `first..=element` must be the element's tree and the last in the arena.
    pub fn lower_membership(&mut self, first: NodeId, element: NodeId, set: &Set<'a>, span: Span) -> Option<NodeId> {
        let connective = match set {
            Set::Listed(_) => Op::Or,
            Set::Range { .. } => self.check_type(element, &Type::REAL).map(|_| Op::And)?,
        };
        let (mut chain, mut values) = (ConditionChain::with_connective(connective), Vec::new());
        for (index, (relation, operand)) in list_set_comparisons(set).into_iter().enumerate() {
            let left = if index == 0 { element } else { self.copy_tree(first, element)? };
            let right = self.lower_expression(operand);
            values.extend(right.and_then(|right| self.get_attributes(right).constant.as_ref()?.number().cloned()));
            let comparison = right.and_then(|right| self.add_comparison(relation, left, right));
            chain.add_condition(self, comparison);
        }
        if let (Set::Range { low: Some((_, includes_low)), high: Some((_, includes_high)) }, [low, high]) =
            (set, &values[..])
            && (low > high || low == high && !(*includes_low && *includes_high))
        {
            return self.fail_with_error(build_empty_range_error(low > high, span));
        }
        chain.root.unwrap_or_else(|| {
            self.truncate_nodes(first);
            self.add_node(Op::Literal(Value::Bool(true)), &[], span)
        })
    }

    fn add_comparison(&mut self, relation: Relation, left: NodeId, right: NodeId) -> Option<NodeId> {
        let (left_type, right_type) = (self.spec[left].ty.clone(), self.spec[right].ty.clone());
        if !matches!(relation, Relation::Equal | Relation::NotEqual) {
            self.check_type(left, &Type::REAL)?;
            self.check_type(right, &Type::REAL)?;
        } else if !left_type.is_compatible_with(&right_type) {
            let (left_span, right_span) = (self.spec[left].span, self.spec[right].span);
            let message =
                format!("cannot compare {} with {}", left_type.get_description(), right_type.get_description());
            let error = Diagnostic { labels: Vec::new(), ..Diagnostic::new_error(message, left_span) };
            let error = error
                .with_label(right_span, right_type.get_description())
                .with_label(left_span, left_type.get_description());
            let right_text = self.spec.sources.get_slice(right_span);
            let is_shadowed = left_type.is_enum() && self.is_member(right_text);
            let help = is_shadowed.then(|| format!("for the member of that name, write `\"{right_text}\"`"));
            return self.fail_with_error(Diagnostic { help, ..error });
        } else if left_type.is_enum() {
            self.check_member_overlap(left, right)?;
        }
        self.add_binary_node(Op::Compare(relation), left, right)
    }

    /// Reports an error unless `left` and `right` can be equal, or belong to one enumeration and the non-literal side
    /// is not a variable.
    fn check_member_overlap(&mut self, left: NodeId, right: NodeId) -> Option<()> {
        let is_literal = |node: NodeId| matches!(self.spec[node].op, Op::Literal(_));
        let (subject, object) = if is_literal(left) { (right, left) } else { (left, right) };
        let (Some(subject_members), Some(object_members)) =
            (self.get_attributes(subject).members.clone(), self.get_attributes(object).members.clone())
        else {
            return Some(());
        };
        let contains = |set: &[MemberId], member: &MemberId| set.binary_search(member).is_ok();
        let share_enumeration = || {
            let contains_all = |set: &Vec<MemberId>| {
                subject_members.iter().chain(&*object_members).all(|member| contains(set, member))
            };
            !matches!(self.spec[subject].op, Op::Variable(_)) && self.enumerations.iter().any(contains_all)
        };
        if object_members.iter().any(|member| contains(&subject_members, member)) || share_enumeration() {
            return Some(());
        }
        let subject = self.quote_source(self.spec[subject].span);
        self.report_impossible_member(&subject, &subject_members, object)
    }

    /// Reports that `object` is not among `possible_members`, the values that `subject` can have.
    pub fn report_impossible_member<T>(
        &mut self,
        subject: &str,
        possible_members: &[MemberId],
        object: NodeId,
    ) -> Option<T> {
        const MAX_LISTED_MEMBERS: usize = 8;
        let (span, source_text) = (self.spec[object].span, self.spec.sources.get_slice(self.spec[object].span));
        if !self.can_report_error() || self.unparsed_tokens.contains(source_text.trim_matches('"')) {
            return None;
        }
        let names = possible_members.iter().map(|member| self.spec.members[member.index()].as_str());
        let help = match find_closest_match(source_text.trim_matches('"'), names) {
            Some(closest) => format!("did you mean `{}`?", self.format_member(self.members[closest])),
            None => {
                let listed: Vec<String> = possible_members
                    .iter()
                    .take(MAX_LISTED_MEMBERS)
                    .map(|&member| self.format_member(member))
                    .collect();
                format!(
                    "it is one of {{{}{}}}",
                    listed.join(", "),
                    if possible_members.len() > MAX_LISTED_MEMBERS { ", …" } else { "" }
                )
            }
        };
        self.fail_with_error(
            Diagnostic::new_error(format!("{subject} is never {}", self.quote_source(span)), span).with_help(help),
        )
    }
}

/// An accumulator that joins conditions left-associatively with `connective`.
struct ConditionChain {
    connective: Op,
    /// `None` before the first condition, and `Some(None)` after an error.
    root: Option<Option<NodeId>>,
}

impl ConditionChain {
    fn with_connective(connective: Op) -> ConditionChain {
        ConditionChain { connective, root: None }
    }

    fn add_condition(&mut self, builder: &mut SpecBuilder<'_>, condition: Option<NodeId>) {
        self.root = Some(match self.root {
            None => condition,
            Some(left) => left
                .zip(condition)
                .and_then(|(left, condition)| builder.add_binary_node(self.connective.clone(), left, condition)),
        });
    }
}

/// Returns the relation and the right operand of each comparison that `in set` desugars to.
pub fn list_set_comparisons<'s, 'a>(set: &'s Set<'a>) -> Vec<(Relation, &'s Expr<'a>)> {
    match set {
        Set::Listed(members) => members.iter().map(|member| (Relation::Equal, member)).collect(),
        Set::Range { low, high } => {
            let bounds =
                [(low, Relation::GreaterOrEqual, Relation::Greater), (high, Relation::LessOrEqual, Relation::Less)];
            let comparisons = bounds.into_iter().filter_map(|(bound, closed, open)| {
                bound.as_ref().map(|(bound, is_inclusive)| (if *is_inclusive { closed } else { open }, bound))
            });
            comparisons.collect()
        }
    }
}

pub fn build_empty_range_error(is_reversed: bool, span: Span) -> Diagnostic {
    let help = if is_reversed { "the lower bound comes first" } else { "a parenthesis excludes its bound" };
    Diagnostic::new_error("this range is empty", span).with_help(help)
}

pub fn parse_relation(operator: Operator) -> Relation {
    Relation::ALL.into_iter().find(|relation| relation.get_symbol() == operator).unwrap_or(Relation::Equal)
}
