//! Colours for the terminal.

use anstyle::{AnsiColor, Style};

use super::Options;
use crate::record::Verdict;

impl Options {
    pub(super) fn verdict_style(self, verdict: Verdict) -> Style {
        self.style(match verdict {
            Verdict::Benign => AnsiColor::Green.on_default(),
            Verdict::Unknown => AnsiColor::Cyan.on_default(),
            Verdict::Suspicious => AnsiColor::Yellow.on_default(),
            Verdict::Spam => AnsiColor::Yellow.on_default().bold(),
            Verdict::Phishing => AnsiColor::Magenta.on_default().bold(),
            Verdict::Malware => AnsiColor::Red.on_default().bold(),
        })
    }

    pub(super) fn bold(self) -> Style {
        self.style(Style::new().bold())
    }

    pub(super) fn dim(self) -> Style {
        self.style(Style::new().dimmed())
    }

    fn style(self, style: Style) -> Style {
        if self.colour { style } else { Style::new() }
    }
}
