//! DFA minimization by partition refinement (Moore 1956).
//!
//! Invariant: states in different classes accept different languages. The result is the minimal deterministic
//! transition system that accepts exactly the runs that satisfy the requirements.

use rustc_hash::FxHashMap;

use super::contradiction::Contradiction;
use super::product::{Product, ProductBuilder};
use super::system::{Transition, TransitionSystem};
use crate::lang::spec::safety::{ActionId, Safety};

/// The default state limit of the product, above which requirements are checked individually.
pub const MAX_STATES: usize = 10_000;

#[derive(Debug, Clone)]
pub struct SynthesizedSystem {
    /// States are numbered in breadth-first order; the initial state is 0.
    pub system: TransitionSystem,
    pub contradiction: Option<Contradiction>,
}

/// Returns the minimal system of all requirements, or `None` if their product has more than `max_states` states.
pub fn synthesize_system(safety: &Safety, max_states: usize) -> Option<SynthesizedSystem> {
    let _stage = tracing::info_span!("synthesize").entered();
    let mut explorer = ProductBuilder::new(safety, max_states)?;
    let product = explorer.build_for_requirements(&Vec::from_iter(0..safety.requirements.len()))?;
    let live = product.find_live_states();
    let contradiction = Contradiction::find_in_product(&mut explorer, &product, &live);
    Some(SynthesizedSystem { system: product.build_minimal_system(safety, &live), contradiction })
}

/// Returns the minimal system of the requirement at `index` alone, unless it has more than `max_states` states.
pub fn synthesize_requirement(safety: &Safety, index: usize, max_states: usize) -> Option<TransitionSystem> {
    let product = ProductBuilder::new(safety, max_states)?.build_for_requirements(&[index])?;
    Some(product.build_minimal_system(safety, &product.find_live_states()))
}

impl Product {
    /// Removes the states that are not `live`, and refines the partition of the others until it is stable.
    pub(super) fn build_minimal_system(&self, safety: &Safety, live: &[bool]) -> TransitionSystem {
        // The initial state is retained even if the language is empty.
        let retained_states = || (0..live.len()).filter(|&state| live[state] || state == 0);
        let live_successors = |state: usize| self.list_successors(state).filter(|&(_, next)| live[next]);
        let (mut classes, mut class_count) =
            (self.is_accepting.iter().map(|&is_accepting| usize::from(is_accepting)).collect::<Vec<_>>(), 0);
        let representatives = loop {
            let (mut class_ids, mut refined, mut representatives) = (FxHashMap::default(), classes.clone(), Vec::new());
            for state in retained_states() {
                let signature: Vec<_> =
                    live_successors(state).map(|(action, next)| (action, classes[next] as u32)).collect();
                refined[state] = *class_ids.entry((classes[state], signature)).or_insert_with(|| {
                    representatives.push(state);
                    representatives.len() - 1
                });
            }
            classes = refined;
            if std::mem::replace(&mut class_count, representatives.len()) == representatives.len() {
                break representatives;
            }
        };
        let mut transitions = Vec::new();
        for (from, &state) in representatives.iter().enumerate() {
            transitions.extend(live_successors(state).map(|(action, next)| Transition {
                from,
                action,
                to: classes[next],
            }));
        }
        let is_silent_loop =
            |transition: &Transition| transition.action == ActionId::SILENT && transition.from == transition.to;
        let observes_silent_steps =
            transitions.iter().filter(|transition| is_silent_loop(transition)).count() < representatives.len();
        transitions.retain(|transition| observes_silent_steps || !is_silent_loop(transition));
        let is_accepting = representatives.iter().map(|&state| self.is_accepting[state]).collect();
        TransitionSystem { observes_silent_steps, ..TransitionSystem::new(safety, 0, is_accepting, transitions) }
    }
}
