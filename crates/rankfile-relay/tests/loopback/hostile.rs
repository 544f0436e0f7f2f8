//! What only a real connection can do wrong. Each costs that connection alone.

use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use rankfile_net::wire::{self, Game, Hello, Reply, Request};
use rankfile_net::{Presence, Refusal};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::player::{Player, agree, connect, get, options, play_until, settings, start};

fn open(address: SocketAddr) -> WebSocket<TcpStream> {
    tungstenite::client(format!("ws://{address}/room"), connect(address))
        .unwrap()
        .0
}

fn send(socket: &mut WebSocket<TcpStream>, request: &Request) {
    socket.send(Message::Binary(wire::encode(request))).unwrap();
}

fn hello(name: &str) -> Request {
    Request::Hello(Box::new(Hello {
        version: wire::VERSION,
        game: Game {
            build: "test".into(),
            content: None,
            seats: 8,
            tick_rate: 60,
            check_every: 30,
        },
        secret: String::new(),
        name: name.into(),
        is_spectator: true,
        token: None,
        former_seat: None,
        tick: 0,
        match_id: None,
        may_open: true,
    }))
}

/// Reads until the relay ends the connection. Returns the reason, if it gave one.
fn end_of(mut socket: WebSocket<TcpStream>) -> Option<Refusal> {
    let mut refusal = None;
    loop {
        match socket.read() {
            Ok(Message::Binary(bytes)) => {
                if let Some(Reply::Refused { reason, .. }) = wire::decode(&bytes) {
                    refusal = Some(reason);
                }
            }
            Ok(_) => {}
            Err(tungstenite::Error::Io(error))
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) =>
            {
                panic!("the connection stayed open")
            }
            Err(_) => return refusal,
        }
    }
}

#[test]
fn bad_frames_end_only_their_connection() {
    let relay = start(options());
    let mut players = [(); 2].map(|()| Player::join(relay.address(), "room", settings()));
    agree(&mut players);

    for message in [Message::text("hello"), Message::binary(vec![255; 100])] {
        let mut socket = open(relay.address());
        socket.send(message).unwrap();
        assert_eq!(end_of(socket), Some(Refusal::Misbehaved));
    }
    // A header alone, which promises a terabyte.
    let mut socket = open(relay.address());
    socket
        .get_mut()
        .write_all(&[0x82, 0xff, 0, 0, 1, 0, 0, 0, 0, 0, 1, 2, 3, 4])
        .unwrap();
    assert_eq!(end_of(socket), None);

    // Fragments that add up to too much, and pings without end.
    let fragment = |opcode| [&[opcode, 0xfe, 0x80, 0, 0, 0, 0, 0][..], &[0; 0x8000]].concat();
    for bytes in [
        [fragment(2), fragment(0), fragment(0)].concat(),
        [0x89, 0x80, 0, 0, 0, 0].repeat(5000),
    ] {
        let mut socket = open(relay.address());
        _ = socket.get_mut().write_all(&bytes);
        assert_eq!(end_of(socket), None);
    }
    agree(&mut players);
    assert!(players.iter().all(|player| player.disconnections.is_empty()));
}

#[test]
fn a_client_that_never_reads_is_dropped() {
    let mut options = options();
    options.unsent_bytes = 2 << 20;
    let relay = start(options);
    let mut players = [Player::join(relay.address(), "room", settings())];
    agree(&mut players);

    // It is sent a save that is larger than what the system and the relay will hold for it.
    let mut donor = tungstenite::client(format!("ws://{}/other", relay.address()), connect(relay.address()))
        .unwrap()
        .0;
    send(&mut donor, &hello("donor"));
    send(&mut donor, &Request::Checksum { tick: 0, checksum: 0 });
    donor.read().unwrap();
    let mut deaf = tungstenite::client(format!("ws://{}/other", relay.address()), connect(relay.address()))
        .unwrap()
        .0;
    send(&mut deaf, &hello("deaf"));
    let (transfer, total) = (0, 60 << 20);
    let chunk = Request::Chunk {
        transfer,
        total,
        bytes: vec![0; wire::CHUNK_BYTES].into(),
    };
    let mut sent = 0;
    loop {
        match wire::decode(&donor.read().unwrap().into_data()).unwrap() {
            Reply::SaveWanted { .. } => {}
            // It claims to have read each, so that the next is sent.
            Reply::ChunkReceived { .. } => {
                _ = deaf.send(Message::Binary(wire::encode(&Request::ChunkReceived { transfer })))
            }
            Reply::Roster(roster) if sent > 0 && roster.len() == 1 => {
                assert_eq!((&*roster[0].name, roster[0].presence), ("donor", Presence::Present));
                break;
            }
            Reply::Refused { detail, .. } => panic!("{detail}"),
            _ => continue,
        }
        assert!(
            sent < total,
            "the relay held a whole save for a client that read nothing"
        );
        send(&mut donor, &chunk);
        sent += wire::CHUNK_BYTES as u64;
    }
    assert!(sent > 2 << 20, "it was dropped for something else, after {sent} bytes");
    agree(&mut players);
    assert!(players[0].disconnections.is_empty());
}

#[test]
fn a_handshake_has_a_time_limit() {
    let mut options = options();
    options.limits.timeout = Duration::from_secs(2);
    let relay = start(options);
    let (silent, mut halting) = (connect(relay.address()), connect(relay.address()));
    halting.write_all(b"GET /room HTTP/1.1\r\nHost").unwrap();
    assert_eq!(end_of(open(relay.address())), Some(Refusal::TooSlow));
    for mut stream in [silent, halting] {
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
}

#[test]
fn connections_have_a_limit() {
    let mut options = options();
    options.connections = 2;
    let relay = start(options);
    let mut players = [Player::join(relay.address(), "room", settings())];
    agree(&mut players);
    let second = open(relay.address());
    assert_eq!(get(relay.address(), "/health"), "");
    drop(second);
    play_until(&mut players, |_| get(relay.address(), "/health").ends_with("ok\n"));
}

#[test]
fn a_download_that_is_not_read_gives_up_its_place() {
    let site = tempfile::tempdir().unwrap();
    let file = std::fs::File::create(site.path().join("large")).unwrap();
    file.set_len(256 << 20).unwrap();
    let mut options = options();
    options.files = Some(site.path().into());
    options.connections = 1;
    options.limits.timeout = Duration::from_secs(2);
    let relay = start(options);
    let mut stalled = connect(relay.address());
    stalled.write_all(b"GET /large HTTP/1.1\r\nHost: test\r\n\r\n").unwrap();
    let mut status = [0; 12];
    stalled.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");
    play_until(&mut [], |_| get(relay.address(), "/health").ends_with("ok\n"));
}

#[test]
fn a_room_needs_a_printable_name() {
    let relay = start(options());
    for path in [
        "/",
        "/a/b",
        "/a%2Fb",
        "/two%0Alines",
        "/%ff",
        &format!("/{}", "x".repeat(65)),
    ] {
        let refused = tungstenite::client(format!("ws://{}{path}", relay.address()), connect(relay.address()));
        let error = refused.unwrap_err().to_string();
        assert!(error.contains("400"), "{path}: {error}");
    }
}
