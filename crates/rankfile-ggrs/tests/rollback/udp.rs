//! The UDP socket, on loopback addresses and among sockets that the tests bind themselves.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use rankfile::Rng;
use rankfile_ggrs::{Error, Message, NonBlockingSocket, Seat, Session, Settings, Status, UdpSocket};

use crate::game::game;
use crate::table::{Machine, patient, until};

const LOOPBACK: &str = "127.0.0.1:0";

fn bind() -> UdpSocket {
    UdpSocket::bind(LOOPBACK.parse().unwrap()).unwrap()
}

fn plain() -> std::net::UdpSocket {
    let socket = std::net::UdpSocket::bind(LOOPBACK).unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

/// An input message for two players, with `packed` as its run-length data.
fn input_message(magic: u16, packed: &[u8]) -> Vec<u8> {
    bincode::serialize(&(magic, 2u32, vec![(false, -1i32); 2], false, 0i32, -1i32, packed)).unwrap()
}

fn junk(magic: u16, rng: &mut Rng) -> Vec<Vec<u8>> {
    let whole = input_message(magic, &[2, 0]);
    vec![
        Vec::new(),
        (0..rng.below(200)).map(|_| rng.next_u64() as u8).collect(),
        whole[..rng.below(whole.len() as u64) as usize].to_vec(),
        [&whole[..], &[0]].concat(),
        // A list that claims 2^64 - 1 entries.
        [&whole[..6], &[0xff; 8]].concat(),
        // Runs: of 2^47 bytes, of 64 MiB, with the header cut off, and longer than the data.
        input_message(magic, &[0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f]),
        input_message(magic, &[0xfd, 0xff, 0xff, 0x7f]),
        input_message(magic, &[0x80]),
        input_message(magic, &[8, 0]),
    ]
}

/// Encodes as ggrs's own socket does, and follows each message with junk under the same magic number.
struct Noisy(std::net::UdpSocket, Rng);

impl NonBlockingSocket<SocketAddr> for Noisy {
    fn send_to(&mut self, message: &Message, to: &SocketAddr) {
        let bytes = bincode::serialize(message).unwrap();
        self.0.send_to(&bytes, to).unwrap();
        for junk in junk(u16::from_le_bytes([bytes[0], bytes[1]]), &mut self.1) {
            self.0.send_to(&junk, to).unwrap();
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut buffer = [0; 4096];
        let receive = || {
            let (len, from) = self.0.recv_from(&mut buffer).ok()?;
            Some((from, bincode::deserialize(&buffer[..len]).unwrap()))
        };
        std::iter::from_fn(receive).collect()
    }
}

#[test]
fn junk_changes_nothing_in_a_match_against_ggrss_encoding() {
    let (ours, theirs, stranger) = (bind(), plain(), plain());
    let (here, there) = (ours.local_addr(), theirs.local_addr().unwrap());
    let noisy = Noisy(theirs, Rng::new(0));
    let mut machines = [
        Machine::new(game(2), |world| {
            Session::peer_to_peer(world, [Seat::Local, Seat::Remote(there)], ours, patient())
        }),
        Machine::new(game(2), |world| {
            Session::peer_to_peer(world, [Seat::Remote(here), Seat::Local], noisy, patient())
        }),
    ];
    let mut rng = Rng::new(1);
    until(|| {
        junk(1, &mut rng)
            .iter()
            .for_each(|junk| _ = stranger.send_to(junk, here).unwrap());
        machines.iter_mut().for_each(|machine| machine.step(0));
        machines.iter().all(|machine| machine.session.confirmed_tick() >= 200)
    });
    machines
        .iter_mut()
        .for_each(|machine| machine.assert_ends_like_a_straight_run(0, 2));
}

#[test]
fn only_whole_messages_of_known_peers_come_through() {
    let (mut socket, peer, stranger) = (bind(), plain(), plain());
    let bytes = input_message(1, &[2, 0]);
    let message: Message = bincode::deserialize(&bytes).unwrap();
    socket.send_to(&message, &peer.local_addr().unwrap());

    stranger.send_to(&bytes, socket.local_addr()).unwrap();
    for datagram in junk(1, &mut Rng::new(0)).into_iter().chain([vec![0xab; 9000], bytes]) {
        peer.send_to(&datagram, socket.local_addr()).unwrap();
    }
    let expected = (peer.local_addr().unwrap(), message);
    let mut received = Vec::new();
    until(|| {
        received.extend(socket.receive_all_messages());
        received.contains(&expected)
    });
    assert_eq!(received, [expected]);
}

#[test]
fn the_socket_binds_the_address_given_and_says_when_it_is_taken() {
    let socket = bind();
    assert_eq!(socket.local_addr().ip().to_string(), "127.0.0.1");
    let error = UdpSocket::bind(socket.local_addr()).unwrap_err();
    assert!(
        matches!(error, Error::Bind { address, .. } if address == socket.local_addr()),
        "{error}"
    );
}

/// Binds an IPv6 address, unless this machine has no IPv6.
fn bind_ipv6(address: &str) -> Option<UdpSocket> {
    let socket = UdpSocket::bind(address.parse().unwrap());
    socket.inspect_err(|error| eprintln!("skipped: {error}")).ok()
}

#[test]
fn an_ipv4_address_and_its_ipv6_form_name_the_same_peer() {
    let message: Message = bincode::deserialize(&input_message(1, &[2, 0])).unwrap();
    let localhost = Ipv4Addr::LOCALHOST;
    for spelling in [localhost.into(), std::net::IpAddr::from(localhost.to_ipv6_mapped())] {
        // Like a socket on `[::]`, this one reports IPv4 peers in IPv6 form.
        let Some(mut dual) = bind_ipv6("[::ffff:127.0.0.1]:0") else {
            return;
        };
        let mut ipv4 = bind();
        let [of_dual, of_ipv4] = [&dual, &ipv4].map(|socket| SocketAddr::new(spelling, socket.local_addr().port()));
        dual.send_to(&message, &of_ipv4);
        ipv4.send_to(&message, &of_dual);
        for (socket, sender) in [(&mut dual, of_ipv4), (&mut ipv4, of_dual)] {
            let mut received = Vec::new();
            until(|| {
                received.extend(socket.receive_all_messages());
                !received.is_empty()
            });
            assert_eq!(received, [(sender, message.clone())]);
        }
    }
}

#[test]
fn a_peer_to_which_nothing_can_be_sent_ends_the_wait_with_the_cause() {
    let Some(other_family) = bind_ipv6("[::1]:0") else {
        return;
    };
    let peer = other_family.local_addr();
    let settings = Settings::new().timeout(Duration::from_millis(100));
    let player = Machine::new(game(2), |world| {
        Session::peer_to_peer(world, [Seat::Local, Seat::Remote(peer)], bind(), settings.clone())
    });
    let spectator = Machine::new(game(2), |world| Session::spectate(world, 2, peer, bind(), settings));
    for mut machine in [player, spectator] {
        until(|| {
            std::thread::sleep(Duration::from_millis(2));
            machine.step(0);
            machine.session.status() == Status::Ended
        });
        let error = machine.error.unwrap().to_string();
        assert!(error.starts_with(&format!("cannot send to {peer}: ")), "{error}");
    }
}
