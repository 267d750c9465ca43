//! Deserializes an arbitrary YAML node as a JSON value, for generated lists and log fields.

use std::fmt;

use rustc_hash::FxHashSet;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;

use super::context::ReaderContext;
use super::seeds::{Entries, ListOf};
use crate::base::source::normalize_unicode;

#[derive(Clone, Copy)]
pub(super) struct JsonValueSeed<'c, 'de>(pub &'c ReaderContext<'de>);

impl<'de> DeserializeSeed<'de> for JsonValueSeed<'_, 'de> {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit {
    ($($method:ident($type:ty): $convert:expr),*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<Json, E> {
            Ok($convert(value).into())
        }
    )*};
}

impl<'de> Visitor<'de> for JsonValueSeed<'_, 'de> {
    type Value = Json;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a value with no tag")
    }

    visit!(visit_bool(bool): Json::from, visit_i64(i64): Json::from, visit_u64(u64): Json::from);
    visit!(visit_i128(i128): |n: i128| n.to_string(), visit_u128(u128): |n: u128| n.to_string());

    /// A non-finite `value` becomes a string: JSON has no NaN, and null would mean a missing value.
    fn visit_f64<E: Error>(self, value: f64) -> Result<Json, E> {
        Ok(if value.is_finite() { value.into() } else { value.to_string().into() })
    }

    fn visit_unit<E: Error>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Json, E> {
        Ok(normalize_unicode(text).into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, entries: A) -> Result<Json, A::Error> {
        ListOf(self.0, self).visit_seq(entries).map(Json::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Json, A::Error> {
        let mut map = Entries::new(self.0, map);
        let (mut fields, mut seen_keys) = (serde_json::Map::new(), FxHashSet::default());
        while let Some(key) = self.0.read_key(&mut map, &mut seen_keys)? {
            fields.insert(key.into_owned(), map.next_value_seed(self)?);
        }
        Ok(fields.into())
    }
}
