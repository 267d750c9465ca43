//! Maps records and messages to actions by the spec's `map` rules.

use std::borrow::Cow;
use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::dependencies::Dependencies;
use super::record::{ACTIONS_FIELD, FieldValue, Fields, ListedMessage, MESSAGE_FIELD};
use super::rule_evaluation::RuleContext;
use crate::base::source::{normalize_unicode, suggest_spelling, truncate_text};
use crate::lang::spec::safety::{ActionId, MapRule, RecordTerm};
use crate::lang::spec::{Evaluation, NodeId, Spec, Value, VariableId};

/// Without `--message`, the message is in the first of these fields that a record has.
const DEFAULT_MESSAGE_FIELDS: [&str; 3] = ["action", "event", MESSAGE_FIELD];

pub struct Mapper<'s> {
    spec: &'s Spec,
    action_ids: FxHashMap<&'s str, ActionId>,
    names_by_lowercase: FxHashMap<String, &'s str>,
    pub message_fields: Vec<String>,
    pub rules: Vec<AnalyzedRule<'s>>,
    /// Set when a message is the name of an action.
    pub has_seen_action_name: Cell<bool>,
}

pub struct AnalyzedRule<'s> {
    pub rule: &'s MapRule,
    /// Whether the rule matches a pattern against the message.
    pub has_pattern: bool,
    /// The terms that the spec evaluates.
    nodes: Vec<NodeId>,
    states: Vec<VariableId>,
    /// The dependencies of `nodes` and `states`.
    pub dependencies: Dependencies,
}

impl<'s> AnalyzedRule<'s> {
    fn new(spec: &Spec, rule: &'s MapRule) -> AnalyzedRule<'s> {
        let (mut has_pattern, mut nodes, mut states) = (false, Vec::new(), Vec::new());
        for term in rule.list_terms() {
            match *term {
                RecordTerm::Message => has_pattern = true,
                RecordTerm::Node(node) => nodes.push(node),
                RecordTerm::State(state) => states.push(state),
                _ => {}
            }
        }
        AnalyzedRule { rule, has_pattern, dependencies: Dependencies::new(spec, &nodes, &states), nodes, states }
    }

    /// Called when the rule's condition is undefined. Returns an error unless the record lacks a field that the rule
    /// reads, because the run would otherwise silently lose the rule's actions.
    fn check_undefined(&self, context: &RuleContext<'_>) -> Result<(), String> {
        let Some(evaluation) = context.evaluation else { return Ok(()) };
        let spec = evaluation.spec;
        let states = self.states.iter().map(|state| &evaluation.variables[state.index()]);
        let mut values = self.nodes.iter().map(|&node| &evaluation[node]).chain(states);
        let mut logged = self.dependencies.direct.iter().filter(|dependency| dependency.is_logged(spec));
        if values.all(|value| *value != Value::Undefined)
            || logged.any(|dependency| context.fields.get_text(dependency.get_name(spec)).is_none())
        {
            return Ok(());
        }
        let mut states = self.dependencies.direct.iter().filter(|dependency| !dependency.is_logged(spec));
        let cause = states.find(|state| *state.get_value(evaluation) == Value::Undefined).map(|state| {
            format!("; `next {}` had no value at an earlier record, which may lack a field", state.get_name(spec))
        });
        Err(format!(
            "the `map` rule on line {} of {} is undefined for {}{}",
            spec.sources.get_line(self.rule.span),
            spec.sources.get_main_name(),
            self.dependencies.format_values(evaluation),
            cause.unwrap_or_default()
        ))
    }
}

impl<'s> Mapper<'s> {
    pub fn new(spec: &'s Spec) -> Mapper<'s> {
        let safety = &spec.safety;
        Mapper {
            spec,
            action_ids: safety.list_action_ids().map(|action| (safety.get_action_name(action), action)).collect(),
            names_by_lowercase: safety
                .list_action_ids()
                .map(|action| (safety.get_action_name(action).to_lowercase(), safety.get_action_name(action)))
                .collect(),
            message_fields: DEFAULT_MESSAGE_FIELDS.map(str::to_owned).into(),
            rules: safety.rules.iter().map(|rule| AnalyzedRule::new(spec, rule)).collect(),
            has_seen_action_name: Cell::new(false),
        }
    }

    pub fn set_message_field(&mut self, name: &str) {
        self.message_fields = vec![name.to_owned()];
    }

    /// Returns the name of every field that a rule or the message may be read from.
    pub fn list_fields(&self) -> impl Iterator<Item = &str> {
        let named = self.spec.safety.rules.iter().flat_map(|rule| &rule.fields);
        named.chain(&self.message_fields).map(String::as_str).chain([ACTIONS_FIELD])
    }

    /// Appends to `actions` the actions for a token or line of a plain-text log.
    pub fn map_message(&self, message: &str, actions: &mut Vec<ActionId>) -> Result<(), String> {
        let context = RuleContext {
            fields: &&[(MESSAGE_FIELD, message)][..],
            message: Some(normalize_unicode(message)),
            evaluation: None,
        };
        self.apply_rules(&context, self.iter_rules(MESSAGE_FIELD), true, actions)
    }

    pub fn is_silent(&self, message: &str) -> bool {
        let mut actions = Vec::new();
        self.map_message(message, &mut actions).is_ok() && actions.iter().all(|&action| action == ActionId::SILENT)
    }

    /// Appends the record's actions to `actions`. `has_values` is true if the record has a value for any variable or
    /// result.
    pub fn map_record(
        &self,
        fields: &dyn Fields,
        evaluation: Option<&Evaluation<'_>>,
        has_values: bool,
        actions: &mut Vec<ActionId>,
    ) -> Result<(), String> {
        if self.spec.safety.actions.len() == 1 {
            return Ok(());
        }
        let (field, message) =
            self.message_fields.iter().find_map(|name| Some((&**name, fields.get_text(name)?))).unzip();
        if let Some(list) =
            fields.get(ACTIONS_FIELD).map(FieldValue::into_items).filter(|list| !list.is_empty() || message.is_none())
        {
            return self.map_action_list(&RuleContext { fields, message: None, evaluation }, &list, actions);
        }
        self.apply_rules(
            &RuleContext { fields, message, evaluation },
            self.iter_rules(field.unwrap_or_default()),
            field == Some(MESSAGE_FIELD),
            actions,
        )?;
        match &self.spec.safety.default_actions {
            _ if !actions.is_empty() => {}
            Some(others) => actions.extend(others),
            // A record of variable values for which no rule applies produces no action.
            None if has_values => {}
            None => {
                let fields = self.message_fields.join("`, `");
                return Err(format!(
                    "no `map` rule matches this record, and it has no `{fields}` or `{ACTIONS_FIELD}`"
                ));
            }
        }
        Ok(())
    }

    /// Yields each rule, with whether it reads the message. `field` is the name of the message field.
    fn iter_rules(&self, field: &str) -> impl Iterator<Item = (&AnalyzedRule<'s>, bool)> {
        self.rules.iter().map(move |analyzed| {
            (analyzed, analyzed.has_pattern || analyzed.rule.fields.iter().any(|name| name == field))
        })
    }

    /// Applies the rules that do not read the message once to `record`, and the other rules to each message in `list`.
    fn map_action_list(
        &self,
        record: &RuleContext<'_>,
        list: &[Cow<'_, str>],
        actions: &mut Vec<ActionId>,
    ) -> Result<(), String> {
        let select_rules = |expected: bool| {
            self.iter_rules(MESSAGE_FIELD).filter(move |&(_, reads_message)| reads_message == expected)
        };
        self.apply_rules(record, select_rules(false), false, actions)?;
        list.iter().try_for_each(|message| {
            let fields = &ListedMessage { message, record: record.fields };
            let context = RuleContext { fields, message: Some(Cow::Borrowed(message)), evaluation: record.evaluation };
            self.apply_rules(&context, select_rules(true), false, actions)
        })
    }

    /// Appends the actions of all `rules`, then the action for the message, unless a rule that reads it has matched.
    fn apply_rules<'m>(
        &'m self,
        context: &RuleContext<'_>,
        rules: impl Iterator<Item = (&'m AnalyzedRule<'s>, bool)>,
        may_be_free_text: bool,
        actions: &mut Vec<ActionId>,
    ) -> Result<(), String> {
        let (safety, previous_count) = (&self.spec.safety, actions.len());
        let (mut is_consumed, mut is_message_read) = (false, false);
        for (analyzed, reads_message) in rules {
            let rule_actions = match context.apply_rule(analyzed.rule)? {
                Some(rule_actions) => rule_actions,
                None => analyzed.check_undefined(context).map(|()| &[])?,
            };
            is_consumed |= reads_message && !rule_actions.is_empty();
            is_message_read |= reads_message;
            actions.extend(rule_actions);
        }
        let Some(message) = context.message.as_deref().filter(|_| !is_consumed) else { return Ok(()) };
        match (self.action_ids.get(message), &safety.default_actions) {
            (Some(&action), _) => {
                self.has_seen_action_name.set(true);
                actions.push(action);
            }
            // The message is free text, and rules on other fields have mapped the record.
            _ if !is_message_read && may_be_free_text && actions.len() > previous_count => {}
            (None, Some(others)) => match self.names_by_lowercase.get(&message.to_lowercase()) {
                // Mapping it by `others` would hide a forbidden action.
                Some(name) if !others.iter().map(|&action| safety.get_action_name(action)).eq([*name]) => {
                    return Err(format!(
                        "`{message}` differs from the action `{name}` only in letter case; \
                         map it explicitly, as in `map \"{message}\" to {name}`"
                    ));
                }
                _ => actions.extend(others),
            },
            (None, None) => {
                let help = suggest_spelling(message, self.action_ids.keys().copied())
                    .unwrap_or("add it to `action`, add a `map` rule, or write `map others to tau`".to_owned());
                return Err(format!("`{}` is neither a declared action nor mapped; {help}", truncate_text(message)));
            }
        }
        Ok(())
    }
}
