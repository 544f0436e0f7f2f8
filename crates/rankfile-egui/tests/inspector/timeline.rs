//! Pausing, stepping and scrubbing.

use super::*;

fn tick_and_age(screen: &Screen) -> (u64, u32) {
    let Game { world, hero, .. } = screen.state();
    (world.tick(), world.get::<Age>(*hero).unwrap().ticks)
}

fn run(screen: &mut Screen, ticks: usize) {
    screen.state_mut().timeline.set_paused(false);
    screen.run_steps(ticks);
    screen.state_mut().timeline.set_paused(true);
}

fn scrub(screen: &mut Screen, tick: u64) {
    screen.get_by_role(Role::Slider).set_value_accesskit(tick as f64);
    settle(screen);
}

#[test]
fn pause_holds_ticks_back_and_step_runs_exactly_one() {
    let mut screen = screen();
    click(&mut screen, "Resume");
    click(&mut screen, "Pause");
    let (tick, age) = tick_and_age(&screen);
    assert!(tick > 0);
    settle(&mut screen);
    assert_eq!(tick_and_age(&screen), (tick, age));
    click(&mut screen, "Step");
    assert_eq!(tick_and_age(&screen), (tick + 1, age + 1));
    click(&mut screen, "Back");
    assert_eq!(tick_and_age(&screen), (tick, age));
}

#[test]
fn scrubbing_restores_the_exact_state_in_both_directions() {
    let mut screen = screen();
    let mut sums = vec![screen.state_mut().world.checksum()];
    for _ in 0..10 {
        run(&mut screen, 1);
        sums.push(screen.state_mut().world.checksum());
    }
    for tick in [4, 0, 7, 10] {
        scrub(&mut screen, tick);
        assert_eq!(screen.state_mut().world.checksum(), sums[tick as usize]);
    }
}

#[test]
fn a_click_on_the_slider_pauses_and_goes_back() {
    let mut screen = screen();
    run(&mut screen, 10);
    screen.state_mut().timeline.set_paused(false);
    screen.get_by_role(Role::Slider).click();
    settle(&mut screen);
    let (tick, age) = tick_and_age(&screen);
    assert!(screen.state().timeline.is_paused() && (1..10).contains(&tick) && u64::from(age) == tick);
}

#[test]
fn an_edit_in_the_past_is_kept_and_drops_the_old_future() {
    let mut screen = screen();
    select_hero(&mut screen);
    run(&mut screen, 10);
    scrub(&mut screen, 5);
    enter(&mut screen, "ticks", "100");
    scrub(&mut screen, 9);
    assert_eq!(tick_and_age(&screen), (5, 100));
    scrub(&mut screen, 2);
    assert_eq!(tick_and_age(&screen), (2, 2));
    scrub(&mut screen, 5);
    click(&mut screen, "Step");
    assert_eq!(tick_and_age(&screen), (6, 101));
}

#[test]
fn only_the_last_states_are_kept() {
    let mut screen = screen();
    run(&mut screen, 50);
    scrub(&mut screen, 0);
    assert_eq!(tick_and_age(&screen), (31, 31));
}
