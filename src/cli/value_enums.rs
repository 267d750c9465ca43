//! The command-line spellings and help texts of enums that other directories define.

use std::sync::LazyLock;

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::engine::strategy::Strategy;
use crate::runtime::monitor::{LogFormat, ReportFormat, RunFilter};
use crate::suite::export::Kind;
use crate::testgen::coverage::Criterion;

/// Implements `ValueEnum` from rows of `Variant: "spelling" => "help"`. A missing variant is a compile error.
macro_rules! impl_value_enum {
    ($name:ident { $($variant:ident: $spelling:literal $(=> $help:literal)?),* $(,)? }) => {
        impl ValueEnum for $name {
            fn value_variants<'a>() -> &'a [$name] {
                &[$($name::$variant),*]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(match self {
                    $($name::$variant => PossibleValue::new($spelling)$(.help($help))?,)*
                })
            }
        }
    };
}

impl_value_enum!(Kind {
    Csv: "csv",
    Xlsx: "xlsx",
    Markdown: "markdown",
    Pytest: "pytest",
    Rust: "rust",
    C: "c",
    Junit5: "junit5",
    Gherkin: "gherkin",
});

impl_value_enum!(LogFormat {
    Text: "text" => "One run per line, with actions separated by spaces or commas",
    Lines: "lines" => "One message per line, as a program prints them",
    Csv: "csv" => "A header row, and one record per row",
    Jsonl: "jsonl" => "One JSON record per line",
    Json: "json" => "A JSON list of records",
    Yaml: "yaml" => "A YAML list of records, or a document for each",
});

impl_value_enum!(ReportFormat { Text: "text", Json: "json", Junit: "junit" });

impl_value_enum!(RunFilter {
    All: "all",
    Accepted: "right" => "Accepted runs",
    Rejected: "wrong" => "Rejected runs",
    Inconclusive: "inconclusive",
    None: "none",
});

impl ValueEnum for Strategy {
    fn value_variants<'a>() -> &'a [Strategy] {
        &Strategy::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let help = match self {
            Strategy::BorMi => "BOR where parts are independent, MI where they share inputs",
            Strategy::Bor => "BOR as published: each occurrence of a cause is treated as independent",
            Strategy::Mi => "Meaningful impact, on a sum of products of the distinct causes",
            Strategy::Bro => "BOR with <, = and > for each comparison",
            Strategy::Bre => "BRO with the two sides of each comparison within --epsilon of each other",
            Strategy::Mcdc => {
                "Unique-cause MC/DC: for each cause, two tests that differ in it alone and in the decision"
            }
            Strategy::MaskingMcdc => "Masking MC/DC: other causes may differ too, where they are masked",
            Strategy::Elmendorf => {
                "Elmendorf's method: every combination for each outcome, except `or` with both operands true"
            }
            Strategy::Partition => "Each feasible combination of outcomes of the operators, or of --nodes",
            Strategy::Branch => "Each decision true and false",
            Strategy::CompleteBranch => "Each node true and false",
            Strategy::Relational => "<, = and > for each comparison, whether or not it is observable",
            Strategy::Exhaustive => "Every combination of the causes of each decision",
            Strategy::None => "No constraints: only the tests that fault detection needs",
        };
        Some(PossibleValue::new(self.get_name()).help(help))
    }
}

impl ValueEnum for Criterion {
    fn value_variants<'a>() -> &'a [Criterion] {
        static ALL: LazyLock<Vec<Criterion>> = LazyLock::new(|| {
            std::iter::once(Criterion::Faults).chain(Criterion::list_strategies().map(Criterion::Strategy)).collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Criterion::Faults => {
                Some(PossibleValue::new("faults").help("Each fault of the --faults classes is detected"))
            }
            Criterion::Strategy(strategy) => strategy.to_possible_value(),
        }
    }
}
