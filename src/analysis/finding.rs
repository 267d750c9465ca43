//! Findings: the defects and lints of a spec, with their witnesses and conflicts.

use serde_json::{Value as Json, json};

use super::witness::Witness;
use crate::base::source::{Diagnostic, Severity, Span};
use crate::engine::encode::{AssumptionOrigin, SymbolicSpec};
use crate::engine::feasibility::NoValidInput;
use crate::lang::spec::{NodeId, Spec};

/// The severity of a finding. A spec is verified only if it has no `Defect` and no `Undecided` finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// An error in the spec.
    Defect,
    /// The solver could not decide the finding within its budget.
    Undecided,
    /// A lint: the spec is valid, but may not be what was intended.
    Remark,
}

/// The category of a finding. The variants up to `ContradictorySafety` are defects; see `docs/checking.md`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Ranges and assumptions are unsatisfiable together, or a result is never defined.
    NoLegalInput,
    /// Some input matches no rule of a `cases`.
    Gap,
    /// Some input matches two rules with different values.
    Overlap,
    /// `mod` and `rem` differ where `%` is evaluated.
    AmbiguousRemainder,
    /// A division is evaluated with a divisor of 0.
    DivisionByZero,
    /// An output, a `let` or a next state leaves its declared type.
    OutOfType,
    /// A state variable never takes one of its members or truth values.
    UnreachableMode,
    /// An effect is always true or always false.
    ConstantEffect,
    /// A branch of an `if` or a rule of a `cases` is unreachable.
    DeadBranch,
    /// A `plausible` condition is false for the spec's own values.
    ViolatedPlausible,
    /// For some input, no `observed` values satisfy all `plausible` conditions.
    ContradictoryPlausible,
    /// The spec's own results violate a `safety` requirement.
    ViolatedSafety,
    /// The `safety` requirements contradict each other.
    ContradictorySafety,
    /// A cause or a comparison is always true or always false.
    ConstantCause,
    /// Negating a named cause never changes a result.
    IdleCause,
    /// An operand of `and`, `or` or `implies` can be removed.
    RedundantCondition,
    /// Two conditions are equivalent.
    RespeltCause,
    /// Nothing depends on an input or a definition.
    Unused,
    /// An assumption follows from the ranges and the other assumptions.
    RedundantAssumption,
    /// At some reachable state, the assumptions allow no input.
    DeadEnd,
    /// A cause or a named condition occurs twice in an effect.
    NonSingular,
}

impl Level {
    /// Returns the name used in JSON reports, such as `defect`.
    pub fn name(self) -> &'static str {
        match self {
            Level::Defect => "defect",
            Level::Undecided => "undecided",
            Level::Remark => "remark",
        }
    }
}

impl Kind {
    /// Returns the name used in reports, such as `no-legal-input`.
    pub fn name(self) -> &'static str {
        match self {
            Kind::NoLegalInput => "no-legal-input",
            Kind::Gap => "gap",
            Kind::Overlap => "overlap",
            Kind::AmbiguousRemainder => "ambiguous-remainder",
            Kind::DivisionByZero => "division-by-zero",
            Kind::OutOfType => "out-of-type",
            Kind::UnreachableMode => "unreachable-mode",
            Kind::ConstantEffect => "constant-effect",
            Kind::DeadBranch => "dead-branch",
            Kind::ViolatedPlausible => "violated-plausible",
            Kind::ContradictoryPlausible => "contradictory-plausible",
            Kind::ViolatedSafety => "violated-safety",
            Kind::ContradictorySafety => "contradictory-safety",
            Kind::ConstantCause => "constant-cause",
            Kind::IdleCause => "idle-cause",
            Kind::RedundantCondition => "redundant-condition",
            Kind::RespeltCause => "respelt-cause",
            Kind::Unused => "unused",
            Kind::RedundantAssumption => "redundant-assumption",
            Kind::DeadEnd => "dead-end",
            Kind::NonSingular => "non-singular",
        }
    }

    pub(crate) fn is_defect(self) -> bool {
        self <= Kind::ContradictorySafety
    }

    /// Returns whether this defect prevents test generation: the spec has no valid input, or no unique result.
    pub(crate) fn is_fatal(self) -> bool {
        self <= Kind::AmbiguousRemainder
    }
}

/// An expression in the spec language, with its source span.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Condition {
    pub text: String,
    pub span: Span,
}

/// A defect, a lint or an undecided query about a spec.
#[derive(Debug, Clone)]
pub struct Finding {
    /// The category of the finding.
    pub kind: Kind,
    /// A one-line description.
    pub message: String,
    /// The affected node; `None` for an input or the whole spec.
    pub(crate) node: Option<NodeId>,
    /// The spans to underline, each with a label that may be empty. The first is the primary span.
    pub(crate) labels: Vec<(Span, String)>,
    /// The IDs of the affected requirements.
    pub requirements: Vec<String>,
    /// Inputs that trigger the finding.
    pub(crate) witnesses: Vec<Witness>,
    /// The proof of a "never" or "always" finding: one minimal unsatisfiable set of conditions for each path.
    pub(crate) conflicts: Vec<Vec<Condition>>,
    /// A suggested fix.
    pub help: Option<String>,
    /// The reason why the solver could not decide this finding; `None` if it is decided.
    pub undecided: Option<String>,
}

impl Finding {
    pub(super) fn new(kind: Kind, message: String, node: Option<NodeId>, span: Option<Span>) -> Finding {
        let labels = span.map(|span| (span, String::new())).into_iter().collect();
        let (requirements, witnesses, conflicts, help, undecided) = Default::default();
        Finding { kind, message, node, labels, requirements, witnesses, conflicts, help, undecided }
    }

    pub(super) fn with_help(self, text: impl Into<String>) -> Finding {
        Finding { help: Some(text.into()), ..self }
    }

    pub(crate) fn from_no_valid_input(circuit: &SymbolicSpec<'_>, error: NoValidInput) -> Finding {
        let build_finding = |message: &str| Finding::new(Kind::NoLegalInput, message.to_owned(), None, None);
        match error {
            NoValidInput::Undecided(reason) => {
                Finding { undecided: Some(reason), ..build_finding("could not decide whether any input is legal") }
            }
            NoValidInput::NoDecimal => build_finding("no legal input has a finite decimal form"),
            NoValidInput::Contradiction(conflict) => {
                let conditions: Vec<Condition> = conflict
                    .format_assumptions(circuit)
                    .into_iter()
                    .map(|(text, span)| Condition { text, span })
                    .collect();
                let get_label = |origin: &AssumptionOrigin| {
                    if let AssumptionOrigin::Defined(_) = origin { "must be defined" } else { "" }
                };
                let labels = conditions
                    .iter()
                    .zip(&conflict.assumptions)
                    .map(|(condition, origin)| (condition.span, get_label(origin).into()));
                Finding { labels: labels.collect(), conflicts: vec![conditions], ..build_finding("no input is legal") }
            }
        }
    }

    /// Returns [`Level::Undecided`] if `undecided` is set, and otherwise the level of `kind`.
    pub fn level(&self) -> Level {
        match self.undecided {
            Some(_) => Level::Undecided,
            None if self.kind.is_defect() => Level::Defect,
            None => Level::Remark,
        }
    }

    pub(crate) fn get_span(&self) -> Option<Span> {
        self.labels.first().map(|(span, _)| *span)
    }

    /// Returns a one-line summary: the file name, the line number, `message` and the first witness.
    pub fn headline(&self, spec: &Spec) -> String {
        let line = self.get_span().map_or(String::new(), |span| format!(":{}", spec.sources.get_line(span)));
        let example =
            self.witnesses.first().map_or(String::new(), |witness| format!(", for {}", witness.describe_values(spec)));
        format!("{}{line}: {}{example}", spec.sources.get_main_name(), self.message)
    }

    pub(crate) fn to_diagnostic(&self, spec: &Spec) -> Diagnostic {
        let severity = match self.level() {
            Level::Defect => Severity::Error,
            Level::Undecided => Severity::Warning,
            Level::Remark => Severity::Note,
        };
        let format_notes = |witness: &Witness| {
            [format!("for {}", witness.describe_values(spec))].into_iter().chain(witness.describe_sequence(spec))
        };
        let notes = self.witnesses.iter().flat_map(format_notes).collect();
        let (message, labels, help) = (self.message.clone(), self.labels.clone(), self.help.clone());
        // The conflicts of these two kinds contain the state's values, so they do not depend on reachability.
        let assumes_invariant = spec.has_state() && !matches!(self.kind, Kind::DeadEnd | Kind::ContradictoryPlausible);
        let mut diagnostic = add_conflict_notes(
            Diagnostic { severity, message, labels, notes, help },
            &self.conflicts,
            assumes_invariant,
        );
        diagnostic.notes.extend(self.undecided.clone());
        if !self.requirements.is_empty() {
            diagnostic.notes.push(format!("concerns {}", self.requirements.join(", ")));
        }
        diagnostic
    }

    /// Returns the finding as in `borgen check --format json`, with its spans, witnesses and conflicts.
    pub fn json(&self, spec: &Spec) -> Json {
        let label_to_json = |(span, label): &(Span, String)| json!({"line": spec.sources.get_line(*span), "start": span.start, "end": span.end, "label": label});
        json!({
            "level": self.level().name(),
            "kind": self.kind.name(),
            "message": self.message,
            "line": self.get_span().map(|span| spec.sources.get_line(span)),
            "places": self.labels.iter().map(label_to_json).collect::<Json>(),
            "requirements": self.requirements,
            "witnesses": self.witnesses.iter().map(|witness| witness.to_json(spec)).collect::<Json>(),
            "conflicts": self.conflicts.iter().map(|conflict| conflict_to_json(spec, conflict)).collect::<Json>(),
            "help": self.help,
            "reason": self.undecided,
        })
    }
}

/// The `line` is null for a condition outside the spec's sources, such as the argument of `solve`.
pub(super) fn conflict_to_json(spec: &Spec, conflict: &[Condition]) -> Json {
    let get_line = |span: Span| spec.sources.contains_span(span).then(|| spec.sources.get_line(span));
    conflict.iter().map(|condition| json!({"text": condition.text, "line": get_line(condition.span)})).collect()
}

/// Adds a note for each of `conflicts`, and a label for each condition that no label covers yet. With
/// `assumes_invariant`, the notes say that the conflicts apply to reachable states only.
pub(super) fn add_conflict_notes(
    mut diagnostic: Diagnostic,
    conflicts: &[Vec<Condition>],
    assumes_invariant: bool,
) -> Diagnostic {
    for Condition { span, .. } in conflicts.iter().flatten() {
        if !diagnostic.labels.iter().any(|(label_span, _)| label_span.merge_with(*span) == *label_span) {
            diagnostic.labels.push((*span, String::new()));
        }
    }
    let qualifier = if assumes_invariant { ", at any reachable state" } else { "" };
    diagnostic.notes.extend(conflicts.iter().map(|conflict| describe_conflict(conflict) + qualifier));
    // Conflicts at different spans can have the same text.
    diagnostic.notes.dedup();
    diagnostic
}

fn describe_conflict(conflict: &[Condition]) -> String {
    let quoted: Vec<String> = conflict.iter().map(|condition| format!("`{}`", condition.text)).collect();
    match &quoted[..] {
        [single] => format!("{single} cannot hold"),
        [first, second] => format!("{first} and {second} cannot both hold"),
        texts => format!("these cannot all hold: {}", texts.join(", ")),
    }
}

/// Sorts `findings` by level and span, and adds the requirement IDs of their definitions and of the assumptions in
/// their spans and conflicts.
pub(super) fn finalize_findings(spec: &Spec, findings: &mut [Finding]) {
    if findings.is_empty() {
        return;
    }
    let inherited = spec.list_requirement_ids();
    let labelled_assumptions: Vec<_> =
        spec.assumptions.iter().filter(|assumption| !assumption.label.requirements.is_empty()).collect();
    for finding in findings.iter_mut() {
        let conditions = finding.conflicts.iter().flatten().map(|condition| condition.span);
        let spans: Vec<Span> = finding.get_span().into_iter().chain(conditions).collect();
        let involved_assumptions = labelled_assumptions
            .iter()
            .filter(|assumption| spans.iter().any(|span| assumption.span.merge_with(*span) == assumption.span));
        let owner = finding.node.and_then(|node| spec.find_enclosing_definition(node));
        let definition_requirements = owner.iter().flat_map(|owner| &inherited[owner.index()]).map(|&id| id.to_owned());
        finding.requirements.extend(
            definition_requirements
                .chain(involved_assumptions.flat_map(|assumption| assumption.label.requirements.iter().cloned())),
        );
        finding.requirements.sort_unstable();
        finding.requirements.dedup();
    }
    findings.sort_by_key(|finding| (finding.level(), finding.get_span().map(|span| span.start), finding.kind));
}

/// Returns the hint that names the options which can resolve an undecided query.
pub fn get_undecided_hint(spec: &Spec) -> &'static str {
    if spec.has_state() { "A larger --steps or --budget may help." } else { "A larger --budget may help." }
}
