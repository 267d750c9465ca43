//! The review report: one HTML page about a spec and its suite.
//!
//! The summary and the audit are static HTML. Everything whose size depends on the spec is embedded as JSON, which the
//! page's script renders.

mod audit;
mod error;
mod evidence;
mod lists;
mod raw_json;
mod steps;
mod structure;
mod summary;
mod traceability;

use std::path::Path;

use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

pub use audit::InputFile;
pub use error::ReviewError;
pub use evidence::Evidence;
pub use summary::Summary;

use crate::lang::spec::Spec;
use crate::report::graph::{Graph, STYLE};
use crate::suite::file::Suite;
use crate::testgen::generation::Options;
use error::check_size;
use traceability::Traceability;

const SCRIPT: &str = concat!(
    include_str!("page/elements.js"),
    include_str!("page/state.js"),
    include_str!("page/graph.js"),
    include_str!("page/table.js"),
    include_str!("page/lists.js"),
    include_str!("page/main.js"),
);

pub struct ReviewInput<'s> {
    pub spec: &'s Spec,
    /// If `None`, a suite is generated.
    pub suite: Option<Suite>,
    /// Path of the recorded results of the suite's tests.
    pub results: Option<&'s Path>,
    /// The files that the audit section lists.
    pub files: Vec<InputFile>,
    /// Warnings from loading the suite.
    pub remarks: Vec<String>,
}

pub struct Review<'s> {
    pub evidence: Evidence<'s>,
    pub summary: Summary,
    graph: Graph<'s>,
    traceability: Traceability<'s>,
    /// Indexed by test: whether its values fit within the page's size limit.
    is_embedded: Vec<bool>,
    audit: Json,
}

/// The JSON that the page's script reads.
#[derive(Serialize)]
struct PageData {
    #[serde(flatten)]
    other_fields: Json,
    tests: Vec<Box<RawValue>>,
    faults: Vec<Box<RawValue>>,
}

impl<'s> Review<'s> {
    pub fn new(input: ReviewInput<'s>, options: &Options) -> Result<Review<'s>, ReviewError> {
        let ReviewInput { spec, suite, results, files, remarks } = input;
        suite.iter().try_for_each(check_size)?;
        let mut evidence = Evidence::collect_for_spec(spec, suite, results, options)?;
        let graph = Graph::from_spec(spec);
        let is_embedded = steps::select_embedded_tests(&evidence, &graph);
        evidence.remarks.extend(remarks.into_iter().chain(steps::describe_omitted_tests(&is_embedded)));
        let traceability = Traceability::new(&evidence);
        let audit = audit::build_entries(&evidence, &files, options);
        Ok(Review {
            summary: Summary::new(&evidence, &traceability, &is_embedded),
            evidence,
            graph,
            traceability,
            is_embedded,
            audit,
        })
    }

    /// Returns the summary, the fault counts by class, the requirements and the audit.
    pub fn to_json(&self) -> Json {
        let Evidence { spec, suite, .. } = &self.evidence;
        let requirements = self.traceability.requirements.iter().map(|requirement| {
            let tests: Vec<&str> = requirement.tests.iter().map(|&test| suite.tests[test].id.as_str()).collect();
            json!({"id": requirement.id, "tests": tests, "missed_faults": requirement.faults.missed})
        });
        json!({
            "title": spec.title.as_deref().unwrap_or(spec.sources.get_main_name()),
            "summary": self.summary,
            "classes": lists::serialize_classes(&self.evidence),
            "requirements": requirements.collect::<Json>(),
            "audit": self.audit,
            "limits": audit::list_limitations(&self.evidence),
        })
    }

    pub fn to_html(&self) -> String {
        let _stage = tracing::info_span!("stage", name = "page").entered();
        let Review { evidence, graph, traceability, is_embedded, .. } = self;
        let (tests, faults) = rayon::join(
            || steps::serialize_tests(evidence, graph, traceability, is_embedded),
            || lists::serialize_faults(evidence),
        );
        let mut data = structure::serialize_graph(graph);
        data["generated"] = evidence.is_generated.into();
        data["classes"] = lists::serialize_classes(evidence);
        data["requirements"] = traceability.to_json(graph);
        data["findings"] = lists::serialize_findings(evidence);
        (data["infeasible"], data["unmet"]) = lists::serialize_constraints(evidence, traceability);
        data["pairs"] = lists::serialize_pairs(evidence);
        // Escaping `<` prevents the data from closing its `<script>` element.
        let data = serde_json::to_string(&PageData { other_fields: data, tests, faults })
            .expect("JSON serialization cannot fail")
            .replace('<', "\\u003c");
        let page = context! {
            subject => evidence.spec.sources.get_main_name(),
            style => Value::from_safe_string([include_str!("page/page.css"), STYLE].concat()),
            script => Value::from_safe_string(SCRIPT.to_owned()),
            data => Value::from_safe_string(data),
            ..Value::from(Serde(self.to_json()))
        };
        // The `.html` extension enables auto-escaping.
        let rendered = Environment::new().render_named_str("page.html", include_str!("page/page.html"), page);
        rendered.expect("the page template is valid") + "\n"
    }
}
