//! Scanned text stays text, and a page for handing over keeps benign mail to itself.

use serde_json::json;

use super::driver::Page;
use super::incident;
use crate::support::browser::Browser;
use crate::support::records::{self, HOSTILE};
use crate::support::{Scratch, message};

#[test]
#[ignore = "needs Chromium"]
fn hostile_text_is_inert_and_nothing_leaves_the_page() {
    let mut hostile = records::hostile();
    hostile["findings"][0]["references"] = json!([HOSTILE]);
    for field in ["recipients", "replies"] {
        hostile["message"][field] = json!([HOSTILE]);
    }
    for field in ["reply_to", "return_path", "thread"] {
        hostile["message"][field] = json!(HOSTILE);
    }
    let mut app = records::message("in box.mbox!1!files.zip!<b>.apk", "malware", 0.97, "");
    (app["kind"], app["message"]) = (json!("apk"), json!(null));
    app["apk"] = json!({"package": "com.example.parcel", "label": "<b>Parcel</b>"});
    let mut page = Page::of_records(&[hostile.clone(), app, hostile], &[]);

    page.click("#to-list");
    assert_eq!(page.text("#details h2"), "<b>Parcel</b> (com.example.parcel)");
    page.click("#details .chain button");
    let overview = [".answered", ".campaigns", ".reasons", ".gaps"];
    let details = ["#row-1 .name", "#details h2", ".sentence", ".evidence", ".about:last-child"];
    for place in overview.into_iter().chain(details).chain([".features"]) {
        let text = page.text(place);
        assert!(text.contains("</script><!--<script>document.title='run'</script><img"), "{place}");
        assert!(text.contains("<U+202E>fdp.apk hxxps[://]lure[.]invalid/b"), "{place}");
    }
    page.sheets();
    page.browser.evaluate(
        "new Promise((done) => { addEventListener('hashchange', () => done());
           location.hash = 'screen=report&show=__proto__&order=x&period=<img>&item=<img>&search=(' })",
    );
    assert_eq!(page.text("#count"), "0 of 3 items");
    assert!(page.holds("document.title === 'Cribble report'"));
    assert_eq!(page.texts("a, img, iframe, [onerror], main script"), [""; 0]);
    page.assert_quiet();

    // Even markup that did get in would not run.
    let inject = "{ const node = document.createElement('script');
        node.append('document.title = 1'); document.body.append(node); document.title }";
    assert_eq!(page.browser.evaluate(inject), "Cribble report");
}

#[test]
#[ignore = "needs Chromium"]
fn a_file_that_is_cut_short_says_so() {
    let scratch = Scratch::new();
    scratch.write("scan.jsonl", records::saved(&incident::scan(60)));
    let whole = scratch.run(&["report", "scan.jsonl", "--format=html"]).stdout;
    let mut browser = Browser::start();
    for length in [whole.find(r#"class="scan-data""#).unwrap(), whole.len() - 200] {
        browser.open(&scratch.write(&format!("{length}.html"), &whole[..length]));
        let shown =
            browser.evaluate("document.getElementById('to-list').click(); document.body.innerText");
        assert!(shown.as_str().unwrap().contains("the file is cut short"), "{shown}");
    }
}

#[test]
fn a_flagged_only_file_holds_nothing_of_other_mail() {
    let scratch = Scratch::new();
    scratch.write("mail/Salary review.eml", message("Salary review", "https://hr.example/salary"));
    scratch.write("scan.jsonl", records::saved(&incident::scan(60)));
    let page = |args: &[&str]| scratch.run(&[args, &["--format=html"]].concat()).stdout;
    assert!(page(&["scan", "mail"]).contains("Salary"));
    let handed_over = page(&["scan", "mail", "--flagged-only"]).to_lowercase();
    assert!(handed_over.contains("</html>") && !handed_over.contains("salary"));

    let handed_over = page(&["report", "scan.jsonl", "--flagged-only"]);
    assert!(handed_over.contains("Invoice 3") && handed_over.contains("Notice 49"));
    for private in ["Invoice 4", "clerk4@", "Paid, details", "Notice 50", "Notice 51"] {
        assert!(!handed_over.contains(private), "{private}");
    }
    let run = scratch.run(&["scan", "mail", "--flagged-only", "--format=csv"]);
    assert!(run.status == 2 && run.stdout.is_empty() && run.stderr.contains("HTML page"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_flagged_only_page_counts_what_it_leaves_out_and_still_names_replies() {
    let mut page = Page::of_records(&incident::scan(60), &["--flagged-only"]);
    assert_eq!(page.text("h1"), "14 of 60 items flagged");
    assert!(page.text(".totals").contains("Counted, but left out: 46 items"));
    assert!(page.text(".gaps").contains("3 items could not be read"));
    page.click(".answered td .link");
    assert!(page.text("#details").contains("all  mail.mbox!43"));
    assert_eq!(page.text("#count"), "14 items");
    page.assert_quiet();
}
