//! Finds independence pairs in existing tests from evaluated values, without the solver.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::model::McdcForm;
use super::netlist::DecisionNetlist;
use crate::engine::strategy::config::MAX_PAIR_CANDIDATES;
use crate::engine::strategy::rows::{Row, UNDEFINED};

/// Returns, for each cause, a row in which it is true and one in which it is false. Greedily reuses rows across pairs.
pub(super) fn select_pairs(netlist: &DecisionNetlist, form: McdcForm, rows: &[Row]) -> Vec<Option<[usize; 2]>> {
    let candidates = match form {
        McdcForm::UniqueCause => list_unique_cause_pairs(netlist.causes.len(), rows),
        McdcForm::Masking => find_observable_rows(netlist, rows).iter().map(list_masking_pairs).collect(),
    };
    let mut order: Vec<usize> = (0..candidates.len()).collect();
    order.sort_by_key(|&cause| candidates[cause].len());
    let (mut pairs, mut is_used) = (vec![None; candidates.len()], vec![false; rows.len()]);
    for cause in order {
        pairs[cause] =
            candidates[cause].iter().copied().min_by_key(|pair| pair.iter().filter(|&&row| !is_used[row]).count());
        pairs[cause].into_iter().flatten().for_each(|row| is_used[row] = true);
    }
    pairs
}

/// Returns the rows of the pairs and, for each unpaired cause, some rows that a further test could complete to a pair.
pub(in crate::engine::strategy) fn list_useful_rows(
    netlist: &DecisionNetlist,
    form: McdcForm,
    rows: &[Row],
) -> Vec<usize> {
    let pairs = select_pairs(netlist, form, rows);
    let mut useful: Vec<usize> = pairs.iter().flatten().flatten().copied().collect();
    if pairs.contains(&None) {
        let unpaired = find_observable_rows(netlist, rows).into_iter().zip(pairs).filter(|(_, pair)| pair.is_none());
        useful.extend(unpaired.flat_map(|(observable_rows, _)| observable_rows).flatten().flatten());
    }
    useful
}

/// Returns, for each cause, the row pairs that differ only in it and in the decision. Ignores a cause that is undefined
/// in either row.
fn list_unique_cause_pairs(cause_count: usize, rows: &[Row]) -> Vec<Vec<[usize; 2]>> {
    let mut by_undefined_mask = BTreeMap::<Vec<bool>, Vec<usize>>::new();
    for (index, row) in rows.iter().enumerate() {
        by_undefined_mask
            .entry(row.cases[..cause_count].iter().map(|&case| case == UNDEFINED).collect())
            .or_default()
            .push(index);
    }
    // Zobrist hashing (1970): a row's hash is the XOR of the keys of its true causes, so flipping a cause takes O(1).
    let mut random = fastrand::Rng::with_seed(0);
    let keys: Vec<u64> = (0..=cause_count).map(|_| random.u64(..)).collect();
    let mut candidates = vec![Vec::new(); cause_count];
    for ((mask, group), (other_mask, other_group)) in
        by_undefined_mask.iter().flat_map(|a| by_undefined_mask.iter().map(move |b| (a, b)))
    {
        let compared: Vec<usize> = (0..cause_count).filter(|&cause| !mask[cause] && !other_mask[cause]).collect();
        let list_true_causes = |row: usize| compared.iter().copied().filter(move |&cause| rows[row].cases[cause] == 1);
        let hash = |row: usize| {
            list_true_causes(row)
                .fold(keys[cause_count] * u64::from(rows[row].cases[cause_count]), |hash, column| hash ^ keys[column])
        };
        let mut index = FxHashMap::<u64, Vec<usize>>::default();
        other_group.iter().for_each(|&row| index.entry(hash(row)).or_default().push(row));
        for (row, hash) in group.iter().map(|&row| (row, hash(row))) {
            for cause in list_true_causes(row) {
                let is_pair = |&&other_row: &&usize| {
                    let mut columns = compared.iter().copied().chain([cause_count]);
                    columns.all(|column| {
                        (rows[row].cases[column] != rows[other_row].cases[column])
                            == (column == cause || column == cause_count)
                    })
                };
                if candidates[cause].len() < MAX_PAIR_CANDIDATES {
                    let matches = index.get(&(hash ^ keys[cause] ^ keys[cause_count])).into_iter().flatten();
                    candidates[cause]
                        .extend(matches.filter(is_pair).take(MAX_PAIR_CANDIDATES).map(|&other_row| [row, other_row]));
                }
            }
        }
    }
    candidates
}

/// Some rows in which a cause is observable, indexed by the cause's value and then the decision's.
pub(super) type ObservableRows = [[Vec<usize>; 2]; 2];

pub(super) fn find_observable_rows(netlist: &DecisionNetlist, rows: &[Row]) -> Vec<ObservableRows> {
    let cause_count = netlist.causes.len();
    let mut observable_rows = vec![ObservableRows::default(); cause_count];
    for (index, row) in rows.iter().enumerate() {
        let mut simulation = netlist.simulate_vector(&row.cases);
        for (cause, observable_rows) in
            observable_rows.iter_mut().enumerate().filter(|(cause, _)| row.cases[*cause] != UNDEFINED)
        {
            let list = &mut observable_rows[usize::from(row.cases[cause])][usize::from(row.cases[cause_count])];
            if list.len() < MAX_PAIR_CANDIDATES.isqrt() && netlist.is_observable(&mut simulation, cause) {
                list.push(index);
            }
        }
    }
    observable_rows
}

fn list_masking_pairs([when_false, when_true]: &ObservableRows) -> Vec<[usize; 2]> {
    let mut pairs = Vec::new();
    for outcome in [1, 0] {
        for &row in &when_true[outcome] {
            pairs.extend(when_false[1 - outcome].iter().map(|&other_row| [row, other_row]));
        }
    }
    pairs
}
