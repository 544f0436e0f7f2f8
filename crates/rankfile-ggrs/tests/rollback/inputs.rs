//! Which inputs reach the game, and how they travel.

use std::sync::{Arc, Mutex};

use rankfile::prelude::*;
use rankfile_ggrs::{Inputs, Message, NonBlockingSocket, Seat, Session, Status};

use crate::game::game;
use crate::network::{Network, Socket};
use crate::table::{Table, patient, until};

#[test]
fn an_input_counts_exactly_when_its_call_is_running() {
    for (delay, prediction) in [(0, 2), (2, 8)] {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let settings = patient().input_delay(delay).max_prediction(prediction);
        let mut table = Table::with(0, 2, settings, |machine| {
            let (mut world, mut schedule) = game(2);
            let seen = seen.clone();
            let note_input = move |world: &World| {
                if machine == 0 {
                    let mut seen = seen.lock().unwrap();
                    seen.truncate(world.tick() as usize);
                    seen.push(world.resource::<Inputs<u8>>().unwrap().get(0));
                }
            };
            schedule.add(&mut world, note_input).unwrap();
            (world, schedule)
        });

        // The first machine offers another input in each call, and calls so often that it keeps stalling.
        let (mut expected, mut input, mut stalls) = (vec![0; delay], 0_u8, 0);
        until(|| {
            let eager = &mut table.machines[0];
            for _ in 0..3 {
                input = input.wrapping_add(1);
                eager
                    .session
                    .advance(&mut eager.world, &mut eager.schedule, &[input])
                    .unwrap();
                match eager.session.status() {
                    Status::Running => expected.push(input),
                    Status::Stalled => stalls += 1,
                    _ => {}
                }
            }
            table.machines[1].step(0);
            table.network.lock().unwrap().step(false);
            table.machines[0].session.confirmed_tick() >= 100
        });
        assert!(stalls >= 20, "{stalls}");
        assert_eq!(seen.lock().unwrap()[..100], expected[..100]);
    }
}

/// Fails on a message that would not fit into one packet on every path.
struct NarrowPath(Socket);

impl NonBlockingSocket<usize> for NarrowPath {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let size = bincode::serialized_size(message).unwrap();
        assert!(size <= 1200, "a message of {size} bytes");
        self.0.send_to(message, to);
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        self.0.receive_all_messages()
    }
}

#[test]
fn the_largest_inputs_arrive_whole_in_messages_that_fit_a_packet() {
    type Largest = [u64; 32];
    const TICKS: u64 = 150;
    fn noise(player: usize, tick: u64) -> Largest {
        let mut rng = Rng::new(tick * 2 + player as u64);
        std::array::from_fn(|_| rng.next_u64())
    }

    #[derive(Event, Clone, serde::Serialize, serde::Deserialize)]
    struct Saw([Largest; 2]);

    for seed in 0..4 {
        let network = Network::new(seed);
        let settings = patient().max_prediction(32).input_delay(0);
        let mut machines = [0, 1, 2].map(|me| {
            let (mut world, mut schedule) = (World::new(), Schedule::new());
            let report = |inputs: Res<Inputs<Largest>>, commands: &mut Commands| {
                commands.send(Saw([inputs.get(0), inputs.get(1)]));
            };
            schedule.add(&mut world, report).unwrap();
            let (socket, settings) = (NarrowPath(Socket(me, network.clone())), settings.clone());
            let session = match me {
                0 => {
                    let seats = [Seat::Local, Seat::Remote(1), Seat::Spectator(2)];
                    Session::peer_to_peer(&mut world, seats, socket, settings)
                }
                1 => Session::peer_to_peer(&mut world, [Seat::Remote(0), Seat::Local], socket, settings),
                _ => Session::spectate(&mut world, 2, 0, socket, settings),
            };
            let mut session = session.unwrap();
            let saw = session.listen::<Saw>(&mut world);
            (world, schedule, session, saw)
        });
        until(|| {
            let (mut connected, mut idle, mut done) = (true, true, true);
            for (world, schedule, session, _) in &mut machines {
                let players = session.local_players().iter();
                let inputs: Vec<_> = players.map(|&player| noise(player, world.tick())).collect();
                session.advance(world, schedule, &inputs).unwrap();
                connected &= session.status() != Status::Connecting;
                idle &= session.status() != Status::Running;
                done &= session.confirmed_tick() >= TICKS;
            }
            let mut network = network.lock().unwrap();
            network.loss = if connected { 0.2 } else { 0.0 };
            network.step(idle);
            done
        });
        for (.., saw) in &machines {
            let saw = saw.take();
            assert!(saw.len() as u64 >= TICKS);
            for (tick, Saw(inputs)) in saw {
                assert_eq!(inputs, [noise(0, tick), noise(1, tick)], "seed {seed}, tick {tick}");
            }
        }
    }
}
