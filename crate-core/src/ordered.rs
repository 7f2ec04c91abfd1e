//! Sorting, written once for all types: each use of `sort` adds kilobytes to the page.

/// Inserts `item` after all those whose key is no greater.
pub fn insert_by_key<T, K: Ord>(list: &mut Vec<T>, item: T, key: impl Fn(&T) -> K) {
    list.insert(list.partition_point(|other| key(other) <= key(&item)), item);
}

/// Items with equal keys keep their order.
pub fn sorted_by_key<T: Clone, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let items = Vec::from_iter(items);
    let order = merge_sort(0..items.len(), &|a, b| key(&items[a]) < key(&items[b]));
    order.into_iter().map(|place| items[place].clone()).collect()
}

fn merge_sort(places: std::ops::Range<usize>, is_less: &dyn Fn(usize, usize) -> bool) -> Vec<usize> {
    if places.len() < 2 {
        return places.collect();
    }
    let (middle, mut merged) = (places.start.midpoint(places.end), Vec::with_capacity(places.len()));
    let mut later = merge_sort(middle..places.end, is_less).into_iter().peekable();
    for early in merge_sort(places.start..middle, is_less) {
        while let Some(late) = later.next_if(|&late| is_less(late, early)) {
            merged.push(late);
        }
        merged.push(early);
    }
    merged.extend(later);
    merged
}
