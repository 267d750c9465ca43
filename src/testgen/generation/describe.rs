//! Converts a generation to a suite, with purposes and conflicts in the spec's own expressions.

use super::outcome::{GenerateError, Generation, GoalStatus};
use crate::analysis::{Finding, SpecError};
use crate::base::source::Span;
use crate::engine::encode::SymbolicSpec;
use crate::engine::feasibility::{FeasibilityChecker, NoValidInput};
use crate::engine::strategy::Plan;
use crate::lang::fault::FaultClass;
use crate::lang::spec::{Expression, NodeId, Op, Spec};
use crate::suite::file::{Cell, ConflictPart, FaultCount, Infeasible, Step, Suite, Test, Unsettled};

/// The maximum number of constraints, and of faults, that a test's purpose names.
const MAX_NAMED_GOALS: usize = 2;
const MAX_RANKED_FAULTS: usize = 256;
const NO_DECIMAL: &str = "only a value with no finite decimal form would do";
const NO_FLOAT: &str = "only values on which floating-point rounding changes or hides the result would do";

pub(super) fn make_no_valid_input_error(circuit: &SymbolicSpec<'_>, problem: NoValidInput) -> GenerateError {
    SpecError::from_findings(circuit.spec, &[Finding::from_no_valid_input(circuit, problem)]).into()
}

/// Returns the minimal unsatisfiable core of an infeasible constraint, in source order.
pub(super) fn describe_conflict(
    circuit: &SymbolicSpec<'_>,
    checker: &mut FeasibilityChecker<'_>,
    plan: &Plan,
    constraint: usize,
) -> Vec<(String, Span)> {
    let (spec, constraint) = (circuit.spec, &plan.constraints[constraint]);
    let parts = plan.conditions.list_conjuncts(constraint.condition);
    let conflict = checker.find_conflict(&circuit.terms, &parts.iter().map(|part| part.lit).collect::<Vec<_>>());
    let format_part = |&index: &usize| {
        // A cause is printed as the comparison that it names, because the comparisons conflict.
        let expression = match parts[index].expression {
            Expression::Node(node) if matches!(spec[spec.resolve_references(node)].op, Op::Compare(_)) => {
                spec.resolve_references(node).into()
            }
            ref other => other.clone(),
        };
        let span = find_span(spec, &expression).unwrap_or(spec[constraint.decision].span);
        (
            parts[index]
                .format_description(spec)
                .unwrap_or_else(|| spec.format_expression(&expression.with_polarity(parts[index].truth))),
            span,
        )
    };
    let mut texts: Vec<(String, Span)> = conflict.parts.iter().map(format_part).collect();
    texts.sort_by_key(|(_, span)| *span);
    texts.extend(conflict.format_assumptions(circuit));
    texts
}

fn find_span(spec: &Spec, expression: &Expression) -> Option<Span> {
    match expression {
        Expression::Node(node) => Some(spec[*node].span),
        Expression::Apply(_, operands) => operands.iter().find_map(|operand| find_span(spec, operand)),
    }
}

/// Returns, for each test, the goals that it meets first. Those that no other test meets come first.
fn group_goals_by_test(statuses: &[GoalStatus], test_count: usize) -> Vec<Vec<usize>> {
    let mut credits = vec![Vec::new(); test_count];
    for is_unique_pass in [true, false] {
        for (index, status) in statuses.iter().enumerate() {
            if let GoalStatus::Met { test, is_unique } = *status
                && is_unique == is_unique_pass
            {
                credits[test].push(index);
            }
        }
    }
    credits
}

impl Generation<'_> {
    /// Returns the suite, with its tests numbered from 1. The caller sets the path of the spec.
    pub fn suite(&self) -> Suite {
        let spec = self.spec;
        let requirements = spec.list_requirement_ids();
        let get_requirements =
            |node: NodeId| spec.find_enclosing_definition(node).map_or(&[][..], |owner| &requirements[owner.index()]);
        let mut suite = Suite {
            strategy: self.strategy.to_string(),
            fault_classes: self.fault_classes.format_list(),
            minimized: self.minimized,
            next_id: self.tests.len() as u64 + 1,
            tests: self.build_tests(&get_requirements),
            faults: self.count_faults(),
            infeasible: self.list_infeasible(&get_requirements),
            undecided: self
                .list_unresolved(|status| if let GoalStatus::Undecided(reason) = status { Some(reason) } else { None }),
            no_decimal_test: self.list_unresolved(|status| (*status == GoalStatus::NoDecimal).then_some(NO_DECIMAL)),
            no_float_test: self.list_unresolved(|status| (*status == GoalStatus::NoFloat).then_some(NO_FLOAT)),
            remarks: self.plan.remarks.clone(),
            ..Suite::for_spec(spec)
        };
        suite.undecided.extend(self.list_undecided_pairs());
        suite.store_fingerprints();
        suite
    }

    /// Returns every fault with its status, as JSON. `ids` has the ID of each test.
    pub(crate) fn list_faults_as_json(&self, ids: &[String]) -> serde_json::Value {
        let spec = self.spec;
        let entries = self.faults.iter().zip(&self.fault_statuses).map(|(fault, status)| {
            let (class, scope, fault) = (fault.class, fault.describe_scope(spec), fault.get_origin());
            let mut entry = serde_json::json!({
                "class": class.name(),
                "in": spec.find_enclosing_definition(fault.node).map(|owner| &spec[owner].name),
                "line": spec.sources.get_line(spec[fault.node].span),
                "written": spec.format_truncated(&fault.node.into()),
                "faulty": spec.format_truncated(&fault.build_replacement(spec)),
            });
            let (status_name, detail) = match status {
                GoalStatus::Met { test, .. } => ("detected", Some(("test", ids[*test].as_str()))),
                GoalStatus::Impossible => ("equivalent", None),
                GoalStatus::NoDecimal => ("no_decimal_test", None),
                GoalStatus::NoFloat => ("no_float_test", None),
                GoalStatus::Undecided(reason) => ("undecided", Some(("reason", &**reason))),
                GoalStatus::Waived => ("undecided", None),
            };
            scope.into_iter().for_each(|scope| entry["only"] = scope.into());
            entry["end"] = status_name.into();
            detail.into_iter().for_each(|(key, text)| entry[key] = text.into());
            entry
        });
        entries.collect()
    }

    fn build_tests<'a>(&self, requirements: &dyn Fn(NodeId) -> &'a [&'a str]) -> Vec<Test> {
        let (spec, test_count) = (self.spec, self.tests.len());
        let credited = group_goals_by_test(&self.constraint_statuses, test_count)
            .into_iter()
            .zip(group_goals_by_test(&self.fault_statuses, test_count));
        let to_cells = |values: &Vec<_>| values.iter().map(|value| Cell::from_value(spec, value)).collect();
        let tests = self.tests.iter().zip(credited).enumerate().map(|(index, (test, (constraints, faults)))| {
            let decisions = constraints.iter().map(|&constraint| self.plan.constraints[constraint].decision);
            let nodes = decisions.chain(faults.iter().map(|&fault| self.faults[fault].node));
            let ids: std::collections::BTreeSet<&str> = nodes.flat_map(requirements).copied().collect();
            Test {
                id: format!("T{}", index + 1),
                purpose: [self.describe_purpose(&constraints, &faults), test.extra_purposes.clone()].concat(),
                requirements: ids.into_iter().map(str::to_owned).collect(),
                steps: test
                    .steps
                    .iter()
                    .zip(&test.results)
                    .map(|(inputs, results)| Step { inputs: to_cells(inputs), expect: to_cells(results) })
                    .collect(),
                ..Test::default()
            }
        });
        tests.collect()
    }

    fn describe_purpose(&self, constraints: &[usize], faults: &[usize]) -> Vec<String> {
        let spec = self.spec;
        let mut lines: Vec<String> = constraints
            .iter()
            .take(MAX_NAMED_GOALS)
            .map(|&index| self.plan.constraints[index].describe_purpose(spec))
            .collect();
        // One fault for each node is enough; relation and boundary faults are the most informative.
        let mut ranked: Vec<usize> = faults.iter().copied().take(MAX_RANKED_FAULTS).collect();
        let is_unique = |index: usize| matches!(self.fault_statuses[index], GoalStatus::Met { is_unique: true, .. });
        ranked.sort_by_key(|&index| {
            let fault = &self.faults[index];
            let is_informative = matches!(fault.get_origin().class, FaultClass::Relation | FaultClass::Boundary);
            let is_confined = matches!(fault.class, FaultClass::Use | FaultClass::Context);
            (!is_unique(index) && (is_confined || !is_informative), !is_informative, is_confined, !is_unique(index))
        });
        ranked.dedup_by_key(|index| self.faults[*index].node);
        let shown = &ranked[..ranked.len().min(if lines.is_empty() { MAX_NAMED_GOALS } else { 1 })];
        lines.extend(shown.iter().map(|&index| format!("fails if {}", self.faults[index].describe(spec))));
        if constraints.len() > MAX_NAMED_GOALS {
            lines.push(format!("and {} more of the strategy's constraints", constraints.len() - MAX_NAMED_GOALS));
        }
        lines
    }

    fn count_faults(&self) -> Vec<FaultCount> {
        let mut counts =
            FaultClass::ALL.map(|class| FaultCount { class: class.name().to_owned(), ..FaultCount::default() });
        for (fault, status) in self.faults.iter().zip(&self.fault_statuses) {
            let count = &mut counts[fault.class as usize];
            match status {
                GoalStatus::Met { .. } => count.detected += 1,
                GoalStatus::Impossible => count.equivalent += 1,
                GoalStatus::NoDecimal => count.no_decimal_test += 1,
                GoalStatus::NoFloat => count.no_float_test += 1,
                GoalStatus::Undecided(_) | GoalStatus::Waived => count.undecided += 1,
            }
        }
        counts
            .into_iter()
            .filter(|count| {
                count.detected + count.equivalent + count.no_decimal_test + count.no_float_test + count.undecided > 0
            })
            .collect()
    }

    /// Returns the purpose of the constraint at `index` in the plan.
    pub(crate) fn describe_constraint(&self, index: usize) -> String {
        self.plan.constraints[index].describe_purpose(self.spec)
            + if self.unreachable.contains(&index) { ", at a state that can be reached" } else { "" }
    }

    fn list_infeasible<'a>(&self, requirements: &dyn Fn(NodeId) -> &'a [&'a str]) -> Vec<Infeasible> {
        let spec = self.spec;
        let entry = |(&index, conflict): (&usize, &Vec<(String, Span)>)| {
            let constraint = &self.plan.constraints[index];
            let parts = self.plan.conditions.list_conjuncts(constraint.condition);
            Infeasible {
                purpose: self.describe_constraint(index),
                requirements: requirements(constraint.decision).iter().map(|&id| id.to_owned()).collect(),
                constraint: parts.iter().map(|part| (part.format_brief(spec), part.truth)).collect(),
                conflict: conflict
                    .iter()
                    .map(|(text, span)| ConflictPart { text: text.clone(), line: spec.sources.get_line(*span) })
                    .collect(),
            }
        };
        self.conflicts.iter().map(entry).collect()
    }

    fn list_unresolved(&self, reason: impl Fn(&GoalStatus) -> Option<&str>) -> Vec<Unsettled> {
        let spec = self.spec;
        let entry = |goal: String, node: NodeId, reason: &str| Unsettled {
            goal,
            line: spec.sources.get_line(spec[node].span),
            reason: reason.to_owned(),
        };
        let constraints = self.plan.constraints.iter().zip(&self.constraint_statuses);
        let constraints = constraints.filter_map(|(constraint, status)| {
            reason(status).map(|reason| entry(constraint.describe_purpose(spec), constraint.decision, reason))
        });
        let faults = self.faults.iter().zip(&self.fault_statuses);
        let faults = faults.filter_map(|(fault, status)| {
            reason(status).map(|reason| entry(format!("fails if {}", fault.describe(spec)), fault.node, reason))
        });
        constraints.chain(faults).collect()
    }
}
