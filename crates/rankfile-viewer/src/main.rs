//! The `rankfile-viewer` program, for projects that are written in files alone.
#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    rankfile_viewer::run(std::env::args_os(), rankfile_cli::scripts_only)
}
