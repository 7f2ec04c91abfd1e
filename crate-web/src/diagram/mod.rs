//! Draws a sequence diagram as SVG, laid out afresh for the width that it has.

mod layout;

use lookaside_core::trace::{Diagram, Holding, Lane, Mark, Row};
use yew::prelude::*;

use self::layout::{BAR_WIDTH, HEAD, LINE, Layout, RowLayout};
use crate::ui::{Tone, svg_text as text, use_width};

fn tone(mark: Mark) -> Tone {
    match mark {
        Mark::Nothing => Tone::Wire,
        Mark::Plain => Tone::Ink,
        Mark::Hit => Tone::Hit,
        Mark::Miss => Tone::Miss,
        Mark::Stale => Tone::Stale,
        Mark::Write => Tone::Write,
        Mark::Delete => Tone::Inval,
        Mark::Fault => Tone::Down,
    }
}

#[derive(PartialEq, Properties)]
pub struct SequenceProps {
    pub diagram: Diagram,
    /// Shades the last step.
    #[prop_or_default]
    pub stepping: bool,
}

#[function_component]
pub fn Sequence(SequenceProps { diagram, stepping }: &SequenceProps) -> Html {
    let (node, width) = use_width();
    let layout = Layout::new(diagram, width);
    let lanes =
        diagram.lanes.iter().enumerate().map(|(index, lane)| draw_lane(diagram, &layout, index, lane));
    let is_current = |index: usize| *stepping && index + 1 == diagram.rows.len();
    let rows = diagram.rows.iter().zip(&layout.rows).enumerate();
    let steps = rows
        .map(|(index, (row, place))| draw_row(diagram, &layout, index + 1, row, place, is_current(index)));
    html! {
        <div class="sequence" ref={node} tabindex="0" role="group" aria-label="Sequence diagram">
            if *stepping {
                <svg class="heads" width={px(layout.width)} height={px(HEAD + 2.0)} aria-hidden="true">
                    {for diagram.lanes.iter().enumerate().map(|(index, lane)| draw_head(&layout, index, lane))}
                </svg>
            }
            <svg class="picture" width={px(layout.width)} height={px(layout.height)} aria-hidden="true">
                if let Some(last) = layout.rows.last().filter(|_| *stepping) {
                    <rect class="current" y={px(last.top)} width={px(layout.width)} height={px(last.height)} rx="6" />
                }
                {for lanes}
                {for steps}
            </svg>
            <ol class="unseen" aria-label={format!("Steps. At the start, {}", diagram.start())}>
                {for diagram.rows.iter().map(|row| html! { <li>{format!("{}. {}", row.summary(), row.caption)}</li> })}
            </ol>
        </div>
    }
}

fn px(length: f64) -> String {
    format!("{length:.0}")
}

fn shape(tone: Tone, x: f64, y: f64) -> Html {
    let class = classes!("mark", tone.class(), tone.is_outline().then_some("outline"));
    html! { <path {class} d={tone.shape()} transform={format!("translate({x:.0} {y:.0})")} /> }
}

/// A lane's head, and a bar for each thing that it holds in turn.
fn draw_lane(diagram: &Diagram, layout: &Layout, index: usize, lane: &Lane) -> Html {
    let x = layout.lane(index);
    let mut spans: Vec<(f64, &Holding)> = vec![(HEAD + 8.0, &lane.starts_with)];
    spans.extend(diagram.rows.iter().zip(&layout.rows).map(|(row, place)| {
        (
            if row.from == index && row.reply.is_some() { place.reply } else { place.arrow },
            &row.holdings[index],
        )
    }));
    spans.dedup_by(|next, previous| next.1 == previous.1);
    let ends = spans.iter().skip(1).map(|span| span.0).chain([layout.height - 1.0]);
    let bar = |(&(top, holding), bottom): (&(f64, &Holding), f64)| {
        let (tone, width) = (tone(holding.mark), if lane.is_store { BAR_WIDTH } else { 8.0 });
        let label_x =
            if lane.is_store { x } else { x + if index * 2 < diagram.lanes.len() { -18.0 } else { 18.0 } };
        html! {
            <g class={classes!(if lane.is_store { "bar" } else { "hand" }, tone.class())}>
                <rect x={px(x - width / 2.0)} y={px(top)} width={px(width)} height={px(bottom - top)} rx={if lane.is_store { "5" } else { "0" }} />
                {text(if holding.mark == Mark::Nothing { "middle" } else { "middle strong" }, label_x, top + 17.0, &holding.text)}
                if lane.is_store && holding.mark == Mark::Stale && bottom - top > 38.0 { {shape(tone, x, top + 29.0)} }
            </g>
        }
    };
    html! {
        <g>
            <path class="lifeline" d={format!("M{x:.0} {HEAD}V{:.0}", layout.height)} />
            {draw_head(layout, index, lane)}
            {for spans.iter().zip(ends).filter(|(span, _)| !span.1.text.is_empty()).map(bar)}
        </g>
    }
}

fn draw_head(layout: &Layout, index: usize, lane: &Lane) -> Html {
    let (x, names) = (layout.lane(index), layout.name_lines(&lane.name));
    let (width, height) = (layout.head_width(), if names.len() > 1 { 38.0 } else { 30.0 });
    let first_line = HEAD - height / 2.0 + 4.5 - 7.5 * (names.len() - 1) as f64;
    html! {
        <>
            <rect class="head" x={px(x - width / 2.0)} y={px(HEAD - height)} width={px(width)} height={px(height)}
                rx={if lane.is_store { "6" } else { "15" }} />
            {for (0..).zip(&names).map(|(line, name)| text("middle strong tone-ink", x, first_line + 15.0 * f64::from(line), name))}
        </>
    }
}

fn draw_row(
    diagram: &Diagram,
    layout: &Layout,
    number: usize,
    row: &Row,
    place: &RowLayout,
    current: bool,
) -> Html {
    let direction = if row.to > row.from { 1.0 } else { -1.0 };
    let edge = |lane: usize, side: f64| {
        layout.lane(lane) + side * if diagram.lanes[lane].is_store { BAR_WIDTH / 2.0 } else { 4.0 }
    };
    let (from, to) = (edge(row.from, direction), edge(row.to, -direction));
    let arrow = |from: f64, to: f64, y: f64, mark: Mark| {
        let back = if to > from { -8.0 } else { 8.0 };
        html! {
            <g class={classes!("arrow", tone(mark).class())}>
                <path class="shaft" d={format!("M{from:.0} {y:.0}H{:.0}", to + back)} />
                <path d={format!("M{to:.0} {y:.0}l{back} -4.5v9z")} />
            </g>
        }
    };
    // Words stand in the first gap that the arrow crosses, where there is no bar to hide them.
    let gap = if row.from == row.to {
        layout.lane(row.to)
    } else {
        layout.lane(row.from) + direction * (layout.pitch / 2.0 - 8.0)
    };
    let words = |(words, mark): &(String, Mark), y: f64| {
        text(
            classes!("middle", "code", "halo", tone(*mark).class()),
            layout.keep_inside(gap, words),
            y,
            words,
        )
    };
    let caption = (0..).zip(&place.caption).map(|(line, words)| {
        text("tone-wire", layout.caption_x, place.caption_top + LINE * f64::from(line), words)
    });
    html! {
        <g class={classes!(current.then_some("now"))}>
            if !layout.beside {
                <rect class="band" y={px(place.top + 2.0)} width={px(layout.width)} height={px(LINE * place.caption.len() as f64 + 4.0)} />
            }
            <circle class="number" cx="16" cy={px(place.number)} r="11" />
            {text("middle strong digits", 16.0, place.number + 4.5, &number.to_string())}
            if row.from != row.to {
                {arrow(from, to, place.arrow, row.label.1)}
                if let Some(reply) = &row.reply { {arrow(to, from, place.reply, reply.1)} }
            }
            if matches!(row.label.1, Mark::Write | Mark::Delete | Mark::Stale | Mark::Fault) {
                {shape(tone(row.label.1), if row.from == row.to { layout.lane(row.to) } else { from }, place.arrow)}
            }
            {words(&row.label, place.arrow - 9.0)}
            if let Some(reply) = &row.reply { {words(reply, place.reply + 15.0)} }
            {for caption}
        </g>
    }
}

/// The box under a diagram that says how it ends.
pub fn outcome(tone: Tone, headline: String, detail: String) -> Html {
    html! { <div class={classes!("outcome", tone.class())}>{tone.mark()}<p><b>{headline}</b>{" "}{detail}</p></div> }
}
