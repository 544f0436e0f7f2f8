//! The order in which descriptors resolve: bases first. The walk keeps its own stack, and visits
//! each descriptor and each `extends` once.

use std::collections::BTreeMap;

use super::declare::DescriptorDraft;
use super::report::Report;
use super::syntax::Reference;

/// How many names at each end of a long cycle are shown.
const SHOWN: usize = 8;

enum Visit {
    /// Its bases are being listed, and it lies at this position on the stack.
    Open(usize),
    Listed,
}

struct Frame<'a> {
    name: &'static str,
    bases_left: std::slice::Iter<'a, Reference>,
}

/// Lists every descriptor after its bases. A base that closes a cycle is reported instead.
pub fn bases_first(drafts: &BTreeMap<&'static str, DescriptorDraft>, report: &mut Report<'_>) -> Vec<&'static str> {
    let frame = |name: &'static str| Frame {
        name,
        bases_left: drafts[name].extends.iter(),
    };
    let mut visits = BTreeMap::new();
    let mut order = Vec::with_capacity(drafts.len());
    for &root in drafts.keys() {
        if visits.contains_key(root) {
            continue;
        }
        visits.insert(root, Visit::Open(0));
        let mut stack = vec![frame(root)];
        while let Some(top) = stack.last_mut() {
            let Some(base) = top.bases_left.next() else {
                visits.insert(top.name, Visit::Listed);
                order.push(top.name);
                stack.pop();
                continue;
            };
            // A base that no file defines is in code, or is reported when it is resolved.
            let Some((&name, _)) = drafts.get_key_value(&*base.name) else {
                continue;
            };
            match visits.get(name) {
                None => {
                    visits.insert(name, Visit::Open(stack.len()));
                    stack.push(frame(name));
                }
                Some(&Visit::Open(start)) => {
                    let cycle = show_cycle(&stack[start..]);
                    report.add(
                        base.place,
                        format_args!("`{name}` extends itself: {cycle} -> {name}; remove one link"),
                    );
                }
                Some(Visit::Listed) => {}
            }
        }
    }
    order
}

fn show_cycle(cycle: &[Frame<'_>]) -> String {
    let join = |frames: &[Frame<'_>]| frames.iter().map(|frame| frame.name).collect::<Vec<_>>().join(" -> ");
    if cycle.len() <= 2 * SHOWN {
        return join(cycle);
    }
    format!(
        "{} -> ... -> {}",
        join(&cycle[..SHOWN]),
        join(&cycle[cycle.len() - SHOWN..])
    )
}
