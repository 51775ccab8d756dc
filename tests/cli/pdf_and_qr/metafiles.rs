//! Text and codes in EMF and WMF pictures.

use super::make::Code;
use super::{Attached, LURE};

fn numbers(numbers: &[usize]) -> Vec<u8> {
    numbers.iter().flat_map(|&number| (number as u32).to_le_bytes()).collect()
}

fn emf(kind: usize, fields: &[&[u8]]) -> Vec<u8> {
    let header = [&numbers(&[1, 88])[..], &[0; 32], b" EMF", &[0; 44]].concat();
    let fields = fields.concat();
    [header, numbers(&[kind, 8 + fields.len()]), fields, numbers(&[14, 8])].concat()
}

fn wmf(kind: u16, fields: &[&[u8]]) -> Vec<u8> {
    let (header, fields) = ([&b"\x01\0\x09\0\0\x03"[..], &[0; 12]].concat(), fields.concat());
    [header, numbers(&[3 + fields.len() / 2]), kind.to_le_bytes().into(), fields].concat()
}

#[test]
fn text_and_codes_are_read_in_every_kind_of_record() {
    let wide: Vec<u8> = LURE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let code = Code::new(LURE, 4, 4);
    let header = numbers(&[40, code.side, code.side, 24 << 16 | 1, 0, 0, 0, 0, 0, 0]);
    let pixels = code.samples(&[0; 3], &[255; 3]);
    let png = code.png(&[0], &[255]);
    let image = numbers(&[0x0500_4008, 40 + png.len(), 0, 0, 1, 0, 0, 0, 0, 1]);
    for (number, picture) in (1..).zip([
        emf(84, &[&[0; 36], &numbers(&[LURE.len(), 52]), &wide]),
        emf(81, &[&[0; 40], &numbers(&[64, 40, 104, pixels.len()]), &header, &pixels]),
        emf(70, &[&[0; 4], b"EMF+", &image, &png]),
        wmf(0x521, &[&(LURE.len() as u16).to_le_bytes(), LURE.as_bytes(), &[0; 4]]),
        wmf(0xf43, &[&[0; 22], &header, &pixels]),
    ]) {
        let found = Attached::new("picture", &picture);
        assert_eq!((found.urls(), found.unread()), (vec![LURE], vec![]), "{number}");
        Attached::new("picture", &picture[..picture.len() - 12]).assert_unread("cut off");
    }
}
