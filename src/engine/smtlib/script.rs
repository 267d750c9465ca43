//! The script of one proof obligation: the cone of the original spec and of a mutant, the premises, and the formula to
//! refute.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::config::MAX_INLINE_BYTES;
use super::obligation::{Formula, ProofObligation, Scope};
use super::operator::{Sort, Term, encode_operator};
use super::slice::{Premise, PremiseSlices};
use super::syntax::{FALSE, TRUE, format_and, format_comment, format_implies, format_not, format_or, format_symbol};
use crate::base::number::Number;
use crate::base::stack::ensure_stack;
use crate::lang::fault::Fault;
use crate::lang::spec::{
    self, DefinitionKind, Expression, FanoutGraph, MemberId, NodeId, Op, Relation, Role, Spec, Type, Value, VariableId,
};

/// The first bytes of every script, by which obligation files are recognized.
pub(super) const HEADER_PREFIX: &str = "; borgen claims that ";

/// Formats the proof obligations of one spec.
pub struct Exporter<'s> {
    spec: &'s Spec,
    fanout: FanoutGraph,
    /// The root of each result and next state, with its tolerance.
    observed: FxHashMap<NodeId, Option<&'s Number>>,
    valid_slices: PremiseSlices,
    not_violated_slices: PremiseSlices,
}

impl<'s> Exporter<'s> {
    pub fn new(spec: &'s Spec) -> Exporter<'s> {
        let observed = spec
            .list_computed_definitions()
            .map(|definition| (spec[definition].root, spec[definition].tolerance.as_ref()))
            .collect();
        let (valid_slices, not_violated_slices) = (PremiseSlices::new(spec, true), PremiseSlices::new(spec, false));
        Exporter {
            spec,
            fanout: FanoutGraph::new(spec, spec.list_evaluated_roots()),
            observed,
            valid_slices,
            not_violated_slices,
        }
    }

    /// Returns a self-contained script that is `unsat` if `obligation` holds.
    pub fn format_script(&self, obligation: &ProofObligation) -> String {
        let (spec, mut script) = (self.spec, ScriptBuilder::new(self));
        let counterexample = script.encode_formula(&obligation.formula);
        let premises = match &obligation.scope {
            Scope::Valid => self.valid_slices.slice_premises(script.variables.keys().copied()),
            Scope::NotViolated => self.not_violated_slices.slice_premises(script.variables.keys().copied()),
            Scope::Assuming(indexes) => indexes.iter().copied().map(Premise::Assumption).collect(),
        };
        let premises: String =
            premises.into_iter().map(|premise| script.format_premise(premise, &obligation.scope)).collect();
        let line =
            obligation.node.map_or(String::new(), |node| format!(", line {}", spec.sources.get_line(spec[node].span)));
        let heading = format_comment(&format!("{}{}.", &HEADER_PREFIX[2..], obligation.statement));
        let location =
            format_comment(&format!("From {}{line}. The answer `unsat` confirms it.", spec.sources.get_main_name()));
        let (declarations, definitions) = (script.declarations, script.definitions);
        format!(
            "{heading}{location}(set-logic ALL)\n\n{declarations}{definitions}\n{premises}\
             ; Suppose that it is not so.\n(assert {counterexample})\n(check-sat)\n"
        )
    }
}

struct ScriptBuilder<'a, 's> {
    exporter: &'a Exporter<'s>,
    spec: &'s Spec,
    declarations: String,
    /// In dependency order.
    definitions: String,
    variables: FxHashMap<VariableId, Term>,
    members: FxHashSet<MemberId>,
    original_terms: FxHashMap<NodeId, Term>,
    /// The nodes in the fan-out cone of the fault.
    mutant_terms: FxHashMap<NodeId, Term>,
    evaluation_conditions: FxHashMap<NodeId, String>,
    /// The states that the invariant constrains to multiples of their step. The invariant is encoded first.
    stepped_states: Vec<VariableId>,
    part_count: usize,
}

impl<'a, 's> ScriptBuilder<'a, 's> {
    fn new(exporter: &'a Exporter<'s>) -> ScriptBuilder<'a, 's> {
        let (declarations, definitions, variables, members, original_terms, mutant_terms, evaluation_conditions) =
            Default::default();
        ScriptBuilder {
            exporter,
            spec: exporter.spec,
            declarations,
            definitions,
            variables,
            members,
            original_terms,
            mutant_terms,
            evaluation_conditions,
            stepped_states: Vec::new(),
            part_count: 0,
        }
    }

    fn format_premise(&mut self, premise: Premise, scope: &Scope) -> String {
        let spec = self.spec;
        let (description, span, formula) = match premise {
            Premise::Assumption(index) => {
                let (assumption, root) = (&spec.assumptions[index], self.encode_node(spec.assumptions[index].root));
                let formula = if *scope == Scope::NotViolated {
                    format_implies(&root.defined, &root.value)
                } else {
                    root.format_has_value(true)
                };
                (spec.format_assumption(assumption), assumption.span, formula)
            }
            Premise::Defined(result) => (
                format!("{} is defined", spec.format_reference(result)),
                spec[result].span,
                self.encode_node(spec[result].root).defined,
            ),
        };
        format!(
            "{}(assert {formula})\n",
            format_comment(&format!("Line {}: {description}", spec.sources.get_line(span)))
        )
    }

    fn encode_formula(&mut self, formula: &Formula) -> String {
        match formula {
            Formula::Holds(expression) => self.encode_expression(expression).format_has_value(true),
            Formula::Defined(node) => self.encode_node(*node).defined,
            Formula::Evaluated(node) => self.encode_evaluation(*node),
            Formula::InDeclaredType(definition) => {
                let term = self.encode_node(self.spec[*definition].root);
                self.spec
                    .get_declared_type(*definition)
                    .map_or(TRUE.to_owned(), |ty| self.encode_type_constraint(ty, &term, true))
            }
            Formula::Detected { fault, observed_node } => self.encode_detection(fault, *observed_node),
            Formula::Invariant(invariant) => {
                self.stepped_states.clone_from(&invariant.stepped_states);
                let text = self.encode_formula(&invariant.current);
                self.define_symbol("invariant.holds".to_owned(), Sort::Bool, &text)
            }
            Formula::Not(formula) => format_not(&self.encode_formula(formula)),
            Formula::And(parts) => format_and(parts.iter().map(|part| self.encode_formula(part))),
            Formula::Or(parts) => format_or(parts.iter().map(|part| self.encode_formula(part))),
        }
    }

    fn encode_type_constraint(&mut self, ty: &Type, term: &Term, checks_step: bool) -> String {
        match ty {
            spec::Type::Enum(_) => format_or(
                ty.get_members()
                    .iter()
                    .map(|&member| term.format_comparison(Relation::Equal, &self.encode_member(member))),
            ),
            _ => term.format_domain_constraint(ty, checks_step),
        }
    }

    fn encode_evaluation(&mut self, node: NodeId) -> String {
        let fanout = &self.exporter.fanout;
        if fanout.is_root(node) {
            return TRUE.to_owned();
        }
        if let Some(cached) = self.evaluation_conditions.get(&node) {
            return cached.clone();
        }
        let encode_use = |&user: &NodeId| {
            let gate = self
                .spec
                .get_evaluation_guard(user, node)
                .map(|(condition, truth)| self.encode_node(condition).format_has_value(truth));
            format_and([ensure_stack(|| self.encode_evaluation(user))].into_iter().chain(gate))
        };
        let disjunction = format_or(fanout.get_users(node).iter().map(encode_use));
        let disjunction = self.name_if_long(disjunction, Sort::Bool);
        self.evaluation_conditions.insert(node, disjunction.clone());
        disjunction
    }

    /// Encodes the mutant's fan-out cone of `fault`, and returns its miter with the original.
    fn encode_detection(&mut self, fault: &Fault, observed_node: Option<NodeId>) -> String {
        let (spec, exporter) = (self.spec, self.exporter);
        let (mut pending, mut differences) = (std::collections::BTreeSet::from([fault.node]), Vec::new());
        self.mutant_terms.clear();
        while let Some(node) = pending.pop_first() {
            let term = if node == fault.node {
                self.encode_expression(&fault.build_replacement(spec))
            } else {
                let operand = |operand: &NodeId| {
                    self.mutant_terms.get(operand).cloned().unwrap_or_else(|| self.encode_node(*operand))
                };
                encode_operator(&spec[node].op, &spec[node].operands.iter().map(operand).collect::<Vec<_>>())
            };
            let term = self.name_definition(node, term, ".faulty");
            let observed = if observed_node.is_some() {
                (observed_node == Some(node)).then_some(&None)
            } else {
                exporter.observed.get(&node)
            };
            if let Some(&tolerance) = observed {
                differences
                    .extend([format_not(&term.defined), self.encode_node(node).format_difference(&term, tolerance)]);
            }
            // Stop at a node observed without tolerance: a difference is detected there, and otherwise its users get
            // the original value.
            if observed != Some(&None) {
                self.mutant_terms.insert(node, term);
                pending.extend(exporter.fanout.get_users(node));
            }
        }
        format_or(differences)
    }

    fn encode_expression(&mut self, expression: &Expression) -> Term {
        match expression {
            Expression::Node(node) => self.encode_node(*node),
            Expression::Apply(op, operands) => {
                let operands: Vec<Term> = operands.iter().map(|operand| self.encode_expression(operand)).collect();
                self.encode_operation(op, &operands)
            }
        }
    }

    fn encode_node(&mut self, node: NodeId) -> Term {
        if let Some(cached) = self.original_terms.get(&node) {
            return cached.clone();
        }
        let spec_node = &self.spec[node];
        let operands: Vec<Term> =
            spec_node.operands.iter().map(|&operand| ensure_stack(|| self.encode_node(operand))).collect();
        let term = match (&spec_node.op, &spec_node.ty) {
            (Op::Gap, spec::Type::Bool) => Term { defined: FALSE.to_owned(), ..Term::from_total(FALSE, Sort::Bool) },
            (Op::Gap, _) => Term { defined: FALSE.to_owned(), ..Term::from_number(&Number::ZERO) },
            (op, _) => self.encode_operation(op, &operands),
        };
        let term = self.name_definition(node, term, "");
        self.original_terms.insert(node, term.clone());
        term
    }

    fn encode_operation(&mut self, op: &Op, operands: &[Term]) -> Term {
        match op {
            Op::Literal(Value::Number(number)) => Term::from_number(number),
            Op::Literal(Value::Member(member)) => self.encode_member(*member),
            Op::Literal(truth) => Term::from_total(self.spec.show(truth), Sort::Bool),
            Op::Variable(variable) => self.encode_variable(*variable),
            _ => encode_operator(op, operands),
        }
    }

    /// Defines the root of a definition under that definition's name, with `suffix`.
    fn name_definition(&mut self, node: NodeId, term: Term, suffix: &str) -> Term {
        let Some(definition) = self.spec.find_definition_by_root(node).map(|definition| &self.spec[definition]) else {
            let (value, defined) =
                (self.name_if_long(term.value, term.sort), self.name_if_long(term.defined, Sort::Bool));
            return Term { value, defined, ..term };
        };
        let role = match definition.kind {
            DefinitionKind::Next => ".next",
            DefinitionKind::Initial => ".initial",
            _ => "",
        };
        let name = format!("{}{role}{suffix}", definition.name);
        let value = format_symbol(&name);
        _ = writeln!(
            self.definitions,
            "(define-fun {value} () {:?} {}){}",
            term.sort,
            term.value,
            format_unit_comment(&term)
        );
        let is_partial = term.defined != TRUE;
        let defined = if is_partial {
            self.define_symbol(format_symbol(&format!("{name}.defined")), Sort::Bool, &term.defined)
        } else {
            term.defined
        };
        Term { value, defined, ..term }
    }

    fn name_if_long(&mut self, text: String, sort: Sort) -> String {
        if text.len() <= MAX_INLINE_BYTES {
            return text;
        }
        self.part_count += 1;
        self.define_symbol(format!("part.{}", self.part_count), sort, &text)
    }

    fn define_symbol(&mut self, symbol: String, sort: Sort, text: &str) -> String {
        _ = writeln!(self.definitions, "(define-fun {symbol} () {sort:?} {text})");
        symbol
    }

    fn encode_member(&mut self, member: MemberId) -> Term {
        let symbol = format_symbol(&format!("\"{}\"", self.spec.members[member.index()]));
        if self.members.insert(member) {
            _ = writeln!(self.declarations, "(define-fun {symbol} () Int {})", member.index());
        }
        Term::from_total(symbol, Sort::Int)
    }

    /// The range of an input is an assumption, so it is not asserted here. Only the invariant constrains a state.
    fn encode_variable(&mut self, id: VariableId) -> Term {
        if let Some(cached) = self.variables.get(&id) {
            return cached.clone();
        }
        let (variable, name) = (&self.spec[id], format_symbol(&self.spec[id].name));
        let sort = match variable.ty.ty {
            spec::Type::Bool => Sort::Bool,
            spec::Type::Int(_) | spec::Type::Enum(_) => Sort::Int,
            spec::Type::Real(_) => Sort::Real,
        };
        let is_state = matches!(variable.role, Role::State { .. });
        let term =
            match variable.ty.get_domain().step.as_ref().filter(|_| !is_state || self.stepped_states.contains(&id)) {
                Some(step) => Term { unit: step.clone(), ..Term::from_total(name, Sort::Int) },
                None => Term::from_total(name, sort),
            };
        _ = writeln!(self.declarations, "(declare-const {} {:?}){}", term.value, term.sort, format_unit_comment(&term));
        if variable.role == Role::Observed || !is_state && variable.ty.is_enum() {
            let type_constraint = self.encode_type_constraint(&variable.ty, &term, false);
            self.declarations.extend((type_constraint != TRUE).then(|| format!("(assert {type_constraint})\n")));
        }
        self.variables.insert(id, term.clone());
        term
    }
}

fn format_unit_comment(term: &Term) -> String {
    match &term.unit {
        unit if *unit == Number::ONE => String::new(),
        unit if unit.decimal_places().is_some() => format!(" ; in units of {unit}"),
        unit => format!(" ; in units of {unit:?}"),
    }
}
