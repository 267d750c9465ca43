//! `DeserializeSeed` implementations for scalars, mappings and sequences. Invariant: `Context::cursor` is the outline
//! index of the node that serde_yaml is deserializing.

use std::borrow::Cow;
use std::fmt;

use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::context::{ReaderContext, check_colon};
use super::outline::NodeKind;
use crate::base::source::{normalize_unicode, truncate_text};

impl<'de> ReaderContext<'de> {
    /// Reads the next key of `map` and adds it to `seen_keys`. Fails on a duplicate key.
    pub(super) fn read_key<A: MapAccess<'de>>(
        &self,
        map: &mut A,
        seen_keys: &mut FxHashSet<Cow<'de, str>>,
    ) -> Result<Option<Cow<'de, str>>, A::Error> {
        map.next_key_seed(Scalar(self, |key: Cow<'de, str>| match seen_keys.insert(key.clone()) {
            true => check_colon(&key).map(|()| key),
            false => Err(format!("duplicate key `{key}`")),
        }))
    }

    /// Returns a seed that reads any scalar as a string.
    pub(super) fn make_string_seed<'c>(&'c self) -> impl DeserializeSeed<'de, Value = String> + Copy + 'c {
        Scalar(self, |text: Cow<'de, str>| Ok(text.into_owned()))
    }
}

/// Wraps the `MapAccess` or `SeqAccess` of a collection, and advances the cursor to each entry.
pub(super) struct Entries<'c, 'de, A> {
    context: &'c ReaderContext<'de>,
    access: A,
    next_index: usize,
    end_index: usize,
}

impl<'c, 'de, A> Entries<'c, 'de, A> {
    pub(super) fn new(context: &'c ReaderContext<'de>, access: A) -> Self {
        let index = context.outline.resolve_alias(context.cursor.get());
        Entries { context, access, next_index: index + 1, end_index: context.outline.skip_node(index) }
    }

    fn advance_cursor(&mut self) -> &mut A {
        if self.next_index < self.end_index {
            self.context.cursor.set(self.next_index);
            self.next_index = self.context.outline.skip_node(self.next_index);
        }
        &mut self.access
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Entries<'_, 'de, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.advance_cursor().next_key_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.advance_cursor().next_value_seed(seed)
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Entries<'_, 'de, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.advance_cursor().next_element_seed(seed)
    }
}

/// Dispatches `visitor` on the kind of the node at the cursor. Unlike `deserialize_any`, it passes every scalar as a
/// string.
pub(super) fn visit_node<'de, D: Deserializer<'de>, V: Visitor<'de>>(
    context: &ReaderContext<'de>,
    deserializer: D,
    visitor: V,
) -> Result<V::Value, D::Error> {
    match context.get_kind() {
        NodeKind::Sequence => deserializer.deserialize_seq(visitor),
        NodeKind::Mapping => deserializer.deserialize_map(visitor),
        _ => deserializer.deserialize_str(visitor),
    }
}

const FOUND_LIST: &str = "a list";
const FOUND_MAPPING: &str = "a mapping";
const EXPECTED_SCALAR: &str = "a scalar";
const EXPECTED_LIST: &str = "a list, in [brackets] or with a dash before each entry";

fn describe_mismatch<E: Error>(expected: &str, actual: &str) -> E {
    E::custom(format!("expected {expected}, but found {actual}"))
}

/// Reads a scalar as a Unicode-normalized string and converts it with `F`. A conversion error has the scalar's
/// location.
#[derive(Clone, Copy)]
pub(super) struct Scalar<'c, 'de, F>(pub &'c ReaderContext<'de>, pub F);

impl<'de, T, F: FnOnce(Cow<'de, str>) -> Result<T, String>> DeserializeSeed<'de> for Scalar<'_, 'de, F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        visit_node(self.0, deserializer, self)
    }
}

impl<'de, T, F: FnOnce(Cow<'de, str>) -> Result<T, String>> Visitor<'de> for Scalar<'_, 'de, F> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(EXPECTED_SCALAR)
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<T, E> {
        self.1(normalize_unicode(text)).map_err(E::custom)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        self.1(Cow::Owned(normalize_unicode(text).into())).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, _: A) -> Result<T, A::Error> {
        Err(describe_mismatch(EXPECTED_SCALAR, FOUND_LIST))
    }

    fn visit_map<A: MapAccess<'de>>(self, _: A) -> Result<T, A::Error> {
        Err(describe_mismatch(EXPECTED_SCALAR, FOUND_MAPPING))
    }
}

/// Reads null or a string without Unicode normalization, which would corrupt a file path.
pub(super) struct OptionalText<'c, 'de>(pub &'c ReaderContext<'de>);

impl<'de> DeserializeSeed<'de> for OptionalText<'_, 'de> {
    type Value = Option<String>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Option<String>, D::Error> {
        match self.0.get_kind() {
            NodeKind::Sequence | NodeKind::Mapping => self.0.make_string_seed().deserialize(deserializer).map(Some),
            _ => Option::deserialize(deserializer),
        }
    }
}

/// A deserializer for the entries of one kind of mapping. `EXPECTED` describes that kind in error messages.
pub(super) trait MappingReader<'de> {
    type Value;
    const EXPECTED: &'static str;

    fn read_entries<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error>;
}

/// Reads a mapping with `M`. Null is an empty mapping.
#[derive(Clone, Copy)]
pub(super) struct MapOf<'c, 'de, M>(pub &'c ReaderContext<'de>, pub M);

impl<'de, M: MappingReader<'de>> DeserializeSeed<'de> for MapOf<'_, 'de, M> {
    type Value = M::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<M::Value, D::Error> {
        visit_node(self.0, deserializer, self)
    }
}

impl<'de, M: MappingReader<'de>> Visitor<'de> for MapOf<'_, 'de, M> {
    type Value = M::Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(M::EXPECTED)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<M::Value, E> {
        if !self.0.is_null(text) {
            check_colon(text).map_err(E::custom)?;
            return Err(describe_mismatch(M::EXPECTED, &format!("`{}`", truncate_text(text))));
        }
        self.1.read_entries(serde::de::value::MapDeserializer::new(std::iter::empty::<((), ())>()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, _: A) -> Result<M::Value, A::Error> {
        Err(describe_mismatch(M::EXPECTED, FOUND_LIST))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<M::Value, A::Error> {
        self.1.read_entries(Entries::new(self.0, map))
    }
}

/// Reads a sequence with the element seed `S`. Null is an empty sequence, and any other scalar is a single element.
#[derive(Clone, Copy)]
pub(super) struct ListOf<'c, 'de, S>(pub &'c ReaderContext<'de>, pub S);

impl<'de, S: DeserializeSeed<'de> + Copy> DeserializeSeed<'de> for ListOf<'_, 'de, S> {
    type Value = Vec<S::Value>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        visit_node(self.0, deserializer, self)
    }
}

impl<'de, S: DeserializeSeed<'de> + Copy> Visitor<'de> for ListOf<'_, 'de, S> {
    type Value = Vec<S::Value>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(EXPECTED_LIST)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        if self.0.is_null(text) {
            return Ok(Vec::new());
        }
        Ok(vec![self.1.deserialize(serde::de::value::StrDeserializer::new(text))?])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        let (mut entries, mut list) = (Entries::new(self.0, entries), Vec::new());
        while let Some(entry) = entries.next_element_seed(self.1)? {
            list.push(entry);
        }
        list.shrink_to_fit();
        Ok(list)
    }

    fn visit_map<A: MapAccess<'de>>(self, _: A) -> Result<Self::Value, A::Error> {
        Err(describe_mismatch(EXPECTED_LIST, FOUND_MAPPING))
    }
}

/// Like [`ListOf`], but any node that is not a sequence, including a mapping, is a single element.
pub(super) struct OneOrMore<'c, 'de, S>(pub &'c ReaderContext<'de>, pub S);

impl<'de, S: DeserializeSeed<'de> + Copy> DeserializeSeed<'de> for OneOrMore<'_, 'de, S> {
    type Value = Vec<S::Value>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        match self.0.get_kind() {
            NodeKind::Sequence => ListOf(self.0, self.1).deserialize(deserializer),
            _ => Ok(vec![self.1.deserialize(deserializer)?]),
        }
    }
}
