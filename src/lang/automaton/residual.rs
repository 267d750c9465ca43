//! Residuals of temporal formulae: derivatives with respect to the actions consumed so far (Brzozowski 1964).
//!
//! A run is a single path, so the quantifiers `A` and `E` coincide. Invariant: a residual is a BDD over the until
//! subformulae, each interpreted on the remaining suffix. The residuals are therefore finite in number, and are the
//! states of a lazily constructed DFA.

use rustc_hash::FxHashMap;

use super::bdd::{BddId, BddManager, FALSE, TRUE, make_constant};
use crate::base::arena::index_type;
use crate::base::stack::ensure_stack;
use crate::lang::spec::safety::{ActionId, ActionSet, Formula, FormulaId, Safety};

index_type!(pub Residual);

impl Residual {
    pub const VIOLATED: Residual = Residual::new(0);
    pub const SATISFIED: Residual = Residual::new(1);
    const NOT_COMPUTED: Residual = Residual::new(u32::MAX as usize);

    /// Returns whether the residual is constant, so that no later step can change it.
    #[inline]
    pub fn is_constant(self) -> bool {
        self <= Residual::SATISFIED
    }
}

/// The limit on the transition table size (residuals times actions) plus the derivative cache size.
const MAX_CELLS: usize = 16_000_000;

#[derive(Debug, Clone, Copy, thiserror::Error)]
#[error("the automaton of a requirement exceeds the size limit; split the requirement into simpler ones")]
pub struct AutomatonLimitError;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Until {
    hold: BddId,
    via: ActionSet,
    last: Option<ActionSet>,
    goal: BddId,
}

#[derive(Default)]
pub struct ResidualAutomaton {
    bdd: BddManager,
    /// The until subformula of each BDD variable, with its value on the empty suffix.
    untils: Vec<(Until, bool)>,
    formula_bdds: Vec<BddId>,
    derivatives: FxHashMap<(BddId, ActionId), BddId>,
    state_ids: FxHashMap<BddId, Residual>,
    /// The BDD of each residual, and whether it is an accepting state.
    states: Vec<(BddId, bool)>,
    /// The transition table in row-major order: one row per residual, one column per action.
    transition_table: Vec<Residual>,
    action_count: usize,
}

impl ResidualAutomaton {
    pub fn new(safety: &Safety) -> Result<ResidualAutomaton, AutomatonLimitError> {
        let mut residuals = ResidualAutomaton { action_count: safety.actions.len(), ..ResidualAutomaton::default() };
        let mut variables = FxHashMap::default();
        for (formula, _) in &safety.formulas {
            let function = residuals.encode_formula(formula, &mut variables);
            residuals.formula_bdds.push(function);
        }
        residuals.intern_state(FALSE)?;
        residuals.intern_state(TRUE)?;
        Ok(residuals)
    }

    fn encode_formula(&mut self, formula: &Formula, variables: &mut FxHashMap<Until, usize>) -> BddId {
        let (diagrams, get_bdd) = (&mut self.bdd, |id: &FormulaId| self.formula_bdds[id.index()]);
        match formula {
            Formula::Bool(value) => make_constant(*value),
            Formula::Not(operand) => diagrams.make_not(get_bdd(operand)),
            Formula::And(operands) => {
                operands.iter().fold(TRUE, |conjunction, operand| diagrams.make_and(conjunction, get_bdd(operand)))
            }
            Formula::Or(operands) => {
                operands.iter().fold(FALSE, |disjunction, operand| diagrams.make_or(disjunction, get_bdd(operand)))
            }
            Formula::Implies(premise, conclusion) => diagrams.make_ite(get_bdd(premise), get_bdd(conclusion), TRUE),
            Formula::Until(until) => {
                match (until.hold.as_ref().map_or(TRUE, get_bdd), &until.last, get_bdd(&until.goal)) {
                    (_, _, FALSE) | (FALSE, Some(_), _) => FALSE,
                    (_, Some(last), _) if *last == ActionSet::default() => FALSE,
                    (FALSE, None, goal) | (_, None, goal @ TRUE) => goal,
                    (hold, last, goal) => {
                        let until = Until { hold, via: until.via.clone(), last: last.clone(), goal };
                        let variable = *variables.entry(until.clone()).or_insert(self.untils.len());
                        if variable == self.untils.len() {
                            self.untils.push((until, last.is_none() && self.evaluate_at_end(goal)));
                        }
                        self.bdd.make_variable(variable)
                    }
                }
            }
        }
    }

    fn evaluate_at_end(&self, mut function: BddId) -> bool {
        while let Some((variable, low, high)) = self.bdd.get_root_node(function) {
            function = if self.untils[variable].1 { high } else { low };
        }
        function == TRUE
    }

    fn intern_state(&mut self, function: BddId) -> Result<Residual, AutomatonLimitError> {
        if self.bdd.exceeds_size_limit() || self.transition_table.len() + self.derivatives.len() > MAX_CELLS {
            return Err(AutomatonLimitError);
        }
        let id = *self.state_ids.entry(function).or_insert(Residual::new(self.states.len()));
        if id.index() == self.states.len() {
            self.states.push((function, self.evaluate_at_end(function)));
            self.transition_table.resize(self.states.len() * self.action_count, Residual::NOT_COMPUTED);
        }
        Ok(id)
    }

    /// Returns the initial residual of `formula`, negated if `polarity` is false.
    pub fn get_initial_residual(
        &mut self,
        formula: FormulaId,
        polarity: bool,
    ) -> Result<Residual, AutomatonLimitError> {
        let function =
            self.bdd.make_ite(self.formula_bdds[formula.index()], make_constant(polarity), make_constant(!polarity));
        self.intern_state(function)
    }

    #[inline]
    pub fn is_accepting(&self, residual: Residual) -> bool {
        self.states[residual.index()].1
    }

    #[inline]
    pub fn get_successor(&mut self, residual: Residual, action: ActionId) -> Result<Residual, AutomatonLimitError> {
        match self.transition_table[residual.index() * self.action_count + action.index()] {
            Residual::NOT_COMPUTED => self.compute_successor(residual, action),
            cached => Ok(cached),
        }
    }

    #[cold]
    fn compute_successor(&mut self, residual: Residual, action: ActionId) -> Result<Residual, AutomatonLimitError> {
        let derivative = self.compute_derivative(self.states[residual.index()].0, action);
        let next = self.intern_state(derivative)?;
        self.transition_table[residual.index() * self.action_count + action.index()] = next;
        Ok(next)
    }

    fn compute_derivative(&mut self, function: BddId, action: ActionId) -> BddId {
        let Some((variable, low, high)) = self.bdd.get_root_node(function) else { return function };
        if let Some(&cached) = self.derivatives.get(&(function, action)) {
            return cached;
        }
        let derivative = ensure_stack(|| {
            let Until { hold, ref via, ref last, goal } = self.untils[variable].0;
            let (is_via_action, is_last_action) =
                (via.contains(action), last.as_ref().map(|last| last.contains(action)));
            let recurrence = if is_via_action { self.bdd.make_variable(variable) } else { FALSE };
            let hold_derivative = self.compute_derivative(hold, action);
            let until = match is_last_action {
                Some(is_last_action) => {
                    let suffix = self.bdd.make_or(if is_last_action { goal } else { FALSE }, recurrence);
                    self.bdd.make_and(hold_derivative, suffix)
                }
                None => {
                    let (goal_derivative, continuation) =
                        (self.compute_derivative(goal, action), self.bdd.make_and(hold_derivative, recurrence));
                    self.bdd.make_or(goal_derivative, continuation)
                }
            };
            let (low, high) = (self.compute_derivative(low, action), self.compute_derivative(high, action));
            self.bdd.make_ite(until, high, low)
        });
        self.derivatives.insert((function, action), derivative);
        derivative
    }
}
