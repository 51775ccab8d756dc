//! Drives html5gum, which tokenises as a browser does, and keeps only the attributes that matter.

use std::convert::Infallible;
use std::ops::Range;

use html5gum::{Emitter, Error, State, Tokenizer};

/// Receives a page's tags and text in order.
pub(super) trait Sink {
    fn start_tag(&mut self, tag: &Tag);
    fn end_tag(&mut self, name: &[u8]);
    /// All the text between two tags, with its character references resolved.
    fn text(&mut self, text: &[u8]);
}

pub(super) fn read(html: &str, sink: &mut impl Sink) {
    let collector = Collector {
        sink,
        tag: Tag::default(),
        is_end_tag: false,
        last_start_tag: Vec::new(),
        attribute_name: Vec::new(),
        attribute: None,
        text: Vec::new(),
    };
    let Ok(()) = Tokenizer::new_with_emitter(html, collector).finish();
}

#[derive(Clone, Copy)]
pub(super) enum Attribute {
    Action,
    Background,
    BackgroundColour,
    Class,
    Colour,
    Content,
    Hidden,
    Href,
    HttpEquiv,
    Size,
    Style,
    Type,
    Width,
}

impl Attribute {
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"action" => Self::Action,
            b"background" => Self::Background,
            b"bgcolor" => Self::BackgroundColour,
            b"class" => Self::Class,
            b"color" => Self::Colour,
            b"content" => Self::Content,
            b"hidden" => Self::Hidden,
            b"href" => Self::Href,
            b"http-equiv" => Self::HttpEquiv,
            b"size" => Self::Size,
            b"style" => Self::Style,
            b"type" => Self::Type,
            b"width" => Self::Width,
            _ => return None,
        })
    }
}

/// One tag. Its buffers serve the whole page.
#[derive(Default)]
pub(super) struct Tag {
    name: Vec<u8>,
    values: Vec<u8>,
    /// One bit for each [`Attribute`] that the tag has.
    present: u16,
    ranges: [Range<usize>; Attribute::Width as usize + 1],
}

impl Tag {
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    pub fn get(&self, attribute: Attribute) -> Option<&[u8]> {
        let is_present = self.present & 1 << attribute as usize != 0;
        is_present.then(|| &self.values[self.ranges[attribute as usize].clone()])
    }

    pub fn text(&self, attribute: Attribute) -> Option<&str> {
        str::from_utf8(self.get(attribute)?).ok()
    }

    pub fn is_refresh(&self) -> bool {
        self.get(Attribute::HttpEquiv).is_some_and(|value| value.eq_ignore_ascii_case(b"refresh"))
    }
}

struct Collector<'a, S> {
    sink: &'a mut S,
    tag: Tag,
    is_end_tag: bool,
    last_start_tag: Vec<u8>,
    /// The name of an attribute that has not been looked up yet.
    attribute_name: Vec<u8>,
    /// The attribute whose value is being kept.
    attribute: Option<Attribute>,
    text: Vec<u8>,
}

impl<S: Sink> Collector<'_, S> {
    fn flush_text(&mut self) {
        if !self.text.is_empty() {
            self.sink.text(&self.text);
            self.text.clear();
        }
    }

    fn init_tag(&mut self, is_end_tag: bool) {
        self.is_end_tag = is_end_tag;
        self.tag.name.clear();
        self.tag.values.clear();
        self.tag.present = 0;
    }

    fn look_up_attribute(&mut self) {
        if self.attribute_name.is_empty() {
            return;
        }
        // Of two attributes with one name, a browser uses the first.
        self.attribute =
            Attribute::named(&self.attribute_name).filter(|it| self.tag.get(*it).is_none());
        self.attribute_name.clear();
        if let Some(attribute) = self.attribute {
            self.tag.present |= 1 << attribute as usize;
            self.tag.ranges[attribute as usize] = self.tag.values.len()..self.tag.values.len();
        }
    }
}

impl<S: Sink> Emitter for Collector<'_, S> {
    type Token = Infallible;

    fn emit_string(&mut self, text: &[u8]) {
        self.text.extend_from_slice(text);
    }

    fn init_start_tag(&mut self) {
        self.init_tag(false);
    }

    fn init_end_tag(&mut self) {
        self.init_tag(true);
    }

    fn push_tag_name(&mut self, name: &[u8]) {
        self.tag.name.extend_from_slice(name);
    }

    fn init_attribute(&mut self) {
        self.look_up_attribute();
    }

    fn push_attribute_name(&mut self, name: &[u8]) {
        self.attribute_name.extend_from_slice(name);
    }

    fn push_attribute_value(&mut self, value: &[u8]) {
        self.look_up_attribute();
        if let Some(attribute) = self.attribute {
            self.tag.values.extend_from_slice(value);
            self.tag.ranges[attribute as usize].end = self.tag.values.len();
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.look_up_attribute();
        self.flush_text();
        if self.is_end_tag {
            self.sink.end_tag(&self.tag.name);
            return None;
        }
        self.sink.start_tag(&self.tag);
        // Mail programs run no scripts, so `noscript` is ordinary markup.
        let state = match self.tag.name() {
            b"title" | b"textarea" => State::RcData,
            b"script" => State::ScriptData,
            b"style" | b"iframe" | b"xmp" | b"noembed" | b"noframes" => State::RawText,
            _ => return None,
        };
        self.last_start_tag.clone_from(&self.tag.name);
        Some(state)
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end_tag && self.tag.name == self.last_start_tag
    }

    fn emit_eof(&mut self) {
        self.flush_text();
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn pop_token(&mut self) -> Option<Infallible> {
        None
    }

    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn emit_error(&mut self, _: Error) {}
    fn set_self_closing(&mut self) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn emit_current_comment(&mut self) {}
    fn init_doctype(&mut self) {}
    fn set_force_quirks(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn emit_current_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}
}
