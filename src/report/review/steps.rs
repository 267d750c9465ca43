//! Serializes each test with all values of its steps. The values come from the reference evaluator, not from the suite.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json, json};

use super::evidence::Evidence;
use super::raw_json::to_raw_json;
use super::traceability::Traceability;
use crate::base::number::Number;
use crate::lang::fault::find_boundary_steps;
use crate::lang::spec::{Evaluation, Op, Value};
use crate::report::graph::{Graph, Vertex};
use crate::runtime::runner::Mismatch;
use crate::suite::file::{Binding, Step};

/// Maximum number of values in a page: the step count times the number of vertices, edges and variables.
const MAX_VALUES: usize = 5_000_000;

/// Returns, for each test, whether its values fit within `MAX_VALUES`. Stale and unsuccessful tests have priority, and
/// the first test in that order is always embedded.
pub fn select_embedded_tests(evidence: &Evidence<'_>, graph: &Graph<'_>) -> Vec<bool> {
    let values_per_step = graph.vertices.len() + graph.edges.len() + graph.spec.variables.len();
    let mut order: Vec<usize> = (0..evidence.tests.len()).collect();
    order.sort_by_key(|&test| evidence.tests[test].problems.is_empty() && !evidence.is_unsuccessful(test));
    let (mut is_embedded, mut value_count) = (vec![false; order.len()], 0);
    for test in order {
        is_embedded[test] = value_count < MAX_VALUES || evidence.tests[test].inputs.is_empty();
        value_count += evidence.tests[test].inputs.len() * values_per_step;
    }
    is_embedded
}

/// Returns a remark if the values of any test are not embedded.
pub fn describe_omitted_tests(is_embedded: &[bool]) -> Option<String> {
    let count = is_embedded.iter().filter(|&&is_embedded| is_embedded).count();
    (count < is_embedded.len()).then(|| {
        format!(
            "The graph and the decision table show {count} of the {} tests, as the page has no room for more values. \
             Every figure and list counts all of them, and `borgen graph --test` draws any.",
            is_embedded.len()
        )
    })
}

pub fn serialize_tests(
    evidence: &Evidence<'_>,
    graph: &Graph<'_>,
    traceability: &Traceability<'_>,
    is_embedded: &[bool],
) -> Vec<Box<RawValue>> {
    let Evidence { spec, suite, .. } = evidence;
    let serializer =
        StepSerializer { graph, binding: Binding::new(spec, suite), boundary_distances: find_boundary_steps(spec) };
    let tests = suite.tests.par_iter().zip(&evidence.tests).enumerate().map(|(index, (test, analysis))| {
        let result = evidence.results.as_ref().map(|results| &results[index]);
        let inputs = if is_embedded[index] { &analysis.inputs[..] } else { &[] };
        let steps =
            spec.run(inputs.iter().cloned()).zip(&test.steps).enumerate().map(|(step_index, (values, step))| {
                let mismatches =
                    result.filter(|result| result.step == step_index).map_or(&[][..], |result| &result.mismatches);
                serializer.serialize_step(&values, step, mismatches)
            });
        let format_float_warning =
            || format!("Doubles may decide otherwise than exact arithmetic: `{}`", test.double_sensitive.join("`, `"));
        let remarks = [
            (analysis.is_edited && !suite.strategy.is_empty()).then(|| "Added or edited by a person.".to_owned()),
            analysis
                .lacks_expectations
                .then(|| "It gives no expected value for some result; the spec's is shown.".to_owned()),
            (!test.double_sensitive.is_empty()).then(format_float_warning),
            (!is_embedded[index]).then(|| "The page has no room for its values.".to_owned()),
        ];
        let reasons = result.filter(|_| analysis.problems.is_empty()).into_iter().flat_map(|result| {
            let step = if spec.has_state() { format!("step {}: ", result.step + 1) } else { String::new() };
            result.iter_reasons().map(move |reason| format!("{step}{reason}"))
        });
        let mut entry = json!({
            "id": test.id,
            "drawn": is_embedded[index],
            "length": test.steps.len(),
            "purpose": test.purpose,
            "requirements": traceability.ids_by_test[index],
            "credits": traceability.credited_definitions[index],
            "problems": analysis.problems.iter().map(ToString::to_string).collect::<Json>(),
            "remarks": remarks.into_iter().flatten().collect::<Json>(),
            "verdict": result.map(|result| result.verdict.get_name()),
            "reasons": reasons.collect::<Json>(),
        });
        entry["steps"] = steps.collect();
        to_raw_json(&entry)
    });
    tests.collect()
}

struct StepSerializer<'a> {
    graph: &'a Graph<'a>,
    binding: Binding<'a>,
    /// Indexed by node: the distance from a comparison's boundary to the adjacent value.
    boundary_distances: Vec<Option<Number>>,
}

impl StepSerializer<'_> {
    fn serialize_step(&self, evaluation: &Evaluation<'_>, step: &Step, mismatches: &[Mismatch]) -> Json {
        let (graph, spec) = (self.graph, self.graph.spec);
        let highlighting = graph.highlight_step(evaluation);
        let (mut bool_codes, mut non_bool_values) = (String::new(), Map::new());
        for (index, (vertex, value)) in graph.vertices.iter().zip(&highlighting.values).enumerate() {
            bool_codes.push(match (value.truth(), self.is_at_boundary(vertex, evaluation)) {
                (Some(true), false) => 'T',
                (Some(false), false) => 'F',
                (Some(true), true) => 't',
                (Some(false), true) => 'f',
                (None, _) => '-',
            });
            non_bool_values
                .extend(value.truth().is_none().then(|| (index.to_string(), graph.format_value(value).into())));
        }
        let (mut expected, mut actual) = (Map::new(), Map::new());
        let mismatches: FxHashMap<&str, &Mismatch> =
            mismatches.iter().map(|mismatch| (mismatch.name.as_str(), mismatch)).collect();
        let expectations = self.binding.iter_expectations(step).zip(self.binding.result_types());
        for ((&result, root), (cell, ty)) in spec.results.iter().zip(&graph.roots).zip(expectations) {
            let matches_spec = |expectation: Value| {
                self.binding.is_valid_expectation(result, &expectation, &evaluation[spec[result].root])
            };
            if !cell.to_value(spec, ty).is_ok_and(matches_spec) {
                expected.insert(root.index().to_string(), cell.to_string().into());
            }
            if let Some(mismatch) = mismatches.get(spec[result].name.as_str()) {
                actual.insert(root.index().to_string(), mismatch.actual.to_string().into());
            }
        }
        let fields = [
            ("variables", evaluation.variables.iter().map(|value| graph.format_value(value)).collect()),
            ("truths", bool_codes.into()),
            ("others", non_bool_values.into()),
            (
                "decides",
                highlighting
                    .is_controlling
                    .iter()
                    .map(|&is_controlling| if is_controlling { '1' } else { '0' })
                    .collect::<String>()
                    .into(),
            ),
            ("expected", expected.into()),
            ("actual", actual.into()),
        ];
        Json::from_iter::<[(&str, Json); 6]>(fields)
    }

    /// Whether `vertex` compares two numbers that are equal or at most one boundary step apart.
    fn is_at_boundary(&self, vertex: &Vertex, evaluation: &Evaluation<'_>) -> bool {
        let node = &self.graph.spec[vertex.unmasked];
        let (Op::Compare(_), Some(step)) = (&node.op, &self.boundary_distances[vertex.unmasked.index()]) else {
            return false;
        };
        let operands = evaluation[node.operands[0]].number().zip(evaluation[node.operands[1]].number());
        operands.is_some_and(|(left, right)| (left - right).abs() <= *step)
    }
}
