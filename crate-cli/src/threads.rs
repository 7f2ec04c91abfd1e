//! A crew of the operating system's threads.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;

use lookaside_core::batch::{self, Crew, Hirer, NO_WORKERS, News};

type Numbered = (usize, Vec<u8>);

struct Threads {
    kind: &'static str,
    size: usize,
    given: usize,
    tasks: (Sender<Numbered>, Arc<Mutex<Receiver<Numbered>>>),
    news: (Sender<News>, Receiver<News>),
    /// What ended a wait.
    heard: Option<News>,
    has_failed: bool,
}

/// As [`batch::Hire`].
pub fn hire(kind: &'static str, hirer: Hirer) -> Option<Box<dyn Crew>> {
    let size = hirer.workers_for(thread::available_parallelism().ok()?.get());
    let (give, take) = mpsc::channel();
    let tasks = (give, Arc::new(Mutex::new(take)));
    Some(Box::new(Threads {
        kind,
        size,
        given: 0,
        tasks,
        news: mpsc::channel(),
        heard: None,
        has_failed: false,
    }))
}

impl Crew for Threads {
    fn size(&self) -> usize {
        self.size
    }

    fn give(&mut self, task: Vec<u8>) {
        if self.given < self.size {
            let (kind, tasks, news) = (self.kind, self.tasks.1.clone(), self.news.0.clone());
            let take = move || tasks.lock().ok()?.recv().ok();
            let work = move || {
                std::iter::from_fn(take).try_for_each(|(task, bytes)| {
                    let output = batch::finish(lookaside_core::start_task(kind, &bytes, NO_WORKERS));
                    news.send(News { task, output, is_final: true })
                })
            };
            // One thread is enough, if the system allows no more.
            self.has_failed |= thread::Builder::new().spawn(work).is_err() && self.given == 0;
        }
        self.tasks.0.send((self.given, task)).expect("the crew holds the other end");
        self.given += 1;
    }

    fn news(&mut self) -> Option<Vec<News>> {
        (!self.has_failed).then(|| self.heard.take().into_iter().chain(self.news.1.try_iter()).collect())
    }

    fn wait(&mut self) {
        if !self.has_failed {
            self.heard = self.news.1.recv().ok();
        }
    }
}
