//! Apps built to crash, stall or exhaust a reader.

use cribble::apk::{self, ApkFacts};
use cribble::blob::Blob;
use cribble::internals::Facts;
use rand::{RngExt, SeedableRng};

use super::{assert_unread, scan};
use crate::support::apk::zip::Zip;
use crate::support::apk::{App, Put, dex};
use crate::support::fixture;

fn notes_with_dex(dex: Vec<u8>) -> Vec<u8> {
    let mut zip = App::named("notes").zip();
    zip.entry("classes.dex").data = dex;
    zip.build()
}

#[test]
fn entries_that_share_their_bytes_are_refused() {
    let mut zip = App::named("notes").zip();
    let entry = zip.entry("classes.dex");
    entry.data.resize(1 << 20, 0);
    entry.aliases = (2..200).map(|number| format!("classes{number}.dex")).collect();
    assert_unread(&scan(zip.build()), "ZIP entries point at the same bytes");
}

#[test]
fn strings_that_share_their_bytes_are_refused() {
    let strings: String = (0..500).map(|number| format!("string {number}\n")).collect();
    let mut dex = dex::compile(&format!("class a.B\nstring !{}\n{strings}", "x".repeat(50_000)));
    for index in 1..500 {
        dex.copy_within(0x70..0x74, 0x70 + index * 4);
    }
    assert_unread(&scan(notes_with_dex(dex)), "DEX tables point at the same bytes");
}

#[test]
fn a_declared_size_or_count_is_not_believed() {
    let mut zip = App::named("notes").zip().deflated();
    zip.entry("classes.dex").declared_size = Some(3 << 30);
    assert_unread(&scan(zip.build()), "over the limit on code size");
    zip.entry("classes.dex").declared_size = Some(400 << 20);
    assert_unread(&scan(zip.build()), "damaged compressed data");

    let mut dex = dex::compile("class a.B");
    dex[56..60].fill(0xff);
    assert_unread(&scan(notes_with_dex(dex)), "damaged DEX string table");
}

#[test]
fn code_that_is_padded_with_zeros_is_still_judged() {
    let mut zip = App::named("banker").zip();
    zip.entry("classes.dex").data.resize(40 << 20, 0);
    assert_eq!(scan(zip.deflated().build())["verdict"], "malware");
}

#[test]
fn padding_past_a_limit_names_the_limit() {
    let copies = |name: fn(u32) -> String| {
        let add = |zip: Zip, number| zip.with(name(number), dex::compile("class a.B"));
        scan((2..300).fold(App::named("notes").zip(), add).build())
    };
    assert_unread(&copies(|number| format!("classes{number}.dex")), "limit on DEX files");
    assert_unread(&copies(|number| format!("assets/{number}")), "limit on carried files");

    let mut app = App::named("notes");
    app.manifest = app.manifest.replace("</manifest>", &("<a/>".repeat(50_000) + "</manifest>"));
    assert_unread(&scan(app.build()), "limit on binary XML elements");
}

#[test]
fn a_broken_dex_file_costs_only_itself() {
    let record = scan(App::named("sms-stealer").zip().with("classes2.dex", *b"junk").build());
    assert_unread(&record, "classes2.dex");
    assert_eq!(record["verdict"], "malware");
}

#[test]
fn no_change_to_an_app_makes_a_reader_panic() {
    let mut random = rand_pcg::Pcg64::seed_from_u64(4);
    let signed = ["v1-rsa", "rotated"].map(|name| fixture(&format!("apps/signed/{name}.apk")));
    let built =
        ["banker", "dropper", "stalkerware", "ransomware"].map(|name| App::named(name).build());
    let mut opened = 0;
    for original in built.into_iter().chain(signed.map(|path| std::fs::read(path).unwrap())) {
        for _ in 0..1000 {
            let mut bytes = original.clone();
            for _ in 0..random.random_range(1..12) {
                let (at, len) =
                    (random.random_range(..bytes.len() - 4), random.random_range(1..=4));
                bytes[at..at + len]
                    .fill([0, 0x7f, 0xff, random.random()][random.random_range(..4_usize)]);
            }
            let Ok(app) = apk::read(&Blob::from(bytes), &[]) else { continue };
            ApkFacts::FACTS.iter().for_each(|fact| app.values(fact.key, &mut |_| {}));
            serde_json::to_string(&app.inspect()).unwrap();
            opened += 1;
        }
    }
    assert!(opened > 3000, "only {opened} changed apps reached the inner readers");
}

#[test]
fn a_carried_bomb_is_refused_before_it_is_unpacked() {
    let mut zip = App::named("notes").zip();
    let bomb = zip.add("assets/bomb", dex::compile("class a.B"));
    (bomb.method, bomb.declared_size) = (8, Some(3 << 30));
    assert_unread(&scan(zip.build()), "limit on expansion of carried files");
}

#[test]
fn empty_deflate_blocks_do_not_hide_carried_code() {
    let mut zip = App::named("notes").zip();
    let entry = zip.add("assets/data", dex::compile("class a.B"));
    (entry.method, entry.empty_blocks) = (8, 150);
    assert_eq!(super::inspect(zip.build())["carried"][0], "assets/data");
}

#[test]
fn splits_share_the_limits_of_one_apk() {
    let manifest =
        format!(r#"<manifest package="a.b" split="s">{}</manifest>"#, "<a/>".repeat(30_000));
    let split = ("split.apk".to_owned(), Blob::from(App::new(&manifest, "").build()));
    let base = Blob::from(App::named("notes").build());
    let unread = |count| apk::read(&base, &vec![split.clone(); count]).unwrap().unread;
    assert_eq!(unread(1), []);
    assert!(unread(2)[0].why.contains("limit on binary XML elements"));
}

#[test]
fn resources_and_signatures_past_a_limit_are_reported() {
    for name in ["resources.arsc", "META-INF/A.RSA"] {
        let zip =
            App::named("notes").zip().with("META-INF/A.SF", *b"").with("META-INF/A.RSA", *b"");
        let mut zip = zip.deflated();
        assert!(!scan(zip.build())["unread"].to_string().contains("limit"));
        zip.entry(name).declared_size = Some(60 << 20);
        assert_unread(&scan(zip.build()), "limit on expansion of an app's entries");
    }
}

#[test]
fn one_string_used_many_times_counts_each_time() {
    let package = "p".repeat(1000);
    let components = r#"<activity android:name=".A"/>"#.repeat(40_000);
    let manifest = format!(
        r#"<manifest package="{package}"><application>{components}</application></manifest>"#
    );
    assert_unread(&scan(App::new(&manifest, "").build()), "limit on manifest text");
}

#[test]
fn the_manifests_of_a_bundle_share_one_limit() {
    let mut split = App::new(r#"<manifest package="com.example.notes" split="s"/>"#, "").zip();
    split.entry("AndroidManifest.xml").data.resize(16 << 20, 0);
    let split = split.deflated().build();
    let bundle = Zip::default().with("a.apk", split.clone()).with("b.apk", split);
    let bundle = bundle.with("base.apk", App::named("notes").build()).with("toc.pb", *b"");
    assert_unread(&scan(bundle.build()), "limit on binary XML size");
}

#[test]
fn a_flood_of_strings_is_refused() {
    let (mut dex, count) = (dex::compile("class a.B"), 10_000_001);
    let table = dex.len();
    dex.resize(table + count * 4, 0xff);
    dex[56..64].copy_from_slice(Vec::new().u32(count).u32(table));
    assert_unread(&scan(notes_with_dex(dex)), "limit on DEX strings");
}
