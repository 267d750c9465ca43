//! Deserializes the findings of a suite: fault counts, infeasible constraints and undecided goals.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use serde::de::{Error, IgnoredAny, MapAccess};

use super::context::ReaderContext;
use super::json_value::JsonValueSeed;
use super::outline::BYTES_PER_VALUE;
use super::seeds::{ListOf, MapOf, MappingReader, Scalar};
use crate::base::number::Number;
use crate::suite::file::model::{ConflictPart, FaultCount, Infeasible, Unsettled};

pub(super) fn parse_count(text: Cow<'_, str>) -> Result<usize, String> {
    let count = text.parse::<Number>().ok().and_then(|number| u32::try_from(number.to_i64()?).ok());
    count.map(|count| count as usize).ok_or_else(|| format!("`{text}` is not an integer from 0 to {}", u32::MAX))
}

#[derive(Clone, Copy)]
pub(super) struct FaultEntry<'c, 'de>(pub &'c ReaderContext<'de>);

impl<'de> MappingReader<'de> for FaultEntry<'_, 'de> {
    type Value = FaultCount;
    const EXPECTED: &'static str = "an entry with `class` and its counts";

    fn read_entries<A: MapAccess<'de>>(self, mut map: A) -> Result<FaultCount, A::Error> {
        let (context, count_seed) = (self.0, Scalar(self.0, parse_count));
        let (mut entry, mut seen_keys) = (FaultCount::default(), FxHashSet::default());
        while let Some(key) = context.read_key(&mut map, &mut seen_keys)? {
            match &*key {
                "class" => entry.class = map.next_value_seed(context.make_string_seed())?,
                "detected" => entry.detected = map.next_value_seed(count_seed)?,
                "equivalent" => entry.equivalent = map.next_value_seed(count_seed)?,
                "no_float_test" => entry.no_float_test = map.next_value_seed(count_seed)?,
                "no_decimal_test" => entry.no_decimal_test = map.next_value_seed(count_seed)?,
                "undecided" => entry.undecided = map.next_value_seed(count_seed)?,
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(entry)
    }
}

#[derive(Clone, Copy)]
pub(super) struct UnsettledEntry<'c, 'de>(pub &'c ReaderContext<'de>);

impl<'de> MappingReader<'de> for UnsettledEntry<'_, 'de> {
    type Value = Unsettled;
    const EXPECTED: &'static str = "an entry with `goal`, `line` and `reason`";

    fn read_entries<A: MapAccess<'de>>(self, mut map: A) -> Result<Unsettled, A::Error> {
        let (context, mut entry, mut seen_keys) = (self.0, Unsettled::default(), FxHashSet::default());
        while let Some(key) = context.read_key(&mut map, &mut seen_keys)? {
            match &*key {
                "goal" => entry.goal = map.next_value_seed(context.make_string_seed())?,
                "line" => entry.line = map.next_value_seed(Scalar(context, parse_count))?,
                "reason" => entry.reason = map.next_value_seed(context.make_string_seed())?,
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(entry)
    }
}

#[derive(Clone, Copy)]
pub(super) struct InfeasibleEntry<'c, 'de>(pub &'c ReaderContext<'de>);

impl<'de> MappingReader<'de> for InfeasibleEntry<'_, 'de> {
    type Value = Infeasible;
    const EXPECTED: &'static str = "an entry with `constraint` and `conflict`";

    fn read_entries<A: MapAccess<'de>>(self, mut map: A) -> Result<Infeasible, A::Error> {
        let context = self.0;
        let strings_seed = ListOf(context, context.make_string_seed());
        let (mut entry, mut seen_keys) = (Infeasible::default(), FxHashSet::default());
        let (mut conflict, mut lines) = (Vec::new(), Vec::new());
        while let Some(key) = context.read_key(&mut map, &mut seen_keys)? {
            match &*key {
                "purpose" => entry.purpose = map.next_value_seed(context.make_string_seed())?,
                "requirements" => entry.requirements = map.next_value_seed(strings_seed)?,
                "constraint" => entry.constraint = map.next_value_seed(MapOf(context, Constraint(context)))?,
                "conflict" => conflict = map.next_value_seed(strings_seed)?,
                "conflict_lines" => lines = map.next_value_seed(ListOf(context, Scalar(context, parse_count)))?,
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        lines.resize(conflict.len(), 0);
        entry.conflict = conflict.into_iter().zip(lines).map(|(text, line)| ConflictPart { text, line }).collect();
        Ok(entry)
    }
}

struct Constraint<'c, 'de>(&'c ReaderContext<'de>);

impl<'de> MappingReader<'de> for Constraint<'_, 'de> {
    type Value = Vec<(String, bool)>;
    const EXPECTED: &'static str = "a mapping of causes to true or false";

    fn read_entries<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut literals, mut seen_keys) = (Vec::new(), FxHashSet::default());
        while let Some(cause) = self.0.read_key(&mut map, &mut seen_keys)? {
            let values = map.next_value_seed(JsonValueSeed(self.0))?;
            for value in values.as_array().map_or(std::slice::from_ref(&values), Vec::as_slice) {
                let polarity =
                    value.as_bool().ok_or_else(|| A::Error::custom(format!("`{cause}` must be true or false")))?;
                // Each literal copies `cause`, so charge its length against the value limit.
                self.0.count_omitted_values(cause.len() / BYTES_PER_VALUE).map_err(A::Error::custom)?;
                literals.push((cause.to_string(), polarity));
            }
        }
        Ok(literals)
    }
}
