//! The HTML report, in a real browser.

#![cfg(unix)]

use serde_json::{Value, json};

use crate::support::browser::Browser;
use crate::support::{Scratch, fixture, records};

const FILLER: usize = 5000;

/// A hostile message, an app inside it, a campaign of two, and enough others for several batches.
fn records() -> Vec<Value> {
    let mut app = records::message("in box.mbox!1!files.zip!<b>.apk", "malware", 0.97, "");
    app["kind"] = json!("apk");
    app["message"] = Value::Null;
    app["apk"] = json!({"package": "com.example.parcel", "label": "<b>Parcel</b>"});
    let offer = |number, score| {
        let mut offer = records::message(&format!("in box.mbox!{number}"), "spam", score, "Offer");
        offer["message"]["campaign"] = json!("c1");
        offer
    };
    let minutes = |number| {
        records::message(&format!("old!{number}"), "benign", 0.1, &format!("Minutes {number}"))
    };
    let flagged = [records::hostile(), app, offer(2, 0.8), offer(3, 0.9)];
    (1..=FILLER).map(minutes).chain(flagged).collect()
}

struct Page {
    browser: Browser,
    _scratch: Scratch,
}

impl Page {
    fn of(scratch: Scratch, command: &[&str]) -> Self {
        scratch.run(&[command, &["--output=report.html"]].concat());
        let mut browser = Browser::start();
        browser.open(&scratch.path("report.html"));
        Self { browser, _scratch: scratch }
    }

    fn of_records() -> Self {
        let scratch = Scratch::new();
        scratch.write("scan.jsonl", records::saved(&records()));
        Self::of(scratch, &["report", "scan.jsonl"])
    }

    fn texts(&mut self, selector: &str) -> Vec<String> {
        let all =
            format!("[...document.querySelectorAll({selector:?})].map((node) => node.textContent)");
        serde_json::from_value(self.browser.evaluate(&all)).unwrap()
    }

    fn text(&mut self, selector: &str) -> String {
        self.texts(selector).swap_remove(0)
    }

    /// Clicks with the mouse, so the element must be visible and uncovered.
    fn click(&mut self, selector: &str) {
        let centre = self.browser.evaluate(&format!(
            "{{ const node = document.querySelector({selector:?}); node.scrollIntoView({{block: 'nearest'}});
               const box = node.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }}"
        ));
        for step in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": step, "x": centre[0], "y": centre[1], "button": "left", "clickCount": 1});
            self.browser.call("Input.dispatchMouseEvent", event);
        }
    }

    fn press(&mut self, key: &str) {
        self.browser.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": key}));
    }

    fn holds(&mut self, condition: &str) -> bool {
        self.browser.evaluate(condition) == true
    }

    /// A blocked request or style is logged, so this also shows that none was tried.
    fn assert_quiet(&mut self) {
        self.browser.await_paint();
        let requests = self.browser.events("Network.requestWillBeSent");
        let urls = requests.iter().map(|event| event["request"]["url"].as_str().unwrap());
        let urls: Vec<_> = urls.filter(|url| !url.starts_with("data:")).collect();
        assert!(matches!(urls[..], [page] if page.ends_with("/report.html")), "{urls:?}");
        for trouble in ["Runtime.exceptionThrown", "Log.entryAdded"] {
            assert_eq!(self.browser.events(trouble), [] as [&Value; 0]);
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn hostile_text_is_inert_and_nothing_leaves_the_page() {
    let mut page = Page::of_records();
    assert_eq!(page.text("#account h2"), "<b>Parcel</b> (com.example.parcel)");
    page.click("#row-1");
    for place in ["#row-1 .name", "#account h2", ".sentence", ".evidence", ".features", ".causes"] {
        let text = page.text(place);
        assert!(text.contains("</script><!--<script>document.title='run'</script><img"), "{place}");
        assert!(text.contains("<U+202E>fdp.apk hxxps[://]lure[.]invalid/b"), "{place}");
    }
    page.browser.call("Page.printToPDF", json!({"pageRanges": "1"}));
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
fn the_list_filters_sorts_groups_and_follows_the_keyboard() {
    let mut page = Page::of_records();
    assert_eq!(page.text("#headline"), "4 of 5,004 items flagged");
    assert_eq!(page.texts(".row .score")[..5], ["0.97", "0.99", "0.90", "0.80", "0.10"]);
    assert!(page.texts(".row").len() < 50);

    page.click("#account .chain button");
    assert_eq!(page.text("#account .badge"), "phishing");

    for (query, count) in [
        ("MINUTES 4321", "1 of 5,004 items"),
        ("https://lure.invalid/b", "1 of 5,004 items"),
        ("lure[.]invalid T1566", "1 of 5,004 items"),
        ("box.mbox!1", "2 of 5,004 items"),
        ("(.*", "0 of 5,004 items"),
    ] {
        page.browser.search(query);
        assert_eq!(page.text("#count"), count, "{query}");
    }
    page.click("#reset");
    page.press("End");
    assert_eq!(page.text("#account h2"), format!("Minutes {FILLER}"));
    page.press("ArrowUp");
    assert_eq!(page.text(".row[aria-selected=true] .name"), format!("Minutes {}", FILLER - 1));
    page.press("/");
    assert!(page.holds("document.activeElement.id === 'search'"));

    page.click(".tile.spam");
    page.click("#grouped");
    assert_eq!(page.texts(".row .name"), ["▸ 2 messages in one campaign"]);
    page.click(".row");
    assert_eq!(page.texts(".row.member .score"), ["0.90", "0.80"]);
    page.click("#grouped");
    page.browser.evaluate(
        "{ const order = document.getElementById('order');
        order.value = 'scan'; order.dispatchEvent(new Event('input')) }",
    );
    assert_eq!(page.texts(".row .score"), ["0.80", "0.90"]);

    page.click("#gaps button");
    assert_eq!(page.texts(".row .aside"), ["partly read"]);
    page.assert_quiet();
}

#[test]
#[ignore = "needs Chromium"]
fn the_demo_report_works_on_a_phone_and_on_paper() {
    let mut page = Page::of(Scratch::new(), &["scan", fixture("demo").to_str().unwrap()]);
    page.browser.resize(360, 740);
    page.browser.await_paint();
    let is_open = "document.getElementById('pane').checkVisibility()";
    assert!(
        page.holds("document.documentElement.scrollWidth <= innerWidth") && !page.holds(is_open)
    );
    page.click("#row-0");
    assert!(page.holds(is_open) && page.text("#account .sentence").contains("malware"));
    assert!(page.holds(
        "{ const pane = document.getElementById('pane'); pane.scrollWidth <= pane.clientWidth }"
    ));
    page.press("Escape");
    assert!(!page.holds(is_open));

    page.browser.evaluate("dispatchEvent(new Event('beforeprint'))");
    let printed = page.texts("#printout > .account, #printout > .row").len();
    assert_eq!(format!("{printed} items"), page.text("#count"));
    page.assert_quiet();
}
