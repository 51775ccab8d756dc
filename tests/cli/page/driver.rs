//! A report that is open in the browser, and what a reader does with it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::browser::Browser;
use crate::support::{Scratch, records};

pub struct Page {
    pub browser: Browser,
    _scratch: Scratch,
}

impl Page {
    pub fn of(scratch: Scratch, command: &[&str]) -> Self {
        scratch.run(&[command, &["--output=report.html"]].concat());
        let mut browser = Browser::start();
        browser.open(&scratch.path("report.html"));
        Self { browser, _scratch: scratch }
    }

    pub fn of_records(records: &[Value], options: &[&str]) -> Self {
        let scratch = Scratch::new();
        scratch.write("scan.jsonl", records::saved(records));
        Self::of(scratch, &[&["report", "scan.jsonl"], options].concat())
    }

    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let all =
            format!("[...document.querySelectorAll({selector:?})].map((node) => node.textContent)");
        serde_json::from_value(self.browser.evaluate(&all)).unwrap()
    }

    pub fn text(&mut self, selector: &str) -> String {
        self.texts(selector).into_iter().next().unwrap_or_else(|| panic!("no {selector}"))
    }

    /// Clicks with the mouse, so the element must be visible and uncovered.
    pub fn click(&mut self, selector: &str) {
        let centre = self.browser.evaluate(&format!(
            "{{ const node = document.querySelector({selector:?}); node.scrollIntoView({{block: 'nearest'}});
               const box = node.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }}"
        ));
        for step in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": step, "x": centre[0], "y": centre[1], "button": "left", "clickCount": 1});
            self.browser.call("Input.dispatchMouseEvent", event);
        }
    }

    pub fn press(&mut self, key: &str) {
        let code = if key == "Tab" { 9 } else { 0 };
        let event = json!({"type": "keyDown", "key": key, "windowsVirtualKeyCode": code});
        self.browser.call("Input.dispatchKeyEvent", event);
    }

    pub fn choose(&mut self, menu: &str, value: &str) {
        self.browser.evaluate(&format!(
            "{{ const menu = document.getElementById({menu:?});
               menu.value = {value:?}; menu.dispatchEvent(new Event('input')) }}"
        ));
    }

    /// Goes Back or Forward.
    pub fn travel(&mut self, steps: i32) {
        self.browser.evaluate(&format!(
            "new Promise((done) => {{ addEventListener('popstate', () => done()); history.go({steps}) }})"
        ));
    }

    /// Whether the element is shown and lies wholly in the window.
    pub fn is_in_sight(&mut self, selector: &str) -> bool {
        self.holds(&format!(
            "{{ const node = document.querySelector({selector:?}), box = node.getBoundingClientRect();
               node.checkVisibility({{visibilityProperty: true}})
                 && box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth }}"
        ))
    }

    /// The text that the reader sees.
    pub fn shown(&mut self, selector: &str) -> String {
        let text = format!("document.querySelector({selector:?}).innerText");
        self.browser.evaluate(&text).as_str().unwrap().to_owned()
    }

    /// The number of sheets that printing takes.
    pub fn sheets(&mut self) -> usize {
        let reply = self.browser.call("Page.printToPDF", json!({}));
        let pdf = BASE64_STANDARD.decode(reply["data"].as_str().unwrap()).unwrap();
        regex::bytes::Regex::new(r"/Type /Page\b").unwrap().find_iter(&pdf).count()
    }

    pub fn holds(&mut self, condition: &str) -> bool {
        self.browser.evaluate(condition) == true
    }

    /// A blocked request or style is logged, so this also shows that none was tried.
    pub fn assert_quiet(&mut self) {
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
