//! Compares `check` and `solve` on specs with state with explicit-state search.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::analysis::{Finding, Kind, Level, Options, RemainingSolutions, Witness, check, find_solutions};
use crate::lang::spec::{Evaluation, Spec, Value};
use crate::smt::solver::ResourceLimits;
use crate::test_support::seeds::get_seeds;
use crate::test_support::state_machines::{
    find_dead_ends, find_reachable_states, generate_condition, generate_flawed_machine, list_allowed_steps,
};

/// Makes the state space infinite, so that the invariant is inexact and each query needs a reachability search.
const UNBOUNDED_COUNTER: &str = "\nstate t: int = 0\nnext t = t + 1\noutput time = t";
const MAX_STEPS: usize = 30;

/// Returns every step at which no assumption is false, from every reachable state.
fn list_reachable_steps(spec: &Spec) -> Vec<Evaluation<'_>> {
    find_reachable_states(spec).iter().flat_map(|state| list_allowed_steps(spec, state)).collect()
}

/// Returns the defects that occur at `step` of a randomly generated state machine.
fn find_step_defects(step: &Evaluation<'_>) -> Vec<Kind> {
    let results: Vec<&Value> = step.results().collect();
    let counter = &step.spec[step.spec.list_state_variables().nth(1).unwrap().0];
    let candidates = [
        (Kind::DivisionByZero, *results[1] == Value::Undefined),
        (Kind::Gap, *results[2] == Value::Undefined),
        (Kind::OutOfType, !counter.ty.contains_value(&step.next_state()[1])),
    ];
    candidates.into_iter().filter_map(|(kind, occurs)| occurs.then_some(kind)).collect()
}

/// Returns the kind of each defect, or the message for an unreachable mode or a constant effect.
fn find_defects_by_search(spec: &Spec) -> BTreeSet<String> {
    let steps = list_reachable_steps(spec);
    let mut defects: BTreeSet<String> =
        steps.iter().flat_map(find_step_defects).map(|kind| kind.name().to_owned()).collect();
    for (state, name, mode) in [(0, "on", "true"), (2, "m", "b"), (2, "m", "c")] {
        if !steps.iter().any(|step| spec.show(&step.next_state()[state]) == mode) {
            defects.insert(format!("`{name}` is never `{mode}`"));
        }
    }
    for (truth, message) in [(true, "`e` can never hold"), (false, "`e` always holds")] {
        if !steps.iter().any(|step| step.results().next() == Some(&Value::Bool(truth))) {
            defects.insert(message.to_owned());
        }
    }
    defects
}

/// Replays the inputs of `witness` from the initial state, and returns the last step.
fn replay_witness<'s>(spec: &'s Spec, witness: &Witness) -> Evaluation<'s> {
    let mut steps: Vec<_> =
        spec.run(witness.steps.iter().map(|step| step[..spec.get_inputs().len()].to_vec())).collect();
    let last_step = steps.pop().unwrap();
    assert!(steps.iter().all(|step| step.illegal().is_none()) && last_step.variables == witness.get_last_step());
    last_step
}

#[test]
fn defects_and_solutions_match_explicit_state_search() {
    let (mut covered_defects, mut max_witness_length, mut solve_counts) = (BTreeSet::new(), 0, [0, 0]);
    for seed in get_seeds(24) {
        let mut random = Rng::with_seed(seed);
        let (finite, base_condition) = (generate_flawed_machine(&mut random), generate_condition(&mut random));
        let text = finite.clone() + if seed % 6 == 0 { UNBOUNDED_COUNTER } else { "" };
        let (finite, spec) = (Spec::parse("finite", &finite).unwrap(), Spec::parse("random", &text).unwrap());
        let mut findings = check(&spec, &Options { steps: MAX_STEPS, ..Options::default() }).findings;
        assert!(findings.iter().all(|finding| finding.level() != Level::Undecided), "{findings:?} in\n{text}");
        if findings.iter().any(|finding| finding.kind == Kind::NoLegalInput) {
            assert!(list_reachable_steps(&finite).iter().all(|step| step.illegal().is_some()), "{text}");
            continue;
        }
        let dead_end = findings.extract_if(.., |finding| finding.kind == Kind::DeadEnd).last();
        assert_eq!(dead_end.is_none(), find_dead_ends(&finite).is_empty(), "in\n{text}");
        if let Some(finding) = dead_end {
            let state = &replay_witness(&spec, &finding.witnesses[0]).variables[2..5];
            assert!(find_dead_ends(&finite).contains(state), "{finding:?} in\n{text}");
            covered_defects.insert(finding.kind.name().to_owned());
        }
        let get_defect_key = |finding: &Finding| match finding.kind {
            Kind::UnreachableMode | Kind::ConstantEffect => Some(finding.message.clone()),
            kind => (kind.is_defect() && kind != Kind::DeadBranch).then(|| kind.name().to_owned()),
        };
        let defects: BTreeSet<String> = findings.iter().filter_map(get_defect_key).collect();
        assert_eq!(defects, find_defects_by_search(&finite), "in\n{text}");
        for (finding, witness) in
            findings.iter().flat_map(|finding| finding.witnesses.iter().map(move |witness| (finding, witness)))
        {
            assert!(
                find_step_defects(&replay_witness(&spec, witness)).contains(&finding.kind),
                "{finding:?} in\n{text}"
            );
            max_witness_length = max_witness_length.max(witness.steps.len());
        }
        for comparison in ["== 3", "> 0"].into_iter().filter(|_| !defects.contains("gap")) {
            let condition_text = format!("{base_condition} and next n {comparison}");
            let [(spec, node), (finite, finite_node)] =
                [&spec, &finite].map(|spec| spec.with_condition(&condition_text).unwrap());
            let result = find_solutions(&spec, node, 1, &ResourceLimits::default().with_max_steps(MAX_STEPS)).unwrap();
            let is_feasible = list_reachable_steps(&finite)
                .iter()
                .any(|step| step.illegal().is_none() && step[finite_node] == Value::Bool(true));
            match result.solutions.first() {
                Some(solution) => assert_eq!(replay_witness(&spec, solution)[node], Value::Bool(true)),
                None => assert!(
                    !is_feasible && matches!(result.remainder, RemainingSolutions::None(_)),
                    "{condition_text} in\n{text}"
                ),
            }
            solve_counts[usize::from(is_feasible)] += 1;
        }
        covered_defects.extend(defects);
    }
    assert!(
        covered_defects.len() >= 7
            && covered_defects.contains("dead-end")
            && max_witness_length > 3
            && !solve_counts.contains(&0),
        "{covered_defects:?} {max_witness_length} {solve_counts:?}"
    );
}
