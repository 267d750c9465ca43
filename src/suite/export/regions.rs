//! Enumerates the result values that violate a condition as a union of boxes, which test code checks by comparing
//! doubles.
//!
//! Each result is partitioned at its breakpoints, and the condition is evaluated at one sample per part. Invariant: the
//! condition is constant on each element of the product of the partitions.

use std::collections::BTreeSet;

use super::breakpoints::TOO_MANY_CASES;
use crate::base::number::Number;
use crate::lang::spec::{Arithmetic, Tolerance, Type, Value};

const MAX_SAMPLE_COUNT: usize = 4_096;
/// The maximum magnitude at which a double represents an integer and both its neighbors exactly.
const MAX_EXACT_INTEGER: i64 = (1 << 53) - 1;

/// A closed interval of the result in `column`. A Boolean is encoded as 0 or 1, and an enum member as its index.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Range {
    pub column: usize,
    pub low: f64,
    pub high: f64,
}

/// A box: the conjunction of its ranges.
pub(super) type Region = Vec<Range>;

/// The domain of one result as ascending ranges, each with a sample value. The condition is constant on each range.
pub(super) struct Partition(Vec<(Range, Value)>);

impl Partition {
    pub fn new(
        column: usize,
        ty: &Type,
        arithmetic: Arithmetic,
        breakpoints: &BTreeSet<Number>,
    ) -> Result<Partition, &'static str> {
        let encode_values = |values: Vec<Value>| {
            values.into_iter().zip(0..).map(|(value, code)| (code.into(), code.into(), value)).collect()
        };
        let parts: Vec<(f64, f64, Value)> = match ty {
            Type::Bool => encode_values(vec![Value::Bool(false), Value::Bool(true)]),
            Type::Enum(_) => encode_values(ty.get_members().iter().copied().map(Value::Member).collect()),
            Type::Int(_) => partition_integers(breakpoints)?,
            Type::Real(_) => partition_reals(breakpoints, arithmetic)?,
        };
        Ok(Partition(parts.into_iter().map(|(low, high, sample)| (Range { column, low, high }, sample)).collect()))
    }
}

fn partition_integers(breakpoints: &BTreeSet<Number>) -> Result<Vec<(f64, f64, Value)>, &'static str> {
    let mut starts = BTreeSet::new();
    for breakpoint in breakpoints {
        if breakpoint.abs() >= MAX_EXACT_INTEGER.into() {
            return Err("compares an integer result with a number beyond 2^53");
        }
        starts.extend([breakpoint.ceil(), &breakpoint.floor() + &Number::ONE]);
    }
    let first_sample = starts.first().map_or(Number::ZERO, |start| start - &Number::ONE);
    let mut parts = vec![(f64::MIN, f64::MAX, Value::Number(first_sample))];
    for start in starts {
        parts.last_mut().expect("`parts` is never empty").1 = start.to_f64() - 1.0;
        parts.push((start.to_f64(), f64::MAX, Value::Number(start)));
    }
    Ok(parts)
}

/// Each open interval excludes a margin of one rounding error around its breakpoints, so that a result that equals an
/// allowed bound up to rounding passes.
fn partition_reals(
    breakpoints: &BTreeSet<Number>,
    arithmetic: Arithmetic,
) -> Result<Vec<(f64, f64, Value)>, &'static str> {
    let (mut parts, mut low, mut previous) = (Vec::new(), f64::MIN, None);
    for breakpoint in breakpoints {
        let rounding_interval = Tolerance::new(arithmetic, &Type::REAL, None, 1.0).get_interval(breakpoint);
        let point = breakpoint.to_f64();
        let (below, above) = (rounding_interval.low.to_f64().next_down(), rounding_interval.high.to_f64().next_up());
        if !below.is_finite() || !above.is_finite() || !point.is_normal() && !breakpoint.is_zero() {
            return Err("compares a result with a number beyond the range of a double");
        }
        let sample = previous
            .map_or(breakpoint - &Number::ONE, |previous: &Number| (previous + breakpoint).divide_by(&2.into()));
        parts.extend([(low, below, Value::Number(sample)), (point, point, Value::Number(breakpoint.clone()))]);
        (low, previous) = (above, Some(breakpoint));
    }
    parts.push((low, f64::MAX, Value::Number(previous.map_or(Number::ZERO, |previous| previous + &Number::ONE))));
    Ok(parts)
}

/// Returns the regions in which `is_allowed` is false. `is_allowed` receives one sample per partition, in order.
pub(super) fn find_violating_regions(
    partitions: &[Partition],
    is_allowed: &dyn Fn(&[Value]) -> bool,
) -> Result<Vec<Region>, &'static str> {
    let sample_count = partitions.iter().fold(1_usize, |count, partition| count.saturating_mul(partition.0.len()));
    if partitions.len() > 1 && sample_count > MAX_SAMPLE_COUNT {
        return Err(TOO_MANY_CASES);
    }
    Ok(search_regions(partitions, &mut Vec::new(), is_allowed))
}

fn search_regions(
    partitions: &[Partition],
    samples: &mut Vec<Value>,
    is_allowed: &dyn Fn(&[Value]) -> bool,
) -> Vec<Region> {
    let Some((Partition(parts), rest)) = partitions.split_first() else {
        return if is_allowed(samples) { Vec::new() } else { vec![Vec::new()] };
    };
    // Merge adjacent ranges that have equal regions over the remaining partitions.
    let mut merged: Vec<(Range, Vec<Region>)> = Vec::new();
    for (range, sample) in parts {
        samples.push(sample.clone());
        let regions = search_regions(rest, samples, is_allowed);
        samples.pop();
        match merged.last_mut() {
            Some((last, last_regions)) if *last_regions == regions => last.high = range.high,
            _ => merged.push((*range, regions)),
        }
    }
    let is_constrained = merged.len() > 1;
    let prepend_range =
        |range: Range, region: Region| is_constrained.then_some(range).into_iter().chain(region).collect();
    merged
        .into_iter()
        .flat_map(|(range, regions)| regions.into_iter().map(move |region| prepend_range(range, region)))
        .collect()
}
