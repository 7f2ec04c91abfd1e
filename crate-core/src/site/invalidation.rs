//! Deletes and pushes on their way from databases to caches, straight or through the pipeline.

use super::context::{Context, Event};
use super::placement::{ClusterIndex, ServerIndex};
use crate::Time;
use crate::kernel::Slab;
use crate::protocol::Notice;

#[derive(Clone)]
pub(super) struct Invalidation {
    pipelines: Vec<Pipeline>,
    travelling: Slab<Notice>,
    travelling_batches: Slab<Vec<Notice>>,
}

/// The way from a region's database, through one cluster's router, to that cluster's servers.
#[derive(Clone, Default)]
struct Pipeline {
    batch: Vec<Notice>,
    /// When the batch is to be sent, however small it is.
    due: Option<Time>,
    /// While the router cannot be reached, the database keeps the batch.
    cut: bool,
    /// What the router keeps for servers that are down.
    held: Vec<(Notice, ServerIndex)>,
}

impl Invalidation {
    pub(super) fn new(clusters: usize) -> Invalidation {
        Invalidation {
            pipelines: vec![Pipeline::default(); clusters],
            travelling: Slab::new(),
            travelling_batches: Slab::new(),
        }
    }

    pub(super) fn add_cluster(&mut self) {
        self.pipelines.push(Pipeline::default());
    }

    pub(crate) fn is_cut(&self, cluster: ClusterIndex) -> bool {
        self.pipelines[cluster].cut
    }

    pub(crate) fn set_cut(&mut self, cluster: ClusterIndex, cut: bool) {
        self.pipelines[cluster].cut = cut;
    }

    pub(super) fn send(&mut self, notice: Notice, server: ServerIndex, arrives: Time, cx: &mut Context) {
        cx.clock.schedule(arrives, Event::Notice { notice: self.travelling.insert(notice), server });
    }

    pub(super) fn receive(&mut self, notice: u32) -> Notice {
        self.travelling.free(notice);
        self.travelling[notice]
    }

    pub(crate) fn add_to_batch(&mut self, notice: Notice, cluster: ClusterIndex) {
        self.pipelines[cluster].batch.push(notice);
    }

    /// Gives the batches that are to go to a cluster's router now, and sets a time for one that is not.
    pub(crate) fn take_batches(&mut self, cluster: ClusterIndex, cx: &mut Context) -> Vec<u32> {
        let (settings, pipeline, now) = (cx.settings.invalidation, &mut self.pipelines[cluster], cx.now());
        if pipeline.cut || pipeline.batch.is_empty() {
            return Vec::new();
        }
        let due = *pipeline.due.get_or_insert_with(|| {
            cx.clock.schedule(now + settings.batch_interval, Event::BatchDue { cluster });
            now + settings.batch_interval
        });
        if due > now && pipeline.batch.len() < settings.batch_size as usize {
            return Vec::new();
        }
        pipeline.due = None;
        let notices = std::mem::take(&mut pipeline.batch);
        notices
            .chunks(settings.batch_size as usize)
            .map(|batch| self.travelling_batches.insert(batch.into()))
            .collect()
    }

    pub(crate) fn unpack(&mut self, batch: u32) -> Vec<Notice> {
        self.travelling_batches.free(batch);
        std::mem::take(&mut self.travelling_batches[batch])
    }

    /// A router keeps what it could not deliver.
    pub(crate) fn hold(&mut self, notice: Notice, server: ServerIndex, cx: &Context) {
        if cx.settings.invalidation.pipeline {
            self.pipelines[cx.placement.cluster_of(server)].held.push((notice, server));
        }
    }

    pub(crate) fn take_held(&mut self) -> Vec<(Notice, ServerIndex)> {
        self.pipelines.iter_mut().flat_map(|pipeline| std::mem::take(&mut pipeline.held)).collect()
    }

    pub(super) fn bytes(&self) -> usize {
        let waiting = self.pipelines.iter().map(|it| size_of_val(&it.batch[..]) + size_of_val(&it.held[..]));
        let batches =
            self.travelling_batches.places().iter().map(|it| size_of_val(it) + size_of_val(&it[..]));
        waiting.chain(batches).sum::<usize>() + size_of_val(self.travelling.places())
    }
}
