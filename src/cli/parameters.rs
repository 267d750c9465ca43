//! The options that are specific to one strategy.

use super::status::Failure;
use crate::base::number::Number;
use crate::base::source::normalize_unicode;
use crate::engine::strategy::{Parameters, Strategy};

#[derive(clap::Args)]
pub struct StrategyParameters {
    /// For bre: the maximum distance between the two sides of a comparison [default: one step of its inputs]
    #[arg(long, value_name = "NUMBER", value_parser = parse_positive_number)]
    epsilon: Option<Number>,

    /// For partition: the Boolean names whose outcomes are combined, separated by commas [default: every operator]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    nodes: Vec<String>,
}

fn parse_positive_number(text: &str) -> Result<Number, &'static str> {
    text.parse().ok().filter(|number| *number > Number::ZERO).ok_or("expected a number above 0")
}

impl StrategyParameters {
    /// Returns an error if an option is given whose strategy is not in `strategies`.
    pub fn validate_for_strategies(&self, strategies: &[Strategy]) -> Result<Parameters, Failure> {
        let options = [
            ("epsilon", self.epsilon.is_some(), Strategy::Bre),
            ("nodes", !self.nodes.is_empty(), Strategy::Partition),
        ];
        if let Some((name, _, strategy)) =
            options.iter().find(|(_, is_given, strategy)| *is_given && !strategies.contains(strategy))
        {
            return Err(format!("--{name} is only for {strategy}").into());
        }
        Ok(Parameters {
            epsilon: self.epsilon.clone(),
            nodes: self.nodes.iter().map(|name| normalize_unicode(name.trim()).into()).collect(),
        })
    }
}
