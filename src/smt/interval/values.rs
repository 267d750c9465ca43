//! Value selection: the point of a domain that the search tries first.

use fastrand::Rng;

use super::bounds::{Interval, MAX_EXACT};
use super::config::{TRIAL_PLACES, UNBOUNDED_WIDTH};
use crate::base::number::Number;
use crate::smt::term::{Sort, TermId, TermStore};

pub(super) enum ValueOrder<'a> {
    /// This value for each variable, or the midpoint if its domain excludes it.
    Preferred(&'a [Number]),
    Random(Rng),
    Midpoint,
}

impl ValueOrder<'_> {
    /// Returns a short decimal in `domain` for the term `id`; `None` if none is found.
    pub fn choose_value(&mut self, terms: &TermStore, id: TermId, domain: Interval) -> Option<Number> {
        let is_inside = |value: &Number| domain.contains(Interval::from_point(value.to_f64()));
        let point = match self {
            _ if domain.is_point() => domain.low,
            ValueOrder::Preferred(values) => {
                let preferred = terms[id].as_var().and_then(|var| values.get(var.index()));
                match preferred.filter(|value| is_inside(value)) {
                    Some(value) => return Some(value.clone()),
                    None => interpolate(domain, 0.5),
                }
            }
            ValueOrder::Random(random) => sample_point(domain, random),
            ValueOrder::Midpoint => interpolate(domain, 0.5),
        };
        if point.abs() < MAX_EXACT && (terms.get_sort(id) != Sort::Real || point == point.round()) {
            return Some((point.round() as i64).into());
        }
        let exact = Number::from_f64(point)?;
        if domain.is_point() { Some(exact) } else { TRIAL_PLACES.map(|places| exact.round(places)).find(is_inside) }
    }
}

fn interpolate(domain: Interval, fraction: f64) -> f64 {
    match (domain.low.is_finite(), domain.high.is_finite()) {
        (true, true) => (domain.low * (1.0 - fraction) + domain.high * fraction).clamp(domain.low, domain.high),
        (true, false) => domain.low + domain.low.abs().max(UNBOUNDED_WIDTH) * fraction,
        (false, true) => domain.high - domain.high.abs().max(UNBOUNDED_WIDTH) * fraction,
        (false, false) => UNBOUNDED_WIDTH * (2.0 * fraction - 1.0),
    }
}

/// Favours 0 and 1, which remove a product or make it linear, and round numbers, whose products are often ties.
fn sample_point(domain: Interval, random: &mut Rng) -> f64 {
    let uniform = interpolate(domain, random.f64());
    let special = match random.u8(..8) {
        identity @ 0..2 => f64::from(identity),
        2..6 => {
            let spacing = 5.0 * 10_f64.powi(random.i32(0..=uniform.abs().max(1.0).log10() as i32));
            (uniform / spacing).round() * spacing
        }
        _ => uniform,
    };
    if domain.contains(Interval::from_point(special)) { special } else { uniform }
}
