//! Recursive-descent parser for expressions, with one function per precedence level, lowest first.

use nom::Parser;
use nom::combinator::{cut, opt};
use nom::multi::{many0, separated_list1};
use nom::sequence::{preceded, separated_pair, terminated};

use super::ast::{Expr, ExprKind, Operator, Set};
use super::cursor::{
    Cursor, ParseResult, match_any_token, match_closing_bracket, match_token, parse_name, parse_nested,
};
use super::diagnostics::build_ambiguous_comma_error;
use super::lexer::TokenKind;
use crate::base::source::Diagnostic;
use crate::lang::operator::Precedence;

const RELATIONAL_OPERATORS: &[&str] = &["<", "<=", "==", "=", "!=", ">=", ">"];
/// The keywords, other than operators, that may follow a complete operand.
const POSTFIX_KEYWORDS: &[&str] = &["end", "within", "step", "nominal", "unit", "to"];

type ExprParser = for<'a> fn(Cursor<'a>) -> ParseResult<'a, Expr<'a>>;

fn finish_expression<'a>(start: Cursor<'a>, rest: Cursor<'a>, kind: ExprKind<'a>) -> ParseResult<'a, Expr<'a>> {
    Ok((rest, Expr { kind, span: start.get_span_to(rest) }))
}

/// Parses zero or more pairs of an operator in `operators` and its right operand.
fn parse_operator_tail<'a>(
    input: Cursor<'a>,
    operators: &'static [&str],
    parse_operand: ExprParser,
) -> ParseResult<'a, Vec<(Operator, Expr<'a>)>> {
    // Fast path: most operands have no operator after them, and `many0` always allocates.
    if !input.get_token().has_any_spelling(operators) {
        return Ok((input, Vec::new()));
    }
    let (rest, mut tail) = many0((match_any_token(operators), parse_operand)).parse(input)?;
    tail.shrink_to_fit();
    Ok((rest, tail))
}

pub fn parse_expression(input: Cursor<'_>) -> ParseResult<'_, Expr<'_>> {
    parse_nested(input, |input| {
        let (rest, first) = parse_disjunction(input)?;
        match parse_operator_tail(rest, Precedence::Implies.list_spellings(), parse_disjunction)? {
            (rest, tail) if tail.is_empty() => Ok((rest, first)),
            (rest, tail) => {
                let operands = std::iter::once(first).chain(tail.into_iter().map(|(_, operand)| operand));
                finish_expression(input, rest, ExprKind::Implies(operands.collect()))
            }
        }
    })
}

/// Parses left-associative operators of one precedence.
fn parse_operator_chain<'a>(
    input: Cursor<'a>,
    precedence: Precedence,
    parse_operand: ExprParser,
) -> ParseResult<'a, Expr<'a>> {
    let (rest, first) = parse_operand(input)?;
    match parse_operator_tail(rest, precedence.list_spellings(), parse_operand)? {
        (rest, tail) if tail.is_empty() => Ok((rest, first)),
        (rest, tail) => finish_expression(input, rest, ExprKind::Chain(Box::new(first), tail)),
    }
}

fn parse_disjunction(input: Cursor<'_>) -> ParseResult<'_, Expr<'_>> {
    parse_operator_chain(input, Precedence::Or, |input| {
        parse_operator_chain(input, Precedence::Xor, |input| {
            parse_operator_chain(input, Precedence::And, parse_negation)
        })
    })
}

fn parse_negation(input: Cursor<'_>) -> ParseResult<'_, Expr<'_>> {
    match opt(preceded(match_token("not"), |input| parse_nested(input, parse_negation))).parse(input)? {
        (rest, Some(operand)) => finish_expression(input, rest, ExprKind::Not(Box::new(operand))),
        _ => parse_comparison(input),
    }
}

fn parse_comparison(input: Cursor<'_>) -> ParseResult<'_, Expr<'_>> {
    let (rest, first) = parse_sum(input)?;
    let (rest, expr) = match opt((terminated(opt(match_token("not")), match_token("in")), parse_set)).parse(rest)? {
        (rest, Some((negated, set))) => {
            let (rest, membership) = finish_expression(input, rest, ExprKind::In(Box::new(first), Box::new(set)))?;
            if negated.is_some() {
                finish_expression(input, rest, ExprKind::Not(Box::new(membership)))?
            } else {
                (rest, membership)
            }
        }
        _ => match parse_operator_tail(rest, RELATIONAL_OPERATORS, parse_sum)? {
            (rest, tail) if tail.is_empty() => return Ok((rest, first)),
            (rest, tail) => finish_expression(input, rest, ExprKind::Comparison(Box::new(first), tail))?,
        },
    };
    if rest.get_token().has_spelling("in") || rest.get_token().has_any_spelling(RELATIONAL_OPERATORS) {
        let error = Diagnostic::new_error("`in` cannot be chained with another comparison", rest.get_token().span);
        return rest.fail_with_diagnostic(error.with_help("join them with `and`, or add parentheses"));
    }
    Ok((rest, expr))
}

/// Parses a comma-separated list with an optional trailing comma, up to the bracket that closes `opening`.
pub fn parse_list<'a, T>(
    opening: Cursor<'a>,
    parse_item: impl Fn(Cursor<'a>) -> ParseResult<'a, T>,
    closing_brackets: &'static [&'static str],
) -> ParseResult<'a, Vec<T>> {
    let comma = terminated(match_token(","), nom::combinator::not(match_any_token(closing_brackets)));
    let parse_item_with_end = |input| parse_item(input).map(|(rest, item)| (rest, (item, rest)));
    let (rest, items) = terminated(
        separated_list1(comma, cut(parse_item_with_end)),
        (opt(match_token(",")), match_closing_bracket(opening, closing_brackets)),
    )
    .parse(opening.skip_tokens(1))?;
    let (items, ends): (Vec<T>, Vec<Cursor<'a>>) = items.into_iter().unzip();
    match find_decimal_comma(&ends[..ends.len() - 1]) {
        Some(comma) => comma.fail_with_diagnostic(build_ambiguous_comma_error(comma)),
        None => Ok((rest, items)),
    }
}

/// Returns a possible decimal comma: one without a following space in a list where another has one, as in `max(w,
/// 0,5)`. Consecutive commas between digits, as in `1,2,3`, are separators.
fn find_decimal_comma<'a>(commas: &[Cursor<'a>]) -> Option<Cursor<'a>> {
    let is_spaced = |comma: &Cursor<'a>| {
        comma.get_token().span.end < comma.skip_tokens(1).get_token().span.start
            && !comma.skip_tokens(1).is_at_line_start()
    };
    commas.iter().find(|comma| is_spaced(comma))?;
    let mut runs = commas.chunk_by(|comma, next| {
        comma.is_at_comma_between_digits()
            && next.is_at_comma_between_digits()
            && comma.get_index() + 2 == next.get_index()
    });
    runs.find(|run| run.len() == 1 && run[0].is_at_comma_between_digits()).map(|run| run[0])
}

/// Parses the range or set after `in`.
pub fn parse_set(input: Cursor<'_>) -> ParseResult<'_, Set<'_>> {
    let parse_element = |input| parse_nested(input, parse_sum);
    if input.get_token().has_spelling("{") {
        return parse_list(input, parse_element, &["}"]).map(|(rest, members)| (rest, Set::Listed(members)));
    }
    let Ok((rest, opening)) = match_any_token(&["[", "("])(input) else {
        return input.fail_expecting("a range such as `[1..5]` or a set such as `{1, 5}`");
    };
    let parse_bound = |input| match match_any_token(&["..", "]", ")"])(input) {
        Ok(_) => Ok((input, None)),
        Err(_) => parse_element.map(Some).parse(input),
    };
    let (rest, low) = parse_bound(rest)?;
    if low.is_some()
        && rest.get_token().has_spelling(",")
        && !(rest.is_at_comma_between_digits() && rest.skip_tokens(2).get_token().has_spelling(".."))
    {
        return reject_bracketed_list(input);
    }
    let (rest, (high, bracket)) =
        preceded(cut(match_token("..")), (parse_bound, match_closing_bracket(input, &["]", ")"]))).parse(rest)?;
    Ok((rest, Set::Range { low: low.map(|low| (low, opening == "[")), high: high.map(|high| (high, bracket == "]")) }))
}

/// Rejects `[1, 5]`, which is ambiguous between a range and a set.
fn reject_bracketed_list(input: Cursor<'_>) -> ParseResult<'_, Set<'_>> {
    let (rest, items) = parse_list(input, |input| parse_nested(input, parse_sum), &["]", ")"])?;
    let items: Vec<&str> = items.iter().map(|item| &input.tokens.text[item.span.to_range()]).collect();
    let (set, span) = (format!("`{{{}}}`", items.join(", ")), input.get_span_to(rest));
    input.fail_with_diagnostic(match items[..] {
        [low, high] => Diagnostic::new_error("this could be a range or a set", span).with_help(format!(
            "write `{}{low}..{high}{}` for the range, or {set} for the two values",
            input.get_token().text,
            rest.get_previous_token().text
        )),
        _ => Diagnostic::new_error("a set requires braces", span).with_help(format!("write {set}")),
    })
}

pub fn parse_sum(input: Cursor<'_>) -> ParseResult<'_, Expr<'_>> {
    parse_operator_chain(input, Precedence::Sum, |input| parse_operator_chain(input, Precedence::Product, parse_atom))
}

fn parse_atom(input: Cursor<'_>) -> ParseResult<'_, Expr<'_>> {
    let (token, rest) = (input.get_token(), input.skip_tokens(1));
    match (token.kind, token.text) {
        (TokenKind::Word, _) => parse_reference_or_call(input),
        (TokenKind::Number, digits) => match digits.parse() {
            Ok(number) => finish_expression(input, rest, ExprKind::Number(number)),
            Err(error) => input.fail_with_diagnostic(Diagnostic::new_error(error.to_string(), token.span)),
        },
        (TokenKind::Text, text) => finish_expression(input, rest, ExprKind::Text(text)),
        (TokenKind::Reserved, "true" | "false") => finish_expression(input, rest, ExprKind::Bool(token.text == "true")),
        (TokenKind::Reserved, "(") => terminated(parse_expression, match_closing_bracket(input, &[")"])).parse(rest),
        (TokenKind::Reserved, "-") => {
            let (rest, operand) = parse_nested(rest, parse_atom)?;
            finish_expression(input, rest, ExprKind::Negate(Box::new(operand)))
        }
        (TokenKind::Reserved, "if") => parse_conditional(input),
        (TokenKind::Reserved, "cases") => parse_cases(input),
        (TokenKind::Reserved, "not")
            if rest.get_token().kind == TokenKind::Word && !rest.is_at_statement()
                || rest.get_token().has_spelling("(") =>
        {
            let error = Diagnostic::new_error("`not` has lower precedence than the preceding operator", token.span);
            input.fail_with_diagnostic(error.with_help("put it in parentheses, as in `a == (not b)`"))
        }
        _ => input.fail_expecting("an expression"),
    }
}

fn parse_reference_or_call(input: Cursor<'_>) -> ParseResult<'_, Expr<'_>> {
    let (rest, word) = parse_name(input)?;
    if word.text == "next" && rest.get_token().kind == TokenKind::Word && !rest.is_at_statement() {
        let is_name = input.is_at_declared_name()
            || rest.get_token().has_any_spelling(POSTFIX_KEYWORDS)
            || rest.get_token().has_any_spelling(Precedence::Product.list_spellings());
        if !is_name || input.tokens.state_names.contains(rest.get_token().text) {
            let (rest, state) = parse_name(rest)?;
            return finish_expression(input, rest, ExprKind::Next(state));
        }
    }
    if input.is_at_line_start() && !input.is_at_declared_name() && input.is_at_statement() {
        return input.fail_expecting("an expression");
    }
    if rest.get_token().has_spelling("(") {
        let (rest, arguments) = parse_list(rest, parse_expression, &[")"])?;
        return finish_expression(input, rest, ExprKind::Call(word, arguments));
    }
    finish_expression(input, rest, ExprKind::Name(word.text))
}

fn parse_branch(input: Cursor<'_>) -> ParseResult<'_, (Expr<'_>, Expr<'_>)> {
    separated_pair(parse_expression, cut(match_token("then")), parse_expression).parse(input)
}

fn parse_conditional(input: Cursor<'_>) -> ParseResult<'_, Expr<'_>> {
    let parse_arm = preceded(match_token("if"), terminated(parse_branch, cut(match_token("else"))));
    let (rest, branches) = many0(parse_arm).parse(input)?;
    let (rest, otherwise) = parse_expression(rest)?;
    finish_expression(
        input,
        rest,
        ExprKind::Conditional { is_cases: false, branches, otherwise: Some(Box::new(otherwise)) },
    )
}

fn parse_cases(input: Cursor<'_>) -> ParseResult<'_, Expr<'_>> {
    cut(match_token("when")).parse(input.skip_tokens(1))?;
    let (rest, branches) = many0(preceded(match_token("when"), parse_branch)).parse(input.skip_tokens(1))?;
    let (rest, otherwise) =
        terminated(opt(preceded(match_token("else"), parse_expression)), match_closing_bracket(input, &["end"]))
            .parse(rest)?;
    finish_expression(
        input,
        rest,
        ExprKind::Conditional { is_cases: true, branches, otherwise: otherwise.map(Box::new) },
    )
}
