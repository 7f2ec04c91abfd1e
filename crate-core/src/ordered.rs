/// Inserts `item` after all those whose key is no greater.
///
/// The lists kept this way are short or nearly in order, and each use of `sort` adds kilobytes to the page.
pub fn insert_by_key<T, K: Ord>(list: &mut Vec<T>, item: T, key: impl Fn(&T) -> K) {
    list.insert(list.partition_point(|other| key(other) <= key(&item)), item);
}

pub fn sorted_by_key<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let mut list = Vec::new();
    items.into_iter().for_each(|item| insert_by_key(&mut list, item, &key));
    list
}
