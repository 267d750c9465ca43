//! Selection of unique-cause MC/DC independence pairs that share tests.
//!
//! The pairs are the edges of a forest over cause vectors, so n causes need at least n + 1 vectors, and exactly n + 1
//! if the forest is one tree. A tree grows by flipping one cause of one of its vectors. Z3 is queried for a separate
//! pair only if no flip gives one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::emit::ConjunctionCache;
use super::model::McdcForm;
use super::netlist::DecisionNetlist;
use super::pairs;
use super::self_composition::SelfComposition;
use crate::base::logic::UnionFind;
use crate::engine::encode::PartialValue;
use crate::engine::feasibility::{InputConstraints, Verdict};
use crate::engine::strategy::config::{
    MCDC_MAX_WALK_LENGTH, MCDC_QUERY_COST, MCDC_SEARCH_COST_LIMIT, MCDC_UPHILL_MOVE_PERIOD,
};
use crate::engine::strategy::planner::Planner;
use crate::engine::strategy::rows::{Row, UNDEFINED};
use crate::engine::strategy::shape::NodeLiteral;
use crate::smt::term::{Cone, Lit};

type Vector = Vec<u8>;
/// For each cause, one vector of its pair. The other has that cause flipped.
type Forest = Vec<Option<Vector>>;

struct PairSelector<'c, 'a, 's, 't> {
    planner: &'c mut Planner<'a, 's>,
    self_composition: &'c mut SelfComposition<'t>,
    netlist: &'c DecisionNetlist,
    gate_values: Vec<PartialValue>,
    is_negative_unate: Vec<bool>,
    /// For each cause, the lowest cause coupled to it; and for each such root, the causes of its component.
    component_roots: Vec<usize>,
    components: Vec<Vec<usize>>,
    /// Keyed by a component's root and the values of its causes.
    feasibility_cache: FxHashMap<(usize, Vector), bool>,
    /// For each cause, whether the search for a pair has failed.
    has_no_pair: Vec<bool>,
    /// During minimization: the random number generator, and a known pair for each cause that has one.
    search_state: Option<(fastrand::Rng, Forest)>,
    cost: usize,
}

pub(super) fn plan_unique_cause(
    planner: &mut Planner<'_, '_>,
    self_composition: &mut SelfComposition<'_>,
    input_constraints: &InputConstraints,
    netlist: &DecisionNetlist,
    rows: &[Row],
    minimize: bool,
) {
    let (cause_count, component_roots) =
        (netlist.causes.len(), find_component_roots(planner, input_constraints, netlist));
    let mut components = vec![Vec::new(); cause_count];
    component_roots.iter().enumerate().for_each(|(cause, &root)| components[root].push(cause));
    let (gate_values, feasibility_cache, has_no_pair) =
        (netlist.encode_gates(planner.circuit), FxHashMap::default(), vec![false; cause_count]);
    let is_negative_unate = netlist.find_negative_unate_causes();
    let mut selector = PairSelector {
        planner,
        self_composition,
        netlist,
        gate_values,
        is_negative_unate,
        component_roots,
        components,
        feasibility_cache,
        has_no_pair,
        search_state: None,
        cost: 0,
    };
    // A cause that one test did not evaluate takes its value from the other test.
    let merge_rows = |pair: [usize; 2]| -> Vector {
        let value = |cause: usize| pair.iter().map(|&row| rows[row].cases[cause]).find(|&case| case != UNDEFINED);
        (0..cause_count).map(|cause| value(cause).unwrap_or(0)).collect()
    };
    let mut forest: Forest = pairs::select_pairs(netlist, McdcForm::UniqueCause, rows)
        .into_iter()
        .map(|pair| pair.map(merge_rows))
        .collect();
    let mut initial_vectors: Vec<Vector> = (0..rows.len()).map(|row| merge_rows([row; 2])).collect();
    initial_vectors.extend(selector.find_initial_vector());
    selector.grow_forest(&mut forest, initial_vectors);
    if minimize {
        forest = selector.minimize_forest(forest, MCDC_SEARCH_COST_LIMIT * input_constraints.budget.factor());
    }
    // A test with an undefined cause matches several vectors, so the lower bound holds only if all causes are total.
    if netlist.causes.iter().all(|cause| planner.circuit.node_values[cause.index()].defined == Lit::TRUE) {
        planner.plan.min_test_count = planner.plan.min_test_count.max(forest.iter().flatten().count() + 1);
    }
    let mut conjunction_cache = ConjunctionCache::default();
    for (cause, vector) in list_vectors(&forest) {
        planner.emit_vector(netlist, &vector, cause, &mut conjunction_cache);
    }
}

/// Returns the component root of each cause. Causes are coupled through an input, an assumption, or the guard and
/// definedness of the decision.
fn find_component_roots(
    planner: &mut Planner<'_, '_>,
    input_constraints: &InputConstraints,
    netlist: &DecisionNetlist,
) -> Vec<usize> {
    let (circuit, cause_count) = (&*planner.circuit, netlist.causes.len());
    let get_value = |node: crate::lang::spec::NodeId| &circuit.node_values[node.index()];
    let cause_lits = netlist.causes.iter().map(|&cause| [circuit.get_lit(cause), get_value(cause).defined]);
    let context = [planner.plan.conditions.get_lit(netlist.decision.guard), get_value(netlist.decision.node).defined];
    let (mut union_find, mut cone, mut first_user) =
        (UnionFind::new(cause_count + 1), Cone::default(), FxHashMap::default());
    for (index, lits) in cause_lits.chain([context]).enumerate() {
        for var in lits.into_iter().flat_map(|lit| cone.list_support(&circuit.terms, lit)) {
            union_find.merge_sets(*first_user.entry(input_constraints.get_component(var)).or_insert(index), index);
        }
    }
    (0..cause_count).map(|cause| union_find.find_root(cause)).collect()
}

fn flip_cause(vector: &[u8], cause: usize) -> Vector {
    let mut flipped_vector = vector.to_vec();
    flipped_vector[cause] ^= 1;
    flipped_vector
}

/// Returns the distinct vectors of `forest`, each with the first cause that needs it.
fn list_vectors(forest: &Forest) -> Vec<(usize, Vector)> {
    let endpoints = forest.iter().enumerate().filter_map(|(cause, endpoint)| Some((cause, endpoint.as_ref()?)));
    let mut visited = FxHashSet::default();
    let edge_vectors =
        endpoints.flat_map(|(cause, endpoint)| [(cause, endpoint.clone()), (cause, flip_cause(endpoint, cause))]);
    edge_vectors.filter(|(_, vector)| visited.insert(vector.clone())).collect()
}

impl PairSelector<'_, '_, '_, '_> {
    /// Returns whether a valid input evaluates the decision with `causes` assigned as in `vector`.
    fn check_partial_vector(&mut self, causes: &[usize], vector: &[u8]) -> bool {
        self.cost += MCDC_QUERY_COST;
        let planner = &mut *self.planner;
        let mut goal = planner.circuit.node_values[self.netlist.decision.node.index()].defined;
        for &cause in causes {
            let condition =
                planner.make_literal(NodeLiteral { node: self.netlist.causes[cause], truth: vector[cause] == 1 });
            goal = planner.circuit.terms.make_and(goal, planner.plan.conditions.get_lit(condition));
        }
        matches!(planner.decide_guarded(goal), Verdict::Feasible(_))
    }

    /// Returns whether `vector` is feasible, provided that it is feasible outside the component of `cause`.
    fn is_feasible(&mut self, vector: &[u8], cause: usize) -> bool {
        let root = self.component_roots[cause];
        let key = (root, self.components[root].iter().map(|&member| vector[member]).collect());
        self.feasibility_cache.get(&key).copied().unwrap_or_else(|| {
            let is_feasible = self.check_partial_vector(&self.components[root].clone(), vector);
            self.feasibility_cache.insert(key, is_feasible);
            is_feasible
        })
    }

    /// Returns a feasible vector that is close to the critical vector.
    fn find_initial_vector(&mut self) -> Option<Vector> {
        let mut vector = self.netlist.build_critical_vector();
        for component in self.components.clone().into_iter().filter(|component| !component.is_empty()) {
            if !self.is_feasible(&vector, component[0]) {
                for (index, &cause) in component.iter().enumerate() {
                    vector[cause] ^= u8::from(!self.check_partial_vector(&component[..=index], &vector));
                }
                self.is_feasible(&vector, component[0]).then_some(())?;
            }
        }
        Some(vector)
    }

    /// Finds a pair for every unpaired cause that has one. `pending` contains feasible start vectors.
    fn grow_forest(&mut self, forest: &mut Forest, mut pending: Vec<Vector>) {
        let mut unpaired: Vec<usize> =
            (0..forest.len()).filter(|&cause| forest[cause].is_none() && !self.has_no_pair[cause]).collect();
        pending.reverse();
        let mut tree_vectors = Vec::new();
        while !unpaired.is_empty() {
            if let Some((random, _)) = &mut self.search_state {
                pending.append(&mut tree_vectors);
                random.shuffle(&mut pending);
                random.shuffle(&mut unpaired);
            }
            // Extend the current tree before starting another.
            let Some(vector) = tree_vectors.pop().or_else(|| pending.pop()) else {
                let cause = unpaired.remove(0);
                forest[cause] = self.find_new_pair(cause);
                tree_vectors
                    .extend(forest[cause].iter().flat_map(|endpoint| [endpoint.clone(), flip_cause(endpoint, cause)]));
                continue;
            };
            let (mut simulation, mut has_added_edge) = (self.netlist.simulate_vector(&vector), false);
            self.cost += 2 * self.netlist.count_gates();
            unpaired.retain(|&cause| {
                if has_added_edge && self.search_state.is_some() || !self.netlist.is_observable(&mut simulation, cause)
                {
                    return true;
                }
                let neighbor = flip_cause(&vector, cause);
                if self.is_feasible(&neighbor, cause) {
                    (forest[cause], has_added_edge) = (Some(vector.clone()), true);
                    tree_vectors.push(neighbor);
                }
                forest[cause].is_none()
            });
            // Minimization adds one edge at a time, so that every tree is reachable.
            if has_added_edge && self.search_state.is_some() {
                pending.push(vector);
            }
        }
    }

    fn find_new_pair(&mut self, cause: usize) -> Option<Vector> {
        if self.search_state.is_some() {
            return self.perturb_pair(cause);
        }
        let result = self
            .planner
            .find_pair_goals(self.netlist, &self.gate_values, cause, !self.is_negative_unate[cause])
            .and_then(|_| {
                self.self_composition.find_pair(
                    self.planner.circuit,
                    self.netlist,
                    self.planner.plan.conditions.get_lit(self.netlist.decision.guard),
                    cause,
                )
            });
        self.has_no_pair[cause] = result.is_err();
        result.map_err(|reason| self.planner.record_missing_pair(self.netlist, cause, reason)).ok()
    }

    /// Random walk from the known pair of `cause`. Each accepted flip preserves the independence pair.
    fn perturb_pair(&mut self, cause: usize) -> Option<Vector> {
        let (mut random, mut known_pairs) = self.search_state.take()?;
        for _ in 0..known_pairs.len().min(MCDC_MAX_WALK_LENGTH) {
            let (Some(endpoint), flipped_cause) = (&known_pairs[cause], random.usize(..known_pairs.len())) else {
                break;
            };
            let neighbor = flip_cause(endpoint, flipped_cause);
            self.cost += self.netlist.count_gates();
            if self.netlist.is_observable(&mut self.netlist.simulate_vector(&neighbor), cause)
                && self.is_feasible(&neighbor, flipped_cause)
                && self.is_feasible(&flip_cause(&neighbor, cause), cause)
            {
                known_pairs[cause] = Some(neighbor);
            }
        }
        let endpoint = known_pairs[cause].clone();
        self.search_state = Some((random, known_pairs));
        endpoint
    }

    /// Large neighbourhood search (Shaw, 1998): keeps a random subtree and regrows the forest, until it is one tree or
    /// `cost_limit` is reached.
    fn minimize_forest(&mut self, forest: Forest, cost_limit: f64) -> Forest {
        let lower_bound = forest.iter().flatten().count() + 1;
        let mut random = fastrand::Rng::with_seed(1);
        (self.search_state, self.cost) = (Some((random.fork(), forest.clone())), 0);
        let mut best = (list_vectors(&forest).len(), forest);
        let mut current = best.clone();
        while best.0 > lower_bound && (self.cost as f64) < cost_limit {
            let mut forest = sample_subtree(&current.1, &mut random);
            self.cost += forest.len() * self.netlist.count_gates();
            let initial_vectors = list_vectors(&forest).into_iter().map(|(_, vector)| vector).collect();
            self.grow_forest(&mut forest, initial_vectors);
            let size = list_vectors(&forest).len();
            if size <= current.0 || random.u32(..MCDC_UPHILL_MOVE_PERIOD) == 0 {
                current = (size, forest);
            }
            if current.0 < best.0 {
                best = current.clone();
            }
        }
        best.1
    }
}

/// Returns a random connected subset of the pairs of `forest`, possibly empty.
fn sample_subtree(forest: &Forest, random: &mut fastrand::Rng) -> Forest {
    let mut causes: Vec<usize> = (0..forest.len()).collect();
    random.shuffle(&mut causes);
    let (mut subtree, mut reached) = (vec![None; forest.len()], FxHashSet::<Vector>::default());
    for _ in 0..random.usize(..forest.len()) {
        let endpoints = |cause: usize| {
            forest[cause].iter().flat_map(move |endpoint| [endpoint.clone(), flip_cause(endpoint, cause)])
        };
        let is_adjacent =
            |&cause: &usize| endpoints(cause).any(|endpoint| reached.is_empty() || reached.contains(&endpoint));
        let Some(cause) = causes.iter().position(is_adjacent).map(|index| causes.remove(index)) else { break };
        reached.extend(endpoints(cause));
        subtree[cause] = forest[cause].clone();
    }
    subtree
}
