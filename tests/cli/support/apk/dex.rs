//! A tiny assembler for DEX files that name calls and strings but do nothing.
//!
//! Each class gets one method that returns at once, with the listed instructions behind that return.

use std::collections::BTreeSet;

use sha1::{Digest, Sha1};

use super::Put;

const METHOD: &str = "inert";

struct Class {
    name: String,
    parent: String,
    /// Owner and name.
    calls: Vec<(String, String)>,
    strings: Vec<String>,
    types: Vec<String>,
}

fn descriptor(class: &str) -> String {
    format!("L{};", class.replace('.', "/"))
}

fn parse(source: &str) -> Vec<Class> {
    let mut classes: Vec<Class> = Vec::new();
    for (word, rest) in source.lines().filter_map(|line| line.trim().split_once(' ')) {
        if word == "class" {
            let (name, parent) = rest.split_once(" extends ").unwrap_or((rest, "java.lang.Object"));
            let (name, parent) = (descriptor(name), descriptor(parent));
            classes.push(Class { name, parent, calls: vec![], strings: vec![], types: vec![] });
            continue;
        }
        let class = classes.last_mut().unwrap();
        match (word, rest.rsplit_once('.')) {
            ("call", Some((owner, name))) => class.calls.push((descriptor(owner), name.into())),
            ("string", _) => class.strings.push(rest.into()),
            ("type", _) => class.types.push(descriptor(rest)),
            _ => panic!("cannot assemble `{word} {rest}`"),
        }
    }
    classes
}

/// UTF-8 as Java writes it.
pub fn mutf8(text: &str) -> Vec<u8> {
    let encode = |unit: u16| match unit {
        1..=0x7f => vec![unit],
        ..=0x7ff => vec![0xc0 | unit >> 6, 0x80 | unit & 0x3f],
        _ => vec![0xe0 | unit >> 12, 0x80 | unit >> 6 & 0x3f, 0x80 | unit & 0x3f],
    };
    text.encode_utf16().flat_map(encode).map(|byte| byte as u8).collect()
}

fn uleb(out: &mut Vec<u8>, mut number: usize) {
    while number > 0x7f {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub fn compile(source: &str) -> Vec<u8> {
    with_version(source, "035")
}

pub fn with_version(source: &str, version: &str) -> Vec<u8> {
    assemble(source, version, 0, 0)
}

/// A version 041 container with one DEX file for each source.
pub fn container(sources: &[&str]) -> Vec<u8> {
    let join = |size| {
        sources.iter().fold(Vec::new(), |mut all, source| {
            all.extend(assemble(source, "041", all.len(), size));
            all
        })
    };
    join(join(0).len())
}

/// Layout: header, id tables, code, class data, strings, map. Offsets count from `-start`.
fn assemble(source: &str, version: &str, start: usize, container_size: usize) -> Vec<u8> {
    let classes = parse(source);
    let own_methods = classes.iter().map(|class| (class.name.as_str(), METHOD));
    let calls =
        classes.iter().flat_map(|class| &class.calls).map(|(o, n)| (o.as_str(), n.as_str()));
    let methods = Vec::from_iter(own_methods.chain(calls).collect::<BTreeSet<_>>());
    let named = classes.iter().flat_map(|class| class.types.iter().chain([&class.parent]));
    let types = methods.iter().map(|method| method.0).chain(named.map(String::as_str)).chain(["V"]);
    let types = Vec::from_iter(types.collect::<BTreeSet<_>>());
    let constants = classes.iter().flat_map(|class| &class.strings).map(String::as_str);
    let strings =
        constants.chain(types.iter().copied()).chain(methods.iter().map(|method| method.1));
    let units = |text: &str| text.encode_utf16().collect::<Vec<_>>();
    let mut strings = Vec::from_iter(strings.collect::<BTreeSet<_>>());
    strings.sort_by_cached_key(|text| units(text));
    let string_id = |text: &str| strings.binary_search_by_key(&units(text), |s| units(s)).unwrap();
    let type_id = |name: &str| types.binary_search(&name).unwrap();
    let method_id = |owner: &str, name: &str| methods.binary_search(&(owner, name)).unwrap();

    let header_size = if version == "041" { 0x78 } else { 0x70 };
    let mut map = vec![(0, 1, start)];
    let mut data_start = start + header_size;
    let tables = [
        (1, strings.len(), 4),
        (2, types.len(), 4),
        (3, 1, 12),
        (5, methods.len(), 8),
        (6, classes.len(), 32),
    ];
    for (kind, count, item_size) in tables {
        map.push((kind, count, data_start));
        data_start += count * item_size;
    }

    let (mut data, mut code_offsets) = (Vec::new(), Vec::new());
    map.push((0x2001, classes.len(), data_start));
    for class in &classes {
        let mut code = vec![0x0e, 0];
        class.strings.iter().for_each(|text| _ = code.u16(0x1a).u16(string_id(text)));
        class.types.iter().for_each(|name| _ = code.u16(0x1c).u16(type_id(name)));
        class
            .calls
            .iter()
            .for_each(|(owner, name)| _ = code.u16(0x71).u16(method_id(owner, name)).u16(0));
        code.u16(0x0e);
        data.align();
        code_offsets.push(data_start + data.len());
        data.u16(1).put(6, 0).u32(0).u32(code.len() / 2).extend(code);
    }

    let mut class_defs = Vec::new();
    map.push((0x2000, classes.len(), data_start + data.len()));
    for (class, code_offset) in classes.iter().zip(code_offsets) {
        class_defs.u32(type_id(&class.name)).u32(1).u32(type_id(&class.parent)).u32(0);
        class_defs.u32(u32::MAX).u32(0).u32(data_start + data.len()).u32(0);
        // No fields and one direct method, which is public and static.
        let numbers = [0, 0, 1, 0, method_id(&class.name, METHOD), 9, code_offset];
        numbers.into_iter().for_each(|number| uleb(&mut data, number));
    }

    let mut ids = Vec::new();
    map.push((0x2002, strings.len(), data_start + data.len()));
    for string in &strings {
        ids.u32(data_start + data.len());
        uleb(&mut data, units(string).len());
        data.extend(mutf8(string).iter().chain(&[0]));
    }
    types.iter().for_each(|name| _ = ids.u32(string_id(name)));
    ids.u32(string_id("V")).u32(type_id("V")).u32(0);
    methods
        .iter()
        .for_each(|(owner, name)| _ = ids.u16(type_id(owner)).u16(0).u32(string_id(name)));

    data.align();
    let map_offset = data_start + data.len();
    map.push((0x1000, 1, map_offset));
    data.u32(map.len());
    map.iter().for_each(|&(kind, count, offset)| _ = data.u32(kind).u32(count).u32(offset));

    let mut signed = Vec::new();
    signed
        .u32(data_start - start + data.len())
        .u32(header_size)
        .u32(0x1234_5678)
        .u64(0)
        .u32(map_offset);
    for kind in 1..=6 {
        let (_, count, offset) = map.iter().find(|item| item.0 == kind).unwrap_or(&(0, 0, 0));
        signed.u32(*count).u32(*offset);
    }
    signed.u32(data.len()).u32(data_start);
    if version == "041" {
        signed.u32(container_size).u32(start);
    }
    signed.extend([ids, class_defs, data].concat());
    let summed = [&Sha1::digest(&signed)[..], &signed].concat();
    let mut file = format!("dex\n{version}\0").into_bytes();
    file.u32(libdeflater::adler32(&summed)).extend(summed);
    file
}
