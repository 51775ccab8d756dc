//! Office Open XML and OpenDocument.

use super::{Found, compound, packaged, sized};
use crate::support::pack::{carrying, zip};

const TEXT: (&str, &[u8]) = ("word/document.xml", b"<d><p><t>Minutes</t></p></d>");

fn ooxml(parts: &[(&str, &[u8])]) -> Vec<u8> {
    zip(&[&[("[Content_Types].xml", &b"<Types/>"[..])], parts].concat())
}

fn with_part(path: &str, xml: &str) -> Found {
    Found::in_file("a.docx", ooxml(&[TEXT, (path, xml.as_bytes())]))
}

fn related(kind: &str, target: &str) -> String {
    format!("<R><Relationship Id='a' Type='x/{kind}' Target='{target}' TargetMode='External'/></R>")
}

#[test]
fn runs_are_joined_and_a_link_keeps_its_text() {
    let body = "<w:p><w:t>Pass</w:t><w:t>word &amp; more</w:t></w:p>\
        <w:p><w:hyperlink r:id='a' w:anchor='x'><w:t>Open</w:t></w:hyperlink></w:p>";
    let relationships = related("hyperlink", "https://a.example/");
    let parts =
        [("word/_rels/d.xml.rels", relationships.as_bytes()), ("word/d.xml", body.as_bytes())];
    let found = Found::in_file("a.docx", ooxml(&parts));
    assert_eq!(
        (found.text(), found.urls()),
        ("password & more open", vec!["https://a.example/#x"])
    );
    assert_eq!(found.0["links"][0]["text"], "open");
    assert_eq!(found.unread(), "");
}

#[test]
fn only_what_loads_from_another_network_is_remote() {
    let cases = [
        ("attachedTemplate", "HTTPS://a.example/t", Some("remote template")),
        ("attachedTemplate", r"file:///\\192.0.2.1@SSL\t", Some("remote template")),
        ("attachedTemplate", r"file:///C:\Users\a.b\t.dotx", None),
        ("attachedTemplate", r"\\server\templates\t.dotx", None),
        ("oleObject", "mhtml:https://a.example/!x-usc:https://a.example/", Some("remote object")),
        ("oleObject", "ms-msdt:/id x", Some("remote object")),
        ("frame", "&#104;ttp://a.example/", Some("remote object")),
        ("image", "https://a.example/logo.png", None),
    ];
    for (kind, target, expected) in cases {
        let found = with_part("word/_rels/any.rels", &related(kind, target));
        let remote = ["remote template", "remote object"].into_iter().find(|it| found.has(it));
        assert_eq!(remote, expected, "{target}");
    }
}

#[test]
fn fields_and_formulas_show_links_and_dde() {
    let field = |code: &str| {
        let pieces: String =
            code.chars().map(|it| format!("<instrText>{it}</instrText>")).collect();
        let xml =
            format!("<p><fldChar fldCharType='begin'/>{pieces}<fldChar fldCharType='end'/></p>");
        with_part("word/header1.xml", &xml)
    };
    assert!(field(" ddeauto inert \"topic\"").has("dde"));
    assert_eq!(
        field("HYPERLINK \"https://a.example/\" \\o \"tip\"").urls(),
        ["https://a.example/"]
    );
    let formula = with_part("xl/s.xml", "<c><f>HYPERLINK(\"https://a.\"&amp;\"example/\")</f></c>");
    assert_eq!(formula.urls(), ["https://a.example/"]);
    assert!(with_part("xl/e.xml", "<ddeLink ddeService='inert'/>").has("dde"));
    let name =
        with_part("xl/workbook.xml", "<definedName name='_xlnm.Auto_Open1'>A1</definedName>");
    assert!(name.has("macros start on opening"));
}

#[test]
fn a_packaged_file_goes_by_the_name_that_it_would_run_under() {
    let object =
        compound(&[("/\x01Ole10Native", &sized(&packaged("notes.pdf", "a.js", b"// inert")))]);
    let found = Found::in_file("a.docx", ooxml(&[TEXT, ("word/embeddings/o.bin", &object)]));
    assert_eq!(found.names(), ["a.docx", "a.js"]);
}

#[test]
fn opendocument_is_read_alike() {
    let content = b"<d><script:event-listener script:event-name='dom:load'/><text:p>See \
        <text:a xlink:href='https://a.example/'><text:span>this</text:span></text:a></text:p></d>";
    let found = Found::in_file("a.odt", zip(&[("mimetype", b"x"), ("content.xml", content)]));
    assert_eq!((found.text(), found.urls()), ("see this", vec!["https://a.example/"]));
    assert!(found.has("macros start on opening"));
}

#[test]
fn what_is_not_read_is_named() {
    assert!(
        Found::in_file("a.docx", ooxml(&[("word/d.xml", b"<p/>")])).unread().contains("no text")
    );
    assert!(with_part("word/a.xml", "<a><b>").unread().contains("cut off"));
    assert!(with_part("word/a.xml", &"<a>".repeat(2000)).unread().contains("XML nesting"));
    let unknown = compound(&[("/Drawing", b"x")]);
    let found = Found::in_file("a.docx", ooxml(&[TEXT, ("word/embeddings/o.bin", &unknown)]));
    assert!(found.unread().contains("OLE object"));
}

#[test]
fn a_locked_document_opens_with_a_given_a_quoted_or_the_default_password() {
    let locked =
        |password| msoffice_crypto::encrypt_ooxml_standard(&ooxml(&[TEXT]), password).unwrap();
    let message = carrying("a.docx", &locked("7731"));
    assert!(Found::in_message(&message, &[]).unread().contains("locked"));
    assert_eq!(Found::in_message(&message, &["--password", "7731"]).text(), "minutes");
    let quoting = message.replacen("attached.", "attached. Password: 7731", 1);
    assert_eq!(Found::in_message(quoting, &[]).text(), "minutes");
    let found = Found::in_file("a.xlsx", locked("VelvetSweatshop"));
    assert!(found.has("default password") && found.text() == "minutes");
}

#[test]
fn a_caption_does_not_make_a_picture_into_text() {
    let photo = std::fs::read(crate::support::fixture("pdf-and-qr/blurred.png")).unwrap();
    let photo = [photo, vec![0; 9000]].concat();
    let with = |text| Found::in_file("a.docx", ooxml(&[text, ("word/media/a", &photo)])).unread();
    assert!(with(TEXT).contains("has no text"));
    let letter = format!("<p><t>{}</t></p>", "Minutes ".repeat(8));
    assert_eq!(with((TEXT.0, letter.as_bytes())), "");
}

#[test]
fn an_imported_chunk_gives_its_links_under_any_name() {
    let found = with_part("word/chunk.dat", "Please <a href='https://a.example/'>sign</a>");
    assert_eq!(found.urls(), ["https://a.example/"]);
}
