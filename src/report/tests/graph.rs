//! Compares the graph with the reference evaluator on every input of random specs, and checks its layout.

use std::collections::HashSet;

use crate::base::source::Source;
use crate::lang::spec::{Spec, Value};
use crate::report::graph::{EdgeKind, Graph, VertexKind, View};
use crate::test_support::random_spec::{enumerate_inputs, generate_random_spec};
use crate::test_support::seeds::get_seeds;

fn generate_specs() -> impl Iterator<Item = Spec> {
    get_seeds(120).map(|seed| Spec::from_source(Source::new("random.ceg", &generate_random_spec(seed))).unwrap())
}

#[test]
fn gate_values_computed_from_edges_match_the_evaluator() {
    let (mut gate_count, mut mask_count) = (0, 0);
    for spec in generate_specs() {
        let graph = Graph::from_spec(&spec);
        for inputs in enumerate_inputs(&spec) {
            let highlighting = graph.highlight_step(&spec.evaluate(inputs));
            for id in graph.iter_ids() {
                let get_edge_values = |kind: EdgeKind| -> Option<Vec<bool>> {
                    graph
                        .get_operands(id)
                        .iter()
                        .filter(|edge| edge.kind == kind)
                        .map(|edge| highlighting.get_edge_value(edge))
                        .collect()
                };
                let (Some(operands), Some(masking)) =
                    (get_edge_values(EdgeKind::Operand), get_edge_values(EdgeKind::Mask))
                else {
                    continue;
                };
                let gate_value = match graph[id].kind {
                    VertexKind::And | VertexKind::Alias => operands.iter().all(|&value| value),
                    VertexKind::Or => operands.contains(&true),
                    VertexKind::Xor => operands[0] != operands[1],
                    _ => continue,
                };
                let expected = Value::Bool(gate_value && !masking.contains(&true));
                assert_eq!(highlighting.values[id.index()], expected, "{}", spec.sources.get_main_file().text());
                (gate_count, mask_count) = (gate_count + 1, mask_count + masking.len());
            }
        }
    }
    assert!(gate_count > 10_000 && mask_count > 100, "{gate_count} gates, {mask_count} masks");
}

#[test]
fn inputs_equal_on_the_sensitized_path_give_the_same_result() {
    let mut partial_count = 0;
    for spec in generate_specs() {
        let graph = Graph::from_spec(&spec);
        let evaluations: Vec<_> = enumerate_inputs(&spec).into_iter().map(|inputs| spec.evaluate(inputs)).collect();
        for &root in &graph.roots {
            let mut visited = HashSet::new();
            for evaluation in evaluations.iter().filter(|entry| entry[graph[root].node] != Value::Undefined) {
                let is_sensitized = graph.highlight_step(evaluation).find_sensitized_vertices(&graph, &[root]);
                let mut fixed = vec![None; spec.variables.len()];
                for vertex in graph.iter_ids().filter(|id| is_sensitized[id.index()]).map(|id| &graph[id]) {
                    let own_variable =
                        if let VertexKind::Variable(variable) = vertex.kind { Some(variable) } else { None };
                    for variable in vertex.reads.iter().copied().chain(own_variable) {
                        fixed[variable.index()] = Some(evaluation.variables[variable.index()].clone());
                    }
                }
                if !visited.insert(fixed.clone()) {
                    continue;
                }
                partial_count += usize::from(fixed.contains(&None));
                let matches_fixed = |values: &[Value]| {
                    fixed.iter().zip(values).all(|(entry, value)| entry.as_ref().is_none_or(|entry| entry == value))
                };
                for candidate in evaluations.iter().filter(|candidate| matches_fixed(&candidate.variables)) {
                    let (value, expected) = (&candidate[graph[root].node], &evaluation[graph[root].node]);
                    assert!(
                        value == expected || *value == Value::Undefined,
                        "{fixed:?} in\n{}",
                        spec.sources.get_main_file().text()
                    );
                }
            }
        }
    }
    assert!(partial_count > 500, "the sensitized path excluded an input only {partial_count} times");
}

/// Returns the number of node boxes in the SVG, after asserting that they are within its height and pairwise disjoint.
fn count_disjoint_boxes(spec: &Spec) -> usize {
    let svg = Graph::from_spec(spec).build_diagram(&View::default(), None).unwrap().to_svg().unwrap();
    let parse_attribute = |element: &str, name: &str| -> i32 {
        element.split(&format!(" {name}=\"")).nth(1).unwrap().split('"').next().unwrap().parse().unwrap()
    };
    let nodes = svg.lines().filter(|line| line.starts_with("<g class=\"figure"));
    let mut boxes: Vec<_> =
        nodes.map(|node| ["y", "x", "width", "height"].map(|name| parse_attribute(node, name))).collect();
    boxes.sort_unstable();
    let svg_height = parse_attribute(&svg, "height");
    for (index, [y, x, width, height]) in boxes.iter().enumerate() {
        assert!(*y >= 0 && y + height < svg_height, "{}", spec.sources.get_main_file().text());
        for [_, left, other_width, _] in boxes[index + 1..].iter().take_while(|[top, ..]| *top <= y + height) {
            assert!(x + width < *left || left + other_width < *x, "{}", spec.sources.get_main_file().text());
        }
    }
    boxes.len()
}

#[test]
fn no_two_boxes_of_a_random_graph_overlap() {
    generate_specs().take(40).for_each(|spec| assert!(count_disjoint_boxes(&spec) > 1));
}

#[test]
fn layout_of_thousands_of_nodes_has_no_overlapping_boxes() {
    let format_effect = |index: usize| {
        let (other_index, cause) = (index * 7 % 1500, format!("x > {index}"));
        format!(
            "input a{index}: bool effect e{index} = (a{index} or not a{other_index}) and {cause} or on \
             exclusive a{index}, b\n"
        )
    };
    let text = format!("input on, b: bool input x: int\n{}", (0..1500).map(format_effect).collect::<String>());
    assert!(count_disjoint_boxes(&Spec::parse("many", &text).unwrap()) > 7500);
}

#[test]
fn repeated_operand_has_one_edge() {
    let spec = Spec::parse("long", &format!("input a, b: bool effect e = {}not a", "a or b or ".repeat(5000))).unwrap();
    assert_eq!((Graph::from_spec(&spec).edges.len(), count_disjoint_boxes(&spec)), (3, 3));
}
