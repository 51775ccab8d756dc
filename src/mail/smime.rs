//! Opaque-signed S/MIME, whose content anyone can read without a key (RFC 8551, 3.5.2).

use bytes::Bytes;

use super::MailFacts;
use super::header::{Field, Headers};
use super::mime;
use super::part::Part;
use crate::asn1::{CONTEXT_0, Value};
use crate::limits::NESTING;

/// 1.2.840.113549.1.7.2
const SIGNED_DATA: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02";
const OCTET_STRING: u8 = 0x04;

/// Puts what each signed part holds in its place. The signature is not checked and earns no trust.
pub(super) fn unwrap(parts: Vec<Part>, depth: u64, facts: &mut MailFacts) -> Vec<Part> {
    if !parts.iter().any(is_cms) || NESTING.check(depth).is_err() {
        return parts;
    }
    let mut unwrapped = Vec::new();
    for part in parts {
        let content = is_cms(&part).then(|| signed_content(&part.content(facts))).flatten();
        let Some(content) = content.map(Bytes::from) else {
            unwrapped.push(part);
            continue;
        };
        let headers = Headers::at(&content, 0);
        let name = part.name.as_deref().map(|name| without_suffix(name).unwrap_or(name));
        let name = name.filter(|name| !name.eq_ignore_ascii_case("smime"));
        if name.is_none() || headers.has(Field::ContentType) {
            let inner = mime::leaves(&content, headers, facts);
            unwrapped.extend(unwrap(inner, depth + 1, facts));
        } else {
            // A signed file, such as `contract.pdf.p7m`, and no message.
            unwrapped.push(Part::file(name.map(str::to_owned), content.clone()));
        }
    }
    unwrapped
}

fn is_cms(part: &Part) -> bool {
    part.media_type.ends_with("pkcs7-mime")
        || part.name.as_deref().and_then(without_suffix).is_some()
}

fn without_suffix(name: &str) -> Option<&str> {
    name.rsplit_once('.').filter(|it| it.1.eq_ignore_ascii_case("p7m")).map(|it| it.0)
}

/// `SignedData.encapContentInfo.eContent` (RFC 5652, 5.1).
fn signed_content(cms: &[u8]) -> Option<Vec<u8>> {
    let info = Value::first(cms)?;
    info.child(0).filter(|kind| kind.content == SIGNED_DATA)?;
    let wrapper = info.child(1)?.child(0)?.child(2)?.child(1).filter(|it| it.tag == CONTEXT_0)?;
    let string = wrapper.child(0)?;
    if string.tag == OCTET_STRING {
        return Some(string.content.to_vec());
    }
    // Writers that stream the content cut it into pieces.
    let (mut content, mut read) = (Vec::new(), 0);
    for piece in string.children().take_while(|piece| piece.tag == OCTET_STRING) {
        content.extend_from_slice(piece.content);
        read += piece.encoded.len();
    }
    (read == string.content.len()).then_some(content)
}
