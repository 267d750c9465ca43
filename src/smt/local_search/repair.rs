//! Repair of violated watched constraints. A move and the repairs that it triggers form one transaction: all are
//! committed or all are undone. A committed move is not reconsidered.

use smallvec::SmallVec;

use super::LocalSearchSolver;
use super::comparison::{Comparison, get_decimal_places, list_neighbors};
use super::config::{MAX_BISECTIONS, MAX_DISJUNCTS, MAX_SHORT_SUM_LENGTH, PROBE_OFFSETS, TICKS_PER_PROBE};
use super::propagate::Reason;
use super::sum::flatten_long_sum;
use crate::base::number::Number;
use crate::base::stack::ensure_stack;
use crate::smt::term::{Lit, Term, TermStore, Var};

impl LocalSearchSolver {
    pub(super) fn repair_constraint(&mut self, terms: &TermStore, constraint: Lit) -> bool {
        self.is_within_limits()
            && ensure_stack(|| match &terms[constraint.get_term()] {
                Term::And(..) => self.repair_disjunction(terms, constraint),
                &Term::Xor(a, b) => {
                    let first =
                        self.model.evaluate_lit(terms, a) != self.random.as_mut().is_some_and(fastrand::Rng::bool);
                    [first, !first].into_iter().any(|truth| {
                        let (a, b) = (a.with_polarity(truth), b.with_polarity(truth != constraint.is_positive()));
                        self.try_move(terms, |local_search| {
                            local_search.assert_literal(terms, a) && local_search.assert_literal(terms, b)
                        })
                    })
                }
                &Term::Compare(form, op, ref bound) => {
                    self.repair_comparison(terms, Comparison { lit: constraint, form, op, bound })
                }
                _ => false,
            })
    }

    fn is_within_limits(&self) -> bool {
        self.remaining_backtracks > 0 && self.model.ticks < self.tick_limit
    }

    fn try_move(&mut self, terms: &TermStore, apply_move: impl FnOnce(&mut LocalSearchSolver) -> bool) -> bool {
        if !self.is_within_limits() {
            return false;
        }
        let (checkpoint, queue_start) = (self.get_checkpoint(), self.check_queue.len());
        self.has_decision = true;
        let is_consistent = apply_move(self) && self.clamp_to_domains(terms);
        let is_repaired = is_consistent && self.repair_queue(terms, queue_start);
        if !is_repaired {
            self.restore_state(checkpoint, queue_start);
            self.remaining_backtracks = self.remaining_backtracks.saturating_sub(u32::from(is_consistent));
        }
        is_repaired
    }

    fn repair_disjunction(&mut self, terms: &TermStore, constraint: Lit) -> bool {
        let (mut disjuncts, mut pending) = (SmallVec::<[Lit; 8]>::new(), SmallVec::<[Lit; 8]>::new());
        pending.push(constraint);
        while let Some(lit) = pending.pop() {
            match terms[lit.get_term()] {
                // This disjunct is asserted itself, so it is repaired separately.
                _ if lit != constraint && self.is_asserted[lit.to_index()] => return true,
                _ if self.is_asserted[(!lit).to_index()] => {}
                // Shared disjunctions can expand exponentially, so the flattening is bounded.
                Term::And(a, b) if !lit.is_positive() && disjuncts.len() + pending.len() < MAX_DISJUNCTS => {
                    pending.extend([!b, !a])
                }
                _ => disjuncts.push(lit),
            }
        }
        if let Some(random) = &mut self.random {
            random.shuffle(&mut disjuncts);
        }
        disjuncts
            .into_iter()
            .any(|disjunct| self.try_move(terms, |local_search| local_search.assert_literal(terms, disjunct)))
    }

    fn repair_comparison(&mut self, terms: &TermStore, comparison: Comparison<'_>) -> bool {
        if let Some(addends) = flatten_long_sum(terms, comparison.form) {
            let has_inputs = addends.iter().any(|(addend, _)| terms[*addend].as_var().is_some());
            return has_inputs.then_some(true).into_iter().chain([false]).any(|is_even_split| {
                self.try_move(terms, |local_search| {
                    local_search.adjust_addends(terms, comparison, &addends, is_even_split)
                        && local_search.enqueue_check(comparison)
                })
            });
        }
        let (mut vars, mut branches) = (SmallVec::<[Var; 4]>::new(), Vec::new());
        // If the `Ite` conditions contribute too many variables, omit those and flip the branches instead.
        for includes_conditions in [true, false] {
            (vars, branches) = Default::default();
            self.visit_reasons(terms, comparison.form, includes_conditions, |_, reason| match reason {
                Reason::Var(var) => vars.push(var),
                Reason::Branch(taken) => branches.push(taken),
            });
            if vars.len() <= MAX_SHORT_SUM_LENGTH {
                break;
            }
        }
        // The variable with the fewest watches is the cheapest to change.
        vars.sort_by_key(|var| self.watches.get_list(*var).len());
        if let Some(random) = &mut self.random {
            random.shuffle(&mut vars);
        }
        let is_linear = matches!(&terms[comparison.form], Term::Sum(sum) if sum.addends.iter().all(|(addend, _)| terms[*addend].as_var().is_some()));
        let initial_distance = self.compute_residual(terms, comparison).abs();
        let mut improvements = SmallVec::<[(Var, Number); 4]>::new();
        for var in vars {
            if !self.is_within_limits() {
                return false;
            }
            let Some((value, is_satisfied)) = self.find_best_value(terms, comparison, var, is_linear) else { continue };
            if !is_satisfied {
                improvements.push((var, value));
            } else if self.try_move(terms, |local_search| {
                local_search.try_pin_value(terms, var, &value) && local_search.enqueue_check(comparison)
            }) {
                return true;
            }
        }
        // Skip asserted conditions: they cannot be flipped, and retrying them would not terminate.
        branches.into_iter().any(|taken| {
            !self.is_asserted[taken.to_index()]
                && !self.is_asserted[(!taken).to_index()]
                && self.try_move(terms, |local_search| {
                    local_search.assert_literal(terms, !taken)
                        && local_search.clamp_to_domains(terms)
                        && (comparison.is_disequality()
                            || local_search.model.evaluate_lit(terms, comparison.lit)
                            || local_search.compute_residual(terms, comparison).abs() <= initial_distance)
                        && local_search.enqueue_check(comparison)
                })
        }) || improvements.iter().any(|(var, value)| {
            self.try_move(terms, |local_search| {
                local_search.try_pin_value(terms, *var, value) && local_search.enqueue_check(comparison)
            })
        })
    }

    fn enqueue_check(&mut self, comparison: Comparison<'_>) -> bool {
        self.check_queue.push(comparison.lit);
        true
    }

    pub(super) fn compute_residual(&mut self, terms: &TermStore, comparison: Comparison<'_>) -> Number {
        &self.model.evaluate_number(terms, comparison.form) - comparison.bound
    }

    /// Returns whether `comparison` would hold with `value` assigned to `var`, and the residual at that value.
    fn probe_value(
        &mut self,
        terms: &TermStore,
        comparison: Comparison<'_>,
        var: Var,
        value: &Number,
    ) -> (bool, Number) {
        self.model.ticks += TICKS_PER_PROBE;
        let previous = self.model.set_value(var, value.clone());
        let residual = self.compute_residual(terms, comparison);
        self.model.set_value(var, previous);
        (comparison.is_satisfied_at(&residual), residual)
    }

    /// Line search on `var`. Returns a value in its domain that satisfies `comparison` (`true`), or that only reduces
    /// the absolute residual (`false`).
    fn find_best_value(
        &mut self,
        terms: &TermStore,
        comparison: Comparison<'_>,
        var: Var,
        is_linear: bool,
    ) -> Option<(Number, bool)> {
        if self.var_states[var.index()].is_pinned {
            return None;
        }
        let (current, residual) = (self.model.get_value(var).clone(), self.compute_residual(terms, comparison));
        let places = get_decimal_places(terms, var);
        let spacing = Number::from_power_of_ten(-places);
        let slope =
            (&self.probe_value(terms, comparison, var, &(&current + &spacing)).1 - &residual).divide_by(&spacing);
        let root = residual.checked_div(&slope).map_or(current.clone(), |distance| &current - &distance);
        let mut targets = SmallVec::<[Number; 4]>::from_iter(list_neighbors(terms, var, root));
        if !is_linear {
            targets.extend(PROBE_OFFSETS.map(|offset| &current + &offset.into()));
        }
        let mut best: Option<(Number, Number)> = None;
        let mut previous = current.clone();
        for target in targets {
            let value = self.find_nearest_value(terms, var, &target)?;
            if value == current || value == std::mem::replace(&mut previous, value.clone()) {
                continue;
            }
            let (is_satisfied, new_residual) = self.probe_value(terms, comparison, var, &value);
            let has_sign_change =
                !is_linear && !comparison.is_disequality() && new_residual.is_negative() != residual.is_negative();
            if has_sign_change
                && let Some(solution) =
                    self.bisect_interval(terms, comparison, var, [current.clone(), value.clone()], places)
            {
                return Some((solution, true));
            }
            if is_satisfied {
                return Some((value, true));
            }
            if new_residual.abs() < best.as_ref().map_or(residual.abs(), |(_, best_distance)| best_distance.clone()) {
                best = Some((value, new_residual.abs()));
            }
        }
        best.map(|(value, _)| (value, false))
    }

    /// Bisects between `endpoints`, whose residuals have opposite signs, for a value that satisfies `comparison`.
    fn bisect_interval(
        &mut self,
        terms: &TermStore,
        comparison: Comparison<'_>,
        var: Var,
        mut endpoints: [Number; 2],
        places: i32,
    ) -> Option<Number> {
        let starts_below = self.probe_value(terms, comparison, var, &endpoints[0]).1.is_negative();
        for _ in 0..MAX_BISECTIONS {
            let middle = (&(&endpoints[0] + &endpoints[1]) * &Number::ratio(1, 2)).round(places);
            if endpoints.contains(&middle) {
                break;
            }
            let (is_satisfied, residual) = self.probe_value(terms, comparison, var, &middle);
            endpoints[usize::from(is_satisfied || !residual.is_zero() && residual.is_negative() != starts_below)] =
                middle;
        }
        let [_, solution] = endpoints;
        (self.is_in_domain(terms, var, &solution) && self.probe_value(terms, comparison, var, &solution).0)
            .then_some(solution)
    }
}
