//! Tests of the monitor and the runner.

mod diagnosis;
mod logs;
mod reference;
mod semantics;
