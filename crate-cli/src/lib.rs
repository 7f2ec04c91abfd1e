//! The `lookaside` command: arguments in, tables or JSON out. The program and the npm package are each a host of it.

#![deny(clippy::print_stdout, clippy::print_stderr, reason = "only a host has a terminal")]

mod figure;
pub mod host;
mod mark;
mod rehearsal;
mod replay;
mod schema;
mod source;
mod summary;
mod sweep;
mod table;
mod verdicts;

use std::ffi::OsString;
use std::io::ErrorKind;

use clap::builder::PossibleValuesParser;
use clap::{ArgGroup, Args, CommandFactory, Parser, Subcommand, ValueHint};
use clap_complete::Shell;
use lookaside_core::lesson::{Check, Evidence, Lesson};
use lookaside_core::scenario::{
    ASSIGNMENTS, BUILT_INS, BuiltIn, COUNTERS, EXPERIMENTS, LECTURES, LESSONS, OUTAGES, RACES,
};
use lookaside_core::{Measure, Period, Report, Scenario, Time, explore, series_as_csv};
use lookaside_draw::run::Run;

use crate::figure::FigureOptions;
use crate::host::Host;
use crate::replay::Replay;
use crate::source::SourceOptions;

const NAME: &str = "lookaside";

const DENIED: u8 = 1;
const BAD_INPUT: u8 = 2;
const NOT_WRITTEN: u8 = 3;

/// Simulates look-aside caches in front of databases.
#[derive(Parser)]
#[command(name = NAME, bin_name = NAME, no_binary_name = true, version)]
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
    /// Check that each task of a lesson or an assignment is done by its solution, and by no cheap answer
    Rehearse {
        /// A lesson file, the name of a built-in lesson, or - for standard input
        #[arg(value_name = "FILE|NAME", value_hint = ValueHint::FilePath)]
        lesson: String,
    },
    /// Print the students' copy of an assignment, with no solution and no hidden check
    Handout {
        /// An assignment's file, the name of a built-in one, or - for standard input
        #[arg(value_name = "FILE|NAME", value_hint = ValueHint::FilePath)]
        assignment: String,
    },
    /// Mark every hand-in of an assignment in a folder
    Mark(mark::Arguments),
    /// List the built-in scenarios, races, lessons and assignments
    List,
    /// Print a built-in scenario or lesson, to start your own from
    Show { name: String },
    /// Print a JSON Schema of one kind of file, for editors
    Schema {
        #[arg(default_value = "scenario")]
        of: schema::Kind,
    },
    /// Print a script that completes commands and options in a shell
    Completions { shell: Shell },
}

#[derive(Args)]
#[command(group(ArgGroup::new("of_part").args(["svg", "deny"]).multiple(true)))]
struct RunArguments {
    #[command(flatten)]
    source: SourceOptions,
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
    /// Chart, or judge by --deny, only this part of the run, as in --during 3s..15s
    #[arg(long, value_name = "FROM..UNTIL", requires = "of_part")]
    during: Option<String>,
    /// Exit with 1 if one of these holds. They are written as in a goal: --deny "failed_rate>0.02"
    #[arg(long, value_name = "CONDITIONS", value_delimiter = ',')]
    deny: Vec<String>,
    #[command(flatten)]
    figure: FigureOptions,
}

#[derive(Args)]
struct CheckArguments {
    #[command(flatten)]
    source: SourceOptions,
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
    /// Exit with 1 if one of these holds or cannot be ruled out. They are written as in a goal: --deny "stuck,herd>1"
    #[arg(long, value_name = "CONDITIONS", value_delimiter = ',')]
    deny: Vec<String>,
    /// For a link with a schedule, search its race in place of replaying that
    #[arg(long)]
    search: bool,
    #[command(flatten)]
    figure: FigureOptions,
}

/// What to print, and why to fail after printing it, if there is a reason.
type Output = (String, Option<String>);

/// Takes the words after the program's name, and gives the exit code.
pub fn main(words: impl Iterator<Item = OsString>, host: &dyn Host) -> u8 {
    let output = match Cli::try_parse_from(words) {
        Ok(cli) => cli.command.run(host).map_err(|message| format!("error: {message}")),
        Err(error) if error.use_stderr() => Err(error.to_string().trim_end().into()),
        Err(help) => Ok((help.to_string(), None)),
    };
    let (complaint, code) = match output.map(|(text, denial)| (host.print(&text), denial)) {
        Err(message) => (message, BAD_INPUT),
        // A reader such as `head` may stop early.
        Ok((Err(error), _)) if error.kind() != ErrorKind::BrokenPipe => {
            (format!("error: cannot write the output: {}", host::cause(&error)), NOT_WRITTEN)
        }
        Ok((_, Some(denial))) => (format!("denied: {denial}"), DENIED),
        Ok((_, None)) => return 0,
    };
    host.tell(&complaint);
    code
}

impl Command {
    fn run(self, host: &dyn Host) -> Result<Output, String> {
        let text = match self {
            Command::Run(arguments) => return run(&arguments, host),
            Command::Check(arguments) => return check(&arguments, host),
            Command::Rehearse { lesson } => return rehearsal::run(&lesson, host),
            Command::Sweep(arguments) => sweep::run(&arguments, host)?,
            Command::Handout { assignment } => mark::load(&assignment, host)?.students_copy()?,
            Command::Mark(arguments) => mark::run(&arguments, host)?,
            Command::List => list(),
            Command::Show { name } => {
                BuiltIn::named(&name).or_else(|error| Lesson::built_in(&name).or(Err(error)))?.text.into()
            }
            Command::Schema { of } => format!("{:#}\n", of.schema()),
            Command::Completions { shell } => completions(shell),
        };
        Ok((text, None))
    }
}

fn completions(shell: Shell) -> String {
    let groups = [BUILT_INS, EXPERIMENTS, OUTAGES, COUNTERS, RACES, LESSONS, LECTURES, ASSIGNMENTS];
    let names = PossibleValuesParser::new(groups.into_iter().flatten().map(|built_in| built_in.name));
    let mut command =
        Cli::command().mut_subcommand("show", |show| show.mut_arg("name", |name| name.value_parser(names)));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, NAME, &mut script);
    String::from_utf8(script).expect("a script is text")
}

fn list() -> String {
    let rows = |groups: &[&[BuiltIn]], about: fn(&BuiltIn) -> String| {
        let row = |built_in: &BuiltIn| vec![format!("  {}", built_in.name), about(built_in)];
        table::aligned(&Vec::from_iter(groups.iter().copied().flatten().map(row)), 2)
    };
    format!(
        "Scenarios, for `lookaside run`:\n{}\nRaces, for `lookaside check`:\n{}\nLessons, for the page:\n{}\n\
         Assignments, for the page and `lookaside mark`:\n{}",
        rows(&[BUILT_INS, EXPERIMENTS, OUTAGES, COUNTERS], |built_in| built_in.scenario().about),
        rows(&[RACES], |built_in| built_in.scenario().about),
        rows(&[LESSONS, LECTURES], |built_in| Lesson::of(built_in).about),
        rows(&[ASSIGNMENTS], |built_in| Lesson::of(built_in).about),
    )
}

fn run(arguments: &RunArguments, host: &dyn Host) -> Result<Output, String> {
    let source = &arguments.source.open(host)?;
    let mut scenario = source.load(arguments.fixed)?;
    scenario.seed = arguments.seed.unwrap_or(scenario.seed);
    let period = Period::within(arguments.during.as_deref(), scenario.duration)?;
    let replay = Replay::of_link(source, &scenario);
    let denied = Check::of(&arguments.deny, period, &scenario, replay.is_some()).map_err(in_deny)?;
    if let Some(replay) = replay {
        return match arguments.svg {
            true => Err("--svg charts a run, and this link is of a race".into()),
            false => Ok((replay.text(arguments.json), denied.denial(replay.evidence())?)),
        };
    }
    let measures = scenario.chosen_measures(&arguments.measure, Measure::label)?;
    let report = simulate(&scenario, host).map_err(|cause| format!("{}: {cause}", source.name))?;
    let title = &source.title(&scenario);
    let text = if arguments.json {
        report.to_json() + "\n"
    } else if arguments.csv {
        series_as_csv(&report.series)
    } else if arguments.svg {
        let (series, events) = (&report.series, &scenario.events);
        arguments.figure.paper().charts(Run { title, series, events, period, measures: &measures })?
    } else {
        summary::write(title, &scenario, &report)
    };
    let report = arguments.during.is_none().then_some(Ok(report));
    Ok((text, denied.denial(Evidence { report, ..Evidence::of(scenario) })?))
}

fn check(arguments: &CheckArguments, host: &dyn Host) -> Result<Output, String> {
    let source = &arguments.source.open(host)?;
    source.read(Scenario::parse_race)?;
    let scenario = source.load(arguments.fixed)?;
    let model = explore::model_of(&scenario).map_err(|message| format!("{}: {message}", source.name))?;
    let denied =
        Check::of(&arguments.deny, Period::whole(scenario.duration), &scenario, true).map_err(in_deny)?;
    let (title, shows, paper) =
        (&source.title(&scenario), &scenario.explore.shows, &arguments.figure.paper());
    if let Some(replay) = Replay::of_link(source, &scenario).filter(|_| !arguments.search) {
        let text = match arguments.svg {
            true => verdicts::svg_of_schedule(title, &*model, replay.schedule.clone(), paper, host)?,
            false => replay.text(arguments.json),
        };
        return Ok((text, denied.denial(replay.evidence())?));
    }
    let findings = explore::check_with(&scenario, host.workers())?;
    let text = if arguments.json {
        findings.to_json() + "\n"
    } else if arguments.svg {
        verdicts::svg(title, &findings, shows, paper, host)?
    } else if arguments.mermaid {
        verdicts::mermaid(&findings, shows)
    } else {
        verdicts::write(title, &findings, shows)
    };
    Ok((text, denied.denial(Evidence { findings: Some(findings), ..Evidence::of(scenario) })?))
}

fn in_deny(message: String) -> String {
    format!("--deny: {message}")
}

fn simulate(scenario: &Scenario, host: &dyn Host) -> Result<Report, String> {
    let seconds = scenario.duration.as_secs().ceil() as u64;
    let show = |done| host.progress(done, seconds, "simulated seconds");
    let report = Report::with_progress(scenario, &mut |reached| {
        if reached.0.is_multiple_of(Time::secs(1).0) {
            show(reached.as_secs() as u64);
        }
    });
    show(seconds);
    report
}
