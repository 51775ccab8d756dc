//! `.msg`, PST and `winmail.dat`, the RTF inside them, and stored messages built to be costly.

use std::fs;
use std::io::{Cursor, Write};

use serde_json::{Value, json};

use crate::support::pack::{carrying, emlx};
use crate::support::pst::Pst;
use crate::support::{Run, Scratch, cribble, data, fixture};

const SUBJECT: u32 = 0x0037_001E;
const COMPRESSED_RTF: u32 = 0x1009_0102;

fn stored(name: &str) -> Vec<u8> {
    fs::read(fixture("mailboxes").join(name)).unwrap()
}

/// A `winmail.dat` with the given string or binary properties.
fn tnef(properties: &[(u32, &[u8])]) -> Vec<u8> {
    let mut list = (properties.len() as u32).to_le_bytes().to_vec();
    for (tag, value) in properties {
        list.extend([*tag, 1, value.len() as u32].into_iter().flat_map(u32::to_le_bytes));
        list.extend_from_slice(value);
        list.resize(list.len().next_multiple_of(4), 0);
    }
    let head = b"\x78\x9f\x3e\x22\x01\0\x01\x03\x90\x06\0";
    [head, &(list.len() as u32).to_le_bytes()[..], &list, b"\0\0"].concat()
}

/// What `inspect` says of a message with these properties.
fn inspect(properties: &[(u32, &[u8])]) -> Value {
    let scratch = Scratch::new();
    scratch.write("winmail.dat", tnef(properties));
    scratch.run(&["inspect", "winmail.dat"]).lines().remove(0)
}

/// The RTF is compressed by another implementation than the one under test.
fn inspect_rtf(rtf: &str) -> Value {
    inspect(&[(COMPRESSED_RTF, &compressed_rtf::compress_rtf(rtf).unwrap())])
}

#[test]
fn html_wrapped_in_rtf_keeps_its_link_targets() {
    let facts = inspect_rtf(
        r#"{\rtf1\ansi\ansicpg1251\fromhtml1{\fonttbl{\f0\fswiss Arial;}{\f1\fcharset134 SimSun;}}
        {\*\htmltag84 <a href="https://real.example.net/?a=\{1\}">}\htmlrtf {\field{\*\fldinst
        {HYPERLINK "https://rtf-only.example/"}}{\fldrslt \htmlrtf0 \'e4\'e0\htmlrtf }}\htmlrtf0
        {\*\htmltag92 </a>} {\f1 \'d6\'d0} \u8364? \u-10179?\u-8704?}"#,
    );
    assert_eq!(facts["links"].as_array().unwrap().len(), 1, "{facts:#}");
    assert_eq!(facts["links"][0]["host"], "real.example.net");
    assert_eq!(facts["text"], "да 中 € 😀");
}

#[test]
fn mail_written_as_rtf_keeps_its_link_targets() {
    let facts = inspect_rtf(
        r#"{\rtf1\ansi{\*\generator Editor}{\pict 00ff}1 <b> 2\par
        {\field{\*\fldinst{HYPERLINK "https://real.example.net/"}}{\fldrslt Sign in}} now}"#,
    );
    assert_eq!(facts["links"][0]["url"], "https://real.example.net/");
    assert_eq!(facts["links"][0]["text"], "sign in");
    assert_eq!(facts["text"], "1 <b> 2 sign in now");
}

#[test]
fn cut_off_rtf_is_reported() {
    let rtf = compressed_rtf::compress_rtf(r"{\rtf1 The meeting moved to room 4.}").unwrap();
    let run = Scratch::scan_file("w", tnef(&[(COMPRESSED_RTF, &rtf[..rtf.len() - 9])]));
    run.assert_unread("w", "the RTF data is cut off");
}

#[test]
fn a_property_cannot_write_a_header() {
    let facts = inspect(&[(SUBJECT, b"Hello\r\nFrom: forged@example.org")]);
    assert_eq!(facts["from"], Value::Null);
    assert!(facts["subject"].as_str().unwrap().ends_with("From: forged@example.org"));
}

#[test]
fn what_outlook_attaches_is_judged_on_its_own_headers() {
    for (name, file) in [("winmail.dat", "tnef/4-report.tnef"), ("fw.msg", "msg/4-report.msg")] {
        let run = Scratch::scan_file("m.eml", carrying(name, &stored(file)));
        let lure = run.item(&format!("m.eml!{name}!reported.eml"));
        assert_eq!(lure["message"]["sender"], "service@account-check.example");
        assert_eq!([&lure["verdict"], &run.item("m.eml")["verdict"]], ["phishing"; 2]);
    }
}

/// Another implementation writes the file, with streams that interleave. Past 7 MB the list of a
/// version 3 file's table sectors outgrows its header.
#[test]
fn a_large_fragmented_msg_gives_its_attachment() {
    let content: Vec<u8> = (0..2_000_000_u32).flat_map(u32::to_le_bytes).collect();
    for version in [cfb::Version::V3, cfb::Version::V4] {
        let mut file =
            cfb::CompoundFile::create_with_version(version, Cursor::new(Vec::new())).unwrap();
        file.create_storage("__attach_version1.0_#00000000").unwrap();
        let mut streams =
            ["__substg1.0_0037001E", "__attach_version1.0_#00000000/__substg1.0_37010102"]
                .map(|path| file.create_stream(path).unwrap());
        for piece in content.chunks(1 << 20) {
            for (stream, bytes) in streams.iter_mut().zip([&[b'x'; 700][..], piece]) {
                stream.write_all(bytes).and_then(|()| stream.flush()).unwrap();
            }
        }
        drop(streams);
        let scratch = Scratch::new();
        scratch.write("a.msg", file.into_inner().into_inner());
        scratch.run(&["extract", "a.msg!part1", "-o", "out"]);
        assert!(fs::read(scratch.path("out")).unwrap() == content, "{version:?}");
    }
}

#[test]
fn a_pst_gives_folders_and_leaves_out_contacts() {
    let run = Scratch::scan_file("a.pst", stored("mail.pst"));
    assert_eq!(run.items().iter().filter(|item| item["parent"] == "a.pst").count(), 4);
    assert_eq!(run.item("a.pst!1")["origin"]["folder"], "Mailbox/Inbox");
}

#[test]
fn a_newer_ost_is_read_and_an_unknown_version_is_named() {
    let mut ost = Pst::ost();
    let message = ost.text(0x37, "Lunch");
    let mut file = ost.build(&[([0x20_0024, message, 0], 0)], 1);
    assert_eq!(Scratch::scan_file("a.ost", &file).subjects(), ["Lunch"]);
    file[10] = 99;
    Scratch::scan_file("a.ost", file).assert_unread("a.ost", "PST version 99");
}

#[test]
fn damage_to_a_pst_costs_one_message_or_one_attachment() {
    let damaged_at = |offset: usize| {
        let mut pst = stored("mail.pst");
        pst[offset] ^= 1;
        Scratch::scan_file("a.pst", pst)
    };
    let (in_first_message, in_large_attachment) = (2200, 8000);
    let run = damaged_at(in_first_message);
    run.assert_unread("a.pst!1", "damaged PST: the checksum fails");
    assert_eq!(run.summary()["incomplete"], 1);
    let run = damaged_at(in_large_attachment);
    run.assert_unread("a.pst!3", "an attachment");
    assert_eq!(run.item("a.pst!3")["message"]["subject"], "Figures for März");
}

#[test]
fn a_cut_off_file_is_never_complete() {
    let scratch = Scratch::new();
    let mut count = 0;
    for name in ["mail.pst", "msg/3-figures.msg", "tnef/3-figures.tnef"] {
        let whole = stored(name);
        for len in (50..whole.len() - 600).step_by(211) {
            scratch.write(&format!("in/{count}"), &whole[..len]);
            count += 1;
        }
    }
    let items = scratch.scan(&["in"]).items();
    for path in (0..count).map(|number| format!("in/{number}")) {
        assert!(
            items.iter().any(|item| item["path"] == path && item["complete"] == false),
            "{path}"
        );
    }
}

#[test]
fn padding_after_a_tnef_is_no_attribute_and_padding_inside_hides_nothing() {
    let whole = tnef(&[(SUBJECT, b"Late")]);
    let (header, attributes) = whole.split_at(6);
    let padded = [header, &vec![0; 11 * 300_000], attributes, b"\r\n\0"].concat();
    let item = Scratch::scan_file("w", padded).item("w");
    assert_eq!((&item["message"]["subject"], &item["complete"]), (&json!("Late"), &json!(true)));
}

#[test]
fn rtf_that_unpacks_past_the_limit_is_reported() {
    // Each reference copies 16 bytes, so the writer never stands on its source, which would end it.
    let references = b"\xff".iter().chain(b"\x0d\x5e".iter().cycle().take(16));
    let mut rtf = b"\0\0\0\0\0\0\0\0LZFu\0\0\0\0\0{\\pict  ".to_vec();
    rtf.extend(references.cycle().take(17 * 300_000));
    Scratch::scan_file("w", tnef(&[(COMPRESSED_RTF, &rtf)]))
        .assert_unread("w", "limit on RTF size");
}

/// A `.msg` with these streams.
fn msg(streams: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for (path, content) in streams {
        file.create_storage_all(path.rsplit_once('/').unwrap().0).unwrap();
        file.create_stream(path).unwrap().write_all(content).unwrap();
    }
    file.into_inner().into_inner()
}

#[test]
fn msg_streams_that_share_their_sectors_are_refused() {
    let stream = |number, len| (format!("/__attach{number}/__substg1.0_37010102"), vec![7; len]);
    let subject = ("/__substg1.0_0037001E".to_owned(), b"Two".to_vec());
    let mut file = msg(&[subject, stream(0, 100_000), stream(1, 5_000)]);
    // A directory entry ends with its first sector and its length.
    let [large, small] = [100_000_u64, 5_000].map(|len| {
        (120..file.len()).step_by(128).find(|&at| file[at..at + 8] == len.to_le_bytes()).unwrap()
    });
    file.copy_within(large - 4..large + 8, small - 4);
    Scratch::scan_file("a.msg", file).assert_unread("a.msg", "streams are longer than the file");
}

#[test]
fn attached_messages_that_quote_a_boundary_do_not_grow_at_each_level() {
    let level = |depth| "/__attach0/__substg1.0_3701000D".repeat(depth);
    let subject = |depth: usize| {
        let text = format!("=_outlook_{}_mixed", depth.saturating_sub(1));
        (level(depth) + "/__substg1.0_0037001E", text.into_bytes())
    };
    let mut streams: Vec<_> = (0..10).map(subject).collect();
    streams.push((level(9) + "/__substg1.0_1000001E", vec![b'x'; 100_000]));
    let file = msg(&streams);
    let run = Scratch::scan_file("a.msg", &file);
    assert_eq!((run.items().len(), &run.summary()["incomplete"]), (10, &json!(0)));
    let converted = cribble::internals::to_mime(cribble::internals::Format::Msg, file.into(), None);
    assert!(converted.unwrap().mime.len() < 110_000);
}

const MESSAGE_ID: usize = 0x20_0024;

#[test]
fn a_pst_index_higher_than_any_file_needs_is_damaged() {
    let with_levels = |levels| {
        let mut pst = Pst::new();
        let data = pst.text(0x0037, "Found");
        Scratch::scan_file("a.pst", pst.build(&[([MESSAGE_ID, data, 0], 0)], levels))
    };
    assert_eq!(with_levels(8).item("a.pst!1")["message"]["subject"], "Found");
    with_levels(9).assert_unread("a.pst!1", "an index page is malformed");
}

#[test]
fn pst_recipients_count_by_the_memory_that_they_take() {
    let mut pst = Pst::new();
    let rows = pst.block(&[0; 8000], false);
    let rows = pst.repeated(rows, 100);
    let rows = pst.subnodes(&[[0x3F, rows, 0]]);
    // No columns, and rows of one byte in that subnode.
    let table = pst.heap(&[b"\x7c\0\0\0\0\0\0\0\x01\0\0\0\0\0\x3f\0\0\0"]);
    let message = [MESSAGE_ID, pst.text(0x0037, "Many"), pst.subnodes(&[[0x692, table, rows]])];
    let run = Scratch::scan_file("a.pst", pst.build(&[(message, 0)], 0));
    run.assert_unread("a.pst!1", "limit on message size");
}

#[test]
fn a_pst_cannot_make_a_record_long() {
    let mut pst = Pst::new();
    let name = pst.text(0x3001, &"n".repeat(255));
    let message = [MESSAGE_ID, pst.text(0x0037, "Lost"), pst.subnodes(&[[0x25, 0, 0]; 300])];
    let loop_of_folders = [([0x22, name, 0], 0x42), ([0x42, name, 0], 0x22), (message, 0x22)];
    let item = Scratch::scan_file("a.pst", pst.build(&loop_of_folders, 0)).item("a.pst!1");
    assert_eq!(item["origin"]["folder"].as_str().unwrap().split('/').count(), 4);
    assert_eq!(item["unread"].as_array().unwrap().len(), 1, "{item:#}");
}

#[test]
fn an_emlx_stub_past_the_nesting_limit_is_reported() {
    let with_depth = |depth| {
        let level = |n| format!("Content-Type: multipart/mixed; boundary=b{n}\n\n--b{n}\n");
        let levels: String = (0..depth).map(level).collect();
        let text = format!("Subject: Deep\n{levels}X-Apple-Content-Length: 9\n\n");
        Scratch::scan_file("1.emlx", emlx(&text))
    };
    with_depth(12).assert_unread("1.emlx", "outside the message");
    with_depth(20).assert_unread("1.emlx", "limit on nesting depth");
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn public_samples_give_what_other_readers_find() {
    let expectations = fs::read_to_string(data("formats/expected.jsonl")).unwrap();
    for line in expectations.lines() {
        let mut expected: Value = serde_json::from_str(line).unwrap();
        let file = expected["file"].as_str().unwrap().to_owned();
        let run = Run::of(
            cribble().current_dir(data("formats")).args(["scan", "--format", "jsonl", &file]),
        );
        if let Some(count) = expected["messages"].as_u64() {
            let items = run.items().into_iter().filter(|item| item["parent"] == *file);
            let mut subjects: Vec<_> =
                items.map(|item| item["message"]["subject"].clone()).collect();
            subjects.sort_by_key(|subject| subject.as_str().map(str::to_owned));
            assert_eq!(subjects.len() as u64, count, "{file}");
            assert!(expected.get("subjects").is_none_or(|all| *all == json!(subjects)), "{file}");
            continue;
        }
        if file == "msg/S_MIME test message signed.msg" {
            // The other reader stops at the wrapper around a signed message.
            expected["attachments"] = json!([
                "module_architecture.png",
                "03-07-2005 errata SharnErrata.pdf",
                "smime.p7s"
            ]);
        }
        let message = run.item(&file)["message"].clone();
        if let Some(subject) = expected.get("subject") {
            assert_eq!(subject, message["subject"].as_str().unwrap_or_default(), "{file}");
        }
        let [found, wanted] =
            [&message, &expected].map(|one| one["attachments"].as_array().unwrap());
        assert_eq!(found.len(), wanted.len(), "{file}");
        for (found, wanted) in found.iter().zip(wanted) {
            assert!(wanted.is_null() || wanted == "" || found == wanted, "{file}: {found}");
        }
    }
    assert_eq!(expectations.lines().count(), 52);
}
