//! Follows one key, so that a person can watch a write spread or ask why a read was stale.

use super::Stores;
use crate::Time;
use crate::node::{Key, Value};
use crate::protocol::Store;
use crate::site::web::Request;
use crate::topology::ClusterId;
use crate::trace::{Called, Held, Step, StepKind, Touch};

/// A step of the followed key, with the cluster of the client that took it, if one did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyEvent {
    pub at: Time,
    pub step: Step,
    pub cluster: Option<ClusterId>,
}

#[derive(Clone, Default)]
pub(crate) struct Tracer {
    key: Option<Key>,
    /// The store that the step under way has reached, and what it held then.
    before: Option<(Store, Held)>,
    events: Vec<KeyEvent>,
}

impl Tracer {
    pub(crate) fn follow(&mut self, key: Option<Key>) {
        *self = Tracer { key, ..Tracer::default() };
    }

    pub(crate) fn follows(&self, key: Key) -> bool {
        self.key == Some(key)
    }

    pub(crate) fn take_events(&mut self) -> Vec<KeyEvent> {
        std::mem::take(&mut self.events)
    }

    pub(crate) fn note_before(&mut self, store: Store, held: Held) {
        self.before = Some((store, held));
    }

    #[cold]
    pub(crate) fn record(&mut self, kind: StepKind, at: Time, cluster: Option<ClusterId>, stores: Stores) {
        let touch = |((store, before), key)| Touch { store, before, after: stores.held(store, key) };
        let touched = self.before.take().zip(self.key).map(touch);
        self.events.push(KeyEvent { at, step: Step { kind, touched }, cluster });
    }
}

pub(super) fn call(request: &Request, ttl: Time, reply: Value) -> StepKind {
    StepKind::Call(Called::new(
        request.serial,
        request.operation.role(),
        &request.call,
        &request.client,
        ttl,
        reply,
    ))
}
