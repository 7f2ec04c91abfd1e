//! The rules by which the table's sums are merged.

use std::ops::AddAssign;

use super::FamilyTally;

pub(super) fn sum<T: for<'a> AddAssign<&'a T>>(total: &mut T, other: &T) {
    *total += other;
}

pub(super) fn max<T: Copy + Ord>(most: &mut T, other: &T) {
    *most = *other.max(most);
}

pub(crate) fn sum_each(totals: &mut [u64], others: &[u64]) {
    totals.iter_mut().zip(others).for_each(|(total, other)| *total += other);
}

pub(crate) fn sum_families(totals: &mut [FamilyTally], others: &[FamilyTally]) {
    for (total, other) in totals.iter_mut().zip(others) {
        total.reads += other.reads;
        total.hits += other.hits;
        total.misses += other.misses;
    }
}
