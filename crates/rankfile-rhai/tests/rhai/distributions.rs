//! Random draws: their moments, and the bits that replays depend on.

use crate::*;

const DRAWS: f64 = 2000.0;

#[test]
fn each_distribution_has_its_mean_and_variance() {
    let e = std::f64::consts::E;
    for (call, mean, variance) in [
        ("normal(3, 2)", 3.0, 4.0),
        ("log_normal(0, 0.5)", e.powf(0.125), (e.powf(0.25) - 1.0) * e.powf(0.25)),
        ("exponential(4)", 0.25, 0.0625),
        ("gamma(0.5, 2)", 1.0, 2.0),
        ("gamma(7.5, 2)", 15.0, 30.0),
        ("beta(2, 6)", 0.25, 12.0 / 576.0),
        ("beta(0.001, 0.001)", 0.5, 0.2495),
        ("poisson(2.5)", 2.5, 2.5),
        ("poisson(17)", 17.0, 17.0),
        ("poisson(1e9)", 1e9, 1e9),
        ("binomial(10, 0.3)", 3.0, 2.1),
        ("binomial(1000000, 0.001)", 1000.0, 999.0),
        ("geometric(0.25)", 4.0, 12.0),
        ("geometric(1e-15)", 1e15, 1e30),
        ("pick([0, 5, 1], [1, 0, 3.0])", 0.75, 0.1875),
        ("shuffled([0, 1, 2, 3])[0]", 1.5, 1.25),
        ("sample([0, 1, 2, 3], 3).sum()", 4.5, 1.25),
    ] {
        // A float's sum costs little in a script, and a long array much.
        let block = format!(
            "let sums = [0.0, 0.0]; for n in 0..{DRAWS} {{ let x = {call} - {mean:?}; sums[0] += x; sums[1] += x * x; }} sums"
        );
        let fields = Stage::updating(&format!("this.it = {{ {block} }};")).tick().fields();
        let [off, squares]: [f64; 2] = fields.get("it").unwrap().to().unwrap();
        assert!((off / DRAWS).abs() < 4.0 * f64::sqrt(variance / DRAWS), "{call}: {off}");
        assert!((squares / DRAWS / variance - 1.0).abs() < 0.3, "{call}: {squares}");
    }
}

#[test]
fn the_ends_of_a_range_are_exact() {
    let block = "[poisson(0), binomial(99, 0), binomial(99, 1), geometric(1), normal(2, 0), pick([1], [0]) == ()]";
    assert_eq!(eval(block), "[0, 0, 99, 1, 2.0, true]");
    assert_eq!(eval("sample([3, 1, 2], 3).order()"), "[1, 2, 3]");
}

#[test]
fn draws_are_pinned() {
    let block = "let items = [1, 2, 3, 4, 5]; items.shuffle();
        [items, sample(items, 2), pick(items, items), normal(0, 1), log_normal(0, 1), exponential(2), gamma(0.5, 1),
         beta(2, 3), poisson(3), poisson(500), binomial(500, 0.5), geometric(0.1)]";
    assert_eq!(
        eval(block),
        "[[3, 1, 4, 5, 2], [4, 1], 3, -0.5378660729539438, 0.8564974273745267, 0.03417742411657202, \
         0.5899517284458967, 0.5889416808244469, 6, 499, 250, 17]"
    );
}

#[test]
fn arguments_out_of_range_are_refused() {
    for (call, message) in [
        ("normal(0, -1)", "a standard deviation must be 0 or more"),
        ("exponential(0)", "a rate must be a number above 0"),
        ("gamma(0.0 / 0.0, 1)", "a shape must be"),
        ("poisson(1e300)", "from 0 to 1e15"),
        ("binomial(-1, 0.5)", "the number of trials"),
        ("binomial(1, 1.5)", "from 0 to 1"),
        ("geometric(0)", "from 1e-15 to 1"),
        ("sample([1], 2)", "ask for 0 to 1"),
        ("pick([1, 2], [1])", "one weight for each"),
        ("pick([1], [-1])", "a weight must be 0 or more"),
    ] {
        assert_has(&Stage::updating(call).failure(), message);
    }
}
