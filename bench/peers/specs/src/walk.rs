//! The documented ways to pass over a join. Each contends in every row that iterates.
//!
//! `for_each` on `join` is no further way: `JoinIter` has only `next`, so it is the `for` loop again.

#[derive(Clone, Copy, PartialEq)]
pub enum Walk {
    /// A `for` loop over `join`.
    For,
    /// `for_each` on `lend_join`.
    Lend,
}

pub const WALKS: &[(&str, Walk)] = &[("for", Walk::For), ("lend_join", Walk::Lend)];

/// Evaluates the body for each item of a join. A macro, since `join` and `lend_join` name their items' types apart.
macro_rules! walk {
    ($walk:expr, $joined:expr, |$item:pat_param| $body:expr) => {
        match $walk {
            Walk::For => {
                for $item in $joined.join() {
                    $body;
                }
            }
            Walk::Lend => $joined.lend_join().for_each(|$item| $body),
        }
    };
}
pub(crate) use walk;
