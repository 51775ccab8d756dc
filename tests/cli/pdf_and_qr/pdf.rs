//! Text, links, actions, embedded files and locks.

use super::make::{HELLO, Page, deflate, stream};
use super::{Attached, LURE, made};

fn read(pdf: &[u8]) -> Attached {
    Attached::new("a.pdf", pdf)
}

#[test]
fn glyphs_are_joined_into_words_by_where_they_stand() {
    let content = "BT/F 10 Tf 50 700 Td[(Ve)40(rify)-300(your)]TJ 0 -12 Td(acc)Tj 15 0 Td(ount)Tj ET \
                   BT/F 10 Tf 0 1 -1 0 90 90 Tm(to)Tj(day)Tj ET \
                   BT/F 10 Tf 9 9 Td(!)Tj 0.1 0 Td(!)Tj ET";
    let found = read(&Page::default().showing(content));
    assert_eq!(found.text(), "verify your account today !");
    assert!(found.unread().is_empty() && found.traits().is_empty(), "{found:?}");
}

#[test]
fn fonts_say_which_letters_their_codes_are() {
    let map = "1 beginbfrange <0001> <001a> <0061> endbfrange";
    let resources = "/Font<</A<</Subtype/Type0/Encoding/Identity-H/ToUnicode 5 0 R>>\
                     /B<</Subtype/Type1/Encoding<</Differences[1/f_i/uni006C/eacute]>>>>\
                     /C<</Subtype/Type0/Encoding/90ms-RKSJ-H>>>>";
    let content = "BT 20 TL/A 9 Tf<001000010019>'/B 9 Tf<010203>'/C 9 Tf<90bf8b81>' ET";
    let page = Page { resources, more: vec![stream("", map)], ..Page::default() };
    assert_eq!(read(&page.showing(content)).text(), "pay filé 請求");
}

#[test]
fn text_is_read_in_forms_notes_and_fields() {
    let page = Page {
        resources: "/XObject<</X 5 0 R>>",
        entries: "/Annots[<</Subtype/Stamp/AP<</N 6 0 R>>>><</Subtype/Widget/V(field)>>\
                  <</Subtype/FreeText/Contents<feff006e006f00740065>>>]",
        more: ["BT/F 9 Tf 0 50 Td(form)Tj ET", "BT/F 9 Tf(stamp)Tj ET"]
            .map(|content| stream("/Subtype/Form", content))
            .into(),
        ..Page::default()
    };
    assert_eq!(read(&page.showing("/X Do")).text(), "form stamp field note");
}

#[test]
fn every_filter_is_undone() {
    let content = b"BT/F 9 Tf(Hello)Tj";
    let lzw =
        weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8).encode(content);
    let above = [0; 9].iter().chain(content);
    let differences: Vec<u8> = content.iter().zip(above).map(|(a, b)| a.wrapping_sub(*b)).collect();
    let predicted = [&[2], &differences[..9], &[2], &differences[9..]].concat();
    for (filters, data) in [
        ("[/AHx/Fl/Fl]", hex::encode(deflate(&deflate(content))).into_bytes()),
        ("/ASCII85Decode", b"6<#U-+?:QDAgg2]\nCi\"#=<,)~>".to_vec()),
        ("/RunLengthDecode", b"\x0bBT/F 9 Tf(He\xffl\x03o)Tj\x80".to_vec()),
        ("/LZWDecode", lzw.unwrap()),
        ("/FlateDecode/DecodeParms<</Predictor 12/Columns 9>>", deflate(&predicted)),
        ("/FlateDecode", deflate(content)[2..].to_vec()),
    ] {
        let pdf = Page::default().with_content(stream(&format!("/Filter{filters}"), data));
        assert_eq!(read(&pdf).text(), "hello", "{filters}");
    }
}

#[test]
fn what_only_looks_like_the_end_of_the_content_hides_no_text() {
    let operands = "0 ".repeat(40);
    let content = format!("{operands} n BT/F 9 Tf(DREI EI )Tj BI/W 1/H 1/BPC 8 ID x EI (more)Tj");
    let found = read(&Page::default().showing(content));
    assert_eq!((found.text(), found.unread()), ("drei ei more", vec![]));
}

#[test]
fn a_link_is_found_however_it_is_written() {
    let action = format!("<</S/URI/URI({LURE})>>");
    let packed =
        stream("/Type/ObjStm/N 1/First 4/Filter/Fl", deflate(format!("6 0 {action}").as_bytes()));
    let link = |action: &str| format!("/Annots[<</Subtype/Link/A {action}>>]");
    let escaped = link(&format!("<</S/U#52I/U#52I<{}>>>", hex::encode(LURE)));
    let (in_stream, relative) = (link("6 0 R"), link("<</S/URI/URI(session?id=4471)>>"));
    let base = "/URI<</Base(https://login.example.net/)>>";
    for page in [
        Page { entries: &in_stream, more: vec![packed], packed: &[5], ..Page::default() },
        Page { entries: &escaped, ..Page::default() },
        Page { entries: &relative, catalog: base, ..Page::default() },
    ] {
        let found = read(&page.showing(HELLO));
        assert_eq!((found.urls(), found.places()), (vec![LURE], vec!["a.pdf, page 1"]));
    }
    let bare = link("<</S/URI/URI(login.example.net/a)>>");
    let found = read(&Page { entries: &bare, ..Page::default() }.showing(HELLO));
    assert_eq!(found.urls(), ["http://login.example.net/a"]);
}

#[test]
fn a_link_has_the_words_that_it_covers() {
    let line = |y| format!("<</Rect[72 {y} 200 {}]/A<</S/URI/URI({LURE})>>>>", y + 11);
    let entries = format!("/Annots[{}{}<</A<</S/URI/URI(tel:5550142)>>>>]", line(698), line(686));
    let content = "BT/F 10 Tf 50 700 Td(See www.bank.)Tj 25 -12 Td(example.org)Tj 0 -12 Td(now)Tj";
    let found = read(&Page { entries: &entries, ..Page::default() }.showing(content));
    let link = found.0["links"].as_array().unwrap().iter().find(|link| link["url"] == LURE);
    assert_eq!(link.unwrap()["text"], "www.bank.example.org");
    assert!(found.text().contains("5550142"), "{found:?}");
}

#[test]
fn actions_are_named_and_give_their_links() {
    let script = format!("<</S/JavaScript/JS(app.launchURL\\('{LURE}'\\))>>");
    let on_opening = format!("/OpenAction<</S/GoTo/Next[{script}]>>");
    let submit = format!("/A<</S/SubmitForm/F<</FS/URL/F({LURE})>>>>");
    let cases: [(&str, &[&str], Option<&str>); 7] = [
        ("/OpenAction[3 0 R/Fit]", &[], None),
        ("/A<</S/Launch/F(appendix.pdf)>>", &[], None),
        ("/AA<</K<</S/JavaScript/JS(check)>>>>", &["script"], None),
        (&on_opening, &["acts on opening", "script"], Some(LURE)),
        ("/A<</S/Launch/Win<</F(cmd.exe)/P(/c dir)>>>>", &["launches a program"], None),
        (&submit, &["sends a form"], Some(LURE)),
        (
            r"/AA<</O<</S/GoToE/F(\\\\files.example.net\\a)>>>>",
            &["acts on opening", "remote file"],
            Some("file://files.example.net/a"),
        ),
    ];
    for (catalog, traits, url) in cases {
        let found = read(&Page { catalog, ..Page::default() }.showing(HELLO));
        assert_eq!((&*found.traits(), found.urls()), (traits, Vec::from_iter(url)), "{catalog}");
    }
}

#[test]
fn an_embedded_file_is_read_like_an_attachment() {
    let entries = "/Annots[<</Subtype/FileAttachment/FS<</F(t.jpg)/EF<</F 5 0 R/UF 5 0 R>>>>>>]";
    let more = vec![stream("/Filter/FlateDecode", deflate(&made("code.jpg")))];
    let found = read(&Page { entries, more, ..Page::default() }.showing(HELLO));
    assert_eq!((found.traits(), found.files().len()), (vec!["embedded file"], 2));
    assert_eq!((found.urls(), found.places()), (vec![LURE], vec!["a.pdf!t.jpg, QR code"]));
}

#[test]
fn a_locked_document_opens_with_its_password_only() {
    for name in ["rc4.pdf", "aes-128.pdf", "aes-256.pdf"] {
        let locked = read(&made(name));
        locked.assert_unread("locked");
        assert_eq!((locked.traits(), locked.urls()), (vec!["encrypted"], vec![]), "{name}");
        let opened = Attached::with_options(name, &made(name), &["--password", "tulip"]);
        assert_eq!((opened.text(), opened.urls()), ("your statement", vec![LURE]), "{name}");
    }
    let found = read(&made("empty-password.pdf"));
    assert_eq!(
        (found.traits(), found.urls(), found.unread()),
        (vec!["encrypted"], vec![LURE], vec![])
    );
}

#[test]
fn what_shows_no_readable_text_is_named() {
    read(&Page::default().showing("0 0 9 9 re f")).assert_unread("a document without text");
    let resources = "/Font<</F<</Subtype/Type0/Encoding/Identity-H>>>>";
    read(&Page { resources, ..Page::default() }.showing(HELLO)).assert_unread("which letters");
    read(&Page::default().showing(format!("{HELLO}(unclosed"))).assert_unread("content is damaged");
    read(&Page::default().with_content(stream("/Filter/New", HELLO))).assert_unread("is damaged");
    let catalog = "/NeedsRendering true";
    read(&Page { catalog, ..Page::default() }.showing(HELLO)).assert_unread("by the viewer");
}

#[test]
fn a_document_that_does_not_open_still_gives_its_links() {
    let found = read(format!("%PDF-1.4\n7 0 obj<</A<</S/URI/URI({LURE})>>>>").as_bytes());
    found.assert_unread("does not open");
    assert_eq!(found.urls(), [LURE]);
}

#[test]
fn a_file_with_nothing_in_it_counts_as_read() {
    let with = |entry| read(format!("%PDF-1.4\n1 0 obj<</Type/Catalog{entry}>>\n%%EOF").as_bytes());
    assert_eq!(with("").unread(), [""; 0]);
    assert_eq!(read(b"removed").unread(), [""; 0]);
    with("/A<41>").assert_unread("does not open");
}

#[test]
fn a_caption_or_hidden_letters_do_not_make_a_picture_into_text() {
    let scan = |text: &str| {
        let picture = stream("/Subtype/Image/Width 1/Height 1", "a");
        let page =
            Page { resources: "/XObject<</X 5 0 R>>", more: vec![picture], ..Page::default() };
        Attached::new("a.pdf", &page.showing(format!("q 500 0 0 700 0 0 cm/X Do Q BT {text} ET")))
    };
    let words = format!("({})Tj", "Minutes ".repeat(8));
    scan("/F 9 Tf 50 750 Td(Page 1)Tj").assert_unread("without text");
    for hidden in ["/F 9 Tf 50 750 Td 3 Tr", "/F 9 Tf 50 -90 Td", "/F 0.1 Tf 50 750 Td"] {
        let found = scan(&format!("{hidden}{words}"));
        found.assert_unread("without text");
        assert!(found.text().starts_with("minutes"), "{hidden}");
    }
    assert!(scan(&format!("/F 9 Tf 50 750 Td{words}")).unread().is_empty());
}

#[test]
fn a_link_through_a_protocol_handler_leads_to_its_host() {
    for (target, url) in [
        (format!("ms-word:ofe|u|{LURE}"), LURE),
        ("search-ms:q=a&crumb=location:%5C%5Ca.example@SSL%5Cs&d=x".into(), "file://a.example/s"),
    ] {
        let entries = format!("/Annots[<</A<</S/URI/URI({target})>>>>]");
        let pdf = Page { entries: &entries, ..Page::default() }.showing(HELLO);
        assert_eq!(Attached::new("a.pdf", &pdf).urls()[0], url);
    }
}
