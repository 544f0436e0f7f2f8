//! The match through its library, and the program through its real binary.

mod determinism;
mod mechanics;
mod program;
mod rooms;

use convoy::rules::rounds::Stage;
use convoy::rules::tanks::Input;
use convoy::rules::{self, Setup};
use rankfile::{Mode, prelude::*};
use rankfile_net::Inputs;

const IDLE: Input = Input {
    drive: 0,
    turn: 0,
    fire: false,
    start: false,
};
const START: Input = Input { start: true, ..IDLE };

struct Match {
    world: World,
    schedule: Schedule,
}

impl Match {
    /// A round after its first tick.
    fn begun(setup: Setup) -> Self {
        let (world, schedule) = rules::start(setup).unwrap();
        let mut game = Self { world, schedule };
        game.play(&[START], 2);
        game
    }

    /// The first seats hold these inputs, and bots play the others.
    fn play(&mut self, inputs: &[Input], ticks: u64) {
        self.world.insert_resource(Inputs::new(inputs.iter().copied()));
        for _ in 0..ticks {
            self.schedule.run(&mut self.world).unwrap();
        }
    }

    fn stage(&self) -> Stage {
        *self.world.resource::<Mode<Stage>>().unwrap().get()
    }
}

/// A map on which a round takes half a minute, and still has a camp.
fn small() -> Setup {
    Setup {
        side: 128,
        ..Setup::default()
    }
}
