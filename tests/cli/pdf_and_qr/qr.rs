//! QR codes in pictures and in PDFs.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::make::{Code, HELLO, Page, deflate, png, stream};
use super::{Attached, LURE, made};

#[test]
fn a_code_is_read_in_every_format_and_frame() {
    for name in [
        "code.jpg",
        "progressive.jpg",
        "cmyk.jpg",
        "code.webp",
        "code.bmp",
        "rotated.png",
        "blurred.png",
        "animated.gif",
        "animated.webp",
    ] {
        let found = Attached::new(name, &made(name));
        assert_eq!((found.urls(), found.unread()), (vec![LURE], vec![]), "{name}");
        assert_eq!(
            (found.places(), found.traits()),
            (vec![&*format!("{name}, QR code")], vec!["qr code"])
        );
    }
}

#[test]
fn colours_hide_no_code() {
    let code = Code::new(LURE, 3, 4);
    let pairs: [(&[u8], &[u8]); 6] = [
        (&[255], &[0]),
        (&[228], &[255]),
        (&[208, 64, 64], &[240, 224, 96]),
        (&[0, 255], &[0, 0]),
        (&[255, 255], &[255, 0]),
        (&[255, 255, 255, 255], &[0, 0, 0, 0]),
    ];
    for (dark, light) in pairs {
        assert_eq!(Attached::new("a.png", &code.png(dark, light)).urls(), [LURE], "{dark:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn size_margin_and_place_hide_no_code(
        scale in 1..12_usize,
        margin in 0..5_usize,
        (left, top, right) in (0..300_usize, 0..300_usize, 0..70_usize),
    ) {
        let code = Code::new(LURE, scale, margin);
        let width = left + code.side + right;
        let mut pixels = vec![255; width * (top + code.side)];
        for (line, row) in pixels.chunks_mut(width).skip(top).zip(code.samples(&[0], &[255]).chunks(code.side)) {
            line[left..][..code.side].copy_from_slice(row);
        }
        let found = Attached::new("a.png", &png(width, top + code.side, &pixels));
        prop_assert_eq!(found.urls(), [LURE]);
    }
}

#[test]
fn a_harmless_code_does_not_stand_in_for_its_neighbour() {
    let other = "https://tickets.example.org/seat?row=4471";
    let [first, second] = [other, LURE].map(|url| Code::new(url, 3, 4));
    let pixels = [first.samples(&[0], &[255]), second.samples(&[255], &[0])].concat();
    assert_eq!(
        Attached::new("a.png", &png(first.side, 2 * first.side, &pixels)).urls(),
        [other, LURE]
    );
}

#[test]
fn a_payload_gives_the_link_that_a_phone_would_open() {
    for (payload, url) in [
        ("login.example.net/a", Some("http://login.example.net/a")),
        (
            r"MEBKM:TITLE:Sign in;URL:https\://login.example.net/a;;",
            Some("https://login.example.net/a"),
        ),
        ("Seat 14.b", None),
    ] {
        let found = Attached::new("a.png", &Code::new(payload, 2, 4).png(&[0], &[255]));
        assert_eq!((found.urls(), found.traits()), (Vec::from_iter(url), vec!["qr code"]));
    }
}

#[test]
fn a_picture_without_a_code_counts_as_read_unless_it_is_damaged() {
    let stripes: Vec<u8> = (0..200 * 60).map(|at| (at % 7 * 40) as u8).collect();
    for picture in [png(1, 1, &[0]), png(200, 60, &stripes)] {
        let found = Attached::new("logo.png", &picture);
        assert!(found.traits().is_empty() && found.unread().is_empty(), "{found:?}");
    }
    Attached::new("a.jpg", &made("code.jpg")[..100]).assert_unread("a damaged picture");
}

#[test]
fn pictures_past_a_limit_are_named() {
    let mut huge = made("animated.gif");
    huge[6..10].fill(0xff);
    Attached::new("a.gif", &huge).assert_unread("pixels in a picture");

    let ring = |at: usize| (at % 10).abs_diff(5).max((at / 400 % 10).abs_diff(5));
    let finders: Vec<u8> = (0..400 * 400).map(|at| [0, 0, 255, 0, 255, 255][ring(at)]).collect();
    Attached::new("a.png", &png(400, 400, &finders)).assert_unread("QR finder patterns");
}

#[track_caller]
fn assert_on_page(page: Page, content: impl AsRef<[u8]>, how: &str) {
    let found =
        Attached::new("a.pdf", &page.showing([HELLO.as_bytes(), content.as_ref()].concat()));
    let expected = (vec![LURE], vec!["a.pdf, QR code, page 1"], vec![]);
    assert_eq!((found.urls(), found.places(), found.unread()), expected, "{how}");
}

/// A page information segment, and a generic region that is coded like a fax.
fn jbig2(side: u32, fax: &[u8]) -> Vec<u8> {
    let size = [side, side, 0, 0].map(u32::to_be_bytes).concat();
    let segment = |number, kind, data: &[u8]| {
        [&[0, 0, 0, number, kind, 0, 1][..], &(data.len() as u32).to_be_bytes(), data].concat()
    };
    [
        segment(0, 48, &[&size[..], &[0; 3]].concat()),
        segment(1, 38, &[&size[..], &[0, 1], fax].concat()),
    ]
    .concat()
}

#[test]
fn a_code_is_read_in_every_kind_of_pdf_picture() {
    let code = Code::new(LURE, 4, 4);
    let (side, fax) = (code.side, made("code.fax"));
    let pack =
        |bits: &[bool]| (0..).zip(bits).map(|(at, &bit)| u8::from(bit) << (7 - at)).sum::<u8>();
    let bits = code.dark.chunks(side).flat_map(|row| row.chunks(8).map(pack)).collect();
    for (entries, data) in [
        ("/Filter/DCTDecode", made("code.jpg")),
        ("/Filter/JPXDecode", made("code.jp2")),
        ("/Filter/JBIG2Decode", jbig2(side as u32, &fax)),
        (&format!("/Filter/CCITTFaxDecode/DecodeParms<</K -1/Columns {side}>>"), fax),
        ("/ImageMask true", bits),
        (
            "/BitsPerComponent 8/ColorSpace[/Indexed/DeviceRGB 1<ffffff000080>]",
            code.samples(&[1], &[0]),
        ),
        ("/BitsPerComponent 16/ColorSpace/DeviceGray", code.samples(&[0, 255], &[255, 0])),
        (
            "/BitsPerComponent 8/ColorSpace/DeviceCMYK/Filter/Fl",
            deflate(&code.samples(&[0, 0, 0, 255], &[0; 4])),
        ),
    ] {
        let more =
            vec![stream(&format!("/Subtype/Image/Width {side}/Height {side}{entries}"), data)];
        let page = Page { resources: "/XObject<</X 5 0 R>>", more, ..Page::default() };
        assert_on_page(page, "99 0 0 99 50 50 cm/X Do", entries);
    }
    let start = format!("BI/W {side}/H {side}/BPC 8/CS/G ID ");
    let inline = [start.as_bytes(), &code.samples(&[0], &[255]), b"\nEI "].concat();
    assert_on_page(Page::default(), inline, "inline");
}

#[test]
fn a_code_that_is_cut_into_pictures_is_put_together() {
    let code = Code::new(LURE, 4, 4);
    let entries =
        format!("/Subtype/Image/Width {}/Height {}/BitsPerComponent 8", code.side, code.side / 2);
    let samples = code.samples(&[0], &[255]);
    let more = samples.chunks(samples.len() / 2).map(|half| stream(&entries, half)).collect();
    let page = Page { resources: "/XObject<</A 5 0 R/B 6 0 R>>", more, ..Page::default() };
    assert_on_page(page, "100 0 0 50 200 300 cm/B Do 1 0 0 1 0 1 cm/A Do", "halves");
}

#[test]
fn a_code_that_is_drawn_is_read() {
    let code = Code::new(LURE, 1, 0);
    let squares = code.drawn(|x, y| format!("{x} {y} 1 1 re "));
    let lines = code.drawn(|x, y| format!("{x} {y} m {} {y} l ", x + 1));
    let blocks = code.drawn(|x, y| format!("1 0 0 1 {x} {y} Tm(a)Tj "));
    for (how, content) in [
        ("one path", format!("{squares} f")),
        ("a path each", code.drawn(|x, y| format!("{x} {y} 1 1 re f "))),
        ("white on black", format!("-9 -9 50 50 re f 1 1 1 rg {squares} f*")),
        ("small and turned", format!("0.3 0.3 -0.3 0.3 0 0 cm {squares} f")),
        ("as large as the page", format!("6 0 0 6 -30 -30 cm {squares} f")),
        ("lines", format!("{lines} S")),
        ("a clip", format!("{squares} W n/Gradient sh")),
        ("under a clear sheet", format!("{squares} f/Clear gs 1 g 0 0 20 20 re f")),
        ("block characters", format!("BT/Blocks 1 Tf {blocks} ET")),
    ] {
        let resources = "/ExtGState<</Clear<</ca 0>>>>\
                         /Font<</Blocks<</FirstChar 97/Widths[1000]/Encoding<</Differences[97/block]>>>>>>";
        let page = Page { resources, ..Page::default() };
        assert_on_page(page, format!("3 0 0 3 120 150 cm {content}"), how);
    }
}
