//! BOR_cov (Tai, Vouk, Paradkar and Lu, 1994): builds a BOR set that reuses as many existing tests as possible.
//!
//! BOR sets are not unique, so this requires only the properties on which the fault-detection guarantee depends. Among
//! the constraints credited to an `and` node (dually for `or`):
//! - a constraint that makes it true is credited to both operands;
//! - one with a single false operand is credited to that operand, if its other side equals that of a true constraint;
//! - some true constraint (t1, t2), the pivot, has neighbours (f1, t2) and (t1, f2).
//!
//! Invariant: each case of each leaf occurs in a constraint credited to that leaf.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::assertions::TestSteps;
use super::bor_tree::{BorTree, TreeNode, decode_truth, encode_leaf};
use super::case::CaseSplit;
use super::condition::ConditionId;
use super::config::MAX_PRUNING_BYTES;
use super::decision::Decision;
use super::planner::{PartialConstraint, Planner};
use super::rows::{Row, collect_distinct_rows};
use super::shape::NodeLiteral;
use crate::base::stack::ensure_stack;
use crate::engine::feasibility::Verdict;

#[derive(Clone)]
struct Candidate {
    bytes: Vec<u8>,
    /// The index of the row that satisfies it; `None` for a new constraint.
    row: Option<usize>,
    is_selected: bool,
    subject: Option<NodeLiteral>,
}

/// New candidates that are assigned for one subtree only, indexed by that subtree's truth value.
type MissingCandidates = [Vec<usize>; 2];

struct BorSetBuilder<'t> {
    tree: &'t BorTree,
    /// For each tree node, whether each of its cases is feasible.
    feasible_cases: &'t [Vec<bool>],
    /// The constraints of the existing tests, then the new ones.
    candidates: Vec<Candidate>,
    cost: usize,
}

impl Planner<'_, '_> {
    /// Replaces the constraints of each decision that `seed_tests` do not already cover.
    pub(super) fn reuse_seed_tests(&mut self, decisions: &[Decision], split: &CaseSplit, seed_tests: &[TestSteps<'_>]) {
        if seed_tests.is_empty() {
            return;
        }
        let (spec, plan) = (self.circuit.spec, &self.plan);
        let met: FxHashSet<usize> =
            seed_tests.par_iter().flat_map_iter(|&test| plan.list_met_obligations(spec, test)).collect();
        let mut uncovered = FxHashSet::default();
        for (index, constraint) in plan.constraints.iter().enumerate() {
            let lit = plan.conditions.get_lit(constraint.condition);
            if !met.contains(&index)
                && !uncovered.contains(&constraint.decision)
                && self.checker.decide_goal(&self.circuit.terms, lit) != Verdict::Infeasible
            {
                uncovered.insert(constraint.decision);
            }
        }
        let trees = decisions.iter().filter(|decision| uncovered.contains(&decision.node));
        let mut trees: Vec<BorTree> = trees.map(|&decision| BorTree::new(spec, decision, split)).collect();
        trees.retain(|tree| !tree.nodes.is_empty());
        let replaced: FxHashSet<_> = trees.iter().map(|tree| tree.decision.node).collect();
        self.plan.constraints.retain(|constraint| !replaced.contains(&constraint.decision));
        let readers = trees.iter().map(BorTree::create_reader).collect();
        for (tree, rows) in trees.iter().zip(collect_distinct_rows(spec, &self.plan.conditions, readers, seed_tests)) {
            self.emit_completed_set(tree, &rows);
        }
    }

    fn emit_completed_set(&mut self, tree: &BorTree, rows: &[Row]) {
        self.begin_decision(tree.decision);
        let (mut conditions, mut feasible_cases) = (Vec::<Vec<ConditionId>>::new(), Vec::new());
        for tree_node in &tree.nodes {
            let partials = match tree_node {
                TreeNode::Leaf { cause, cases } => {
                    cases.iter().map(|case| self.build_case_constraint(*cause, case)).collect()
                }
                TreeNode::Operator { .. } => Vec::new(),
            };
            let is_feasible = |(index, partial): (usize, &PartialConstraint)| {
                let is_feasible =
                    self.decide_guarded(self.plan.conditions.get_lit(partial.condition)) != Verdict::Infeasible;
                if !is_feasible && matches!(tree_node, TreeNode::Leaf { cases, .. } if cases[index].is_required) {
                    self.emit_constraint(*partial, None);
                }
                is_feasible
            };
            feasible_cases.push(partials.iter().enumerate().map(is_feasible).collect());
            conditions.push(partials.iter().map(|partial| partial.condition).collect());
        }
        for Candidate { bytes, subject, .. } in complete_bor_set(tree, &feasible_cases, rows) {
            let cases = conditions.iter().zip(&bytes).filter_map(|(cases, byte)| cases.get(usize::from(byte >> 1)));
            let condition = self.plan.conditions.make_conjunction(self.circuit, cases.copied());
            self.emit_constraint(
                PartialConstraint { condition, subject, is_feasible: true },
                bytes.last().copied().map(decode_truth),
            );
        }
    }
}

/// Returns the indexes of the `rows` that a small BOR set uses, assuming that every case is feasible.
pub(super) fn list_useful_rows(tree: &BorTree, rows: &[Row]) -> Vec<usize> {
    let cases = |tree_node: &TreeNode| if let TreeNode::Leaf { cases, .. } = tree_node { cases.len() } else { 0 };
    if tree.nodes.is_empty() {
        return Vec::new();
    }
    let feasible_cases: Vec<_> = tree.nodes.iter().map(|tree_node| vec![true; cases(tree_node)]).collect();
    complete_bor_set(tree, &feasible_cases, rows).iter().filter_map(|candidate| candidate.row).collect()
}

/// Returns a BOR set with few constraints from `rows` and few new ones. Greedily removes the redundant ones.
fn complete_bor_set(tree: &BorTree, feasible_cases: &[Vec<bool>], rows: &[Row]) -> Vec<Candidate> {
    let build = |existing: Vec<(Vec<u8>, Option<usize>)>| {
        let credited: Vec<usize> = (0..existing.len()).collect();
        let candidates = existing
            .into_iter()
            .map(|(bytes, row)| Candidate { bytes, row, is_selected: false, subject: None })
            .collect();
        let mut builder = BorSetBuilder { tree, feasible_cases, candidates, cost: 0 };
        let added = builder.cover_subtree(tree.nodes.len() - 1, &credited).concat();
        let added: Vec<Candidate> = added.into_iter().map(|candidate| builder.candidates[candidate].clone()).collect();
        builder.candidates.truncate(credited.len());
        builder.candidates.retain(|candidate| candidate.is_selected);
        (builder.candidates, added, builder.cost)
    };
    let existing = rows
        .iter()
        .zip(0..)
        .flat_map(|(row, index)| tree.list_constraints(&row.cases).map(move |constraint| (constraint, Some(index))));
    let (mut kept, mut added, _) = build(existing.collect());
    let (mut cursor, mut total_cost) = (kept.len(), 0);
    while cursor > 0 && total_cost < MAX_PRUNING_BYTES {
        cursor -= 1;
        let remaining = kept
            .iter()
            .enumerate()
            .filter(|(index, _)| *index != cursor)
            .map(|(_, constraint)| (constraint.bytes.clone(), constraint.row));
        let (new_kept, new_added, cost) = build(remaining.collect());
        total_cost += cost;
        if new_added.len() <= added.len() {
            (cursor, kept, added) = (cursor.min(new_kept.len()), new_kept, new_added);
        }
    }
    kept.extend(added);
    kept
}

impl BorSetBuilder<'_> {
    fn get_subtree_bytes(&self, candidate: usize, root: usize) -> &[u8] {
        &self.candidates[candidate].bytes[self.tree.get_subtree_range(root)]
    }

    fn add_empty_candidate(&mut self) -> usize {
        self.candidates.push(Candidate {
            bytes: vec![0; self.tree.nodes.len()],
            row: None,
            is_selected: true,
            subject: None,
        });
        self.candidates.len() - 1
    }

    fn copy_subtree(&mut self, from: usize, to: usize, root: usize) {
        let side = self.get_subtree_bytes(from, root).to_vec();
        self.candidates[to].bytes[self.tree.get_subtree_range(root)].copy_from_slice(&side);
    }

    /// Selects the first of `indexes` that satisfies `predicate`, preferring one that is already selected.
    fn select_candidate(&mut self, indexes: &[usize], predicate: impl Fn(&Self, usize) -> bool) -> Option<usize> {
        let matching = indexes.iter().copied().filter(|&candidate| predicate(self, candidate));
        let candidate = matching.min_by_key(|&candidate| !self.candidates[candidate].is_selected)?;
        self.candidates[candidate].is_selected = true;
        Some(candidate)
    }

    /// Assigns the subtree at `root` of `candidate` so that it evaluates to `truth`.
    fn assign_subtree(&mut self, candidate: usize, root: usize, truth: bool) {
        match &self.tree.nodes[root] {
            TreeNode::Leaf { cases, .. } => {
                let rank = |&case: &usize| {
                    (cases[case].outcome != truth, !self.feasible_cases[root][case], !cases[case].is_required)
                };
                self.candidates[candidate].bytes[root] =
                    encode_leaf((0..cases.len()).min_by_key(rank).unwrap_or(0), cases);
            }
            &TreeNode::Operator { non_controlling, operands, .. } => ensure_stack(|| {
                let first = usize::from(!self.can_have_value(operands[0], truth));
                self.assign_subtree(candidate, operands[first], truth);
                self.assign_subtree(candidate, operands[1 - first], non_controlling);
                self.tree.evaluate_operator(root, &mut self.candidates[candidate].bytes);
            }),
        }
    }

    fn can_have_value(&self, root: usize, truth: bool) -> bool {
        let TreeNode::Leaf { cases, .. } = &self.tree.nodes[root] else { return true };
        cases.iter().zip(&self.feasible_cases[root]).any(|(case, &is_feasible)| is_feasible && case.outcome == truth)
    }

    fn cover_subtree(&mut self, root: usize, credited: &[usize]) -> MissingCandidates {
        self.cost += credited.len() * self.tree.get_subtree_range(root).len();
        match &self.tree.nodes[root] {
            &TreeNode::Operator { non_controlling, is_xor, operands } => {
                ensure_stack(|| self.cover_operator(root, non_controlling, is_xor, operands, credited))
            }
            TreeNode::Leaf { cause, cases } => {
                let mut missing = MissingCandidates::default();
                for case in (0..cases.len()).filter(|&case| cases[case].is_required && self.feasible_cases[root][case])
                {
                    let (byte, outcome) = (encode_leaf(case, cases), cases[case].outcome);
                    let existing = self.select_candidate(credited, |builder, candidate| {
                        builder.candidates[candidate].bytes[root] == byte
                    });
                    let candidate = existing.unwrap_or_else(|| {
                        missing[usize::from(outcome)].push(self.add_empty_candidate());
                        self.candidates.len() - 1
                    });
                    self.candidates[candidate].bytes[root] = byte;
                    self.candidates[candidate].subject.get_or_insert(cause.with_polarity(outcome));
                }
                missing
            }
        }
    }

    fn cover_operator(
        &mut self,
        root: usize,
        non_controlling: bool,
        is_xor: bool,
        operands: [usize; 2],
        credited: &[usize],
    ) -> MissingCandidates {
        // Classify by the operands that have the controlling value: none, the left, the right, or both.
        let mut classes: [Vec<usize>; 4] = Default::default();
        for &candidate in credited {
            let [a, b] = operands
                .map(|operand| usize::from(decode_truth(self.candidates[candidate].bytes[operand]) != non_controlling));
            classes[a + 2 * b].push(candidate);
        }
        let [mut sensitized, left, right, both_controlling] = classes;
        let (varied, mut added) = ([left, right], Vec::new());
        let pivot = self.select_pivot(non_controlling, operands, &sensitized, &varied);
        if !sensitized.contains(&pivot) {
            self.tree.evaluate_operator(root, &mut self.candidates[pivot].bytes);
            sensitized.insert(0, pivot);
            added.push(pivot);
        }
        let mut missing_sensitized: [Vec<usize>; 2] = Default::default();
        for (index, (operand, sibling)) in
            [(operands[0], operands[1]), (operands[1], operands[0])].into_iter().enumerate()
        {
            let by_preference = sensitized.iter().rev().chain([&pivot]);
            let anchors: FxHashMap<&[u8], usize> =
                by_preference.map(|&candidate| (self.get_subtree_bytes(candidate, sibling), candidate)).collect();
            let anchored = varied[index]
                .iter()
                .filter_map(|&candidate| Some((candidate, *anchors.get(self.get_subtree_bytes(candidate, sibling))?)));
            let mut anchored: Vec<(usize, usize)> = anchored.collect();
            anchored.sort_by_key(|&(_, anchor)| anchor != pivot);
            let credited: Vec<usize> =
                sensitized.iter().copied().chain(anchored.iter().map(|&(candidate, _)| candidate)).collect();
            let mut missing = self.cover_subtree(operand, &credited);
            let mut controlling = std::mem::take(&mut missing[usize::from(!non_controlling)]);
            let neighbours = &credited[sensitized.len()..][..anchored.partition_point(|&(_, anchor)| anchor == pivot)];
            if controlling.is_empty()
                && self.select_candidate(neighbours, |_, _| true).is_none()
                && self.can_have_value(operand, !non_controlling)
            {
                controlling.push(self.add_empty_candidate());
                self.assign_subtree(controlling[0], operand, !non_controlling);
            }
            for (candidate, anchor) in anchored {
                self.candidates[anchor].is_selected |= self.candidates[candidate].is_selected;
            }
            controlling.iter().for_each(|&candidate| self.copy_subtree(pivot, candidate, sibling));
            added.extend(controlling);
            missing_sensitized[index] = std::mem::take(&mut missing[usize::from(non_controlling)]);
        }
        for index in 0..missing_sensitized[0].len().max(missing_sensitized[1].len()) {
            let sources = [0, 1].map(|side| missing_sensitized[side].get(index).copied().unwrap_or(pivot));
            let candidate = if sources[0] == pivot { sources[1] } else { sources[0] };
            (0..2).for_each(|side| self.copy_subtree(sources[side], candidate, operands[side]));
            added.push(candidate);
        }
        if is_xor && self.select_candidate(&both_controlling, |_, _| true).is_none() {
            let candidate = self.add_empty_candidate();
            operands.into_iter().for_each(|operand| self.assign_subtree(candidate, operand, true));
            added.push(candidate);
        }
        let mut missing = MissingCandidates::default();
        for candidate in added {
            self.tree.evaluate_operator(root, &mut self.candidates[candidate].bytes);
            missing[usize::from(decode_truth(self.candidates[candidate].bytes[root]))].push(candidate);
        }
        missing
    }

    /// Selects the candidate with two non-controlling operands that has the most neighbours, or adds one if that needs
    /// fewer new constraints.
    fn select_pivot(
        &mut self,
        non_controlling: bool,
        operands: [usize; 2],
        sensitized: &[usize],
        varied: &[Vec<usize>; 2],
    ) -> usize {
        // For each operand and each of its non-controlling assignments: the number of candidates that vary its sibling.
        let neighbor_counts = [0, 1].map(|side| {
            let mut counts = FxHashMap::<&[u8], usize>::default();
            varied[1 - side].iter().for_each(|&candidate| {
                *counts.entry(self.get_subtree_bytes(candidate, operands[side])).or_default() += 1
            });
            counts
        });
        let count_neighbors = |candidate: usize, side: usize| {
            neighbor_counts[side].get(self.get_subtree_bytes(candidate, operands[side])).copied().unwrap_or(0)
        };
        let count_covered_sides =
            |candidate: usize| (0..2).filter(|&side| count_neighbors(candidate, side) > 0).count();
        let score = |&candidate: &usize| {
            (
                count_covered_sides(candidate),
                self.candidates[candidate].is_selected,
                count_neighbors(candidate, 0) + count_neighbors(candidate, 1),
            )
        };
        let best = sensitized.iter().copied().rev().max_by_key(score);
        let most_frequent = [0, 1].map(|side| {
            varied[1 - side].iter().copied().rev().max_by_key(|&candidate| count_neighbors(candidate, side))
        });
        if let Some(candidate) =
            best.filter(|&candidate| count_covered_sides(candidate) == most_frequent.iter().flatten().count())
        {
            self.candidates[candidate].is_selected = true;
            return candidate;
        }
        let candidate = self.add_empty_candidate();
        for (source, operand) in most_frequent.into_iter().zip(operands) {
            match source.or(best) {
                Some(source) => self.copy_subtree(source, candidate, operand),
                None => self.assign_subtree(candidate, operand, non_controlling),
            }
        }
        candidate
    }
}
