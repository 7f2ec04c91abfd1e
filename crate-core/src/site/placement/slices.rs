/// Keys hash to this many slices, and whole slices are dealt to their owners.
const SLICES: usize = 1 << 14;

/// A consistent hash that is even to within one slice and takes one look-up.
pub(super) struct Slices([u8; SLICES]);

impl Slices {
    /// Each new owner takes its share from those that have most, so no slice moves between old owners.
    pub(crate) fn deal(owners: u32) -> Slices {
        let mut table = [0; SLICES];
        let mut hands = vec![(0..SLICES).collect::<Vec<_>>()];
        for newcomer in 1..owners as usize {
            let mut donors: Vec<usize> = (0..newcomer).collect();
            donors.sort_by_key(|&donor| std::cmp::Reverse(hands[donor].len()));
            let turns = donors.iter().cycle().take(SLICES / (newcomer + 1));
            let hand: Vec<usize> = turns.filter_map(|&donor| hands[donor].pop()).collect();
            hand.iter().for_each(|&slice| table[slice] = newcomer as u8);
            hands.push(hand);
        }
        Slices(table)
    }

    pub(crate) fn owner(&self, hash: u16) -> u16 {
        self.0[usize::from(hash) % SLICES].into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_are_dealt_evenly_and_move_only_to_a_new_owner() {
        for owners in [2, 3, 8, 100, 256] {
            let (before, after) = (Slices::deal(owners - 1).0, Slices::deal(owners).0);
            assert!(before.iter().zip(after).all(|(&old, new)| old == new || u32::from(new) == owners - 1));
            for owner in 0..owners {
                let held = after.iter().filter(|&&slice| u32::from(slice) == owner).count();
                assert!(held.abs_diff(SLICES / owners as usize) <= 1, "{owner} of {owners} has {held}");
            }
        }
    }
}
