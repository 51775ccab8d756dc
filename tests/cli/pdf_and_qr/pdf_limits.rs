//! PDFs that are built to exhaust memory, the stack or time.

use std::sync::LazyLock;

use super::make::{HELLO, Object, Page, deflate, pdf, stream};
use super::{Attached, LURE, made};

#[track_caller]
fn assert_refused(pdf: &[u8], limit: &str) {
    Attached::new("a.pdf", pdf).assert_unread(&format!("over the limit on {limit}"));
}

/// 4 GiB of zeros.
fn bomb(entries: &str) -> Object {
    static RUNS: LazyLock<Vec<u8>> = LazyLock::new(|| deflate(&[129, 0].repeat(1 << 25)));
    stream(&format!("{entries}/Filter[/FlateDecode/RunLengthDecode]"), &*RUNS)
}

#[test]
fn a_bomb_is_refused_in_every_kind_of_stream() {
    let with_bomb = |catalog, resources, packed| {
        Page { catalog, resources, packed, more: vec![bomb("")], entries: "" }.showing(HELLO)
    };
    for pdf in [
        Page::default().with_content(bomb("")),
        with_bomb("/A<</EF<</F 5 0 R>>>>", "", &[]),
        with_bomb("", "/Font<</F<</ToUnicode 5 0 R>>>>", &[]),
        // Nothing but the cross-reference says that it holds objects.
        with_bomb("/Names 6 0 R", "", &[5]),
        [b"%PDF-1.7\n1 0 obj", &*bomb("/W[1 4 1]/Size 9"), b"\nstartxref\n9"].concat(),
    ] {
        assert_refused(&pdf, "PDF stream size");
    }
    assert_refused(&made("locked-bomb.pdf"), "size of PDF objects");
}

#[test]
fn an_object_stream_whose_filter_is_out_of_sight_is_not_opened() {
    let more =
        vec![stream("/Type/ObjStm/Filter 6 0 R", deflate(b"7 0 <<>>")), "/FlateDecode".into()];
    let pdf = Page { more, packed: &[5], ..Page::default() }.showing(HELLO);
    Attached::new("a.pdf", &pdf).assert_unread("stream of objects");
}

#[test]
fn a_limit_in_one_part_hides_nothing_in_another() {
    let entries = format!("/Annots[<</A<</S/URI/URI({LURE})>>>>]");
    let pdf = Page { entries: &entries, ..Page::default() }.with_content(bomb(""));
    assert_eq!(Attached::new("a.pdf", &pdf).urls(), [LURE]);
}

#[test]
fn counts_are_limited() {
    let pages = format!("<</Type/Pages/Kids[{}]>>", "<<>> ".repeat(10_001));
    assert_refused(&pdf(&["<</Pages 2 0 R>>".into(), pages.into()], &[]), "PDF pages");
    assert_refused(
        &Page { packed: &vec![4; 1_000_001], ..Page::default() }.showing(""),
        "PDF objects",
    );
    let picture = |side| stream(&format!("/Subtype/Image/Width {side}/Height {side}"), "");
    let with_pictures = |more| Page { more, ..Page::default() }.showing(HELLO);
    assert_refused(&with_pictures(vec![picture(4_000_000_000_u32)]), "pixels in a picture");
    assert_refused(&with_pictures(vec![picture(8000); 8]), "pixels in a message");
}

#[test]
fn recursion_ends() {
    let resources = "/XObject<</X 4 0 R>>";
    assert_refused(&Page { resources, ..Page::default() }.showing("/X Do"), "PDF nesting");

    let form = |next| {
        stream(&format!("/Resources<</XObject<</X {next} 0 R>>>>{:4000}", ""), "/X Do ".repeat(9))
    };
    let page = Page {
        resources: "/XObject<</X 5 0 R>>",
        more: (6..40).map(form).collect(),
        ..Page::default()
    };
    assert_refused(&page.showing("/X Do"), "PDF content");

    let page = Page {
        catalog: "/OpenAction 5 0 R",
        more: (6..99).map(|next| format!("<</Next {next} 0 R>>").into()).collect(),
        ..Page::default()
    };
    assert_refused(&page.showing(HELLO), "PDF nesting");

    let chained = |next| format!("<</Type/ObjStm/Length {next} 0 R>>stream\nx\nendstream").into();
    let page = Page { more: (2000..3001).map(chained).collect(), ..Page::default() };
    assert_refused(&page.showing(HELLO), "chained PDF object streams");
}

#[test]
fn inline_pictures_with_two_ends_are_read_through() {
    let content = "BI/W 1/H 1 ID x EI EI ".repeat(200) + HELLO;
    assert_eq!(Attached::new("a.pdf", &Page::default().showing(content)).text(), "hello");
}

#[test]
fn a_file_that_is_slow_to_repair_is_given_up() {
    let pdf = format!("%PDF-1.7\n{}", "<</a( ".repeat(1_000_000));
    assert_refused(pdf.as_bytes(), "milliseconds to open a PDF");
}

#[test]
fn no_way_of_numbering_an_object_stream_hides_a_bomb() {
    // Object 7 lies in object 5, which by its header is none of the document's.
    let renumbered = |header: &str, skipped: usize| {
        let page = Page {
            catalog: "/Names 7 0 R",
            more: vec!["null".into(); 2],
            packed: &[5],
            ..Page::default()
        };
        let mut file = page.showing(HELLO);
        let previous = String::from_utf8_lossy(&file).lines().nth_back(1).unwrap().to_owned();
        let object = file.len() + 1 + skipped;
        file.extend([b"\n", header.as_bytes(), &bomb(""), b"\nendobj\n"].concat());
        let (table, row) = (file.len(), format!("5 1\n{object:010} 00000 n \n"));
        let trailer = format!("trailer<</Root 1 0 R/Prev {previous}>>\nstartxref\n{table}\n%%EOF");
        [file, format!("xref\n{row}{trailer}").into()].concat()
    };
    assert_refused(&renumbered("15 0 obj", 1), "PDF stream size");
    assert_refused(&renumbered(&format!("5 %{:40}9\n0 obj", ""), 0), "PDF stream size");

    let (first, harmless) = (b"%PDF-1.7\n5 0 obj", stream("/Type/ObjStm/N 1/First 4", "7 0 <<>>"));
    let replaced = [&first[..], &harmless, b"\nendobj\n5 0 obj", &bomb("")].concat();
    assert_refused(&replaced, "PDF stream size");
    let stray = [&first[..], b" null\n", &bomb("/Type/Obj#53tm")].concat();
    Attached::new("a.pdf", &stray).assert_unread("stream of objects");
}
