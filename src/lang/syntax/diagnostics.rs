//! Converts syntax errors to diagnostics.

use super::cursor::{Cursor, EXPECTED_STATEMENT, SyntaxError};
use super::hints::find_hint;
use super::lexer::{LexError, MAX_TOKENS, TokenKind};
use crate::base::number::Number;
use crate::base::source::Diagnostic;

impl<'a> SyntaxError<'a> {
    pub fn get_cursor(&self) -> Cursor<'a> {
        match self {
            SyntaxError::Expected(cursor, _)
            | SyntaxError::MissingToken(cursor, _)
            | SyntaxError::Custom(cursor, _) => *cursor,
        }
    }

    pub fn into_diagnostic(self) -> Diagnostic {
        match self {
            SyntaxError::Expected(cursor, description) => build_unexpected_token_error(cursor, description),
            SyntaxError::MissingToken(cursor, spelling) => {
                build_unexpected_token_error(cursor, &format!("`{spelling}`"))
            }
            SyntaxError::Custom(_, diagnostic) => *diagnostic,
        }
    }
}

fn build_unexpected_token_error(cursor: Cursor<'_>, expected: &str) -> Diagnostic {
    let (token, previous) = (cursor.get_token(), cursor.get_previous_token());
    if let TokenKind::Invalid(lex_error) = token.kind {
        return build_lexical_error(cursor, lex_error);
    }
    let is_statement_end = token.kind == TokenKind::End || cursor.is_at_line_start() && cursor.is_at_statement();
    let error = if is_statement_end && cursor.get_index() > 0 {
        let previous_text = &cursor.tokens.text[previous.span.to_range()];
        Diagnostic::new_error(format!("expected {expected} after `{previous_text}`"), previous.span)
    } else if token.kind == TokenKind::End {
        Diagnostic::new_error(format!("expected {expected}, found the end of the input"), token.span)
    } else if expected == EXPECTED_STATEMENT && !cursor.is_at_line_start() {
        Diagnostic::new_error(
            format!("expected an operator or the next statement, found {}", describe_token(cursor)),
            token.span,
        )
    } else {
        Diagnostic::new_error(format!("expected {expected}, found {}", describe_token(cursor)), token.span)
    };
    Diagnostic { help: find_hint(cursor, expected), ..error }
}

fn describe_token(cursor: Cursor<'_>) -> String {
    match cursor.get_source_text().chars().next() {
        Some(character) if unicode_width::UnicodeWidthChar::width(character).is_none_or(|width| width == 0) => {
            format!("the character U+{:04X}", u32::from(character))
        }
        _ => format!("`{}`", cursor.get_source_text()),
    }
}

fn build_lexical_error(cursor: Cursor<'_>, lex_error: LexError) -> Diagnostic {
    let (text, span) = (cursor.get_token().text, cursor.get_token().span);
    let (message, help) = match lex_error {
        LexError::GroupedNumber => (
            format!("`{text}` could be one number or a list"),
            format!("write `{}` for one number, or `{}` for a list", text.replace(',', "_"), text.replace(',', ", ")),
        ),
        LexError::Date => (
            format!("`{text}` could be a date or a subtraction"),
            format!("there are no dates: count days, or write `{}`; to subtract, add spaces", text.replace('-', "_")),
        ),
        LexError::SuffixedNumber => (
            format!("`{text}` is neither a number nor a name"),
            "numbers are decimal and have no unit suffix; a product needs `*`; other text goes in quotes".to_owned(),
        ),
        LexError::Percentage => {
            let digits = text.trim_end_matches('%');
            let fraction = digits
                .parse()
                .map_or(format!("{digits} / 100"), |percentage: Number| percentage.divide_by(&100.into()).to_string());
            (
                format!("`{text}` could be a percentage or a remainder"),
                format!("write `{fraction}` for the percentage, or `{digits} % …` for a remainder"),
            )
        }
        LexError::TooManyTokens => {
            (format!("the spec has more than {MAX_TOKENS} tokens"), "split it into several specs".to_owned())
        }
        LexError::UnterminatedString => {
            ("this string has no closing quote".to_owned(), "end it with `\"` on the same line".to_owned())
        }
        LexError::UnterminatedRequirements => {
            ("this list of requirement IDs is not closed".to_owned(), "end it with `]`".to_owned())
        }
        LexError::SingleQuotes => ("a string requires double quotes".to_owned(), format!("write `\"{text}\"`")),
    };
    Diagnostic::new_error(message, span).with_help(help)
}

/// Returns the error for a `comma` between digits, which may be a decimal comma or a list separator.
pub fn build_ambiguous_comma_error(comma: Cursor<'_>) -> Diagnostic {
    let (integer_part, fraction) = (comma.get_previous_token(), comma.skip_tokens(1).get_token());
    let (span, integer_part, fraction) =
        (integer_part.span.merge_with(fraction.span), integer_part.text, fraction.text);
    Diagnostic::new_error(format!("`{integer_part},{fraction}` could be one number or two"), span)
        .with_help(format!("write `{integer_part}.{fraction}` for one number, or `{integer_part}, {fraction}` for two"))
}
