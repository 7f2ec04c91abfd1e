//! The `lookaside` command: arguments in, tables or JSON out.

mod charts;
mod marking;
mod rehearsal;
mod schema;
mod source;
mod summary;
mod sweep;
mod table;
mod verdicts;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{Args, Parser, Subcommand};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use lookaside_core::lesson::Lesson;
use lookaside_core::scenario::{BUILT_INS, BuiltIn, COUNTERS, EXPERIMENTS, LECTURES, LESSONS, RACES};
use lookaside_core::{Measure, Report, Scenario, explore, series_as_csv};

use crate::source::Source;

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
    /// Search every schedule of a scenario's [explore] table
    Check(CheckArguments),
    /// Run a scenario at many settings and seeds, on all cores
    Sweep(sweep::Arguments),
    /// Check that each task of a lesson is done by its solution, and not by doing nothing
    Rehearse {
        /// A lesson file, or the name of a built-in lesson
        #[arg(value_name = "FILE|NAME")]
        lesson: String,
    },
    /// List the built-in scenarios, races and lessons
    List,
    /// Print a built-in scenario or lesson, to start your own from
    Show { name: String },
    /// Print a JSON Schema of scenario files, for editors
    Schema,
}

#[derive(Args)]
struct RunArguments {
    #[command(flatten)]
    source: Source,
    /// Apply the scenario's [fix]
    #[arg(long)]
    fixed: bool,
    /// Print the summary, a row for each second, each part and the digest as JSON
    #[arg(long)]
    json: bool,
    /// Print a row for each second as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Print a chart of each measure over the run as SVG
    #[arg(long, conflicts_with_all = ["json", "csv"])]
    svg: bool,
    /// The measures to chart, named as in --json
    #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "svg", conflicts_with_all = ["json", "csv"])]
    measure: Vec<String>,
    /// Use this seed in place of the scenario's
    #[arg(long)]
    seed: Option<u64>,
}

#[derive(Args)]
struct CheckArguments {
    #[command(flatten)]
    source: Source,
    /// Apply the scenario's [fix]
    #[arg(long)]
    fixed: bool,
    /// Print the verdicts and schedules as JSON
    #[arg(long)]
    json: bool,
    /// Print each schedule as a Mermaid sequence diagram
    #[arg(long, conflicts_with = "json")]
    mermaid: bool,
    /// Print the sequence diagram of explore.shows, or else of the first possible anomaly, as SVG
    #[arg(long, conflicts_with_all = ["json", "mermaid"])]
    svg: bool,
    /// Exit with 1 if one of these is possible or the search is incomplete, as in --deny stuck,failed_read
    #[arg(long, value_name = "ANOMALIES", value_delimiter = ',')]
    deny: Vec<String>,
    /// For a link with a schedule, search its race in place of replaying that
    #[arg(long)]
    search: bool,
}

/// What to print, and why to fail after printing it, if there is a reason.
type Output = (String, Option<String>);

fn main() -> ExitCode {
    let output = match Cli::parse().command {
        Command::Run(arguments) => run(&arguments).map(|text| (text, None)),
        Command::Check(arguments) => check(&arguments),
        Command::Sweep(arguments) => sweep::run(&arguments).map(|text| (text, None)),
        Command::List => Ok((list(), None)),
        Command::Rehearse { lesson } => rehearsal::run(&lesson),
        Command::Show { name } => BuiltIn::named(&name)
            .or_else(|error| Lesson::built_in(&name).or(Err(error)))
            .map(|built_in| (built_in.text.into(), None)),
        Command::Schema => Ok((format!("{:#}\n", schema::of_scenarios()), None)),
    };
    let (complaint, code) =
        match output.map(|(text, denial)| (io::stdout().write_all(text.as_bytes()), denial)) {
            Err(message) => (format!("error: {message}"), BAD_INPUT),
            // A reader such as `head` may stop early.
            Ok((Err(error), _)) if error.kind() != io::ErrorKind::BrokenPipe => {
                (format!("error: cannot write the output: {error}"), 1)
            }
            Ok((_, Some(denial))) => (format!("denied: {denial}"), 1),
            Ok((_, None)) => return ExitCode::SUCCESS,
        };
    eprintln!("{complaint}");
    ExitCode::from(code)
}

fn list() -> String {
    let rows = |groups: &[&[BuiltIn]], about: fn(&BuiltIn) -> String| {
        let row = |built_in: &BuiltIn| format!("  {:<21}{}\n", built_in.name, about(built_in));
        groups.iter().copied().flatten().map(row).collect::<String>()
    };
    format!(
        "Scenarios, for `lookaside run`:\n{}\nRaces, for `lookaside check`:\n{}\nLessons, for the page:\n{}",
        rows(&[BUILT_INS, EXPERIMENTS, COUNTERS], |built_in| built_in.scenario().about),
        rows(&[RACES], |built_in| built_in.scenario().about),
        rows(&[LESSONS, LECTURES], |built_in| Lesson::of(built_in).about),
    )
}

fn run(arguments: &RunArguments) -> Result<String, String> {
    if let Some((marked, _)) = marking::of_link(&arguments.source, arguments.fixed, arguments.json)? {
        return if arguments.svg {
            Err("--svg charts a run, and this link is of a race".into())
        } else {
            Ok(marked)
        };
    }
    let mut scenario = arguments.source.load(arguments.fixed)?;
    scenario.seed = arguments.seed.unwrap_or(scenario.seed);
    let measures = scenario.chosen_measures(&arguments.measure, Measure::title)?;
    let report = simulate(&scenario).map_err(|cause| format!("{}: {cause}", arguments.source.name()))?;
    Ok(if arguments.json {
        report.to_json() + "\n"
    } else if arguments.csv {
        series_as_csv(&report.series)
    } else if arguments.svg {
        charts::svg(arguments.source.title(&scenario), &scenario, &report, &measures)
    } else {
        summary::write(&arguments.source.title(&scenario), &scenario, &report)
    })
}

fn check(arguments: &CheckArguments) -> Result<Output, String> {
    arguments.source.read(Scenario::parse_race)?;
    let scenario = arguments.source.load(arguments.fixed)?;
    let model =
        explore::model_of(&scenario).map_err(|message| format!("{}: {message}", arguments.source.name()))?;
    let anomalies: Vec<&str> =
        model.questions().iter().filter(|it| it.is_anomaly).map(|it| it.name).collect();
    if let Some(unknown) = arguments.deny.iter().find(|name| !anomalies.contains(&name.as_str())) {
        return Err(format!("--deny {unknown}: expected one of {}", anomalies.join(", ")));
    }
    if let Some((marked, marking)) = marking::of_link(&arguments.source, arguments.fixed, arguments.json)?
        && !arguments.search
    {
        let denied = arguments.deny.iter().find(|name| marking.reached.contains(&name.as_str()));
        let marked = match arguments.source.link()?.map(|moment| moment.position) {
            Some(lookaside_core::Position::Race(Some(schedule))) if arguments.svg => {
                verdicts::svg_of_schedule(&arguments.source.title(&scenario), &*model, schedule)
            }
            _ => marked,
        };
        return Ok((marked, denied.map(|name| format!("the schedule reaches {name}"))));
    }
    let findings = explore::check(&scenario)?;
    let text = if arguments.json {
        findings.to_json() + "\n"
    } else if arguments.svg {
        verdicts::svg(&arguments.source.title(&scenario), &findings, &scenario.explore.shows)?
    } else if arguments.mermaid {
        verdicts::mermaid(&findings, &scenario.explore.shows)
    } else {
        verdicts::write(&arguments.source.title(&scenario), &findings, &scenario.explore.shows)
    };
    Ok((text, verdicts::denial(&findings, &arguments.deny)))
}

/// Shows a progress bar on a terminal, once the run has proved to be a long one.
fn simulate(scenario: &Scenario) -> Result<Report, String> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} simulated seconds, {eta} left");
    let seconds = scenario.duration.as_secs().ceil() as u64;
    let bar = ProgressBar::with_draw_target(Some(seconds), ProgressDrawTarget::stderr())
        .with_style(style.expect("the template is valid"));
    let began = Instant::now();
    let report = Report::with_progress(scenario, &mut |reached| {
        if began.elapsed() > Duration::from_millis(300) {
            bar.set_position(reached.as_secs() as u64);
        }
    });
    bar.finish_and_clear();
    report
}
