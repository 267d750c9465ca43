//! Z3 queries with constraint slicing, contextual simplification and an unsat-core cache. Invariant: every model is
//! validated by evaluation before it is returned.

use rustc_hash::FxHashMap;

use super::config::{
    BACKTRACK_LIMIT, LOCAL_SEARCH_ROUNDS, MAX_CACHED_CORE_SIZE, MAX_CONJUNCT_ROUNDS, MAX_CONJUNCTS,
    MIN_SIMPLIFICATION_FACTOR, MIN_SIMPLIFIED_QUERY_TERMS,
};
use super::input_constraints::InputConstraints;
use super::intervals::{IntervalProver, SearchEffort};
use super::verdict::{INVALID_MODEL_REASON, Verdict};
use crate::smt::local_search::{Assignment, LocalSearchSolver};
use crate::smt::solver::{Answer, Solver};
use crate::smt::term::{Cone, ContextSimplifier, Lit, Model, SimplifiedQuery, Term, TermStore};

pub struct SmtQueryEngine<'a> {
    input_constraints: &'a InputConstraints,
    solver: Solver,
    pub(super) intervals: IntervalProver<'a>,
    /// The simplifier, and the solver for its terms. Created at the first large query.
    simplifier: Option<(ContextSimplifier, Solver)>,
    pub(super) cone: Cone,
    validation_model: Model,
    /// Infeasible sets of literals, keyed by their greatest literal.
    core_cache: FxHashMap<Lit, Vec<Vec<Lit>>>,
}

impl<'a> SmtQueryEngine<'a> {
    pub fn new(input_constraints: &'a InputConstraints) -> SmtQueryEngine<'a> {
        let (cone, validation_model, core_cache) = Default::default();
        SmtQueryEngine {
            input_constraints,
            solver: Solver::new(&input_constraints.budget),
            intervals: IntervalProver::new(input_constraints),
            simplifier: None,
            cone,
            validation_model,
            core_cache,
        }
    }

    pub fn decide_goal(&mut self, terms: &TermStore, goal: Lit) -> Verdict {
        self.decide_conjunction(terms, terms.list_conjuncts(goal))
    }

    /// Asserts `goal` in a `local_search` that has no other goal. Falls back to `hint`, then to Z3.
    pub fn assert_primary_goal(
        &mut self,
        terms: &TermStore,
        local_search: &mut LocalSearchSolver,
        goal: Lit,
        hint: Option<&Assignment>,
    ) -> Result<(), Verdict> {
        if local_search.try_assert(terms, goal, BACKTRACK_LIMIT)
            || hint.is_some_and(|values| local_search.try_assert_with_hint(terms, goal, values, BACKTRACK_LIMIT))
        {
            return Ok(());
        }
        let result = self.intervals.solve_goal(terms, local_search, goal, SearchEffort::Quick);
        result.unwrap_or_else(|| self.solve_hard_goal(terms, local_search, goal)).map(drop)
    }

    /// Asserts a `goal` on which `local_search`, with no other goal, has failed. Returns the model hint that succeeded.
    ///
    /// Z3 takes a second for a nonlinear query and often fails, so interval search runs both before and after it.
    pub(super) fn solve_hard_goal(
        &mut self,
        terms: &TermStore,
        local_search: &mut LocalSearchSolver,
        goal: Lit,
    ) -> Result<Assignment, Verdict> {
        let result = self.intervals.solve_goal(terms, local_search, goal, SearchEffort::Nonlinear);
        match result.unwrap_or_else(|| self.solve_with_smt(terms, local_search, goal)) {
            undecided @ Err(Verdict::Undecided(_)) => {
                self.intervals.solve_goal(terms, local_search, goal, SearchEffort::Final).unwrap_or(undecided)
            }
            result => result,
        }
    }

    /// Usually only a few conjuncts are hard, so Z3 is first queried on those.
    fn solve_with_smt(
        &mut self,
        terms: &TermStore,
        local_search: &mut LocalSearchSolver,
        goal: Lit,
    ) -> Result<Assignment, Verdict> {
        let mut conjuncts = terms.list_conjuncts(goal);
        conjuncts.sort_unstable();
        if self.is_refuted(&conjuncts) {
            return Err(Verdict::Infeasible);
        }
        let lits = self.add_assumptions(terms, &conjuncts);
        // Asserting many conjuncts one by one takes quadratic time, and their simplified query is usually small.
        let is_simplifiable = conjuncts.len() > MAX_CONJUNCTS && self.try_simplify(terms, &lits).is_some();
        let rounds = if is_simplifiable { 0 } else { MAX_CONJUNCT_ROUNDS };
        conjuncts.sort_by_key(|conjunct| matches!(terms[conjunct.get_term()], Term::And(..) | Term::Xor(..)));
        let (checkpoint, mut failed_conjuncts, mut model_hint) =
            (local_search.get_checkpoint(), Vec::new(), Assignment::new());
        for round in 0..rounds {
            local_search.try_assert_with_hint(terms, Lit::TRUE, &model_hint, BACKTRACK_LIMIT);
            let failed_conjunct =
                conjuncts.iter().position(|&conjunct| !local_search.try_assert(terms, conjunct, BACKTRACK_LIMIT));
            if failed_conjunct.is_none() && local_search.try_assert(terms, goal, BACKTRACK_LIMIT) {
                // Try the smaller hint first: it constrains the other goals of the test least.
                let support = self.cone.list_support(terms, goal).into_iter();
                let full_hint: Assignment =
                    support.map(|var| (var, local_search.get_values()[var.index()].clone())).collect();
                local_search.backtrack_to(checkpoint);
                let working_hint = [model_hint, full_hint].into_iter().find(|values| {
                    !values.is_empty() && local_search.try_assert_with_hint(terms, goal, values, BACKTRACK_LIMIT)
                });
                match working_hint {
                    Some(values) => return Ok(values),
                    None => break,
                }
            }
            local_search.backtrack_to(checkpoint);
            let Some(index) = failed_conjunct else { break };
            let is_repeated = failed_conjuncts.contains(&conjuncts[index]);
            failed_conjuncts.extend((!is_repeated).then_some(conjuncts[index]));
            conjuncts[..=index].rotate_right(1);
            if is_repeated || index == 0 || round >= LOCAL_SEARCH_ROUNDS {
                match self
                    .select_subquery(terms, goal, &conjuncts, &failed_conjuncts)
                    .map(|subquery| self.decide_conjunction(terms, subquery))
                {
                    Some(Verdict::Infeasible) => return Err(Verdict::Infeasible),
                    Some(Verdict::Feasible(Some(values))) if values != model_hint => model_hint = values,
                    _ => break,
                }
            }
        }
        match self.decide_conjunction(terms, conjuncts) {
            Verdict::Feasible(Some(values))
                if local_search.try_assert_with_hint(terms, goal, &values, BACKTRACK_LIMIT) =>
            {
                Ok(values)
            }
            Verdict::Feasible(_) => Err(Verdict::Undecided(INVALID_MODEL_REASON.to_owned())),
            verdict => Err(verdict),
        }
    }

    /// Returns `failed_conjuncts` and the atoms over their variables; `None` if these make up most of `goal`.
    fn select_subquery(
        &mut self,
        terms: &TermStore,
        goal: Lit,
        conjuncts: &[Lit],
        failed_conjuncts: &[Lit],
    ) -> Option<Vec<Lit>> {
        self.cone.clear();
        let failed_cone = self.cone.extend(terms, failed_conjuncts.iter().map(|conjunct| conjunct.get_term()));
        let (size, vars): (usize, Vec<_>) =
            (failed_cone.len(), failed_cone.iter().filter_map(|&id| terms[id].as_var()).collect());
        if self.cone.extend(terms, [goal.get_term()]).len() < size {
            return None;
        }
        let is_selected = |conjunct: &Lit| {
            let is_atom = !matches!(terms[conjunct.get_term()], Term::And(..) | Term::Xor(..));
            failed_conjuncts.contains(conjunct)
                || is_atom && self.cone.list_support(terms, *conjunct).iter().all(|var| vars.contains(var))
        };
        Some(conjuncts.iter().copied().filter(is_selected).collect::<Vec<Lit>>())
            .filter(|subquery| subquery.len() < conjuncts.len())
    }

    fn is_refuted(&self, conjuncts: &[Lit]) -> bool {
        debug_assert!(conjuncts.is_sorted());
        let mut cores = conjuncts.iter().filter_map(|conjunct| self.core_cache.get(conjunct)).flatten();
        conjuncts.contains(&Lit::FALSE) || cores.any(|core| core.iter().all(|lit| conjuncts.binary_search(lit).is_ok()))
    }

    fn decide_conjunction(&mut self, terms: &TermStore, mut conjuncts: Vec<Lit>) -> Verdict {
        conjuncts.sort_unstable();
        if self.is_refuted(&conjuncts) {
            return Verdict::Infeasible;
        }
        let lits = self.add_assumptions(terms, &conjuncts);
        match self.check_sat(terms, &lits) {
            Answer::Sat(values) if self.is_valid_model(terms, &lits, &values) => Verdict::Feasible(Some(values)),
            Answer::Sat(_) => Verdict::Undecided(INVALID_MODEL_REASON.to_owned()),
            Answer::Unsat(mut core) => {
                core.retain(|lit| conjuncts.binary_search(lit).is_ok());
                if let Some(&last) = core.iter().max().filter(|_| core.len() <= MAX_CACHED_CORE_SIZE) {
                    self.core_cache.entry(last).or_default().push(core);
                }
                Verdict::Infeasible
            }
            Answer::NoDecimal => Verdict::NoDecimal,
            Answer::Unknown(reason) => Verdict::Undecided(reason),
        }
    }

    fn add_assumptions(&mut self, terms: &TermStore, conjuncts: &[Lit]) -> Vec<Lit> {
        let assumptions = self.input_constraints.slice_assumptions(terms, &mut self.cone, conjuncts);
        conjuncts.iter().copied().chain(assumptions.iter().map(|assumption| assumption.lit)).collect()
    }

    /// Checks the conjunction of `lits`. A model may omit don't-care variables.
    pub(super) fn check_sat(&mut self, terms: &TermStore, lits: &[Lit]) -> Answer {
        let Some((simplified, (simplifier, solver))) = self.try_simplify(terms, lits).zip(self.simplifier.as_mut())
        else {
            return self.solver.check_sat(terms, lits);
        };
        let simplified_lits = simplified.list_lits();
        let answer = if simplified_lits == [Lit::FALSE] {
            Answer::Unsat(simplified_lits)
        } else {
            solver.check_sat(&simplifier.terms, &simplified_lits)
        };
        match answer {
            Answer::Unsat(core) => {
                Answer::Unsat(simplified.list_sources(&core).iter().map(|&index| lits[index]).collect())
            }
            answer => answer,
        }
    }

    /// Returns `None` unless the query has at least `MIN_SIMPLIFIED_QUERY_TERMS` terms and shrinks by
    /// `MIN_SIMPLIFICATION_FACTOR`.
    fn try_simplify(&mut self, terms: &TermStore, lits: &[Lit]) -> Option<SimplifiedQuery> {
        let size = Some(self.cone.count_terms(terms, lits)).filter(|&size| size >= MIN_SIMPLIFIED_QUERY_TERMS)?;
        let (simplifier, _) = self
            .simplifier
            .get_or_insert_with(|| (ContextSimplifier::new(terms), Solver::new(&self.input_constraints.budget)));
        let simplified = simplifier.simplify_query(terms, lits);
        (self.cone.count_terms(&simplifier.terms, &simplified.list_lits()) * MIN_SIMPLIFICATION_FACTOR <= size)
            .then_some(simplified)
    }

    /// Z3 has returned invalid models, so each model is checked by evaluating `lits`.
    fn is_valid_model(&mut self, terms: &TermStore, lits: &[Lit], values: &Assignment) -> bool {
        self.validation_model.resize_tables(terms);
        for (var, value) in values {
            self.validation_model.set_value(*var, value.clone());
        }
        lits.iter().all(|&lit| self.validation_model.evaluate_lit(terms, lit))
    }
}
