//! Selects the subgraph to draw, and builds its diagram.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::diagram::{Diagram, DiagramNode, Highlight, Link, TextLine};
use super::highlight::Highlighting;
use super::model::{Edge, EdgeKind, Graph, Role, VertexId, VertexKind};
use crate::base::source::{suggest_spelling, wrap_text};
use crate::lang::spec::{self, AssumptionKind, Evaluation, Op, Spec, Value};

const NAME_WIDTH: usize = 40;
const DESCRIPTION_WIDTH: usize = 28;
const CODE_WIDTH: usize = 32;

#[derive(Debug, Clone, Default)]
pub struct View {
    /// The names whose fan-in cones are drawn. Empty selects every result.
    pub nodes: Vec<String>,
    /// Maximum distance from `nodes`, in edges.
    pub depth: Option<usize>,
}

#[derive(Debug, thiserror::Error)]
#[error("the graph has no node `{name}`; {help}")]
pub struct UnknownNodeError {
    name: String,
    help: String,
}

/// Maps each drawn vertex to whether it is expanded, that is, whether its operands are drawn.
type VisibleVertices = BTreeMap<VertexId, bool>;

impl Graph<'_> {
    /// Builds the diagram of `view`, highlighted with the values of `step` if that is given.
    pub fn build_diagram(&self, view: &View, step: Option<&Evaluation<'_>>) -> Result<Diagram, UnknownNodeError> {
        let roots = if view.nodes.is_empty() { self.roots.clone() } else { self.find_named_vertices(&view.nodes)? };
        let is_whole_graph = view.nodes.is_empty() && view.depth.is_none();
        let mut visible = if is_whole_graph {
            self.iter_ids().map(|id| (id, true)).collect()
        } else {
            self.find_reachable(&roots, view.depth)
        };
        let is_visible = |member: &&Edge| visible.contains_key(&member.from);
        let constraints: Vec<_> = self
            .constraints
            .iter()
            .filter(|candidate| is_whole_graph || candidate.members.iter().filter(is_visible).count() > 1)
            .collect();
        // A constraint drawn without all of its members would have a different meaning.
        for member in constraints.iter().flat_map(|constraint| &constraint.members) {
            visible.entry(member.from).or_insert(false);
        }

        let mut diagram = Diagram { title: self.spec.title.clone(), is_layered: true, ..Diagram::default() };
        let node_indexes: BTreeMap<VertexId, usize> = visible.keys().copied().zip(0..).collect();
        let highlighting = step.map(|step| self.highlight_step(step));
        let sensitization = highlighting
            .as_ref()
            .map(|highlighting| (highlighting, highlighting.find_sensitized_vertices(self, &roots)));
        for (&id, &is_expanded) in &visible {
            let mut node = DiagramNode {
                is_collapsed: !is_expanded && !self[id].edges.is_empty(),
                column: 1,
                ..self.build_node(id)
            };
            for index in self[id].edges.clone().filter(|_| is_expanded) {
                let edge = &self.edges[index];
                let mut link = build_link(edge, node_indexes[&edge.from], node_indexes[&id]);
                if let Some((highlighting, is_sensitized)) = &sensitization {
                    link.highlight = self.get_highlight(
                        edge.from,
                        is_sensitized[id.index()] && highlighting.is_controlling[index],
                        highlighting.get_edge_value(edge),
                    );
                }
                node.column = node.column.max(diagram.nodes[link.from].column + 1);
                diagram.links.push(link);
            }
            if let Some((step, (highlighting, is_sensitized))) = step.zip(sensitization.as_ref()) {
                self.add_values(&mut node, id, step, highlighting);
                node.highlight =
                    self.get_highlight(id, is_sensitized[id.index()], highlighting.values[id.index()].truth());
            }
            diagram.nodes.push(node);
        }
        align_right(&mut diagram, roots.iter().map(|root| node_indexes[root]));
        for constraint in &constraints {
            let (from, symbol) = (diagram.nodes.len(), Some(constraint.letter.to_owned()));
            diagram.nodes.push(DiagramNode { kind: "restriction", symbol, ..DiagramNode::default() });
            diagram.links.extend(constraint.members.iter().enumerate().map(|(index, member)| Link {
                dashed: true,
                arrow: constraint.letter == "R" && index == 1,
                ..build_link(member, from, node_indexes[&member.from])
            }));
        }
        let symbols = constraints.iter().map(|constraint| (constraint.letter, constraint.description));
        diagram.notes = self.build_notes(&visible, symbols, step.is_some());
        Ok(diagram)
    }

    /// Builds the diagram node for the vertex `id`, without highlighting.
    pub fn build_node(&self, id: VertexId) -> DiagramNode {
        let (spec, vertex) = (self.spec, &self[id]);
        let label = match (vertex.definition, vertex.kind) {
            (Some(definition), _) => Some(&spec[definition].label),
            (None, VertexKind::Variable(variable)) => Some(&spec[variable].label),
            _ => None,
        };
        let mut lines = Vec::new();
        let mut add_lines = |style: fn(String) -> TextLine, text: &str, width| {
            lines.extend(wrap_text(text, width, true).into_iter().map(style))
        };
        add_lines(TextLine::Name, &self.get_name(id).unwrap_or_default(), NAME_WIDTH);
        add_lines(
            TextLine::Words,
            label.and_then(|label| label.description.as_deref()).unwrap_or_default(),
            DESCRIPTION_WIDTH,
        );
        add_lines(TextLine::Code, &vertex.text, CODE_WIDTH);
        if let VertexKind::Variable(variable) = vertex.kind
            && let spec::Role::State { initial, .. } = spec[variable].role
        {
            add_lines(
                TextLine::Words,
                &format!("state, at first {}", spec.format_truncated(&spec[initial].root.into())),
                DESCRIPTION_WIDTH,
            );
        }
        if let Some(label) = label.filter(|label| !label.requirements.is_empty()) {
            add_lines(TextLine::Words, &format!("[{}]", label.requirements.join(", ")), DESCRIPTION_WIDTH);
        }
        let kind = match vertex.role {
            _ if vertex.kind == VertexKind::Branch => "branch",
            Role::Cause => "cause",
            Role::Intermediate => "inner",
            Role::Result => "result",
            Role::State => "state",
            Role::Next => "next",
        };
        DiagramNode {
            kind,
            symbol: vertex.kind.get_symbol().map(|(symbol, _)| symbol.to_owned()),
            lines,
            ..DiagramNode::default()
        }
    }

    fn add_values(&self, node: &mut DiagramNode, id: VertexId, step: &Evaluation<'_>, highlighting: &Highlighting) {
        for &variable in &self[id].reads {
            let value_text =
                format!("{} is {}", self.spec[variable].name, self.format_value(&step.variables[variable.index()]));
            node.lines.extend(wrap_text(&value_text, CODE_WIDTH, true).into_iter().map(TextLine::Reading));
        }
        node.badge = Some(match &highlighting.values[id.index()] {
            Value::Bool(taken) if self[id].kind == VertexKind::Branch => {
                if *taken { "taken" } else { "not taken" }.to_owned()
            }
            value => self.format_value(value),
        });
    }

    fn get_highlight(&self, id: VertexId, is_sensitized: bool, value: Option<bool>) -> Highlight {
        match value {
            _ if !is_sensitized => Highlight::Unsensitized,
            // The value `true` of a branch means that it is taken, not that its result is true.
            Some(true) if self[id].kind != VertexKind::Branch => Highlight::True,
            Some(false) => Highlight::False,
            _ => Highlight::NonBoolean,
        }
    }

    /// Formats `value` for graphs and decision tables.
    pub fn format_value(&self, value: &Value) -> String {
        match value {
            Value::Bool(is_true) => if *is_true { "T" } else { "F" }.to_owned(),
            Value::Number(number) => number.to_finite_decimal().to_string(),
            _ => self.spec.show(value),
        }
    }

    /// Finds the vertices with `names`. The name of a state variable also matches its `next` definition.
    fn find_named_vertices(&self, names: &[String]) -> Result<Vec<VertexId>, UnknownNodeError> {
        let named: Vec<(String, VertexId)> = self.iter_ids().filter_map(|id| Some((self.get_name(id)?, id))).collect();
        let mut roots = Vec::new();
        for name in names {
            let previous_count = roots.len();
            let is_match = |named: &str| named == name || named.strip_prefix("next ") == Some(name);
            roots.extend(named.iter().filter(|(named, _)| is_match(named)).map(|(_, id)| *id));
            if roots.len() == previous_count {
                let help = suggest_spelling(name, named.iter().map(|(named, _)| named.as_str()));
                let help = help.unwrap_or("name a cause, a `let`, an effect, an output or a state".to_owned());
                return Err(UnknownNodeError { name: name.clone(), help });
            }
        }
        Ok(roots)
    }

    fn find_reachable(&self, roots: &[VertexId], depth: Option<usize>) -> VisibleVertices {
        let (mut visible, mut pending) =
            (VisibleVertices::new(), roots.iter().map(|&root| (root, 0)).collect::<VecDeque<_>>());
        while let Some((id, distance)) = pending.pop_front() {
            if let Entry::Vacant(entry) = visible.entry(id) {
                let is_expanded = depth.is_none_or(|depth| distance < depth);
                entry.insert(is_expanded);
                pending
                    .extend(self.get_operands(id).iter().filter(|_| is_expanded).map(|edge| (edge.from, distance + 1)));
            }
        }
        visible
    }

    /// Returns the footer lines: the constants and assumptions that the `visible` vertices depend on, and the legend.
    fn build_notes(
        &self,
        visible: &VisibleVertices,
        constraints: impl Iterator<Item = (&'static str, &'static str)>,
        is_highlighted: bool,
    ) -> Vec<String> {
        let spec = self.spec;
        let constants: BTreeSet<_> = visible.keys().flat_map(|&id| &self[id].constants).collect();
        let values = spec.evaluate(Vec::new());
        let constants = constants
            .iter()
            .map(|&&constant| format!("{} = {}", spec[constant].name, spec.show(&values[spec[constant].root])));
        let mut notes = vec![constants.collect::<Vec<_>>().join(", ")];
        notes.extend(format_related_assumptions(spec, visible.keys().map(|&id| self[id].node)));

        let iter_edges =
            || visible.iter().filter(|(_, is_expanded)| **is_expanded).flat_map(|(&id, _)| self.get_operands(id));
        let mut symbols: Vec<(&str, &str)> = visible.keys().filter_map(|&id| self[id].kind.get_symbol()).collect();
        symbols.sort_by_key(|(_, description)| (*description == "choice", *description));
        symbols.extend(iter_edges().any(|edge| edge.negated).then_some(("~", "not")));
        symbols.extend(constraints.collect::<BTreeSet<_>>());
        symbols.extend(iter_edges().any(|edge| edge.kind == EdgeKind::Mask).then_some(("M", "masks")));
        symbols.dedup();
        let mut legend: Vec<String> =
            symbols.iter().map(|(symbol, description)| format!("{symbol} {description}")).collect();
        let has_collapsed = visible.iter().any(|(&id, is_expanded)| !is_expanded && !self[id].edges.is_empty());
        legend.extend(has_collapsed.then(|| "stacked nodes are folded".to_owned()));
        legend.extend(is_highlighted.then(|| "heavy lines decide the result".to_owned()));
        notes.push(legend.join(" · "));
        notes.retain(|note| !note.is_empty());
        notes
    }
}

/// Formats each `assume` that shares a variable with the cone of `nodes`.
fn format_related_assumptions(spec: &Spec, nodes: impl Iterator<Item = spec::NodeId>) -> Vec<String> {
    let is_in_cone = spec.find_fanin_cone(nodes);
    let get_variable = |id: spec::NodeId| if let Op::Variable(variable) = spec[id].op { Some(variable) } else { None };
    let cone_variables: BTreeSet<_> =
        spec.list_node_ids().filter(|id| is_in_cone[id.index()]).filter_map(get_variable).collect();
    let mut shares_variable: Vec<bool> = Vec::with_capacity(spec.nodes.len());
    for id in spec.list_node_ids() {
        let via_operand = spec[id].operands.iter().any(|operand| shares_variable[operand.index()]);
        shares_variable
            .push(via_operand || get_variable(id).is_some_and(|variable| cone_variables.contains(&variable)));
    }
    let assumed = spec
        .assumptions
        .iter()
        .filter(|assumption| assumption.kind == AssumptionKind::Assume && shares_variable[assumption.root.index()]);
    assumed.map(|assumption| format!("Assumed: {}", spec.format_truncated(&assumption.root.into()))).collect()
}

fn build_link(edge: &Edge, from: usize, to: usize) -> Link {
    let is_mask = edge.kind == EdgeKind::Mask;
    let label = if is_mask { Some("M") } else { edge.negated.then_some("~") };
    Link { from, to, label: label.map(str::to_owned), dashed: is_mask, arrow: is_mask, highlight: Highlight::Disabled }
}

/// Moves each root without outgoing links to the last column, and each branch to the column before its choice.
fn align_right(diagram: &mut Diagram, roots: impl Iterator<Item = usize>) {
    let last_column = diagram.get_last_column();
    let link_sources: BTreeSet<usize> = diagram.links.iter().map(|link| link.from).collect();
    roots.filter(|root| !link_sources.contains(root)).for_each(|root| diagram.nodes[root].column = last_column);
    for link in &diagram.links {
        if diagram.nodes[link.from].kind == "branch" {
            diagram.nodes[link.from].column = diagram.nodes[link.to].column - 1;
        }
    }
}
