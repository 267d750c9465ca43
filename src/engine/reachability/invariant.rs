//! Translation of the reachability invariant to spec expressions, so that another solver can check it against the spec.

use super::config::MAX_EXPORTED_INVARIANT_TERMS;
use super::model::ReachabilityModel;
use crate::base::number::Number;
use crate::base::stack::ensure_stack;
use crate::engine::encode::SymbolicSpec;
use crate::engine::smtlib::{Formula, Invariant};
use crate::lang::spec::{Expression, Op, Relation, Value, VariableId};
use crate::smt::term::{CmpOp, Lit, Term};

impl ReachabilityModel {
    /// Returns `None` if the invariant exceeds `MAX_EXPORTED_INVARIANT_TERMS` or has a term that cannot be translated.
    pub fn export_invariant(&self, circuit: &SymbolicSpec<'_>) -> Option<Invariant> {
        let (spec, terms) = (circuit.spec, &circuit.terms);
        let states = || spec.list_state_variables();
        // An integer-sorted variable implies, without any term, that its state is a multiple of the step.
        let is_stepped = |state: &VariableId| {
            spec[*state].ty.get_domain().step.is_some() && terms.is_integer(terms.vars()[state.index()])
        };
        let stepped: Vec<VariableId> = states().map(|(state, ..)| state).filter(is_stepped).collect();
        let translate = |state_expressions| {
            InvariantTranslator { circuit, state_expressions, remaining_terms: MAX_EXPORTED_INVARIANT_TERMS }
                .translate_invariant(self.invariant, &stepped)
        };
        Some(Invariant {
            initial: translate(states().map(|(_, initial, _)| spec[initial].root.into()).collect())?,
            current: translate(
                states().map(|(state, ..)| Expression::Apply(Op::Variable(state), Vec::new())).collect(),
            )?,
            next: translate(states().map(|(_, _, next)| spec[next].root.into()).collect())?,
            stepped_states: stepped,
        })
    }
}

struct InvariantTranslator<'a> {
    circuit: &'a SymbolicSpec<'a>,
    /// The expression to substitute for each state variable.
    state_expressions: Vec<Expression>,
    remaining_terms: usize,
}

fn make_number(number: Number) -> Expression {
    Expression::from_literal(Value::Number(number))
}

fn make_comparison(left: Expression, relation: Relation, right: Expression) -> Formula {
    Formula::Holds(Expression::new_binary(Op::Compare(relation), left, right))
}

impl InvariantTranslator<'_> {
    fn translate_invariant(mut self, invariant: Lit, stepped: &[VariableId]) -> Option<Formula> {
        let mut conjuncts = vec![self.translate_lit(invariant)?];
        for state in stepped {
            let step = make_number(self.circuit.encodings[state.index()].unit.clone());
            let step_count = Expression::new_binary(Op::Divide, self.get_state_expression(state.index())?, step);
            conjuncts.push(make_comparison(
                step_count.clone(),
                Relation::Equal,
                Expression::Apply(Op::Floor, vec![step_count]),
            ));
        }
        Some(Formula::And(conjuncts))
    }

    fn get_state_expression(&self, variable: usize) -> Option<Expression> {
        self.state_expressions.get(variable.checked_sub(self.circuit.spec.get_inputs().len())?).cloned()
    }

    fn translate_lit(&mut self, lit: Lit) -> Option<Formula> {
        self.remaining_terms = self.remaining_terms.checked_sub(1)?;
        let SymbolicSpec { terms, encodings, .. } = self.circuit;
        let positive = match &terms[lit.get_term()] {
            Term::True => Formula::And(Vec::new()),
            Term::BoolVar(var) => Formula::Holds(self.get_state_expression(var.index())?),
            Term::And(..) => {
                let conjuncts = terms.list_conjuncts(Lit::from_term(lit.get_term()));
                Formula::And(
                    conjuncts
                        .into_iter()
                        .map(|conjunct| ensure_stack(|| self.translate_lit(conjunct)))
                        .collect::<Option<_>>()?,
                )
            }
            // An enum member is encoded as its index, as in an SMT-LIB script.
            Term::Compare(form, op, bound) => {
                let variable = terms[*form].as_var()?.index();
                let relation = match op {
                    CmpOp::Le => Relation::LessOrEqual,
                    CmpOp::Lt => Relation::Less,
                    CmpOp::Eq => Relation::Equal,
                };
                make_comparison(
                    self.get_state_expression(variable)?,
                    relation,
                    make_number(bound * &encodings[variable].unit),
                )
            }
            _ => return None,
        };
        Some(if lit == Lit::from_term(lit.get_term()) { positive } else { positive.into_negated() })
    }
}
