//! A satisfiability query about one node of a spec, with the text and span of its finding.

use super::finding::{Finding, Kind};
use crate::base::source::Span;
use crate::engine::smtlib::Formula;
use crate::lang::spec::{Expression, NodeId, Op, Spec, Value, VariableId};

/// Asks whether some step satisfies `formula`.
#[derive(Debug, Clone)]
pub(super) struct Query {
    pub kind: Kind,
    pub node: NodeId,
    /// For a constant effect or cause: the truth value that `formula` requires.
    pub truth: bool,
    /// For an unreachable mode: the state variable, and the value that `formula` requires.
    pub mode: Option<(VariableId, Value)>,
    pub formula: Formula,
}

impl Query {
    pub fn new(kind: Kind, node: NodeId, formula: Formula) -> Query {
        Query { kind, node, truth: true, mode: None, formula }
    }

    /// Returns the queries for `node` being true and for `node` being false.
    pub fn for_both_polarities(kind: Kind, node: NodeId) -> [Query; 2] {
        [true, false].map(|truth| Query { kind, node, truth, mode: None, formula: Formula::from_node(node, truth) })
    }

    /// Describes the property that holds if `formula` is unsatisfiable.
    pub fn describe_property(&self, spec: &Spec) -> String {
        let (format_text, format_name) =
            (|| spec.format_truncated(&self.node.into()), || format_node_name(spec, self.node));
        let format_location = || format_owner(spec, self.node);
        match self.kind {
            Kind::Gap => format!("the `cases`{} has a rule for every input", format_location()),
            Kind::Overlap => format!("the rules{} agree wherever they overlap", format_location()),
            Kind::AmbiguousRemainder => format!("`{}` is the same as `mod` and as `rem`", format_text()),
            Kind::DivisionByZero => format!("`{}` never divides by zero", format_text()),
            Kind::OutOfType => format!("`{}` stays within its declared type", format_name()),
            Kind::UnreachableMode => {
                let (state, mode) = self.mode.clone().expect("an `UnreachableMode` query has a `mode`");
                format!("`{}` is never `{}`", spec[state].name, spec.format_expression(&Expression::from_literal(mode)))
            }
            Kind::ConstantEffect if self.truth => format!("`{}` can never hold", format_name()),
            Kind::ConstantEffect => format!("`{}` always holds", format_name()),
            Kind::DeadBranch => format!("a branch{} is never reached", format_location()),
            Kind::ConstantCause => format!("`{}` is always {}", format_name(), !self.truth),
            Kind::IdleCause => format!("`{}` never affects a result", format_name()),
            Kind::RedundantCondition => format!("`{}` is redundant{}", format_text(), format_location()),
            Kind::RedundantAssumption => format!("the assumption `{}` is redundant", format_text()),
            Kind::RespeltCause => format!("`{}` is equivalent to an earlier condition", format_name()),
            Kind::ViolatedPlausible => format!("the spec meets `plausible {}`", format_name()),
            Kind::ContradictoryPlausible
            | Kind::ViolatedSafety
            | Kind::ContradictorySafety
            | Kind::NoLegalInput
            | Kind::DeadEnd
            | Kind::Unused
            | Kind::NonSingular => {
                unreachable!("no query has the kind {:?}", self.kind)
            }
        }
    }

    pub fn get_span(&self, spec: &Spec) -> Span {
        if let Some((state, _)) = self.mode {
            return spec[state].span;
        }
        match self.kind {
            Kind::OutOfType | Kind::ConstantEffect | Kind::ConstantCause | Kind::IdleCause => {
                get_name_span(spec, self.node)
            }
            Kind::Gap | Kind::Overlap => find_keyword_span(spec, self.node),
            _ => spec[self.node].span,
        }
    }

    pub fn to_finding(&self, spec: &Spec, message: String) -> Finding {
        Finding::new(self.kind, message, Some(self.node), Some(self.get_span(spec)))
    }

    pub fn to_undecided_finding(&self, spec: &Spec, reason: String) -> Finding {
        let message = format!("could not decide whether {}", self.describe_property(spec));
        Finding { undecided: Some(reason), ..self.to_finding(spec, message) }
    }
}

/// Returns the name of the definition whose root is `node`, or else the node's abbreviated text.
pub(super) fn format_node_name(spec: &Spec, node: NodeId) -> String {
    spec.find_definition_by_root(node)
        .map_or_else(|| spec.format_truncated(&node.into()), |definition| spec.format_reference(definition))
}

/// Returns the span of the text that [`format_node_name`] returns.
pub(super) fn get_name_span(spec: &Spec, node: NodeId) -> Span {
    spec.find_definition_by_root(node).map_or(spec[node].span, |definition| spec[definition].span)
}

/// Returns " in `name`" for the definition that contains `node`, or " in an assumption".
pub(super) fn format_owner(spec: &Spec, node: NodeId) -> String {
    spec.find_enclosing_definition(node)
        .map_or(" in an assumption".to_owned(), |owner| format!(" in `{}`", spec.format_reference(owner)))
}

/// Returns the span of the `cases` keyword, since the whole expression can be many lines long.
fn find_keyword_span(spec: &Spec, cases: NodeId) -> Span {
    const KEYWORD: &str = "cases";
    let span = spec[cases].span;
    match spec.sources.get_slice(span).to_ascii_lowercase().find(KEYWORD) {
        Some(offset) if matches!(spec[cases].op, Op::Rule { .. }) => {
            Span::new(span.start as usize + offset, span.start as usize + offset + KEYWORD.len())
        }
        _ => span,
    }
}
