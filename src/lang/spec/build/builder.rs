//! The state of semantic analysis: symbol tables, the partial spec and the errors.
//!
//! Invariant: a method returns `None` only if an error has been reported, by it or for a name that it references.

use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::NodeAttributes;
use crate::base::source::{Diagnostic, Diagnostics, MAX_ERRORS, SourceMap, Span};
use crate::lang::spec::safety::{ActionId, Safety};
use crate::lang::spec::{Arithmetic, DefinitionId, DefinitionKind, Label, MemberId, NodeId, Spec, VariableId};
use crate::lang::syntax::{Header, is_unreserved_identifier};

#[derive(Debug, Clone, Copy)]
pub enum Symbol {
    Variable(VariableId),
    Definition(DefinitionId),
    /// Declared, but not built because its declaration has an error.
    Invalid,
}

pub struct SpecBuilder<'a> {
    pub spec: Spec,
    /// Indexed by `NodeId`.
    pub attributes: Vec<NodeAttributes>,
    pub symbols: FxHashMap<&'a str, Symbol>,
    /// The symbol of `next name`, keyed by state variable name.
    pub next_symbols: FxHashMap<&'a str, Symbol>,
    pub members: FxHashMap<&'a str, MemberId>,
    /// The ID and declaration span of each action.
    pub actions: FxHashMap<&'a str, (ActionId, Span)>,
    /// The sorted member list of each declared enumeration.
    pub enumerations: FxHashSet<Vec<MemberId>>,
    /// The tokens of statements with syntax errors. They may be declared names, so cause no "not defined" errors.
    pub unparsed_tokens: FxHashSet<&'a str>,
    /// The attributes of a reference to each variable, indexed by `VariableId`.
    pub variable_attributes: Vec<NodeAttributes>,
    /// Whether the `MAX_NODES` error has been reported.
    pub has_exceeded_node_limit: bool,
    errors: Vec<Diagnostic>,
}

impl<'a> SpecBuilder<'a> {
    pub fn new(sources: SourceMap) -> SpecBuilder<'a> {
        SpecBuilder::from_spec(Spec {
            sources,
            title: None,
            arithmetic: Arithmetic::default(),
            variables: Vec::new(),
            definitions: Vec::new(),
            results: Vec::new(),
            assumptions: Vec::new(),
            nodes: Vec::new(),
            members: Vec::new(),
            is_unquoted_member: Vec::new(),
            safety: Safety::default(),
        })
    }

    fn from_spec(spec: Spec) -> SpecBuilder<'a> {
        SpecBuilder {
            spec,
            attributes: Vec::new(),
            symbols: FxHashMap::default(),
            next_symbols: FxHashMap::default(),
            members: FxHashMap::default(),
            actions: FxHashMap::default(),
            enumerations: FxHashSet::default(),
            unparsed_tokens: FxHashSet::default(),
            variable_attributes: Vec::new(),
            has_exceeded_node_limit: false,
            errors: Vec::new(),
        }
    }

    /// Creates a builder that extends a copy of `spec` with expressions from an additional file in `sources`.
    pub fn from_existing_spec(spec: &'a Spec, sources: SourceMap) -> SpecBuilder<'a> {
        let mut builder = SpecBuilder::from_spec(Spec { sources, ..spec.clone() });
        for (index, variable) in spec.variables.iter().enumerate() {
            builder.symbols.insert(&variable.name, Symbol::Variable(VariableId::new(index)));
            builder.variable_attributes.push(NodeAttributes::from_variable(VariableId::new(index), variable));
        }
        for (index, definition) in spec.definitions.iter().enumerate() {
            let symbol = Symbol::Definition(DefinitionId::new(index));
            match definition.kind {
                DefinitionKind::Initial => None,
                DefinitionKind::Next => builder.next_symbols.insert(&definition.name, symbol),
                _ => builder.symbols.insert(&definition.name, symbol),
            };
        }
        builder
            .members
            .extend(spec.members.iter().enumerate().map(|(index, name)| (name.as_str(), MemberId::new(index))));
        let declared_types = spec.definitions.iter().filter_map(|definition| definition.declared_type.as_ref());
        for ty in spec.variables.iter().map(|variable| &variable.ty).chain(declared_types) {
            builder.add_enumeration(ty.get_members().to_vec());
        }
        for node in &spec.nodes {
            let attributes = builder.compute_attributes(&node.op, &node.operands);
            builder.attributes.push(attributes);
        }
        builder
    }

    pub fn into_spec(self) -> Result<Spec, Diagnostics> {
        if self.errors.is_empty() {
            Ok(self.spec)
        } else {
            Err(Diagnostics::from_unsorted(self.spec.sources, self.errors))
        }
    }

    /// Returns whether another error would be stored, so that callers can skip formatting it.
    pub fn can_report_error(&self) -> bool {
        self.errors.len() <= MAX_ERRORS
    }

    pub fn report_error(&mut self, error: Diagnostic) {
        if self.can_report_error() && !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }

    pub fn fail_with_error<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.report_error(error);
        None
    }

    pub fn add_enumeration(&mut self, mut members: Vec<MemberId>) {
        members.sort_unstable();
        self.enumerations.insert(members);
    }

    pub fn is_member(&self, name: &str) -> bool {
        self.members.contains_key(name)
    }

    /// Returns the ID of the enum member `name`, adding it if it is new. If `is_declared`, it may be written unquoted.
    pub fn intern_member(&mut self, name: &'a str, is_declared: bool) -> MemberId {
        *self.members.entry(name).or_insert_with(|| {
            self.spec.members.push(name.to_owned());
            self.spec
                .is_unquoted_member
                .push(is_declared && is_unreserved_identifier(name) && !self.symbols.contains_key(name));
            MemberId::new(self.spec.members.len() - 1)
        })
    }

    /// Returns the source form of `member`, quoted if necessary.
    pub fn format_member(&self, member: MemberId) -> String {
        let name = &self.spec.members[member.index()];
        if self.spec.is_unquoted_member[member.index()] { name.clone() } else { format!("\"{name}\"") }
    }

    /// Returns the ID that the next node will get.
    pub fn get_next_node_id(&self) -> NodeId {
        NodeId::new(self.spec.nodes.len())
    }

    /// Removes the nodes with IDs from `checkpoint` upward.
    pub fn truncate_nodes(&mut self, checkpoint: NodeId) {
        self.spec.nodes.truncate(checkpoint.index());
        self.attributes.truncate(checkpoint.index());
    }

    /// Returns the source text of `span` in backticks, or "this" if it is too long or has multiple lines.
    pub fn quote_source(&self, span: Span) -> String {
        match self.spec.sources.get_slice(span) {
            text if text.len() > 40 || text.contains('\n') => "this".to_owned(),
            text => format!("`{text}`"),
        }
    }
}

pub fn build_label(header: &Header<'_>) -> Label {
    let requirements = header.requirements.iter().map(|&id| id.to_owned()).collect();
    Label { description: header.description.map(str::to_owned), requirements }
}

/// Returns the first of `prefix`, `prefix2`, `prefix3`… for which `is_used` returns `false`.
pub fn make_unique_name(prefix: &str, is_used: impl Fn(&str) -> bool) -> String {
    let mut candidates = std::iter::once(prefix.to_owned()).chain((2..).map(|number| format!("{prefix}{number}")));
    candidates.find(|name| !is_used(name)).unwrap_or_default()
}
