//! Statement parser with panic-mode error recovery.

use nom::combinator::{cut, opt};
use nom::multi::separated_list1;
use nom::sequence::{preceded, terminated};
use nom::{Finish, Parser};

use super::ast::{
    Declaration, DefinitionKeyword, Document, Expr, Group, Header, Member, Name, Statement, TypeName, TypeSyntax,
    VariableKind,
};
use super::cursor::{
    Cursor, EXPECTED_STATEMENT, ParseResult, SyntaxError, match_any_token, match_token, match_token_kind, parse_name,
    parse_string,
};
use super::expression::{parse_expression, parse_list, parse_set, parse_sum};
use super::formula::parse_formula;
use super::lexer::{DECLARATION_KEYWORDS, TokenKind, Tokens};
use crate::base::source::{Diagnostic, MAX_ERRORS};

impl<'a> Tokens<'a> {
    /// Parses all statements, and records one error for each statement that fails to parse.
    pub fn parse_document(&'a self) -> Document<'a> {
        let (mut document, mut input) = (Document::default(), Cursor::new(self));
        while input.get_token().kind != TokenKind::End {
            input = match parse_complete_statement(input).finish() {
                Ok((rest, statement)) => {
                    document.statements.push((statement, input.get_span_to(rest)));
                    rest
                }
                Err(error) => recover_from_error(input, error, &mut document),
            };
        }
        document
    }

    /// Parses the entire text as one expression.
    pub fn parse_standalone_expression(&'a self) -> Result<Expr<'a>, Diagnostic> {
        let end = match_token_kind(TokenKind::End, "an operator or the end of the input");
        terminated(parse_expression, end)
            .parse(Cursor::new(self))
            .finish()
            .map(|(_, expr)| expr)
            .map_err(SyntaxError::into_diagnostic)
    }
}

/// Records `error` in `document`, and skips to the start of the next statement.
fn recover_from_error<'a>(start: Cursor<'a>, error: SyntaxError<'a>, document: &mut Document<'a>) -> Cursor<'a> {
    let error_index = error.get_cursor().get_index();
    let is_resume_point = |cursor: Cursor<'a>| {
        let starts_with_keyword = cursor.is_at_line_start()
            && cursor.get_token().has_any_spelling(&DECLARATION_KEYWORDS)
            && !cursor.is_at_declared_name();
        cursor.get_token().kind == TokenKind::End
            || cursor.get_index() >= error_index && (cursor.is_at_statement() || starts_with_keyword)
    };
    if document.errors.len() <= MAX_ERRORS {
        document.errors.push(error.into_diagnostic());
    }
    let mut cursor = start;
    loop {
        document.unparsed_tokens.push(cursor.get_token().text);
        cursor = cursor.skip_tokens(1);
        if is_resume_point(cursor) {
            return cursor;
        }
    }
}

/// Parses a statement, and rejects it if an unexpected token follows, since it may then be incomplete.
fn parse_complete_statement(input: Cursor<'_>) -> ParseResult<'_, Statement<'_>> {
    let (rest, statement) = parse_statement(input)?;
    let starts_statement =
        rest.get_token().kind == TokenKind::Word && (rest.is_at_line_start() || find_statement_parser(rest).is_some());
    if starts_statement || rest.get_token().kind == TokenKind::End || rest.is_at_constraint() {
        return Ok((rest, statement));
    }
    rest.fail_expecting(EXPECTED_STATEMENT)
}

type StatementParser = for<'a> fn(Cursor<'a>) -> ParseResult<'a, Statement<'a>>;

/// Returns the parser for the rest of the statement whose keyword is at `input`.
fn find_statement_parser(input: Cursor<'_>) -> Option<StatementParser> {
    Some(match input.get_token().text {
        _ if input.get_token().kind != TokenKind::Word || input.is_at_constraint() => return None,
        "title" => |input| parse_string.map(Statement::Title).parse(input),
        "arithmetic" => |input| cut(parse_name).map(Statement::Arithmetic).parse(input),
        "input" => |input| parse_variables(input, VariableKind::Input),
        "state" => |input| parse_variables(input, VariableKind::State),
        "observed" => |input| parse_variables(input, VariableKind::Observed),
        "const" => |input| parse_definition(input, DefinitionKeyword::Const),
        "cause" => |input| parse_definition(input, DefinitionKeyword::Cause),
        "let" => |input| parse_definition(input, DefinitionKeyword::Let),
        "effect" => |input| parse_definition(input, DefinitionKeyword::Effect),
        "output" => |input| parse_definition(input, DefinitionKeyword::Output),
        "next" => |input| parse_definition(input, DefinitionKeyword::Next),
        "plausible" => |input| parse_definition(input, DefinitionKeyword::Plausible),
        "action" => |input| separated_list1(match_token(","), cut(parse_header)).map(Statement::Actions).parse(input),
        "safety" => |input| {
            (parse_header, match_token("="), parse_formula)
                .map(|(header, (), formula)| Statement::Safety(header, formula))
                .parse(input)
        },
        "map" => parse_map_rule,
        "assume" => parse_assumption,
        "exclusive" => |input| parse_group_constraint(input, Group::Exclusive),
        "inclusive" => |input| parse_group_constraint(input, Group::Inclusive),
        "exactly_one" => |input| parse_group_constraint(input, Group::ExactlyOne),
        _ => return None,
    })
}

fn parse_statement(input: Cursor<'_>) -> ParseResult<'_, Statement<'_>> {
    if let Some(parser) = find_statement_parser(input) {
        return parser(input.skip_tokens(1));
    }
    match opt((parse_name, match_any_token(&["requires", "masks"]), cut(parse_name))).parse(input)? {
        (rest, Some((left, "requires", right))) => Ok((rest, Statement::Requires(left, right))),
        (rest, Some((left, _, right))) => Ok((rest, Statement::Masks(left, right))),
        _ => input.fail_expecting(EXPECTED_STATEMENT),
    }
}

fn parse_label<'a>(input: Cursor<'a>, name: Name<'a>) -> ParseResult<'a, Header<'a>> {
    let (rest, (description, id_list)) =
        (opt(parse_string), opt(match_token_kind(TokenKind::Requirements, "requirement IDs"))).parse(input)?;
    let requirements =
        id_list.iter().flat_map(|id_list| id_list.text.split(',')).map(str::trim).filter(|id| !id.is_empty());
    Ok((rest, Header { name, description, requirements: requirements.collect() }))
}

pub fn parse_header(input: Cursor<'_>) -> ParseResult<'_, Header<'_>> {
    let (rest, name) = parse_name(input)?;
    parse_label(rest, name)
}

fn parse_variables(input: Cursor<'_>, kind: VariableKind) -> ParseResult<'_, Statement<'_>> {
    let (rest, headers) = separated_list1(match_token(","), cut(parse_header)).parse(input)?;
    let (rest, ty) = match rest.get_token().has_spelling(":") {
        true => parse_type(rest.skip_tokens(1))?,
        false => return rest.fail_expecting("`:` and a type"),
    };
    let (rest, initial) = match kind {
        VariableKind::State if !rest.get_token().has_spelling("=") => {
            return rest.fail_expecting("`=` and the initial value");
        }
        VariableKind::State => parse_expression.map(Some).parse(rest.skip_tokens(1))?,
        _ => (rest, None),
    };
    Ok((rest, Statement::Variables { kind, headers, ty, initial }))
}

fn parse_definition(input: Cursor<'_>, keyword: DefinitionKeyword) -> ParseResult<'_, Statement<'_>> {
    let annotation = opt(preceded(match_token(":"), cut(parse_type)));
    let (rest, (header, ty, body, tolerance)) = (
        parse_header,
        annotation,
        preceded(match_token("="), parse_expression),
        opt(preceded(match_token("within"), parse_sum)),
    )
        .parse(input)?;
    Ok((rest, Statement::Definition(Declaration { keyword, header, ty, body, tolerance })))
}

fn parse_assumption(input: Cursor<'_>) -> ParseResult<'_, Statement<'_>> {
    let name = Name { text: "assume", span: input.get_previous_token().span };
    let (rest, header) = parse_label(input, name)?;
    let (rest, header) = match rest.get_token() {
        colon if colon.has_spelling(":") => (rest.skip_tokens(1), header),
        // The string in `assume "Rome" != city` is an enum member, not a description.
        operator if rest.get_index() == input.get_index() || operator.has_any_spelling(&["==", "=", "!=", "in"]) => {
            (input, Header { name, description: None, requirements: Vec::new() })
        }
        _ => return rest.fail_expecting("`:`"),
    };
    let (rest, condition) = parse_expression(rest)?;
    Ok((rest, Statement::Assume(header, condition)))
}

fn parse_map_rule(input: Cursor<'_>) -> ParseResult<'_, Statement<'_>> {
    let parse_actions = |input| separated_list1(match_token(","), cut(parse_name)).parse(input);
    if let Ok((rest, _)) = (match_token("others"), match_token("to")).parse(input) {
        return parse_actions.map(|then| Statement::Map { condition: None, then, otherwise: Vec::new() }).parse(rest);
    }
    let (rest, (condition, then, otherwise)) = (
        parse_expression,
        preceded(match_token("to"), parse_actions),
        opt(preceded(match_token("else"), parse_actions)),
    )
        .parse(input)?;
    Ok((rest, Statement::Map { condition: Some(condition), then, otherwise: otherwise.unwrap_or_default() }))
}

fn parse_group_constraint(input: Cursor<'_>, group: Group) -> ParseResult<'_, Statement<'_>> {
    separated_list1(match_token(","), parse_expression).map(|operands| Statement::Group(group, operands)).parse(input)
}

fn parse_type(input: Cursor<'_>) -> ParseResult<'_, Box<TypeSyntax<'_>>> {
    let (rest, name) = parse_type_name(input)?;
    let (mut rest, within) = opt(preceded(match_token("in"), |cursor| {
        parse_set(cursor).map(|(rest, set)| (rest, (set, cursor.get_span_to(rest))))
    }))
    .parse(rest)?;
    let mut ty = Box::new(TypeSyntax { domain: within, ..TypeSyntax::from_name(name, input.get_token().span) });
    while let Ok((after, option)) = match_any_token(&["step", "nominal", "unit", "in"])(rest) {
        let (after, is_duplicate) = match option {
            "step" => parse_sum.map(|step| ty.step.replace(step).is_some()).parse(after)?,
            "nominal" => parse_sum.map(|nominal| ty.nominal.replace(nominal).is_some()).parse(after)?,
            "unit" => parse_string.map(|unit| ty.unit.replace(unit).is_some()).parse(after)?,
            _ => {
                let error =
                    Diagnostic::new_error("a type has one range, directly after its name", rest.get_token().span);
                return rest.fail_with_diagnostic(error.with_help("write it as in `real in [0..1] step 0.1`"));
            }
        };
        if is_duplicate {
            return rest.fail_with_diagnostic(Diagnostic::new_error(
                format!("`{option}` is specified twice"),
                rest.get_span_to(after),
            ));
        }
        rest = after;
    }
    ty.span = input.get_span_to(rest);
    Ok((rest, ty))
}

fn parse_type_name(input: Cursor<'_>) -> ParseResult<'_, TypeName<'_>> {
    let (token, rest) = (input.get_token(), input.skip_tokens(1));
    match (token.kind, token.text) {
        (TokenKind::Word, "bool") => Ok((rest, TypeName::Bool)),
        (TokenKind::Word, "int") => Ok((rest, TypeName::Int)),
        (TokenKind::Word, "real") => Ok((rest, TypeName::Real)),
        (TokenKind::Reserved, "{") => {
            parse_list(input, parse_member, &["}"]).map(|(rest, members)| (rest, TypeName::Enumeration(members)))
        }
        (TokenKind::Word, unknown_name) if !input.is_at_statement() => {
            let help = match unknown_name.to_lowercase().as_str() {
                "bool" | "boolean" => "did you mean `bool`?",
                "int" | "integer" | "long" | "nat" => "did you mean `int`?",
                "real" | "float" | "double" | "decimal" => "did you mean `real`?",
                _ => "the types are `bool`, `int`, `real` and enumerations such as `{off, on}`",
            };
            input.fail_with_diagnostic(
                Diagnostic::new_error(format!("unknown type `{unknown_name}`"), token.span).with_help(help),
            )
        }
        _ => input.fail_expecting("a type"),
    }
}

fn parse_member(input: Cursor<'_>) -> ParseResult<'_, Member<'_>> {
    let token = input.get_token();
    match token.kind {
        TokenKind::Word | TokenKind::Text => {
            let name = Name { text: token.text, span: token.span };
            Ok((input.skip_tokens(1), Member { name, is_quoted: token.kind == TokenKind::Text }))
        }
        TokenKind::Number => {
            let help = format!("for numbers write `int in {{{0}, …}}`, and for a label `\"{0}\"`", token.text);
            input.fail_with_diagnostic(
                Diagnostic::new_error("an enum member cannot be a number", token.span).with_help(help),
            )
        }
        _ => input.fail_expecting("an enum member"),
    }
}
