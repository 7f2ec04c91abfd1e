//! Every kind of task that a worker may be given.

use crate::assignment::{Mark, RehearseVariant};
use crate::batch::{Hire, Steps, Task, start_from_bytes};
use crate::explore::{Attack, Check, Chunk};
use crate::lesson::RehearseStep;
use crate::sweep::Run;

/// `kind` and `task` are what a [`Crew`](crate::batch::Crew) was given.
pub fn start_task(kind: &str, task: &[u8], hire: Hire) -> Steps<Vec<u8>> {
    let start = match kind {
        Attack::KIND => start_from_bytes::<Attack>,
        Check::KIND => start_from_bytes::<Check>,
        Chunk::KIND => start_from_bytes::<Chunk>,
        Mark::KIND => start_from_bytes::<Mark>,
        RehearseStep::KIND => start_from_bytes::<RehearseStep>,
        RehearseVariant::KIND => start_from_bytes::<RehearseVariant>,
        Run::KIND => start_from_bytes::<Run>,
        _ => unreachable!("no task is of the kind {kind}"),
    };
    start(task, hire)
}
