//! Semantic analysis: name resolution, type checking, and lowering to the node arena of a [`Spec`].

mod attributes;
mod builder;
mod call;
mod compare;
mod declare;
mod define;
mod infer;
mod lower;
mod mapping;
mod nodes;
mod order;
mod safety;
mod types;

use std::ops::Range;

use builder::{SpecBuilder, make_unique_name};

use super::label::Label;
use super::model::{Definition, DefinitionKind, Spec};
use super::node::NodeId;
use crate::base::source::{Diagnostics, FileId, Source, SourceMap, Span, normalize_unicode};
use crate::lang::syntax::{Expr, Tokens};

/// The file name that diagnostics use for a standalone expression.
const EXPRESSION_FILE_NAME: &str = "expression";

impl Spec {
    /// Parses and type-checks `text`. Diagnostics use `name` as the file name.
    pub fn parse(name: &str, text: &str) -> Result<Spec, Diagnostics> {
        Spec::from_source(Source::new(name, text))
    }

    /// Parses and type-checks `source`.
    pub fn from_source(source: Source) -> Result<Spec, Diagnostics> {
        Spec::from_source_map(SourceMap::new(source.into_normalized()))
    }

    /// Parses `generated`, which a front end has translated from `origin`. Each of `segments` pairs a byte range of
    /// `generated` with the range of `origin` that it stands for; ranges of `generated` nest or are disjoint.
    /// Diagnostics and the lines in a suite then refer to `origin`.
    ///
    /// # Panics
    ///
    /// If a range does not lie within its text, on character boundaries.
    pub fn from_translation(
        generated: Source,
        origin: Source,
        segments: impl IntoIterator<Item = (Range<usize>, Range<usize>)>,
    ) -> Result<Spec, Diagnostics> {
        let mut sources = SourceMap::new(generated);
        let file = sources.add_file(origin);
        let make_span = |file: FileId, range: Range<usize>| {
            assert!(
                sources.get_file(file).text().get(range.clone()).is_some(),
                "{range:?} is not a valid byte range of its source text"
            );
            Span { file, ..Span::new(range.start, range.end) }
        };
        let origins =
            segments.into_iter().map(|(from, to)| (make_span(FileId::MAIN, from), make_span(file, to))).collect();
        sources.set_origins(origins);
        Spec::from_source_map(sources)
    }

    fn from_source_map(sources: SourceMap) -> Result<Spec, Diagnostics> {
        let (_stage, main) = (tracing::info_span!("parse").entered(), sources.get_main_file().clone());
        let tokens = Tokens::new(main.text(), FileId::MAIN);
        SpecBuilder::new(sources).build_spec(&tokens.parse_document())
    }

    /// Creates a spec whose only result is the expression `text`. Its names become inputs, with inferred types.
    pub fn from_expression(text: &str) -> Result<Spec, Diagnostics> {
        let text = &*normalize_unicode(text);
        let (sources, tokens) =
            (SourceMap::new(Source::new(EXPRESSION_FILE_NAME, text)), Tokens::new(text, FileId::MAIN));
        let body = parse_expression(&sources, &tokens)?;
        let names = infer::FreshNames::for_expression(&body);
        SpecBuilder::new(sources).build_spec(&infer::build_document(text, body, &names))
    }

    /// Returns a copy of the spec with the Boolean expression `text` as an additional unreferenced definition, and that
    /// definition's root. Existing IDs stay valid. Error spans refer to `text`.
    pub(crate) fn with_condition(&self, text: &str) -> Result<(Spec, NodeId), Diagnostics> {
        let text = &*normalize_unicode(text);
        let mut sources = self.sources.clone();
        let tokens = Tokens::new(text, sources.add_file(Source::new(EXPRESSION_FILE_NAME, text)));
        let body = parse_expression(&sources, &tokens)?;
        let mut builder = SpecBuilder::from_existing_spec(self, sources);
        let name = make_unique_name("condition", |name| builder.symbols.contains_key(name) || builder.is_member(name));
        let root = builder.lower_condition(&body);
        let mut spec = builder.into_spec()?;
        let root = root.expect("lowering fails only after reporting an error");

        let (first, span, label) = (NodeId::new(self.nodes.len()), spec[root].span, Label::default());
        let condition = Definition {
            name,
            label,
            kind: DefinitionKind::Let,
            declared_type: None,
            tolerance: None,
            first,
            root,
            span,
        };
        spec.definitions.push(condition);
        Ok((spec, root))
    }
}

fn parse_expression<'a>(sources: &SourceMap, tokens: &'a Tokens<'a>) -> Result<Expr<'a>, Diagnostics> {
    tokens.parse_standalone_expression().map_err(|error| Diagnostics { sources: sources.clone(), entries: vec![error] })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_translation(generated: &str, generated_segment: &str) -> Result<Spec, Diagnostics> {
        let origin = "int is_hot(int level) {\n    return level > LIMIT;\n}\n";
        let find_range =
            |text: &str, substring: &str| text.find(substring).map(|start| start..start + substring.len()).unwrap();
        let segments = [(find_range(generated, generated_segment), find_range(origin, "level > LIMIT"))];
        Spec::from_translation(Source::new("generated", generated), Source::new("guard.c", origin), segments)
    }

    #[test]
    fn a_translated_spec_reports_locations_in_its_origin() {
        let spec = parse_translation("input level: int effect is_hot = level > 5", "level > 5").unwrap();
        let span = spec[spec[spec.results[0]].root].span;
        assert_eq!((spec.sources.get_file_name(span), spec.sources.get_line(span)), ("guard.c", 2));
        let message = parse_translation("input level: int effect is_hot = level > limit", "level > limit")
            .unwrap_err()
            .to_string();
        assert!(message.contains("guard.c:2") && message.contains("level > LIMIT"), "{message}");
    }
}
