//! The entry point of `borgen check`, which runs every check.

use std::num::NonZeroUsize;

use super::checker::Checker;
use super::outcome::Analysis;
use super::validation::{encode_with_reachability, run_analysis};
use super::{assumptions, dead_end, finding, safety, unused};
use crate::base::threads::run_in_thread_pool;
use crate::lang::spec::Spec;
use crate::smt::solver::ResourceLimits;

/// The options of [`check`]. The defaults are those of `borgen check`.
#[derive(Debug, Clone)]
pub struct Options {
    /// The thread count; one for each core by default. The findings do not depend on it.
    pub jobs: Option<NonZeroUsize>,
    /// The solver's resource limit, as a multiple of the default.
    pub budget: f64,
    /// The maximum sequence length in a reachability search, for a spec with state.
    pub steps: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options { jobs: None, budget: 1.0, steps: ResourceLimits::DEFAULT_MAX_STEPS }
    }
}

/// Runs every check on `spec`. The result is deterministic for a given `options.budget` and `options.steps`.
pub fn check(spec: &Spec, options: &Options) -> Analysis {
    run_in_thread_pool(options.jobs, || {
        let budget = ResourceLimits::new(options.budget).with_max_steps(options.steps);
        let (circuit, reachability) = encode_with_reachability(spec, &budget);
        let invariant = reachability.as_ref().map(|reachability| reachability.export_invariant(&circuit));
        let mut analysis =
            run_analysis(circuit, reachability.as_ref(), None, &budget, |circuit, constraints, fanout, analysis| {
                let mut checker = Checker::new(circuit, constraints, fanout, analysis);
                checker.find_ambiguities();
                checker.find_nonfatal_defects();
                checker.find_contradictory_plausible();
                checker.run_lints();
                assumptions::find_redundant_assumptions(circuit, constraints, fanout, analysis);
                dead_end::find_dead_end(circuit, constraints, analysis);
                analysis.findings.extend(unused::find_unused_names(spec));
            });
        let is_well_defined = !analysis.findings.iter().any(|finding| finding.kind.is_fatal());
        analysis.findings.extend(safety::check_requirements(spec, is_well_defined, &budget));
        finding::finalize_findings(spec, &mut analysis.findings);
        match invariant {
            Some(Some(invariant)) => {
                analysis.proof_obligations = invariant.build_inductive_obligations(analysis.proof_obligations)
            }
            Some(None) => analysis.unexported_count += analysis.proof_obligations.drain(..).count(),
            None => {}
        }
        analysis
    })
}
