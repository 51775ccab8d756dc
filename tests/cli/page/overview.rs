//! The opening view.

use super::driver::Page;
use super::incident;
use crate::support::{Scratch, fixture};

#[test]
#[ignore = "needs Chromium"]
fn the_page_opens_on_what_happened() {
    let mut page = Page::of_records(&incident::scan(146), &[]);
    assert_eq!(page.text("h1"), "57 of 146 items flagged");
    assert_eq!(page.texts(".sources li"), ["146in all  mail.mbox"]);
    let made =
        regex::Regex::new(r"^Report made 20\d\d-\d\d-\d\d \d\d:\d\d UTC, from saved").unwrap();
    assert!(made.is_match(&page.text(".sources p")));
    assert_eq!(page.texts(".ends button"), ["First 2026-02-01 00:00", "Last 2026-03-20 12:00"]);
    assert!(page.text(".timeline p").contains("1 message with no date"));
    assert_eq!(
        page.texts(".answered td")[2..],
        ["dana@northwind.example", "2026-03-10 08:30", "2026-03-10 11:00"]
    );
    let campaigns = page.texts(".campaigns td");
    assert_eq!([&campaigns[2], &campaigns[8]], ["4138 not flagged", "3"]);
    assert!(campaigns[3].starts_with("clerk41@") && campaigns[3].ends_with("and 38 more"));
    assert_eq!(campaigns[4..6], ["2026-03-02 09:09", "2026-03-02 09:49"]);

    let counts = page.texts(".gaps li b");
    assert_eq!(counts.iter().map(|count| count.parse::<u32>().unwrap()).sum::<u32>(), 25);
    assert!(page.text(".gaps p").starts_with("25 items could not be read"));

    for (way_in, count) in [
        (".slot[title='2026-03-02: 3 phishing']", 3),
        (".answered header button", 1),
        (".gaps header button", 25),
        (".reasons .link", 1),
        (".tile.spam", 3),
    ] {
        page.click(way_in);
        assert_eq!(page.text("#count"), format!("{count} of 146 items"), "{way_in}");
        page.travel(-1);
    }
    page.click(".answered td .link");
    page.click("#details .relative");
    assert_eq!(page.text("#details h2"), "Paid, details changed at the bank");
    assert_eq!(
        page.texts(".relative .name"),
        ["New bank  details", "Paid, details changed at the bank"]
    );
    page.assert_quiet();
}

#[test]
#[ignore = "needs Chromium"]
fn a_report_on_apps_says_nothing_of_mail() {
    let mut page = Page::of(Scratch::new(), &["scan", fixture("demo/apps").to_str().unwrap()]);
    assert!(page.text(".sources p").starts_with("Scanned 20"));
    assert!(!page.texts(".worst td").is_empty());
    let mut words = page.shown("body");
    page.click("#to-list");
    page.browser.evaluate("dispatchEvent(new Event('beforeprint'))");
    words.extend(page.texts(".toolbar, .rows, #printout th"));
    let of_mail = regex::Regex::new(r"(?i)\b(phishing|spam|campaign|mail|date|oldest|answered)\b");
    assert_eq!(of_mail.unwrap().find(&words).map(|word| word.as_str()), None, "{words}");
    page.assert_quiet();
}
