//! Checks that a log has every field that a rule reads. A rule with a misspelt field would never apply, so every run
//! would pass it.

use std::collections::BTreeMap;

use super::dependencies::Dependency;
use super::mapping::Mapper;
use super::plausible::{Condition, ConditionKind};
use super::record::{ACTIONS_FIELD, Fields, MESSAGE_FIELD};
use crate::base::source::truncate_text;
use crate::lang::spec::Spec;

pub struct FieldTracker<'s> {
    spec: &'s Spec,
    /// Every field that a rule reads, by name.
    usages: BTreeMap<&'s str, FieldUsage>,
    /// The line of the first rule with a pattern for the message.
    message_rule_line: Option<usize>,
    /// The fields that are absent from all records of all logs so far.
    pub unseen: Vec<&'s str>,
    /// The required fields that are absent from all records of the current log so far.
    missing: Vec<&'s str>,
    is_message_missing: bool,
}

#[derive(Default)]
struct FieldUsage {
    /// A description of the first rule that requires the field. `None` if every rule guards it with `present`.
    required_by: Option<String>,
    is_result: bool,
}

impl<'s> FieldTracker<'s> {
    pub fn new(spec: &'s Spec, mapper: &Mapper<'s>, conditions: &[Condition<'s>]) -> FieldTracker<'s> {
        let mut usages = BTreeMap::<&str, FieldUsage>::new();
        let mut add_usage = |name: &'s str, is_result: bool, required_by: Option<&String>| {
            let usage = usages.entry(name).or_default();
            usage.required_by = usage.required_by.take().or_else(|| required_by.cloned());
            usage.is_result |= is_result;
        };
        let describe =
            |dependency: &Dependency| (dependency.get_name(spec), matches!(dependency, Dependency::Result(_)));
        for analyzed in &mapper.rules {
            let reader = format!("the `map` rule on line {}", spec.sources.get_line(analyzed.rule.span));
            let optional = analyzed.rule.list_optional_fields();
            let named = analyzed.rule.fields.iter().map(|name| (name.as_str(), false));
            for (name, is_result) in named.chain(analyzed.dependencies.logged.iter().map(describe)) {
                add_usage(name, is_result, (!optional.contains(&name)).then_some(&reader));
            }
        }
        for condition in conditions {
            let keyword = if let ConditionKind::Type(_) = condition.kind { "observed" } else { "plausible" };
            let reader = format!("`{keyword} {}` on line {}", condition.name, spec.sources.get_line(condition.span));
            for (name, is_result) in condition.dependencies.logged.iter().map(describe) {
                add_usage(name, is_result, Some(&reader));
            }
        }
        let message_rule = mapper.rules.iter().find(|analyzed| analyzed.has_pattern);
        FieldTracker {
            spec,
            unseen: usages.keys().copied().collect(),
            usages,
            message_rule_line: message_rule.map(|analyzed| spec.sources.get_line(analyzed.rule.span)),
            missing: Vec::new(),
            is_message_missing: false,
        }
    }

    /// `has_message_option` is true if the user passed `--message`.
    pub fn begin_log(&mut self, has_message_option: bool) {
        let required = self.usages.iter().filter(|(_, usage)| usage.required_by.is_some());
        self.missing = required.map(|(&name, _)| name).collect();
        // Without `map` rules, messages are the only source of actions.
        let safety = &self.spec.safety;
        let has_no_other_source = safety.rules.is_empty() && !safety.requirements.is_empty();
        self.is_message_missing = has_message_option || has_no_other_source || self.message_rule_line.is_some();
    }

    pub fn track_record(&mut self, fields: &dyn Fields, message_fields: &[String]) {
        let has_field = |name: &str| fields.has_field(name) || name == MESSAGE_FIELD && fields.has_field(ACTIONS_FIELD);
        self.unseen.retain(|name| !has_field(name));
        self.missing.retain(|name| !has_field(name));
        if self.is_message_missing {
            self.is_message_missing = !message_fields.iter().map(String::as_str).chain([ACTIONS_FIELD]).any(has_field);
        }
    }

    /// Returns an error if a required field is absent from all records of the current log. The caller prefixes it with
    /// the log's name. `noun` is the format's term for a field.
    pub fn check_log(&self, noun: &str, message_fields: &[String]) -> Result<(), String> {
        let spec_name = self.spec.sources.get_main_name();
        if let Some((name, other_names)) = self.missing.split_first() {
            let FieldUsage { required_by, is_result } = &self.usages[name];
            let reader = required_by.as_deref().unwrap_or_default();
            let mut message = format!("has no {noun} `{name}`, which {reader} of {spec_name} reads");
            if !other_names.is_empty() {
                message += &format!("; it also lacks `{}`", truncate_text(&other_names.join("`, `")));
            }
            if *is_result {
                message += "; an effect or output is read from the log, and a `let` gives the spec's own value";
            }
            return Err(message);
        }
        if self.is_message_missing {
            let names = message_fields.join("`, `");
            let reader =
                self.message_rule_line.map(|line| format!(" for the `map` rule on line {line} of {spec_name}"));
            return Err(format!(
                "has no {noun} `{names}` or `{ACTIONS_FIELD}` with a message{}; name the {noun} with `--message`",
                reader.unwrap_or_default()
            ));
        }
        Ok(())
    }
}
