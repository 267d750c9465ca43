//! Finds `plausible` conditions that no program can satisfy.
//!
//! A condition that reads no `observed` variable must hold for the spec's own values. Conditions that share `observed`
//! variables are contradictory if, at some step, every assignment of those variables falsifies one of them. This
//! exists-forall query is solved by counterexample-guided refinement: find a step at which all candidate assignments
//! fail, and add an assignment that succeeds there. If the assignment must vary with a number, Z3 solves the quantified
//! formula.

use std::collections::BTreeSet;

use super::checker::Checker;
use super::config::{FALLBACK_PLAUSIBLE_REFINEMENTS, INITIAL_PLAUSIBLE_REFINEMENTS};
use super::explain::{format_assignment, list_conflict_conditions};
use super::finding::{Condition, Finding, Kind};
use super::query::{Query, format_node_name};
use super::query_result::QueryResult;
use super::step_constraints::encode_assignment;
use super::witness::Witness;
use crate::base::logic::UnionFind;
use crate::engine::encode::{PartialValue, SymbolicValue, encode_nodes};
use crate::engine::feasibility::Verdict;
use crate::engine::smtlib::Formula;
use crate::lang::spec::{self, Definition, Expression, Op, Role, Spec, Value, VariableId};
use crate::smt::solver::{self, Solver};
use crate::smt::term::{Cone, Lit, Var};

const NO_CONVERGENCE: &str = "Z3 found neither a contradiction nor a proof that there is none within its budget";

#[derive(Clone)]
struct PlausibleCondition<'s> {
    definition: &'s Definition,
    observed: Vec<VariableId>,
}

enum SearchResult {
    Consistent,
    /// At the witness's last step, no `observed` values satisfy the conditions.
    Contradictory(Witness),
    Undecided,
}

fn list_plausible<'s>(spec: &'s Spec) -> Vec<PlausibleCondition<'s>> {
    let definitions = spec.definitions.iter().filter(|definition| definition.kind == spec::DefinitionKind::Plausible);
    let with_observed = |definition: &'s Definition| {
        let is_used = spec.find_fanin_cone([definition.root]);
        let variables = spec.list_node_ids().filter_map(|node| match spec[node].op {
            Op::Variable(variable) if is_used[node.index()] && spec[variable].role == Role::Observed => Some(variable),
            _ => None,
        });
        let observed = BTreeSet::from_iter(variables).into_iter().collect();
        PlausibleCondition { definition, observed }
    };
    definitions.map(with_observed).collect()
}

/// Partitions the conditions that read `observed` variables into groups with disjoint variables.
fn group_by_observed(spec: &Spec) -> Vec<Vec<PlausibleCondition<'_>>> {
    let (mut conditions, mut partition) = (list_plausible(spec), UnionFind::new(spec.variables.len()));
    conditions.retain(|plausible| !plausible.observed.is_empty());
    conditions.sort_by_key(|plausible| plausible.definition.span);
    for pair in conditions.iter().flat_map(|plausible| plausible.observed.windows(2)) {
        partition.merge_sets(pair[0].index(), pair[1].index());
    }
    let mut groups = vec![Vec::new(); spec.variables.len()];
    conditions
        .into_iter()
        .for_each(|plausible| groups[partition.find_root(plausible.observed[0].index())].push(plausible));
    groups
}

impl Checker<'_, '_> {
    pub fn find_violated_plausible(&mut self) {
        let spec = self.spec;
        let roots = list_plausible(spec)
            .into_iter()
            .filter(|plausible| plausible.observed.is_empty())
            .map(|plausible| plausible.definition.root);
        let queries = roots.map(|root| Query::new(Kind::ViolatedPlausible, root, Formula::from_node(root, false)));
        for satisfied in self.filter_satisfiable(queries.collect()) {
            let message = format!("the spec violates `plausible {}`", format_node_name(spec, satisfied.query.node));
            let finding = self.build_witnessed_finding(satisfied, message);
            self.report_finding(
                finding.with_help("a program that follows the spec would fail; change the spec or the condition"),
            );
        }
    }

    pub fn find_contradictory_plausible(&mut self) {
        for mut group in group_by_observed(self.spec) {
            while let Some(first) = group.first() {
                match self.search_contradiction(&group) {
                    SearchResult::Consistent => break,
                    SearchResult::Contradictory(witness) => {
                        let reported_index = self.report_contradiction(&group, witness);
                        group.remove(reported_index);
                    }
                    SearchResult::Undecided => {
                        let message =
                            format!("could not decide whether some {} at every input", self.describe_group(&group));
                        let Definition { root, span, .. } = *first.definition;
                        let finding = Finding::new(Kind::ContradictoryPlausible, message, Some(root), Some(span));
                        self.report_finding(Finding { undecided: Some(NO_CONVERGENCE.to_owned()), ..finding });
                        break;
                    }
                }
            }
        }
    }

    fn search_contradiction(&mut self, group: &[PlausibleCondition<'_>]) -> SearchResult {
        let lits = self.encode_conditions(group);
        let consistent = self.context.circuit.terms.make_conjunction(lits);
        // The condition on a step that all candidate assignments fail at it.
        let mut candidates = Lit::TRUE;
        (self.refine_candidates(group, consistent, &mut candidates, INITIAL_PLAUSIBLE_REFINEMENTS))
            .or_else(|| self.search_quantified(consistent))
            .or_else(|| self.refine_candidates(group, consistent, &mut candidates, FALLBACK_PLAUSIBLE_REFINEMENTS))
            .unwrap_or(SearchResult::Undecided)
    }

    /// Returns a literal for each condition in `group`, true unless the condition is false. An undefined condition is
    /// reported by the division check.
    fn encode_conditions(&mut self, group: &[PlausibleCondition<'_>]) -> Vec<Lit> {
        let circuit = &mut *self.context.circuit;
        group
            .iter()
            .map(|plausible| {
                !circuit.encode_condition(&Expression::Node(plausible.definition.root).with_polarity(false))
            })
            .collect()
    }

    fn refine_candidates(
        &mut self,
        group: &[PlausibleCondition<'_>],
        consistent: Lit,
        candidates: &mut Lit,
        round_count: usize,
    ) -> Option<SearchResult> {
        for _ in 0..round_count {
            let witness = match self.context.solve_goal(*candidates, true) {
                QueryResult::Unsat(_) => return Some(SearchResult::Consistent),
                QueryResult::Sat(witness) => witness?,
                QueryResult::Undecided(_) => return None,
            };
            match self.choose_observed(consistent, &witness) {
                Ok(values) => {
                    let succeeds = self.substitute_observed(group, &values);
                    *candidates = self.context.circuit.terms.make_and(*candidates, !succeeds);
                }
                Err(verdict) => {
                    return (verdict == Verdict::Infeasible).then_some(SearchResult::Contradictory(witness));
                }
            }
        }
        None
    }

    /// Returns the variables of the last step of `witness`, with `observed` values that satisfy `consistent`.
    fn choose_observed(&mut self, consistent: Lit, witness: &Witness) -> Result<Vec<Value>, Verdict> {
        let known_values = &witness.get_last_step()[..self.count_known_variables()];
        let circuit = &mut *self.context.circuit;
        let is_at_step = encode_assignment(circuit, known_values.iter().enumerate());
        let goal = circuit.terms.make_and(is_at_step, consistent);
        Ok(circuit.decode_values(self.context.feasibility.find_witness(&circuit.terms, goal)?.get_values()))
    }

    /// Returns the number of input and state variables, which precede the `observed` ones.
    fn count_known_variables(&self) -> usize {
        self.spec.variables.partition_point(|variable| variable.role != Role::Observed)
    }

    /// Returns the condition on a step that no condition in `group` is false with the `observed` part of `values`.
    fn substitute_observed(&mut self, group: &[PlausibleCondition<'_>], values: &[Value]) -> Lit {
        let known_count = self.count_known_variables();
        let circuit = &mut *self.context.circuit;
        let known = circuit.encodings[..known_count].iter().map(|encoding| encoding.get_partial_value());
        let observed =
            values[known_count..].iter().map(|value| PartialValue::from_total(SymbolicValue::from_value(value)));
        let node_values =
            encode_nodes(&mut circuit.terms, self.spec, &Vec::from_iter(known.chain(observed)), |_, _, _| None);
        group.iter().map(|plausible| &node_values[plausible.definition.root.index()]).fold(
            Lit::TRUE,
            |conjunction, condition| {
                let is_not_false = circuit.terms.make_or(!condition.defined, condition.value.as_lit());
                circuit.terms.make_and(conjunction, is_not_false)
            },
        )
    }

    /// Solves the quantified query. Its model is reported only if it is reachable, and a quantifier-free query confirms
    /// it.
    fn search_quantified(&mut self, consistent: Lit) -> Option<SearchResult> {
        let (known_count, input_constraints, mut cone) =
            (self.count_known_variables(), self.context.input_constraints, Cone::default());
        let circuit = &mut *self.context.circuit;
        let terms = &mut circuit.terms;
        let assumptions = input_constraints
            .slice_assumptions(terms, &mut cone, &[consistent])
            .into_iter()
            .map(|assumption| assumption.lit);
        let (observed_types, step_assumptions): (Vec<Lit>, Vec<Lit>) =
            assumptions.partition(|&lit| cone.list_support(terms, lit).iter().any(|var| var.index() >= known_count));
        let body = !terms.make_conjunction(observed_types.into_iter().chain([consistent]));
        let mut bound_vars = cone.list_support(terms, body);
        bound_vars.retain(|var| var.index() >= known_count);
        let model =
            match Solver::new(&input_constraints.budget).check_for_all(terms, &step_assumptions, &bound_vars, body) {
                solver::Answer::Unsat(_) => return Some(SearchResult::Consistent),
                solver::Answer::Sat(model) => model,
                _ => return None,
            };
        let decode = |(var, number): &(Var, _)| circuit.encodings[var.index()].decode(number);
        let values: Vec<Value> = model.iter().map(decode).collect();
        let is_at_step = encode_assignment(circuit, model.iter().map(|(var, _)| var.index()).zip(&values));
        let QueryResult::Sat(Some(witness)) = self.context.solve_goal(is_at_step, true) else { return None };
        (self.choose_observed(consistent, &witness) == Err(Verdict::Infeasible))
            .then_some(SearchResult::Contradictory(witness))
    }

    /// Reports a minimal unsatisfiable subset of `group` and the values of `witness`. Returns the index in `group` of
    /// the subset's last condition.
    fn report_contradiction(&mut self, group: &[PlausibleCondition<'_>], mut witness: Witness) -> usize {
        let (spec, mut conjuncts) = (self.spec, self.encode_conditions(group));
        let (known_count, step) = (self.count_known_variables(), witness.get_last_step().to_vec());
        let circuit = &mut *self.context.circuit;
        conjuncts.extend(
            step[..known_count]
                .iter()
                .enumerate()
                .map(|assignment| encode_assignment(circuit, [assignment].into_iter())),
        );
        let conflict = self.context.feasibility.find_conflict(&circuit.terms, &conjuncts);
        let (indexes, assignment_indexes) =
            conflict.parts.split_at(conflict.parts.partition_point(|&conjunct_index| conjunct_index < group.len()));
        witness.relevant_variables =
            assignment_indexes.iter().map(|conjunct_index| VariableId::new(conjunct_index - group.len())).collect();
        let members: Vec<PlausibleCondition<'_>> = indexes.iter().map(|&index| group[index].clone()).collect();
        let definitions = || members.iter().map(|member| member.definition);

        let mut conflict_parts: Vec<Condition> = definitions()
            .map(|definition| Condition {
                text: spec.format_expression(&definition.root.into()),
                span: spec[definition.root].span,
            })
            .collect();
        conflict_parts.extend(
            witness
                .relevant_variables
                .iter()
                .map(|&variable| format_assignment(spec, variable, &step[variable.index()])),
        );
        conflict_parts.extend(list_conflict_conditions(circuit, &[], &conflict));
        let message = format!("no {}", self.describe_group(&members));
        let mut finding = Finding::new(
            Kind::ContradictoryPlausible,
            message,
            definitions().next().map(|definition| definition.root),
            None,
        );
        finding.labels.extend(definitions().map(|definition| (spec[definition.root].span, String::new())));
        let types = list_observed(&members).into_iter().map(|variable| &spec[variable].ty).filter(|ty| !ty.is_bool());
        finding.labels.extend(types.map(|ty| (ty.span, "of this type".to_owned())));
        finding.requirements.extend(definitions().flat_map(|definition| definition.label.requirements.iter().cloned()));
        (finding.witnesses, finding.conflicts) = (vec![witness], vec![conflict_parts]);
        self.report_finding(
            finding.with_help("every program would fail there; change a condition, or add an `assume`"),
        );
        indexes.last().copied().unwrap_or(0)
    }

    /// Returns a phrase such as "value of `y` meets `plausible low` and `plausible high`".
    fn describe_group(&self, group: &[PlausibleCondition<'_>]) -> String {
        let observed: Vec<&str> =
            list_observed(group).into_iter().map(|variable| self.spec[variable].name.as_str()).collect();
        let names: Vec<String> =
            group.iter().map(|plausible| format!("`plausible {}`", plausible.definition.name)).collect();
        format!("value of `{}` meets {}", observed.join("`, `"), names.join(" and "))
    }
}

fn list_observed(group: &[PlausibleCondition<'_>]) -> BTreeSet<VariableId> {
    group.iter().flat_map(|plausible| plausible.observed.iter().copied()).collect()
}
