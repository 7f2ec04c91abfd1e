use lookaside_core::Time;
use lookaside_core::recording::FRAME;

/// After a longer gap, as in a hidden tab, the run goes on from where it was and does not catch up.
const LONGEST_GAP_MS: f64 = 250.0;

/// Keeps simulated time in step with the clock, and measures the speed that is really reached.
#[derive(Default)]
pub struct Pace {
    /// Simulated milliseconds that are due and have not run.
    owed: f64,
    real_ms: f64,
    dropped_ms: f64,
    /// The share of the latest second that could not be run.
    pub shortfall: Option<f64>,
}

impl Pace {
    pub fn owe(&mut self, elapsed_ms: f64, speed: f64) {
        let elapsed_ms = elapsed_ms.min(LONGEST_GAP_MS);
        let due = self.owed + elapsed_ms * speed;
        self.owed = due.min(LONGEST_GAP_MS * speed + FRAME.as_millis());
        self.real_ms += elapsed_ms;
        self.dropped_ms += (due - self.owed) / speed;
        if self.real_ms >= 1_000.0 {
            let shortfall = Some(self.dropped_ms / self.real_ms).filter(|&share| share > 0.02);
            *self = Pace { owed: self.owed, shortfall, ..Pace::default() };
        }
    }

    /// Takes this much off the simulated time that is due, if there is that much.
    pub fn pay(&mut self, time: Time) -> bool {
        let is_due = self.owed >= time.as_millis();
        self.owed -= if is_due { time.as_millis() } else { 0.0 };
        is_due
    }
}
