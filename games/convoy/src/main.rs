//! The program: a command line on a desktop, and a page in a browser.
#![forbid(unsafe_code)]

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;
#[cfg(not(target_family = "wasm"))]
mod headless;
#[cfg(feature = "window")]
mod window;

use convoy::rules::TICKS_PER_SECOND;

/// In a browser it does nothing, and the page calls `browser::play`.
fn main() -> anyhow::Result<()> {
    #[cfg(not(target_family = "wasm"))]
    desktop::run()?;
    Ok(())
}

/// A number of ticks, as in `4:05`.
fn minutes(ticks: u64) -> String {
    let seconds = ticks / TICKS_PER_SECOND;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}
