//! What the page calls, once it has loaded the program.

use convoy::Game;
use convoy::rules::Setup;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlCanvasElement, console};

use crate::window::Window;

/// Plays in the room at `url`. With `ticks`, a bot plays, and the checksum of that tick is shown and logged.
#[wasm_bindgen]
pub async fn play(
    canvas: HtmlCanvasElement,
    url: String,
    name: String,
    secret: String,
    ticks: Option<u32>,
) -> Result<(), JsValue> {
    let game = Game::join(Setup::default(), &url, &name, &secret);
    let window = game.and_then(|game| Window::new(game, |news| console::log_1(&news.into())));
    let mut window = window.map_err(|error| error.to_string())?;
    if let Some(ticks) = ticks {
        window.let_bot_play(ticks.into());
    }
    let options = eframe::WebOptions::default();
    eframe::WebRunner::new()
        .start(canvas, options, window.into_creator())
        .await
}
