//! Finding a cycle among the acyclic links that references would make, before any entity exists.

use std::collections::BTreeMap;

use super::DynamicValue;
use crate::base::name::Name;
use crate::base::placeholder;

/// One target of one link, between entities that the caller has numbered.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub link: Name,
    pub holder: usize,
    pub target: usize,
}

/// The positions, among a value's references, of those that an acyclic link leads to.
pub(crate) fn acyclic_targets(value: &DynamicValue) -> Vec<usize> {
    let mut found = Vec::new();
    if let Some(rules) = &value.info.rules
        && rules.is_acyclic()
    {
        rules.for_each_target(value.value.value(), &mut |target| {
            found.extend(placeholder::number_of(target).filter(|&number| number < value.references().len()));
        });
    }
    found
}

/// The positions of the edges of one cycle, if there is any. The walk keeps its own stack, and takes each edge once.
pub(crate) fn find_cycle(edges: &[Edge]) -> Option<Vec<usize>> {
    let mut untaken = BTreeMap::<_, Vec<usize>>::new();
    for (position, edge) in edges.iter().enumerate() {
        untaken.entry((edge.link, edge.holder)).or_default().push(position);
    }
    for &Edge { link, holder, .. } in edges {
        // Each entity on the path, with the position in `path` of the edge that leaves it.
        let (mut path, mut on_path) = (Vec::new(), BTreeMap::from([(holder, 0)]));
        let mut here = holder;
        loop {
            if let Some(next) = untaken.get_mut(&(link, here)).and_then(Vec::pop) {
                path.push(next);
                here = edges[next].target;
                if let Some(start) = on_path.insert(here, path.len()) {
                    return Some(path.split_off(start));
                }
            } else if let Some(last) = path.pop() {
                on_path.remove(&here);
                here = edges[last].holder;
            } else {
                break;
            }
        }
    }
    None
}
