//! Test strategies: each selects the combinations of causes that a suite must cover.

mod assertions;
mod bor;
mod bor_coverage;
mod bor_mi;
mod bor_tree;
mod case;
mod combinations;
mod condition;
mod config;
mod coupling;
mod decision;
mod dispatch;
mod gate;
mod mcdc;
mod mi;
mod nodewise;
mod occurrence;
mod options;
mod plan;
mod planner;
mod reducer;
mod rows;
mod shape;

pub use assertions::{Omissions, TestSteps};
pub use condition::Conjunct;
pub use decision::format_decision_name;
pub use mcdc::{IndependencePair, McdcForm, NoPairReason, find_independence_pairs, find_pairs_within_limit};
pub use options::{LimitError, Parameters, PlanningOptions, Strategy};
pub use plan::{Plan, check_suite_size};
pub use reducer::TestSetReducer;
pub use rows::StepIndex;
pub use shape::{BooleanShape, NodeLiteral, flatten_junction};
