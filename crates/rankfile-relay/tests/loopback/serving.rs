//! What a relay does for those who use it well.

use std::time::Duration;

use rankfile_net::{Change, Refusal, Session};
use rankfile_relay::Relay;

use crate::player::{Player, agree, get, options, play_until, settings, start};

#[test]
fn players_join_give_orders_and_leave() {
    let relay = start(options());
    let mut players = [(); 3].map(|()| Player::join(relay.address(), "a%20room", settings()));
    for player in &mut players {
        player.session.order(&"x".repeat(65_000)).unwrap();
    }
    play_until(&mut players, |players| {
        players.iter().all(|player| player.story().orders == 3)
    });
    agree(&mut players);

    let [first, second, third] = players;
    let seat = third.session.seat().unwrap();
    drop(third);
    let players = &mut [first, second];
    play_until(players, |players| {
        players[0].story().changes.contains(&(seat, Change::Left))
    });
    assert_eq!(players[0].story().changes.len(), 4);
}

#[test]
fn rooms_share_nothing_and_have_a_limit() {
    let mut options = options();
    options.rooms = 2;
    let relay = start(options);
    let join = |room, secret| Player::join(relay.address(), room, settings().secret(secret));
    let mut open = [join("one", "1"), join("health", "2")];
    play_until(&mut open, |players| players.iter().all(Player::is_playing));
    assert!(
        open.iter()
            .all(|player| player.story().changes == [(0, Change::Joined)])
    );

    for (player, expected) in [(join("three", ""), Refusal::Full), (join("one", "2"), Refusal::Secret)] {
        let players = &mut [player];
        play_until(players, |players| players[0].error.is_some());
        assert!(matches!(players[0].error, Some(rankfile_net::Error::Refused { reason, .. }) if reason == expected));
    }

    // An empty room makes way.
    drop(open);
    play_until(&mut [join("three", "")], |players| {
        if players[0].error.is_some() {
            players[0] = join("three", "");
        }
        players[0].is_playing()
    });
}

#[test]
fn times_may_be_endless() {
    let mut options = options();
    options.limits.timeout = Duration::MAX;
    options.limits.seat_kept = Duration::MAX;
    let relay = start(options);
    let settings = settings().timeout(Duration::MAX).give_up_after(Duration::MAX);
    agree(&mut [(); 2].map(|()| Player::join(relay.address(), "room", settings.clone())));
}

#[test]
fn clients_are_told_of_a_shutdown() {
    let relay = start(options());
    let mut players = [(); 2].map(|()| Player::join(relay.address(), "room", settings()));
    agree(&mut players);
    drop(relay);
    play_until(&mut players, |players| {
        // Neither tries again, since the port is no longer the test's.
        for player in players.iter_mut().filter(|player| !player.disconnections.is_empty()) {
            player.session.leave(&mut player.world).unwrap();
        }
        players.iter().all(|player| !player.disconnections.is_empty())
    });
    assert!(
        players
            .iter()
            .all(|player| player.disconnections == ["the relay is shutting down"])
    );
}

#[test]
fn it_answers_a_health_check_and_serves_one_folder() {
    let outside = tempfile::tempdir().unwrap();
    let site = outside.path().join("site");
    std::fs::create_dir_all(site.join("code")).unwrap();
    std::fs::write(outside.path().join("private.txt"), "private").unwrap();
    std::fs::write(site.join("index.html"), "<p>home").unwrap();
    std::fs::write(site.join("game.js"), "start()").unwrap();
    std::fs::write(site.join("code/game.wasm"), "wasm").unwrap();
    let mut with_files = options();
    with_files.files = Some(site);
    let (relay, bare) = (start(with_files), start(options()));

    for (path, status, words) in [
        ("/health", 200, "\r\n\r\nok\n"),
        ("/", 200, "<p>home"),
        ("/game.js", 200, "start()"),
        ("/code/game.wasm", 200, "application/wasm"),
        ("/%3Cscript%3E", 404, "content-length: 0"),
        ("/../private.txt", 404, ""),
        ("/%2e%2e%2fprivate.txt", 404, ""),
    ] {
        let response = get(relay.address(), path);
        assert!(
            response.starts_with(&format!("HTTP/1.1 {status}")) && response.contains(words),
            "{path}: {response}"
        );
    }
    assert!(get(bare.address(), "/health").starts_with("HTTP/1.1 200"));
    assert!(get(bare.address(), "/Cargo.toml").starts_with("HTTP/1.1 404"));
}

#[test]
fn a_relay_that_cannot_start_says_why() {
    let relay = start(options());
    let taken = Relay::start(relay.address(), options()).unwrap_err().to_string();
    assert!(
        taken.starts_with(&format!("cannot listen on {}", relay.address())),
        "{taken}"
    );
    let mut options = options();
    options.files = Some("no-such-folder".into());
    let missing = Relay::start("127.0.0.1:0".parse().unwrap(), options)
        .unwrap_err()
        .to_string();
    assert!(missing.starts_with("cannot serve no-such-folder"), "{missing}");
}

#[test]
fn an_address_that_names_no_room_is_refused_at_once() {
    let relay = start(options());
    for url in ["", "AT/room", "http://AT/room", "ws://AT", "ws://AT/", "ws://AT/a room"] {
        let url = url.replace("AT", &relay.address().to_string());
        let error = Session::<u8>::join(&mut rankfile::World::new(), &url, settings()).unwrap_err();
        assert!(error.to_string().contains("as in ws://"), "{url}: {error}");
    }
    let join = |room: String| {
        Session::<u8>::join(
            &mut rankfile::World::new(),
            &format!("ws://{}/{room}", relay.address()),
            settings(),
        )
    };
    assert!(join("%41".repeat(64)).is_ok());
    assert!(
        join("a".repeat(65))
            .unwrap_err()
            .to_string()
            .contains("at most 64 bytes")
    );
}
