//! The lexer. Invalid input becomes an error token that no grammar rule accepts, so the parser reports it in context.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while, take_while_m_n, take_while1};
use nom::character::complete::{anychar, char, digit1, one_of, satisfy};
use nom::combinator::{consumed, not, opt, recognize, value, verify};
use nom::multi::{many0_count, many1_count};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};
use rustc_hash::FxHashSet;

use crate::base::source::{FileId, Span};

/// Bounds memory use on a very large input, before the node limit applies.
pub const MAX_TOKENS: usize = 10_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a contextual keyword.
    Word,
    /// A reserved word or punctuation, with its spelling normalized.
    Reserved,
    Number,
    /// A string literal, without its quotes.
    Text,
    /// A list of requirement IDs such as `[SR-1, 4.2]`, without its brackets.
    Requirements,
    Invalid(LexError),
    End,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LexError {
    /// A number with thousands separators, such as `20,000`.
    GroupedNumber,
    /// A date, such as `2024-04-06`.
    Date,
    /// A number with a suffix, such as `10kg`.
    SuffixedNumber,
    /// A percentage, such as `20%`.
    Percentage,
    /// The first token beyond [`MAX_TOKENS`], which replaces the entire token list.
    TooManyTokens,
    UnterminatedString,
    UnterminatedRequirements,
    SingleQuotes,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
}

impl Token<'_> {
    /// Returns whether this token is the word or punctuation `spelling`.
    #[inline]
    pub fn has_spelling(&self, spelling: &str) -> bool {
        self.text == spelling && matches!(self.kind, TokenKind::Word | TokenKind::Reserved)
    }

    pub fn has_any_spelling(&self, spellings: &[&str]) -> bool {
        spellings.iter().any(|spelling| self.has_spelling(spelling))
    }

    /// Returns whether this token can follow the name in a declaration.
    pub fn can_follow_declared_name(&self) -> bool {
        matches!(self.kind, TokenKind::Text | TokenKind::Requirements) || self.has_any_spelling(&["=", ":", ","])
    }
}

/// The keywords that are followed by a declared name.
pub const DECLARATION_KEYWORDS: [&str; 12] = [
    "input",
    "cause",
    "let",
    "effect",
    "output",
    "const",
    "state",
    "next",
    "observed",
    "plausible",
    "action",
    "safety",
];

/// A source text and its tokens, the last of which is `End`.
pub struct Tokens<'a> {
    pub(super) text: &'a str,
    pub(super) list: Vec<Token<'a>>,
    /// The names that appear to be declared. Most keywords are contextual, so this distinguishes an input named `step`
    /// from the keyword.
    pub(super) declared_names: FxHashSet<&'a str>,
    pub(super) state_names: FxHashSet<&'a str>,
}

impl<'a> Tokens<'a> {
    pub fn list_spans(&self) -> impl Iterator<Item = Span> {
        self.list.iter().map(|token| token.span)
    }

    pub fn new(text: &'a str, file: FileId) -> Tokens<'a> {
        let mut list: Vec<Token<'a>> = Vec::with_capacity(MAX_TOKENS.min(text.len() / 4) + 2);
        let mut rest = skip_whitespace_and_comments(text);
        while let Ok((after, (kind, content))) = lex_token(rest, &list) {
            list.push(Token {
                kind,
                text: content,
                span: Span { file, ..Span::new(text.len() - rest.len(), text.len() - after.len()) },
            });
            if list.len() > MAX_TOKENS {
                list = vec![Token { kind: TokenKind::Invalid(LexError::TooManyTokens), ..list[MAX_TOKENS] }];
                break;
            }
            rest = skip_whitespace_and_comments(after);
        }
        let end = list.last().map_or(0, |last| last.span.end);
        list.push(Token { kind: TokenKind::End, text: "", span: Span { file, start: end, end } });
        let declarations = list
            .windows(3)
            .filter(|window| window[2].can_follow_declared_name() && can_precede_declared_name(&window[0]));
        let states = declarations
            .clone()
            .filter(|window| window[0].has_any_spelling(&["state", "next"]))
            .map(|window| window[1].text)
            .collect();
        let names = declarations.map(|window| window[1].text).collect();
        Tokens { text, list, declared_names: names, state_names: states }
    }

    /// Returns the text and span of each unreserved word.
    pub fn list_words(&self) -> impl Iterator<Item = (&'a str, Span)> {
        self.list.iter().filter(|token| token.kind == TokenKind::Word).map(|token| (token.text, token.span))
    }
}

/// Returns whether `text` is an identifier that is not a reserved word, and so needs no quotes.
pub fn is_unreserved_identifier(text: &str) -> bool {
    matches!(lex_word(text), Ok(("", (TokenKind::Word, _))))
}

/// Returns whether `text` is an identifier or a reserved word.
pub fn is_identifier(text: &str) -> bool {
    matches!(lex_word(text), Ok(("", _)))
}

type LexResult<'a> = IResult<&'a str, (TokenKind, &'a str), ()>;

fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

fn skip_whitespace_and_comments(text: &str) -> &str {
    // Pasted text often contains zero-width spaces and directional marks.
    let is_whitespace = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{200e}' | '\u{200f}');
    let comment = preceded(char::<_, ()>('#'), take_till(is_line_break));
    many0_count(alt((take_while1(is_whitespace), comment))).parse(text).map_or(text, |(rest, _)| rest)
}

fn lex_token<'a>(text: &'a str, previous_tokens: &[Token<'a>]) -> LexResult<'a> {
    match anychar(text)?.1 {
        '0'..='9' => lex_number(text),
        '"' | '“' | '”' | '„' => lex_string(text),
        '[' if expects_requirement_ids(previous_tokens) => lex_requirement_ids(text),
        '(' | ')' | '[' | ']' | '{' | '}' | ',' | '+' => Ok((&text[1..], (TokenKind::Reserved, &text[..1]))),
        '\'' | '‘' => alt((lex_single_quoted_string, lex_punctuation)).parse(text),
        _ => alt((lex_word, lex_punctuation)).parse(text),
    }
}

fn can_precede_declared_name(token: &Token<'_>) -> bool {
    token.has_spelling(",") || token.has_any_spelling(&DECLARATION_KEYWORDS)
}

/// Returns whether a `[` after `previous_tokens` opens a list of requirement IDs, which is lexed as free text. The list
/// follows a declared name or `assume`, and an optional description.
fn expects_requirement_ids(previous_tokens: &[Token<'_>]) -> bool {
    let previous_tokens = match previous_tokens {
        [rest @ .., last] if last.kind == TokenKind::Text => rest,
        _ => previous_tokens,
    };
    match previous_tokens {
        [.., last] if last.has_spelling("assume") => true,
        [.., first, name] => name.kind == TokenKind::Word && can_precede_declared_name(first),
        _ => false,
    }
}

fn lex_requirement_ids(text: &str) -> LexResult<'_> {
    let closed = delimited(char('['), take_till(|c| c == ']' || c == '['), char(']'));
    let single_line = delimited(char('['), take_till(|c| c == ']' || is_line_break(c)), char(']'));
    let unterminated = tag("[").map(|text| (TokenKind::Invalid(LexError::UnterminatedRequirements), text));
    // A list may span lines, but an unterminated list must not consume the following statements.
    let multiline = verify(closed, |inner: &str| !inner.contains(['=', '"']));
    alt((alt((single_line, multiline)).map(|inner| (TokenKind::Requirements, inner)), unterminated)).parse(text)
}

fn lex_word(text: &str) -> LexResult<'_> {
    let first = satisfy(|c| c == '_' || unicode_ident::is_xid_start(c));
    let (rest, word) = recognize((first, take_while(unicode_ident::is_xid_continue))).parse(text)?;
    let reserved = match word {
        "and" | "AND" | "And" => "and",
        "or" | "OR" | "Or" => "or",
        "xor" | "XOR" | "Xor" => "xor",
        "not" | "NOT" | "Not" => "not",
        "true" | "TRUE" | "True" => "true",
        "false" | "FALSE" | "False" => "false",
        "implies" | "if" | "then" | "else" | "in" | "cases" | "when" => word,
        _ => return Ok((rest, (TokenKind::Word, word))),
    };
    Ok((rest, (TokenKind::Reserved, reserved)))
}

fn lex_number(text: &str) -> LexResult<'_> {
    let digit_group = |min_count| take_while_m_n(min_count, 3, |c: char| c.is_ascii_digit());
    let digits = || (digit1, take_while(|c: char| c == '_' || c.is_ascii_digit()));
    let fraction = || opt((char('.'), digits()));
    let grouped = recognize((digit_group(1), many1_count((char(','), digit_group(3), not(digit1))), fraction()));
    let unsuffixed = (digits(), fraction(), opt((one_of("eE"), opt(one_of("+-")), digit1)));
    // In `20%7`, `%` is an operator, but `x * 20% - 1` must not be parsed as `x * 20 % -1`.
    let percent = terminated(tag("%"), not(satisfy(|c| c == '(' || unicode_ident::is_xid_continue(c))));
    let suffix = alt((percent, take_while(unicode_ident::is_xid_continue)));
    let suffixed = consumed(preceded(unsuffixed, suffix)).map(|(text, suffix)| match suffix {
        "" => (TokenKind::Number, text),
        "%" => (TokenKind::Invalid(LexError::Percentage), text),
        _ => (TokenKind::Invalid(LexError::SuffixedNumber), text),
    });
    let two_digits = || take_while_m_n(2, 2, |c: char| c.is_ascii_digit());
    let date = recognize((
        alt((tag("19"), tag("20"))),
        two_digits(),
        char('-'),
        two_digits(),
        char('-'),
        two_digits(),
        not(digit1),
    ));
    let make_error_token = |lex_error| move |text| (TokenKind::Invalid(lex_error), text);
    alt((grouped.map(make_error_token(LexError::GroupedNumber)), date.map(make_error_token(LexError::Date)), suffixed))
        .parse(text)
}

/// Lexes a string literal. Typographic quotes are delimiters too, except inside ASCII quotes.
fn lex_string(text: &str) -> LexResult<'_> {
    let until =
        |delimiters: &'static str| (take_till(move |c| delimiters.contains(c) || is_line_break(c)), one_of(delimiters));
    let closed = alt((preceded(char('"'), until("\"")), preceded(one_of("“”„"), until("\"“”"))));
    let unterminated = take_till(is_line_break).map(|text| (TokenKind::Invalid(LexError::UnterminatedString), text));
    alt((closed.map(|(inner, _)| (TokenKind::Text, inner)), unterminated)).parse(text)
}

fn lex_single_quoted_string(text: &str) -> LexResult<'_> {
    let inner = take_till(|c| matches!(c, '\'' | '’') || is_line_break(c));
    delimited(one_of("'‘"), inner, one_of("'’"))
        .map(|inner| (TokenKind::Invalid(LexError::SingleQuotes), inner))
        .parse(text)
}

fn lex_punctuation(text: &str) -> LexResult<'_> {
    let two_character = alt((tag("<="), tag(">="), tag("=="), tag("!="), tag("..")));
    // Unsupported operators are lexed as single tokens, so that the error has a specific hint.
    let unsupported = alt((tag("==="), tag("!=="), tag("..."), tag("..="), tag("//"), tag("/*"), tag("**")));
    let arrows = alt((tag("=>"), tag("->"), tag(":=")));
    let aliases = alt((value("and", tag("&&")), value("or", tag("||")), value("!=", tag("<>"))));
    let single = recognize(anychar).map(|spelling| match spelling {
        "!" | "¬" => "not",
        "∧" => "and",
        "∨" => "or",
        "≤" => "<=",
        "≥" => ">=",
        "≠" => "!=",
        "−" => "-",
        "×" => "*",
        other => other,
    });
    alt((unsupported, two_character, arrows, aliases, single))
        .map(|spelling| (TokenKind::Reserved, spelling))
        .parse(text)
}
