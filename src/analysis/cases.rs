//! Completeness and disjointness checks of `cases` expressions (Heitmeyer, Jeffords and Labaw, 1996).

use super::checker::{Checker, SatisfiedQuery};
use super::config::{MAX_OVERLAPS, MAX_RULES_PER_QUERY};
use super::finding::{Finding, Kind};
use super::query::{Query, format_owner};
use super::query_result::QueryResult;
use crate::engine::smtlib::{Formula, Scope};
use crate::lang::spec::{Expression, NodeId, Op, Relation, Value};

/// Returns two conjuncts: the rule's `condition` is true, and its `value` differs from that of `reference`.
fn build_disagreement([condition, value]: [NodeId; 2], reference: NodeId) -> [Formula; 2] {
    let is_equal = Formula::Holds(Expression::new_binary(Op::Compare(Relation::Equal), value, reference));
    [Formula::from_node(condition, true), is_equal.into_negated()]
}

impl Checker<'_, '_> {
    fn list_cases_nodes(&self) -> Vec<NodeId> {
        self.iter_used_nodes().filter(|&node| self.spec[node].op == Op::Rule { is_first: true }).collect()
    }

    pub fn find_gaps(&mut self) {
        let spec = self.spec;
        let build_query = |cases: NodeId| {
            let (_, fallback) = spec.list_case_rules(cases);
            (spec[fallback].op == Op::Gap).then(|| Query::new(Kind::Gap, cases, Formula::Evaluated(fallback)))
        };
        for satisfied in self.filter_satisfiable(self.list_cases_nodes().into_iter().filter_map(build_query).collect())
        {
            let message = format!("no rule holds{}", format_owner(spec, satisfied.query.node));
            let finding = self.build_witnessed_finding(satisfied, message);
            self.report_finding(finding.with_help("add a rule or an `else`, or rule these inputs out with `assume`"));
        }
    }

    pub fn find_overlaps(&mut self) {
        for cases in self.list_cases_nodes() {
            let (rules, _) = self.spec.list_case_rules(cases);
            let (first_finding_index, mut remaining_count) = (self.analysis.findings.len(), MAX_OVERLAPS);
            for rule_index in self.find_overlapping_rules(cases, &rules) {
                if remaining_count > 0 {
                    self.report_conflicting_rules(cases, &rules[..rule_index], rules[rule_index], &mut remaining_count);
                }
            }
            match &mut self.analysis.findings[first_finding_index..] {
                [.., last_finding] if remaining_count == 0 => {
                    last_finding.message += "; the search for overlaps stopped at its limit"
                }
                [] if rules.len() > 1 => {
                    let conflicts = rules[1..].iter().map(|&rule| Formula::And(build_disagreement(rule, cases).into()));
                    let conjuncts =
                        vec![Formula::Evaluated(cases), Formula::Defined(cases), Formula::Or(conflicts.collect())];
                    let query = Query::new(Kind::Overlap, cases, Formula::And(conjuncts));
                    // With state, the queries above may have needed a reachability search, which a claim cannot
                    // express.
                    let goal = self.spec.has_state().then(|| self.encode_formula(&query.formula));
                    match goal.is_none_or(|goal| self.context.is_unsat_in_one_step(goal)) {
                        true => self.add_proof_obligation(&query, Scope::NotViolated),
                        false => self.analysis.unexported_count += 1,
                    }
                }
                _ => {}
            }
        }
    }

    /// Returns the indexes of the `rules` whose condition can be true together with an earlier one, whatever their
    /// values. Up to `MAX_RULES_PER_QUERY` rules, one query first checks the common case that there is none.
    fn find_overlapping_rules(&mut self, cases: NodeId, rules: &[[NodeId; 2]]) -> Vec<usize> {
        // A condition is not evaluated only if an earlier condition is true or undefined.
        let build_overlap_formula = |&[condition, _]: &[NodeId; 2]| {
            Formula::And(vec![
                Formula::Evaluated(cases),
                Formula::Evaluated(condition).into_negated(),
                Formula::from_node(condition, true),
            ])
        };
        let goals: Vec<_> = rules.iter().map(|rule| self.encode_formula(&build_overlap_formula(rule))).collect();
        let disjunction = self.context.circuit.terms.make_disjunction(goals.iter().copied());
        if rules.len() <= MAX_RULES_PER_QUERY && self.context.is_unreachable(disjunction) {
            return Vec::new();
        }
        let results = self.context.solve_goals(&goals, false).into_iter().enumerate();
        results.filter(|(_, result)| !matches!(result, QueryResult::Unsat(_))).map(|(index, _)| index).collect()
    }

    /// Reports the `earlier_rules` that conflict with `rule`, at most `remaining_count` of them. Each witness
    /// identifies one earlier rule, which the next query excludes.
    fn report_conflicting_rules(
        &mut self,
        cases: NodeId,
        earlier_rules: &[[NodeId; 2]],
        rule: [NodeId; 2],
        remaining_count: &mut usize,
    ) {
        let (spec, mut earlier_rules) = (self.spec, earlier_rules.to_vec());
        let build_conflict_formula = |candidates: &[[NodeId; 2]]| {
            let disjunction = Formula::Or(
                candidates
                    .iter()
                    .map(|&earlier_rule| Formula::And(build_disagreement(earlier_rule, rule[1]).into()))
                    .collect(),
            );
            Formula::And(vec![
                Formula::Evaluated(cases),
                Formula::Defined(cases),
                Formula::from_node(rule[0], true),
                disjunction,
            ])
        };
        while *remaining_count > 0 {
            let query = Query::new(Kind::Overlap, cases, build_conflict_formula(&earlier_rules));
            let goal = self.encode_formula(&query.formula);
            let witness = match self.context.solve_goal(goal, true) {
                QueryResult::Sat(witness) => witness,
                QueryResult::Unsat(_) => return,
                QueryResult::Undecided(reason) => {
                    *remaining_count -= 1;
                    let labels = vec![(spec[rule[0]].span, String::new())];
                    return self.report_finding(Finding { labels, ..query.to_undecided_finding(spec, reason) });
                }
            };
            *remaining_count -= 1;
            let message = format!("two rules{} give different values", format_owner(spec, cases));
            let evaluation = witness.as_ref().map(|witness| witness.evaluate_last_step(spec));
            let earlier_rule = evaluation.as_ref().and_then(|step| {
                let has_different_value =
                    |value: NodeId| step[value] != step[rule[1]] || step[value] == Value::Undefined;
                earlier_rules
                    .iter()
                    .position(|&[condition, value]| step[condition] == Value::Bool(true) && has_different_value(value))
            });
            let Some((step, earlier_rule)) = evaluation.zip(earlier_rule.map(|index| earlier_rules.remove(index)))
            else {
                let finding = self.build_witnessed_finding(SatisfiedQuery { query, goal, witness }, message);
                return self.report_finding(Finding { labels: vec![(spec[rule[0]].span, String::new())], ..finding });
            };
            let goal = self.encode_formula(&build_conflict_formula(&[earlier_rule]));
            let finding = self.build_witnessed_finding(SatisfiedQuery { query, goal, witness }, message);
            let build_label =
                |[condition, value]: [NodeId; 2]| (spec[condition].span, format!("gives {}", spec.show(&step[value])));
            let help = "rules have no order: make their conditions exclude each other, or use `if … else if`";
            self.report_finding(Finding {
                labels: vec![build_label(rule), build_label(earlier_rule)],
                ..finding.with_help(help)
            });
        }
    }
}
