//! Automatic test pattern generation: each constraint of the strategy and each fault becomes a goal, each goal is
//! decided, and the feasible goals are compacted into few tests.

mod combinational;
mod compaction;
mod config;
mod confirmation;
mod conjunct_filter;
mod cover;
mod describe;
mod exposure;
mod float_search;
mod lower_bound;
mod margin;
mod minimization;
mod neighbours;
mod obligations;
mod options;
mod outcome;
mod pairs;
mod pipeline;
mod problem;
mod sequential;
mod stage;

pub use options::{Given, Options, Progress};
pub use outcome::{GenerateError, GeneratedTest, Generation, GoalStatus};
pub use pipeline::generate;
