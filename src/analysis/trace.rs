//! The evaluation trace of `eval`: the value of every node at one step, as a tree.

use std::io::{self, Write};

use serde_json::{Value as Json, json};

use super::config::{MAX_EXPANSION_DEPTH, MAX_INDENT_LEVELS};
use super::witness::value_to_json;
use crate::lang::spec::{
    AssumptionKind, DefinitionId, DefinitionKind, Evaluation, Expression, FanoutGraph, NodeId, Op, Spec, Value,
};

#[derive(Debug, Clone)]
pub struct Trace {
    /// The lines in preorder.
    pub lines: Vec<TraceLine>,
    /// The defects that occur at this step, each with its node. Violated assumptions are not included.
    pub defects: Vec<(NodeId, String)>,
}

#[derive(Debug, Clone)]
pub struct TraceLine {
    pub depth: usize,
    /// Whether the node is the last operand of its parent.
    pub is_last: bool,
    pub node: NodeId,
    pub text: String,
    pub value: Value,
    /// Whether short-circuit evaluation skipped the node.
    pub is_skipped: bool,
    /// Whether the node is a reference whose definition is expanded in another tree.
    pub is_expanded_elsewhere: bool,
}

struct PendingNode {
    node: NodeId,
    prefix: &'static str,
    depth: usize,
    is_last: bool,
}

impl Trace {
    /// Builds the trees of the results and next states, then of the remaining definitions, then of the assumptions.
    pub fn from_evaluation(evaluation: &Evaluation<'_>) -> Trace {
        let spec = evaluation.spec;
        let (is_evaluated, mut is_expanded) = (mark_evaluated_nodes(evaluation), vec![false; spec.definitions.len()]);
        let mut trace = Trace { lines: Vec::new(), defects: Vec::new() };
        let other_definitions = (0..spec.definitions.len()).rev().map(DefinitionId::new);
        let other_definitions = other_definitions
            .filter(|&definition| !matches!(spec[definition].kind, DefinitionKind::Const | DefinitionKind::Initial));
        // Each result and next state is the root of its own tree, even if another result refers to it.
        spec.list_computed_definitions().for_each(|definition| is_expanded[definition.index()] = true);
        for (definition, is_result) in spec
            .list_computed_definitions()
            .map(|definition| (definition, true))
            .chain(other_definitions.map(|definition| (definition, false)))
        {
            if is_result || !std::mem::replace(&mut is_expanded[definition.index()], true) {
                let root = spec[definition].root;
                trace.lines.push(make_line(evaluation, root, spec.format_reference(definition)));
                trace.add_trees(evaluation, &is_evaluated, &mut is_expanded, list_definition_children(spec, root, 1));
            }
        }
        for assumption in
            spec.assumptions.iter().filter(|assumption| !matches!(assumption.kind, AssumptionKind::Range(_)))
        {
            let entry = PendingNode { node: assumption.root, prefix: "assume ", depth: 0, is_last: true };
            trace.add_trees(evaluation, &is_evaluated, &mut is_expanded, vec![entry]);
        }
        let evaluated_nodes = spec.list_node_ids().filter(|node| is_evaluated[node.index()] == Some(true));
        for node in evaluated_nodes {
            let messages =
                describe_defect(evaluation, node).into_iter().chain(describe_type_violation(evaluation, node));
            trace.defects.extend(messages.map(|text| (node, text)));
        }
        trace
    }

    fn add_trees(
        &mut self,
        evaluation: &Evaluation<'_>,
        is_evaluated: &[Option<bool>],
        is_expanded: &mut [bool],
        mut pending: Vec<PendingNode>,
    ) {
        let spec = evaluation.spec;
        pending.reverse();
        while let Some(PendingNode { node, prefix, depth, is_last }) = pending.pop() {
            let (children, is_expanded_elsewhere) = match spec[node].op {
                Op::Ref(definition) if spec[definition].kind == DefinitionKind::Const => (Vec::new(), false),
                Op::Ref(definition)
                    if depth > MAX_EXPANSION_DEPTH || std::mem::replace(&mut is_expanded[definition.index()], true) =>
                {
                    (Vec::new(), true)
                }
                Op::Ref(definition) => (list_definition_children(spec, spec[definition].root, depth + 1), false),
                _ => (list_children(spec, node, depth + 1), false),
            };
            let (text, is_skipped) =
                (format!("{prefix}{}", spec.format_truncated(&node.into())), is_evaluated[node.index()] == Some(false));
            self.lines.push(TraceLine {
                depth,
                is_last,
                is_skipped,
                is_expanded_elsewhere,
                ..make_line(evaluation, node, text)
            });
            pending.extend(children.into_iter().rev());
        }
    }

    pub fn write_text(&self, spec: &Spec, out: &mut dyn Write) -> io::Result<()> {
        // For each ancestor: whether it has a further sibling, and whether it was skipped.
        let mut ancestors: Vec<(bool, bool)> = Vec::new();
        for line in &self.lines {
            ancestors.truncate(line.depth);
            for (has_next_sibling, _) in ancestors.iter().skip(1).take(MAX_INDENT_LEVELS) {
                out.write_all(if *has_next_sibling { "│  " } else { "   " }.as_bytes())?;
            }
            let branch = if line.depth == 0 {
                ""
            } else if line.is_last {
                "└─ "
            } else {
                "├─ "
            };
            let (text, value) = (&line.text, spec.format_expression(&Expression::from_literal(line.value.clone())));
            let is_literal = is_literal(spec, line.node) && line.depth > 0;
            let value = if is_literal { String::new() } else { format!(" → {value}") };
            let is_first_skipped = line.is_skipped && !ancestors.last().is_some_and(|(_, skipped)| *skipped);
            let skipped = if is_first_skipped { "  (not needed)" } else { "" };
            writeln!(
                out,
                "{branch}{text}{value}{skipped}{}",
                if line.is_expanded_elsewhere { "  (shown elsewhere)" } else { "" }
            )?;
            ancestors.push((!line.is_last, line.is_skipped));
        }
        Ok(())
    }

    /// Returns the tree as a flat list of nodes in preorder, each with its `depth`.
    pub fn to_json(&self, evaluation: &Evaluation<'_>) -> Json {
        let spec = evaluation.spec;
        let line_to_json = |line: &TraceLine| {
            let (value, line_number) = (value_to_json(spec, &line.value), spec.sources.get_line(spec[line.node].span));
            json!({"depth": line.depth, "text": line.text, "value": value, "line": line_number, "skipped": line.is_skipped})
        };
        let variables = spec.variables.iter().zip(&evaluation.variables);
        let result_to_json =
            |definition| (spec.format_reference(definition), value_to_json(spec, &evaluation[spec[definition].root]));
        json!({
            "values": variables.map(|(variable, value)| (variable.name.clone(), value_to_json(spec, value))).collect::<Json>(),
            "results": spec.list_computed_definitions().map(result_to_json).collect::<Json>(),
            "nodes": self.lines.iter().map(line_to_json).collect::<Json>(),
        })
    }
}

fn make_line(evaluation: &Evaluation<'_>, node: NodeId, text: String) -> TraceLine {
    TraceLine {
        depth: 0,
        is_last: true,
        node,
        text,
        value: evaluation[node].clone(),
        is_skipped: false,
        is_expanded_elsewhere: false,
    }
}

/// Returns whether `node` is a literal, possibly negated.
fn is_literal(spec: &Spec, node: NodeId) -> bool {
    let unsigned = if spec[node].op == Op::Negate { spec[node].operands[0] } else { node };
    matches!(spec[unsigned].op, Op::Literal(_))
}

/// Returns the children of a definition: the branches if `root` is an `if` or a `cases`, and otherwise `root` itself.
fn list_definition_children(spec: &Spec, root: NodeId, depth: usize) -> Vec<PendingNode> {
    if spec[root].op.is_conditional() {
        list_children(spec, root, depth)
    } else {
        vec![PendingNode { node: root, prefix: "", depth, is_last: true }]
    }
}

/// Returns the children of `node`. A chain of one associative operator or of `else if` is flattened, and literal
/// operands are omitted.
fn list_children(spec: &Spec, node: NodeId, depth: usize) -> Vec<PendingNode> {
    let (op, mut children) = (&spec[node].op, Vec::new());
    if op.is_conditional() {
        let (mut current, chained_op) = (node, if *op == Op::If { Op::If } else { Op::Rule { is_first: false } });
        while current == node || spec[current].op == chained_op {
            let prefix = if *op != Op::If {
                "when "
            } else if current == node {
                "if "
            } else {
                "else if "
            };
            children.extend([(prefix, spec[current].operands[0]), ("then ", spec[current].operands[1])]);
            current = spec[current].operands[2];
        }
        children.extend((spec[current].op != Op::Gap).then_some(("else ", current)));
    } else {
        let is_sum = |op: &Op| matches!(op, Op::Add | Op::Subtract);
        let continues_chain =
            |inner: &Op| is_sum(op) && is_sum(inner) || inner == op && matches!(op, Op::And | Op::Or | Op::Multiply);
        let mut leftmost = node;
        while let [left, right] = spec[leftmost].operands[..]
            && (leftmost == node || continues_chain(&spec[leftmost].op))
        {
            children.push(("", right));
            leftmost = left;
        }
        let leading = if leftmost == node { &spec[node].operands[..] } else { std::slice::from_ref(&leftmost) };
        children.extend(leading.iter().rev().map(|&operand| ("", operand)));
        children.reverse();
        children.retain(|&(_, operand)| !is_literal(spec, operand));
    }
    let child_count = children.len();
    children
        .into_iter()
        .enumerate()
        .map(|(index, (prefix, node))| PendingNode { node, prefix, depth, is_last: index + 1 == child_count })
        .collect()
}

/// Returns for each node whether short-circuit evaluation visits it; `None` if no evaluated root uses it.
fn mark_evaluated_nodes(evaluation: &Evaluation<'_>) -> Vec<Option<bool>> {
    let spec = evaluation.spec;
    let (fanout, mut is_evaluated) =
        (FanoutGraph::new(spec, spec.list_evaluated_roots()), vec![None; spec.nodes.len()]);
    for node in spec.list_node_ids().rev().filter(|&node| fanout.is_used(node)) {
        let is_guard_true = |user: NodeId| {
            spec.get_evaluation_guard(user, node).is_none_or(|(guard, truth)| evaluation[guard] == Value::Bool(truth))
        };
        let has_evaluated_user =
            fanout.get_users(node).iter().any(|&user| is_evaluated[user.index()] == Some(true) && is_guard_true(user));
        is_evaluated[node.index()] = Some(fanout.is_root(node) || has_evaluated_user);
    }
    is_evaluated
}

fn describe_defect(evaluation: &Evaluation<'_>, node: NodeId) -> Option<String> {
    let (spec, operands) = (evaluation.spec, &evaluation.spec[node].operands);
    let format_node = |node: NodeId| spec.format_truncated(&node.into());
    match &spec[node].op {
        Op::Gap => Some("no rule holds".to_owned()),
        Op::Rule { is_first: true } => find_conflicting_rules(evaluation, node).map(|[first_rule, second_rule]| {
            format!(
                "the rules for `{}` and for `{}` give different values",
                format_node(first_rule[0]),
                format_node(second_rule[0])
            )
        }),
        op if op.is_division() && evaluation[operands[1]].number().is_some_and(|divisor| divisor.is_zero()) => {
            Some(format!("`{}` divides by zero", format_node(node)))
        }
        Op::Percent => {
            let truncated = evaluation.evaluate_expression(&Expression::new_binary(Op::Rem, operands[0], operands[1]));
            let (floored_text, truncated_text) = (spec.show(&evaluation[node]), spec.show(&truncated));
            (truncated != evaluation[node])
                .then(|| format!("`{}` is {floored_text} as `mod`, but {truncated_text} as `rem`", format_node(node)))
        }
        _ => None,
    }
}

fn describe_type_violation(evaluation: &Evaluation<'_>, node: NodeId) -> Option<String> {
    let spec = evaluation.spec;
    let definition = spec.find_definition_by_root(node)?;
    let is_within_type =
        evaluation[node] == Value::Undefined || spec.get_declared_type(definition)?.contains_value(&evaluation[node]);
    (!is_within_type).then(|| format!("`{}` is outside its declared type", spec.format_reference(definition)))
}

/// Returns the first rule of `cases` whose condition is true, and the next such rule with a different value.
fn find_conflicting_rules(evaluation: &Evaluation<'_>, cases: NodeId) -> Option<[[NodeId; 2]; 2]> {
    let (rules, _) = evaluation.spec.list_case_rules(cases);
    let mut true_rules = rules.into_iter().filter(|rule| evaluation[rule[0]] == Value::Bool(true));
    let first = true_rules.next()?;
    Some([first, true_rules.find(|rule| evaluation[rule[1]] != evaluation[first[1]])?])
}
