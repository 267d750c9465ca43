//! Detection of jointly unsatisfiable `safety` requirements: dead-state search in the product automaton, followed by
//! deletion-based core minimization.

use super::product::{Product, ProductBuilder};
use super::residual::Residual;
use crate::base::logic::UnionFind;
use crate::base::source::truncate_text;
use crate::lang::spec::safety::{ActionId, Safety};
use crate::lang::spec::{Label, Spec};

/// A shortest run that violates no requirement, but has no accepted extension.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Contradiction {
    pub run: Vec<ActionId>,
    /// The indexes of a minimal set of requirements that is unsatisfiable after `run`.
    pub requirements: Vec<usize>,
}

/// Returns a contradiction for each independent group of requirements that has one; or, as an error, the indexes
/// of a group whose product has more than `max_states` states.
///
/// Groups are independent if no action changes the state of two of them. A state of their product is then dead
/// exactly when one of its components is, so the product, which is exponential, need not be built.
pub fn find_contradictions(safety: &Safety, max_states: usize) -> Vec<Result<Contradiction, Vec<usize>>> {
    let requirement_count = safety.requirements.len();
    let Some(mut explorer) = ProductBuilder::new(safety, max_states) else {
        return vec![Err((0..requirement_count).collect())];
    };
    let (mut union_find, mut first_dependents) = (UnionFind::new(requirement_count), vec![None; safety.actions.len()]);
    for index in 0..requirement_count {
        let system = explorer
            .build_for_requirements(&[index])
            .map(|product| product.build_minimal_system(safety, &product.find_live_states()));
        for action in safety
            .list_action_ids()
            .filter(|&action| system.as_ref().is_none_or(|system| system.depends_on_action(action)))
        {
            union_find.merge_sets(*first_dependents[action.index()].get_or_insert(index), index);
        }
    }
    let mut groups = vec![Vec::new(); requirement_count];
    (0..requirement_count).for_each(|index| groups[union_find.find_root(index)].push(index));
    let check_group = |group: Vec<usize>| {
        let Some(product) = explorer.build_for_requirements(&group) else { return Some(Err(group)) };
        let mut contradiction = Contradiction::find_in_product(&mut explorer, &product, &product.find_live_states())?;
        contradiction.requirements.iter_mut().for_each(|index| *index = group[*index]);
        Some(Ok(contradiction))
    };
    groups.into_iter().filter(|group| !group.is_empty()).filter_map(check_group).collect()
}

impl Contradiction {
    /// Finds the first dead state of `product`. `live` holds, per state, whether an accepting state is reachable. The
    /// result's `requirements` are component indexes of the product.
    pub(super) fn find_in_product(
        explorer: &mut ProductBuilder<'_>,
        product: &Product,
        live: &[bool],
    ) -> Option<Contradiction> {
        let dead_state = live.iter().position(|is_live| !is_live)?;
        let residuals = &product.states[dead_state];
        // Delete each requirement whose removal leaves `core` unsatisfiable.
        let mut core = residuals.to_vec();
        for index in (0..core.len()).rev() {
            core[index] = Residual::SATISFIED;
            if explorer.build_product(&core, true).is_none_or(|product| product.is_accepting.contains(&true)) {
                core[index] = residuals[index];
            }
        }
        let requirements = (0..core.len()).filter(|&index| core[index] != Residual::SATISFIED).collect();
        Some(Contradiction { run: product.find_shortest_run(dead_state), requirements })
    }

    pub fn format_message(&self, spec: &Spec) -> String {
        let requirements = self.requirements.iter().map(|&index| &spec.safety.requirements[index]);
        let names: Vec<String> =
            requirements.map(|requirement| format_title(&requirement.name, &requirement.label)).collect();
        let subject = match &names[..] {
            [name] => name.clone(),
            [first, second] => format!("both {first} and {second}"),
            _ => format!("all of {}", names.join(", ")),
        };
        let actions: Vec<&str> = self.run.iter().map(|&action| spec.safety.get_action_name(action)).collect();
        match actions.join(" ") {
            run if run.is_empty() => format!("no run that ends can meet {subject}"),
            run => format!("a run that starts `{run}` cannot be completed so as to meet {subject}"),
        }
    }
}

/// Formats a requirement's name with its IDs: `answered [S-1]`.
pub fn format_title(name: &str, label: &Label) -> String {
    let ids = label.requirements.join(", ");
    if ids.is_empty() { name.to_owned() } else { format!("{name} [{}]", truncate_text(&ids)) }
}
