//! The options of every command that uses the solver.

use std::num::NonZeroUsize;

use super::progress;
use crate::smt::solver::ResourceLimits;
use crate::suite::file::GenerateOptions;
use crate::testgen::generation::Options;

const STEPS_HELP: &str = "For a spec with state: the maximum number of steps in a test, and in the search for one";

#[derive(clap::Args)]
pub struct SolverOptions {
    /// The number of threads; the result does not depend on it [default: all cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,

    /// The solver's resource limit, as a multiple of the default, such as 10 or 0.1 [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = parse_budget_factor)]
    pub budget: Option<f64>,

    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=GenerateOptions::MAX_STEPS.into()))]
    #[arg(help = format!("{STEPS_HELP} [default: {}]", ResourceLimits::DEFAULT_MAX_STEPS))]
    pub steps: Option<u32>,
}

fn parse_budget_factor(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|factor: &f64| factor.is_finite() && *factor > 0.0).ok_or("expected a number above 0")
}

impl SolverOptions {
    pub fn get_resource_limits(&self) -> ResourceLimits {
        ResourceLimits::new(self.get_budget()).with_max_steps(self.get_steps())
    }

    pub fn get_budget(&self) -> f64 {
        self.budget.unwrap_or(1.0)
    }

    fn get_steps(&self) -> usize {
        self.steps.map_or(ResourceLimits::DEFAULT_MAX_STEPS, |steps| steps as usize)
    }

    /// Returns the default generation options with these values, and a progress bar that is cleared when they are
    /// dropped.
    pub fn build_generation_options(&self) -> Options {
        Options {
            jobs: self.jobs,
            budget: self.get_budget(),
            steps: self.get_steps(),
            progress: progress::create_progress_bar(),
            ..Options::default()
        }
    }
}
