//! The specification of a column that a caller requests from a table.

use super::decimal;
use super::unit::{Amount, are_units_equal, is_percent};
use crate::base::number::Number;
use crate::lang::spec::{DeclaredType, Spec, Type};
use crate::suite::codec::parse_table_cell;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Column {
    pub name: String,
    /// The accepted headings in order of priority. They are matched after [`normalize_heading`].
    pub headings: Vec<String>,
    pub ty: Type,
    /// The member names of an enum column. If it is empty, any text is accepted.
    pub members: Vec<String>,
    pub unit: Option<String>,
    /// Whether the table must have the column, and each row a value in it.
    pub is_required: bool,
    /// Whether a parse error is recorded in `Row::parse_error` instead of failing the table.
    pub is_lenient: bool,
    /// Whether the column is an input or a result, as opposed to metadata such as an ID or a step number.
    pub(super) is_variable: bool,
    /// The words that may precede or follow `name` in a heading, such as `expected`.
    pub(super) qualifiers: &'static [&'static str],
    /// Whether the upper bound of the range is at most 1, so that 80% can only mean 0.8.
    is_fraction: bool,
}

impl Column {
    /// Creates an optional column whose only heading is `name`. With [`Type::ENUM`], it accepts any text.
    pub fn new(name: &str, ty: Type) -> Column {
        let name = name.to_owned();
        Column {
            headings: vec![name.clone()],
            name,
            ty,
            members: Vec::new(),
            unit: None,
            is_required: false,
            is_lenient: false,
            is_variable: true,
            qualifiers: &[],
            is_fraction: false,
        }
    }

    pub fn from_declaration(name: &str, spec: &Spec, ty: &DeclaredType) -> Column {
        let members = spec.iter_member_names(ty).map(str::to_owned).collect();
        let is_fraction = ty.get_domain().high.as_ref().is_some_and(|high| high.value <= Number::ONE);
        Column { members, unit: ty.unit.clone(), is_fraction, ..Column::new(name, ty.without_constraints()) }
    }

    fn new_metadata(name: &str, ty: Type) -> Column {
        Column { is_variable: false, ..Column::new(name, ty) }
    }

    /// Creates the text column of test IDs.
    pub fn new_id() -> Column {
        let aliases = ["test id", "test #", "test case id", "case id", "test case", "test", "case", "tc", "#"];
        Column::new_metadata("id", Type::ENUM).with_aliases(&aliases)
    }

    /// Creates the column of step numbers within a sequence.
    pub fn new_step() -> Column {
        Column::new_metadata("step", Type::INT).with_aliases(&["step #", "test step", "step number"])
    }

    pub(crate) fn new_purpose() -> Column {
        Column::new_metadata("purpose", Type::ENUM).with_aliases(&["test purpose", "description"])
    }

    pub(crate) fn new_requirements() -> Column {
        Column::new_metadata("requirements", Type::ENUM).with_aliases(&[
            "requirement ids",
            "requirement",
            "requirement id",
        ])
    }

    /// Returns the first heading that does not collide with any of `names`, the names of the inputs and results.
    pub(crate) fn choose_unused_heading<'n>(mut self, names: impl Iterator<Item = &'n String> + Clone) -> String {
        let is_unused =
            |heading: &String| names.clone().all(|name| normalize_heading(name) != normalize_heading(heading));
        self.headings.swap_remove(self.headings.iter().position(is_unused).unwrap_or(0))
    }

    pub fn into_required(self) -> Column {
        Column { is_required: true, ..self }
    }

    pub fn into_lenient(self) -> Column {
        Column { is_lenient: true, ..self }
    }

    /// Adds `headings` as aliases with the lowest priority.
    pub fn with_aliases(mut self, headings: &[&str]) -> Column {
        self.headings.extend(headings.iter().map(|&heading| heading.to_owned()));
        self
    }

    /// Fails if `unit`, which the table states, differs from the unit in the spec.
    pub(super) fn check_unit(&self, unit: &str) -> Result<(), String> {
        match &self.unit {
            Some(expected) if !are_units_equal(unit, expected) => {
                Err(format!("is in {unit}, but the spec's unit is {expected}"))
            }
            _ => Ok(()),
        }
    }

    /// Returns the factor that converts a percentage to the column's unit. `heading_unit` is the unit in the heading.
    pub(super) fn get_percent_factor(&self, heading_unit: Option<&str>) -> Result<Number, String> {
        match self.unit.as_deref() {
            Some("ratio" | "fraction") => Ok(Number::from_power_of_ten(-2)),
            Some(_) => self.check_unit("%").map(|()| Number::ONE),
            None if self.is_fraction => Ok(Number::from_power_of_ten(-2)),
            None if heading_unit.is_some_and(is_percent) => Ok(Number::ONE),
            None => Err(format!(
                "is ambiguous: the value may be in percent or a ratio; write a plain number, or give {} the unit \"%\" or \"ratio\"",
                self.name
            )),
        }
    }

    /// Whether `text` is syntactically a value of the column's type.
    pub(super) fn accepts_text(&self, text: &str) -> bool {
        if self.ty.is_number() {
            return decimal::parse_number(text).is_ok() || Amount::parse(text).is_some();
        }
        parse_table_cell(&self.ty, &self.members, text, false).is_ok()
    }

    /// Adds `expected NAME` and its variants as the headings with the highest priority.
    pub fn with_expected_headings(self) -> Column {
        self.with_qualifiers(&["expected", "expect"])
    }

    /// Adds `actual NAME` and its variants as the headings with the highest priority. The column never matches
    /// `expected NAME`, which exports write.
    pub fn with_actual_headings(self) -> Column {
        self.with_qualifiers(&["actual", "observed", "measured"])
    }

    pub(super) fn with_qualifiers(mut self, qualifiers: &'static [&'static str]) -> Column {
        self.qualifiers = qualifiers;
        let name = &self.name;
        self.headings.splice(
            ..0,
            qualifiers.iter().flat_map(|qualifier| [format!("{qualifier} {name}"), format!("{name} {qualifier}")]),
        );
        self
    }
}

/// Lowercases `heading`, and replaces each run of whitespace and punctuation between words with one space.
pub(super) fn normalize_heading(heading: &str) -> String {
    let is_delimiter = |character: char| character.is_whitespace() || "_-.:*\"()[]".contains(character);
    heading.to_lowercase().split(is_delimiter).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
