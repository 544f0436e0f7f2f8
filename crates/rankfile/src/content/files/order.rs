//! The order in which descriptors resolve: bases and children first. The walk keeps its own stack, and visits
//! each descriptor and each use of one once.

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
    /// The descriptors that its children name, at any depth. They are visited after the bases.
    parts_left: Vec<&'a Reference>,
    /// How many of the frames up to this one were entered as a child's descriptor.
    children_so_far: usize,
}

fn list_parts<'a>(draft: &'a DescriptorDraft, parts: &mut Vec<&'a Reference>) {
    for child in &draft.children {
        parts.extend(&child.descriptor);
        list_parts(&child.body, parts);
    }
}

/// Lists every descriptor after its bases and those of its children. One that closes a cycle is reported instead.
pub fn bases_first(drafts: &BTreeMap<&'static str, DescriptorDraft>, report: &mut Report<'_>) -> Vec<&'static str> {
    let frame = |name: &'static str, children_so_far| {
        let mut parts_left = Vec::new();
        list_parts(&drafts[name], &mut parts_left);
        Frame {
            name,
            bases_left: drafts[name].extends.iter(),
            parts_left,
            children_so_far,
        }
    };
    let mut visits = BTreeMap::new();
    let mut order = Vec::with_capacity(drafts.len());
    for &root in drafts.keys() {
        if visits.contains_key(root) {
            continue;
        }
        visits.insert(root, Visit::Open(0));
        let mut stack = vec![frame(root, 0)];
        while let Some(top) = stack.last_mut() {
            let children_so_far = top.children_so_far + usize::from(top.bases_left.len() == 0);
            let Some(base) = top.bases_left.next().or_else(|| top.parts_left.pop()) else {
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
                    stack.push(frame(name, children_so_far));
                }
                Some(&Visit::Open(start)) => {
                    let cycle = show_cycle(&stack[start..]);
                    let is_through_child = children_so_far > stack[start].children_so_far;
                    let verb = if is_through_child { "contains" } else { "extends" };
                    report.add(
                        base.place,
                        format_args!("`{name}` {verb} itself: {cycle} -> {name}; remove one link"),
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
