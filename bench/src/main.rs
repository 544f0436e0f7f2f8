//! The command line of the benchmark suite.

mod chart;
mod print;
mod report;

use clap::Parser;
use harness::{Entry, OURS, Scale, Section, Suite, rows};
use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

/// Measures rankfile against other entity component systems.
#[derive(Parser)]
struct Options {
    /// Run only the rows whose name contains this
    #[arg(default_value = "", hide_default_value = true)]
    filter: String,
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
    /// Also write a Markdown table and an SVG chart into this folder
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
}

fn suite() -> Suite {
    let mut suite = Suite::default();
    ours_timed::enter(&mut suite);
    ours_memory::enter(&mut suite);
    peer_bevy::enter(&mut suite);
    peer_hecs::enter(&mut suite);
    peer_flecs::enter(&mut suite);
    peer_sparsey::enter(&mut suite);
    peer_shipyard::enter(&mut suite);
    peer_specs::enter(&mut suite);
    peer_bones::enter(&mut suite);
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
        in_mode && entry.contenders() > 0 && entry.spec.name.contains(&options.filter)
    };
    let entries: Vec<_> = suite.entries().iter().filter(wanted).collect();
    if entries.is_empty() {
        let whose = library.map(|library| format!(" of {library}")).unwrap_or_default();
        return Err(format!("no row{whose} matches {:?}", options.filter).into());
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
    // Before the run, so that a bad path does not cost its results.
    if let Some(folder) = &options.report {
        std::fs::create_dir_all(folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    }
    let mut outcomes = Vec::new();
    for entry in entries {
        let outcome = entry.measure(Scale::Full)?;
        print!(
            "{}",
            if options.json {
                print::json(&outcome, "")
            } else {
                print::table(&outcome)
            }
        );
        outcomes.push(outcome);
    }
    if let Some(folder) = &options.report {
        report::write(folder, &outcomes).map_err(|error| format!("cannot write to {}: {error}", folder.display()))?;
    }
    Ok(())
}
