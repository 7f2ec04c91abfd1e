//! Deletes and pushes on their way from databases to caches, straight or through the pipeline.

use rustc_hash::FxHashMap;

use super::context::{Context, Event};
use super::placement::{ClusterIndex, ServerIndex, ShardIndex};
use crate::Time;
use crate::kernel::Slab;
use crate::protocol::Notice;

#[derive(Clone)]
pub(super) struct Invalidation {
    pipelines: Vec<Pipeline>,
    travelling: Slab<Notice>,
    travelling_batches: Slab<Vec<Batched>>,
    /// For each marker that waits to be cleared, how many routers have yet to get its write's notice.
    clearings: Slab<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Batched {
    pub notice: Notice,
    /// The clearing of a marker that waits for it.
    pub clearing: Option<u32>,
}

/// What one shard has yet to send to one router.
#[derive(Clone, Default)]
struct Batch {
    notices: Vec<Batched>,
    /// When it is to be sent, however small it is.
    due: Option<Time>,
}

/// The way from the database shards, through one cluster's router, to that cluster's servers.
#[derive(Clone, Default)]
struct Pipeline {
    batches: FxHashMap<ShardIndex, Batch>,
    /// While the router cannot be reached, each shard keeps its batch.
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
            clearings: Slab::new(),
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

    /// Begins a clearing that waits for this many routers.
    pub(crate) fn await_routers(&mut self, count: usize) -> u32 {
        self.clearings.insert(count as u32)
    }

    /// Gives whether that was the last router that the clearing waited for.
    pub(crate) fn reach_router(&mut self, clearing: u32) -> bool {
        self.clearings[clearing] -= 1;
        let is_last = self.clearings[clearing] == 0;
        if is_last {
            self.clearings.free(clearing);
        }
        is_last
    }

    pub(crate) fn add_to_batch(&mut self, notice: Batched, shard: ShardIndex, cluster: ClusterIndex) {
        self.pipelines[cluster].batches.entry(shard).or_default().notices.push(notice);
    }

    /// Gives the batches that a shard is to send to a cluster's router now, and sets a time for one that it is not.
    pub(crate) fn take_batches(
        &mut self,
        shard: ShardIndex,
        cluster: ClusterIndex,
        cx: &mut Context,
    ) -> Vec<u32> {
        let (settings, pipeline, now) = (cx.settings.invalidation, &mut self.pipelines[cluster], cx.now());
        let Some(batch) = pipeline.batches.get_mut(&shard).filter(|_| !pipeline.cut) else {
            return Vec::new();
        };
        let due = *batch.due.get_or_insert_with(|| {
            cx.clock.schedule(now + settings.batch_interval, Event::BatchDue { shard, cluster });
            now + settings.batch_interval
        });
        if due > now && batch.notices.len() < settings.batch_size as usize {
            return Vec::new();
        }
        let notices = std::mem::take(&mut batch.notices);
        pipeline.batches.remove(&shard);
        notices
            .chunks(settings.batch_size as usize)
            .map(|batch| self.travelling_batches.insert(batch.into()))
            .collect()
    }

    pub(crate) fn unpack(&mut self, batch: u32) -> Vec<Batched> {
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
        let waiting = self.pipelines.iter().map(|pipeline| {
            let batches = pipeline.batches.values().map(|it| size_of_val(it) + size_of_val(&it.notices[..]));
            batches.sum::<usize>() + size_of_val(&pipeline.held[..])
        });
        let batches =
            self.travelling_batches.places().iter().map(|it| size_of_val(it) + size_of_val(&it[..]));
        waiting.chain(batches).sum::<usize>()
            + size_of_val(self.travelling.places())
            + size_of_val(self.clearings.places())
    }
}
