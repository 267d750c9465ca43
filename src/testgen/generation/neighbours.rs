//! Adds tests at the nearest safe values of a threshold whose direct neighbours are computed wrongly in floats.

use super::config::SHIFT_FACTORS;
use super::options::{Given, Options};
use super::outcome::{GenerateError, GeneratedTest, Generation, GoalStatus};
use crate::engine::strategy::Strategy;
use crate::lang::fault::{Fault, FaultClass, Mutation};

/// Adds tests for wider shifts, both ways, of each boundary fault that has no float test. `generate` runs on the given faults.
pub(super) fn add_neighbour_tests<'s>(
    generation: &mut Generation<'s>,
    options: &Options,
    generate: impl FnOnce(&Options, Vec<Fault>) -> Result<Generation<'s>, GenerateError>,
) -> Result<(), GenerateError> {
    let untested =
        generation.faults.iter().zip(&generation.fault_statuses).filter(|(_, status)| **status == GoalStatus::NoFloat);
    let widen = |(fault, _): (&Fault, _)| match &fault.mutation {
        Mutation::Shift(shift) if fault.class == FaultClass::Boundary => {
            Some([shift.abs(), -&shift.abs()].map(|shift| {
                SHIFT_FACTORS
                    .map(|factor| Fault { mutation: Mutation::Shift(&shift * &factor.into()), ..fault.clone() })
            }))
        }
        _ => None,
    };
    let mut shift_groups: Vec<_> = untested.filter_map(widen).collect();
    shift_groups.dedup();
    let faults: Vec<Fault> = shift_groups.into_iter().flatten().flatten().collect();
    if faults.is_empty() {
        return Ok(());
    }
    let given = generation.tests.iter().map(|test| Given { steps: test.steps.clone(), pinned: true }).collect();
    let extended = generate(&Options { given, strategy: Strategy::None, minimize: false, ..options.clone() }, faults)?;
    let new_tests: Vec<GeneratedTest> = extended.tests.into_iter().skip(generation.tests.len()).collect();
    generation.least &= new_tests.is_empty();
    generation.tests.extend(new_tests);
    let outcomes: Vec<(&Fault, &GoalStatus)> = extended.faults.iter().zip(&extended.fault_statuses).collect();
    for shifts in outcomes.chunks(SHIFT_FACTORS.len()) {
        if let Some((fault, GoalStatus::Met { test, .. })) =
            shifts.iter().find(|(_, status)| matches!(status, GoalStatus::Met { .. }))
        {
            generation.tests[*test].extra_purposes.push(format!("fails if {}", fault.describe(generation.spec)));
        }
    }
    Ok(())
}
