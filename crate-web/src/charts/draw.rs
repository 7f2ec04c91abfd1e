use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters_canvas::CanvasBackend;
use wasm_bindgen::JsValue;
use web_sys::js_sys::Array;
use yew::NodeRef;

use super::Stroke;
use super::plot::Plot;
use crate::ui::{Palette, Surface, Tone};

/// The canvas overhangs its plot by this many CSS pixels, so that a line on the edge is drawn whole.
const OVERHANG: f64 = 2.0;
const HATCH_GAP: f64 = 7.0;

pub fn draw(node: &NodeRef, plot: &Plot) -> Option<()> {
    // Plotters rounds to whole pixels, so twice the resolution keeps slopes smooth.
    let Surface { canvas, context, scale } = Surface::of(node, 2.0)?;
    let palette = Palette::at(&canvas);
    let (width, height, margin) = (canvas.width() as i32, canvas.height() as i32, (OVERHANG * scale) as i32);
    let pixels = (margin..width - margin, height - margin..margin);
    let area = CanvasBackend::with_canvas_object(canvas)?
        .into_drawing_area()
        .apply_coord_spec(Cartesian2d::<RangedCoordf64, RangedCoordf64>::new(0.0..1.0, 0.0..1.0, pixels));
    let stroke = |points: Vec<(f64, f64)>, colour: &str, thickness: f64| {
        let style = Palette::rgb(colour).stroke_width((thickness * scale) as u32);
        area.draw(&PathElement::new(points, style)).ok()
    };
    context.set_line_join("round");
    context.set_line_dash(&Array::new()).ok()?;

    for line in &plot.lines {
        let (points, Stroke::HatchedAbove(level)) = (&line.points, line.stroke) else { continue };
        let mut excess: Vec<_> = points.iter().map(|&(x, y)| (x, y.max(level))).collect();
        excess.extend([points.last()?, points.first()?].map(|point| (point.0, level)));
        area.draw(&Polygon::new(excess, Palette::rgb(&palette.overload).filled())).ok()?;
        // The hatching lands only on what is drawn already, which is the excess.
        context.set_global_composite_operation("source-atop").ok()?;
        context.set_stroke_style_str(palette.tone(Tone::Down));
        context.set_line_width(0.6 * scale);
        context.begin_path();
        for x in (0..width + height).step_by((HATCH_GAP * scale).ceil() as usize) {
            context.move_to(x.into(), 0.0);
            context.line_to((x - height).into(), height.into());
        }
        context.stroke();
        context.set_global_composite_operation("source-over").ok()?;
    }
    for (y, _) in &plot.ticks {
        stroke(vec![(0.0, *y), (1.0, *y)], &palette.line, 1.0)?;
    }
    for &x in &plot.pins {
        stroke(vec![(x, 0.0), (x, 1.0)], palette.tone(Tone::Wire), 1.0)?;
    }
    if let Some(y) = plot.capacity {
        stroke(vec![(0.0, y), (1.0, y)], palette.tone(Tone::Down), 1.5)?;
    }
    for line in plot.lines.iter().rev() {
        let dashes: &[f64] = if line.stroke == Stroke::Dashed { &[6.0, 4.0] } else { &[] };
        context
            .set_line_dash(&dashes.iter().map(|length| JsValue::from(length * scale)).collect::<Array>())
            .ok()?;
        stroke(line.points.clone(), palette.tone(line.tone), if dashes.is_empty() { 2.0 } else { 1.5 })?;
    }
    Some(())
}
