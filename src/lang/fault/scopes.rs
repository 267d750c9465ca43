//! Faults that are confined to one use of a name, or to one context: a mistake in one copy of duplicated code.
//!
//! Only checkpoint faults are confined. A test for each of them also detects the other faults of the same copy, such
//! as a negation or a swapped connective (fault collapsing by dominance).

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::class::{FaultClass, FaultClasses};
use super::config::{MAX_CONTEXT_FAULTS, MAX_CONTEXT_WORK, MAX_USE_DEPTH, SECONDARY_RANK};
use super::contexts::{ContextFinder, Contexts};
use super::model::{Fault, Mutation};
use super::steps::Steps;
use super::uses::{UseTree, is_top};
use crate::lang::spec::{DefinitionId, DefinitionKind, Op, Relation, Spec};

/// The contexts in which a fault is tested.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Priority {
    /// Every context.
    Condition,
    Modes,
    /// Modes, with a lower rank.
    Secondary,
}

/// The checkpoint faults of one node in one instance of its definition.
struct Site {
    top: DefinitionId,
    faults: Vec<(Arc<Fault>, Priority)>,
    contexts: Contexts,
}

/// Returns `None` for a fault that is no checkpoint.
fn get_priority(spec: &Spec, fault: &Fault) -> Option<Priority> {
    let op = &spec[fault.node].op;
    let is_condition = match *op {
        Op::Ref(definition) => is_top(spec, definition),
        Op::And | Op::Or | Op::Implies | Op::Not | Op::Xor | Op::If | Op::Rule { .. } => false,
        _ => true,
    };
    match (fault.class, &fault.mutation, op) {
        (FaultClass::Missing, ..) if is_condition => Some(Priority::Condition),
        (FaultClass::Boundary, _, Op::Compare(Relation::Equal | Relation::NotEqual)) => None,
        (FaultClass::Boundary, ..) => Some(Priority::Condition),
        (FaultClass::Relation, Mutation::Relation(mutated), Op::Compare(original)) => {
            use std::cmp::Ordering::{Equal, Greater, Less};
            let orders = [Less, Equal, Greater].into_iter();
            (orders.filter(|&order| original.is_satisfied_by(order) != mutated.is_satisfied_by(order)).count() == 1)
                .then_some(Priority::Modes)
        }
        (FaultClass::Operator, _, Op::Xor) => Some(Priority::Modes),
        (FaultClass::Parentheses | FaultClass::Arithmetic | FaultClass::Rounding | FaultClass::Stale, ..)
        | (FaultClass::Xor | FaultClass::Member | FaultClass::Piece, ..) => Some(Priority::Modes),
        (FaultClass::Constant | FaultClass::Operand, ..) => Some(Priority::Secondary),
        _ => None,
    }
}

impl Site {
    /// Iterates over the pairs of a fault and a context, each with its rank. Those of the highest ranks are left out first.
    fn list_pairs(&self) -> impl Iterator<Item = (&Arc<Fault>, usize, usize)> {
        self.faults.iter().flat_map(|(fault, priority)| {
            let count =
                if *priority == Priority::Condition { self.contexts.list.len() } else { self.contexts.mode_count };
            let first_rank = if *priority == Priority::Secondary { SECONDARY_RANK } else { 0 };
            (0..count).map(move |index| (fault, index, first_rank + index))
        })
    }
}

/// Returns how many of the first ranks have at most `limit` faults together.
fn count_affordable_ranks(histogram: &[usize], limit: usize) -> usize {
    let mut total = 0;
    histogram
        .iter()
        .take_while(|&&count| {
            total += count;
            total <= limit
        })
        .count()
}

/// Returns the `use` and `context` faults among `classes`, and the definitions for which a bound left some out.
/// `local_faults` are sorted by node.
pub(super) fn list_scoped_faults(
    spec: &Spec,
    steps: &Steps<'_>,
    tree: &UseTree<'_>,
    local_faults: &[Fault],
    classes: FaultClasses,
) -> (Vec<Fault>, Vec<DefinitionId>) {
    let (has_uses, has_contexts) = (classes.contains(FaultClass::Use), classes.contains(FaultClass::Context));
    let (mut faults, mut bounded) = (Vec::new(), if has_uses { tree.truncated.clone() } else { Vec::new() });
    let (mut finder, mut sites) = (ContextFinder::new(spec, steps), Vec::new());
    let is_in_initial_value =
        spec.find_fanin_cone(spec.list_state_variables().map(|(_, initial, _)| spec[initial].root));
    for node_faults in local_faults.chunk_by(|a, b| a.node == b.node) {
        let node = node_faults[0].node;
        let checkpoints: Vec<_> =
            node_faults.iter().filter_map(|fault| Some((fault, get_priority(spec, fault)?))).collect();
        let Some(owner) = spec.find_enclosing_definition(node).filter(|_| !checkpoints.is_empty()) else { continue };
        for &instance in &tree.instances[owner.index()] {
            let Some(path) = tree.find_use_path(node, instance, MAX_USE_DEPTH).map(Arc::<[_]>::from) else {
                bounded.push(owner);
                continue;
            };
            let confine = |&(fault, priority): &(&Fault, Priority)| (Arc::new(fault.in_use(&path)), priority);
            let confined: Vec<_> = checkpoints.iter().map(confine).collect();
            if has_uses && !path.is_empty() {
                faults.extend(confined.iter().map(|(fault, _)| Fault::clone(fault)));
            }
            // No context has a value before the first step. A counter's fault shows only after a long sequence, and each
            // context would need one of its own.
            let top = &spec[instance.top];
            if has_contexts
                && !(top.kind == DefinitionKind::Next && spec[top.root].ty.is_number())
                && spec[instance.top].kind != DefinitionKind::Initial
                && !is_in_initial_value[confined[0].0.node.index()]
            {
                let contexts = finder.list_contexts(node, tree.ascend(node, instance), instance.top);
                bounded.extend(contexts.is_truncated.then_some(instance.top));
                sites.extend((!contexts.list.is_empty()).then_some(Site {
                    top: instance.top,
                    faults: confined,
                    contexts,
                }));
            }
        }
    }
    let mut histograms: FxHashMap<DefinitionId, Vec<usize>> = FxHashMap::default();
    for site in &sites {
        let histogram = histograms.entry(site.top).or_default();
        histogram.resize(histogram.len().max(SECONDARY_RANK + site.contexts.list.len()), 0);
        site.list_pairs().for_each(|(.., rank)| histogram[rank] += 1);
    }
    let mut totals = Vec::new();
    for (&top, histogram) in &mut histograms {
        histogram.truncate(count_affordable_ranks(histogram, MAX_CONTEXT_WORK / finder.get_support(top).node_count));
        totals.resize(totals.len().max(histogram.len()), 0);
        totals.iter_mut().zip(histogram).for_each(|(total, count)| *total += *count);
    }
    let rank_limit = count_affordable_ranks(&totals, MAX_CONTEXT_FAULTS);
    for site in sites {
        let rank_limit = rank_limit.min(histograms[&site.top].len());
        bounded.extend(site.list_pairs().any(|(.., rank)| rank >= rank_limit).then_some(site.top));
        for (fault, index, _) in site.list_pairs().filter(|(.., rank)| *rank < rank_limit) {
            faults.push(fault.in_context(FaultClass::Context, site.contexts.list[index].clone()));
        }
    }
    (faults, bounded)
}
