//! The options of `generate` that a suite stores. A stored value applies until the command line overrides it.

use clap::ValueEnum;

use super::parameters::StrategyParameters;
use super::solver_options::SolverOptions;
use super::status::Failure;
use crate::engine::strategy::{Parameters, Strategy};
use crate::lang::fault::FaultClasses;
use crate::suite::file::{FAULT_LIST_KEY, GenerateOptions, Suite};
use crate::testgen::generation::Options;

#[derive(clap::Args)]
pub struct StoredOptions {
    /// The strategy that selects combinations of causes [default: the suite's, else bor-mi]
    #[arg(long, value_enum, ignore_case = true)]
    strategy: Option<Strategy>,

    /// The fault classes to detect: default, core, all, none, or a comma-separated list [default: the suite's, else default]
    #[arg(long, value_name = "CLASSES")]
    faults: Option<FaultClasses>,

    /// Search for the smallest suite that detects the faults (with --faults none, that satisfies the strategy)
    #[arg(long)]
    minimize: bool,

    /// Stop minimizing a suite that was generated with --minimize
    #[arg(long, overrides_with = "minimize")]
    no_minimize: bool,

    /// List every fault and its status in the suite
    #[arg(long)]
    list_faults: bool,

    /// Remove the fault list from a suite that was generated with --list-faults
    #[arg(long, overrides_with = "list_faults")]
    no_list_faults: bool,

    #[command(flatten)]
    parameters: StrategyParameters,

    #[command(flatten)]
    solver_options: SolverOptions,
}

impl StoredOptions {
    /// Merges the command-line options with those stored in `previous`, the suite to update. The command line takes
    /// precedence.
    pub fn resolve_options(&self, previous: &Suite) -> Result<Options, Failure> {
        let describe_invalid = |key: &str, value: &str, option: &str| {
            format!(
                "the suite has `{key}: {value}`, which is not a valid value of {option}; correct it, or give {option}"
            )
        };
        let strategy = match (self.strategy, previous.strategy.as_str()) {
            (Some(strategy), _) => strategy,
            (None, "") => Strategy::default(),
            (None, name) => {
                Strategy::from_str(name, true).map_err(|_| describe_invalid("strategy", name, "--strategy"))?
            }
        };
        let faults = match (self.faults, previous.fault_classes.as_str()) {
            (Some(faults), _) => faults,
            (None, "") => FaultClasses::DEFAULT,
            (None, names) => names.parse().map_err(|_| describe_invalid("fault_classes", names, "--faults"))?,
        };
        let (given, stored) = (self.parameters.validate_for_strategies(&[strategy])?, &previous.generate_options);
        let uses_stored_nodes = given.nodes.is_empty() && strategy == Strategy::Partition;
        let defaults = self.solver_options.build_generation_options();
        Ok(Options {
            strategy,
            faults,
            minimize: self.minimize || previous.minimized && !self.no_minimize,
            parameters: Parameters {
                epsilon: given.epsilon.or(stored.epsilon.clone().filter(|_| strategy == Strategy::Bre)),
                nodes: if uses_stored_nodes { stored.nodes.clone() } else { given.nodes },
            },
            steps: self.solver_options.steps.or(stored.steps).map_or(defaults.steps, |steps| steps as usize),
            budget: self.solver_options.budget.or(stored.budget).unwrap_or(defaults.budget),
            ..defaults
        })
    }

    pub fn should_list_faults(&self, previous: &Suite) -> bool {
        self.list_faults || !self.no_list_faults && previous.lists.iter().any(|(key, _)| key == FAULT_LIST_KEY)
    }
}

/// Returns the non-default `options` that have no top-level key in a suite.
pub fn to_generate_options(options: &Options) -> GenerateOptions {
    let defaults = Options::default();
    GenerateOptions {
        epsilon: options.parameters.epsilon.clone(),
        nodes: options.parameters.nodes.clone(),
        steps: (options.steps != defaults.steps).then_some(options.steps as u32),
        budget: (options.budget != defaults.budget).then_some(options.budget),
    }
}

/// Formats the spec path and each option of `suite`, for the note about changed options.
pub fn describe_options(suite: &Suite) -> [String; 8] {
    let describe = |option: &str, value: Option<String>| match value {
        Some(value) => format!("--{option} {value}"),
        None => format!("the default --{option}"),
    };
    let GenerateOptions { epsilon, nodes, steps, budget } = &suite.generate_options;
    [
        suite.spec.as_ref().map_or("no spec file".to_owned(), |path| format!("the spec {path}")),
        format!("--strategy {}", suite.strategy),
        format!("--faults {}", suite.fault_classes),
        if suite.minimized { "--minimize" } else { "--no-minimize" }.to_owned(),
        describe("epsilon", epsilon.as_ref().map(ToString::to_string)),
        describe("nodes", (!nodes.is_empty()).then(|| nodes.join(","))),
        describe("steps", steps.map(|steps| steps.to_string())),
        describe("budget", budget.map(|budget| budget.to_string())),
    ]
}
