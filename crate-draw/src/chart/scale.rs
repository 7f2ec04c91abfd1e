use lookaside_core::measure::Unit;
use lookaside_core::words::{compact, duration, round_up};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Hangs from 100%.
    Share,
    /// Milliseconds, logarithmic.
    Latency,
    /// Tall enough that noise looks small, and that a load has capacity in view.
    FromZero(Unit),
    /// From zero, and as tight as labels in this unit allow.
    Fitted(Unit),
}

/// A vertical axis: evenly spaced round values that take in the data.
pub struct Ticks {
    scale: Scale,
    low: f64,
    step: f64,
    steps: u32,
}

impl Ticks {
    pub fn around(scale: Scale, values: impl Iterator<Item = f64>) -> Ticks {
        let (least, most) =
            values.fold((f64::MAX, 0.0_f64), |(least, most), value| (least.min(value), most.max(value)));
        let (low, step, steps) = match scale {
            Scale::Share => {
                let step = round_up(((1.0 - least) / 2.0).max(0.02));
                (1.0 - 2.0 * step, step, 2)
            }
            Scale::FromZero(unit) | Scale::Fitted(unit) => {
                let (roomy, tight) = match unit {
                    Unit::Load => (1.2, 0.04),
                    Unit::Share => (0.004, 0.0004),
                    Unit::Millis => (0.4, 0.04),
                    Unit::Count | Unit::Mean | Unit::PerSecond => (4.0, 0.4),
                };
                let most = most.max(if scale == Scale::Fitted(unit) { tight } else { roomy });
                let step = round_up((most - least.min(0.0)) / 4.0);
                let below = (-least.min(0.0) / step).ceil();
                (0.0 - below * step, step, (below + (most / step).ceil()) as u32)
            }
            Scale::Latency => {
                let decades = most.max(50.0).log10().ceil() + 1.0;
                let step = (decades / 4.0).ceil();
                (-1.0, step, (decades / step).ceil() as u32)
            }
        };
        Ticks { scale, low, step, steps }
    }

    /// From 0 at the bottom to 1 at the top.
    pub fn height(&self, value: f64) -> f64 {
        let value = if self.scale == Scale::Latency { value.log10() } else { value };
        ((value - self.low) / (self.step * f64::from(self.steps))).clamp(0.0, 1.0)
    }

    /// The height of a load of 1, if this axis is of load and reaches that.
    pub fn capacity(&self) -> Option<f64> {
        let is_load = matches!(self.scale, Scale::FromZero(Unit::Load) | Scale::Fitted(Unit::Load));
        (is_load && self.step * f64::from(self.steps) >= 1.0).then(|| self.height(1.0))
    }

    pub fn labels(&self) -> Vec<(f64, String)> {
        let label = |index: u32| {
            let value = self.low + self.step * f64::from(index);
            let text = match self.scale {
                Scale::Share => format!("{:.0}%", 100.0 * value),
                Scale::FromZero(Unit::Load) => compact(value) + if index > 0 { "×" } else { "" },
                Scale::FromZero(unit) | Scale::Fitted(unit) => unit.write(value),
                Scale::Latency => duration(10f64.powi(value as i32)),
            };
            (f64::from(index) / f64::from(self.steps), text)
        };
        (0..=self.steps).map(label).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn axes_take_in_their_data_on_round_values() {
        let cases: [(_, &[f64], _); 8] = [
            (Scale::Share, &[0.99, 1.0], "96% 98% 100%"),
            (Scale::Share, &[0.84], "80% 90% 100%"),
            (Scale::Share, &[0.0], "0% 50% 100%"),
            (Scale::FromZero(Unit::Count), &[23.0], "0 10 20 30"),
            (Scale::FromZero(Unit::Count), &[-130.0, 23.0], "-150 -100 -50 0 50"),
            (Scale::FromZero(Unit::Load), &[0.1], "0 0.5× 1× 1.5×"),
            (Scale::FromZero(Unit::Load), &[3.1], "0 1× 2× 3× 4×"),
            (Scale::Latency, &[0.3, 980.0], "0.1 ms 1 ms 10 ms 100 ms 1 s"),
        ];
        for (scale, values, expected) in cases {
            let labels = Ticks::around(scale, values.iter().copied()).labels();
            assert_eq!(labels.into_iter().map(|label| label.1).collect::<Vec<_>>().join(" "), expected);
        }
    }
}
