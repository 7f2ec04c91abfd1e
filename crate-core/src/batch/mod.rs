//! Work in pieces that need nothing from each other, done by workers where there are any, and otherwise in slices.

mod pipeline;

use std::ops::ControlFlow;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::pipeline::Pipeline;
pub use self::pipeline::outputs;
use crate::bytes::{from_bytes, to_bytes};

/// Does a little of a task each time. It breaks with the output, and may go on with the output so far.
pub type Steps<Output> = Box<dyn FnMut() -> ControlFlow<Output, Option<Output>>>;

pub trait Task: Serialize + DeserializeOwned {
    /// What tells a worker which kind it has been given.
    const KIND: &str;
    type Output: Serialize + DeserializeOwned + 'static;

    /// `hire` is for a task that can share its own work.
    fn start(&self, hire: Hire) -> Steps<Self::Output>;
}

/// For a task that is done as it starts.
pub(crate) fn done<Output: 'static>(output: Output) -> Steps<Output> {
    let mut output = Some(output);
    Box::new(move || ControlFlow::Break(output.take().expect("a task ends once")))
}

pub fn finish<Output>(mut steps: Steps<Output>) -> Output {
    loop {
        if let ControlFlow::Break(output) = steps() {
            return output;
        }
    }
}

/// What a worker has sent about one of its tasks.
pub struct News {
    pub task: usize,
    pub output: Vec<u8>,
    pub is_final: bool,
}

/// Workers for one kind of task. They start as they are needed, and stop when this is dropped.
pub trait Crew {
    /// How many workers it may have.
    fn size(&self) -> usize;

    /// Tasks are numbered from 0, as they are given.
    fn give(&mut self, task: Vec<u8>);

    /// What has come since the last call. Nothing if they have failed, and will send no more.
    fn news(&mut self) -> Option<Vec<News>>;

    /// Blocks until there may be news. Only a command does this, and never a page.
    fn wait(&mut self) {}
}

/// What the thread that hires a crew does meanwhile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hirer {
    Watches,
    Works,
}

impl Hirer {
    pub fn workers_for(self, cores: usize) -> usize {
        match self {
            Hirer::Watches => cores,
            // A search takes in every output itself, and could not keep up with more.
            Hirer::Works => (cores - 1).min(7),
        }
    }
}

/// Gives a crew, if there can be one. Each worker calls [`crate::start_task`].
pub type Hire = fn(kind: &'static str, Hirer) -> Option<Box<dyn Crew>>;

pub const NO_WORKERS: Hire = |_, _| None;

/// For a thread that a user is looking at. It works only in slices, and only until it has a crew.
pub struct Batch<T: Task> {
    tasks: Vec<T>,
    /// In the order of the tasks. They may end in any order.
    pub outputs: Vec<Option<T::Output>>,
    /// The latest from a task that has not ended.
    pub so_far: Option<T::Output>,
    /// The task that this thread is in.
    running: Option<(usize, Steps<T::Output>)>,
    /// With the number of each task that it was given.
    crew: Option<(Box<dyn Crew>, Vec<usize>)>,
    has_tried_to_hire: bool,
}

impl<T: Task> Batch<T> {
    pub fn new(tasks: Vec<T>) -> Self {
        let outputs = tasks.iter().map(|_| None).collect();
        Batch { tasks, outputs, so_far: None, running: None, crew: None, has_tried_to_hire: false }
    }

    pub fn ended(&self) -> usize {
        self.outputs.iter().flatten().count()
    }

    /// Each task that has ended, with its output.
    pub fn into_ended(self) -> impl Iterator<Item = (T, T::Output)> {
        self.tasks.into_iter().zip(self.outputs).filter_map(|(task, output)| Some((task, output?)))
    }

    fn waiting(&self) -> impl Iterator<Item = usize> {
        (0..self.tasks.len()).filter(|&task| self.outputs[task].is_none())
    }

    /// Gives whether every task has ended. Workers take a while to start, so they are hired only for what is
    /// left after the first slice.
    pub fn work(&mut self, has_time: &dyn Fn() -> bool, hire: Hire) -> bool {
        self.take_news();
        while self.crew.is_none() && has_time() && self.step() {}
        let waiting = Vec::from_iter(self.waiting());
        if waiting.is_empty() {
            self.crew = None;
            return true;
        }
        if !std::mem::replace(&mut self.has_tried_to_hire, true)
            && let Some(mut crew) = hire(T::KIND, Hirer::Watches)
        {
            waiting.iter().for_each(|&task| crew.give(to_bytes(&self.tasks[task])));
            (self.crew, self.running) = (Some((crew, waiting)), None);
        }
        false
    }

    /// Gives whether there was anything to do.
    fn step(&mut self) -> bool {
        if self.running.is_none() {
            let next = self.waiting().next();
            self.running = next.map(|task| (task, self.tasks[task].start(NO_WORKERS)));
        }
        let Some((task, steps)) = &mut self.running else { return false };
        match steps() {
            ControlFlow::Continue(so_far) => self.so_far = so_far.or(self.so_far.take()),
            ControlFlow::Break(output) => (self.outputs[*task], self.running) = (Some(output), None),
        }
        true
    }

    fn take_news(&mut self) {
        let Some((crew, tasks)) = &mut self.crew else { return };
        let Some(news) = crew.news() else { return self.crew = None };
        for News { task, output, is_final } in news {
            *if is_final { &mut self.outputs[tasks[task]] } else { &mut self.so_far } =
                Some(from_bytes(&output));
        }
    }
}

/// A task as a worker runs it: from bytes, to bytes.
pub(crate) fn start_from_bytes<T: Task>(task: &[u8], hire: Hire) -> Steps<Vec<u8>> {
    let mut steps = from_bytes::<T>(task).start(hire);
    Box::new(move || steps().map_break(|it| to_bytes(&it)).map_continue(|it| it.as_ref().map(to_bytes)))
}
