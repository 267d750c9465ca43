//! Sequential test generation: sequences from the initial state.
//!
//! A fault that changes no result and no next state in any reachable step is equivalent, by induction. A transition
//! tour then moves to the nearest state in which one step meets an open goal. Each remaining goal gets a targeted
//! search of its sequential miter. If the run found is invalid in floating point, the search is repeated with the float
//! programs.
//!
//! Invariant: a detection is credited only by fault simulation.

mod float_search;
mod selection;
mod simulation;
mod targeted_search;
mod tour;

pub(super) use selection::select_tests;
