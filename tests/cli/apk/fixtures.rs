//! The committed fixtures, one or more for each family of threats.

use std::collections::BTreeSet;
use std::{env, fs};

use super::{assert_unread, inspect, names, scan};
use crate::support::apk::{App, dex};
use crate::support::{finding_ids, fixture};

#[test]
fn committed_apps_match_their_sources() {
    for (name, app) in App::all() {
        let path = fixture(&app.output.clone().unwrap());
        if env::var_os("CRIBBLE_REBUILD").is_some() {
            fs::write(&path, app.build()).unwrap();
        }
        assert!(fs::read(path).unwrap() == app.build(), "{name} is stale: set CRIBBLE_REBUILD=1");
    }
}

#[test]
fn each_app_gets_its_verdict_for_the_right_reason() {
    for (name, app) in App::all() {
        let record = scan(app.build());
        assert_eq!(record["verdict"].as_str(), app.verdict.as_deref(), "{name}: {record:#}");
        for rule in &app.findings {
            assert!(finding_ids(&record).contains(&rule.as_str()), "{name}: {rule}: {record:#}");
        }
        assert_eq!(finding_ids(&record).is_empty(), app.findings.is_empty(), "{name}: {record:#}");
    }
}

#[test]
fn a_packed_app_is_partly_visible() {
    assert_unread(&scan(App::named("packed").build()), "partly visible: packed with Qihoo 360");
}

#[test]
fn a_cut_off_download_is_damaged_and_not_tampered_with() {
    let whole = App::named("dropper").build();
    let inner_end = whole.windows(4).position(|magic| magic == b"PK\x05\x06").unwrap() + 22;
    for len in [100, whole.len() / 2, inner_end + 10, whole.len() - 1] {
        let record = scan(&whole[..len]);
        assert_unread(&record, "cut-off download");
        assert_eq!(finding_ids(&record), [""; 0]);
    }
}

#[test]
fn api_references_agree_with_the_dex_crate() {
    for (name, app) in App::all().into_iter().filter(|(_, app)| app.cut_at.is_none()) {
        let file = ::dex::DexReader::from_vec(dex::compile(&app.code)).unwrap();
        let references = file.method_ids().map(Result::unwrap).map(|method| {
            let owner = file.get_type(method.class_idx().into()).unwrap();
            format!("{}->{}", owner.type_descriptor(), file.get_string(method.name_idx()).unwrap())
        });
        let is_api =
            |r: &String| ["Landroid/", "Ljava/", "Ljavax/"].iter().any(|p| r.starts_with(p));
        let expected = Vec::from_iter(references.filter(is_api).collect::<BTreeSet<_>>());
        assert_eq!(names(&inspect(app.build())["api_refs"]), expected, "{name}");
    }
}
