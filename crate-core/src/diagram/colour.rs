use super::Mark;

/// One of the page's colours: its CSS custom property, and its value in the light theme.
#[derive(Clone, Copy)]
pub struct Colour {
    pub property: &'static str,
    pub light: &'static str,
}

const fn colour(property: &'static str, light: &'static str) -> Colour {
    Colour { property, light }
}

pub const SURFACE: Colour = colour("surface", "#ffffff");
pub const SUNKEN: Colour = colour("sunken", "#f1f2f3");
pub const WIRE: Colour = colour("wire", "#868d98");
pub const FILL: Colour = colour("fill", "#aab2bd");
pub const INK: Colour = colour("ink", "#16191f");
pub const QUIET_INK: Colour = colour("ink-2", "#515966");
pub const ON_INK: Colour = colour("on-ink", "#ffffff");

/// A mark's colours for lines, for text, and for the inside of a bar.
pub struct Shades {
    pub line: Colour,
    pub text: Colour,
    pub tint: Colour,
}

impl Shades {
    pub fn of(mark: Mark) -> Shades {
        let shades = |line, text, tint| Shades { line, text, tint };
        match mark {
            Mark::Nothing => shades(WIRE, QUIET_INK, SURFACE),
            Mark::Plain => shades(INK, INK, SUNKEN),
            Mark::Hit => {
                shades(colour("hit", "#009e73"), colour("hit-text", "#006f51"), colour("hit-tint", "#e2f5ee"))
            }
            Mark::Miss => shades(
                colour("miss", "#e69f00"),
                colour("miss-text", "#865a00"),
                colour("miss-tint", "#fdf3dc"),
            ),
            Mark::Stale => shades(
                colour("stale", "#cc79a7"),
                colour("stale-text", "#9c3470"),
                colour("stale-tint", "#fbecf4"),
            ),
            Mark::Write => shades(
                colour("write", "#0072b2"),
                colour("write-text", "#00629a"),
                colour("write-tint", "#e3f0f9"),
            ),
            Mark::Delete => shades(
                colour("inval", "#56b4e9"),
                colour("inval-text", "#186f96"),
                colour("inval-tint", "#ebf7fd"),
            ),
            Mark::Fault => shades(
                colour("down", "#d55e00"),
                colour("down-text", "#ad4300"),
                colour("down-tint", "#fdece1"),
            ),
        }
    }
}
