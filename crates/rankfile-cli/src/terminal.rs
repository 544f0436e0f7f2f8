//! Standard error: messages, and a progress bar that appears only on a terminal.

use std::fmt::Display;
use std::io::Write;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[derive(Clone)]
pub struct Terminal(ProgressBar);

impl Terminal {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left");
        Self(ProgressBar::hidden().with_style(style.expect("the template is valid")))
    }

    /// Starts a bar for this many `steps`, such as "ticks".
    pub fn start(&self, count: u64, steps: &'static str) {
        self.0.set_length(count);
        self.0.set_message(steps);
        self.0.set_draw_target(ProgressDrawTarget::stderr());
    }

    pub fn shows_bar(&self) -> bool {
        !self.0.is_hidden()
    }

    pub fn advance(&self) {
        self.0.inc(1);
    }

    /// Moves the bar forward to a tick, but never back.
    pub fn reach(&self, tick: u64) {
        self.0.set_position(tick.max(self.0.position()));
    }

    pub fn finish(&self) {
        self.0.finish_and_clear();
    }

    /// Prints a line above the bar. A run does not end because nobody reads its log.
    pub fn say(&self, line: impl Display) {
        self.0
            .suspend(|| _ = anstream::stderr().write_all(format!("{line}\n").as_bytes()));
    }
}
