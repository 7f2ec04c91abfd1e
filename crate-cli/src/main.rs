//! The `lookaside` command: arguments in, tables or JSON out.

mod source;
mod summary;
mod table;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{Args, Parser, Subcommand};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use lookaside_core::scenario::{BUILT_INS, BuiltIn};
use lookaside_core::{Report, Run, Scenario, Site};

const BAD_INPUT: u8 = 2;

/// Simulates look-aside caches in front of databases.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate a scenario and print what happened
    Run(RunArguments),
    /// List the built-in scenarios
    List,
    /// Print a built-in scenario, to start your own from
    Show { name: String },
}

#[derive(Args)]
struct RunArguments {
    /// A scenario file, or the name of a built-in scenario
    #[arg(value_name = "FILE|NAME")]
    scenario: String,
    /// Print the summary, a row for each second, each part and the digest as JSON
    #[arg(long)]
    json: bool,
    /// Print a row for each second as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Use this seed in place of the scenario's
    #[arg(long)]
    seed: Option<u64>,
    /// Change a setting, as in --set load.rate=50000; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
}

fn main() -> ExitCode {
    let output = match Cli::parse().command {
        Command::Run(arguments) => run(&arguments),
        Command::List => Ok(list()),
        Command::Show { name } => BuiltIn::named(&name).map(|built_in| built_in.text.into()),
    };
    match output.map(|text| io::stdout().write_all(text.as_bytes())) {
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::from(BAD_INPUT)
        }
        // A reader such as `head` may stop early.
        Ok(Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("error: cannot write the output: {error}");
            ExitCode::FAILURE
        }
        Ok(_) => ExitCode::SUCCESS,
    }
}

fn list() -> String {
    let row = |built_in: &BuiltIn| format!("{:<17}{}\n", built_in.name, built_in.scenario().about);
    BUILT_INS.iter().map(row).collect()
}

fn run(arguments: &RunArguments) -> Result<String, String> {
    let mut scenario = source::load(&arguments.scenario, &arguments.set)?;
    scenario.seed = arguments.seed.unwrap_or(scenario.seed);
    let report = simulate(&scenario);
    Ok(if arguments.json {
        report.to_json() + "\n"
    } else if arguments.csv {
        table::csv(&report.series)
    } else {
        summary::write(&arguments.scenario, &scenario, &report)
    })
}

/// Shows a progress bar on a terminal, once the run has proved to be a long one.
fn simulate(scenario: &Scenario) -> Report {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} simulated seconds, {eta} left");
    let seconds = scenario.duration.as_secs().ceil() as u64;
    let bar = ProgressBar::with_draw_target(Some(seconds), ProgressDrawTarget::stderr())
        .with_style(style.expect("the template is valid"));
    let began = Instant::now();
    let mut run = Run::new(Site::new(scenario), scenario.duration);
    while let Some(reached) = run.next_second() {
        if began.elapsed() > Duration::from_millis(300) {
            bar.set_position(reached.as_secs() as u64);
        }
    }
    bar.finish_and_clear();
    run.finish()
}
