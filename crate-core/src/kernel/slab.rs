use std::ops::{Index, IndexMut};

/// Plain values addressed by number. A freed place keeps its last value until it is used again, so a
/// look-up needs no test for vacancy.
#[derive(Clone)]
pub(crate) struct Slab<T> {
    values: Vec<T>,
    free: Vec<u32>,
}

impl<T> Slab<T> {
    pub(crate) fn new() -> Self {
        Slab { values: Vec::new(), free: Vec::new() }
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.values.reserve_exact(more);
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, value: T) -> u32 {
        match self.free.pop() {
            Some(place) => {
                self[place] = value;
                place
            }
            None => {
                // Doubling would waste most just where memory matters: a full cache, or a clone of one.
                if self.values.len() == self.values.capacity() {
                    self.reserve(self.values.len() / 8 + 16);
                }
                self.values.push(value);
                self.values.len() as u32 - 1
            }
        }
    }

    pub(crate) fn free(&mut self, place: u32) {
        self.free.push(place);
    }

    /// Every place, the freed ones too.
    pub(crate) fn places(&self) -> &[T] {
        &self.values
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len() - self.free.len()
    }
}

impl<T> Index<u32> for Slab<T> {
    type Output = T;

    fn index(&self, place: u32) -> &T {
        &self.values[place as usize]
    }
}

impl<T> IndexMut<u32> for Slab<T> {
    fn index_mut(&mut self, place: u32) -> &mut T {
        &mut self.values[place as usize]
    }
}
