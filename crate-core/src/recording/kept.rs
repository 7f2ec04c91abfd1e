use crate::Time;

/// Things in order of time, thinned evenly to stay within a budget of bytes.
pub(super) struct Kept<T> {
    items: Vec<Item<T>>,
    bytes: usize,
    /// Thinning spares the multiples of this.
    stride: Time,
    /// And whatever is this near to the newest item.
    near: Time,
}

struct Item<T> {
    at: Time,
    bytes: usize,
    value: T,
}

impl<T> Kept<T> {
    pub(super) fn new(stride: Time, near: Time) -> Self {
        Kept { items: Vec::new(), bytes: 0, stride, near }
    }

    fn count_until(&self, at: Time) -> usize {
        self.items.partition_point(|item| item.at <= at)
    }

    /// The latest that is no later than `at`.
    pub(crate) fn by(&self, at: Time) -> Option<(Time, &T)> {
        self.items[..self.count_until(at)].last().map(|item| (item.at, &item.value))
    }

    pub(crate) fn between(&self, start: Time, end: Time) -> impl Iterator<Item = (Time, &T)> + Clone {
        let until = &self.items[..self.count_until(end)];
        until[until.partition_point(|item| item.at < start)..].iter().map(|item| (item.at, &item.value))
    }

    pub(crate) fn lacks(&self, at: Time) -> bool {
        self.by(at).is_none_or(|(latest, _)| latest < at)
    }

    pub(crate) fn wants(&self, at: Time) -> bool {
        at.0.is_multiple_of(self.stride.0) && self.lacks(at)
    }

    /// Makes room before it makes the item, so that the budget is never passed.
    pub(crate) fn keep(&mut self, at: Time, bytes: usize, budget: usize, make: impl FnOnce() -> T) {
        while self.bytes + bytes > budget && self.stride < Time::LONGEST {
            let (count, stride, near) = (self.items.len(), self.stride.0, self.near.0);
            self.items.retain(|item| item.at.0.is_multiple_of(stride) || item.at.0.abs_diff(at.0) < near);
            self.count_bytes();
            if self.items.len() == count {
                self.stride += self.stride;
            }
        }
        if self.bytes + bytes <= budget && self.lacks(at) && (self.near > Time::ZERO || self.wants(at)) {
            self.items.insert(self.count_until(at), Item { at, bytes, value: make() });
            self.bytes += bytes;
        }
    }

    fn count_bytes(&mut self) {
        self.bytes = self.items.iter().map(|item| item.bytes).sum();
    }

    /// Takes away what is from `at` on.
    pub(super) fn split_off(&mut self, at: Time) -> Kept<T> {
        let items = self.items.split_off(self.items.partition_point(|item| item.at < at));
        self.count_bytes();
        Kept { items, ..*self }
    }

    /// Puts back what [`Kept::split_off`] took, in place of anything as late.
    pub(crate) fn rejoin(&mut self, later: Kept<T>) {
        self.split_off(later.items.first().map_or(Time::NEVER, |item| item.at));
        self.items.extend(later.items);
        self.count_bytes();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_to_the_budget_and_leaves_even_gaps() {
        let mut kept = Kept::new(Time::secs(1), Time::ZERO);
        for second in 1..=1_000 {
            kept.keep(Time::secs(second), 10, 200, || ());
            assert!(kept.bytes <= 200);
        }
        let times = Vec::from_iter(kept.between(Time::ZERO, Time::NEVER).map(|item| item.0.as_secs() as u64));
        assert_eq!(times, Vec::from_iter((64..1_000).step_by(64)));
    }
}
