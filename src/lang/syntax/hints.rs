//! Help text for syntax errors, selected from the tokens around the error.

use super::cursor::{Cursor, EXPECTED_STATEMENT, NON_DECLARATION_KEYWORDS};
use super::lexer::{DECLARATION_KEYWORDS, Token, TokenKind};
use crate::base::source::suggest_spelling;

const CONDITIONAL_KEYWORDS: [&str; 8] = ["if", "then", "else", "cases", "when", "end", "implies", "in"];

pub fn find_hint(cursor: Cursor<'_>, expected: &str) -> Option<String> {
    find_statement_hint(cursor, expected)
        .or_else(|| find_keyword_hint(cursor, expected))
        .or_else(|| find_foreign_syntax_hint(cursor, expected).map(str::to_owned))
        .or_else(|| find_number_hint(cursor))
}

fn find_statement_hint(cursor: Cursor<'_>, expected: &str) -> Option<String> {
    let (token, next) = (cursor.get_token(), cursor.skip_tokens(1).get_token());
    if expected != EXPECTED_STATEMENT
        || !cursor.is_at_line_start()
        || !token.text.starts_with(|first: char| first == '_' || first.is_alphabetic())
    {
        return None;
    }
    if token.text.eq_ignore_ascii_case("if") {
        return Some(
            "a rule defines its result: `effect alarm = x > 5`, or `output fee = if … then … else …`".to_owned(),
        );
    }
    if token.kind == TokenKind::Word && next.has_any_spelling(&["=", ":"]) {
        let keyword = if next.has_spelling(":") { "input" } else { "let" };
        return Some(format!("start it with a keyword, as in `{keyword} {} {} …`", token.text, next.text));
    }
    let keywords =
        DECLARATION_KEYWORDS.into_iter().chain(NON_DECLARATION_KEYWORDS).filter(|_| token.kind == TokenKind::Word);
    suggest_spelling(token.text, keywords).or_else(|| suggest_spelling(next.text, ["requires", "masks"]))
}

fn find_keyword_hint(cursor: Cursor<'_>, expected: &str) -> Option<String> {
    let (token, previous, next) = (cursor.get_token(), cursor.get_previous_token(), cursor.skip_tokens(1).get_token());
    if token.kind == TokenKind::Reserved
        && token.text.starts_with(char::is_alphabetic)
        && cursor.get_source_text().len() > 1
    {
        if expected == "a name" {
            return Some(format!("`{}` is a reserved word, so choose another name", cursor.get_source_text()));
        }
        if next.has_any_spelling(&[",", "}"])
            || previous.has_any_spelling(&["==", "!=", "="]) && expected == "an expression"
        {
            return Some(format!(
                "`{0}` is a reserved word; as an enum member, write `\"{0}\"`",
                cursor.get_source_text()
            ));
        }
    }
    let find_miscased_keyword = |word: &Token<'_>| {
        let differs_in_case = |keyword: &&str| *keyword != word.text && keyword.eq_ignore_ascii_case(word.text);
        CONDITIONAL_KEYWORDS
            .into_iter()
            .find(differs_in_case)
            .filter(|_| word.kind == TokenKind::Word && !cursor.tokens.declared_names.contains(word.text))
    };
    match find_miscased_keyword(previous).or(find_miscased_keyword(token))? {
        "if" | "then" | "else" => Some("write `if`, `then` and `else` in lower case".to_owned()),
        keyword => Some(format!("write `{keyword}` in lower case")),
    }
}

fn find_number_hint(cursor: Cursor<'_>) -> Option<String> {
    let (token, previous, next) = (cursor.get_token(), cursor.get_previous_token(), cursor.skip_tokens(1).get_token());
    Some(match (previous.kind, token.kind) {
        _ if cursor.is_at_comma_between_digits() => format!("use a decimal point: `{}.{}`", previous.text, next.text),
        (TokenKind::Number, TokenKind::Number) => format!("group digits with `_`: `{}_{}`", previous.text, token.text),
        (TokenKind::Number, TokenKind::Word)
            if !cursor.is_at_line_start() && !cursor.is_at_declared_name() && !cursor.is_at_statement() =>
        {
            format!(
                "a number has no unit: write `{}`, and add `unit \"{}\"` to the input's type",
                previous.text, token.text
            )
        }
        (kind, _) if kind != TokenKind::Number && token.has_spelling(".") && next.kind == TokenKind::Number => {
            format!("write `0.{}`", next.text)
        }
        _ if token.has_any_spelling(&["$", "€", "£", "¥", "°"]) => {
            format!("a number has no unit: remove `{}`, and declare it in the input's type with `unit`", token.text)
        }
        _ if previous.has_spelling("%") => {
            "`%` is a remainder; write a percentage as a decimal, such as `0.15`".to_owned()
        }
        _ => return None,
    })
}

/// Returns a hint if the token at `cursor` is an operator or keyword of another language.
fn find_foreign_syntax_hint(cursor: Cursor<'_>, expected: &str) -> Option<&'static str> {
    let (token, previous, next) = (cursor.get_token(), cursor.get_previous_token(), cursor.skip_tokens(1).get_token());
    Some(match (token.kind, token.text) {
        (TokenKind::Text | TokenKind::Requirements, _) => return None,
        (_, "//") => "write `div` to divide and round down, or `#` to start a comment",
        (_, "/*") => "a comment starts with `#` and ends with its line",
        (_, "&") => "write `and`",
        (_, "|") => "write `or`",
        (_, "~") => "write `not`",
        (_, "^") if next.kind != TokenKind::Number => "write `xor`, or a product such as `x * x` for a power",
        (_, "^" | "**" | "²" | "³") => "write a power as a product, such as `x * x`",
        (_, "=>") => "write `implies`, or `>=`",
        (_, "->" | "→" | "⇒") => "write `implies`",
        (_, "<") if previous.has_spelling("=") => "write `<=`",
        (_, "===" | "is") => "write `==`",
        (_, "!==") => "write `!=`",
        (_, ":=" | "==") if expected == "`=`" => "write `=`",
        (_, "..." | "..=" | "…") => "write `..`; a square bracket includes its bound, and a parenthesis excludes it",
        (_, "–" | "—") => "this is a dash; write `-`",
        (_, "?") => "write `if c then a else b`",
        (_, "elif" | "elsif" | "elseif") => "write `else if`",
        (_, "otherwise" | "Otherwise" | "OTHERWISE" | "default") if matches!(expected, "`else`" | "`end`") => {
            "write `else`"
        }
        (_, "end" | "endif") if expected == EXPECTED_STATEMENT => {
            "an `if` ends with its `else` value; only `cases` has an `end`"
        }
        (_, "(") if expected == "`=`" => "a definition takes no parameters; write one `let` for each use",
        (_, "within") if expected == "`=`" => "a tolerance goes last, as in `output fee = … within 0.01`",
        (_, "between") => "write `x in [1..5]`",
        (_, ";") if matches!(expected, "`)`" | "`}`") => "write `,` between items, and `.` before decimals",
        (_, ";") => "a statement needs no `;`",
        (_, "\0") => "this may be UTF-16 with no byte-order mark; save the file as UTF-8",
        _ if expected == "`else`"
            && (previous.kind != TokenKind::Number || cursor.is_at_line_start() || token.kind == TokenKind::End) =>
        {
            "an `if` has a value on every input; for a condition alone, write `a implies b`"
        }
        _ if previous.has_any_spelling(&["and", "or"])
            && token.has_any_spelling(&["<", "<=", ">", ">=", "==", "!=", "="]) =>
        {
            "repeat the left operand, as in `x > 1 and x < 5`"
        }
        _ => return None,
    })
}
