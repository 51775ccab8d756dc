//! The text, fields, template, pictures and OLE objects of an RTF document.

use bytes::Bytes;

use super::{Document, Failure, Reference, field, ole};
use crate::attachment::windows::{ansi, split_at_nul};
use crate::little_endian::LittleEndian;
use crate::mail::html;
use crate::mail::rtf::{self, Body, Token, Tokens};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Destination {
    Object,
    Picture,
    Field,
    Template,
}

/// A group whose content is being gathered.
struct Open {
    destination: Destination,
    depth: usize,
    content: Vec<u8>,
    /// The first digit of a byte in hexadecimal.
    high: Option<u8>,
    /// A `?` that comes next only stands in for the last character.
    has_escape: bool,
}

pub(super) fn read(source: &[u8], document: &mut Document) {
    let text = match rtf::convert(source) {
        Body::Html(markup) => {
            document.found.with_links("", |links| html::read(&markup, links).text)
        }
        Body::Plain(text) => text,
    };
    document.add_text(&text);

    let (mut open, mut depth, mut count) = (None::<Open>, 0_usize, 0);
    // Word passes over such a group, so exploits scatter them through an object's data.
    let mut skipped_from = None;
    let mut close = |group: Option<Open>, document: &mut Document| {
        count += usize::from(group.as_ref().is_some_and(Open::is_binary));
        group.into_iter().for_each(|group| group.finish(count, document));
    };
    for token in Tokens(source) {
        match (token, open.as_mut().filter(|_| skipped_from.is_none())) {
            (Token::Open, _) => depth += 1,
            (Token::Close, _) => {
                skipped_from.take_if(|from| *from >= depth);
                close(open.take_if(|group| group.depth >= depth), document);
                depth = depth.saturating_sub(1);
            }
            // Targets are hidden in escapes. Those of ASCII letters are all that an address needs.
            (Token::Word(b"u", Some(unit)), Some(group)) if !group.is_binary() => {
                group.content.extend(u8::try_from(unit as u16).ok());
                group.has_escape = true;
            }
            (Token::Word(word, _), _) => {
                let destination = match word {
                    b"objdata" => Destination::Object,
                    b"pict" => Destination::Picture,
                    b"fldinst" => Destination::Field,
                    b"template" => Destination::Template,
                    b"objupdate" => {
                        document.found.add_trait("updates an embedded object");
                        continue;
                    }
                    _ => continue,
                };
                skipped_from = None;
                close(
                    open.replace(Open {
                        destination,
                        depth,
                        content: Vec::new(),
                        high: None,
                        has_escape: false,
                    }),
                    document,
                );
            }
            (Token::Symbol(b'*'), Some(group)) if depth > group.depth => skipped_from = Some(depth),
            (Token::Text(text), Some(group)) => group.push(text),
            (Token::Binary(bytes), Some(group)) => group.content.extend_from_slice(bytes),
            (Token::Byte(byte) | Token::Symbol(byte @ b'\\'), Some(group))
                if !group.is_binary() =>
            {
                group.content.push(byte);
            }
            _ => {}
        }
    }
    close(open, document);
}

impl Open {
    fn is_binary(&self) -> bool {
        matches!(self.destination, Destination::Object | Destination::Picture)
    }

    fn push(&mut self, text: &[u8]) {
        if !self.is_binary() {
            let stand_in = text.strip_prefix(b"?").filter(|_| self.has_escape);
            self.has_escape = false;
            return self.content.extend_from_slice(stand_in.unwrap_or(text));
        }
        for digit in text.iter().filter_map(|&byte| char::from(byte).to_digit(16)) {
            match self.high.take() {
                Some(high) => self.content.push(high << 4 | digit as u8),
                None => self.high = Some(digit as u8),
            }
        }
    }

    fn finish(self, number: usize, document: &mut Document) {
        match self.destination {
            Destination::Field => field::read_code(&ansi(&self.content), "", document),
            Destination::Template => {
                document.add_reference(Reference::Template, &ansi(&self.content), "")
            }
            Destination::Picture => {
                document.add_picture(format!("picture{number}"), self.content.into())
            }
            Destination::Object => {
                let path = format!("object{number}");
                let outcome = read_object(&self.content.into(), &path, document);
                outcome.unwrap_or_else(|why| document.found.leave_unread(&path, why));
            }
        }
    }
}

/// An object in the form of OLE 1: a version, a form, three names and the data (MS-OLEDS 2.2).
fn read_object(object: &Bytes, path: &str, document: &mut Document) -> Result<(), Failure> {
    const LINKED: u32 = 1;
    const DAMAGED: &str = "the embedded object is damaged";
    let mut rest = object.get(8..).ok_or(DAMAGED)?;
    let mut sized = || {
        let len = rest.size_at(0)?;
        rest.split_off(..len.checked_add(4)?).map(|value| &value[4..])
    };
    let mut name =
        || sized().map(|name| ansi(split_at_nul(name).map_or(name, |it| it.0))).ok_or(DAMAGED);
    let (class, topic, _item) = (name()?.to_ascii_lowercase(), name()?, name()?);
    if object.u32_at(4) == Some(LINKED) {
        document.add_reference(Reference::Object, &topic, "");
        return Ok(());
    }
    let data = object.slice_ref(sized().ok_or(DAMAGED)?);
    document.found.add_trait("embedded object");
    if class == "package" && !ole::is_compound(&data) {
        ole::read_package(&data, path, document);
    } else if class == "pbrush" || ole::is_compound(&data) {
        ole::embed(path, data, 1, document)?;
    } else {
        if class.starts_with("equation.") {
            document.found.add_trait("equation editor object");
        }
        document.found.add_part(path, data);
        return Err("an OLE object of this kind is not read".into());
    }
    Ok(())
}
