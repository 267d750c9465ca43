//! Topological sort of the items with cycle detection, by iterative depth-first search, so the call stack does not
//! limit the length of a dependency chain.
//!
//! Invariant: an item is emitted after all its dependencies, except along a reported cycle.

use super::builder::SpecBuilder;
use super::declare::{Declarations, Item};
use crate::base::source::{Diagnostic, Span};
use crate::lang::syntax::{Expr, ExprKind};

#[derive(Clone, Copy, PartialEq)]
enum VisitState {
    Unvisited,
    /// On the depth-first search path, at this index.
    OnPath(usize),
    Finished,
}

impl<'a> SpecBuilder<'a> {
    /// Returns the item indexes in topological order, and otherwise in source order. Reports each cycle.
    pub fn sort_topologically(&mut self, declarations: &Declarations<'_, 'a>) -> Vec<usize> {
        let mut visit_states = vec![VisitState::Unvisited; declarations.items.len()];
        let (mut order, mut path) = (Vec::with_capacity(visit_states.len()), Vec::new());
        for start in 0..visit_states.len() {
            let mut next_item = (visit_states[start] == VisitState::Unvisited).then_some(start);
            loop {
                if let Some(item) = next_item.take() {
                    visit_states[item] = VisitState::OnPath(path.len());
                    path.push((item, list_references(declarations, item).into_iter()));
                }
                let Some((item, remaining)) = path.last_mut() else { break };
                match remaining.next().map(|(dependency, span)| (dependency, visit_states[dependency], span)) {
                    Some((dependency, VisitState::Unvisited, _)) => next_item = Some(dependency),
                    Some((_, VisitState::OnPath(cycle_start), span)) if self.can_report_error() => {
                        let cycle_items: Vec<Item> =
                            path[cycle_start..].iter().map(|(item, _)| declarations.items[*item]).collect();
                        self.report_error(build_cycle_error(&cycle_items, span));
                    }
                    Some(_) => {}
                    None => {
                        visit_states[*item] = VisitState::Finished;
                        order.push(*item);
                        path.pop();
                    }
                }
            }
        }
        order
    }
}

/// Returns the index and span of each reference from the item at `index` to an item.
fn list_references<'a>(declarations: &Declarations<'_, 'a>, index: usize) -> Vec<(usize, Span)> {
    let (item, mut references) = (declarations.items[index], Vec::new());
    let resolve_name = |name: &str, span: Span| declarations.by_name.get(name).map(|&item| (item, span));
    let mut collect_reference = |expr: &Expr<'a>| match &expr.kind {
        ExprKind::Name(name) => references.extend(resolve_name(name, expr.span)),
        ExprKind::Next(state) => {
            references.extend(declarations.by_state.get(state.text).map(|&item| (item, expr.span)))
        }
        _ => {}
    };
    match item {
        Item::Variable { ty, initial, .. } => {
            ty.list_expressions().chain(initial).for_each(|expr| expr.visit_preorder(&mut collect_reference))
        }
        Item::Definition(declaration) => {
            let type_expressions = declaration.ty.iter().flat_map(|ty| ty.list_expressions());
            type_expressions
                .chain([&declaration.body])
                .chain(&declaration.tolerance)
                .for_each(|expr| expr.visit_preorder(&mut collect_reference));
            let name = declaration.header.name;
            if item.is_next() {
                references.extend(resolve_name(name.text, name.span));
            }
            let masks = declarations.masks.get(name.text).into_iter().flatten();
            references.extend(masks.filter_map(|(masking, span)| resolve_name(masking.text, *span)));
        }
    }
    references
}

fn build_cycle_error(cycle_items: &[Item<'_, '_>], span: Span) -> Diagnostic {
    const MAX_LISTED_NAMES: usize = 8;
    let format_name = |item: &Item| format!("{}{}", if item.is_next() { "next " } else { "" }, item.get_name().text);
    let first_name = format_name(&cycle_items[0]);
    let mut error = Diagnostic::new_error(format!("`{first_name}` is defined in terms of itself"), span);
    if cycle_items.len() > 1 {
        let mut names: Vec<String> = cycle_items.iter().take(MAX_LISTED_NAMES).map(format_name).collect();
        names.extend((cycle_items.len() > MAX_LISTED_NAMES).then(|| "…".to_owned()));
        error = error.with_note(format!("dependency cycle: {}, {first_name}", names.join(", ")));
    }
    match cycle_items[0] {
        item if item.is_next() => {
            error.with_help(format!("`{}` alone is the value before the step", item.get_name().text))
        }
        Item::Variable { .. } => error.with_help("a type can contain only constants; relate inputs with `assume`"),
        Item::Definition(_) => error.with_help("for a value from the previous step, declare a `state`"),
    }
}
