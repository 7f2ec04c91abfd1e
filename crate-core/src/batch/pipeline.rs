//! Tasks that come one after another, on every core. Their outputs keep that order.

use std::collections::VecDeque;
use std::task::Poll;

use super::{Crew, Hire, Hirer, NO_WORKERS, News, Task, finish};
use crate::bytes::{from_bytes, to_bytes};

/// A worker has its next tasks at hand, so it need not wait for this thread to notice that it is free.
const TASKS_AT_HAND: usize = 3;
/// How far each thread may get ahead of a slow task.
const TASKS_AHEAD: usize = 32;

pub(crate) struct Pipeline<T: Task> {
    jobs: VecDeque<Job<T>>,
    crew: Option<Box<dyn Crew>>,
    hirer: Hirer,
    /// How many tasks the crew has been given, and how many it has finished.
    given: usize,
    finished: usize,
}

struct Job<T: Task> {
    task: T,
    /// The crew's number for it.
    given_as: Option<usize>,
    output: Option<T::Output>,
}

impl<T: Task> Pipeline<T> {
    pub(crate) fn new(hire: Hire, hirer: Hirer) -> Self {
        Pipeline { jobs: VecDeque::new(), crew: hire(T::KIND, hirer), hirer, given: 0, finished: 0 }
    }

    /// Gives the output of the earliest task, or else works a little: a browser brings news only between calls.
    /// `more` gives each new task, or nothing if there is none just now.
    pub(crate) fn poll(&mut self, mut more: impl FnMut() -> Option<T>) -> Poll<Option<T::Output>> {
        self.take_news();
        let watches = self.hirer == Hirer::Watches && self.crew.is_some();
        if self.jobs.is_empty() && !watches {
            self.add_own(&mut more);
        }
        self.feed_crew(&mut more);
        match (self.jobs.front(), &mut self.crew) {
            (None, _) => return Poll::Ready(None),
            (Some(Job { output: Some(_), .. }), _) => {}
            (_, Some(crew)) if watches => crew.wait(),
            _ => self.work(&mut more),
        }
        let ended = self.jobs.pop_front_if(|job| job.output.is_some());
        ended.map_or(Poll::Pending, |job| Poll::Ready(job.output))
    }

    /// Drops every task so far.
    pub(crate) fn clear(&mut self) {
        self.jobs.clear();
    }

    fn workers(&self) -> usize {
        self.crew.as_ref().map_or(0, |crew| crew.size())
    }

    fn has_room(&self) -> bool {
        self.jobs.len() < TASKS_AHEAD * self.workers()
    }

    fn add_own(&mut self, more: &mut impl FnMut() -> Option<T>) {
        self.jobs.extend(more().map(|task| Job { task, given_as: None, output: None }));
    }

    fn feed_crew(&mut self, more: &mut impl FnMut() -> Option<T>) {
        while self.given - self.finished < TASKS_AT_HAND * self.workers()
            && self.has_room()
            && let Some(crew) = &mut self.crew
            && let Some(task) = more()
        {
            crew.give(to_bytes(&task));
            self.jobs.push_back(Job { task, given_as: Some(self.given), output: None });
            self.given += 1;
        }
    }

    /// Does a task of its own, or else the one that the crew will come to last. So it never waits for a worker that
    /// is slow to start.
    fn work(&mut self, more: &mut impl FnMut() -> Option<T>) {
        if self.jobs[0].given_as.is_some() && self.has_room() {
            self.add_own(more);
        }
        let waiting = self.jobs.iter_mut().filter(|job| job.output.is_none());
        let job =
            waiting.max_by_key(|job| job.given_as.unwrap_or(usize::MAX)).expect("the earliest is waiting");
        job.output = Some(finish(job.task.start(NO_WORKERS)));
    }

    fn take_news(&mut self) {
        let Some(crew) = &mut self.crew else { return };
        let Some(news) = crew.news() else { return self.crew = None };
        for News { task, output, .. } in news.into_iter().filter(|news| news.is_final) {
            self.finished += 1;
            if let Some(job) = self.jobs.iter_mut().find(|job| job.given_as == Some(task)) {
                job.output = Some(from_bytes(&output));
            }
        }
    }
}

/// Does the tasks on every core that `hire` has. They are made only as they are needed.
pub fn outputs<T: Task>(
    mut tasks: impl ExactSizeIterator<Item = T>,
    hire: Hire,
) -> impl Iterator<Item = T::Output> {
    let mut pipeline = Pipeline::new(if tasks.len() > 1 { hire } else { NO_WORKERS }, Hirer::Watches);
    std::iter::from_fn(move || {
        loop {
            if let Poll::Ready(output) = pipeline.poll(|| tasks.next()) {
                return output;
            }
        }
    })
}
