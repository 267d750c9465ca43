//! Specs with state, and an explicit-state search of the random ones.

use std::collections::HashSet;

use borgen::{Evaluation, Illegal, Spec, Value};
use fastrand::Rng;

const CAUSES: [&str; 12] =
    ["p", "not p", "x > 0", "x == 2", "on", "not on", "n >= 2", "n < 3", "n == x", "m == a", "m != c", "m == b"];
const ASSUMPTIONS: [&str; 6] =
    ["", "", "assume p or n != 1", "assume next m != b", "assume x >= n", "assume not on or m != b"];

pub fn build_delay_spec(cycles: u32) -> String {
    format!(
        "input go: bool\nstate t: int in [0..{cycles}] = 0\nnext t = if go then min(t + 1, {cycles}) else 0\neffect done = t >= {cycles}"
    )
}

pub fn generate_condition(random: &mut Rng) -> String {
    let [first, second] = [(); 2].map(|()| random.choice(CAUSES).unwrap());
    format!("({first} {} {second})", random.choice(["and", "and", "or"]).unwrap())
}

/// Returns a random spec in which `n` can leave its range, `share` can divide by zero, and `rule` can have a gap.
pub fn generate_flawed_machine(random: &mut Rng) -> String {
    let [c0, c1, c2, c3, c4, c5, c6, c7, c8] = [(); 9].map(|()| generate_condition(random));
    let count = random.choice(["min(n + 1, 3)", "min(n + 1, 5)", "(n + 2) mod 6", "max(n - x, -1)"]).unwrap();
    let (pole, assumption) = (random.i32(-1..6), random.choice(ASSUMPTIONS).unwrap());
    format!(
        "input p: bool\ninput x: int in [0..2]\nstate on: bool = false\nstate n: int in [0..3] = 0\nstate m: {{a, b, c}} = a\n\
         next n = if {c0} then {count} else n\nnext on = {c1} or on and {c2}\n\
         next m = if {c3} then b else if {c4} then c else m\neffect e = {c5} and {c6}\n\
         output share = if {c7} then 6 div (n - ({pole})) else 0\n\
         output rule = cases when not ({c8} and n > 1) then 1 end\n{assumption}"
    )
}

/// Returns the steps from `state` that satisfy the assumptions, for a spec of [`generate_flawed_machine`].
pub fn list_allowed_steps<'s>(spec: &'s Spec, state: &[Value]) -> Vec<Evaluation<'s>> {
    let inputs =
        [false, true].into_iter().flat_map(|p| (0..=2).map(move |x| [Value::Bool(p), Value::Number(x.into())]));
    let steps = inputs.map(|inputs| spec.evaluate([&inputs, state].concat()));
    steps.filter(|step| !matches!(step.illegal(), Some(Illegal::Assumption(_)))).collect()
}

/// Returns the states that valid steps reach, for a spec of [`generate_flawed_machine`].
pub fn find_reachable_states(spec: &Spec) -> HashSet<Vec<Value>> {
    let (mut states, mut pending) = (HashSet::new(), vec![spec.initial_state()]);
    while let Some(state) = pending.pop() {
        if states.insert(state.clone()) {
            let steps = list_allowed_steps(spec, &state);
            pending.extend(steps.iter().filter(|step| step.illegal().is_none()).map(Evaluation::next_state));
        }
    }
    states
}

/// Returns the reachable states in which the assumptions exclude every input.
pub fn find_dead_ends(spec: &Spec) -> HashSet<Vec<Value>> {
    find_reachable_states(spec).into_iter().filter(|state| list_allowed_steps(spec, state).is_empty()).collect()
}

/// A counter and a latch, with three results.
pub const LATCHED_COUNTER: &str = "input up, clear: bool
    state count: int in [0..3] = 0 next count = if clear then 0 else if up then min(count + 1, 3) else count
    state latched: bool = false next latched = not clear and (latched or count >= 2)
    effect full = count == 3 effect alarm = latched and not up output shown = if up then count else 9";
