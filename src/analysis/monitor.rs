//! Composes a spec with the monitor automaton of one `safety` requirement, which reduces a violation to reachability.
//!
//! A `map` rule that reads only inputs, states and results gives actions that the spec determines. Any other action may
//! occur at any time, and is an epsilon transition in the subset construction (Rabin and Scott, 1959). The empty subset
//! is then reached only by a run that violates the requirement for all such actions and all continuations.

use std::collections::BTreeSet;
use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::config::MAX_MONITOR_STATES;
use super::witness::Witness;
use crate::base::source::Span;
use crate::base::stack::ensure_stack;
use crate::lang::automaton::{MAX_STATES, TransitionSystem, synthesize_requirement};
use crate::lang::spec::safety::{ActionId, MapRule, RecordPredicate, RecordTerm};
use crate::lang::spec::{Expression, NodeId, Op, Role, Spec, Value};

/// The `map` rules whose conditions the spec determines at each step.
pub(super) struct StepRules<'s> {
    spec: &'s Spec,
    rules: Vec<StepRule<'s>>,
    /// For each action, whether a source other than `rules` can emit it.
    is_external: Vec<bool>,
}

struct StepRule<'s> {
    rule: &'s MapRule,
    /// The rule's test, in the spec language.
    condition: String,
    /// Whether it reads a result, or a state on which a result depends. Other rules describe the environment.
    reads_behaviour: bool,
}

impl<'s> StepRules<'s> {
    pub fn new(spec: &'s Spec) -> StepRules<'s> {
        let safety = &spec.safety;
        let feeds_result = spec.find_dependencies(spec.list_result_roots(), |_| false);
        let next_roots =
            spec.list_state_variables().map(|(_, _, next)| spec[next].root).filter(|root| feeds_result[root.index()]);
        let behaviour_roots: Vec<NodeId> = spec.list_result_roots().chain(next_roots).collect();
        let translate_rule = |rule: &'s MapRule| {
            let condition = format_test(spec, &rule.predicate)?;
            let (extended, root) = spec.with_condition(&condition).ok()?;
            let is_read = extended.find_dependencies([root], |_| false);
            let is_observed = |node: NodeId| matches!(extended[node].op, Op::Variable(variable) if spec[variable].role == Role::Observed);
            let reads_observed = extended.list_node_ids().any(|node| is_read[node.index()] && is_observed(node));
            let reads_behaviour = behaviour_roots.iter().any(|root| is_read[root.index()]);
            (!reads_observed).then_some(StepRule { rule, condition, reads_behaviour })
        };
        let (mut rules, mut external) = (Vec::new(), safety.default_actions.clone().unwrap_or_default());
        for rule in &safety.rules {
            match translate_rule(rule) {
                Some(translated) => rules.push(translated),
                None => external.extend(rule.list_actions()),
            }
        }
        let mut is_external = vec![true; safety.actions.len()];
        rules
            .iter()
            .flat_map(|step_rule| step_rule.rule.list_actions())
            .for_each(|action| is_external[action.index()] = false);
        external.into_iter().chain([ActionId::SILENT]).for_each(|action| is_external[action.index()] = true);
        StepRules { spec, rules, is_external }
    }

    /// Returns the spans of the rules that read the spec's behaviour and give an action that the requirement names.
    pub fn list_behaviour_rules(&self, requirement_index: usize) -> Vec<Span> {
        let safety = &self.spec.safety;
        let named_actions = safety.list_named_actions(safety.requirements[requirement_index].formula);
        let is_relevant = |step_rule: &&StepRule<'_>| {
            step_rule.reads_behaviour && step_rule.rule.list_actions().any(|action| named_actions.contains(&action))
        };
        self.rules.iter().filter(is_relevant).map(|step_rule| step_rule.rule.span).collect()
    }

    /// Returns the states of `system` after `actions`, with any external actions after each.
    fn advance_subset(&self, system: &TransitionSystem, subset: &Subset, actions: &[ActionId]) -> Subset {
        actions.iter().filter(|&&action| system.observes_silent_steps || action != ActionId::SILENT).fold(
            subset.clone(),
            |subset, &action| {
                let transitions = subset.iter().flat_map(|&state| system.get_outgoing_transitions(state));
                self.close_subset(
                    system,
                    transitions
                        .filter(|transition| transition.action == action)
                        .map(|transition| transition.to)
                        .collect(),
                )
            },
        )
    }

    fn close_subset(&self, system: &TransitionSystem, mut pending: Vec<usize>) -> Subset {
        let mut subset = Subset::new();
        while let Some(state) = pending.pop() {
            if subset.insert(state) {
                let external = system
                    .get_outgoing_transitions(state)
                    .iter()
                    .filter(|transition| self.is_external[transition.action.index()]);
                pending.extend(external.map(|transition| transition.to));
            }
        }
        subset
    }
}

/// A set of states of a requirement's automaton.
type Subset = BTreeSet<usize>;

pub(super) struct SafetyMonitor {
    /// The original spec with one more state variable, after the others: the index of the current subset.
    pub spec: Spec,
    /// True at a step that violates the requirement.
    pub violation: NodeId,
}

impl SafetyMonitor {
    /// Returns `None` if no order of the rules' actions violates the requirement, and an error past a size limit.
    pub fn new(rules: &StepRules<'_>, requirement_index: usize) -> Result<Option<SafetyMonitor>, String> {
        let spec = rules.spec;
        let system = synthesize_requirement(&spec.safety, requirement_index, MAX_STATES)
            .ok_or_else(|| format!("its automaton has more than {MAX_STATES} states"))?;
        let mut subsets = vec![rules.close_subset(&system, vec![system.initial])];
        let mut indexes = FxHashMap::from_iter([(subsets[0].clone(), 0)]);
        // For each rule, and for its condition true and false: the successor of each subset.
        let mut tables = vec![[Vec::new(), Vec::new()]; rules.rules.len()];
        let mut expanded_count = 0;
        while let Some(subset) = subsets.get(expanded_count).cloned() {
            if subsets.len() > MAX_MONITOR_STATES {
                return Err(format!("its monitor has more than {MAX_MONITOR_STATES} states"));
            }
            for (StepRule { rule, .. }, tables) in rules.rules.iter().zip(&mut tables) {
                for (actions, table) in [&rule.then, &rule.otherwise].into_iter().zip(tables) {
                    let successor = rules.advance_subset(&system, &subset, actions);
                    table.push(*indexes.entry(successor).or_insert_with_key(|successor| {
                        subsets.push(successor.clone());
                        subsets.len() - 1
                    }));
                }
            }
            expanded_count += 1;
        }
        let Some(&violated_index) = indexes.get(&Subset::new()) else { return Ok(None) };
        compose_spec(rules, &tables, subsets.len(), violated_index).map(Some)
    }

    /// Converts a witness of the composed spec into one of `original`.
    pub fn project_witness(&self, original: &Spec, mut witness: Witness) -> Witness {
        let monitor_index = original.get_inputs().len() + original.list_state_variables().count();
        for step in &mut witness.steps {
            step.remove(monitor_index);
            for value in step.iter_mut().filter(|value| matches!(value, Value::Member(_))) {
                *value = original.member(&self.spec.show(value)).unwrap_or(Value::Undefined);
            }
        }
        witness.relevant_variables.retain(|variable| variable.index() < monitor_index);
        witness
    }
}

/// Appends the monitor to the spec's source: one `let` for the subset after each rule.
fn compose_spec(
    rules: &StepRules<'_>,
    tables: &[[Vec<usize>; 2]],
    subset_count: usize,
    violated_index: usize,
) -> Result<SafetyMonitor, String> {
    let source = rules.spec.sources.get_main_file();
    let mut name = "monitor".to_owned();
    while source.text().contains(&name) {
        name.push('_');
    }
    let (mut text, mut current) =
        (format!("{}\nstate {name}: int in [0..{subset_count}) = 0\n", source.text()), name.clone());
    for (index, (rule, tables)) in rules.rules.iter().zip(tables).enumerate() {
        let [when_true, when_false] = tables.each_ref().map(|table| {
            let changes = table.iter().enumerate().filter(|(from, to)| from != *to);
            changes.map(|(from, to)| format!("if {current} == {from} then {to} else ")).collect::<String>() + &current
        });
        if when_true != current || when_false != current {
            current = format!("{name}{index}");
            _ = writeln!(text, "let {current} = if {} then ({when_true}) else ({when_false})", rule.condition);
        }
    }
    _ = writeln!(text, "next {name} = {current}");
    let composed = Spec::parse(source.name(), &text)
        .and_then(|spec| spec.with_condition(&format!("{current} == {violated_index}")));
    let (spec, violation) =
        composed.map_err(|errors| format!("its monitor cannot be built: {}", errors.entries[0].message))?;
    Ok(SafetyMonitor { spec, violation })
}

/// Formats `test` in the spec language. Returns `None` if it reads a message, or a field that is no input or result.
fn format_test(spec: &Spec, test: &RecordPredicate) -> Option<String> {
    let join_operands = |operands: &[RecordPredicate], operator: &str| {
        Some(operands.iter().map(|operand| format_test(spec, operand)).collect::<Option<Vec<String>>>()?.join(operator))
    };
    let text = ensure_stack(|| match test {
        RecordPredicate::Not(operand) => Some(format!("not {}", format_test(spec, operand)?)),
        RecordPredicate::All(operands) => join_operands(operands, " and "),
        RecordPredicate::Any(operands) => join_operands(operands, " or "),
        RecordPredicate::Compare(relation, left, right) => {
            Some(format!("({}) {} ({})", format_term(spec, left)?, relation.get_symbol(), format_term(spec, right)?))
        }
        RecordPredicate::Present(_) | RecordPredicate::Matches(..) => None,
    });
    text.map(|text| format!("({text})"))
}

fn format_term(spec: &Spec, term: &RecordTerm) -> Option<String> {
    match term {
        RecordTerm::Field(name) => {
            spec.input_names().chain(spec.result_names()).any(|known_name| known_name == name).then(|| name.clone())
        }
        RecordTerm::Node(root) => {
            spec.find_definition_by_root(*root).map(|definition| spec.format_reference(definition))
        }
        RecordTerm::State(state) => Some(spec[*state].name.clone()),
        RecordTerm::Bool(truth) => Some(truth.to_string()),
        RecordTerm::Number(number) => {
            Some(spec.format_expression(&Expression::from_literal(Value::Number(number.clone()))))
        }
        RecordTerm::Text(text) => {
            spec.member(text).map(|member| spec.format_expression(&Expression::from_literal(member)))
        }
        RecordTerm::Message | RecordTerm::Length(_) | RecordTerm::Item(..) => None,
    }
}
