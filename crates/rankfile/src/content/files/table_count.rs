//! Counting the tables and lists that a file would become. Once parsed, a table takes a kilobyte or more, and a
//! dotted key can make one with every two bytes.

use std::collections::BTreeMap;

use super::limits;

/// Tables deeper than this lie within a component's value: `descriptor.Name.components.Name` has four levels.
const COMPONENT_DEPTH: usize = 4;
/// A list takes about this many times less memory than a table.
const LISTS_PER_TABLE: usize = 3;

#[derive(Clone, Copy, Default)]
struct Table {
    id: usize,
    depth: usize,
}

/// Follows the keys and brackets of one file. A table counts once it has a key, since an empty one takes no memory.
pub struct TableCount<'t> {
    /// The table that each key before a dot, or in a header, has led to.
    children: BTreeMap<(usize, &'t str), Table>,
    /// By table id.
    has_keys: Vec<bool>,
    /// Where the key that is being read has led so far, and its last part.
    current: Table,
    key: &'t str,
    /// The table of the last header, and then each open inline table.
    open: Vec<Table>,
    tables: usize,
    lists: usize,
    /// The tables that lie within components' values.
    pub nested: usize,
}

impl<'t> TableCount<'t> {
    pub fn new() -> Self {
        Self {
            children: BTreeMap::new(),
            has_keys: vec![false],
            current: Table::default(),
            key: "",
            open: vec![Table::default()],
            tables: 0,
            lists: 0,
            nested: 0,
        }
    }

    pub fn is_past_limit(&self) -> bool {
        self.tables + self.lists / LISTS_PER_TABLE > limits::TABLES_IN_FILE
    }

    pub fn key(&mut self, key: &'t str) {
        self.key = key;
        if !self.has_keys[self.current.id] {
            self.has_keys[self.current.id] = true;
            self.tables += 1;
            if self.current.depth > COMPONENT_DEPTH {
                self.nested += 1;
            }
        }
    }

    pub fn dot(&mut self) {
        match self.children.get(&(self.current.id, self.key)) {
            Some(&child) => self.current = child,
            None => self.enter_new_child(),
        }
    }

    pub fn start_header(&mut self) {
        self.current = Table::default();
    }

    /// Ends `[a.b]`.
    pub fn end_table_header(&mut self) {
        self.dot();
        self.open = vec![self.current];
    }

    /// Ends `[[a.b]]`, which makes a new table each time.
    pub fn end_list_header(&mut self) {
        self.enter_new_child();
        self.open = vec![self.current];
    }

    pub fn open_inline_table(&mut self) {
        self.current = self.new_child();
        self.open.push(self.current);
    }

    /// A list's tables lie at the depth of its key, so the list holds on to that.
    pub fn open_list(&mut self) {
        self.lists += 1;
        self.open.push(self.current);
    }

    pub fn close_bracket(&mut self) {
        if self.open.len() > 1 {
            self.open.pop();
        }
        self.end_value();
    }

    pub fn end_value(&mut self) {
        self.current = self.open[self.open.len() - 1];
    }

    fn enter_new_child(&mut self) {
        let child = self.new_child();
        self.children.insert((self.current.id, self.key), child);
        self.current = child;
    }

    fn new_child(&mut self) -> Table {
        self.has_keys.push(false);
        Table {
            id: self.has_keys.len() - 1,
            depth: self.current.depth + 1,
        }
    }
}
