//! A safe wrapper around libyaml's event parser. serde_yaml uses the same parser, so both produce the same nodes.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use crate::base::source::Span;

pub(super) struct Event {
    pub kind: EventKind,
    pub span: Span,
    /// The anchor that the node defines, or that an alias refers to.
    pub anchor: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum EventKind {
    DocumentStart,
    PlainScalar,
    /// A quoted scalar, or one with the tag `!!str`.
    StringScalar,
    BlockScalar,
    Alias,
    SequenceStart {
        is_flow: bool,
    },
    MappingStart {
        is_flow: bool,
    },
    CollectionEnd,
    StreamEnd,
}

pub(super) struct SyntaxError {
    pub offset: usize,
    pub problem: String,
    /// The construct that was being parsed, and its offset.
    pub context: Option<(String, usize)>,
}

pub(super) struct EventParser<'t> {
    /// A raw pointer, because the parser is self-referential.
    parser: *mut unsafe_libyaml::yaml_parser_t,
    text: PhantomData<&'t str>,
}

impl<'t> EventParser<'t> {
    pub(super) fn new(text: &'t str) -> EventParser<'t> {
        let parser = Box::into_raw(Box::<unsafe_libyaml::yaml_parser_t>::new_uninit()).cast();
        // SAFETY: the first call initializes the allocation, which never moves. `text` outlives it.
        unsafe {
            assert!(unsafe_libyaml::yaml_parser_initialize(parser).ok, "libyaml cannot allocate its parser");
            unsafe_libyaml::yaml_parser_set_encoding(parser, unsafe_libyaml::YAML_UTF8_ENCODING);
            unsafe_libyaml::yaml_parser_set_input_string(parser, text.as_ptr(), text.len() as u64);
        }
        EventParser { parser, text: PhantomData }
    }

    /// After an error or the end of the stream, every call returns [`EventKind::StreamEnd`].
    pub(super) fn read_event(&mut self) -> Result<Event, SyntaxError> {
        loop {
            let mut raw_event = MaybeUninit::<unsafe_libyaml::yaml_event_t>::uninit();
            // SAFETY: `parser` is initialized. A successful call initializes the event, which is deleted after its
            // data is copied. After a failure, `problem` and `context` are null or static C strings.
            unsafe {
                if !unsafe_libyaml::yaml_parser_parse(self.parser, raw_event.as_mut_ptr()).ok {
                    let parser = &*self.parser;
                    let is_reader_error = parser.error == unsafe_libyaml::YAML_READER_ERROR;
                    return Err(SyntaxError {
                        offset: if is_reader_error { parser.problem_offset } else { parser.problem_mark.index } as _,
                        problem: copy_string(parser.problem.cast()).unwrap_or_default(),
                        context: copy_string(parser.context.cast()).map(|text| (text, parser.context_mark.index as _)),
                    });
                }
                let event = convert_event(raw_event.assume_init_ref());
                unsafe_libyaml::yaml_event_delete(raw_event.as_mut_ptr());
                if let Some(event) = event {
                    return Ok(event);
                }
            }
        }
    }
}

impl Drop for EventParser<'_> {
    fn drop(&mut self) {
        // SAFETY: `new` allocated and initialized the parser, and nothing uses it afterwards.
        unsafe {
            unsafe_libyaml::yaml_parser_delete(self.parser);
            drop(Box::from_raw(self.parser.cast::<MaybeUninit<unsafe_libyaml::yaml_parser_t>>()));
        }
    }
}

/// # Safety
/// `event` must come from `yaml_parser_parse`.
unsafe fn convert_event(event: &unsafe_libyaml::yaml_event_t) -> Option<Event> {
    let data = &event.data;
    // SAFETY: `type_` selects the field of the union, whose anchor and tag are null or C strings.
    let (kind, anchor) = unsafe {
        match event.type_ {
            unsafe_libyaml::YAML_STREAM_START_EVENT | unsafe_libyaml::YAML_DOCUMENT_END_EVENT => return None,
            unsafe_libyaml::YAML_DOCUMENT_START_EVENT => (EventKind::DocumentStart, None),
            unsafe_libyaml::YAML_ALIAS_EVENT => (EventKind::Alias, copy_string(data.alias.anchor)),
            unsafe_libyaml::YAML_SCALAR_EVENT => {
                let is_string = copy_string(data.scalar.tag).is_some_and(|tag| tag == "tag:yaml.org,2002:str");
                let kind = match data.scalar.style {
                    unsafe_libyaml::YAML_PLAIN_SCALAR_STYLE if !is_string => EventKind::PlainScalar,
                    unsafe_libyaml::YAML_LITERAL_SCALAR_STYLE | unsafe_libyaml::YAML_FOLDED_SCALAR_STYLE => {
                        EventKind::BlockScalar
                    }
                    _ => EventKind::StringScalar,
                };
                (kind, copy_string(data.scalar.anchor))
            }
            unsafe_libyaml::YAML_SEQUENCE_START_EVENT => {
                let is_flow = data.sequence_start.style == unsafe_libyaml::YAML_FLOW_SEQUENCE_STYLE;
                (EventKind::SequenceStart { is_flow }, copy_string(data.sequence_start.anchor))
            }
            unsafe_libyaml::YAML_MAPPING_START_EVENT => {
                let is_flow = data.mapping_start.style == unsafe_libyaml::YAML_FLOW_MAPPING_STYLE;
                (EventKind::MappingStart { is_flow }, copy_string(data.mapping_start.anchor))
            }
            unsafe_libyaml::YAML_SEQUENCE_END_EVENT | unsafe_libyaml::YAML_MAPPING_END_EVENT => {
                (EventKind::CollectionEnd, None)
            }
            _ => (EventKind::StreamEnd, None),
        }
    };
    Some(Event { kind, span: Span::new(event.start_mark.index as usize, event.end_mark.index as usize), anchor })
}

/// # Safety
/// `pointer` must be null or point to a C string.
unsafe fn copy_string(pointer: *const u8) -> Option<String> {
    // SAFETY: the caller guarantees that a non-null `pointer` points to a C string.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer.cast()) }.to_string_lossy().into_owned())
}
