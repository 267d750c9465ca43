//! Random ACTL formulae, and a reference implementation of their semantics in the manual. It enumerates paths, without
//! fixed points or automata, and shares only the formula text with the monitor.

use fastrand::Rng;

/// Index 0 is the silent action.
pub const ACTIONS: [&str; 4] = ["tau", "a", "b", "c"];
/// The source text of each action set, with the indexes of its members.
const ACTION_SETS: [(&str, &[usize]); 12] = [
    ("a", &[1]),
    ("a", &[1]),
    ("b", &[2]),
    ("b", &[2]),
    ("a | c", &[1, 3]),
    ("not a", &[2, 3]),
    ("true", &[1, 2, 3]),
    ("false", &[]),
    ("tau", &[0]),
    ("tau | not (b | c)", &[0, 1]),
    ("not tau", &[1, 2, 3]),
    ("b | not b | not c", &[1, 2, 3]),
];

type ActionSet = (&'static str, &'static [usize]);

pub enum Formula {
    Truth(bool),
    Not(Box<Formula>),
    Binary(&'static str, Box<Formula>, Box<Formula>),
    Diamond(ActionSet, Box<Formula>),
    Box(ActionSet, Box<Formula>),
    /// In these variants, the `bool` is the path quantifier: `true` is `A`, and `false` is `E`.
    Next(bool, ActionSet, Box<Formula>),
    Finally(bool, Box<Formula>),
    Globally(bool, Box<Formula>),
    Until(bool, Box<Formula>, ActionSet, Option<ActionSet>, Box<Formula>),
}

/// `(from, action, to)`.
pub type Step = (usize, usize, usize);

pub fn build_linear_system(run: &[usize]) -> Vec<Step> {
    run.iter().enumerate().map(|(index, &action)| (index, action, index + 1)).collect()
}

/// Returns every path from `from` up to a deadlock or the transition that closes its first cycle. Repeating the cycle
/// cannot satisfy an until formula that is not yet satisfied.
fn enumerate_paths(steps: &[Step], from: usize, visited: &[usize]) -> Vec<Vec<Step>> {
    let outgoing: Vec<Step> = steps.iter().copied().filter(|step| step.0 == from).collect();
    if outgoing.is_empty() || visited.contains(&from) {
        return vec![Vec::new()];
    }
    let visited = [visited, &[from]].concat();
    let extend_step = |step: Step| {
        enumerate_paths(steps, step.2, &visited).into_iter().map(move |rest| [&[step][..], &rest].concat())
    };
    outgoing.into_iter().flat_map(extend_step).collect()
}

impl Formula {
    pub fn generate_random(random: &mut Rng, depth: u32) -> Formula {
        if depth == 0 {
            let value = Box::new(Formula::Truth(true));
            return if random.bool() {
                Formula::Truth(random.u8(..4) > 0)
            } else {
                Formula::Diamond(pick_action_set(random), value)
            };
        }
        let (is_universal, first, second) = (random.bool(), pick_action_set(random), pick_action_set(random));
        let (kind, operator) = (random.u8(..14), ["and", "or", "implies"][random.usize(..3)]);
        let mut generate_operand = || Box::new(Formula::generate_random(random, depth - 1));
        match kind {
            0 => Formula::Not(generate_operand()),
            1..4 => Formula::Binary(operator, generate_operand(), generate_operand()),
            4 => Formula::Diamond(first, generate_operand()),
            5..7 => Formula::Box(first, generate_operand()),
            7 => Formula::Next(is_universal, first, generate_operand()),
            8 => Formula::Finally(is_universal, generate_operand()),
            9 => Formula::Globally(is_universal, generate_operand()),
            10..12 => Formula::Globally(true, Box::new(Formula::Box(first, generate_operand()))),
            _ => Formula::Until(
                is_universal,
                generate_operand(),
                first,
                (kind == 12).then_some(second),
                generate_operand(),
            ),
        }
    }

    pub fn to_text(&self) -> String {
        let get_quantifier = |is_universal: &bool| if *is_universal { 'A' } else { 'E' };
        match self {
            Formula::Truth(value) => value.to_string(),
            Formula::Not(operand) => format!("not {}", operand.to_text()),
            Formula::Binary(operator, left, right) => format!("({} {operator} {})", left.to_text(), right.to_text()),
            Formula::Diamond(set, operand) => format!("<{}>{}", set.0, operand.to_text()),
            Formula::Box(set, operand) => format!("[{}] {}", set.0, operand.to_text()),
            Formula::Next(is_universal, set, operand) => {
                format!("{}X{{{}}} {}", get_quantifier(is_universal), set.0, operand.to_text())
            }
            Formula::Finally(is_universal, operand) => {
                format!("{}F {}", get_quantifier(is_universal), operand.to_text())
            }
            Formula::Globally(is_universal, operand) => {
                format!("{}G {}", get_quantifier(is_universal), operand.to_text())
            }
            Formula::Until(is_universal, hold, via, last, goal) => {
                let last = last.map_or(String::new(), |last| format!("{{{}}}", last.0));
                format!(
                    "{}[{} {{{}}} U {last} {}]",
                    get_quantifier(is_universal),
                    hold.to_text(),
                    via.0,
                    goal.to_text()
                )
            }
        }
    }

    pub fn is_true_in(&self, steps: &[Step], state: usize) -> bool {
        let quantify_paths = |is_universal: bool, predicate: &dyn Fn(&[Step]) -> bool| {
            let mut paths = enumerate_paths(steps, state, &[]).into_iter();
            if is_universal { paths.all(|path| predicate(&path)) } else { paths.any(|path| predicate(&path)) }
        };
        let list_states = |path: &[Step]| [state].into_iter().chain(path.iter().map(|step| step.2)).collect::<Vec<_>>();
        // The targets of a transition in `set`, after any number of silent transitions.
        let list_successors = |set: &ActionSet| {
            let paths = enumerate_paths(steps, state, &[]);
            let reached = paths.iter().flat_map(|path| {
                let silent = path.iter().take_while(|step| step.1 == 0).count();
                path.iter().take(silent + 1).filter(|step| set.1.contains(&step.1)).map(|step| step.2)
            });
            reached.collect::<Vec<_>>()
        };
        match self {
            Formula::Truth(value) => *value,
            Formula::Not(operand) => !operand.is_true_in(steps, state),
            Formula::Binary("and", left, right) => left.is_true_in(steps, state) && right.is_true_in(steps, state),
            Formula::Binary("or", left, right) => left.is_true_in(steps, state) || right.is_true_in(steps, state),
            Formula::Binary(_, left, right) => !left.is_true_in(steps, state) || right.is_true_in(steps, state),
            Formula::Diamond(set, operand) => {
                list_successors(set).into_iter().any(|next| operand.is_true_in(steps, next))
            }
            Formula::Box(set, operand) => list_successors(set).into_iter().all(|next| operand.is_true_in(steps, next)),
            Formula::Next(is_universal, set, operand) => quantify_paths(*is_universal, &|path| {
                path.first().is_some_and(|step| set.1.contains(&step.1) && operand.is_true_in(steps, step.2))
            }),
            Formula::Finally(is_universal, operand) => quantify_paths(*is_universal, &|path| {
                list_states(path).iter().any(|&index| operand.is_true_in(steps, index))
            }),
            Formula::Globally(is_universal, operand) => quantify_paths(*is_universal, &|path| {
                list_states(path).iter().all(|&index| operand.is_true_in(steps, index))
            }),
            Formula::Until(is_universal, hold, via, last, goal) => quantify_paths(*is_universal, &|path| {
                let is_via = |step: &Step| step.1 == 0 || via.1.contains(&step.1);
                list_states(path).into_iter().enumerate().any(|(length, end)| {
                    let prefix = &path[..length];
                    let has_valid_actions = match (last, prefix.split_last()) {
                        (None, _) => prefix.iter().all(is_via),
                        (Some(last), Some((step, before))) => last.1.contains(&step.1) && before.iter().all(is_via),
                        (Some(_), None) => false,
                    };
                    has_valid_actions
                        && goal.is_true_in(steps, end)
                        && prefix.iter().all(|step| hold.is_true_in(steps, step.0))
                })
            }),
        }
    }
}

fn pick_action_set(random: &mut Rng) -> ActionSet {
    ACTION_SETS[random.usize(..ACTION_SETS.len())]
}
