//! Who is let in. The secret is checked first, so that a stranger learns nothing else of a room.

use subtle::ConstantTimeEq;

use super::outbox::Fault;
use crate::Refusal;
use crate::wire::{self, Game, Hello, Request};

/// Reads a connection's first message.
pub(super) fn read_hello(bytes: &[u8]) -> Result<Hello, Fault> {
    if let Some(version) = wire::version_of(bytes).filter(|&version| version != wire::VERSION) {
        let detail = format!(
            "the client speaks version {version} of the protocol and the relay version {}: update the older one",
            wire::VERSION
        );
        return Err(Fault::new(Refusal::Protocol, detail));
    }
    match wire::decode(bytes) {
        Some(Request::Hello(hello)) if is_within_limits(&hello) => Ok(*hello),
        _ => Err(Fault::new(Refusal::Misbehaved, "the first message was no valid hello")),
    }
}

fn is_within_limits(hello: &Hello) -> bool {
    wire::is_valid_name(&hello.name)
        && hello.secret.len() <= wire::MAX_TEXT_BYTES
        && hello.game.build.len() <= wire::MAX_TEXT_BYTES
        && wire::SEATS.contains(&hello.game.seats)
        && wire::TICK_RATES.contains(&hello.game.tick_rate)
        && wire::CHECK_INTERVALS.contains(&hello.game.check_every)
        && hello.tick <= wire::MAX_START_TICK
}

pub(super) fn check(hello: &Hello, secret: &str, room: &Game) -> Result<(), Fault> {
    if !bool::from(hello.secret.as_bytes().ct_eq(secret.as_bytes())) {
        let detail = "the secret is wrong: ask whoever opened the room, or name another room";
        return Err(Fault::new(Refusal::Secret, detail));
    }
    let client = &hello.game;
    if client.build != room.build {
        let detail = format!(
            "the room runs the build {:?} and this client {:?}: use the same version of the game",
            room.build, client.build
        );
        return Err(Fault::new(Refusal::Build, detail));
    }
    if client.content != room.content {
        let detail = "the room has different content: every client must load the same data files and scripts";
        return Err(Fault::new(Refusal::Content, detail));
    }
    let settings = [
        ("seats", room.seats as u32, client.seats as u32),
        ("tick_rate", room.tick_rate, client.tick_rate),
        ("check_every", room.check_every, client.check_every),
    ];
    for (name, ours, theirs) in settings {
        if ours != theirs {
            let detail = format!("the room has `{name}` at {ours} and this client at {theirs}: make them equal");
            return Err(Fault::new(Refusal::Settings, detail));
        }
    }
    Ok(())
}

pub(super) fn wrong_token() -> Fault {
    let detail = "the token is to no seat of this room: join without it to take a free seat";
    Fault::new(Refusal::Token, detail)
}
