//! The table of reports: the tick, then a column for each.

use std::io::Write;
use std::path::{Path, PathBuf};

use rankfile::World;

use super::{Table, cell, text_cell};
use crate::failure::Failure;

pub struct Reports {
    /// Where the project is, for messages.
    dir: PathBuf,
    pub names: Vec<String>,
}

pub fn report_header(names: &[String]) -> Vec<String> {
    let names = names.iter().map(|name| text_cell(name));
    ["tick".into()].into_iter().chain(names).collect()
}

impl Reports {
    pub fn of(world: &World, dir: &Path) -> Result<Self, Failure> {
        let content = world.content().into_iter();
        let names: Vec<_> = content
            .flat_map(|content| content.report_names())
            .map(String::from)
            .collect();
        if names.is_empty() {
            return Err(Failure::Message(
                "the project has no reports to write: add a [report] table, with a line like `hares = 'count(\"Hare\")'`"
                    .into(),
            ));
        }
        Ok(Self { dir: dir.into(), names })
    }

    /// The columns stay as they began. So a report that a reload has removed is left empty, and a new one is left out.
    pub fn write_row(&self, world: &mut World, table: &mut Table<impl Write>) -> Result<(), Failure> {
        let values = world.report().map_err(Failure::in_world(&self.dir, world))?;
        let content = world.content().into_iter();
        let present: Vec<_> = content
            .flat_map(|content| content.report_names())
            .zip(&values)
            .collect();
        let cells = self.names.iter().enumerate().map(|(column, name)| {
            let mut candidates = present.get(column).into_iter().chain(&present);
            let found = candidates.find(|(present, _)| present == name);
            found.map_or_else(String::new, |(_, value)| cell(value))
        });
        table.row([world.tick().to_string()].into_iter().chain(cells))
    }
}
