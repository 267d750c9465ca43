//! The constraints on valid inputs, split into independent components (constraint independence; Cadar, Dunbar and
//! Engler, 2008), with one model that satisfies all of them.

use rustc_hash::FxHashMap;

use super::config::BACKTRACK_LIMIT;
use super::conflict::{Conflict, minimize_core};
use super::verdict::INVALID_MODEL_REASON;
use crate::base::logic::UnionFind;
use crate::base::number::Number;
use crate::engine::encode::{Assumption, SymbolicSpec};
use crate::smt::local_search::LocalSearchSolver;
use crate::smt::solver::{Answer, ResourceLimits, Solver};
use crate::smt::term::{Cone, Lit, TermStore, Var};

/// Invariant: the assumptions are satisfiable. A goal is therefore feasible if it is satisfiable together with the
/// assumptions of its own components.
pub struct InputConstraints {
    pub budget: ResourceLimits,
    assumptions: Vec<Assumption>,
    /// For each variable, the lowest variable of its connected component.
    component_roots: Vec<Var>,
    /// For each component root, the indexes of the component's assumptions.
    components: FxHashMap<Var, Vec<usize>>,
    base_solver: LocalSearchSolver,
}

#[derive(Debug, Clone)]
pub enum NoValidInput {
    Contradiction(Conflict),
    NoDecimal,
    Undecided(String),
}

impl InputConstraints {
    pub fn from_circuit(circuit: &SymbolicSpec<'_>, budget: &ResourceLimits) -> Result<InputConstraints, NoValidInput> {
        InputConstraints::new(&circuit.terms, circuit.assumptions.clone(), &circuit.list_default_values(), budget)
    }

    /// Finds a valid input close to `default_values`. No variable may be added to `terms` afterwards.
    pub fn new(
        terms: &TermStore,
        assumptions: Vec<Assumption>,
        default_values: &[(Var, Number)],
        budget: &ResourceLimits,
    ) -> Result<InputConstraints, NoValidInput> {
        let (mut union_find, mut cone) = (UnionFind::new(terms.vars().len()), Cone::default());
        let mut first_vars = Vec::new();
        for assumption in &assumptions {
            let support = cone.list_support(terms, assumption.lit);
            support.windows(2).for_each(|pair| union_find.merge_sets(pair[0].index(), pair[1].index()));
            first_vars.push(support.first().copied());
        }
        let component_roots: Vec<Var> =
            (0..terms.vars().len()).map(|index| Var::new(union_find.find_root(index))).collect();
        let mut components: FxHashMap<Var, Vec<usize>> = FxHashMap::default();
        for (index, first_var) in first_vars.into_iter().enumerate() {
            if let Some(first_var) = first_var {
                components.entry(component_roots[first_var.index()]).or_default().push(index);
            }
        }
        let mut base_solver = LocalSearchSolver::default();
        base_solver.resize_tables(terms);
        base_solver.try_assert_with_hint(terms, Lit::TRUE, default_values, 0);
        let mut input_constraints =
            InputConstraints { budget: budget.clone(), assumptions, component_roots, components, base_solver };
        input_constraints.assert_assumptions(terms)?;
        Ok(input_constraints)
    }

    fn assert_assumptions(&mut self, terms: &TermStore) -> Result<(), NoValidInput> {
        let (mut solver, mut cone) = (Solver::new(&self.budget), Cone::default());
        for assumption in &self.assumptions {
            if self.base_solver.try_assert(terms, assumption.lit, BACKTRACK_LIMIT) {
                continue;
            }
            let mut component = self.slice_assumptions(terms, &mut cone, &[assumption.lit]);
            if component.is_empty() {
                component.push(*assumption);
            }
            let lits: Vec<Lit> = component.iter().map(|assumption| assumption.lit).collect();
            match solver.check_sat(terms, &lits) {
                Answer::Sat(values) if self.base_solver.try_assert_with_hint(terms, assumption.lit, &values, 0) => {}
                Answer::Sat(_) => return Err(NoValidInput::Undecided(INVALID_MODEL_REASON.to_owned())),
                Answer::Unsat(_) => {
                    return Err(NoValidInput::Contradiction(minimize_core(
                        |lits| solver.check_sat(terms, lits).into_core(),
                        &[],
                        &component,
                    )));
                }
                Answer::NoDecimal => return Err(NoValidInput::NoDecimal),
                Answer::Unknown(reason) => return Err(NoValidInput::Undecided(reason)),
            }
        }
        Ok(())
    }

    pub fn assumptions(&self) -> &[Assumption] {
        &self.assumptions
    }

    /// Returns a solver in which every assumption is asserted and satisfied.
    pub fn create_local_search(&self, terms: &TermStore) -> LocalSearchSolver {
        let mut local_search = self.base_solver.clone();
        local_search.resize_tables(terms);
        local_search
    }

    /// Returns the root of the connected component of `var`.
    pub fn get_component(&self, var: Var) -> Var {
        self.component_roots[var.index()]
    }

    /// Returns the assumptions of the components that contain a variable of `lits`, in their original order.
    pub fn slice_assumptions(&self, terms: &TermStore, cone: &mut Cone, lits: &[Lit]) -> Vec<Assumption> {
        cone.clear();
        let members = cone.extend(terms, lits.iter().map(|lit| lit.get_term()));
        let mut roots: Vec<Var> =
            members.iter().filter_map(|&id| Some(self.get_component(terms[id].as_var()?))).collect();
        roots.sort_unstable();
        roots.dedup();
        let mut indexes: Vec<usize> =
            roots.iter().filter_map(|root| self.components.get(root)).flatten().copied().collect();
        indexes.sort_unstable();
        indexes.into_iter().map(|index| self.assumptions[index]).collect()
    }
}
