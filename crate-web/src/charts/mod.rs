//! Live charts on a shared time axis. Lines are drawn on canvas, and every word is HTML.

mod draw;
mod picture;
mod plot;
mod scale;

use lookaside_core::Simulation;
use lookaside_core::words::measure;
pub use plot::Plots;
pub use scale::Scale;
use yew::prelude::*;

use self::plot::{Line, Plot};
use crate::player::{Control, Player};
use crate::screen::Framing;
use crate::tools::Tool;
use crate::ui::{Tone, button, flag, tag};

/// What a view wants charted.
pub struct ChartSpec {
    pub title: String,
    /// The present value, large, and a few words after it.
    pub value: (Tone, String),
    pub note: Html,
    pub scale: Scale,
    /// The measure that the value is of.
    pub measure: &'static str,
    /// Each measure's name, tone, label at the end of its line, and stroke. The first is drawn on top.
    pub lines: Vec<(&'static str, Tone, String, Stroke)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stroke {
    Solid,
    /// A prediction, or the twin.
    Dashed,
    /// Solid, with what lies above this value hatched as overload.
    HatchedAbove(f64),
}

pub fn tone_of(measure: &str) -> Tone {
    let has = |words: &[&str]| words.iter().any(|word| measure.contains(word));
    match () {
        _ if has(&["stale", "own_write", "gap", "error"]) => Tone::Stale,
        _ if has(&["hit_rate"]) => Tone::Hit,
        _ if has(&["lost", "failed", "down", "dropped"]) => Tone::Down,
        _ => Tone::Ink,
    }
}

/// Any other measure is called what its name says: `db_reads_per_s` is "DB reads".
const TITLES: [(&str, &str); 16] = [
    ("failed_rate", "Failed reads"),
    ("stale_rate", "Stale share"),
    ("missed_own_write_rate", "Own write missed"),
    ("lost_reply_rate", "Lost replies"),
    ("first_family_hit_rate", "First family's hits"),
    ("mean_read_ms", "Mean read time"),
    ("mean_write_ms", "Mean write time"),
    ("p95_page_ms", "Page time, p95"),
    ("mean_stale_age_ms", "Stale by"),
    ("mean_read_error", "Readers' error"),
    ("items", "Items cached"),
    ("rows", "Rows stored"),
    ("stale_by_gutter", "Stale from Gutter"),
    ("stale_by_stale_value", "Stale values taken"),
    ("cas_gave_up_per_s", "CAS updates lost"),
    ("cross_section_per_s", "Cross-section gets"),
];

fn title_of(measure: &str) -> String {
    let words =
        measure.trim_end_matches("_per_s").trim_end_matches("_ms").replace('_', " ").replace("db ", "DB ");
    let listed = TITLES.iter().find(|title| title.0 == measure);
    listed.map_or_else(|| words[..1].to_ascii_uppercase() + &words[1..], |title| title.1.into())
}

impl ChartSpec {
    pub fn of_measure(title: &str, name: &'static str, value: f64) -> ChartSpec {
        let (is_load, tone) = (name.ends_with("_load"), tone_of(name));
        ChartSpec {
            title: title.into(),
            value: (if is_load && value > 1.0 { Tone::Down } else { tone }, measure(name, value)),
            note: if name.ends_with("_per_s") {
                "a second"
            } else if is_load {
                "capacity"
            } else {
                ""
            }
            .into(),
            scale: if is_load { Scale::Load } else { Scale::Measure(name) },
            measure: name,
            lines: vec![(
                name,
                tone,
                String::new(),
                if is_load { Stroke::HatchedAbove(1.0) } else { Stroke::Solid },
            )],
        }
    }
}

pub fn view<S: Simulation>(player: &Player<S>, plots: Plots, legend: Html, framing: &Framing) -> Html {
    let Plots { axis, pins, plots, main } = plots;
    let legend = Html::from_iter([twin_bar(player, framing), legend]);
    html! {
        <Charts {legend} {plots} {main}>
            {axis.pins(&pins, true, &|pin| tag("b", "", pin.number.to_string()))}
            {axis.ticks()}
        </Charts>
    }
}

fn twin_bar<S: Simulation>(player: &Player<S>, framing: &Framing) -> Html {
    let (mut key, mut offers) = (Html::default(), Vec::new());
    let choose = |label| button("link", label, &framing.tool, Tool::Twin);
    if player.twin.is_some() {
        let name = tag("b", "", &player.twin_name);
        key =
            tag("p", "", Html::from_iter([tag("i", "dashed", ""), "Twin: the same run with ".into(), name]));
        offers.push(choose("Change twin"));
    } else {
        let offered = player.offered_twin.iter();
        offers.extend(offered.map(|twin| {
            button(
                "",
                &format!("Compare with {}", twin.name),
                &framing.control,
                Control::Twin(twin.overrides.clone()),
            )
        }));
        offers.push(choose(if offers.is_empty() { "Compare with a twin" } else { "Other comparisons" }));
    }
    offers.retain(|_| framing.shown.has("twin"));
    tag("div", "twin-bar", Html::from_iter(player.twin.iter().map(|_| key.clone()).chain(offers)))
}

#[derive(PartialEq, Properties)]
struct ChartsProps {
    legend: Html,
    plots: Vec<Plot>,
    main: usize,
    children: Html,
}

/// A narrow page shows the values as buttons, which pick the one chart that it has room for.
#[function_component]
fn Charts(props: &ChartsProps) -> Html {
    let (chosen, canvases) = (use_state_eq(|| None), use_memo((), |()| [(); 4].map(|()| NodeRef::default())));
    let picked = chosen.filter(|&index| index < props.plots.len()).unwrap_or(props.main);
    let (nodes, plots) = (canvases.clone(), props.plots.clone());
    use_effect(move || nodes.iter().zip(&plots).for_each(|(node, plot)| _ = draw::draw(node, plot)));
    let pick = |(index, plot): (usize, &Plot)| {
        let setter = chosen.setter();
        html! {
            <button aria-pressed={flag(index == picked)} onclick={move |_| setter.set(Some(index))}>
                {tag("span", "quiet", &plot.title)}
                {plot.value.0.text(plot.value.1.clone())}
            </button>
        }
    };
    let charts = props.plots.iter().zip(&*canvases).enumerate();
    html! {
        <section class="charts panel" role="group" aria-label="Charts">
            {props.legend.clone()}
            <div class="picks">{for props.plots.iter().enumerate().map(pick)}</div>
            {for charts.map(|(index, (plot, canvas))| chart(plot, canvas, index == picked))}
            {tag("div", "time-axis", props.children.clone())}
        </section>
    }
}

fn chart(plot: &Plot, canvas: &NodeRef, picked: bool) -> Html {
    let placed = |class: Classes, x: f64, y: f64, content: Html| {
        html! { <span {class} style={format!("left:{:.2}%;bottom:{:.2}%", 100.0 * x, 100.0 * y)}>{content}</span> }
    };
    let end = |line: &Line| {
        let (&(x, y), is_solid) = (line.points.last()?, line.stroke != Stroke::Dashed);
        let mark = is_solid.then(|| placed("end".into(), x, y, line.tone.mark()));
        let label = (!line.label.is_empty())
            .then(|| placed("name".into(), x, line.label_at, line.tone.text(line.label.clone())));
        Some(Html::from_iter(mark.into_iter().chain(label)))
    };
    let twin = plot
        .twin_value
        .iter()
        .map(|value| tag("span", "twin-value", Html::from_iter(["twin ".into(), tag("b", "", value)])));
    html! {
        <figure class={classes!("chart", picked.then_some("picked"))} aria-label={plot.title.clone()}>
            <figcaption>
                {tag("b", "", &plot.title)}
                {tag("span", "value", plot.value.0.text(plot.value.1.clone()))}
                {tag("span", "quiet", plot.note.clone())}
                {for twin}
                {tag("span", "unseen", &plot.in_words)}
            </figcaption>
            <div class="plot" aria-hidden="true">
                <canvas ref={canvas} />
                {for plot.ticks.iter().map(|(y, text)| placed(classes!("tick", "quiet"), 0.0, *y, text.into()))}
                {for plot.capacity.map(|y| placed("capacity".into(), 1.0, y, Tone::Down.text("capacity")))}
                {for plot.lines.iter().filter_map(end)}
            </div>
        </figure>
    }
}
