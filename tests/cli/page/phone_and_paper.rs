//! The page on a narrow screen, and printed.

use super::driver::Page;
use super::incident;

#[test]
#[ignore = "needs Chromium"]
fn everything_can_be_reached_on_a_phone() {
    let mut page = Page::of_records(&incident::scan(60), &[]);
    page.browser.resize(360, 600);
    page.browser.await_paint();
    let fits = "[document.documentElement, document.getElementById('pane')]
        .every((node) => node.scrollWidth <= node.clientWidth)";
    assert!(page.holds(fits) && page.is_in_sight("#print"));

    page.click("#to-list");
    page.click("#row-0");
    assert!(page.holds(fits) && page.is_in_sight("#print"));
    assert!(page.holds("(document.getElementById('pane').scrollTop = 999, document.getElementById('pane').scrollTop > 0)"));
    for _ in 0..15 {
        page.press("Tab");
        assert!(page.holds("!document.activeElement.closest('.toolbar, .list, .overview')"));
    }
    page.click("#back");
    page.click("#row-1");
    assert!(page.is_in_sight("#details .verdict"));
    page.travel(-1);
    assert!(page.is_in_sight("#row-0") && !page.is_in_sight("#details .verdict"));

    page.click("#grouped");
    page.click(".row.group");
    assert!(page.is_in_sight("#details h2"));
    assert_eq!(page.text("#details h2"), "Campaign of 41 messages");
    page.assert_quiet();
}

#[test]
#[ignore = "needs Chromium"]
fn the_printout_is_a_few_sheets_that_name_their_filters_and_count_what_they_leave_out() {
    let mut page = Page::of_records(&incident::scan(1441), &[]);
    let sheets = page.sheets();
    assert!((2..=6).contains(&sheets), "{sheets}");
    let print = "dispatchEvent(new Event('beforeprint'))";
    page.browser.evaluate(print);
    assert!(
        page.text(".scope").starts_with("No filters: 1,441 items. Printed: 60. Left out: 1,381.")
    );
    assert_eq!(
        page.texts(".printed h3"),
        [
            "phishing 353 items: 19 printed, 334 left out",
            "spam 3 items",
            "suspicious 349 items: 19 printed, 330 left out",
            "unknown 348 items: 19 printed, 329 left out",
            "benign 388 items: 0 printed, 388 left out",
        ]
    );

    page.click(".tile.phishing");
    page.browser.search("invoice");
    page.browser.evaluate(print);
    let filters = "Filters: search for “invoice”; verdict phishing. They keep 3 of 1,441 items";
    assert!(page.text(".scope").starts_with(filters));
    assert_eq!(page.texts("#printout .details").len(), 3);
    page.assert_quiet();
}
