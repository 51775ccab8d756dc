//! Zip, tar, gzip and xz: passwords, damage and bombs.

use std::io::{Cursor, Write};

use zip::unstable::write::FileOptionsExt;
use zip::write::SimpleFileOptions;
use zip::{AesMode, CompressionMethod, ZipWriter};

use crate::support::pack::{carrying, gzip, tar, xz, zip, zip_with};
use crate::support::{Scratch, mbox, message};

const CENTRAL_HEADER: &[u8] = b"PK\x01\x02";

fn note(subject: &str) -> Vec<u8> {
    message(subject, "The meeting moved to room 4.").into_bytes()
}

fn positions(bytes: &[u8], needle: &[u8]) -> Vec<usize> {
    memchr::memmem::find_iter(bytes, needle).collect()
}

/// A zip of three messages, with one field of the second's directory entry overwritten.
fn zip_with_false_field(offset: usize, value: u32) -> Vec<u8> {
    let mut archive = zip(&[("a.eml", &note("A")), ("b.eml", &note("B")), ("c.eml", &note("C"))]);
    let at = positions(&archive, CENTRAL_HEADER)[1] + offset;
    archive[at..at + 4].copy_from_slice(&value.to_le_bytes());
    archive
}

#[test]
fn a_locked_entry_is_unread_until_its_password_is_given() {
    let options = SimpleFileOptions::default();
    let ciphers = [
        options.with_deprecated_encryption(b"Tiger7").unwrap(),
        options.with_aes_encryption(AesMode::Aes256, "Tiger7"),
    ];
    for cipher in ciphers {
        let scratch = Scratch::new();
        scratch.write("m.eml", carrying("a.zip", &zip_with(&[("a.eml", &note("Secret"))], cipher)));
        let locked = scratch.scan(&["m.eml"]);
        locked.assert_unread("m.eml!a.zip!a.eml", "--password");
        assert_eq!(locked.item("m.eml")["complete"], false);
        let wrong = scratch.scan(&["m.eml", "--password", "clean"]);
        wrong.assert_unread("m.eml!a.zip!a.eml", "none of those given");
        let open = scratch.scan(&["m.eml", "--password", "clean", "--password", "Tiger7"]);
        assert_eq!(open.item("m.eml!a.zip!a.eml")["message"]["subject"], "Secret");
    }
}

#[test]
fn stored_and_zip64_entries_are_read() {
    let options = SimpleFileOptions::default();
    for options in [options.compression_method(CompressionMethod::Stored), options.large_file(true)]
    {
        let archive = zip_with(&[("a", &note("A")), ("b", &note("B"))], options);
        assert_eq!(Scratch::scan_file("a.zip", archive).subjects(), ["A", "B"]);
    }
}

#[test]
fn zip_entries_that_share_a_name_are_all_read() {
    let mut archive = zip(&[("a.eml", &note("A")), ("b.eml", &note("B"))]);
    positions(&archive, b"b.eml").into_iter().for_each(|at| archive[at] = b'a');
    assert_eq!(Scratch::scan_file("a.zip", archive).subjects(), ["A", "B"]);
}

#[test]
fn a_zip_hidden_before_another_is_read() {
    let joined = [zip(&[("a.eml", &note("A"))]), zip(&[("b.eml", &note("B"))])].concat();
    let run = Scratch::scan_file("a.zip", joined);
    assert_eq!(run.subjects(), ["A", "B"]);
    run.assert_unread("a.zip", "leaves out entries");
}

#[test]
fn a_download_that_stopped_yields_the_messages_before_the_cut() {
    let mailbox = mbox((0..400).map(|number| message(&number.to_string(), "Body.")));
    let entries = [("first.eml", &note("First")[..]), ("All mail.mbox", mailbox.as_bytes())];
    // Takeout streams its zips, so each entry's sizes follow its data.
    let mut streamed = ZipWriter::new_stream(Cursor::new(Vec::new()));
    for (name, content) in entries {
        streamed.start_file(name, SimpleFileOptions::default()).unwrap();
        streamed.write_all(content).unwrap();
    }
    let streamed = streamed.finish().unwrap().into_inner().into_inner();
    for whole in [streamed, tar(&entries), gzip(&tar(&entries))] {
        let run = Scratch::scan_file("export", &whole[..whole.len() * 3 / 4]);
        assert_eq!(run.subjects()[..3], ["First", "0", "1"]);
        run.assert_unread("export!All mail.mbox", "cut off");
        run.assert_unread("export", "cut off");
    }
}

#[test]
fn a_tar_cut_between_entries_is_reported() {
    let archive = tar(&[("a.eml", &note("A")), ("b.eml", &note("B"))]);
    let run = Scratch::scan_file("a.tar", &archive[..1024]);
    assert_eq!(run.subjects(), ["A"]);
    run.assert_unread("a.tar", "the tar data is cut off");
}

#[test]
fn joined_and_padded_streams_are_read_to_the_end() {
    let [first, second] = ["A", "B"].map(|subject| mbox([message(subject, "Body.")]).into_bytes());
    let joined = [
        [gzip(&first), gzip(&second), vec![0; 512]].concat(),
        [xz(&first), xz(&second)].concat(),
        [tar(&[("a", &first)]), tar(&[("b", &second)])].concat(),
    ];
    for content in joined {
        let run = Scratch::scan_file("joined", content);
        assert_eq!(run.subjects(), ["A", "B"]);
        assert_eq!(run.summary()["incomplete"], 0);
    }
}

#[test]
fn a_bad_zip_entry_costs_one_record() {
    let [method, checksum, size] = [10, 16, 24];
    let faults = [
        (size, u32::MAX - 1, "expansion ratio"),
        (size, 40, "zip"),
        (checksum, 0, "damaged zip"),
        (method, 12, "compression method"),
    ];
    for (field, value, cause) in faults {
        let run = Scratch::scan_file("a.zip", zip_with_false_field(field, value));
        assert_eq!(run.subjects(), ["A", "C"], "{cause}");
        run.assert_unread("a.zip!b.eml", cause);
    }
}

#[test]
fn overlapping_zip_entries_are_refused() {
    let header_offset = 42;
    let run = Scratch::scan_file("a.zip", zip_with_false_field(header_offset, 0));
    assert_eq!(run.subjects(), ["B", "A", "C"]);
    run.assert_unread("a.zip", "overlap");
}

#[test]
fn a_gzip_bomb_is_refused_and_its_neighbours_are_judged() {
    let bomb =
        [gzip(mbox([message("B", "")]).as_bytes()), gzip(&vec![0; 8 << 20]).repeat(128)].concat();
    let run =
        Scratch::scan_file("a.tar", tar(&[("a", &note("A")), ("b.gz", &bomb), ("c", &note("C"))]));
    assert_eq!(run.subjects(), ["A", "C"]);
    run.assert_unread("a.tar!b.gz", "expansion ratio (200)");
}

#[test]
fn a_bomb_of_messages_is_refused_early_and_a_mailbox_under_the_limit_is_read_whole() {
    let megabyte = gzip(mbox([message("B", &"a".repeat(1 << 20))]).as_bytes());
    let scan = |copies| {
        let entries = [("b.gz", &megabyte.repeat(copies)[..]), ("c", &note("C"))];
        Scratch::scan_file("a.tar", tar(&entries))
    };
    let whole = scan(100);
    assert_eq!((whole.subjects().len(), whole.items().len()), (101, 101));

    let bomb = scan(350);
    bomb.assert_unread("a.tar!b.gz", "expansion ratio (200)");
    assert!(bomb.subjects().len() < 100, "the limit itself lies past 256 messages");
}

#[test]
fn what_lies_between_zeros_before_the_limit_is_judged() {
    let head = gzip(&tar(&[("zeros", &vec![0; 40 << 20]), ("a", &note("A")), ("b", &note("B"))]));
    let more = gzip(&tar(&[("zeros", &vec![0; 8 << 20])]));
    let run = Scratch::scan_file("a.tgz", [head, more.repeat(50)].concat());
    assert_eq!(run.subjects(), ["A", "B"]);
    run.assert_unread("a.tgz", "expansion ratio (200)");
}

#[test]
fn an_xz_stream_may_not_ask_for_gigabytes() {
    let mut stream = xz(&note("A"));
    // The first block's header: its dictionary size, then its checksum.
    stream[16] = 38;
    let checksum = crc32fast::hash(&stream[12..20]);
    stream[20..24].copy_from_slice(&checksum.to_le_bytes());
    Scratch::scan_file("a.xz", stream).assert_unread("a.xz", "decoder memory (256 MiB)");
}

#[test]
fn a_tar_name_may_not_fill_the_memory() {
    let archive = tar(&[("a.eml", &note("A")), (&"x".repeat(17 << 20), b"")]);
    let run = Scratch::scan_file("a.tar", archive);
    assert_eq!(run.subjects(), ["A"]);
    run.assert_unread("a.tar", "tar header size");
}

#[test]
fn nesting_stops_at_its_limit() {
    let nested = (0..20).fold(note("Deep"), |inner, _| zip(&[("z", &inner)]));
    let run = Scratch::scan_file("z", zip(&[("z", &nested), ("a", &note("A"))]));
    assert_eq!(run.subjects(), ["A"]);
    run.assert_unread(&run.paths()[0], "nesting depth (16)");
}

#[test]
fn a_stored_entry_with_a_wrong_checksum_is_damaged() {
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut archive = zip_with(&[("a.eml", &note("A")), ("b.eml", &note("B"))], stored);
    let room = positions(&archive, b"room 4")[0];
    archive[room] = b'R';
    let run = Scratch::scan_file("a.zip", archive);
    assert_eq!(run.subjects(), ["B"]);
    run.assert_unread("a.zip!a.eml", "damaged zip");
}

#[test]
fn a_zip_behind_other_bytes_is_opened_inside_an_archive_too() {
    let hidden = [b"#!/bin/sh\nexit\n".to_vec(), zip(&[("a.eml", &note("A"))])].concat();
    assert_eq!(Scratch::scan_file("a.tar", tar(&[("run.bin", &hidden)])).subjects(), ["A"]);
}

#[test]
fn an_adb_backup_is_read_unless_it_is_encrypted() {
    let mut packed = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    let archive = tar(&[("apps/a/f/a.eml", &note("A"))]);
    packed.write_all(&archive).unwrap();
    for (compressed, content) in [(1, packed.finish().unwrap()), (0, archive)] {
        let backup = [format!("ANDROID BACKUP\n5\n{compressed}\nnone\n").into(), content].concat();
        assert_eq!(Scratch::scan_file("b.ab", backup).subjects(), ["A"]);
    }
    let run = Scratch::scan_file("a.zip", zip(&[("b.ab", b"ANDROID BACKUP\n5\n1\nAES-256\n00\n")]));
    run.assert_unread("a.zip!b.ab", "encrypted adb backup");
}
