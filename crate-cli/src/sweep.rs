//! `lookaside sweep`: every run on all cores, and the outcome as a table, CSV or SVG.

use lookaside_core::Allowance;
use lookaside_core::sweep::{Outcome, Sweep, WholeFigures};

use crate::host::Host;
use crate::source::SourceOptions;
use crate::table;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: SourceOptions,
    /// A setting and its values, as in --vary network.window=50,100,200; may be repeated. Without it,
    /// the choices of the scenario's [experiment]
    #[arg(long, value_name = "NAME=a,b,c")]
    vary: Vec<String>,
    /// How many seeds to run at each point
    #[arg(long, default_value_t = 5)]
    seeds: usize,
    /// The measures to show in the table or the plot, named as in `run --json`
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    measure: Vec<String>,
    /// Print the mean of every measure at each point, with its 95% margin and interval, as CSV
    #[arg(long)]
    csv: bool,
    /// Print a plot with 95% confidence intervals as SVG
    #[arg(long, conflicts_with = "csv")]
    svg: bool,
}

pub fn run(arguments: &Arguments, host: &dyn Host) -> Result<String, String> {
    let source = arguments.source.open(host)?;
    let varied: Vec<&str> = arguments.vary.iter().map(String::as_str).collect();
    let sweep = source.read(|text, overrides| Sweep::new(text, overrides, &varied, arguments.seeds))?;
    source.tell(sweep.notes.clone());
    let measures = sweep.measures(&arguments.measure)?;

    let runs = (0..sweep.runs()).map(|index| sweep.run(index, Allowance::BATCH));
    let summaries: Result<Vec<WholeFigures>, String> = host.each(runs, "runs");
    let outcomes = sweep.outcomes(&Vec::from_iter(summaries?.into_iter().map(|it| it.0)));
    Ok(if arguments.svg {
        lookaside_draw::sweep::picture(&sweep, &outcomes, &measures, lookaside_draw::run::WIDTH)
            .svg(&lookaside_draw::light_theme)
            + "\n"
    } else if arguments.csv {
        lookaside_core::words::csv(sweep.rows(&outcomes))
    } else {
        let row = |outcome: &Outcome| {
            outcome
                .values
                .iter()
                .cloned()
                .chain(measures.iter().map(|&(_, measure)| outcome.write(measure)))
                .collect()
        };
        let header = sweep.columns.iter().chain(measures.iter().map(|measure| &measure.0)).cloned().collect();
        let rows: Vec<Vec<String>> = [header].into_iter().chain(outcomes.iter().map(row)).collect();
        let method = match arguments.seeds {
            1 => "One seed, which gives no confidence interval".into(),
            seeds => format!("Means of {seeds} seeds, with 95% confidence intervals"),
        };
        format!("{}\n{method}.\n", table::aligned(&rows, sweep.columns.len()))
    })
}
