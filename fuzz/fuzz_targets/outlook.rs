//! Stored messages: PST, `.msg`, TNEF, the RTF inside them, and `.emlx`.
#![no_main]

use std::ops::ControlFlow;

use cribble::container::{self, Content, Passwords};
use cribble::identify::{self, Format};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match identify::by_content(bytes) {
    Format::Pst => {
        let store = Content::Blob(bytes.to_vec().into());
        let mut go_on = |_: container::Child| ControlFlow::Continue(());
        let _ = container::unpack(Format::Pst, store, &Passwords::default(), &mut go_on);
    }
    kind => drop(container::to_mime(kind, bytes.to_vec().into(), None)),
});
