//! Whose call a call is.

use super::scan;
use crate::support::apk::{App, dex};
use crate::support::finding_ids;

/// The toll fraud app, with its script call moved to another class.
fn script_call_in(class: &str) -> App {
    let (mut app, call) =
        (App::named("toll-fraud"), "call android.webkit.WebView.evaluateJavascript");
    app.code = format!("{}\nclass {class}\n{call}", app.code.replace(call, ""));
    app
}

fn finds(app: &App, rule: &str) -> bool {
    finding_ids(&scan(app.build())).contains(&rule)
}

#[test]
fn a_finding_names_the_calling_class() {
    let findings = scan(script_call_in("o.a").build())["findings"].to_string();
    assert!(findings.contains("WebView;->evaluateJavascript (o.a)"), "{findings}");
}

#[test]
fn a_call_by_a_bundled_library_is_not_the_apps_own() {
    assert!(!finds(&script_call_in("com.google.android.gms.ads.Banner"), "toll-fraud"));
}

#[test]
fn a_library_name_does_not_cover_the_apps_package_or_its_leading_classes() {
    let mut renamed = script_call_in("com.example.wallpapers.web.Page");
    renamed.code = renamed.code.replace("com.example", "androidx.core");
    renamed.manifest = renamed.manifest.replace("com.example", "androidx.core");
    assert!(finds(&renamed, "toll-fraud"));

    let mut beside_receiver = script_call_in("androidx.work.Page");
    beside_receiver.code =
        beside_receiver.code.replace("com.example.wallpapers.Inbox", "androidx.work.Inbox");
    beside_receiver.manifest = beside_receiver.manifest.replace(".Inbox", "androidx.work.Inbox");
    assert!(finds(&beside_receiver, "toll-fraud"));
}

#[test]
fn a_library_name_does_not_excuse_a_call_that_no_library_makes() {
    let mut app = App::named("toll-fraud");
    app.code =
        app.code.replace("BroadcastReceiver", "BroadcastReceiver\nclass okhttp3.internal.Cache");
    let findings = scan(app.build())["findings"].to_string();
    assert!(findings.contains("getMessageBody (okhttp3.internal.Cache)"), "{findings}");
}

#[test]
fn an_inherited_method_is_traced_to_its_owner() {
    let with_base = |parent: &str| {
        let mut app = App::named("screen-driver");
        let code = app.code.replace("android.accessibilityservice.AccessibilityService", "o.Base");
        app.code = format!("class o.Base extends {parent}\n{code}");
        finds(&app, "screen-control")
    };
    assert!(with_base("android.accessibilityservice.AccessibilityService"));
    assert!(!with_base("java.lang.Object"));
    assert!(!with_base("com.example.assistant.Helper"), "a loop of parents ends");
}

#[test]
fn only_code_near_a_service_counts_as_working_for_it() {
    let calls_away = |hops: usize| {
        let mut app = App::named("screen-driver");
        let chain: String =
            (0..hops).map(|hop| format!("call o.C{hop}.run\nclass o.C{hop}\n")).collect();
        app.code = app.code.replace("call java.net.URL", &format!("{chain}call java.net.URL"));
        finds(&app, "keylogging")
    };
    assert_eq!([0, 2, 3].map(calls_away), [true, true, false]);
}

#[test]
fn switching_a_component_hides_the_icon_only_when_aimed_at_it() {
    let aimed_by = |instruction| {
        let mut app = App::named("stalkerware");
        app.code = app.code.replace("type com.example.sync.Main", instruction);
        finds(&app, "removes-its-icon")
    };
    assert!(aimed_by("string com.example.sync.Main"));
    assert!(!aimed_by("type com.example.sync.Boot"));
}

#[test]
fn a_large_app_with_the_rights_of_a_messenger_is_not_flagged_by_rules() {
    let mut app = App::named("stalkerware");
    let screens = (0..80).map(|n| {
        let code = format!("class com.example.sync.S{n}\ncall android.app.Activity.finish\n");
        (format!(r#"<activity android:name=".S{n}"/>"#), code)
    });
    let (declared, defined): (String, String) = screens.unzip();
    let rights = ["RECEIVE_SMS", "SEND_SMS", "REQUEST_INSTALL_PACKAGES", "SYSTEM_ALERT_WINDOW"]
        .map(|name| format!(r#"<uses-permission android:name="android.permission.{name}"/>"#));
    app.manifest = app
        .manifest
        .replace("</application>", &format!("{declared}</application>{}", rights.concat()));
    app.code = app.code.replace("type com.example.sync.Main", "")
        + "call android.telephony.SmsMessage.createFromPdu
           call android.telephony.SmsManager.sendTextMessage
           call android.content.pm.PackageInstaller$Session.commit\n"
        + &defined;
    let record = scan(app.build());
    assert!(finding_ids(&record).contains(&"reads-incoming-sms"));
    assert!(
        record["findings"].as_array().unwrap().iter().all(|f| f["strength"] == "weak"),
        "{record:#}"
    );
}

#[test]
fn dummy_components_do_not_make_an_app_large() {
    let is_found_with = |component: &str, class: &str| {
        let mut app = App::named("stalkerware");
        let copies = |text: &str| -> String {
            (0..80).map(|number| text.replace('#', &number.to_string())).collect()
        };
        app.manifest =
            app.manifest.replace("</application>", &(copies(component) + "</application>"));
        app.code += &copies(class);
        finds(&app, "broad-collection")
    };
    let (screen, works) =
        (r#"<activity android:name="o.S#"/>"#, "call android.app.Activity.finish");
    assert!(is_found_with(screen, ""), "no class");
    assert!(is_found_with(screen, "class o.S#\ncall android.app.Activity.<init>\n"), "a stub");
    let alias = r#"<activity-alias android:name="o.S#" android:targetActivity="o.S0"/>"#;
    let class = format!("class o.S#\n{works}\n");
    assert!(is_found_with(alias, &class), "an alias");
    assert!(is_found_with(&screen.replace('#', "0"), &class), "one class many times");
    assert!(!is_found_with(screen, &class), "a large app");
}

#[test]
fn a_large_packed_app_is_not_taken_for_a_small_one() {
    let mut app = App::named("stalkerware");
    let screens: String =
        (0..80).map(|n| format!(r#"<activity android:name="o.S{n}"/>"#)).collect();
    app.manifest = app.manifest.replace("</application>", &(screens + "</application>"));
    app.files.insert("assets/libjiagu.so".into(), "not a library".into());
    assert!(finds(&app, "commercial-packer") && !finds(&app, "broad-collection"));
}

#[test]
fn repeating_a_present_component_does_not_outweigh_absent_ones() {
    let mut app = App::named("hidden-code");
    let copies = r#"<service android:name=".Loader"/>"#.repeat(10);
    app.manifest = app.manifest.replace("</application>", &(copies + "</application>"));
    assert!(finds(&app, "hidden-accessibility-service"));
}

#[test]
fn ancestry_is_followed_across_files_by_the_first_definition() {
    let with_bases = |parents: [&str; 2]| {
        let mut app = App::named("screen-driver");
        app.code = app.code.replace("android.accessibilityservice.AccessibilityService", "o.Base");
        let [second, third] = parents.map(|p| dex::compile(&format!("class o.Base extends {p}")));
        let zip = app.zip().with("classes2.dex", second).with("classes3.dex", third);
        finding_ids(&scan(zip.build())).contains(&"screen-control")
    };
    let service = "android.accessibilityservice.AccessibilityService";
    assert!(with_bases([service, "java.lang.Object"]));
    assert!(!with_bases(["java.lang.Object", service]));
}

#[test]
fn strings_that_start_with_nul_do_not_hide_the_others() {
    let mut app = App::named("sms-stealer");
    app.code.extend((0..100).map(|number| format!("string \0{number}\n")));
    assert!(finds(&app, "sms-to-chat-bot"));
}

#[test]
fn a_class_with_a_very_long_name_is_still_followed() {
    let (mut app, name) = (App::named("screen-driver"), format!(".{}", "H".repeat(900)));
    app.code = app.code.replace(".Helper", &name);
    app.manifest = app.manifest.replace(".Helper", &name);
    assert!(finds(&app, "keylogging"));
}
