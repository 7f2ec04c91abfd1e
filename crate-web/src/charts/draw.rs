use plotters::prelude::*;
use plotters_canvas::CanvasBackend;
use wasm_bindgen::JsValue;
use web_sys::js_sys::Array;
use yew::NodeRef;

use super::Stroke;
use super::plot::Plot;
use crate::ui::{Palette, Surface, Tone};

/// Plotters draws at whole coordinates, so it is given this many to a CSS pixel, to keep slopes smooth.
const UNIT: f64 = 8.0;
/// The canvas overhangs its plot by this many CSS pixels, so that a line on the edge is drawn whole.
const OVERHANG: f64 = 2.0;
const HATCH_GAP: usize = 7;

pub fn draw(node: &NodeRef, plot: &Plot) -> Option<()> {
    let Surface { canvas, context, scale } = Surface::of(node)?;
    let palette = Palette::at(&canvas);
    let (width, height) = (f64::from(canvas.width()) / scale, f64::from(canvas.height()) / scale);
    let pixel = |(x, y): (f64, f64)| {
        (OVERHANG + x * (width - 2.0 * OVERHANG), OVERHANG + (1.0 - y) * (height - 2.0 * OVERHANG))
    };
    let units = |(x, y): (f64, f64)| ((x * UNIT) as i32, (y * UNIT) as i32);
    let mut backend = CanvasBackend::with_canvas_object(canvas)?;
    let pen = |colour: &str, thickness: f64| Palette::rgb(colour).stroke_width((thickness * UNIT) as u32);
    context.scale(scale / UNIT, scale / UNIT).ok()?;
    context.set_line_join("round");
    context.set_line_dash(&Array::new()).ok()?;

    for line in &plot.lines {
        let (points, Stroke::HatchedAbove(level)) = (&line.points, line.stroke) else { continue };
        if points.iter().all(|point| point.1 <= level) {
            continue;
        }
        let ends = [points.last()?, points.first()?].map(|point| (point.0, level));
        let excess = points.iter().map(|&(x, y)| (x, y.max(level))).chain(ends);
        backend.fill_polygon(excess.map(pixel).map(units), &Palette::rgb(&palette.overload)).ok()?;
        // The hatching lands only on what is drawn already, which is the excess.
        context.set_global_composite_operation("source-atop").ok()?;
        for x in (0..(width + height) as u32).step_by(HATCH_GAP).map(f64::from) {
            backend
                .draw_line(units((x, 0.0)), units((x - height, height)), &pen(palette.tone(Tone::Down), 0.6))
                .ok()?;
        }
        context.set_global_composite_operation("source-over").ok()?;
    }
    let levels = plot.ticks.iter().map(|tick| (tick.0, palette.line.as_str()));
    let across = levels
        .chain(plot.capacity.map(|y| (y, palette.tone(Tone::Down))))
        .map(|(y, colour)| ([(0.0, y), (1.0, y)], colour));
    let upright = plot.pins.iter().map(|&x| ([(x, 0.0), (x, 1.0)], palette.tone(Tone::Wire)));
    for (ends, colour) in across.chain(upright) {
        // A rule is crisp only along the middle of a row of pixels.
        let [from, to] = ends.map(pixel).map(|(x, y)| units((x.floor() + 0.45, y.floor() + 0.45)));
        backend.draw_line(from, to, &pen(colour, 1.0)).ok()?;
    }
    for line in plot.lines.iter().rev() {
        let dashes: &[f64] = if line.stroke == Stroke::Dashed { &[6.0, 4.0] } else { &[] };
        context
            .set_line_dash(&dashes.iter().map(|length| JsValue::from(length * UNIT)).collect::<Array>())
            .ok()?;
        let pen = pen(palette.tone(line.tone), if dashes.is_empty() { 2.0 } else { 1.5 });
        backend.draw_path(line.points.iter().copied().map(pixel).map(units), &pen).ok()?;
    }
    Some(())
}
