//! Both ends of a worker, in a page or in Node: the crew that is hired, and the task that a worker runs.

use std::cell::OnceCell;
use std::ops::ControlFlow;

use lookaside_core::batch::{self, Hirer, News, Steps};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "import('../../embed/crew.js').Agency")]
    pub type Agency;
    type Crew;
    type Message;

    #[wasm_bindgen(method)]
    fn hire(this: &Agency, module: JsValue, kind: &str, size: usize, is_busy: bool) -> Crew;
    #[wasm_bindgen(method)]
    fn cores(this: &Agency) -> usize;
    #[wasm_bindgen(method, getter)]
    fn size(this: &Crew) -> usize;
    #[wasm_bindgen(method)]
    fn give(this: &Crew, task: Vec<u8>);
    #[wasm_bindgen(method, js_name = news)]
    fn messages(this: &Crew) -> Option<Vec<Message>>;
    #[wasm_bindgen(method)]
    fn wait(this: &Crew);
    #[wasm_bindgen(method)]
    fn stop(this: &Crew);
    #[wasm_bindgen(method, getter)]
    fn task(this: &Message) -> usize;
    #[wasm_bindgen(method, getter)]
    fn output(this: &Message) -> Vec<u8>;
    #[wasm_bindgen(method, getter, js_name = isFinal)]
    fn is_final(this: &Message) -> bool;
}

thread_local! {
    static AGENCY: OnceCell<Agency> = const { OnceCell::new() };
}

#[wasm_bindgen(js_name = useWorkers)]
pub fn use_workers(agency: Agency) {
    AGENCY.with(|cell| cell.set(agency).ok());
}

struct Hired(Crew);

/// As [`batch::Hire`].
pub fn hire(kind: &'static str, hirer: Hirer) -> Option<Box<dyn batch::Crew>> {
    let hire = |agency: &Agency| {
        agency.hire(wasm_bindgen::module(), kind, hirer.workers_for(agency.cores()), hirer == Hirer::Works)
    };
    Some(Box::new(Hired(AGENCY.with(|cell| cell.get().map(hire))?)))
}

impl batch::Crew for Hired {
    fn size(&self) -> usize {
        self.0.size()
    }

    fn give(&mut self, task: Vec<u8>) {
        self.0.give(task);
    }

    fn news(&mut self) -> Option<Vec<News>> {
        let read = |it: Message| News { task: it.task(), output: it.output(), is_final: it.is_final() };
        Some(self.0.messages()?.into_iter().map(read).collect())
    }

    fn wait(&mut self) {
        self.0.wait();
    }
}

impl Drop for Hired {
    fn drop(&mut self) {
        self.0.stop();
    }
}

#[wasm_bindgen]
pub struct Running {
    steps: Steps<Vec<u8>>,
    output: Option<Vec<u8>>,
}

#[wasm_bindgen]
impl Running {
    #[wasm_bindgen(constructor)]
    pub fn new(kind: &str, task: &[u8]) -> Running {
        Running { steps: lookaside_core::start_task(kind, task, hire), output: None }
    }

    /// Gives whether the task has ended.
    pub fn step(&mut self) -> bool {
        let (output, has_ended) = match (self.steps)() {
            ControlFlow::Continue(so_far) => (so_far, false),
            ControlFlow::Break(output) => (Some(output), true),
        };
        self.output = output.or(self.output.take());
        has_ended
    }

    #[wasm_bindgen(js_name = takeOutput)]
    pub fn take_output(&mut self) -> Option<Vec<u8>> {
        self.output.take()
    }
}
