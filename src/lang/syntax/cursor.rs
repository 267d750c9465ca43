//! The token cursor that is nom's input type, and the primitive parsers.

use std::iter::{Copied, Enumerate};
use std::slice;

use nom::error::{ErrorKind, ParseError};
use nom::{Err, IResult, Needed, Parser};

use super::ast::Name;
use super::lexer::{DECLARATION_KEYWORDS, Token, TokenKind, Tokens};
use crate::base::source::{Diagnostic, Span};
use crate::base::stack::ensure_stack;

/// The maximum nesting depth of brackets, prefix operators and conditionals.
pub const MAX_NESTING: usize = 500;

/// The description of the expected input at a statement boundary.
pub const EXPECTED_STATEMENT: &str = "a statement";

/// The statement keywords that declare no name.
pub const NON_DECLARATION_KEYWORDS: [&str; 7] =
    ["title", "arithmetic", "assume", "exclusive", "inclusive", "exactly_one", "map"];

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub tokens: &'a Tokens<'a>,
    remaining: &'a [Token<'a>],
    depth: usize,
}

pub enum SyntaxError<'a> {
    Expected(Cursor<'a>, &'static str),
    /// The given keyword or punctuation was expected.
    MissingToken(Cursor<'a>, &'static str),
    Custom(Cursor<'a>, Box<Diagnostic>),
}

pub type ParseResult<'a, T> = IResult<Cursor<'a>, T, SyntaxError<'a>>;

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a Tokens<'a>) -> Cursor<'a> {
        Cursor { tokens, remaining: &tokens.list, depth: 0 }
    }

    #[inline]
    pub fn get_token(&self) -> &'a Token<'a> {
        &self.remaining[0]
    }

    /// Returns the cursor advanced by `count` tokens, stopping at the `End` token.
    #[inline]
    pub fn skip_tokens(self, count: usize) -> Cursor<'a> {
        Cursor { remaining: &self.remaining[count.min(self.remaining.len() - 1)..], ..self }
    }

    pub fn get_index(&self) -> usize {
        self.tokens.list.len() - self.remaining.len()
    }

    pub fn get_previous_token(&self) -> &'a Token<'a> {
        &self.tokens.list[self.get_index().saturating_sub(1)]
    }

    /// Returns the span from the current token to the last token before `end`.
    pub fn get_span_to(&self, end: Cursor<'a>) -> Span {
        self.get_token().span.merge_with(end.get_previous_token().span)
    }

    /// Returns the source text of the current token, without normalization.
    pub fn get_source_text(&self) -> &'a str {
        &self.tokens.text[self.get_token().span.to_range()]
    }

    pub fn is_at_line_start(&self) -> bool {
        let gap =
            self.tokens.text.get(self.get_previous_token().span.end as usize..self.get_token().span.start as usize);
        gap.is_none_or(|gap| gap.contains(['\n', '\r']))
    }

    /// Returns whether the current token is a comma between two integers without whitespace, as in `0,5`.
    pub fn is_at_comma_between_digits(&self) -> bool {
        let [before, comma, after] = [self.get_previous_token(), self.get_token(), self.skip_tokens(1).get_token()];
        let is_integer = |token: &Token<'_>| token.kind == TokenKind::Number && !token.text.contains('.');
        let are_adjacent = before.span.end == comma.span.start && comma.span.end == after.span.start;
        comma.has_spelling(",") && is_integer(before) && is_integer(after) && are_adjacent
    }

    pub fn is_at_declared_name(&self) -> bool {
        self.get_token().kind == TokenKind::Word && self.tokens.declared_names.contains(self.get_token().text)
    }

    /// Returns whether `a requires b` or `a masks b` starts at the cursor, even if `a` is named `step`, `mod` or
    /// `output`.
    pub fn is_at_constraint(&self) -> bool {
        self.skip_tokens(1).get_token().has_any_spelling(&["requires", "masks"])
            && self.is_at_declared_name()
            && self.skip_tokens(2).is_at_declared_name()
    }

    /// Returns whether a statement unambiguously starts at the cursor, regardless of the preceding tokens.
    pub fn is_at_statement(&self) -> bool {
        let has_declared_name = || {
            self.skip_tokens(1).get_token().kind == TokenKind::Word
                && self.skip_tokens(2).get_token().can_follow_declared_name()
        };
        self.get_token().has_any_spelling(&DECLARATION_KEYWORDS) && has_declared_name()
            || self.get_token().has_any_spelling(&NON_DECLARATION_KEYWORDS)
                && !self.is_at_declared_name()
                && self.is_at_line_start()
            || self.is_at_constraint()
    }

    pub fn fail_expecting<T>(self, description: &'static str) -> ParseResult<'a, T> {
        Err(Err::Failure(SyntaxError::Expected(self, description)))
    }

    pub fn fail_with_diagnostic<T>(self, diagnostic: Diagnostic) -> ParseResult<'a, T> {
        Err(Err::Failure(SyntaxError::Custom(self, Box::new(diagnostic))))
    }
}

/// Returns a parser for any one of `spellings`, which yields the normalized spelling.
pub fn match_any_token<'a>(
    spellings: &'static [&'static str],
) -> impl Fn(Cursor<'a>) -> ParseResult<'a, &'static str> + Copy {
    move |input| match spellings.iter().find(|spelling| input.get_token().has_spelling(spelling)) {
        Some(spelling) if !input.is_at_constraint() => Ok((input.skip_tokens(1), *spelling)),
        _ => Err(Err::Error(SyntaxError::MissingToken(input, spellings[0]))),
    }
}

/// Returns a parser for the keyword or punctuation `spelling`.
pub fn match_token<'a>(spelling: &'static str) -> impl Fn(Cursor<'a>) -> ParseResult<'a, ()> + Copy {
    move |input| match input.get_token().has_spelling(spelling) && !input.is_at_constraint() {
        true => Ok((input.skip_tokens(1), ())),
        false => Err(Err::Error(SyntaxError::MissingToken(input, spelling))),
    }
}

/// Returns a parser for a token of `kind`. `description` names the token in the error message.
pub fn match_token_kind<'a>(
    kind: TokenKind,
    description: &'static str,
) -> impl Fn(Cursor<'a>) -> ParseResult<'a, Name<'a>> + Copy {
    move |input| match input.get_token() {
        token if token.kind == kind => Ok((input.skip_tokens(1), Name { text: token.text, span: token.span })),
        _ => Err(Err::Error(SyntaxError::Expected(input, description))),
    }
}

pub fn parse_name(input: Cursor<'_>) -> ParseResult<'_, Name<'_>> {
    match_token_kind(TokenKind::Word, "a name")(input)
}

pub fn parse_string(input: Cursor<'_>) -> ParseResult<'_, &str> {
    match_token_kind(TokenKind::Text, "a quoted string").map(|text| text.text).parse(input)
}

/// Returns a parser for one of the closing `brackets`. Its error also labels the bracket at `opening`.
pub fn match_closing_bracket<'a>(
    opening: Cursor<'a>,
    brackets: &'static [&'static str],
) -> impl Fn(Cursor<'a>) -> ParseResult<'a, &'static str> {
    move |input| {
        match_any_token(brackets)(input).or_else(|_| {
            let diagnostic = SyntaxError::MissingToken(input, brackets[0]).into_diagnostic();
            match input.get_token().kind {
                TokenKind::Invalid(_) => input.fail_with_diagnostic(diagnostic),
                _ => input.fail_with_diagnostic(diagnostic.with_label(opening.get_token().span, "opened here")),
            }
        })
    }
}

/// Runs `parser` one nesting level deeper, and fails above `MAX_NESTING`.
pub fn parse_nested<'a, T>(
    input: Cursor<'a>,
    parser: impl FnOnce(Cursor<'a>) -> ParseResult<'a, T>,
) -> ParseResult<'a, T> {
    if input.depth > MAX_NESTING {
        let error =
            Diagnostic::new_error(format!("nested more than {MAX_NESTING} levels deep"), input.get_token().span);
        return input.fail_with_diagnostic(error.with_help("name a subexpression with `let`"));
    }
    let (rest, parsed) = ensure_stack(|| parser(Cursor { depth: input.depth + 1, ..input }))?;
    Ok((Cursor { depth: input.depth, ..rest }, parsed))
}

impl<'a> ParseError<Cursor<'a>> for SyntaxError<'a> {
    fn from_error_kind(input: Cursor<'a>, _: ErrorKind) -> SyntaxError<'a> {
        SyntaxError::Expected(input, "a different token")
    }

    fn append(_: Cursor<'a>, _: ErrorKind, other: SyntaxError<'a>) -> SyntaxError<'a> {
        other
    }
}

impl<'a> nom::Input for Cursor<'a> {
    type Item = Token<'a>;
    type Iter = Copied<slice::Iter<'a, Token<'a>>>;
    type IterIndices = Enumerate<Self::Iter>;

    fn input_len(&self) -> usize {
        self.remaining.len()
    }

    fn take(&self, index: usize) -> Cursor<'a> {
        Cursor { remaining: &self.remaining[..index], ..*self }
    }

    fn take_from(&self, index: usize) -> Cursor<'a> {
        Cursor { remaining: &self.remaining[index..], ..*self }
    }

    fn take_split(&self, index: usize) -> (Cursor<'a>, Cursor<'a>) {
        (self.take_from(index), self.take(index))
    }

    fn position<P: Fn(Token<'a>) -> bool>(&self, predicate: P) -> Option<usize> {
        self.iter_elements().position(predicate)
    }

    fn iter_elements(&self) -> Self::Iter {
        self.remaining.iter().copied()
    }

    fn iter_indices(&self) -> Self::IterIndices {
        self.iter_elements().enumerate()
    }

    fn slice_index(&self, count: usize) -> Result<usize, Needed> {
        if count <= self.remaining.len() { Ok(count) } else { Err(Needed::new(count - self.remaining.len())) }
    }
}
