//! The fault model: the first-order mutants that a suite must detect.

mod class;
mod config;
mod contexts;
mod describe;
mod list;
mod model;
mod mutant;
mod operands;
mod operators;
mod pairs;
mod pieces;
mod precision;
mod scopes;
mod simulation;
mod steps;
mod uses;

pub use class::{FaultClass, FaultClasses};
pub use list::{FaultList, TooManyFaults, list_faults};
pub use model::{Fault, Mutation};
pub use precision::PrecisionAnalysis;
pub use simulation::{FaultSimulator, Mutant, ObservabilityCache, ProgramState, SimulatedStep};
pub use steps::find_boundary_steps;
