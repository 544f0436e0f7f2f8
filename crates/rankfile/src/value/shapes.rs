//! An encoder's shape table. Addresses only speed up the search: equal lists of names always get the same id.

use std::ptr;

use super::format::{put_bytes, put_varint};
use super::{MAX_NAME_LEN, ValueError};

/// A trie of names, in which a node stands for the list of names on the way to it.
pub(super) struct Shapes {
    nodes: Vec<Node>,
    /// The node of each shape, by id.
    listed: Vec<usize>,
}

#[derive(Default)]
struct Node {
    name: &'static str,
    parent: usize,
    id: Option<usize>,
    /// A copy of the first edge, which is the only one for most nodes.
    first: Option<Edge>,
    /// One name has several edges to the same child if it lies at several addresses.
    edges: Vec<Edge>,
}

type Edge = (&'static str, usize);

impl Shapes {
    /// The node of the empty list.
    pub const ROOT: usize = 0;

    pub fn new() -> Self {
        Self {
            nodes: vec![Node::default()],
            listed: Vec::new(),
        }
    }

    /// The node for the names of `parent` followed by `name`.
    #[inline]
    pub fn step(&mut self, parent: usize, name: &'static str) -> Result<usize, ValueError> {
        match self.nodes[parent].first {
            Some((first, child)) if ptr::eq(first, name) => Ok(child),
            _ => self.search(parent, name),
        }
    }

    fn search(&mut self, parent: usize, name: &'static str) -> Result<usize, ValueError> {
        let edges = &self.nodes[parent].edges;
        if let Some(&(_, child)) = edges.iter().find(|edge| ptr::eq(edge.0, name)) {
            return Ok(child);
        }
        if name.len() > MAX_NAME_LEN {
            return Err(ValueError::name_too_long(name));
        }
        let known = edges.iter().find(|edge| edge.0 == name).map(|edge| edge.1);
        let child = known.unwrap_or_else(|| {
            self.nodes.push(Node {
                name,
                parent,
                ..Node::default()
            });
            self.nodes.len() - 1
        });
        self.nodes[parent].first.get_or_insert((name, child));
        self.nodes[parent].edges.push((name, child));
        Ok(child)
    }

    /// The id of the shape that ends at `node`.
    #[inline]
    pub fn id(&mut self, node: usize) -> usize {
        *self.nodes[node].id.get_or_insert_with(|| {
            self.listed.push(node);
            self.listed.len() - 1
        })
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        put_varint(out, self.listed.len() as u64);
        let mut names = Vec::new();
        for &last in &self.listed {
            let mut node = last;
            while node != Self::ROOT {
                names.push(self.nodes[node].name);
                node = self.nodes[node].parent;
            }
            put_varint(out, names.len() as u64);
            for name in names.drain(..).rev() {
                put_bytes(out, name.as_bytes());
            }
        }
    }
}
