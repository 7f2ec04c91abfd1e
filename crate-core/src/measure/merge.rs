//! The rules by which the table's sums are merged.

use std::ops::AddAssign;

pub(super) fn sum<T: for<'a> AddAssign<&'a T>>(total: &mut T, other: &T) {
    *total += other;
}

pub(super) fn max<T: Copy + Ord>(most: &mut T, other: &T) {
    *most = *other.max(most);
}

pub(crate) fn sum_each(totals: &mut [u64], others: &[u64]) {
    totals.iter_mut().zip(others).for_each(|(total, other)| *total += other);
}

pub(crate) fn sum_families(totals: &mut [(String, u64, u64)], others: &[(String, u64, u64)]) {
    for ((_, reads, hits), (_, more_reads, more_hits)) in totals.iter_mut().zip(others) {
        *reads += more_reads;
        *hits += more_hits;
    }
}
