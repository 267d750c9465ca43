//! Converts a transition system to a diagram.

use super::diagram::{Diagram, DiagramNode, Link};
use crate::runtime::monitor::TransitionSystem;

/// A link with more actions than this is labelled with their complement, if that is shorter.
const MAX_LISTED_ACTIONS: usize = 3;

impl Diagram {
    pub fn from_system(system: &TransitionSystem, title: Option<String>) -> Diagram {
        let build_node = |(state, &is_final): (usize, &bool)| DiagramNode {
            kind: if is_final { "final" } else { "inner" },
            symbol: Some(state.to_string()),
            ..DiagramNode::default()
        };
        let mut nodes: Vec<DiagramNode> = system.is_final.iter().enumerate().map(build_node).collect();
        let mut links = vec![Link { from: nodes.len(), to: system.initial, arrow: true, ..Link::default() }];
        nodes.push(DiagramNode { kind: "start", ..DiagramNode::default() });
        // Action 0 is the silent action.
        let declared = &system.actions[usize::from(!system.observes_silent_steps)..];
        links.extend(system.group_transitions().into_iter().map(|((from, to), actions)| {
            let complement: Vec<&str> =
                declared.iter().map(String::as_str).filter(|action| !actions.contains(action)).collect();
            let label = match complement.len() {
                _ if actions.len() <= MAX_LISTED_ACTIONS || actions.len() + complement.len() != declared.len() => {
                    actions.join("\n")
                }
                0 => "(any action)".to_owned(),
                complement_count if complement_count + 1 < actions.len() => {
                    format!("(any but)\n{}", complement.join("\n"))
                }
                _ => actions.join("\n"),
            };
            Link { from, to, label: Some(label), arrow: true, ..Link::default() }
        }));
        let notes =
            vec!["A run starts at the left, may take only these arrows, and may end at a double ring.".to_owned()];
        Diagram { title, nodes, links, notes, ..Diagram::default() }
    }
}
