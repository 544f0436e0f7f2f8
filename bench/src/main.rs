//! The command line of the benchmark suite.

mod chart;
mod print;
mod publish;
mod report;
mod results;

use clap::Parser;
use harness::{Entry, Flags, OURS, Scale, Section, Suite, rows};
use results::{Figures, Results};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Measures rankfile against other entity component systems.
#[derive(Parser)]
struct Options {
    /// Run only the rows whose name contains one of these
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// Print one JSON object for each row and library
    #[arg(long)]
    json: bool,
    /// Time nothing: run at small sizes and compare the libraries' values
    #[arg(long, conflicts_with_all = ["json", "growth", "report"])]
    check: bool,
    /// Print one library's cost per entity at the usual size and at ten times that
    #[arg(long, conflicts_with = "report")]
    growth: bool,
    /// Run only this library [default with --growth: rankfile]
    #[arg(long, value_name = "NAME")]
    library: Option<String>,
    /// Also keep the figures in this folder, in place of older ones of the same rows and flags
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Measure nothing: write this folder's figures into docs/performance.md and docs/ratios.svg
    #[arg(long, value_name = "DIR", exclusive = true)]
    publish: Option<PathBuf>,
}

fn suite() -> Suite {
    let mut suite = Suite::default();
    ours_timed::enter(&mut suite);
    ours_memory::enter(&mut suite);
    peer_bevy::enter(&mut suite);
    #[cfg(feature = "bevy_ggrs")]
    peer_bevy_ggrs::enter(&mut suite);
    peer_hecs::enter(&mut suite);
    peer_flecs::enter(&mut suite);
    peer_sparsey::enter(&mut suite);
    peer_shipyard::enter(&mut suite);
    peer_specs::enter(&mut suite);
    peer_bones::enter(&mut suite);
    peer_space::enter(&mut suite);
    baselines::enter(&mut suite);
    suite
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    if let Some(folder) = &options.publish {
        return publish(folder);
    }
    let mut suite = suite();
    let library = options.library.as_deref().or(options.growth.then_some(OURS));
    if let Some(library) = library {
        suite.keep_only(library);
    }
    let wanted = |entry: &&Entry| {
        let in_mode = if options.growth {
            rows::GROWTH.contains(&entry.spec.name)
        } else {
            options.check || entry.spec.section != Section::Growth
        };
        let named = options.filters.iter().any(|filter| entry.spec.name.contains(filter));
        in_mode && entry.contenders() > 0 && (named || options.filters.is_empty())
    };
    let entries: Vec<_> = suite.entries().iter().filter(wanted).collect();
    if entries.is_empty() {
        let whose = library.map(|library| format!(" of {library}")).unwrap_or_default();
        return Err(format!("no row{whose} matches {:?}", options.filters.join(" ")).into());
    }
    if options.check {
        check(&entries)
    } else if options.growth {
        growth(&entries, options)
    } else {
        compare(&entries, options)
    }
}

fn check(entries: &[&Entry]) -> Result<(), Box<dyn Error>> {
    let mut failures = 0;
    for entry in entries {
        match entry.measure(Scale::Check) {
            Ok(_) if entry.contenders() == 1 => println!("{}: ran, with nothing to compare", entry.spec.name),
            Ok(_) => println!("{}: {} contenders agree", entry.spec.name, entry.contenders()),
            Err(error) => {
                println!("{error}");
                failures += 1;
            }
        }
    }
    if failures > 0 {
        return Err(format!("{failures} of {} rows failed", entries.len()).into());
    }
    Ok(())
}

fn growth(entries: &[&Entry], options: &Options) -> Result<(), Box<dyn Error>> {
    if !options.json {
        print!("{}", print::growth_header());
    }
    for entry in entries {
        let (usual, tenfold) = (entry.measure(Scale::Full)?, entry.measure(Scale::Tenfold)?);
        if options.json {
            print!("{}{}", print::json(&usual, "@1x"), print::json(&tenfold, "@10x"));
        } else {
            print!("{}", print::growth(&usual, &tenfold));
        }
    }
    Ok(())
}

fn compare(entries: &[&Entry], options: &Options) -> Result<(), Box<dyn Error>> {
    let flags = Flags::OF_THIS_BUILD;
    let mut results = Results::default();
    // Before the run, so that a bad folder does not cost its results.
    if let Some(folder) = &options.report {
        std::fs::create_dir_all(folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
        results = Results::load(folder)?;
    }
    for entry in entries {
        let outcome = entry.measure(Scale::Full)?;
        if options.json {
            print!("{}", print::json(&outcome, ""));
        } else {
            print!("{}", print::table(&outcome, flags));
        }
        // After each row, so that a run that is cut short keeps what it measured.
        if let Some(folder) = &options.report {
            let Some(figures) = Figures::of(&outcome) else {
                eprintln!(
                    "{}: left out of the report, since one library alone has no ratio",
                    entry.spec.name
                );
                continue;
            };
            results.record(flags, figures);
            results.save(folder, flags)?;
            report::write(folder, &results)?;
        }
    }
    Ok(())
}

fn publish(folder: &Path) -> Result<(), Box<dyn Error>> {
    let results = Results::load(folder)?;
    if results.rows().next().is_none() {
        let folder = folder.display();
        return Err(format!("{folder} holds no figures: first run the suite with --report {folder}").into());
    }
    publish::publish(&results)?;
    print!("{}", print::standings(&results));
    Ok(())
}

fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), String> {
    std::fs::write(path, contents).map_err(|error| format!("cannot write {}: {error}", path.display()))
}
