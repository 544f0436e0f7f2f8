//! Two processes over UDP on 127.0.0.1.
//!
//! Each binds a port that the system picks, and has one of the test's sockets for its peer; the test
//! passes the datagrams on. So no port is guessed, and junk can come from the very address that a
//! player trusts. The tests wait for what the players print, never for a time.

use std::fs::{self, File};
use std::net::{SocketAddr, UdpSocket};
use std::path::PathBuf;
use std::process::Child;
use std::time::{Duration, Instant};

use rankfile::{Replay, Rng};
use tempfile::tempdir;

use super::*;

/// Only there so that a hang fails the test.
const PATIENCE: Duration = Duration::from_secs(300);

struct Player {
    child: Child,
    /// What this player takes for its peer.
    door: UdpSocket,
    files: PathBuf,
    address: Option<SocketAddr>,
}

impl Player {
    fn start(folder: &Path, seat: &str, options: &str) -> Self {
        let door = UdpSocket::bind("127.0.0.1:0").unwrap();
        door.set_nonblocking(true).unwrap();
        let (peer, files) = (door.local_addr().unwrap(), folder.join(seat));
        let arguments = format!("online --headless --bind 127.0.0.1:0 --peer {peer} --seat {seat} --record {seat}");
        let [out, log] = ["out", "log"].map(|extension| File::create(files.with_extension(extension)).unwrap());
        let child = arena(folder, &format!("{arguments} {options}"))
            .stdout(out)
            .stderr(log)
            .spawn()
            .unwrap();
        Self {
            child,
            door,
            files,
            address: None,
        }
    }

    fn log(&self) -> String {
        fs::read_to_string(self.files.with_extension("log")).unwrap()
    }

    fn exit_code(&mut self) -> Option<Option<i32>> {
        self.child.try_wait().unwrap().map(|status| status.code())
    }

    /// Where it listens, from when it has said so until it exits.
    fn address(&mut self) -> Option<SocketAddr> {
        self.address = self.address.or_else(|| {
            let log = self.log();
            log.split_once('\n')?.0.strip_prefix("listening on ")?.parse().ok()
        });
        self.address.filter(|_| self.exit_code().is_none())
    }

    fn result(&mut self) -> String {
        assert_eq!(self.exit_code(), Some(Some(0)), "{}", self.log());
        fs::read_to_string(self.files.with_extension("out")).unwrap()
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Carries datagrams until `done`. `meddle` sees each one that is bound for the first player.
fn relay(
    players: &mut [Player; 2],
    mut meddle: impl FnMut(&UdpSocket, SocketAddr, &[u8]),
    done: impl Fn(&mut [Player; 2]) -> bool,
) {
    let (start, mut buffer) = (Instant::now(), [0; 1 << 16]);
    while !done(players) {
        assert!(start.elapsed() < PATIENCE, "{}\n{}", players[0].log(), players[1].log());
        for (from, to) in [(0, 1), (1, 0)] {
            while let Ok(len) = players[from].door.recv(&mut buffer) {
                let Some(address) = players[to].address() else { continue };
                players[to].door.send_to(&buffer[..len], address).unwrap();
                if to == 0 {
                    meddle(&players[to].door, address, &buffer[..len]);
                }
            }
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn both_exited(players: &mut [Player; 2]) -> bool {
    players.iter_mut().all(|player| player.exit_code().is_some())
}

fn play_and_agree(meddle: impl FnMut(&UdpSocket, SocketAddr, &[u8])) {
    let folder = tempdir().unwrap();
    let mut players = ["blue", "orange"].map(|seat| Player::start(folder.path(), seat, "--ticks 480 --timeout 120"));
    relay(&mut players, meddle, both_exited);

    let agreed = players[0].result();
    assert!(
        agreed.starts_with("tick 480: ") && !agreed.contains("Blue 0, Orange 0"),
        "{agreed}"
    );
    assert_eq!(players[1].result(), agreed);
    for player in &players {
        assert!(player.log().starts_with("listening on 127.0.0.1:") && !player.log().contains("out of step"));
    }
    assert_eq!(result(folder.path(), "replay orange --headless --ticks 480"), agreed);
}

#[test]
fn two_processes_play_and_agree() {
    play_and_agree(|_, _, _| {});
}

#[test]
fn junk_datagrams_change_nothing() {
    let (stranger, mut rng, mut sent) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Rng::new(1), 0);
    play_and_agree(|door, player, real| {
        let noise: Vec<_> = (0..rng.below(300)).map(|_| rng.next_u64() as u8).collect();
        let cut = &real[..rng.below(real.len() as u64) as usize];
        door.send_to(&noise, player).unwrap();
        door.send_to(cut, player).unwrap();
        stranger
            .send_to(if rng.chance(0.5) { &noise } else { real }, player)
            .unwrap();
        sent += 3;
    });
    assert!(sent > 100, "{sent}");
}

#[test]
fn when_one_is_killed_the_other_says_so_and_keeps_a_playable_replay() {
    let folder = tempdir().unwrap();
    let mut players = [("blue", 8), ("orange", 120)]
        .map(|(seat, timeout)| Player::start(folder.path(), seat, &format!("--ticks 1000000 --timeout {timeout}")));
    relay(
        &mut players,
        |_, _, _| {},
        |[blue, _]| blue.exit_code().is_some() || blue.log().contains("ticks confirmed"),
    );
    players[1].child.kill().unwrap();
    relay(&mut players, |_, _, _| {}, both_exited);

    let [blue, _] = &mut players;
    assert_eq!(blue.exit_code(), Some(Some(1)), "{}", blue.log());
    assert!(
        blue.log()
            .contains(&format!("lost the player at {}", blue.door.local_addr().unwrap())),
        "{}",
        blue.log()
    );
    let end = Replay::read(&blue.files).unwrap().ticks().end;
    assert!(end >= 300, "{end}");
    assert!(result(folder.path(), "replay blue --headless").starts_with(&format!("tick {end}: ")));
}

#[test]
fn players_with_different_files_are_both_told() {
    let folder = tempdir().unwrap();
    write_project(
        &edited("kinds.toml", "worth = 5", "worth = 6"),
        &folder.path().join("other"),
    );
    let mut players = [("blue", "--timeout 120"), ("orange", "--timeout 120 --content other")]
        .map(|(seat, options)| Player::start(folder.path(), seat, options));
    relay(&mut players, |_, _, _| {}, both_exited);
    for player in &mut players {
        assert!(
            player.exit_code() == Some(Some(1)) && player.log().contains("different content"),
            "{}",
            player.log()
        );
    }
}
