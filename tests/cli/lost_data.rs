//! No command destroys a file that the user would miss.

use std::fs;

use crate::support::{Scratch, message};

#[test]
fn a_report_never_replaces_mail_that_it_did_not_read() {
    let (scratch, mail) = (Scratch::new(), message("Lunch", "See you at noon."));
    scratch.write("a.eml", &mail);
    let other = scratch.write("b.eml", &mail);
    assert_eq!(scratch.scan(&["a.eml", "-o", "b.eml"]).status, 2);
    assert_eq!(fs::read_to_string(other).unwrap(), mail);
}
