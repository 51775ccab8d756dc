//! Signers, on fixtures that apksigner signed (`fixtures/apps/sign.sh`).

use std::fs;
use std::io::{Cursor, Read};

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{assert_unread, inspect, names, scan};
use crate::support::apk::zip::Zip;
use crate::support::apk::{App, Put};
use crate::support::fixture;

fn signed(name: &str) -> Vec<u8> {
    fs::read(fixture(&format!("apps/signed/{name}.apk"))).unwrap()
}

/// Each fixture with the hashes of the certificates that signed it.
fn signers() -> Vec<(String, Vec<String>)> {
    let table = fs::read_to_string(fixture("apps/signed/signers.tsv")).unwrap();
    let row = |line: &str| {
        let (name, hashes) = line.split_once('\t').unwrap();
        let mut hashes: Vec<_> = hashes.split(' ').map(String::from).collect();
        hashes.sort();
        (name.into(), hashes)
    };
    table.lines().map(row).collect()
}

/// The entries, without any signing block.
fn unpacked(name: &str) -> Zip {
    let mut archive = zip::ZipArchive::new(Cursor::new(signed(name))).unwrap();
    (0..archive.len()).fold(Zip::default(), |zip, index| {
        let (mut entry, mut data) = (archive.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut data).unwrap();
        zip.with(entry.name_raw(), data)
    })
}

fn number(bytes: &[u8], offset: usize) -> usize {
    u32::from_le_bytes(bytes[offset..][..4].try_into().unwrap()) as usize
}

/// Where the signing block starts and ends.
fn block_range(apk: &[u8]) -> (usize, usize) {
    let end = number(apk, apk.len() - 6);
    (end - number(apk, end - 24) - 8, end)
}

/// The ids and values in a fixture's signing block.
fn pairs(name: &str) -> Vec<(u32, Vec<u8>)> {
    let apk = signed(name);
    let (start, end) = block_range(&apk);
    let mut rest = &apk[start + 8..end - 24];
    let next = || {
        let pair = rest.split_off(..8 + number(rest.get(..4)?, 0))?;
        Some((number(pair, 8) as u32, pair[12..].to_vec()))
    };
    std::iter::from_fn(next).collect()
}

fn with_pairs(name: &str, pairs: &[(u32, Vec<u8>)]) -> Vec<u8> {
    let apk = signed(name);
    let (start, end) = block_range(&apk);
    let mut body = Vec::new();
    pairs.iter().for_each(|(id, value)| body.u64(value.len() + 4).u32(*id).extend(value));
    let size = (body.len() as u64 + 24).to_le_bytes();
    let mut rebuilt = [&apk[..start], &size, &body, &size, b"APK Sig Block 42"].concat();
    let directory_offset = rebuilt.len();
    rebuilt.extend(&apk[end..apk.len() - 6]);
    rebuilt.u32(directory_offset).u16(0);
    rebuilt
}

#[track_caller]
fn assert_claimed_only(bytes: Vec<u8>) {
    assert_unread(&scan(&bytes), "changed or damaged after it was signed");
    let facts = inspect(bytes);
    assert_eq!(facts["signature"], "broken");
    assert_ne!(facts["signers"], json!([]));
    assert_eq!(facts["verified_signers"], json!([]));
}

#[test]
fn every_scheme_and_key_verifies_until_a_byte_changes() {
    for (name, hashes) in signers() {
        let mut bytes = signed(&name);
        let facts = inspect(&bytes);
        assert_eq!(names(&facts["signers"]), hashes, "{name}");
        assert_eq!(names(&facts["verified_signers"]), hashes, "{name}");
        let record = scan(&bytes);
        assert_eq!(record["apk"]["signature"], "verified", "{name}");
        assert_eq!(record["verdict"], "benign", "{name}");
        assert_eq!(record["sha256"], hex::encode(Sha256::digest(&bytes)), "{name}");
        let label = bytes.windows(4).position(|text| text == b"otes").unwrap();
        bytes[label] = b'V';
        assert_claimed_only(bytes);
    }
}

#[test]
fn an_unsigned_build_is_reported_and_changes_no_verdict() {
    let record = scan(App::named("notes").build());
    assert_eq!(record["apk"]["signature"], "unsigned");
    assert_eq!(record["verdict"], "benign");
}

#[test]
fn an_unknown_algorithm_is_unchecked_and_never_benign() {
    let mut pairs = pairs("v1-v2-debug");
    let signer = &mut pairs[0].1;
    let first_signature = 12 + number(signer, 8) + 8;
    signer[first_signature..][..2].fill(0x77);
    let record = scan(with_pairs("v1-v2-debug", &pairs));
    assert_eq!(record["apk"]["signature"], "unchecked");
    assert_unread(&record, "unsupported algorithm");
}

#[test]
fn a_split_without_the_bases_signer_breaks_the_signature() {
    let split = App::new(r#"<manifest package="com.example.notes" split="s"/>"#, "").build();
    let bundle = Zip::default().with("base.apk", signed("v2-v3-ec")).with("split_s.apk", split);
    assert_eq!(scan(bundle.build())["apk"]["signature"], "broken");
}

#[test]
fn a_debug_key_is_recognised() {
    assert_eq!(inspect(signed("v1-v2-debug"))["certificates"][0]["key"], "debug");
    assert_eq!(inspect(signed("v1-rsa"))["certificates"][0]["key"], json!(null));
}

#[test]
fn v1_covers_every_entry_and_nothing_else() {
    assert_ne!(inspect(unpacked("v1-rsa").build())["verified_signers"], json!([]));
    assert_claimed_only(unpacked("v1-rsa").with("assets/added", *b"x").build());
    assert_claimed_only(unpacked("v1-rsa").with("classes.dex", *b"twin").build());
    let mut removed = unpacked("v1-rsa");
    removed.entries.retain(|entry| entry.name != b"resources.arsc");
    assert_claimed_only(removed.build());
    for name in ["META-INF/RSA.SF", "META-INF/RSA.RSA"] {
        let mut forged = unpacked("v1-rsa");
        let data = &mut forged.entry(name).data;
        *data.last_mut().unwrap() ^= 1;
        assert_claimed_only(forged.build());
    }
}

#[test]
fn stripping_a_newer_scheme_breaks_the_older_one() {
    assert_claimed_only(unpacked("v1-v2-debug").build());
    assert_claimed_only(with_pairs("v2-v3-ec", &pairs("v2-v3-ec")[..1]));
}

#[test]
fn the_first_block_of_an_id_counts_and_other_ids_are_ordinary() {
    let (own, foreign) = (pairs("v1-v2-debug").remove(0), pairs("v2-dsa-rsa4096").remove(0));
    let source_stamp = (0x6dff_800d, foreign.1.clone());
    let plain = inspect(signed("v1-v2-debug"));
    let facts = inspect(with_pairs("v1-v2-debug", &[source_stamp, own, foreign]));
    assert_eq!(
        (&facts["signers"], &facts["verified_signers"]),
        (&plain["signers"], &plain["signers"])
    );
}

#[test]
fn a_signing_block_padded_past_the_limit_is_reported() {
    let mut pairs = pairs("v2-v3-ec");
    pairs.push((1, vec![0; 64 << 20]));
    assert_unread(&scan(with_pairs("v2-v3-ec", &pairs)), "limit on signature size");
}

#[test]
fn v3_1_has_the_layout_of_v3() {
    let mut pairs = pairs("v2-v3-ec");
    pairs.push((0x1b93_ad61, pairs[1].1.clone()));
    let facts = inspect(with_pairs("v2-v3-ec", &pairs));
    assert_eq!(facts["certificates"][0]["schemes"], json!(["v2", "v3", "v3.1"]));
    assert_eq!(facts["verified_signers"], facts["signers"]);
}

#[test]
fn a_pasted_signature_is_claimed_and_never_verified() {
    let mut app = App::named("sms-stealer").zip();
    let donor = unpacked("v1-rsa").entries.into_iter();
    app.entries.extend(donor.filter(|entry| entry.name.starts_with(b"META-INF/")));
    assert_claimed_only(app.build());
    assert_claimed_only(with_pairs("v1-v2-debug", &pairs("v2-v3-ec")));
}

#[test]
fn the_v1_signer_is_the_certificate_that_the_signer_info_names() {
    /// Splits off a value whose length takes two bytes.
    fn take<'a>(bytes: &mut &'a [u8]) -> &'a [u8] {
        bytes.split_off(..4 + usize::from(u16::from_be_bytes([bytes[2], bytes[3]]))).unwrap()
    }
    // The certificates are the second such value under a context tag.
    let split = |pkcs7: &[u8]| {
        let tags = pkcs7.windows(2).enumerate().filter(|(_, tag)| tag == b"\xa0\x82");
        let start = tags.map(|(offset, _)| offset).nth(1).unwrap();
        let mut rest = &pkcs7[start..];
        (pkcs7[23..start].to_vec(), take(&mut rest)[4..].to_vec(), rest.to_vec())
    };
    let (_, foreign, _) = split(&unpacked("v1-v2-debug").entry("META-INF/DEBUG.RSA").data);
    let mut zip = unpacked("v1-rsa");
    let pkcs7 = &mut zip.entry("META-INF/RSA.RSA").data;
    let (before, own, after) = split(pkcs7);
    // Rewritten in BER without lengths, as some signing tools do.
    let start = [b"\x30\x80", &pkcs7[4..15], b"\xa0\x80\x30\x80", &before, b"\xa0\x80"].concat();
    *pkcs7 = [start, foreign, own, vec![0; 2], after, vec![0; 6]].concat();

    let (facts, plain) = (inspect(zip.build()), inspect(signed("v1-rsa")));
    assert_eq!(
        (&facts["signers"], &facts["verified_signers"]),
        (&plain["signers"], &plain["signers"])
    );
}
