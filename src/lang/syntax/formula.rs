//! Recursive-descent parser for ACTL formulae, lowest precedence first.

use nom::Parser;
use nom::combinator::{cut, opt};
use nom::multi::separated_list1;
use nom::sequence::{preceded, terminated};

use super::ast::{Actions, Operator, TemporalExpr, TemporalKind};
use super::cursor::{
    Cursor, ParseResult, match_any_token, match_closing_bracket, match_token, parse_name, parse_nested,
};
use super::lexer::TokenKind;
use crate::base::source::{Diagnostic, suggest_spelling};

const TEMPORAL_OPERATORS: &[&str] = &["AG", "EG", "AF", "EF", "AX", "EX"];

type FormulaParser = for<'a> fn(Cursor<'a>) -> ParseResult<'a, TemporalExpr<'a>>;

pub fn parse_formula(input: Cursor<'_>) -> ParseResult<'_, TemporalExpr<'_>> {
    let parse_disjunction: FormulaParser =
        |input| parse_connective(input, "or", |input| parse_connective(input, "and", parse_unary_formula));
    parse_nested(input, |input| parse_connective(input, "implies", parse_disjunction))
}

fn parse_connective<'a>(
    input: Cursor<'a>,
    operator: Operator,
    parse_operand: FormulaParser,
) -> ParseResult<'a, TemporalExpr<'a>> {
    let (rest, mut operands) = separated_list1(match_token(operator), parse_operand).parse(input)?;
    if operands.len() == 1 {
        return Ok((rest, operands.remove(0)));
    }
    Ok((rest, TemporalExpr { kind: TemporalKind::Connective(operator, operands), span: input.get_span_to(rest) }))
}

fn parse_unary_formula(input: Cursor<'_>) -> ParseResult<'_, TemporalExpr<'_>> {
    let operand = |input| parse_nested(input, parse_unary_formula).map(|(rest, operand)| (rest, Box::new(operand)));
    let first_tokens = &["true", "false", "(", "not", "[", "<", "AG", "EG", "AF", "EF", "AX", "EX", "A", "E"];
    let Ok((rest, first_token)) = match_any_token(first_tokens)(input) else { return fail_expecting_formula(input) };
    let make_step = |(actions, operand)| TemporalKind::Step(first_token, actions, operand);
    let (rest, kind) = match first_token {
        "true" | "false" => (rest, TemporalKind::Bool(first_token == "true")),
        "(" => return terminated(parse_formula, match_closing_bracket(input, &[")"])).parse(rest),
        "[" => (terminated(parse_action_union, match_closing_bracket(input, &["]"])), operand)
            .map(make_step)
            .parse(rest)?,
        "<" => (terminated(parse_action_union, match_closing_bracket(input, &[">"])), operand)
            .map(make_step)
            .parse(rest)?,
        "AX" | "EX" => (cut(parse_braced_actions), operand).map(make_step).parse(rest)?,
        "A" | "E" => {
            let until_body = (
                parse_formula,
                parse_braced_actions,
                preceded(match_token("U"), opt(parse_braced_actions)),
                parse_formula,
            );
            let (rest, (hold, via, last, goal)) =
                cut(terminated(preceded(match_token("["), until_body), match_closing_bracket(rest, &["]"])))
                    .parse(rest)?;
            let (is_universal, hold, goal) = (first_token == "A", Box::new(hold), Box::new(goal));
            (rest, TemporalKind::Until { is_universal, hold, via, last, goal })
        }
        _ => operand.map(|operand| TemporalKind::Unary(first_token, operand)).parse(rest)?,
    };
    Ok((rest, TemporalExpr { kind, span: input.get_span_to(rest) }))
}

fn fail_expecting_formula<'a, T>(input: Cursor<'a>) -> ParseResult<'a, T> {
    let word = input.get_token();
    if word.kind != TokenKind::Word || input.is_at_statement() {
        return input.fail_expecting("a formula");
    }
    let help = suggest_spelling(word.text, TEMPORAL_OPERATORS.iter().copied()).unwrap_or_else(|| {
        format!(
            "write an action in brackets: `<{0}> true` means that it occurs next, `[{0}] false` that it does not",
            word.text
        )
    });
    input.fail_with_diagnostic(
        Diagnostic::new_error(format!("expected a formula, found `{}`", word.text), word.span).with_help(help),
    )
}

fn parse_braced_actions(input: Cursor<'_>) -> ParseResult<'_, Actions<'_>> {
    preceded(match_token("{"), terminated(parse_action_union, match_closing_bracket(input, &["}"]))).parse(input)
}

fn parse_action_union(input: Cursor<'_>) -> ParseResult<'_, Actions<'_>> {
    let (rest, operands) = separated_list1(match_any_token(&["|", "or"]), parse_action_atom).parse(input)?;
    if rest.get_token().has_spelling(",") {
        return rest.fail_with_diagnostic(Diagnostic::new_error("actions are joined by `|`", rest.get_token().span));
    }
    Ok((rest, Actions::Union(operands)))
}

fn parse_action_atom(input: Cursor<'_>) -> ParseResult<'_, Actions<'_>> {
    match match_any_token(&["not", "(", "true", "false"])(input) {
        Ok((rest, "not")) => {
            parse_nested(rest, parse_action_atom).map(|(rest, inner)| (rest, Actions::Not(Box::new(inner))))
        }
        Ok((rest, "(")) => {
            terminated(|inner| parse_nested(inner, parse_action_union), match_closing_bracket(input, &[")"]))
                .parse(rest)
        }
        Ok((rest, literal)) => Ok((rest, Actions::Bool(literal == "true"))),
        Err(_) => parse_name.map(Actions::Named).parse(input).or_else(|_| input.fail_expecting("an action")),
    }
}
