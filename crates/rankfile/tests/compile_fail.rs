//! Misuses that the types must stop, each with the message that the user gets.
//!
//! The messages are those of one compiler. After a new one, read what `TRYBUILD=overwrite` changes.

#[test]
fn misuses_do_not_compile() {
    let cases = trybuild::TestCases::new();
    // With a case that passes, all are built and not just checked, which constant assertions need.
    cases.pass("tests/ui/pass/*.rs");
    cases.compile_fail("tests/ui/*.rs");
}
