//! Enumerates the faults of a spec.

use super::class::{FaultClass, FaultClasses};
use super::config::MAX_FAULTS;
use super::model::Fault;
use super::operands::{add_member_faults, add_operand_faults, add_range_faults};
use super::operators::{add_operator_faults, add_stale_faults};
use super::pairs::{add_pair_faults, list_distinct_conditions};
use super::pieces::add_piece_faults;
use super::scopes::list_scoped_faults;
use super::steps::Steps;
use super::uses::UseTree;
use crate::lang::spec::{DefinitionId, Spec};

/// The number of faults in the selected classes exceeds the limit.
#[derive(Debug, thiserror::Error)]
#[error(
    "the spec has more than {MAX_FAULTS} faults of the chosen classes; `variable` and `extra` grow with the square \
     of a definition's size, so leave them out, or split large definitions with `let`"
)]
pub struct TooManyFaults;

pub struct FaultList {
    /// In the order of their nodes.
    pub faults: Vec<Fault>,
    /// The definitions, in order, for which a bound of `config` left faults out.
    pub bounded: Vec<DefinitionId>,
}

/// Returns the faults of `classes` in the results, the state, and all that they use.
pub fn list_faults(spec: &Spec, classes: FaultClasses) -> Result<Vec<Fault>, TooManyFaults> {
    Ok(FaultList::new(spec, classes)?.faults)
}

impl FaultList {
    pub fn new(spec: &Spec, classes: FaultClasses) -> Result<FaultList, TooManyFaults> {
        let state_roots =
            spec.list_state_variables().flat_map(|(_, initial, next)| [spec[initial].root, spec[next].root]);
        let is_used = spec.find_fanin_cone(spec.list_result_roots().chain(state_roots));
        let has_scopes = classes.contains(FaultClass::Use) || classes.contains(FaultClass::Context);
        let is_listed =
            |class: FaultClass| classes.contains(class) || has_scopes && FaultClasses::DEFAULT.contains(class);
        let tree = is_listed(FaultClass::Member).then(|| UseTree::new(spec, &is_used));
        let (steps, mut faults, mut bounded) = (Steps::new(spec), Vec::new(), Vec::new());
        let mut node_faults = Vec::new();
        for (index, definition) in
            spec.definitions.iter().enumerate().filter(|(_, definition)| is_used[definition.root.index()])
        {
            let has_pairs = is_listed(FaultClass::Variable) || is_listed(FaultClass::Extra);
            let conditions = if has_pairs { list_distinct_conditions(spec, definition) } else { Vec::new() };
            for node in definition.list_nodes() {
                add_operator_faults(spec, &steps, node, &mut node_faults);
                add_pair_faults(spec, node, &conditions, &mut node_faults);
                if is_listed(FaultClass::Operand) {
                    add_operand_faults(spec, node, &mut node_faults);
                }
                if is_listed(FaultClass::Piece) {
                    add_piece_faults(spec, &steps, node, &mut node_faults);
                }
                if tree
                    .as_ref()
                    .is_some_and(|tree| add_member_faults(spec, node, tree.parents[node.index()], &mut node_faults))
                {
                    bounded.push(DefinitionId::new(index));
                }
                faults.extend(node_faults.drain(..).filter(|fault| is_listed(fault.class)));
                if faults.len() > MAX_FAULTS {
                    return Err(TooManyFaults);
                }
            }
        }
        add_stale_faults(spec, &mut faults);
        faults.sort_by_key(|fault| fault.node);
        if let Some(tree) = tree.filter(|_| has_scopes) {
            let (scoped_faults, bounded_scopes) = list_scoped_faults(spec, &steps, &tree, &faults, classes);
            faults.extend(scoped_faults);
            bounded.extend(bounded_scopes);
        }
        if classes.contains(FaultClass::Range) {
            bounded.extend(
                add_range_faults(spec, &is_used, &mut faults)
                    .into_iter()
                    .filter_map(|node| spec.find_enclosing_definition(node)),
            );
        }
        faults.retain(|fault| classes.contains(fault.class));
        faults.sort_by_key(|fault| fault.node);
        bounded.sort_unstable();
        bounded.dedup();
        Ok(FaultList { faults, bounded })
    }
}
