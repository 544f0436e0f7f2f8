//! Predicted events, over a network that makes the guesses wrong.

use std::collections::BTreeMap;

use rankfile_ggrs::Outlook;

use crate::game::{Shot, straight};
use crate::table::{Table, patient};

#[test]
fn a_shot_is_heard_before_it_is_confirmed_and_a_wrong_one_is_cancelled() {
    let (mut early, mut cancelled) = (0, 0);
    for seed in 0..4 {
        let mut table = Table::new(seed, 2, patient());
        let ours = &mut table.machines[0];
        let shots = ours.session.predict::<Shot>(&mut ours.world);
        let (mut open, mut confirmed) = (BTreeMap::new(), Vec::new());
        for tick in 1..=301 {
            if tick <= 300 {
                table.play_to(tick);
            } else {
                table.machines[0].assert_ends_like_a_straight_run(seed, 2);
            }
            for news in shots.take() {
                if news.outlook == Outlook::Heard {
                    early += usize::from(news.tick >= table.machines[0].session.confirmed_tick());
                    assert!(open.insert(news.id, news.event).is_none());
                    continue;
                }
                assert_eq!(open.remove(&news.id).as_ref(), Some(&news.event));
                match news.outlook {
                    Outlook::Confirmed => confirmed.push((news.tick, news.event)),
                    _ => cancelled += 1,
                }
            }
        }
        assert!(open.is_empty(), "seed {seed}");
        confirmed.sort_by_key(|(tick, shot)| (*tick, shot.0));
        let ticks = table.machines[0].session.confirmed_tick();
        assert_eq!(confirmed, straight(seed, 2, ticks).1, "seed {seed}");
    }
    assert!(early > 20 && cancelled > 5, "{early} and {cancelled} prove little");
}
