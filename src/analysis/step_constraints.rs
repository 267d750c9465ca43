//! The constraints on the steps that queries range over, and their encoding as literals.

use crate::base::number::Number;
use crate::engine::encode::{
    Assumption, AssumptionOrigin, PartialValue, SymbolicSpec, SymbolicValue, encode_difference, encode_nodes,
    encode_operator,
};
use crate::engine::feasibility::{InputConstraints, NoValidInput};
use crate::engine::reachability::ReachabilityModel;
use crate::engine::smtlib::{Formula, ProofObligation, Scope};
use crate::lang::spec::{AssumptionKind, NodeId, Op, Relation, Role, Spec, Type, Value};
use crate::smt::solver::ResourceLimits;
use crate::smt::term::{Cone, Linear, Lit, TermStore, Var};

use super::finding::Kind;

/// A satisfiable set of assumptions about one step.
pub(super) struct StepConstraints<'m> {
    /// With state, this includes the reachability invariant.
    pub input_constraints: InputConstraints,
    /// With state: the reachability model, and the assumptions without the invariant or any `observed` variable.
    pub sequential: Option<(&'m ReachabilityModel, InputConstraints)>,
}

impl<'m> StepConstraints<'m> {
    /// Adds to `assumptions` that each `observed` variable is within its declared type.
    pub fn new(
        circuit: &mut SymbolicSpec<'_>,
        reachability: Option<&'m ReachabilityModel>,
        mut assumptions: Vec<Assumption>,
        budget: &ResourceLimits,
    ) -> Result<StepConstraints<'m>, NoValidInput> {
        let default_values = circuit.list_default_values();
        let is_observed = |var: &Var| circuit.spec.variables[var.index()].role == Role::Observed;
        let (terms, mut cone) = (&circuit.terms, Cone::default());
        let final_constraints = reachability.map(|_| {
            let step_assumptions = assumptions
                .iter()
                .filter(|assumption| !cone.list_support(terms, assumption.lit).iter().any(is_observed));
            InputConstraints::new(terms, step_assumptions.copied().collect(), &default_values, budget)
        });
        for (variable, encoding) in circuit.spec.variables.iter().zip(&circuit.encodings) {
            if variable.role == Role::Observed {
                let lit = encode_type_constraint(&mut circuit.terms, &variable.ty, &encoding.value);
                assumptions.push(Assumption { lit, origin: AssumptionOrigin::Type });
            }
        }
        let input_constraints = InputConstraints::new(&circuit.terms, assumptions, &default_values, budget)?;
        Ok(match reachability.zip(final_constraints.transpose()?) {
            Some(sequences) => StepConstraints {
                input_constraints: sequences.0.constrain_to_invariant(circuit, &input_constraints)?,
                sequential: Some(sequences),
            },
            None => StepConstraints { input_constraints, sequential: None },
        })
    }

    pub fn get_reachability(&self) -> Option<&'m ReachabilityModel> {
        self.sequential.as_ref().map(|(reachability, _)| *reachability)
    }
}

/// Returns the assumptions of a valid test step: every `assume` holds, and every result is defined.
pub(super) fn list_valid_assumptions(circuit: &SymbolicSpec<'_>) -> Vec<Assumption> {
    circuit.assumptions.clone()
}

/// Returns only the assumptions that come from declared types and ranges.
pub(super) fn list_type_assumptions(circuit: &SymbolicSpec<'_>) -> Vec<Assumption> {
    let (spec, mut assumptions) = (circuit.spec, list_valid_assumptions(circuit));
    assumptions.retain(|assumption| match assumption.origin {
        AssumptionOrigin::Assumption(index) => matches!(spec.assumptions[index].kind, AssumptionKind::Range(_)),
        origin => origin == AssumptionOrigin::Type,
    });
    assumptions
}

/// Returns the assumptions, each weakened to "not false". An assumption without a unique value does not exclude a step,
/// or it would hide its own gap, overlap or ambiguous `%`.
pub(super) fn list_relaxed_assumptions(circuit: &mut SymbolicSpec<'_>) -> Vec<Assumption> {
    let (spec, mut assumptions) = (circuit.spec, list_valid_assumptions(circuit));
    assumptions.retain(|assumption| !matches!(assumption.origin, AssumptionOrigin::Defined(_)));
    let is_assumed = spec.find_fanin_cone(spec.assumptions.iter().map(|assumption| assumption.root));
    let is_ambiguous =
        |node: NodeId| is_assumed[node.index()] && matches!(spec[node].op, Op::Percent | Op::Rule { .. });
    let interpretations = match spec.list_node_ids().any(is_ambiguous) {
        true => [Op::Mod, Op::Rem].map(|remainder| encode_interpretation(circuit, &is_assumed, &remainder)).to_vec(),
        false => Vec::new(),
    };
    for assumption in &mut assumptions {
        let AssumptionOrigin::Assumption(index) = assumption.origin else { continue };
        let root = spec.assumptions[index].root.index();
        assumption.lit = circuit.terms.make_or(assumption.lit, !circuit.node_values[root].defined);
        for value in interpretations
            .iter()
            .map(|node_values| &node_values[root])
            .filter(|value| **value != circuit.node_values[root])
        {
            let is_not_false = circuit.terms.make_or(!value.defined, value.value.as_lit());
            assumption.lit = circuit.terms.make_or(assumption.lit, is_not_false);
        }
    }
    assumptions
}

/// Returns the node values under one interpretation of the `is_assumed` nodes: `%` is `remainder`, and a `cases` with
/// conflicting rules is undefined.
fn encode_interpretation(circuit: &mut SymbolicSpec<'_>, is_assumed: &[bool], remainder: &Op) -> Vec<PartialValue> {
    let spec = circuit.spec;
    let variables: Vec<PartialValue> = circuit.encodings.iter().map(|encoding| encoding.get_partial_value()).collect();
    encode_nodes(&mut circuit.terms, spec, &variables, |terms, node, node_values| {
        let operand = |index: usize| &node_values[spec[node].operands[index].index()];
        match spec[node].op {
            _ if !is_assumed[node.index()] => None,
            Op::Percent => Some(encode_operator(terms, remainder, 2, operand)),
            Op::Rule { is_first: true } => {
                let mut cases_value = encode_operator(terms, &Op::If, 3, operand);
                for [condition, value] in
                    spec.list_case_rules(node).0.iter().map(|rule| rule.map(|node| &node_values[node.index()]))
                {
                    let differs = encode_difference(terms, &cases_value.value, &value.value, None);
                    let differs_or_undefined = terms.make_or(differs, !value.defined);
                    let is_conflict =
                        terms.make_conjunction([condition.defined, condition.value.as_lit(), differs_or_undefined]);
                    cases_value.defined = terms.make_and(cases_value.defined, !is_conflict);
                }
                Some(cases_value)
            }
            _ => None,
        }
    })
}

/// Returns the condition that `value` is within the members, bounds and step of `ty`.
pub(super) fn encode_type_constraint(terms: &mut TermStore, ty: &Type, value: &SymbolicValue) -> Lit {
    let SymbolicValue::Arith(amount) = value else { return Lit::TRUE };
    let choices: Vec<Value> = match ty {
        Type::Enum(_) => ty.get_members().iter().copied().map(Value::Member).collect(),
        _ => ty.get_domain().allowed_values.iter().cloned().map(Value::Number).collect(),
    };
    if !choices.is_empty() {
        let equalities: Vec<Lit> = choices
            .iter()
            .map(|choice| !encode_difference(terms, value, &SymbolicValue::from_value(choice), None))
            .collect();
        return terms.make_disjunction(equalities);
    }
    let mut conjuncts = Vec::new();
    for (bound, closed, open) in [
        (&ty.get_domain().low, Relation::GreaterOrEqual, Relation::Greater),
        (&ty.get_domain().high, Relation::LessOrEqual, Relation::Less),
    ] {
        if let Some(bound) = bound {
            let relation = if bound.is_inclusive { closed } else { open };
            conjuncts.push(terms.make_comparison(amount, relation, &Linear::from_constant(bound.value.clone())));
        }
    }
    if let Some(step) = ty.get_step() {
        let step_count = amount.scale_by(&Number::ONE.divide_by(&step));
        let floored_count = terms.make_floor(&step_count);
        conjuncts.push(terms.make_comparison(&step_count, Relation::Equal, &floored_count));
    }
    terms.make_conjunction(conjuncts)
}

/// Returns the proof obligation that no input is valid, if `error` is a contradiction.
pub(super) fn build_unsat_obligation(spec: &Spec, error: &NoValidInput) -> Option<ProofObligation> {
    let NoValidInput::Contradiction(conflict) = error else { return None };
    let to_formula = |origin: &AssumptionOrigin| match *origin {
        AssumptionOrigin::Assumption(index) => Some(Formula::from_node(spec.assumptions[index].root, true)),
        AssumptionOrigin::Defined(result) => Some(Formula::Defined(spec[result].root)),
        _ => None,
    };
    Some(ProofObligation {
        kind: Kind::NoLegalInput.name(),
        statement: "no input is legal".to_owned(),
        node: None,
        scope: Scope::Assuming(Vec::new()),
        formula: Formula::And(conflict.assumptions.iter().filter_map(to_formula).collect()),
    })
}

/// Returns the condition that each variable in `values`, given by its index, has the paired value.
pub(super) fn encode_assignment<'v>(
    circuit: &mut SymbolicSpec<'_>,
    values: impl Iterator<Item = (usize, &'v Value)>,
) -> Lit {
    values.fold(Lit::TRUE, |conjunction, (variable, value)| {
        let differs = encode_difference(
            &mut circuit.terms,
            &circuit.encodings[variable].value,
            &SymbolicValue::from_value(value),
            None,
        );
        circuit.terms.make_and(conjunction, !differs)
    })
}
