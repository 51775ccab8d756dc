//! Searching, sorting, grouping and moving through the items.

use serde_json::json;

use super::driver::Page;
use super::incident::{self, LURE};

fn list_of(messages: usize) -> Page {
    let mut page = Page::of_records(&incident::scan(messages), &[]);
    page.click("#to-list");
    page
}

#[test]
#[ignore = "needs Chromium"]
fn search_finds_what_the_page_shows_however_it_is_typed() {
    let mut page = list_of(4500);
    for (query, count) in [
        (LURE, 5),
        ("hxxps[://]pay[.]lure[.]example/invoice", 5),
        ("hXXps[:]//pay[dot]lure(.)example", 5),
        ("pay [dot] lure {.} example", 5),
        ("marta[@]frelght(dot)example", 1),
        ("clerk7[at]northwind", 1),
        ("Replies go elsewhere (mail model", 1),
        ("bank details", 2),
        ("\"bank details\"", 1),
        ("“bank details” marta", 1),
        ("NOTICE 4321", 1),
        ("mail.mbox!4499", 1),
        ("2026-03-10", 2),
        ("(.*", 0),
    ] {
        page.browser.search(query);
        assert_eq!(page.text("#count"), format!("{count} of 4,500 items"), "{query}");
    }
    page.assert_quiet();
}

#[test]
#[ignore = "needs Chromium"]
fn reloading_and_going_back_and_forward_keep_the_view() {
    let state = |page: &mut Page| {
        page.browser.evaluate(
            "{ const of = (selector) => document.querySelector(selector);
               [of('#search').value, of('#order').value, of('.toggle.phishing').ariaPressed,
                of('#count').value, of('.row[aria-selected=true] .name').textContent,
                of('#details h2').textContent].join('|') }",
        )
    };
    let mut page = list_of(60);
    page.browser.search("invoice");
    let searched = state(&mut page);
    page.click(".toggle.phishing");
    page.choose("order", "oldest");
    page.click("#row-1");
    let opened = state(&mut page);
    assert_eq!(opened, "invoice|oldest|true|3 of 60 items|Invoice 2|Invoice 2");

    page.browser.reload();
    assert_eq!(state(&mut page), opened);
    page.travel(-3);
    assert_eq!(state(&mut page), searched);
    page.travel(3);
    assert_eq!(state(&mut page), opened);
    page.travel(-5);
    assert!(page.is_in_sight("h1"));
    page.assert_quiet();
}

#[test]
#[ignore = "needs Chromium"]
fn campaigns_sort_by_size_and_age_and_keep_their_size_under_a_filter() {
    let mut page = list_of(60);
    page.click("#grouped");
    let (large, small) = ("▸ Campaign of 41 messages", "▸ Campaign of 3 messages");
    page.choose("order", "size");
    assert_eq!(page.texts(".row .name")[..2], [large, small]);
    page.choose("order", "oldest");
    assert_eq!(page.texts(".row .name")[..3], [small, large, "New bank  details"]);
    let dates = page.texts(".row .date");
    assert_eq!(dates[1..3], ["2026-03-02 09:09 to 2026-03-02 09:49", "2026-03-10 08:30"]);

    page.browser.search("clerk7@");
    assert_eq!(page.texts(".row .name, .row .score"), [large, "1 listed"]);
    assert_eq!(page.text(".sentence"), "3 phishing, 38 benign");
    page.click(".row");
    assert_eq!(page.texts(".row.member .name"), ["Invoice 7"]);
    page.click(".row");
    assert_eq!(page.texts(".row").len(), 1);
    page.assert_quiet();
}

#[test]
#[ignore = "needs Chromium"]
fn the_list_follows_the_arrow_keys_wherever_the_focus_is() {
    let mut page = list_of(4500);
    page.browser.resize(1366, 640);
    page.choose("order", "scan");
    page.click("#details h2");
    for _ in 0..20 {
        page.press("ArrowDown");
    }
    assert_eq!(page.text("#details h2"), "Invoice 21");
    assert!(page.is_in_sight(".row[aria-selected=true]"));
    page.press("Escape");
    page.press("End");
    page.press("ArrowUp");
    assert_eq!(page.text(".row[aria-selected=true] .name"), "Notice 4499");
    assert!(page.is_in_sight(".row[aria-selected=true]") && page.texts(".row").len() < 50);
    page.press("/");
    assert!(page.holds("document.activeElement.id === 'search'"));
    page.assert_quiet();
}

#[test]
#[ignore = "needs Chromium"]
fn an_address_is_shown_and_copied_exactly_and_dates_have_one_form() {
    let mut page = list_of(60);
    assert_eq!(page.shown(".fact dd"), "all  mail.mbox!42");
    page.browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
    page.browser.call(
        "Browser.grantPermissions",
        json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}),
    );
    page.click(".copy");
    assert_eq!(page.browser.evaluate("navigator.clipboard.readText()"), "all  mail.mbox!42");

    let shown = page.shown("main");
    assert!(shown.contains("2026-03-10 08:30") && !shown.contains("T08:30"), "{shown}");
    page.browser.search("mbox!46");
    assert_eq!(page.texts(".row time, #details .sender time"), ["no date"; 2]);
    assert!(page.text("#details").contains("Invalid Date header02-08-2024"));
    page.assert_quiet();
}
