//! Parses the values of the spec's variables and results from the fields of a record.

use std::collections::BTreeSet;

use super::dependencies::{Dependencies, Dependency};
use super::record::{Fields, is_non_finite};
use crate::base::source::truncate_text;
use crate::lang::spec::{DeclaredType, Role, Spec, Type, Value};
use crate::suite::codec::parse_value;

pub struct ValueParser<'s> {
    spec: &'s Spec,
    /// The results that some rule depends on. The fields of other results are ignored.
    results: Vec<LoggedResult<'s>>,
}

struct LoggedResult<'s> {
    /// Index into `spec.results`.
    index: usize,
    name: &'s str,
    ty: DeclaredType,
    is_read_by_state: bool,
}

/// A missing value is undefined, as is a NaN that the program output.
pub struct RecordValues {
    pub variables: Vec<Value>,
    pub results: Vec<Value>,
    /// Whether the record has an input, an `observed` value or a result that is read.
    pub has_values: bool,
    /// Whether the record advances the state.
    pub is_step: bool,
}

impl<'s> ValueParser<'s> {
    pub fn new<'d>(spec: &'s Spec, rules: impl Iterator<Item = &'d Dependencies>) -> ValueParser<'s> {
        let logged: BTreeSet<Dependency> = rules.flat_map(|rule| &rule.logged).copied().collect();
        let states: Vec<_> = spec.list_state_variables().map(|(state, ..)| state).collect();
        let read_by_state = Dependencies::new(spec, &[], &states).logged;
        let results = spec.results.iter().enumerate().filter(|&(_, &id)| logged.contains(&Dependency::Result(id)));
        let results = results.map(|(index, &id)| LoggedResult {
            index,
            name: &spec[id].name,
            ty: spec.get_result_type(id),
            is_read_by_state: read_by_state.binary_search(&Dependency::Result(id)).is_ok(),
        });
        ValueParser { spec, results: results.collect() }
    }

    /// Returns the name and type of each field that [`ValueParser::parse_record`] reads.
    pub fn list_fields(&self) -> impl Iterator<Item = (&str, &DeclaredType)> {
        let variables = self.spec.variables.iter().filter(|variable| !matches!(variable.role, Role::State { .. }));
        let results = self.results.iter().map(|result| (result.name, &result.ty));
        variables.map(|variable| (variable.name.as_str(), &variable.ty)).chain(results)
    }

    /// `state` has the value of each state variable before the record.
    pub fn parse_record(&self, fields: &dyn Fields, state: &[Value]) -> Result<RecordValues, String> {
        let (spec, mut state) = (self.spec, state.iter().cloned());
        let mut values = RecordValues {
            variables: Vec::with_capacity(spec.variables.len()),
            results: vec![Value::Undefined; self.results.last().map_or(0, |result| result.index + 1)],
            has_values: false,
            is_step: spec.get_inputs().is_empty(),
        };
        for variable in &spec.variables {
            let is_input = variable.role == Role::Input;
            let value = match variable.role {
                Role::State { .. } => state.next(),
                _ => self.parse_field(fields, &variable.name, &variable.ty, !is_input)?.inspect(|_| {
                    values.has_values = true;
                    values.is_step |= is_input;
                }),
            };
            values.variables.push(value.unwrap_or(Value::Undefined));
        }
        for result in &self.results {
            if let Some(value) = self.parse_field(fields, result.name, &result.ty, true)? {
                values.results[result.index] = value;
                values.has_values = true;
                values.is_step |= result.is_read_by_state;
            }
        }
        Ok(values)
    }

    /// Returns `None` if the field is missing or blank.
    fn parse_field(
        &self,
        fields: &dyn Fields,
        name: &str,
        ty: &Type,
        allows_non_finite: bool,
    ) -> Result<Option<Value>, String> {
        let parse_text = |text: &str| match ty.is_number() {
            true if allows_non_finite && is_non_finite(text) => Ok(Value::Undefined),
            true => fields
                .parse_number(text)
                .map(Value::Number)
                .map_err(|reason| format!("{name} is `{}`: {reason}", truncate_text(text))),
            false => parse_value(self.spec, ty, text).map_err(|reason| format!("{name}: {reason}")),
        };
        fields.get_text(name).map(|text| parse_text(&text)).transpose()
    }
}
