//! Differential test of per-group contradiction detection against the full product automaton.

use fastrand::Rng;

use crate::lang::automaton::{find_contradictions, synthesize_system};
use crate::lang::spec::Spec;
use crate::test_support::seeds::get_seeds;

#[test]
fn checking_by_groups_finds_a_contradiction_exactly_if_the_full_product_has_one() {
    let templates = ["AG [X] AF <Y> true", "AG [X] AG [Y] false", "AG [X] <Y> true", "AF <X> true", "AG [X] false"];
    let mut contradictory_count = 0;
    for seed in get_seeds(200) {
        let mut random = Rng::with_seed(seed);
        let mut text = "action a, b, c, d, e\n".to_owned();
        for index in 0..3 {
            let [first, second] = [(); 2].map(|()| random.choice(["a", "b", "c", "d", "e"]).unwrap());
            text += &format!(
                "safety s{index} = {}\n",
                random.choice(templates).unwrap().replace('X', first).replace('Y', second)
            );
        }
        let safety = Spec::parse("random", &text).unwrap().safety;
        let expected = synthesize_system(&safety, 10_000).unwrap().contradiction.is_some();
        assert_eq!(find_contradictions(&safety, 10_000).iter().any(Result::is_ok), expected, "{text}");
        contradictory_count += usize::from(expected);
    }
    assert!(contradictory_count > 0);
}
