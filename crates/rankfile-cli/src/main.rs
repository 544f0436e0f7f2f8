//! The `rankfile` program, for projects that are written in files alone.
#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    rankfile_cli::run(std::env::args_os(), rankfile_cli::scripts_only)
}
