//! Encodes queries as literals, solves them, and records the proof obligations and the undecided queries.

use rustc_hash::FxHashMap;
use tracing::info_span;

use super::finding::Finding;
use super::outcome::Analysis;
use super::query::Query;
use super::query_context::QueryContext;
use super::query_result::{ProofKind, QueryResult};
use super::step_constraints::{StepConstraints, encode_type_constraint};
use super::witness::Witness;
use crate::base::stack::ensure_stack;
use crate::engine::encode::{ObservabilityAnalysis, SymbolicSpec};
use crate::engine::smtlib::{Formula, ProofObligation, Scope};
use crate::lang::spec::{Expression, FanoutGraph, NodeId, Spec};
use crate::smt::term::Lit;

pub(super) struct Checker<'a, 's> {
    pub spec: &'s Spec,
    pub context: QueryContext<'a, 's>,
    pub fanout: &'a FanoutGraph,
    pub analysis: &'a mut Analysis,
    /// The observability conditions for the `Formula::Shows` queries that follow.
    pub observability: Option<ObservabilityAnalysis<'s>>,
    evaluation_lits: FxHashMap<NodeId, Lit>,
}

/// A query that is satisfiable at some step.
pub(super) struct SatisfiedQuery {
    pub query: Query,
    pub goal: Lit,
    /// `None` if every model has a value with no finite decimal form.
    pub witness: Option<Witness>,
}

impl<'a, 's> Checker<'a, 's> {
    pub fn new(
        circuit: &'a mut SymbolicSpec<'s>,
        constraints: &'a StepConstraints<'_>,
        fanout: &'a FanoutGraph,
        analysis: &'a mut Analysis,
    ) -> Checker<'a, 's> {
        let (spec, context) = (circuit.spec, QueryContext::new(circuit, constraints));
        Checker { spec, context, fanout, analysis, observability: None, evaluation_lits: FxHashMap::default() }
    }

    /// Finds the inputs for which the spec defines no value, or more than one.
    pub fn find_ambiguities(&mut self) {
        let _stage = info_span!("ambiguities").entered();
        self.find_gaps();
        self.find_overlaps();
        self.find_ambiguous_remainders();
    }

    pub fn find_nonfatal_defects(&mut self) {
        let _stage = info_span!("other defects").entered();
        self.find_divisions_by_zero();
        self.find_values_out_of_type();
        self.find_unreachable_modes();
        self.find_constant_effects();
        self.find_dead_branches();
        self.find_violated_plausible();
    }

    /// Must run after the defect checks, so that no lint repeats a defect.
    pub fn run_lints(&mut self) {
        let _stage = info_span!("remarks").entered();
        self.find_constant_causes();
        self.find_unobservable_causes();
        self.find_redundant_conditions();
        self.find_duplicate_causes();
        self.find_non_singular_effects();
    }

    pub fn report_finding(&mut self, finding: Finding) {
        self.analysis.findings.push(finding);
    }

    /// Returns the nodes in the cone of an evaluated root.
    pub fn iter_used_nodes(&self) -> impl Iterator<Item = NodeId> + use<'a> {
        let fanout = self.fanout;
        self.spec.list_node_ids().filter(move |&node| fanout.is_used(node))
    }

    /// Returns the satisfiable `queries`, each with a witness.
    pub fn filter_satisfiable(&mut self, queries: Vec<Query>) -> Vec<SatisfiedQuery> {
        let to_satisfied = |(query, goal, result)| match result {
            QueryResult::Sat(witness) => Some(SatisfiedQuery { query, goal, witness }),
            _ => None,
        };
        self.solve_queries(queries, true).into_iter().filter_map(to_satisfied).collect()
    }

    /// Returns the unsatisfiable `queries`, each with its goal literal.
    pub fn filter_unsatisfiable(&mut self, queries: Vec<Query>) -> Vec<(Query, Lit)> {
        let to_unsatisfiable = |(query, goal, result)| matches!(result, QueryResult::Unsat(_)).then_some((query, goal));
        self.solve_queries(queries, false).into_iter().filter_map(to_unsatisfiable).collect()
    }

    fn solve_queries(&mut self, queries: Vec<Query>, needs_witness: bool) -> Vec<(Query, Lit, QueryResult)> {
        let goals: Vec<Lit> = queries.iter().map(|query| self.encode_formula(&query.formula)).collect();
        let results = self.context.solve_goals(&goals, needs_witness);
        for (query, result) in queries.iter().zip(&results) {
            match result {
                QueryResult::Sat(_) => {}
                QueryResult::Unsat(ProofKind::Reachability) => self.analysis.unexported_count += 1,
                // An observability condition is exact only if all observed nodes are defined, hence the narrower scope.
                QueryResult::Unsat(_) if matches!(query.formula, Formula::Detected { .. }) => {
                    self.add_proof_obligation(query, Scope::Valid)
                }
                QueryResult::Unsat(_) => self.add_proof_obligation(query, Scope::NotViolated),
                QueryResult::Undecided(reason) => {
                    self.report_finding(query.to_undecided_finding(self.spec, reason.clone()))
                }
            }
        }
        queries.into_iter().zip(goals).zip(results).map(|((query, goal), result)| (query, goal, result)).collect()
    }

    pub fn add_proof_obligation(&mut self, query: &Query, scope: Scope) {
        let (kind, statement) = (query.kind.name(), query.describe_property(self.spec));
        self.analysis.proof_obligations.push(ProofObligation {
            kind,
            statement,
            node: Some(query.node),
            scope,
            formula: query.formula.clone(),
        });
    }

    pub fn encode_formula(&mut self, formula: &Formula) -> Lit {
        let circuit = &mut *self.context.circuit;
        match formula {
            Formula::Holds(expression) => circuit.encode_condition(expression),
            Formula::Defined(node) => circuit.node_values[node.index()].defined,
            Formula::Evaluated(node) => self.encode_evaluation(*node),
            Formula::InDeclaredType(definition) => {
                let value = &circuit.node_values[self.spec[*definition].root.index()].value;
                self.spec
                    .get_declared_type(*definition)
                    .map_or(Lit::TRUE, |ty| encode_type_constraint(&mut circuit.terms, ty, value))
            }
            Formula::Detected { fault, .. } => self
                .observability
                .as_ref()
                .expect("the observability analysis is set before any `Formula::Shows` query")
                .encode_detection(circuit, fault),
            Formula::Invariant(invariant) => self.encode_formula(&invariant.current),
            Formula::Not(formula) => !self.encode_formula(formula),
            Formula::And(operands) | Formula::Or(operands) => {
                let lits: Vec<Lit> = operands.iter().map(|operand| self.encode_formula(operand)).collect();
                let terms = &mut self.context.circuit.terms;
                if let Formula::And(_) = formula { terms.make_conjunction(lits) } else { terms.make_disjunction(lits) }
            }
        }
    }

    /// Returns the condition under which `node` is evaluated. Unlike that of `ObservabilityAnalysis`, it is also exact
    /// if results are undefined, since evaluation stops at an undefined condition.
    fn encode_evaluation(&mut self, node: NodeId) -> Lit {
        if self.fanout.is_root(node) {
            return Lit::TRUE;
        }
        if let Some(&cached) = self.evaluation_lits.get(&node) {
            return cached;
        }
        let mut is_evaluated = Lit::FALSE;
        for &user in self.fanout.get_users(node) {
            let (is_user_evaluated, circuit) =
                (ensure_stack(|| self.encode_evaluation(user)), &mut *self.context.circuit);
            let encode_guard =
                |(condition, polarity)| circuit.encode_condition(&Expression::Node(condition).with_polarity(polarity));
            let guard = self.spec.get_evaluation_guard(user, node).map_or(Lit::TRUE, encode_guard);
            let path_condition = circuit.terms.make_and(is_user_evaluated, guard);
            is_evaluated = circuit.terms.make_or(is_evaluated, path_condition);
        }
        self.evaluation_lits.insert(node, is_evaluated);
        is_evaluated
    }
}
