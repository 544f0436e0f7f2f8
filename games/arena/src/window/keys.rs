//! The keyboard as the inputs of two seats.

use std::collections::HashSet;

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

/// Who sits at the keyboard.
#[derive(Clone, Copy)]
pub enum Players {
    /// Either layout works, for whichever seat is played here.
    One,
    /// Each seat has its own layout.
    Two,
}

#[derive(Default)]
pub struct Keys {
    held: HashSet<Key>,
    /// Pressed since the last tick: a tap can begin and end between two.
    tapped: HashSet<Key>,
}

impl Keys {
    pub fn read(&mut self, input: &InputState) {
        self.held.clone_from(&input.keys_down);
        for &key in LAYOUTS.as_flattened() {
            if input.key_pressed(key) {
                self.tapped.insert(key);
            }
        }
    }

    pub fn inputs(&self, players: Players) -> [Input; 2] {
        match players {
            Players::One => [self.input_from(&LAYOUTS); 2],
            Players::Two => LAYOUTS.map(|layout| self.input_from(&[layout])),
        }
    }

    fn input_from(&self, layouts: &[[Key; 5]]) -> Input {
        let is_down = |key: Key| self.held.contains(&key) || self.tapped.contains(&key);
        let [left, right, up, down, dash] =
            std::array::from_fn(|action| layouts.iter().any(|layout| is_down(layout[action])));
        Input {
            x: i8::from(right) - i8::from(left),
            y: i8::from(down) - i8::from(up),
            dash,
        }
    }

    pub fn forget_taps(&mut self) {
        self.tapped.clear();
    }
}
