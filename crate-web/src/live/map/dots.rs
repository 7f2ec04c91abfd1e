//! Real messages, sampled and slowed down.

use lookaside_core::measure::{SiteFrame, Wire};
use web_sys::Path2d;
use yew::NodeRef;

use super::geometry::Route;
use super::layout::Layout;
use super::wires::tone_of;
use crate::ui::{Palette, Surface, Tone};

const PIXELS_PER_MS: f64 = 0.14;
/// A dot on a short wire slows down, and one on a long wire hurries, to stay for about this long.
const LIFETIME_MS: (f64, f64) = (650.0, 2_600.0);
const MOST_DOTS: usize = 600;

struct Dot {
    route: Route,
    tone: Tone,
    lifetime_ms: f64,
    age_ms: f64,
}

#[derive(Default)]
pub struct Dots {
    dots: Vec<Dot>,
    /// For each cluster and wire, how near the next dot is. It is due at 1.
    credit: Vec<[f64; Wire::ALL.len()]>,
    /// How long the dots have moved since the last frame was sampled.
    moved_ms: f64,
}

impl Dots {
    /// A wire sends dots at about the cube root of its traffic, so that rare messages show beside common ones.
    pub fn sample(&mut self, layout: &Layout, frame: &SiteFrame) {
        let seconds = std::mem::take(&mut self.moved_ms) / 1e3;
        for (index, cluster) in frame.clusters.iter().enumerate() {
            if index == self.credit.len() {
                // Clusters start out of step, or their dots would march in rank.
                self.credit.push(std::array::from_fn(|wire| ((index * 5 + wire * 3) % 8) as f64 / 8.0));
            }
            let Some(place) = layout.cluster(cluster.id) else { continue };
            for (wire, credit) in Wire::ALL.into_iter().zip(&mut self.credit[index]) {
                let flow = cluster.flow(wire);
                *credit += (frame.per_second(flow.count).cbrt() * 0.25 * seconds).min(1.0);
                if *credit >= 1.0 {
                    *credit -= 1.0;
                    let route =
                        layout.route(place, wire, flow.latest_server).filter(|_| self.dots.len() < MOST_DOTS);
                    self.dots.extend(route.map(|route| {
                        let lifetime_ms =
                            (route.length() / PIXELS_PER_MS).clamp(LIFETIME_MS.0, LIFETIME_MS.1);
                        Dot { route, tone: tone_of(wire), lifetime_ms, age_ms: 0.0 }
                    }));
                }
            }
        }
    }

    pub fn advance(&mut self, elapsed_ms: f64) {
        self.moved_ms += elapsed_ms;
        self.dots.retain_mut(|dot| {
            dot.age_ms += elapsed_ms;
            dot.age_ms < dot.lifetime_ms
        });
    }

    pub fn draw(&self, canvas: &NodeRef, palette: &Palette, shapes: &[Path2d]) -> Option<()> {
        let Surface { context, scale, .. } = Surface::of(canvas, 1.0)?;
        context.set_line_cap("round");
        context.set_line_join("round");
        for dot in &self.dots {
            let progress = dot.age_ms / dot.lifetime_ms;
            let (x, y) = dot.route.point_at(dot.route.length() * progress);
            let (shape, colour) = (&shapes[dot.tone as usize], palette.tone(dot.tone));
            context.set_transform(scale, 0.0, 0.0, scale, x * scale, y * scale).ok()?;
            context.set_global_alpha((progress.min(1.0 - progress) * 10.0).min(1.0));
            // A halo in the page's colour sets the dot off from its wire.
            context.set_stroke_style_str(&palette.surface);
            context.set_line_width(if dot.tone.is_outline() { 4.5 } else { 2.5 });
            context.stroke_with_path(shape);
            context.set_fill_style_str(if dot.tone.is_outline() { &palette.surface } else { colour });
            context.fill_with_path_2d(shape);
            if dot.tone.is_outline() {
                context.set_stroke_style_str(colour);
                context.set_line_width(2.0);
                context.stroke_with_path(shape);
            }
        }
        Some(())
    }
}
