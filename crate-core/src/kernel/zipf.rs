use std::ops::Range;

use super::{Chance, Random};

/// Draws ranks from 0 with weight `(rank + 1)^-exponent`, in constant time and a few kilobytes.
///
/// Ranks of nearly equal weight form a band. An alias table picks a band as if all its ranks weighed as
/// much as its first, and a rare rejection makes the result exact.
pub(crate) struct Zipf {
    exponent: f64,
    bands: Vec<Band>,
    columns: Vec<Column>,
}

struct Band {
    first: u32,
    width: u32,
    /// The chance with which even the band's lightest rank is accepted.
    sure: Chance,
}

impl Band {
    fn mass(&self, exponent: f64) -> f64 {
        f64::from(self.width) * libm::pow(f64::from(self.first + 1), -exponent)
    }
}

struct Column {
    keep: Chance,
    alias: u32,
}

/// A band is at most this many times narrower than its first rank is large.
const FINENESS: u32 = 64;

impl Zipf {
    pub(crate) fn new(ranks: u32, exponent: f64) -> Zipf {
        let bands = Vec::from_iter(Zipf::bands(ranks).map(|Range { start, end }| Band {
            first: start,
            width: end - start,
            sure: weight_against(end - 1, start, exponent),
        }));
        Zipf { exponent, columns: alias_table(bands.iter().map(|band| band.mass(exponent)).collect()), bands }
    }

    /// Cuts `0..ranks` into runs of nearly equal weight. A billion ranks make about 1,200.
    pub(crate) fn bands(ranks: u32) -> impl Iterator<Item = Range<u32>> {
        let from = move |first: u32| {
            (first < ranks).then(|| first..first + (first / FINENESS).clamp(1, ranks - first))
        };
        std::iter::successors(from(0), move |band| from(band.end))
    }

    /// About the sum of all ranks' weights.
    pub(crate) fn total_weight(&self) -> f64 {
        self.bands.iter().map(|band| band.mass(self.exponent)).sum()
    }

    #[inline(always)]
    pub(crate) fn sample(&self, random: &mut Random) -> u32 {
        loop {
            let ((pick, toss), (offset, accept)) = (random.pair(), random.pair());
            let index = Random::below(pick, self.columns.len() as u32);
            let Column { keep, alias } = self.columns[index as usize];
            let band =
                &self.bands[std::hint::select_unpredictable(keep.comes_up(toss), index, alias) as usize];
            let rank = band.first + Random::below(offset, band.width);
            if band.sure.comes_up(accept) || weight_against(rank, band.first, self.exponent).comes_up(accept)
            {
                return rank;
            }
        }
    }
}

fn weight_against(rank: u32, heavier: u32, exponent: f64) -> Chance {
    Chance::of(libm::pow(f64::from(heavier + 1) / f64::from(rank + 1), exponent))
}

/// Vose's method: each light column is topped up from a heavy one.
fn alias_table(mut heights: Vec<f64>) -> Vec<Column> {
    let scale = heights.len() as f64 / heights.iter().sum::<f64>();
    heights.iter_mut().for_each(|height| *height *= scale);
    let mut columns: Vec<_> = heights.iter().map(|_| Column { keep: Chance::of(1.0), alias: 0 }).collect();
    let (mut light, mut heavy): (Vec<_>, Vec<_>) =
        (0..heights.len()).partition(|&index| heights[index] < 1.0);
    while let (Some(short), Some(tall)) = (light.pop(), heavy.pop()) {
        columns[short] = Column { keep: Chance::of(heights[short]), alias: tall as u32 };
        heights[tall] -= 1.0 - heights[short];
        if heights[tall] < 1.0 { &mut light } else { &mut heavy }.push(tall);
    }
    columns
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Purpose;

    #[test]
    fn ranks_come_up_as_often_as_their_weights_say() {
        const DRAWS: usize = 400_000;
        for (ranks, exponent) in [(1, 0.99), (1_000, 0.0), (100_000, 0.99), (100_000, 0.5), (5_000, 1.7)] {
            let (zipf, mut random) = (Zipf::new(ranks, exponent), Random::new(3, Purpose::Keys));
            let draws: Vec<u32> = (0..DRAWS).map(|_| zipf.sample(&mut random)).collect();
            let weight_below =
                |end: u32| (1..=end.min(ranks)).map(|k| f64::from(k).powf(-exponent)).sum::<f64>();
            for end in [1, 2, 10, 131, 777, 4_321, 99_000, ranks] {
                let expected = weight_below(end) / weight_below(ranks);
                let seen = draws.iter().filter(|&&rank| rank < end).count() as f64 / DRAWS as f64;
                let deviation = (expected * (1.0 - expected) / DRAWS as f64).sqrt();
                assert!((seen - expected).abs() <= 4.0 * deviation, "{ranks} {exponent} {end}: {seen}");
            }
        }
    }
}
