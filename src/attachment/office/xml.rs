//! One pass over any XML part of Office Open XML (ECMA-376) or OpenDocument.
//!
//! Elements are known by their local names, since a writer may choose any prefix.

use std::borrow::Cow;

use foldhash::HashMap;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::field::{self, Fields};
use super::{AUTO_RUN, DDE, Document, Failure, LAUNCH, MACROS, Reference, ole, vba};
use crate::limits::{MESSAGE_LINKS, XML_DEPTH};
use crate::mail::encoding;

/// A link's target and its text lie in two parts, and are joined by the part's name and an id.
#[derive(Default)]
pub(super) struct Hyperlinks {
    targets: Vec<(Key, String)>,
    /// The text, and the anchor within the target.
    labels: HashMap<Key, (String, Option<String>)>,
}

type Key = u64;

impl Hyperlinks {
    fn key(&self, path: &str, id: &str) -> Key {
        let part = path.rsplit('/').next().unwrap_or(path).trim_end_matches(".rels");
        std::hash::BuildHasher::hash_one(self.labels.hasher(), (part, id))
    }

    pub fn add_to(self, document: &mut Document) {
        for (key, mut target) in self.targets {
            let (shown, anchor) = self.labels.get(&key).cloned().unwrap_or_default();
            target.extend(anchor.iter().flat_map(|anchor| ["#", anchor]));
            document.add_reference(Reference::Link, &target, &shown);
        }
    }
}

/// The content as text, if it is markup. A package's XML is UTF-8, or UTF-16 with a byte order mark.
pub(super) fn as_markup(content: &[u8]) -> Option<Cow<'_, str>> {
    let head = encoding_rs::UTF_8.decode(&content[..content.len().min(1024)]).0;
    let is_markup = !head.is_empty() && head.trim_start().chars().next().is_none_or(|it| it == '<');
    is_markup.then(|| encoding_rs::UTF_8.decode(content).0)
}

/// What the characters inside an element are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Ignored,
    Text,
    FieldCode,
    Formula,
    Macro,
    Base64,
}

struct Part<'a, 'd> {
    path: &'a str,
    hyperlinks: &'a mut Hyperlinks,
    document: &'a mut Document<'d>,
    text: String,
    /// The characters of the formula, macro or file that is open.
    pending: String,
    fields: Fields,
    /// The open link, and where its text starts.
    link: Option<(Target, usize)>,
    /// The open cell's value is an index into the shared strings.
    is_shared_cell: bool,
}

enum Target {
    Written(String),
    Related { id: String, anchor: Option<String> },
}

pub(super) fn read(
    markup: &str,
    path: &str,
    hyperlinks: &mut Hyperlinks,
    document: &mut Document,
) -> Result<(), Failure> {
    let (text, pending, fields) = Default::default();
    let mut part = Part {
        path,
        hyperlinks,
        document,
        text,
        pending,
        fields,
        link: None,
        is_shared_cell: false,
    };
    let outcome = part.read(markup);
    part.fields.end_all(&part.text, part.document);
    part.document.add_text(&part.text);
    outcome
}

impl Part<'_, '_> {
    fn read(&mut self, markup: &str) -> Result<(), Failure> {
        let mut reader = Reader::from_str(markup);
        reader.config_mut().check_end_names = false;
        reader.config_mut().allow_dangling_amp = true;
        let mut open = vec![Content::Ignored];
        loop {
            let content = open.last().copied().unwrap_or(Content::Ignored);
            match reader.read_event().map_err(|why| format!("damaged XML: {why}"))? {
                Event::Start(tag) => {
                    XML_DEPTH.check(open.len() as u64)?;
                    open.push(self.start(&tag, content)?);
                }
                Event::Empty(tag) => {
                    let content = self.start(&tag, content)?;
                    self.end(tag.local_name().into_inner(), content)?;
                }
                Event::End(tag) => {
                    open.pop();
                    self.end(tag.local_name().into_inner(), content)?;
                }
                Event::Text(text) => self.characters(&text, content),
                Event::CData(text) => self.characters(&text, content),
                Event::GeneralRef(name) => {
                    let reference = format!("&{};", &*name);
                    self.characters(&quick_xml::escape::unescape(&reference)?, content);
                }
                // Old drawings leave `<br>` open.
                Event::Eof if open.len() == 1 || self.path.ends_with(".vml") => return Ok(()),
                Event::Eof => return Err("the XML is cut off".into()),
                _ => {}
            }
        }
    }

    fn characters(&mut self, text: &str, content: Content) {
        match (content, self.fields.code()) {
            (Content::Ignored, _) => {}
            (Content::Text, _) => self.text.push_str(text),
            (Content::FieldCode, Some(code)) => code.push_str(text),
            _ => self.pending.push_str(text),
        }
    }

    /// Returns what the element's characters are.
    fn start(&mut self, tag: &BytesStart, around: Content) -> Result<Content, Failure> {
        let get = |name| attribute(tag, name);
        let found = &mut *self.document.found;
        match tag.local_name().into_inner() {
            // OpenDocument's paragraphs hold their text directly, and Word's hold none.
            "t" | "p" | "h" | "text" | "Data" => return Ok(Content::Text),
            "v" if !self.is_shared_cell => return Ok(Content::Text),
            "instrText" => return Ok(Content::FieldCode),
            "f" => return Ok(Content::Formula),
            "binData" | "binaryData" | "binary-data" => return Ok(Content::Base64),
            "module" | "source-code" if self.path.is_empty() || self.path.starts_with("Basic/") => {
                return Ok(Content::Macro);
            }
            "span" => return Ok(around),
            "c" => self.is_shared_cell = get("t").is_some_and(|kind| kind == "s"),
            "tab" | "br" | "cr" | "s" | "line-break" => self.text.push(' '),
            "fldChar" => match get("fldCharType").as_deref() {
                Some("begin") => self.fields.begin(),
                Some("separate") => self.fields.separate(&self.text),
                _ => self.fields.end(&self.text, self.document),
            },
            "fldSimple" => field::read_code(&get("instr").unwrap_or_default(), "", self.document),
            "hyperlink" => {
                let anchor = get("anchor").or_else(|| get("location")).map(Cow::into_owned);
                let target = get("id").map(|id| Target::Related { id: id.into_owned(), anchor });
                self.link = target.map(|target| (target, self.text.len()));
            }
            "a" | "hlink" => {
                let target = get("href").or_else(|| get("dest"));
                self.link = target.map(|it| (Target::Written(it.into_owned()), self.text.len()));
                return Ok(around);
            }
            "Relationship" => self.relationship(tag)?,
            "hlinkClick" | "hlinkHover" | "hlinkMouseOver"
                if get("action").is_some_and(|action| action.starts_with("ppaction://program")) =>
            {
                found.add_trait(LAUNCH);
            }
            "ddeLink" | "dde-source" | "dde-connection-decl" => found.add_trait(DDE),
            "definedName" if get("name").is_some_and(|name| vba::is_auto_name(&name)) => {
                found.add_trait(AUTO_RUN);
            }
            "event-listener" if get("event-name").is_some_and(|name| name.contains(":load")) => {
                found.add_trait(MACROS);
                found.add_trait(AUTO_RUN);
            }
            "wordDocument" if get("macrosPresent").is_some_and(|it| it == "yes") => {
                found.add_trait(MACROS);
            }
            "encryption-data" => {
                found.add_trait("encrypted");
                found.leave_unread(
                    "",
                    "locked with OpenDocument's encryption, which is not supported",
                );
            }
            "table-cell" => field::read_formula(&get("formula").unwrap_or_default(), self.document),
            "object" | "object-ole" | "floating-frame" | "section-source" => {
                let target = get("href").filter(|target| target.contains(['/', '\\']));
                self.document.add_reference(Reference::Object, &target.unwrap_or_default(), "");
            }
            "webPr" => {
                self.document.add_reference(Reference::Link, &get("url").unwrap_or_default(), "")
            }
            "image" | "shape" | "rect" | "roundrect" => {
                self.document.add_reference(Reference::Link, &get("href").unwrap_or_default(), "");
            }
            // OpenDocument's fields and annotations of a paragraph's text.
            _ if tag.name().into_inner().starts_with("text:") => return Ok(around),
            _ => {}
        }
        Ok(Content::Ignored)
    }

    fn end(&mut self, name: &str, content: Content) -> Result<(), Failure> {
        if !matches!(content, Content::Ignored | Content::Text) {
            let pending = std::mem::take(&mut self.pending);
            match content {
                Content::Formula => field::read_formula(&pending, self.document),
                Content::FieldCode => field::read_code(&pending, "", self.document),
                Content::Macro => vba::read_source(&pending, self.document),
                _ => ole::embed(
                    "",
                    encoding::base64(pending.as_bytes()).bytes.into(),
                    1,
                    self.document,
                )?,
            }
        }
        match name {
            "p" | "h" | "si" | "c" | "v" | "text" | "Data" if !self.text.ends_with('\n') => {
                self.text.push('\n')
            }
            "hyperlink" | "a" | "hlink" => self.end_link(),
            _ => {}
        }
        Ok(())
    }

    fn end_link(&mut self) {
        let Some((target, start)) = self.link.take() else { return };
        let shown = field::shown(&self.text, start);
        match target {
            Target::Written(target) => self.document.add_reference(Reference::Link, &target, shown),
            Target::Related { id, anchor } => {
                let (key, labels) =
                    (self.hyperlinks.key(self.path, &id), &mut self.hyperlinks.labels);
                if MESSAGE_LINKS.check(labels.len() as u64).is_ok() {
                    let anchor = anchor.map(|anchor| field::shown(&anchor, 0).to_owned());
                    labels.entry(key).or_insert_with(|| (shown.to_owned(), anchor));
                }
            }
        }
    }

    fn relationship(&mut self, tag: &BytesStart) -> Result<(), Failure> {
        let [kind, target, id] =
            ["Type", "Target", "Id"].map(|it| attribute(tag, it).unwrap_or_default());
        let reference = match kind.rsplit('/').next().unwrap_or_default() {
            "xlMacrosheet" | "xlIntlMacrosheet" | "vbaProject" => {
                self.document.found.add_trait(MACROS);
                return Ok(());
            }
            _ if !target.contains([':', '\\']) && !target.starts_with("//") => return Ok(()),
            "hyperlink" => {
                MESSAGE_LINKS.check(self.hyperlinks.targets.len() as u64)?;
                let key = self.hyperlinks.key(self.path, &id);
                self.hyperlinks.targets.push((key, target.into_owned()));
                return Ok(());
            }
            "attachedTemplate" => Reference::Template,
            // A pasted chart remembers its workbook, which is fetched only on request.
            "oleObject" if self.path.contains("/charts/") => Reference::Link,
            "oleObject" | "frame" | "subDocument" | "aFChunk" | "control" => Reference::Object,
            _ => Reference::Link,
        };
        self.document.add_reference(reference, &target, "");
        Ok(())
    }
}

fn attribute<'t>(tag: &'t BytesStart, name: &str) -> Option<Cow<'t, str>> {
    let mut attributes = tag.attributes();
    let mut valid = attributes.with_checks(false).map_while(Result::ok);
    let found = valid.find(|it| it.key.local_name().into_inner() == name)?;
    found.normalized_value(XmlVersion::Implicit1_0).ok()
}
