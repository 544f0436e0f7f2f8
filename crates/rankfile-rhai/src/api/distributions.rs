//! Draws from the usual distributions, and random orders. They use only the world's generator and `rankfile::math`, so
//! their bits are the same everywhere. Replays depend on how each is drawn: never change that.

use std::collections::BTreeMap;

use rankfile::{Rng, math};
use rhai::{Array, Dynamic, FuncRegistration, Module};

use super::numbers::{draw, number};
use super::refusal;
use crate::{Fallible, meter};

/// Up to this many trials, or this mean, a count is drawn event by event. Larger ones are first split.
const FEW: i64 = 16;
/// The largest count that is asked for. Floats hold it exactly.
const MOST: f64 = 1e15;

/// Above 0 and at most 1, so that it has a logarithm.
fn above_zero(rng: &mut Rng) -> f64 {
    1.0 - rng.next_f64()
}

fn exponential(rng: &mut Rng) -> f64 {
    0.0 - math::ln(above_zero(rng))
}

/// By Box and Muller's transform.
fn normal(rng: &mut Rng) -> f64 {
    (2.0 * exponential(rng)).sqrt() * math::cos(std::f64::consts::TAU * rng.next_f64())
}

/// The logarithm of a draw with scale 1, by Marsaglia and Tsang's method. With a tiny shape, the draw itself underflows.
fn ln_gamma(rng: &mut Rng, shape: f64) -> f64 {
    if shape < 1.0 {
        return (ln_gamma(rng, shape + 1.0) - exponential(rng) / shape).max(f64::MIN);
    }
    math::ln(large_gamma(rng, shape))
}

/// `shape` is at least 1.
fn large_gamma(rng: &mut Rng, shape: f64) -> f64 {
    let centre = shape - 1.0 / 3.0;
    loop {
        let deviate = normal(rng);
        let root = 1.0 + deviate / (3.0 * centre.sqrt());
        let cube = root * root * root;
        if cube > 0.0 && -exponential(rng) < deviate * deviate / 2.0 + centre * (1.0 - cube + math::ln(cube)) {
            return centre * cube;
        }
    }
}

fn beta(rng: &mut Rng, a: f64, b: f64) -> f64 {
    let first = ln_gamma(rng, a);
    1.0 / (1.0 + math::exp(ln_gamma(rng, b) - first))
}

/// Each trial is a uniform draw below `probability`. The median draw has a beta distribution, and settles half of them.
fn binomial(rng: &mut Rng, mut trials: i64, mut probability: f64) -> i64 {
    let mut successes = 0;
    while trials > FEW {
        let rank = trials / 2 + 1;
        let median = beta(rng, rank as f64, (trials + 1 - rank) as f64);
        if median < probability {
            successes += rank;
            trials -= rank;
            probability = (probability - median) / (1.0 - median);
        } else {
            trials = rank - 1;
            probability /= median;
        }
    }
    successes + (0..trials).filter(|_| rng.chance(probability)).count() as i64
}

/// Counts the events of a process with rate 1 until `time`. The time of a later event has a gamma distribution.
fn poisson(rng: &mut Rng, mut time: f64) -> i64 {
    let mut events = 0;
    while time > FEW as f64 {
        let skipped = (time * 0.875) as i64;
        let at = large_gamma(rng, skipped as f64);
        if at >= time {
            return events + binomial(rng, skipped - 1, time / at);
        }
        events += skipped;
        time -= at;
    }
    let least = math::exp(-time);
    let mut product = above_zero(rng);
    while product > least {
        events += 1;
        product *= above_zero(rng);
    }
    events
}

/// An argument that must be a finite number, and pass a test that `rule` describes.
fn argument(value: &Dynamic, what: &str, rule: &str, fits: impl Fn(f64) -> bool) -> Fallible<f64> {
    let fitting = number(value).filter(|&x| x.is_finite() && fits(x));
    fitting.ok_or_else(|| refusal(format_args!("{what} must be {rule}")))
}

fn positive(value: &Dynamic, what: &str) -> Fallible<f64> {
    argument(value, what, "a number above 0", |x| x > 0.0)
}

fn scaled_normal(mean: Dynamic, deviation: Dynamic) -> Fallible<f64> {
    let mean = argument(&mean, "a mean", "a finite number", |_| true)?;
    let deviation = argument(&deviation, "a standard deviation", "0 or more", |x| x >= 0.0)?;
    draw(|rng| mean + deviation * normal(rng))
}

pub(super) fn shuffle<T>(items: &mut [T]) -> Fallible<()> {
    meter::spend(items.len() as u64 / 4);
    draw(|rng| {
        for last in (1..items.len()).rev() {
            items.swap(last, rng.below(last as u64 + 1) as usize);
        }
    })
}

/// The start of a shuffle, which notes its swaps and so leaves the items alone.
fn sample(items: &mut Array, count: i64) -> Fallible<Array> {
    let length = items.len();
    let count = usize::try_from(count).ok().filter(|&it| it <= length).ok_or_else(|| {
        refusal(format_args!(
            "cannot take a sample of {count} from {length} items: ask for 0 to {length}"
        ))
    })?;
    meter::spend(count as u64 / 4);
    draw(|rng| {
        let mut moved = BTreeMap::new();
        let mut chosen = Array::with_capacity(count);
        for next in 0..count {
            let other = rng.range(next..length);
            let displaced = moved.get(&next).copied().unwrap_or(next);
            chosen.push(items[moved.insert(other, displaced).unwrap_or(other)].clone());
        }
        chosen
    })
}

fn pick_weighted(items: &mut Array, weights: Array) -> Fallible<Dynamic> {
    if weights.len() != items.len() {
        let (items, weights) = (items.len(), weights.len());
        return Err(refusal(format_args!(
            "`pick` takes one weight for each of its {items} items, and has {weights}"
        )));
    }
    meter::spend(items.len() as u64 / 4);
    let mut total = 0.0;
    let mut ends = Vec::with_capacity(weights.len());
    for weight in &weights {
        total += argument(weight, "a weight", "0 or more", |x| x >= 0.0)?;
        ends.push(total);
    }
    if !total.is_finite() {
        return Err("the weights are too large to add up: scale them down".into());
    }
    let mark = draw(above_zero)? * total;
    let chosen = ends.iter().position(|&end| end > 0.0 && end >= mark);
    Ok(chosen.map_or(Dynamic::UNIT, |position| items[position].clone()))
}

pub(super) fn register(module: &mut Module) {
    FuncRegistration::new("shuffle")
        .with_purity(false)
        .set_into_module(module, |items: &mut Array| shuffle(items));
    functions! { module:
        "shuffled" => |mut items: Array| shuffle(&mut items).map(|()| items);
        "sample" => sample;
        "pick" => pick_weighted;
        "normal" => scaled_normal;
        "log_normal" => |mean: Dynamic, deviation: Dynamic| scaled_normal(mean, deviation).map(math::exp);
        "exponential" => |rate: Dynamic| {
            let rate = positive(&rate, "a rate")?;
            draw(|rng| exponential(rng) / rate)
        };
        "gamma" => |shape: Dynamic, scale: Dynamic| {
            let (shape, scale) = (positive(&shape, "a shape")?, positive(&scale, "a scale")?);
            draw(|rng| math::exp(ln_gamma(rng, shape)) * scale)
        };
        "beta" => |a: Dynamic, b: Dynamic| {
            let (a, b) = (positive(&a, "a shape")?, positive(&b, "a shape")?);
            draw(|rng| beta(rng, a, b))
        };
        "poisson" => |mean: Dynamic| {
            let mean = argument(&mean, "the mean of `poisson`", "from 0 to 1e15", |x| (0.0..=MOST).contains(&x))?;
            draw(|rng| poisson(rng, mean))
        };
        "binomial" => |trials: i64, probability: Dynamic| {
            argument(&trials.into(), "the number of trials", "from 0 to 1e15", |x| (0.0..=MOST).contains(&x))?;
            let probability = argument(&probability, "a probability", "from 0 to 1", |x| (0.0..=1.0).contains(&x))?;
            draw(|rng| binomial(rng, trials, probability))
        };
        "geometric" => |probability: Dynamic| {
            let fits = |x| (1.0 / MOST..=1.0).contains(&x);
            let probability = argument(&probability, "the probability of `geometric`", "from 1e-15 to 1", fits)?;
            // `1 - probability` is rounded, which the second factor makes up for.
            let failure = 1.0 - probability;
            let rate = -math::ln(failure) * (probability / (1.0 - failure));
            draw(|rng| 1 + (exponential(rng) / rate) as i64)
        };
    }
}
