//! Builds the template context: the variables that an export template can use.

use minijinja::{Value, context};

use super::names::{ExportNames, build_identifiers};
use super::options::{Kind, Options};
use super::plausibility::{PlausibilityTables, iter_conditions};
use super::regions::Region;
use super::typed_suite::{Field, TypedSuite};
use crate::base::number::Number;
use crate::lang::spec::{Definition, Interval, Spec, Type};
use crate::suite::codec::{TemplateEncoder, get_type_name};
use crate::suite::file::{Cell, CoverageGap, Infeasible, Test, Unsettled};

/// The number of significant digits to which a non-terminating bound is rounded.
const BOUND_DIGITS: i32 = 25;

pub(super) struct TemplateContext<'a> {
    pub typed_suite: TypedSuite,
    pub spec: Option<&'a Spec>,
    pub kind: Kind,
    pub options: &'a Options,
    pub names: ExportNames,
    pub plausibility: PlausibilityTables,
    /// For each step of each test, the index of the JUnit inner class that contains it.
    pub java_tables: Vec<usize>,
}

impl TemplateContext<'_> {
    pub fn to_value(&self) -> Value {
        let TemplateContext { typed_suite: typed, plausibility, .. } = self;
        let suite = &typed.suite;
        let build_columns = |fields: &[Field]| -> Vec<Value> {
            let names: Vec<String> = fields.iter().map(|field| field.name.clone()).collect();
            fields
                .iter()
                .zip(build_identifiers(&names, self.kind))
                .map(|(field, identifier)| self.build_column(field, identifier))
                .collect()
        };
        let results = build_columns(&typed.results);
        let conditions = self
            .spec
            .into_iter()
            .flat_map(|spec| iter_conditions(spec).map(|condition| build_condition(spec, condition)));
        let mut step_indices = 0..;
        let tests = suite.tests.iter().map(|test| self.build_test(test, &mut step_indices));
        context! {
            title => suite.title.as_deref(),
            spec => suite.spec.as_deref(),
            strategy => suite.strategy.as_str(),
            sequences => suite.sequences,
            adapter => self.names.adapter.as_str(),
            class => self.names.class.as_str(),
            inputs => Value::from_iter(build_columns(&typed.inputs)),
            observed => Value::from_iter(build_columns(&typed.observed)),
            plausible => conditions.collect::<Value>(),
            checked => plausibility.checked_columns.iter().map(|&index| results[index].clone()).collect::<Value>(),
            condition_messages => build_string_list(&plausibility.messages),
            results => Value::from_iter(results),
            tests => tests.collect::<Value>(),
            incomplete => self.options.coverage_gap.as_ref().map(build_gap),
            infeasible => suite.infeasible.iter().map(build_infeasible).collect::<Value>(),
            undecided => suite.undecided.iter().map(build_unresolved_goal).collect::<Value>(),
            no_decimal_test => suite.no_decimal_test.iter().map(build_unresolved_goal).collect::<Value>(),
            no_float_test => suite.no_float_test.iter().map(build_unresolved_goal).collect::<Value>(),
            arithmetic => suite.arithmetic.get_name(),
            remarks => build_string_list(&suite.remarks),
        }
    }

    /// `step_indices` yields the suite-wide index of each step.
    fn build_test(&self, test: &Test, step_indices: &mut impl Iterator<Item = usize>) -> Value {
        let build_row = |fields: &[Field], cells: &[Cell]| {
            Value::from_pairs(
                fields
                    .iter()
                    .zip(cells)
                    .map(|(field, cell)| (field.name.as_str(), self.get_encoder().encode_cell(cell, &field.ty))),
            )
        };
        let build_step = |(step, index): (&crate::suite::file::Step, usize)| {
            let violations = self.plausibility.violations.get(index).into_iter().flatten();
            context! {
                inputs => build_row(&self.typed_suite.inputs, &step.inputs),
                expect => build_row(&self.typed_suite.results, &step.expect),
                bounds => self.build_bounds(&step.expect),
                violations => violations.map(|violation| self.build_violation(violation)).collect::<Value>(),
                java_table => self.java_tables.get(index).copied(),
            }
        };
        let steps: Vec<Value> = test.steps.iter().zip(step_indices).map(build_step).collect();
        let get_first_step_attribute = |attribute: &str| steps.first().and_then(|step| step.get_attr(attribute).ok());
        context! {
            id => test.id.as_str(),
            purpose => build_string_list(&test.purpose),
            requirements => build_string_list(&test.requirements),
            double_sensitive => build_string_list(&test.double_sensitive),
            inputs => get_first_step_attribute("inputs"),
            expect => get_first_step_attribute("expect"),
            steps => steps.iter().collect::<Value>(),
        }
    }

    fn build_column(&self, field: &Field, identifier: String) -> Value {
        let (ty, within) = (&field.ty, field.tolerance.within.clone().unwrap_or(Number::ZERO));
        let (relative_slack, absolute_slack) = self.compute_slacks(field);
        context! {
            name => field.name.as_str(),
            identifier => identifier,
            type => get_type_name(ty),
            description => field.description.as_deref(),
            unit => field.unit.as_deref(),
            members => build_string_list(&field.members),
            tolerance => self.get_encoder().encode_number(&if ty.is_int() { within.floor() } else { within }, ty),
            relative_slack => self.get_encoder().encode_number(&relative_slack, ty),
            absolute_slack => self.get_encoder().encode_number(&absolute_slack, ty),
        }
    }

    /// Returns `(relative, absolute)` margins that accept no more than `run` does at any expected value of `field`.
    fn compute_slacks(&self, field: &Field) -> (Number, Number) {
        let (suite, mut absolute) = (&self.typed_suite.suite, field.tolerance.get_margin(&Number::ZERO));
        let mut relative = field.tolerance.get_margin(&1_000_000.into()).divide_by(&1_000_000.into());
        let index = suite.results.iter().position(|name| *name == field.name);
        for cell in index.into_iter().flat_map(|index| suite.iter_column(|step| &step.expect, index)) {
            if let Cell::Number(expected) = cell {
                let margin = field.tolerance.get_margin(expected);
                relative = margin.checked_div(&expected.abs()).into_iter().fold(relative, Number::min);
                absolute = absolute.min(margin);
            }
        }
        (relative, absolute)
    }

    /// Maps the name of each real result in `expected` to the minimum and maximum accepted value.
    fn build_bounds(&self, expected: &[Cell]) -> Value {
        let reals = self.typed_suite.results.iter().zip(expected).filter(|(field, _)| field.ty.is_real());
        Value::from_pairs(reals.filter_map(|(field, cell)| {
            let Cell::Number(expected) = cell else { return None };
            let Interval { low, high } = field.tolerance.get_interval(expected);
            let round_bound = |bound: Number| match bound.decimal_places() {
                Some(_) => bound,
                None => bound.round(BOUND_DIGITS - bound.get_decimal_exponent()),
            };
            Some((
                field.name.as_str(),
                Value::from_iter(
                    [low, high].map(|bound| self.get_encoder().encode_number(&round_bound(bound), &Type::REAL)),
                ),
            ))
        }))
    }

    fn get_encoder(&self) -> TemplateEncoder {
        TemplateEncoder { arithmetic: self.typed_suite.suite.arithmetic }
    }

    /// Formats each range as `index, low, high`, where `index` refers to `checked`. These literals are valid in every
    /// target language.
    fn build_violation(&self, (condition, region): &(usize, Region)) -> Value {
        let get_index = |column: usize| {
            self.plausibility.checked_columns.partition_point(|&checked_column| checked_column < column)
        };
        let ranges =
            region.iter().map(|range| format!("{}, {:?}, {:?}", get_index(range.column), range.low, range.high));
        context! { condition => *condition, ranges => ranges.collect::<Value>() }
    }
}

fn build_condition(spec: &Spec, condition: &Definition) -> Value {
    context! {
        name => condition.name.as_str(),
        description => condition.label.description.as_deref(),
        requirements => build_string_list(&condition.label.requirements),
        text => spec.format_expression(&condition.root.into()),
    }
}

fn build_gap(gap: &CoverageGap) -> Value {
    context! { kind => gap.kind.get_name(), message => gap.message.as_str(), goals => build_string_list(&gap.goals), allowed => gap.is_allowed }
}

fn build_infeasible(entry: &Infeasible) -> Value {
    let build_literal = |(cause, value): &(String, bool)| context! { cause => cause, value => *value };
    context! {
        purpose => entry.purpose.as_str(),
        requirements => build_string_list(&entry.requirements),
        constraint => entry.constraint.iter().map(build_literal).collect::<Value>(),
        conflict => entry.conflict.iter().map(|part| context! { text => &part.text, line => part.line }).collect::<Value>(),
    }
}

fn build_unresolved_goal(entry: &Unsettled) -> Value {
    context! { goal => entry.goal.as_str(), line => entry.line, reason => entry.reason.as_str() }
}

fn build_string_list(texts: &[String]) -> Value {
    texts.iter().collect()
}
