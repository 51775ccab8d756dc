//! The call graph: which code counts as one component's, and the path that shows it.

use super::scan;
use crate::support::apk::dex;
use crate::support::apk::outline::Outline;
use crate::support::{Scratch, finding_ids, fixture};

const RECEIVER: &str = "class Sms\ncall android.telephony.SmsMessage.createFromPdu";
const UPLOAD: &str = "call java.net.Socket.connect";

fn app(code: &str) -> Outline {
    Outline::new("RECEIVE_SMS", &format!("{RECEIVER}\n{}", code.replace("UPLOAD", UPLOAD)))
}

/// The evidence for `sms-upload`, in an app whose receiver of SMS goes on with this code.
fn upload_path(code: &str) -> Option<String> {
    let record = scan(app(code).app().build());
    let mut findings = record["findings"].as_array().unwrap().iter();
    findings.find(|it| it["id"] == "sms-upload").map(|it| it["evidence"].to_string())
}

#[test]
fn the_evidence_is_the_path() {
    let path =
        upload_path("new o.Job\nclass o.Job implements java.lang.Runnable\nmethod run\nUPLOAD");
    let wanted = "com.example.app.Sms.inert > SmsMessage.createFromPdu; \
                  com.example.app.Sms.inert > o.Job.run > Socket.connect";
    assert!(path.as_ref().is_some_and(|path| path.contains(wanted)), "{path:?}");
}

#[test]
fn threads_handlers_coroutines_and_workers_are_followed() {
    for (edge, code) in [
        ("thread", "new o.T\nclass o.T extends java.lang.Thread\nmethod run"),
        ("handler", "new o.H\nclass o.H extends android.os.Handler\nmethod handleMessage"),
        ("coroutine", "new o.C\nclass k.a\nclass o.C extends k.a\nmethod b"),
        ("worker", "type o.W\nclass o.W extends androidx.work.Worker\nmethod doWork"),
        ("service", "type com.example.app.Work\nclass Work\nmethod onStartCommand"),
        ("interface", "virtual o.I.send\nclass o.I\nclass o.Impl implements o.I\nmethod send"),
        ("inherited", "virtual o.B.send\nclass o.B extends o.A\nclass o.A\nmethod send"),
        ("initialiser", "field o.K.INSTANCE\nclass o.K\nmethod <clinit>"),
        (
            "bridge",
            "new o.J\ncall android.webkit.WebView.addJavascriptInterface\nclass o.J\nmethod post",
        ),
    ] {
        assert!(upload_path(&format!("{code}\nUPLOAD")).is_some(), "{edge}");
    }
}

#[test]
fn unrelated_code_does_not_add_up() {
    for (why, code) in [
        ("another component", "class Main"),
        ("a screen that it names", "type com.example.app.Main\nclass Main\nmethod onCreate"),
        ("a class that nothing uses", "class o.Unused"),
        (
            "another method of a helper",
            "new o.H\nvirtual o.H.log\nclass o.H\nmethod log\nmethod send",
        ),
    ] {
        assert_eq!(upload_path(&format!("{code}\nUPLOAD")), None, "{why}");
    }
}

#[test]
fn a_renamed_library_is_followed_to_the_platform_at_any_depth_and_across_files() {
    let link = |n: usize| format!("class a.b{n}\nmethod c\nvirtual a.b{}.c\n", n + 1);
    let library = (0..40).map(link).collect::<String>() + "class a.b40\nmethod c\n" + UPLOAD;
    let zip = app("virtual a.b0.c").app().zip().with("classes2.dex", dex::compile(&library));
    let findings = scan(zip.build())["findings"].to_string();
    assert!(findings.contains("a.b2.c > (34 more) > a.b37.c"), "{findings}");
}

#[test]
fn a_librarys_name_hides_no_flow_and_a_loop_ends() {
    let code = "virtual okhttp3.A.a\nclass okhttp3.A extends okhttp3.A\nmethod a\nvirtual okhttp3.A.a\nUPLOAD";
    assert!(upload_path(code).is_some());
}

#[test]
fn a_secret_is_found_however_it_is_kept() {
    use base64::Engine;
    let url = "https://api.telegram.org/bot0000000000:EXAMPLE/sendMessage";
    let base64 = base64::prelude::BASE64_STANDARD.encode(url);
    let xored: String = url.bytes().map(|byte| char::from(byte ^ 0xc1)).collect();
    let in_code = [&base64, &hex::encode(url), &xored].map(|text| format!("string {text}"));
    let in_code = in_code.into_iter().chain([format!("static {url}")]);
    let in_files = [
        ("assets/config.json", format!(r#"{{"to":"{base64}"}}"#)),
        ("assets/index.android.bundle", format!("\x01\0var a='{url}';")),
        ("lib/arm64-v8a/libcore.so", format!("\x7fELF\0\0{url}\0")),
    ];
    let apps = in_code.map(|line| app(&format!("UPLOAD\n{line}")));
    let with_file =
        |(path, text): (&str, _)| Outline { files: [(path.into(), text)].into(), ..app("UPLOAD") };
    for outline in apps.chain(in_files.map(with_file)) {
        let record = scan(outline.app().zip().deflated().build());
        assert!(finding_ids(&record).contains(&"sms-to-chat-bot"), "{outline:?}");
    }
}

#[test]
fn listed_hosts_are_found_in_assets_and_encoded_strings() {
    let scratch = Scratch::new();
    scratch.write("hosts.txt", "loan.example.net\nrelay.example.net\n");
    for name in ["host-in-assets.apk", "card-relay-encoded.apk"] {
        scratch.write(name, std::fs::read(fixture(&format!("apps/cases/{name}"))).unwrap());
        let record = scratch.scan(&[name, "--indicators", "hosts.txt"]).item(name);
        assert!(finding_ids(&record).contains(&"indicator-network"), "{record:#}");
    }
}
