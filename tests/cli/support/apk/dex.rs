//! A tiny assembler for DEX files that name calls and strings but do nothing.
//!
//! Every method returns at once, with the listed instructions behind that return.

use std::collections::BTreeSet;

use sha1::{Digest, Sha1};

use super::Put;

const METHOD: &str = "inert";

struct Class {
    name: String,
    parent: String,
    interface: Option<String>,
    /// The first is static and the others are virtual.
    methods: Vec<(String, Vec<Instruction>)>,
    /// The value of a static field.
    value: Option<String>,
}

/// An opcode and what it refers to.
struct Instruction(u8, Operand);

enum Operand {
    String(String),
    Type(String),
    /// Owner and name.
    Method(String, String),
    Field(String, String),
}

fn descriptor(class: &str) -> String {
    format!("L{};", class.replace('.', "/"))
}

fn parse(source: &str) -> Vec<Class> {
    let mut classes: Vec<Class> = Vec::new();
    for (word, rest) in source.lines().filter_map(|line| line.trim().split_once(' ')) {
        if word == "class" {
            let (rest, interface) =
                rest.split_once(" implements ").map_or((rest, None), |(rest, it)| (rest, Some(it)));
            let (name, parent) = rest.split_once(" extends ").unwrap_or((rest, "java.lang.Object"));
            classes.push(Class {
                name: descriptor(name),
                parent: descriptor(parent),
                interface: interface.map(descriptor),
                methods: vec![(METHOD.into(), Vec::new())],
                value: None,
            });
            continue;
        }
        let class = classes.last_mut().unwrap();
        let (owner, name) = rest.rsplit_once('.').unwrap_or_default();
        let (owner, name) = (descriptor(owner), name.to_owned());
        let mut add = |opcode, operand| {
            class.methods.last_mut().unwrap().1.push(Instruction(opcode, operand))
        };
        match word {
            "call" => add(0x71, Operand::Method(owner, name)),
            "virtual" => add(0x6e, Operand::Method(owner, name)),
            "field" => add(0x62, Operand::Field(owner, name)),
            "string" => add(0x1a, Operand::String(rest.into())),
            "type" => add(0x1c, Operand::Type(descriptor(rest))),
            "new" => add(0x22, Operand::Type(descriptor(rest))),
            "method" => class.methods.push((rest.into(), Vec::new())),
            "static" => class.value = Some(rest.into()),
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
    let (mut methods, mut fields) = (BTreeSet::new(), BTreeSet::new());
    let (mut types, mut strings) = (BTreeSet::from(["V"]), BTreeSet::new());
    for class in &classes {
        types.extend(class.interface.iter().chain([&class.parent]).map(String::as_str));
        strings.extend(class.value.as_deref());
        for (name, instructions) in &class.methods {
            methods.insert((class.name.as_str(), name.as_str()));
            for Instruction(_, operand) in instructions {
                match operand {
                    Operand::String(text) => strings.insert(text.as_str()),
                    Operand::Type(name) => types.insert(name),
                    Operand::Method(owner, name) => methods.insert((owner, name)),
                    Operand::Field(owner, name) => fields.insert((owner.as_str(), name.as_str())),
                };
            }
        }
    }
    types.extend(methods.iter().chain(&fields).map(|(owner, _)| *owner));
    strings.extend(types.iter().chain(methods.iter().chain(&fields).map(|(_, name)| name)));
    let (methods, fields, types) =
        (Vec::from_iter(methods), Vec::from_iter(fields), Vec::from_iter(types));
    let units = |text: &str| text.encode_utf16().collect::<Vec<_>>();
    let mut strings = Vec::from_iter(strings);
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
        (4, fields.len(), 8),
        (5, methods.len(), 8),
        (6, classes.len(), 32),
    ];
    for (kind, count, item_size) in tables.into_iter().filter(|table| table.1 > 0) {
        map.push((kind, count, data_start));
        data_start += count * item_size;
    }

    let (mut data, mut members) = (Vec::new(), Vec::new());
    map.push((0x2001, classes.iter().map(|class| class.methods.len()).sum(), data_start));
    for class in &classes {
        let members: &mut Vec<_> = members.push_mut(Vec::new());
        for (name, instructions) in &class.methods {
            let mut code = vec![0x0e, 0];
            for Instruction(opcode, operand) in instructions {
                code.u16(*opcode);
                match operand {
                    Operand::String(text) => code.u16(string_id(text)),
                    Operand::Type(name) => code.u16(type_id(name)),
                    Operand::Method(owner, name) => code.u16(method_id(owner, name)).u16(0),
                    Operand::Field(owner, name) => {
                        code.u16(fields.binary_search(&(owner, name)).unwrap())
                    }
                };
            }
            code.u16(0x0e);
            data.align();
            members.push((method_id(&class.name, name), data_start + data.len()));
            data.u16(1).put(6, 0).u32(0).u32(code.len() / 2).extend(code);
        }
        members[1..].sort_unstable();
    }

    let mut class_defs = Vec::new();
    map.push((0x2000, classes.len(), data_start + data.len()));
    for (class, members) in classes.iter().zip(members) {
        let data_offset = data_start + data.len();
        // No fields, one direct method that is public and static, and the virtual ones.
        let mut numbers = vec![0, 0, 1, members.len() - 1, members[0].0, 9, members[0].1];
        let mut last = 0;
        for &(id, code_offset) in &members[1..] {
            numbers.extend([id - std::mem::replace(&mut last, id), 1, code_offset]);
        }
        numbers.into_iter().for_each(|number| uleb(&mut data, number));
        let interfaces = class.interface.as_ref().map_or(0, |name| {
            data.align();
            data.u32(1).u16(type_id(name));
            data_start + data.len() - 6
        });
        let values = class.value.as_ref().map_or(0, |text| {
            data.extend([1, 0x37]);
            data.u16(string_id(text));
            data_start + data.len() - 4
        });
        class_defs.u32(type_id(&class.name)).u32(1).u32(type_id(&class.parent)).u32(interfaces);
        class_defs.u32(u32::MAX).u32(0).u32(data_offset).u32(values);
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
    (fields.iter().chain(&methods))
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
