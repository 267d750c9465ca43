//! Argument templates, whose placeholders are replaced with the inputs of a test.
//!
//! Braces are a placeholder only around an identifier, so JSON and scripts need no escaping. `{{name}}` is the literal
//! text `{name}`.

use super::plan::Plan;
use super::redaction::MASK;
use crate::base::source::{find_closest_match, normalize_unicode};
use crate::lang::syntax::is_identifier;
use crate::suite::codec::{Cell, format_integer};

#[derive(Debug)]
pub(super) struct Template(Vec<Segment>);

/// How the literal text of an argument is rendered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LiteralMode {
    Verbatim,
    Masked,
}

#[derive(Debug)]
enum Segment {
    Text(String),
    /// A placeholder for the input with this column index.
    Input(usize, InputFormat),
}

#[derive(Debug)]
enum InputFormat {
    Plain,
    /// `{name:int}`. Contains the members of an enumeration in declaration order; empty for other types.
    Integer(Vec<String>),
    /// `{name?text}`: expands to `text` if the input is true.
    Flag(String),
}

/// Splits `{name…}rest` into the name, the suffix inside the braces, and the rest.
fn split_placeholder(text: &str) -> Option<(&str, &str, &str)> {
    let (inside, rest) = text.strip_prefix('{')?.split_once('}')?;
    let (name, suffix) = inside.split_at(inside.find([':', '?']).unwrap_or(inside.len()));
    let is_valid_suffix =
        suffix.strip_prefix(':').is_none_or(|input_format| input_format.chars().all(char::is_alphanumeric));
    (is_identifier(name) && is_valid_suffix).then_some((name, suffix, rest))
}

impl Template {
    pub fn new(argument: &str, plan: &Plan<'_>) -> Result<Template, String> {
        let (mut segments, mut rest) = (Vec::new(), argument);
        while let Some(start) = rest.find('{') {
            let (before, from_brace) = rest.split_at(start);
            segments.push(Segment::Text(before.to_owned()));
            let escaped = split_placeholder(&from_brace[1..]).filter(|(_, _, after)| after.starts_with('}'));
            let segment;
            (segment, rest) = match (escaped, split_placeholder(from_brace)) {
                (Some((name, suffix, after)), _) => (Segment::Text(format!("{{{name}{suffix}}}")), &after[1..]),
                (None, Some((name, suffix, after))) => (parse_placeholder(name, suffix, plan)?, after),
                (None, None) => (Segment::Text("{".to_owned()), &from_brace[1..]),
            };
            segments.push(segment);
        }
        segments.push(Segment::Text(rest.to_owned()));
        Ok(Template(segments))
    }

    /// Yields the column index of each placeholder.
    pub fn iter_input_columns(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|segment| if let Segment::Input(column, _) = segment { Some(*column) } else { None })
    }

    /// Yields all text that does not come from a test.
    pub fn iter_literals(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|segment| match segment {
            Segment::Text(text) | Segment::Input(_, InputFormat::Flag(text)) => Some(text.as_str()),
            Segment::Input(..) => None,
        })
    }

    /// Returns `None` if the argument consists only of flags whose inputs are false.
    pub fn render_argument(
        &self,
        names: &[String],
        inputs: &[Cell],
        literal_mode: LiteralMode,
    ) -> Result<Option<String>, String> {
        let (mut rendered, mut has_flag) = (String::new(), false);
        for segment in &self.0 {
            let (text, is_literal) = match segment {
                Segment::Text(text) => (text.clone(), true),
                Segment::Input(column, input_format) => {
                    let (name, cell, is_flag) =
                        (&names[*column], &inputs[*column], matches!(input_format, InputFormat::Flag(_)));
                    has_flag |= is_flag;
                    let text = input_format.format_cell(cell).ok_or_else(|| match (cell, input_format) {
                        (Cell::Missing, _) => format!("the test gives no value for {name}"),
                        (_, InputFormat::Flag(_)) => format!("{{{name}?…}} needs a Boolean, but {name} is {cell}"),
                        _ => format!("{{{name}:int}} cannot represent {cell}"),
                    })?;
                    (text, is_flag)
                }
            };
            if !is_literal || literal_mode == LiteralMode::Verbatim {
                rendered += &text;
            } else if !text.is_empty() && !rendered.ends_with(MASK) {
                rendered += MASK;
            }
        }
        Ok((!(has_flag && rendered.is_empty())).then_some(rendered))
    }
}

impl InputFormat {
    fn format_cell(&self, cell: &Cell) -> Option<String> {
        match (self, cell) {
            (_, Cell::Missing) => None,
            (InputFormat::Plain, _) => Some(cell.to_string()),
            (InputFormat::Integer(members), _) => format_integer(cell, members),
            (InputFormat::Flag(text), Cell::Bool(value)) => Some(if *value { text.clone() } else { String::new() }),
            (InputFormat::Flag(_), _) => None,
        }
    }
}

fn parse_placeholder(name: &str, suffix: &str, plan: &Plan<'_>) -> Result<Segment, String> {
    let (names, name) = (&plan.suite.inputs, &*normalize_unicode(name));
    let column = names.iter().position(|input| input == name).ok_or_else(|| {
        let hint = find_closest_match(name, names.iter().map(String::as_str));
        let hint = hint.map_or(String::new(), |suggestion| format!(" did you mean {{{suggestion}}}?"));
        format!("the suite has no input `{name}`;{hint} (for literal braces, write {{{{{name}{suffix}}}}})")
    })?;
    let input_format = match (suffix, suffix.strip_prefix('?')) {
        ("", _) => InputFormat::Plain,
        (":int", _) => InputFormat::Integer(list_enum_members(name, plan)),
        (_, Some(text)) => InputFormat::Flag(text.to_owned()),
        _ => return Err(format!("{{{name}{suffix}}} is unknown; write {{{name}}}, {{{name}:int}} or {{{name}?text}}")),
    };
    Ok(Segment::Input(column, input_format))
}

fn list_enum_members(name: &str, plan: &Plan<'_>) -> Vec<String> {
    let Some(spec) = plan.spec else { return Vec::new() };
    let input = spec.get_inputs().iter().filter(|input| input.name == name && input.ty.is_enum());
    input.flat_map(|input| spec.iter_member_names(&input.ty)).map(str::to_owned).collect()
}
