//! The keyboard as the inputs of two seats.

use arena::sim::Input;
use eframe::egui::{InputState, Key};

/// Left, right, up, down and dash.
const LAYOUTS: [[Key; 5]; 2] = [
    [Key::A, Key::D, Key::W, Key::S, Key::Space],
    [
        Key::ArrowLeft,
        Key::ArrowRight,
        Key::ArrowUp,
        Key::ArrowDown,
        Key::Enter,
    ],
];

#[derive(Default)]
pub struct Keys {
    held: [[bool; 5]; 2],
    /// Pressed since the last tick: a tap can begin and end between two.
    tapped: [[bool; 5]; 2],
}

impl Keys {
    pub fn read(&mut self, input: &InputState) {
        self.held = LAYOUTS.map(|keys| keys.map(|key| input.key_down(key)));
        for (tapped, &key) in self.tapped.as_flattened_mut().iter_mut().zip(LAYOUTS.as_flattened()) {
            *tapped |= input.key_pressed(key);
        }
    }

    /// Unless the keyboard is `shared`, either layout serves either seat.
    pub fn inputs(&self, shared: bool) -> [Input; 2] {
        let down = |seat: usize, key: usize| self.held[seat][key] || self.tapped[seat][key];
        [0, 1].map(|seat| {
            let [left, right, up, down, dash] =
                std::array::from_fn(|key| down(seat, key) || (!shared && down(1 - seat, key)));
            Input {
                x: i8::from(right) - i8::from(left),
                y: i8::from(down) - i8::from(up),
                dash,
            }
        })
    }

    pub fn forget_taps(&mut self) {
        self.tapped = Default::default();
    }
}
