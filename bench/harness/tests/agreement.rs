//! The harness refuses results from contenders that did not do the row's work.

use harness::workload::Motion;
use harness::{Digest, Error, Job, Outcome, Row, Scale, Suite, rows};

type Build = fn(&Motion) -> Job<'_>;

fn measure(row: Row<Motion>, second: Build) -> Result<Outcome, Error> {
    let mut suite = Suite::default();
    let name = row.spec.name;
    suite
        .library("first")
        .row(rows::DENSE_10K, counts_runs::<{ usize::MAX }>);
    suite.library("second").row(row, second);
    suite
        .entries()
        .iter()
        .find(|entry| entry.spec.name == name)
        .unwrap()
        .measure(Scale::Check)
}

fn counts_runs<const SKIPPED: usize>(_: &Motion) -> Job<'_> {
    Job::new(
        0,
        |runs, run| *runs += u64::from(run.tick != SKIPPED),
        |runs| Digest::of_number("runs", *runs),
    )
}

#[test]
fn contenders_get_the_same_number_of_runs() {
    assert_eq!(
        measure(rows::DENSE_10K, counts_runs::<{ usize::MAX }>)
            .unwrap()
            .scores
            .len(),
        2
    );
}

#[test]
fn a_skipped_run_fails_the_row() {
    let error = measure(rows::DENSE_10K, counts_runs::<3>).unwrap_err();
    assert_eq!(error.to_string(), "dense-10k: the values differ: first against second");
}

#[test]
fn an_empty_digest_fails_the_row() {
    let result = measure(rows::DENSE_1M, |_| Job::new((), |_, _| {}, |_| Digest::default()));
    assert!(matches!(result, Err(Error::EmptyDigest { .. })));
}

#[test]
fn memory_that_escapes_the_count_fails_the_row() {
    let result = measure(rows::MEMORY_DENSE, |_| {
        Job::held((), |_| Digest::of(|d| d.floats("pos", &[1.0; 3])))
    });
    assert!(matches!(result, Err(Error::Uncounted { .. })));
}
