//! The order in which descriptors resolve: bases first. The walk keeps its own stack, and visits
//! each descriptor and each `extends` once.

use std::collections::BTreeMap;

use super::declare::Draft;
use super::report::Report;

/// How many names at each end of a long cycle are shown.
const SHOWN: usize = 8;

/// Lists every descriptor after its bases, but for a base that closes a cycle, which it reports.
pub fn bases_first(drafts: &BTreeMap<&'static str, Draft>, report: &mut Report<'_>) -> Vec<&'static str> {
    // A descriptor's position on the stack, or `None` once it is listed.
    let mut visited = BTreeMap::<&str, Option<usize>>::new();
    let mut order = Vec::with_capacity(drafts.len());
    for (&root, draft) in drafts {
        if visited.contains_key(root) {
            continue;
        }
        visited.insert(root, Some(0));
        let mut stack = vec![(root, draft.extends.iter())];
        while let Some((name, bases)) = stack.last_mut() {
            let Some((base, place)) = bases.next() else {
                visited.insert(name, None);
                order.push(*name);
                stack.pop();
                continue;
            };
            match (drafts.get_key_value(&**base), visited.get(&**base)) {
                (Some((&base, draft)), None) => {
                    visited.insert(base, Some(stack.len()));
                    stack.push((base, draft.extends.iter()));
                }
                (_, Some(&Some(start))) => {
                    let cycle = &stack[start..];
                    let (head, tail) = cycle.split_at(cycle.len().min(SHOWN));
                    let (skipped, tail) = tail.split_at(tail.len().saturating_sub(SHOWN));
                    let gap = (!skipped.is_empty()).then_some("...");
                    let names = head
                        .iter()
                        .map(|step| step.0)
                        .chain(gap)
                        .chain(tail.iter().map(|step| step.0));
                    let names = names.collect::<Vec<_>>().join(" -> ");
                    report.add(
                        *place,
                        format_args!("`{base}` extends itself: {names} -> {base}; remove one link"),
                    );
                }
                _ => {}
            }
        }
    }
    order
}
