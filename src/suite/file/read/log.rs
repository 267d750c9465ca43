//! Reads the records of a YAML log.

use std::borrow::Cow;
use std::fmt;

use rustc_hash::FxHashSet;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;

use super::context::{ReaderContext, check_colon};
use super::error::YamlError;
use super::json_value::JsonValueSeed;
use super::seeds::{Entries, Scalar};
use crate::base::source::{Source, Span};

/// Calls `visit_record` with the line and value of each entry of a top-level list, and of each other document. The
/// values of `verbatim_fields` must be scalars, and keep their source text. `make_error` builds an error from a line
/// and a message.
pub(crate) fn read_records<E>(
    source: &Source,
    verbatim_fields: &[&str],
    make_error: impl Fn(usize, String) -> E,
    mut visit_record: impl FnMut(usize, Json) -> Result<(), E>,
) -> Result<(), E> {
    let to_error = |error: YamlError| make_error(error.line.unwrap_or(1), error.message);
    let (context, documents) = ReaderContext::parse(source.text()).map_err(to_error)?;
    let mut result = Ok(());
    for (document, &root) in documents.zip(&context.outline.roots) {
        let mut emit_entry = |(span, entry): LocatedValue| {
            if result.is_ok() {
                result = visit_record(source.get_line_number(span), entry);
            }
        };
        context.cursor.set(root);
        let parsed =
            RecordSeed { context: &context, verbatim_fields, emit_entry: Some(&mut emit_entry) }.deserialize(document);
        // A YAML error takes priority over `result`, because it may have corrupted the preceding entry.
        parsed.map(|entry| entry.map(emit_entry)).map_err(|error| to_error(YamlError::from_serde_error(error)))?;
        std::mem::replace(&mut result, Ok(()))?;
    }
    Ok(())
}

type LocatedValue = (Span, Json);

struct RecordSeed<'c, 'de> {
    context: &'c ReaderContext<'de>,
    verbatim_fields: &'c [&'c str],
    /// Receives each entry of a top-level list, so that the list is streamed instead of collected.
    emit_entry: Option<&'c mut dyn FnMut(LocatedValue)>,
}

impl<'de> DeserializeSeed<'de> for RecordSeed<'_, 'de> {
    type Value = Option<LocatedValue>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for RecordSeed<'_, 'de> {
    type Value = Option<LocatedValue>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a record, or a list of actions")
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_none<E: Error>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        check_colon(text).map_err(E::custom)?;
        Ok(Some((self.context.get_node().span, text.into())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        let (RecordSeed { context, verbatim_fields, mut emit_entry }, mut entries) = (self, Vec::new());
        let (span, mut items) = (context.get_node().span, Entries::new(context, items));
        while let Some(item) = items.next_element_seed(RecordSeed { context, verbatim_fields, emit_entry: None })? {
            match &mut emit_entry {
                Some(emit_entry) => item.into_iter().for_each(emit_entry),
                None => entries.extend(item),
            }
        }
        Ok(emit_entry.is_none().then(|| (span, entries.into_iter().map(|(_, item)| item).collect())))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        let context = self.context;
        let keep_verbatim = |text: Cow<'de, str>| Ok(if context.is_null(&text) { Json::Null } else { text.into() });
        let (span, mut map) = (context.get_node().span, Entries::new(context, map));
        let (mut fields, mut seen_keys) = (serde_json::Map::new(), FxHashSet::default());
        while let Some(key) = context.read_key(&mut map, &mut seen_keys)? {
            let value = match &*key {
                "<<" => return Err(A::Error::custom("the merge key `<<` is not supported in a log record")),
                name if self.verbatim_fields.contains(&name) => map.next_value_seed(Scalar(context, keep_verbatim))?,
                _ => map.next_value_seed(JsonValueSeed(context))?,
            };
            fields.insert(key.into_owned(), value);
        }
        Ok(Some((span, fields.into())))
    }
}
