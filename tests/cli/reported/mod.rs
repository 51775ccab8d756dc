//! Mail that is forwarded or attached, and what an abuse mailbox gives.

mod block_list;
mod layouts;
mod rows;

use crate::support::{Run, Scratch};

const REPORTER: &str = "kim@harbour-freight.example";
const LURE_FROM: &str = "PayPal <billing@pay-notices.example>";
const LURE: &str = "We noticed unusual activity. Please verify your account today at \
                    https://login.lure.example/verify or it will be suspended.";
const NOTE: &str = "Is this real?\n\nKim, https://www.harbour-freight.example/team and \
                    https://kims-choir.example/";

fn report(subject: &str, media_type: &str, body: &str) -> String {
    format!(
        "From: Kim <{REPORTER}>\nTo: abuse@help-desk.example\nSubject: {subject}\n\
         Content-Type: {media_type}; charset=utf-8\n\n{body}\n"
    )
}

fn quotation(from: &str, body: &str) -> String {
    format!(
        "---------- Forwarded message ---------\nFrom: {from}\nDate: Mon, Jan 5, 2026 at 9:31 AM\n\
         Subject: Your account\nTo: <{REPORTER}>\n\n{body}"
    )
}

fn inline(from: &str, body: &str) -> String {
    report("Fwd: Your account", "text/plain", &format!("{NOTE}\n\n{}", quotation(from, body)))
}

fn attached(bodies: &[&str]) -> String {
    let part = |body| {
        format!(
            "--b\nContent-Type: message/rfc822\n\nFrom: {LURE_FROM}\nTo: {REPORTER}\n\
             Subject: Your account\n\n{body}\n"
        )
    };
    let parts: String = bodies.iter().map(part).collect();
    let body = format!("--b\n\n{NOTE}\n{parts}--b--");
    report("Fwd: Your account", "multipart/mixed; boundary=b", &body)
}

fn scan(message: &str) -> Run {
    Scratch::scan_file("a.eml", message)
}
