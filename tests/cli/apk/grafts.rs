//! Malware that is padded, or grafted into an honest app, keeps its verdict.

use std::io::{Cursor, Read};
use std::{env, fs};

use cribble::apk::{self, Component};

use super::scan;
use crate::support::apk::App;
use crate::support::apk::outline::Outline;

fn malware() -> impl Iterator<Item = (String, App)> {
    App::all().into_iter().filter(|(_, app)| app.verdict.as_deref() == Some("malware"))
}

fn elements(tag: &str, names: &[String]) -> String {
    names.iter().map(|name| format!(r#"<{tag} android:name="{name}"/>"#)).collect()
}

fn declaration(component: &Component) -> String {
    let attribute = |key, value: &Option<String>| {
        value.as_ref().map_or(String::new(), |value| format!(r#"android:{key}="{value}""#))
    };
    let (tag, name) = (component.kind.tag(), &component.name);
    let guard = attribute("permission", &component.permission);
    let target = attribute("targetActivity", &component.target);
    let filter =
        elements("action", &component.actions) + &elements("category", &component.categories);
    format!(
        r#"<{tag} android:name="{name}" {guard} {target}><intent-filter>{filter}</intent-filter></{tag}>"#
    )
}

/// The host's package, permissions, components and code, with those of the payload added.
fn graft(payload: &App, host: &[u8]) -> Vec<u8> {
    let declared = apk::read(&host.to_vec().into(), &[]).unwrap().manifest;
    let own_package = payload.manifest.split('"').nth(1).unwrap();
    let components: String = declared.components.iter().map(declaration).collect();
    let permissions = elements("uses-permission", &declared.permissions);
    let manifest = (payload.manifest.replacen(own_package, &declared.package.unwrap(), 1))
        .replace(r#"name="."#, &format!(r#"name="{own_package}."#))
        .replace("@string/label", "Host")
        .replace("</application>", &format!("{components}</application>{permissions}"));

    let mut zip = App { manifest, ..payload.clone() }.zip();
    let mut archive = zip::ZipArchive::new(Cursor::new(host)).unwrap();
    for number in 1.. {
        let name = if number == 1 { "classes.dex".into() } else { format!("classes{number}.dex") };
        let (Ok(mut entry), mut code) = (archive.by_name(&name), Vec::new()) else { break };
        entry.read_to_end(&mut code).unwrap();
        zip.add(format!("classes{}.dex", number + 1), code);
    }
    zip.build()
}

#[track_caller]
fn assert_grafts_are_malware(host: &[u8], host_name: &str) {
    for (name, payload) in malware() {
        let record = scan(graft(&payload, host));
        assert_eq!(record["verdict"], "malware", "{name} in {host_name}: {record:#}");
    }
}

#[test]
fn padding_with_screens_icons_and_roles_lowers_no_verdict() {
    let screens =
        |text: &str| (0..200).map(|n| text.replace('#', &n.to_string())).collect::<String>();
    let code =
        screens("class o.S# extends android.app.Activity\ncall android.app.Activity.finish\n");
    let host = Outline {
        components: screens(r#"<activity android:name="o.S#"/>"#),
        ..Outline::new("READ_CONTACTS", &format!("class Main\nclass SmsApp\n{code}"))
    };
    assert_grafts_are_malware(&host.app().build(), "padding");
}

#[test]
#[ignore = "needs CRIBBLE_APKS"]
fn grafting_into_the_five_largest_real_apps_lowers_no_verdict() {
    let folder = fs::read_dir(env::var_os("CRIBBLE_APKS").unwrap()).unwrap();
    let mut paths = Vec::from_iter(folder.map(|file| file.unwrap().path()));
    paths.sort_by_key(|path| std::cmp::Reverse(fs::metadata(path).unwrap().len()));
    for path in &paths[..5] {
        assert_grafts_are_malware(&fs::read(path).unwrap(), &path.display().to_string());
    }
}
