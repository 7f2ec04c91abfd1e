use gloo::utils::window;
use plotters::style::RGBColor;
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, Element, HtmlCanvasElement};
use yew::NodeRef;

use super::Tone;

/// Safari draws nothing on a canvas with more pixels than this.
const MOST_PIXELS: f64 = 16e6;

/// A cleared canvas with a pixel for each of the screen's.
pub struct Surface {
    pub canvas: HtmlCanvasElement,
    pub context: CanvasRenderingContext2d,
    /// Canvas pixels to a CSS pixel.
    pub scale: f64,
}

impl Surface {
    /// Gives nothing while the canvas is hidden.
    pub fn of(node: &NodeRef) -> Option<Surface> {
        let canvas: HtmlCanvasElement = node.cast()?;
        let (width, height) = (f64::from(canvas.client_width()), f64::from(canvas.client_height()));
        if width * height == 0.0 {
            return None;
        }
        let scale = window().device_pixel_ratio().min((MOST_PIXELS / (width * height)).sqrt());
        let size = ((width * scale) as u32, (height * scale) as u32);
        if (canvas.width(), canvas.height()) != size {
            canvas.set_width(size.0);
            canvas.set_height(size.1);
        }
        let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
        context.reset_transform().ok()?;
        context.clear_rect(0.0, 0.0, size.0.into(), size.1.into());
        Some(Surface { canvas, context, scale })
    }
}

/// The theme's colours, read from CSS for drawing on a canvas.
#[derive(Default)]
pub struct Palette {
    tones: [String; Tone::ALL.len()],
    pub surface: String,
    pub line: String,
    pub overload: String,
}

impl Palette {
    pub fn at(element: &Element) -> Palette {
        let Ok(Some(style)) = window().get_computed_style(element) else { return Palette::default() };
        let read = |property: &str| style.get_property_value(property).unwrap_or_default();
        Palette {
            tones: Tone::ALL.map(|tone| read(&tone.property())),
            surface: read("--surface"),
            line: read("--line"),
            overload: read("--down-tint"),
        }
    }

    pub fn tone(&self, tone: Tone) -> &str {
        &self.tones[tone as usize]
    }

    /// Reads `#rrggbb`, the form that the tokens are written in.
    pub fn rgb(colour: &str) -> RGBColor {
        let [_, red, green, blue] =
            u32::from_str_radix(colour.trim_start_matches('#'), 16).unwrap_or(0).to_be_bytes();
        RGBColor(red, green, blue)
    }
}
