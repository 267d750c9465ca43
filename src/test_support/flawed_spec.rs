//! Random specs with defects injected.

use fastrand::Rng;

use super::random_spec::generate_random_spec;
use crate::lang::spec::Spec;

/// Each pattern, with its replacement.
const MUTATIONS: [(&str, &str); 7] = [
    (" > ", " >= "),
    (" < ", " + 1 < "),
    (" mod ", " % "),
    (" rem ", " % "),
    ("(abs(", "(-("),
    (" = ", ": real in (-2..3] = "),
    (" = ", ": real in [-9..9] step 0.5 = "),
];

/// Applies random replacements to a random spec, skipping those that make it invalid.
pub fn generate_flawed_spec(seed: u64) -> Spec {
    let (mut text, mut random) = (generate_random_spec(seed), Rng::with_seed(seed));
    for (pattern, replacement) in MUTATIONS {
        let offsets: Vec<usize> = text.match_indices(pattern).map(|(offset, _)| offset).collect();
        for offset in offsets.into_iter().rev().filter(|_| random.u8(..3) == 0) {
            let mutated = format!("{}{replacement}{}", &text[..offset], &text[offset + pattern.len()..]);
            if Spec::parse("random.ceg", &mutated).is_ok() {
                text = mutated;
            }
        }
    }
    Spec::parse("random.ceg", &text).expect("the text was parsed before")
}
