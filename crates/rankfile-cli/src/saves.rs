//! `dump` and `diff`. A save describes itself, so neither needs the game's types.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use rankfile::text::printable;
use rankfile::{Dump, Save};

use crate::failure::Failure;
use crate::json;

fn read(path: &Path) -> Result<Dump, Failure> {
    Save::read(path)
        .and_then(|save| save.dump())
        .map_err(Failure::in_file(path))
}

pub fn dump(path: &Path, out: &mut impl Write) -> Result<(), Failure> {
    Ok(write!(out, "{}", read(path)?)?)
}

/// One entity a line, so that the text is never in memory whole.
pub fn dump_json(path: &Path, out: &mut impl Write) -> Result<(), Failure> {
    let dump = read(path)?;
    let resources = json::text(&json::object(dump.resources()));
    write!(
        out,
        "{{\"tick\": {}, \"resources\": {resources}, \"entities\": [",
        dump.tick()
    )?;
    for (index, (entity, components)) in dump.entities().enumerate() {
        let comma = if index == 0 { "" } else { "," };
        let components = json::text(&json::object(components));
        write!(
            out,
            "{comma}\n  {{\"entity\": \"{entity}\", \"components\": {components}}}"
        )?;
    }
    Ok(writeln!(out, "\n]}}")?)
}

pub fn diff(a: &Path, b: &Path, out: &mut impl Write) -> Result<ExitCode, Failure> {
    let differences = read(a)?.diff(&read(b)?);
    let written = differences
        .iter()
        .try_for_each(|difference| writeln!(out, "{}", printable(difference)));
    match written.and_then(|()| out.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::from(u8::from(!differences.is_empty()))),
    }
}
