//! Arithmetic checks: division by zero, a `%` for which `mod` and `rem` differ, and values outside a declared type.

use super::checker::Checker;
use super::finding::Kind;
use super::query::{Query, format_node_name};
use crate::base::number::Number;
use crate::engine::encode::SymbolicValue;
use crate::engine::smtlib::Formula;
use crate::lang::spec::{DefinitionId, Expression, NodeId, Op, Relation, Value};
use crate::smt::term::Lit;

impl Checker<'_, '_> {
    pub fn find_divisions_by_zero(&mut self) {
        let spec = self.spec;
        let build_query = |node: NodeId| {
            let zero = Expression::from_literal(Value::Number(Number::ZERO));
            let is_zero =
                Formula::Holds(Expression::new_binary(Op::Compare(Relation::Equal), spec[node].operands[1], zero));
            Query::new(Kind::DivisionByZero, node, Formula::And(vec![Formula::Evaluated(node), is_zero]))
        };
        let may_be_zero = |node: NodeId| match &spec[spec.resolve_references(node)].op {
            Op::Literal(Value::Number(number)) => number.is_zero(),
            _ => true,
        };
        let divisions =
            self.iter_used_nodes().filter(|&node| spec[node].op.is_division() && may_be_zero(spec[node].operands[1]));
        for satisfied in self.filter_satisfiable(divisions.map(build_query).collect()) {
            let node = satisfied.query.node;
            let mut finding = self.build_witnessed_finding(
                satisfied,
                format!("`{}` can divide by zero", spec.format_truncated(&node.into())),
            );
            let divisor = spec[node].operands[1];
            finding.labels = vec![(spec[divisor].span, "this is 0".to_owned())];
            let divisor = spec.format_truncated(&divisor.into());
            self.report_finding(finding.with_help(format!(
                "no test has such an input; define the result for it, or add `assume {divisor} != 0`"
            )));
        }
    }

    pub fn find_ambiguous_remainders(&mut self) {
        let spec = self.spec;
        let build_remainder =
            |node: NodeId, op: Op| Expression::new_binary(op, spec[node].operands[0], spec[node].operands[1]);
        let node_values = &self.context.circuit.node_values;
        let partial_roots: Vec<NodeId> =
            spec.list_evaluated_roots().filter(|root| node_values[root.index()].defined != Lit::TRUE).collect();
        let build_difference = |node: NodeId| {
            let difference = Expression::new_binary(
                Op::Compare(Relation::NotEqual),
                build_remainder(node, Op::Mod),
                build_remainder(node, Op::Rem),
            );
            Formula::And(vec![Formula::Evaluated(node), Formula::Holds(difference)])
        };
        // The query requires a valid input, but the definedness conjuncts do not select the witness's variables.
        let build_query = |node: NodeId| {
            let conjuncts =
                [build_difference(node)].into_iter().chain(partial_roots.iter().copied().map(Formula::Defined));
            Query::new(Kind::AmbiguousRemainder, node, Formula::And(conjuncts.collect()))
        };
        let queries = self.iter_used_nodes().filter(|&node| spec[node].op == Op::Percent).map(build_query).collect();
        for mut satisfied in self.filter_satisfiable(queries) {
            let node = satisfied.query.node;
            satisfied.goal = self.encode_formula(&build_difference(node));
            let mut finding = self.build_witnessed_finding(
                satisfied,
                format!("`{}` has two meanings", spec.format_truncated(&node.into())),
            );
            let [floored, truncated] = [Op::Mod, Op::Rem].map(|op| build_remainder(node, op));
            if let Some(evaluation) = finding.witnesses.first().map(|witness| witness.evaluate_last_step(spec)) {
                let [floored_value, truncated_value] =
                    [&floored, &truncated].map(|remainder| spec.show(&evaluation.evaluate_expression(remainder)));
                finding.labels[0].1 = format!("{floored_value} in Python, but {truncated_value} in C");
            }
            let [floored, truncated] = [floored, truncated].map(|remainder| spec.format_truncated(&remainder));
            self.report_finding(finding.with_help(format!(
                "write `{floored}` to round down, as Python does, or `{truncated}` to round toward zero, as C does"
            )));
        }
    }

    pub fn find_values_out_of_type(&mut self) {
        let spec = self.spec;
        let mut queries = Vec::new();
        for definition in (0..spec.definitions.len()).map(DefinitionId::new) {
            let root = spec[definition].root;
            let is_numeric = matches!(self.context.circuit.node_values[root.index()].value, SymbolicValue::Arith(_));
            if is_numeric && self.fanout.is_used(root) && spec.get_declared_type(definition).is_some() {
                let conjuncts = vec![
                    Formula::Evaluated(root),
                    Formula::Defined(root),
                    Formula::InDeclaredType(definition).into_negated(),
                ];
                queries.push(Query::new(Kind::OutOfType, root, Formula::And(conjuncts)));
            }
        }
        for satisfied in self.filter_satisfiable(queries) {
            let root = satisfied.query.node;
            let mut finding = self.build_witnessed_finding(
                satisfied,
                format!("`{}` can leave its declared type", format_node_name(spec, root)),
            );
            if let Some(witness) = finding.witnesses.first() {
                finding.labels[0].1 = format!("can be {}", spec.show(&witness.evaluate_last_step(spec)[root]));
            }
            let declared_type = spec.find_enclosing_definition(root).and_then(|owner| spec.get_declared_type(owner));
            finding.labels.extend(declared_type.map(|ty| (ty.span, String::new())));
            self.report_finding(finding);
        }
    }
}
