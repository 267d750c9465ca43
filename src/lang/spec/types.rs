//! The types of the language. One structural type serves expressions, declarations and the columns of files.

use std::ops::Deref;
use std::sync::Arc;

use crate::base::number::Number;
use crate::base::source::Span;
use crate::lang::operator::{MemberId, Value};

/// A type with optional constraints. `None` in a variant means that no constraint is known.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Type {
    Bool,
    Int(Option<Arc<NumericDomain>>),
    Real(Option<Arc<NumericDomain>>),
    /// The members in declaration order.
    Enum(Option<Arc<Vec<MemberId>>>),
}

/// The constraints of a numeric type.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NumericDomain {
    pub low: Option<Bound>,
    pub high: Option<Bound>,
    /// The values of a set such as `int in {1, 5, 9}`; empty if the declaration has no set.
    pub allowed_values: Vec<Number>,
    /// A positive number of which every value is an integer multiple.
    pub step: Option<Number>,
}

/// The lower or upper bound of a range.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Bound {
    pub value: Number,
    pub is_inclusive: bool,
}

/// A type with the options of its declaration that do not constrain its values.
#[derive(Debug, Clone)]
pub struct DeclaredType {
    pub ty: Type,
    pub nominal: Option<Value>,
    pub unit: Option<String>,
    pub span: Span,
}

impl Deref for DeclaredType {
    type Target = Type;

    fn deref(&self) -> &Type {
        &self.ty
    }
}

static UNCONSTRAINED: NumericDomain = NumericDomain { low: None, high: None, allowed_values: Vec::new(), step: None };

impl Type {
    pub const INT: Type = Type::Int(None);
    pub const REAL: Type = Type::Real(None);
    pub const ENUM: Type = Type::Enum(None);

    pub fn is_bool(&self) -> bool {
        matches!(self, Type::Bool)
    }

    pub fn is_int(&self) -> bool {
        matches!(self, Type::Int(_))
    }

    pub fn is_real(&self) -> bool {
        matches!(self, Type::Real(_))
    }

    pub fn is_number(&self) -> bool {
        self.is_int() || self.is_real()
    }

    pub fn is_enum(&self) -> bool {
        matches!(self, Type::Enum(_))
    }

    /// Returns whether values of `self` and `other` can be compared, or be branches of one conditional.
    pub fn is_compatible_with(&self, other: &Type) -> bool {
        match self {
            Type::Bool => other.is_bool(),
            Type::Int(_) | Type::Real(_) => other.is_number(),
            Type::Enum(_) => other.is_enum(),
        }
    }

    pub fn without_constraints(&self) -> Type {
        match self {
            Type::Bool => Type::Bool,
            Type::Int(_) => Type::INT,
            Type::Real(_) => Type::REAL,
            Type::Enum(_) => Type::ENUM,
        }
    }

    /// Returns the noun phrase by which messages refer to a value of this type.
    pub fn get_description(&self) -> &'static str {
        match self {
            Type::Bool => "a condition",
            Type::Int(_) | Type::Real(_) => "a number",
            Type::Enum(_) => "an enum member",
        }
    }

    pub fn get_domain(&self) -> &NumericDomain {
        match self {
            Type::Int(Some(domain)) | Type::Real(Some(domain)) => domain,
            Type::Bool | Type::Int(None) | Type::Real(None) | Type::Enum(_) => &UNCONSTRAINED,
        }
    }

    /// Returns `None` for a non-numeric type.
    pub fn get_domain_mut(&mut self) -> Option<&mut NumericDomain> {
        match self {
            Type::Int(domain) | Type::Real(domain) => Some(Arc::make_mut(domain.get_or_insert_default())),
            Type::Bool | Type::Enum(_) => None,
        }
    }

    pub fn get_members(&self) -> &[MemberId] {
        if let Type::Enum(Some(members)) = self { members } else { &[] }
    }

    /// Returns the distance between adjacent values; `None` for a continuous real or a non-numeric type.
    pub fn get_step(&self) -> Option<Number> {
        self.get_domain().step.clone().or(self.is_int().then_some(Number::ONE))
    }

    pub fn contains_value(&self, value: &Value) -> bool {
        match value {
            Value::Bool(_) => self.is_bool(),
            Value::Member(member) => self.get_members().contains(member),
            Value::Number(number) => {
                let NumericDomain { low, high, allowed_values: choices, .. } = self.get_domain();
                let is_on_bound = |bound: &Bound| bound.is_inclusive && *number == bound.value;
                self.is_number()
                    && self.get_step().is_none_or(|step| number.divide_by(&step).is_integer())
                    && low.as_ref().is_none_or(|low| *number > low.value || is_on_bound(low))
                    && high.as_ref().is_none_or(|high| *number < high.value || is_on_bound(high))
                    && (choices.is_empty() || choices.contains(number))
            }
            Value::Undefined => false,
        }
    }
}
