use crate::scenario::Event;
use crate::{Action, Allowance, Frame, Scenario, Time};

/// All that charts, reports and the clock need to know about a run. A clone is a checkpoint.
pub trait Simulation: Clone {
    type Frame: Frame + 'static;
    /// What only actions change, such as the settings.
    type Status: 'static;

    fn start(scenario: &Scenario, allowance: Allowance) -> Self;

    fn status(&self) -> Self::Status;

    fn now(&self) -> Time;

    /// Runs for one [`crate::TICK`].
    fn advance(&mut self);

    /// Why the run has stopped, if it has passed its allowance. From then on, only its clock advances.
    fn overrun(&self) -> Option<&str>;

    /// Acts now, exactly as an `[[event]]` at this time would. A refused action changes nothing.
    fn act(&mut self, action: Action) -> Result<(), String>;

    /// Adds an event after those that have yet to happen.
    fn schedule(&mut self, event: Event);

    /// Every action so far, from the scenario and from [`Simulation::act`].
    fn actions(&self) -> &[(Time, Action)];

    /// What happened since the last frame was taken.
    fn take_frame(&mut self) -> Self::Frame;

    /// A fingerprint of every operation that has ended.
    fn digest(&self) -> u64;

    /// About how much memory a clone takes.
    fn bytes(&self) -> usize;
}
