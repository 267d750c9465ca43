//! Sequential fault simulation with fault dropping: runs sequences on the original and on every undetected mutant.

use crate::engine::encode::SymbolicSpec;
use crate::lang::fault::{FaultSimulator, Mutant, ProgramState};
use crate::lang::spec::Value;
use crate::smt::term::{Lit, Model};
use crate::testgen::generation::problem::Goal;

/// The input values of each step.
pub(super) type Sequence = Vec<Vec<Value>>;

pub(super) struct SequentialFaultSimulator<'a> {
    circuit: &'a SymbolicSpec<'a>,
    goals: &'a [Goal<'a>],
    model: Model,
    /// The sorted indexes of the goals that are not yet met.
    pub open: Vec<usize>,
    /// For each goal, the index of the first sequence that met it.
    pub met_by: Vec<Option<usize>>,
    pub sequences: Vec<Sequence>,
    /// For each sequence, its length at the last step that met a goal.
    pub useful_lengths: Vec<usize>,
    pub state: Vec<Value>,
    simulator: &'a FaultSimulator<'a>,
    /// The state of each translation; `None` once one of them may have crashed, until the next sequence.
    program_states: Option<Vec<ProgramState>>,
    /// Indexed by goal; present for the faults that were open initially.
    mutants: Vec<Option<Mutant>>,
}

impl<'a> SequentialFaultSimulator<'a> {
    pub fn new(
        circuit: &'a SymbolicSpec<'a>,
        simulator: &'a FaultSimulator<'a>,
        goals: &'a [Goal<'a>],
        open: Vec<usize>,
    ) -> SequentialFaultSimulator<'a> {
        let (mut model, state) = (Model::default(), circuit.spec.initial_state());
        model.resize_tables(&circuit.terms);
        let mut mutants = vec![None; goals.len()];
        open.iter().for_each(|&goal| mutants[goal] = goals[goal].fault.map(|fault| simulator.create_mutant(fault)));
        SequentialFaultSimulator {
            circuit,
            goals,
            model,
            open,
            met_by: vec![None; goals.len()],
            sequences: vec![Vec::new()],
            useful_lengths: vec![0],
            state,
            simulator,
            program_states: Some(simulator.get_initial_states()),
            mutants,
        }
    }

    /// Returns the number of steps in the current sequence.
    pub fn count_current_steps(&self) -> usize {
        self.sequences.last().map_or(0, Vec::len)
    }

    pub fn is_open(&self, goal: usize) -> bool {
        self.open.binary_search(&goal).is_ok()
    }

    /// Returns the state of the mutant of `goal`.
    pub fn get_mutant_state(&self, goal: usize) -> Vec<Value> {
        let infected = self.get_infected_state(goal);
        infected
            .map_or_else(|| self.state.clone(), |state| state.iter().map(|value| value.as_exact().clone()).collect())
    }

    fn get_infected_state(&self, goal: usize) -> Option<&ProgramState> {
        self.mutants[goal].as_ref()?.get_infected_state()
    }

    /// Returns the open goals whose mutant's state differs from the original's.
    pub fn list_infected_goals(&self) -> Vec<usize> {
        self.open.iter().copied().filter(|&goal| self.get_infected_state(goal).is_some()).collect()
    }

    /// Returns the literals of the open, uninfected goals from `first_goal` on that one step may meet.
    pub fn list_direct_lits<'t>(&'t self, direct_lits: &'t [Lit], first_goal: usize) -> impl Iterator<Item = Lit> + 't {
        let open = &self.open[self.open.partition_point(|&goal| goal < first_goal)..];
        let uninfected = open.iter().filter(|&&goal| self.get_infected_state(goal).is_none());
        uninfected.map(|&goal| direct_lits[goal]).filter(|&lit| lit != Lit::FALSE)
    }

    /// Whether `lit` held at the last step.
    pub fn is_satisfied(&mut self, lit: Lit) -> bool {
        self.model.evaluate_lit(&self.circuit.terms, lit)
    }

    /// Starts a new sequence, unless the current one is empty.
    pub fn start_sequence(&mut self) {
        if self.count_current_steps() > 0 {
            self.sequences.push(Vec::new());
            self.useful_lengths.push(0);
            self.state = self.circuit.spec.initial_state();
            self.program_states = Some(self.simulator.get_initial_states());
            self.open.iter().for_each(|&goal| self.mutants[goal].iter_mut().for_each(Mutant::reset));
        }
    }

    /// Simulates `sequence` from the initial state, and returns the length of its prefix that meets open goals.
    pub fn simulate_sequence(&mut self, sequence: &Sequence) -> usize {
        self.start_sequence();
        for inputs in sequence {
            self.simulate_step(inputs.clone());
        }
        self.useful_lengths[self.useful_lengths.len() - 1]
    }

    /// Simulates a valid step, and returns the first open goal that it met.
    pub fn simulate_step(&mut self, inputs: Vec<Value>) -> Option<usize> {
        let (circuit, spec, sequence) = (self.circuit, self.circuit.spec, self.sequences.len() - 1);
        let variables = [&inputs[..], &self.state].concat();
        for (encoding, value) in circuit.encodings.iter().zip(&variables) {
            self.model.set_value(encoding.var, encoding.encode(value));
        }
        let step = self.program_states.take().map(|states| self.simulator.simulate_step(&inputs, &states));
        let Some(step) = step.filter(|step| step.is_defined) else {
            self.state = spec.evaluate(variables).next_state();
            self.sequences[sequence].push(inputs);
            return None;
        };
        let states = self.program_states.insert(step.get_next_states());
        self.state = states[0].iter().map(|value| value.as_exact().clone()).collect();
        let is_met = |goal: &mut usize| {
            let Goal { node, lit: activation, .. } = self.goals[*goal];
            let Some(mutant) = &mut self.mutants[*goal] else {
                return self.model.evaluate_lit(&circuit.terms, activation) && step.observes(spec, node);
            };
            if mutant.exceeds_bit_limit() {
                return false;
            }
            let is_activated =
                mutant.get_infected_state().is_some() || self.model.evaluate_lit(&circuit.terms, activation);
            self.simulator.advance_mutant(mutant, &step, is_activated);
            mutant.is_detected()
        };
        let met: Vec<usize> = self.open.extract_if(.., is_met).collect();
        met.iter().for_each(|&goal| self.met_by[goal] = Some(sequence));
        self.sequences[sequence].push(inputs);
        if !met.is_empty() {
            self.useful_lengths[sequence] = self.count_current_steps();
        }
        met.first().copied()
    }
}
