//! Exports a suite as a table or as test code.

mod breakpoints;
mod context;
mod error;
mod escape;
mod java;
mod names;
mod options;
mod plausibility;
mod regions;
mod sheet;
mod template;
mod typed_suite;
mod validate;

use crate::base::source::Source;
use crate::lang::spec::{Arithmetic, Spec};
use crate::suite::file::Suite;
use context::TemplateContext;
pub use error::ExportError;
use names::ExportNames;
pub use options::{Kind, Options};
use plausibility::PlausibilityTables;
use typed_suite::TypedSuite;
use validate::{check_double_precision, check_expectations, check_inputs};

/// Returns the content of the exported file. `spec` supplies types, units and tolerances; without it, they are inferred
/// from the values.
pub fn export_suite(suite: &Suite, spec: Option<&Spec>, kind: Kind, options: &Options) -> Result<Vec<u8>, ExportError> {
    let (name, text) = match kind {
        Kind::Csv => return sheet::export_csv(&TypedSuite::new(suite, spec)?.suite),
        Kind::Xlsx => return sheet::export_xlsx(&TypedSuite::new(suite, spec)?.suite, options.coverage_gap.as_ref()),
        Kind::Markdown => ("markdown", include_str!("templates/markdown.j2")),
        Kind::Pytest => ("pytest", include_str!("templates/pytest.j2")),
        Kind::Rust => ("rust", include_str!("templates/rust.j2")),
        Kind::C => ("c", include_str!("templates/c.j2")),
        Kind::Junit5 => ("junit5", include_str!("templates/junit5.j2")),
        Kind::Gherkin => ("gherkin", include_str!("templates/gherkin.j2")),
    };
    let (mut typed, mut plausibility) =
        (TypedSuite::with_exact_expectations(suite, spec)?, PlausibilityTables::default());
    if kind != Kind::Markdown {
        check_inputs(&typed)?;
        if let Some(spec) = spec {
            typed.append_observed_results();
            plausibility = PlausibilityTables::new(&typed.suite, spec)?;
        }
        check_expectations(&typed, &plausibility)?;
    }
    if kind == Kind::Gherkin && (plausibility.can_fail() || !typed.observed.is_empty()) {
        let hint = "export test code, or use `borgen run`";
        return Err(ExportError::new(format!("Gherkin cannot check the spec's `observed` and `plausible`; {hint}")));
    }
    if matches!(kind, Kind::C | Kind::Rust) && typed.suite.arithmetic == Arithmetic::Exact {
        check_double_precision(&typed)?;
    }
    let java_tables =
        if kind == Kind::Junit5 { java::assign_inner_classes(&typed, &plausibility)? } else { Vec::new() };
    let context = TemplateContext {
        typed_suite: typed,
        spec,
        kind,
        options,
        names: ExportNames::new(kind, options)?,
        plausibility,
        java_tables,
    };
    // A built-in template fails only on the suite's data, such as a number that the language cannot represent, so the
    // message omits the template's location.
    let rendered = template::render_template(name, text, context.to_value());
    rendered.map(String::into_bytes).map_err(|error| ExportError::new(error.detail().unwrap_or(&error.to_string())))
}

/// Renders the user's Jinja `template` with the context of `suite`.
pub fn export_with_template(
    suite: &Suite,
    spec: Option<&Spec>,
    template: &Source,
    options: &Options,
) -> Result<String, ExportError> {
    let (typed, (names, plausibility, java_tables)) =
        (TypedSuite::with_exact_expectations(suite, spec)?, Default::default());
    let context =
        TemplateContext { typed_suite: typed, spec, kind: Kind::Markdown, options, names, plausibility, java_tables };
    template::render_template(template.name(), template.text(), context.to_value()).map_err(|error| {
        let line = error.line().map_or(String::new(), |line| format!(", line {line}"));
        let detail = error.detail().map_or(String::new(), |detail| format!(": {detail}"));
        ExportError::new(format!("{}{line}: {}{detail}", template.name(), error.kind()))
    })
}
