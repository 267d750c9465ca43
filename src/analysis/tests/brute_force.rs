//! Compares the findings of `check` with exhaustive evaluation of small random specs.

use std::collections::{BTreeMap, BTreeSet};

use borgen::{FaultClasses, GenerateError, generate};

use crate::analysis::{Analysis, Finding, Kind, Level, Options, RemainingSolutions, check, find_solutions};
use crate::lang::spec::{self, AssumptionKind, Evaluation, Expression, NodeId, Op, Spec, Value};
use crate::smt::solver::ResourceLimits;
use crate::test_support::flawed_spec::generate_flawed_spec;
use crate::test_support::random_spec::{enumerate_inputs, enumerate_values, generate_random_spec};
use crate::test_support::seeds::get_seeds;

/// A low budget, so that the few nonlinear specs are undecided quickly.
const BUDGET: f64 = 0.01;
const TRUE: Value = Value::Bool(true);
const FALSE: Value = Value::Bool(false);

/// Returns the nodes that left-to-right short-circuit evaluation visits.
fn find_visited_nodes(step: &Evaluation<'_>) -> BTreeSet<NodeId> {
    let (spec, mut visited_nodes) = (step.spec, BTreeSet::new());
    let mut pending: Vec<NodeId> =
        spec.list_result_roots().chain(spec.assumptions.iter().map(|assumption| assumption.root)).collect();
    while let Some(node) = pending.pop() {
        let operands = &spec[node].operands[..];
        visited_nodes.insert(node);
        match (&spec[node].op, operands.first().and_then(|&first| step[first].truth())) {
            (Op::And | Op::Implies, Some(false) | None) | (Op::Or, Some(true) | None) => pending.push(operands[0]),
            (Op::If | Op::Rule { .. }, None) => pending.push(operands[0]),
            (Op::If | Op::Rule { .. }, Some(truth)) => {
                pending.extend([operands[0], operands[if truth { 1 } else { 2 }]])
            }
            _ => pending.extend(operands),
        }
    }
    visited_nodes
}

fn has_two_values(step: &Evaluation<'_>, cases: NodeId) -> bool {
    let true_rules = step.spec.list_case_rules(cases).0.into_iter().filter(|[condition, _]| step[*condition] == TRUE);
    let values: Vec<&Value> = true_rules.map(|[_, value]| &step[value]).collect();
    values.iter().any(|value| *value != values[0])
}

fn evaluate_with_operator(step: &Evaluation<'_>, op: Op, node: NodeId) -> Value {
    let operands = &step.spec[node].operands;
    step.evaluate_expression(&Expression::new_binary(op, operands[0], operands[1]))
}

/// Returns whether no assumption is false under all interpretations of its `%` and its overlapping rules.
fn is_allowed(step: &Evaluation<'_>) -> bool {
    let spec = step.spec;
    let interpretations = [Op::Mod, Op::Rem].map(|op| {
        spec.evaluate_with_overrides(step.variables.clone(), |node, partial| match spec[node].op {
            Op::Percent => Some(evaluate_with_operator(partial, op.clone(), node)),
            Op::Rule { is_first: true } if has_two_values(partial, node) => Some(Value::Undefined),
            _ => None,
        })
    });
    spec.assumptions.iter().all(|assumption| {
        interpretations.iter().chain([step]).any(|interpretation| interpretation[assumption.root] != FALSE)
    })
}

/// Returns the defects that occur at `step`, each with its node.
fn find_step_defects(step: &Evaluation<'_>) -> BTreeSet<(Kind, NodeId)> {
    let (spec, visited, mut defects) = (step.spec, find_visited_nodes(step), BTreeSet::new());
    let all_defined = spec.list_evaluated_roots().all(|root| step[root] != Value::Undefined);
    for &node in &visited {
        let (op, is_defined) = (&spec[node].op, step[node] != Value::Undefined);
        let is_cases = *op == Op::Rule { is_first: true };
        let end = is_cases.then(|| spec.list_case_rules(node).1);
        let declared = spec
            .definitions
            .iter()
            .find(|definition| definition.root == node)
            .and_then(|definition| definition.declared_type.as_ref());
        let candidates = [
            (Kind::Gap, end.is_some_and(|end| spec[end].op == Op::Gap && visited.contains(&end))),
            (Kind::Overlap, is_cases && is_defined && has_two_values(step, node)),
            (
                Kind::AmbiguousRemainder,
                *op == Op::Percent && all_defined && evaluate_with_operator(step, Op::Rem, node) != step[node],
            ),
            (Kind::DivisionByZero, op.is_division() && step[spec[node].operands[1]] == Value::Number(0.into())),
            (Kind::OutOfType, is_defined && declared.is_some_and(|ty| !ty.contains_value(&step[node]))),
        ];
        defects.extend(candidates.into_iter().filter(|(_, occurs)| *occurs).map(|(kind, _)| (kind, node)));
    }
    defects
}

struct TestCase<'s> {
    spec: &'s Spec,
    analysis: Analysis,
    all_steps: Vec<Evaluation<'s>>,
    allowed_steps: Vec<Evaluation<'s>>,
}

impl TestCase<'_> {
    fn filter_findings(&self, kind: Kind) -> impl Iterator<Item = &Finding> {
        self.analysis.findings.iter().filter(move |finding| finding.kind == kind)
    }

    fn find_reported_nodes(&self, kind: Kind) -> BTreeSet<NodeId> {
        self.filter_findings(kind).filter_map(|finding| finding.node).collect()
    }

    fn list_tested_roots(&self, kind: spec::DefinitionKind) -> impl Iterator<Item = NodeId> {
        let is_tested = self.spec.find_fanin_cone(self.spec.list_result_roots());
        self.spec
            .definitions
            .iter()
            .filter(move |definition| definition.kind == kind && is_tested[definition.root.index()])
            .map(|definition| definition.root)
    }

    fn is_constant(&self, node: NodeId) -> bool {
        [TRUE, FALSE].iter().any(|truth| self.allowed_steps.iter().all(|step| step[node] != *truth))
    }

    fn compile_condition(&self, text: &str) -> impl Fn(&[Value]) -> bool + use<> {
        let (spec, root) = self.spec.with_condition(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        move |inputs| spec.evaluate(inputs.to_vec())[root] == TRUE
    }

    fn assert_step_defects_exact(&self) {
        let expected: BTreeSet<_> = self.allowed_steps.iter().flat_map(find_step_defects).collect();
        let kinds = [Kind::Gap, Kind::Overlap, Kind::AmbiguousRemainder, Kind::DivisionByZero, Kind::OutOfType];
        let reported =
            kinds.into_iter().flat_map(|kind| self.find_reported_nodes(kind).into_iter().map(move |node| (kind, node)));
        assert_eq!(reported.collect::<BTreeSet<_>>(), expected);
        for finding in [Kind::Gap, Kind::Overlap, Kind::DivisionByZero, Kind::OutOfType]
            .into_iter()
            .flat_map(|kind| self.filter_findings(kind))
        {
            let has_defect = |step: &Evaluation<'_>| {
                is_allowed(step) && find_step_defects(step).contains(&(finding.kind, finding.node.unwrap()))
            };
            assert!(!finding.witnesses.is_empty());
            for witness in &finding.witnesses {
                assert!(has_defect(&witness.evaluate_last_step(self.spec)), "{witness:?}");
                let matches_witness = |step: &&Evaluation<'_>| {
                    witness
                        .relevant_variables
                        .iter()
                        .all(|variable| step.variables[variable.index()] == witness.get_last_step()[variable.index()])
                };
                assert!(
                    self.allowed_steps.iter().filter(matches_witness).all(has_defect),
                    "{witness:?} omits a relevant variable"
                );
                let Some(region) = &witness.region else { continue };
                let (is_in_region, mut inputs) =
                    (self.compile_condition(&region.text), witness.get_last_step().to_vec());
                for value in enumerate_values(&self.spec[region.input].ty) {
                    inputs[region.input.index()] = value;
                    let has_defect = has_defect(&self.spec.evaluate(inputs.clone()));
                    // The region of an overlap covers only one pair of rules.
                    assert!(
                        has_defect == is_in_region(&inputs) || has_defect && finding.kind == Kind::Overlap,
                        "{region:?}"
                    );
                }
            }
        }
    }

    fn assert_constants_exact(&self) {
        let find_constants =
            |kind| self.list_tested_roots(kind).filter(|&root| self.is_constant(root)).collect::<BTreeSet<_>>();
        assert_eq!(self.find_reported_nodes(Kind::ConstantEffect), find_constants(spec::DefinitionKind::Effect));
        assert!(
            self.find_reported_nodes(Kind::ConstantCause).is_superset(&find_constants(spec::DefinitionKind::Cause))
        );
        assert!(self.find_reported_nodes(Kind::ConstantCause).iter().all(|&node| self.is_constant(node)));
    }

    fn assert_dead_branches_exact(&self) {
        let (spec, is_tested) = (self.spec, self.spec.find_fanin_cone(self.spec.list_result_roots()));
        let (mut reached, mut taken) = (BTreeSet::new(), BTreeSet::new());
        for step in &self.allowed_steps {
            let visited = find_visited_nodes(step);
            let rules = visited
                .iter()
                .filter(|&&node| spec[node].op == Op::Rule { is_first: true })
                .flat_map(|&node| spec.list_case_rules(node).0);
            taken.extend(rules.filter(|[condition, _]| step[*condition] == TRUE).map(|[_, value]| value));
            reached.extend(visited);
        }
        let reported = self.find_reported_nodes(Kind::DeadBranch);
        assert!(reported.iter().all(|node| !reached.contains(node) && !taken.contains(node)));
        for &choice in reached
            .iter()
            .filter(|&&node| is_tested[node.index()] && !matches!(spec[node].op, Op::Rule { is_first: false }))
        {
            let values = match spec[choice].op {
                Op::If => spec[choice].operands[1..].to_vec(),
                Op::Rule { .. } => spec
                    .list_case_rules(choice)
                    .0
                    .iter()
                    .map(|[_, value]| *value)
                    .chain([spec.list_case_rules(choice).1])
                    .collect(),
                _ => continue,
            };
            let is_dead =
                |value: &&NodeId| spec[**value].op != Op::Gap && !reached.contains(*value) && !taken.contains(*value);
            assert!(values.iter().filter(is_dead).all(|value| reported.contains(value)), "{choice:?}");
        }
    }

    fn assert_unobservable_causes_exact(&self) {
        let (spec, reported) = (self.spec, self.find_reported_nodes(Kind::IdleCause));
        let valid_steps: Vec<_> = self.allowed_steps.iter().filter(|step| step.illegal().is_none()).collect();
        for cause in self.list_tested_roots(spec::DefinitionKind::Cause).filter(|&cause| !self.is_constant(cause)) {
            let is_observable = valid_steps.iter().any(|step| {
                let flipped = step.evaluate_expression(&Expression::Node(cause).with_polarity(false));
                let mutated = spec.evaluate_with_overrides(step.variables.clone(), |node, _| {
                    (node == cause).then(|| flipped.clone())
                });
                spec.results
                    .iter()
                    .map(|&result| &spec[result])
                    .any(|result| step[result.root].differs_from(&mutated[result.root], result.tolerance.as_ref()))
            });
            // If some step has an undefined result, an unobservable cause need not be reported.
            let is_inconclusive = !is_observable && valid_steps.len() < self.allowed_steps.len();
            assert!(is_observable != reported.contains(&cause) || is_inconclusive, "{cause:?}");
        }
    }

    fn assert_redundant_conditions_exact(&self) {
        let (spec, reported) = (self.spec, self.find_reported_nodes(Kind::RedundantCondition));
        let find_parent = |node: NodeId| {
            spec.list_node_ids()
                .find(|&candidate| spec[candidate].operands.contains(&node))
                .filter(|&candidate| matches!(spec[candidate].op, Op::And | Op::Or | Op::Implies | Op::Xor | Op::Not))
        };
        let find_decision =
            |node: NodeId| std::iter::successors(Some(node), |&candidate| find_parent(candidate)).last().unwrap();
        let get_neutral_value = |node: NodeId| match &spec[find_parent(node)?] {
            parent if parent.op == Op::Implies => Some(parent.operands[0] == node),
            parent => matches!(parent.op, Op::And | Op::Or).then_some(parent.op == Op::And),
        };
        let is_removable = |nodes: &[NodeId], decision: NodeId| {
            self.allowed_steps.iter().filter(|step| step[decision] != Value::Undefined).all(|step| {
                let fix_operands = |node, _: &Evaluation<'_>| {
                    nodes.contains(&node).then(|| Value::Bool(get_neutral_value(node).unwrap()))
                };
                spec.evaluate_with_overrides(step.variables.clone(), fix_operands)[decision] == step[decision]
            })
        };
        let mut by_decision = BTreeMap::<NodeId, Vec<NodeId>>::new();
        reported.iter().for_each(|&node| by_decision.entry(find_decision(node)).or_default().push(node));
        assert!(reported.iter().all(|&node| is_removable(&[node], find_decision(node))));
        // A constant or unobservable cause is removed first, which can make other conditions irredundant.
        if [Kind::ConstantCause, Kind::ConstantEffect, Kind::IdleCause]
            .iter()
            .all(|&kind| self.find_reported_nodes(kind).is_empty())
        {
            assert!(by_decision.iter().all(|(&decision, nodes)| is_removable(nodes, decision)));
            let is_tested = spec.find_fanin_cone(spec.list_result_roots());
            let is_explicit = |node: NodeId| {
                let text = spec.sources.get_slice(spec[find_parent(node).unwrap()].span);
                [" and ", " or ", " implies "].iter().any(|keyword| text.contains(keyword))
            };
            for node in spec.list_node_ids().filter(|&candidate| {
                is_tested[candidate.index()] && get_neutral_value(candidate).is_some() && is_explicit(candidate)
            }) {
                assert!(
                    by_decision.contains_key(&find_decision(node)) || !is_removable(&[node], find_decision(node)),
                    "{node:?}"
                );
            }
        }
    }

    fn assert_redundant_assumptions_exact(&self) {
        let reported = self.find_reported_nodes(Kind::RedundantAssumption);
        let explicit =
            self.spec.assumptions.iter().filter(|assumption| !matches!(assumption.kind, AssumptionKind::Range(_)));
        let (removed, kept): (Vec<NodeId>, Vec<NodeId>) =
            explicit.map(|assumption| assumption.root).partition(|root| reported.contains(root));
        let is_implied = |root: NodeId| {
            let satisfies_kept =
                |step: &&Evaluation<'_>| kept.iter().all(|&kept_root| kept_root == root || step[kept_root] == TRUE);
            self.all_steps.iter().filter(satisfies_kept).all(|step| step[root] == TRUE)
        };
        assert!(removed.iter().all(|&root| is_implied(root)) && !kept.iter().any(|&root| is_implied(root)));
    }

    fn assert_conflicts_unsatisfiable(&self) {
        for conflict in self.analysis.findings.iter().flat_map(|finding| &finding.conflicts) {
            let is_satisfied = self.compile_condition(
                &conflict.iter().map(|condition| format!("({})", condition.text)).collect::<Vec<_>>().join(" and "),
            );
            assert!(!self.all_steps.iter().any(|step| is_satisfied(&step.variables)), "{conflict:?}");
        }
    }

    fn assert_duplicate_causes_equivalent(&self) {
        for finding in self.filter_findings(Kind::RespeltCause) {
            let find_node = |(span, _): &(_, _)| {
                self.spec.list_node_ids().rfind(|&candidate| {
                    self.spec[candidate].span == *span && !matches!(self.spec[candidate].op, Op::Or)
                })
            };
            let nodes: Vec<NodeId> = finding.labels.iter().filter_map(find_node).collect();
            let second = finding.node.unwrap();
            let has_unique_span = |node: &&NodeId| {
                self.spec
                    .list_node_ids()
                    .filter(|&candidate| self.spec[candidate].span == self.spec[**node].span)
                    .count()
                    == 1
            };
            assert!(
                nodes
                    .iter()
                    .filter(has_unique_span)
                    .all(|&node| self.all_steps.iter().all(|step| step[node] == step[second]))
            );
        }
    }
}

/// Prints the seed and the spec's source if an assertion panics.
struct PanicContext<'s>(u64, &'s Spec);

impl Drop for PanicContext<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("seed {}:\n{}", self.0, self.1.sources.get_main_file().text());
        }
    }
}

#[test]
fn findings_match_exhaustive_evaluation() {
    let mut kinds = BTreeSet::new();
    for seed in get_seeds(60) {
        let spec = &generate_flawed_spec(seed);
        let _panic_context = PanicContext(seed, spec);
        let all_steps: Vec<Evaluation<'_>> =
            enumerate_inputs(spec).into_iter().map(|inputs| spec.evaluate(inputs)).collect();
        let allowed_steps = all_steps.iter().filter(|step| is_allowed(step)).cloned().collect();
        let case = TestCase {
            spec,
            analysis: check(spec, &Options { budget: BUDGET, ..Options::default() }),
            all_steps,
            allowed_steps,
        };
        if case.analysis.count(Level::Undecided) > 0 {
            continue;
        }
        kinds.extend(case.analysis.findings.iter().map(|finding| finding.kind));
        assert_eq!(
            case.filter_findings(Kind::NoLegalInput).count() == 0,
            case.all_steps.iter().any(|step| step.illegal().is_none())
        );
        let is_fatal = case.analysis.findings.iter().any(|finding| finding.kind.is_fatal());
        let options = borgen::Options { faults: FaultClasses::NONE, budget: BUDGET, ..Default::default() };
        assert_eq!(matches!(generate(spec, &options), Err(GenerateError::Spec(_))), is_fatal);
        case.assert_conflicts_unsatisfiable();
        if !case.allowed_steps.is_empty() {
            case.assert_step_defects_exact();
            case.assert_constants_exact();
            case.assert_dead_branches_exact();
            case.assert_unobservable_causes_exact();
            case.assert_redundant_conditions_exact();
            case.assert_duplicate_causes_equivalent();
        }
        if case.filter_findings(Kind::NoLegalInput).count() == 0 {
            case.assert_redundant_assumptions_exact();
        }
    }
    let tested_elsewhere = [
        Kind::UnreachableMode,
        Kind::DeadEnd,
        Kind::ViolatedPlausible,
        Kind::ContradictoryPlausible,
        Kind::ViolatedSafety,
        Kind::ContradictorySafety,
    ];
    assert_eq!(
        kinds.len() + tested_elsewhere.len(),
        Kind::NonSingular as usize + 1,
        "some finding kind was never produced: {kinds:?}"
    );
}

#[test]
fn solve_enumerates_every_solution_exactly_once() {
    for seed in get_seeds(25) {
        let spec = &Spec::parse("random.ceg", &generate_random_spec(seed)).unwrap();
        let _panic_context = PanicContext(seed, spec);
        let valid_steps: Vec<_> = enumerate_inputs(spec)
            .into_iter()
            .map(|inputs| spec.evaluate(inputs))
            .filter(|step| step.illegal().is_none())
            .collect();
        let (extended, condition) = spec.with_condition("x0 > 0 and r0 == r0").unwrap();
        let is_solution = |inputs: &Vec<Value>| extended.evaluate(inputs.clone())[condition] == TRUE;
        let expected: Vec<Vec<Value>> =
            valid_steps.iter().map(|step| step.variables.clone()).filter(is_solution).collect();
        let Ok(result) = find_solutions(&extended, condition, 30, &ResourceLimits::default()) else {
            assert!(valid_steps.is_empty());
            continue;
        };
        let actual: Vec<&[Value]> = result.solutions.iter().map(|solution| solution.get_last_step()).collect();
        assert_eq!(expected.iter().filter(|inputs| actual.contains(&&inputs[..])).count(), actual.len());
        assert_eq!(actual.len(), expected.len().min(30));
        assert_eq!(matches!(result.remainder, RemainingSolutions::None(_)), expected.len() < 30);
    }
}
