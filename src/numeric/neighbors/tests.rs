//! Both layouts against a search that measures and sorts everything.

use rand::RngExt;

use super::*;
use crate::numeric::random::{Stream, Streams};
use crate::numeric::sum::min_max;

/// Continuous, coarse, nearly constant, far from the origin, and with outliers.
fn column(stream: &mut Stream, kind: usize, points: usize) -> Vec<f64> {
    let value = |u: f64| match kind {
        0 => u,
        1 => (u * 4.0).floor() / 10.0,
        2 => f64::from(u > 0.97),
        3 => 1e9 + (u * 30.0).floor() / 10.0,
        _ => (60.0 * u).exp(),
    };
    (0..points).map(|_| value(stream.random())).collect()
}

fn by_sorting(all: &[Neighbor], query: &Query) -> Vec<Neighbor> {
    let qualifies = |n: &&Neighbor| !query.exclude.contains(&(n.index as usize)) && Some(n.distance) > query.beyond;
    let mut found: Vec<Neighbor> = all.iter().filter(qualifies).copied().collect();
    found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    let Some(last) = found.get(query.count - 1).map(|neighbor| neighbor.distance) else { return found };
    found.retain(|neighbor| neighbor.distance <= last + query.tolerance);
    if !query.all_ties {
        found.sort_by_key(|neighbor| (neighbor.distance >= last - query.tolerance, neighbor.index));
        found.truncate(query.count);
        found.sort_by_key(|neighbor| (neighbor.distance.to_bits(), neighbor.index));
    }
    found
}

#[test]
fn every_layout_finds_what_sorting_finds() {
    let streams = Streams::new(Some(7)).unwrap();
    for case in 0..300 {
        let stream = &mut streams.stream(case);
        let (points, width) = ([1, 2, 33, 150, 700][stream.random_range(0..5)], stream.random_range(1..6));
        let mut columns: Vec<_> = (0..width).map(|_| column(stream, case % 5, points)).collect();
        if case % 3 == 0 {
            // A trend puts whole nodes inside a window.
            columns[0].sort_by(f64::total_cmp);
        }
        let columns: Vec<&[f64]> = columns.iter().map(Vec::as_slice).collect();
        let ranges: Vec<f64> = columns.iter().map(|column| min_max(column)).map(|(low, high)| high - low).collect();
        let weights: Vec<f64> = (0..width).map(|_| [1.0, 2.0, 0.3][stream.random_range(0..3)]).collect();
        let distance = match [Metric::Nns, Metric::Manhattan, Metric::Euclidean, Metric::Hamming].get(case / 5 % 5) {
            Some(&metric) => Distance::scaled(metric, &ranges, &weights),
            None => Distance::euclidean(width, min_max(&columns.concat()).1),
        };
        let plain = Search::scanning(&columns, distance.clone(), 0).unwrap();
        let tree = Search::walking(&columns, distance.clone()).unwrap();
        for search in if distance.metric == Metric::Hamming { vec![&tree] } else { vec![&tree, &plain] } {
            let mut searcher = search.searcher();
            for shift in [0.0, 0.0, 0.0, 0.05, -3.0, 1e4, 1e300] {
                let row = stream.random_range(0..points);
                searcher.aim(columns.iter().map(|column| column[row] + shift));
                let at = |index| Neighbor { distance: plain.distance_to(&searcher.point, index), index: index as u32 };
                let all: Vec<Neighbor> = (0..points).map(at).collect();
                let window = [3, 150][stream.random_range(0..2)];
                let query = Query {
                    count: [1, 2, 5, 40, 800][stream.random_range(0..5)],
                    exclude: if stream.random() { row.saturating_sub(window)..row + window + 1 } else { 0..0 },
                    beyond: stream.random_bool(0.3).then_some(1e-15),
                    tolerance: if stream.random() { 1e-6 } else { 0.0 },
                    all_ties: stream.random_bool(0.2),
                };
                assert_eq!(searcher.nearest(&query), by_sorting(&all, &query), "case {case}, {query:?}");
                let (radius, mut inside) = (all[points / 2].distance, 0);
                searcher.within(radius, |_, indices| inside += indices.len());
                assert_eq!(inside, all.iter().filter(|neighbor| neighbor.distance <= radius).count(), "case {case}");
            }
        }
    }
}

#[test]
fn answers_come_back_in_the_order_of_the_rows() {
    let stream = &mut Streams::new(Some(1)).unwrap().stream(0);
    let (x, y) = (column(stream, 0, CACHED / 2), column(stream, 0, CACHED / 2));
    let search = Search::new(&[&x, &y], Distance::euclidean(2, 1.0), 1).unwrap();
    let nearest = |searcher: &mut Searcher, (): &mut (), _, slot: &mut [f64]| {
        slot[0] = f64::from(searcher.nearest(&Query::of(1))[0].index);
        Ok(())
    };
    let rows: Vec<f64> = (0..x.len()).map(|row| row as f64).collect();
    let smaller = Search::new(&[&x[..5000], &y[..5000]], Distance::euclidean(2, 1.0), 1).unwrap();
    assert_eq!(smaller.for_points(1, nearest).unwrap(), rows[..5000]);
    assert_eq!(search.for_rows(&[&x[..500], &y[..500]], 1, nearest).unwrap(), rows[..500]);
}

#[test]
fn vector_lanes_match_portable_ones() {
    fn exercise(lanes: impl Lanes, values: &[f64]) -> Vec<[i32; 8]> {
        let [a, b, c] = [0, 1, 2].map(|chunk| lanes.load(&values.as_chunks().0[chunk]));
        let outside = lanes.outside(a, lanes.splat(0.25), lanes.splat(0.5));
        let sums = lanes.multiply_add(lanes.gap(b, c), lanes.is_positive(outside), outside);
        let mut keys = lanes.keys(sums, 7, &[0, 1, 2, 3, 4, 5, 6, Key::MAX]);
        let mask = lanes.within(&keys, collector::key_of(0.3));
        let (packed, least) = (lanes.pack(&keys, mask), lanes.take_least(&mut keys));
        let singles = lanes.keys_of_singles(&std::array::from_fn(|lane| values[lane] as f32));
        vec![keys, singles, packed, [least; 8], lanes.marked(100, mask)]
    }
    for case in 0..100 {
        let values = column(&mut Streams::new(Some(2)).unwrap().stream(case), 0, 24);
        assert_eq!(lanes::with_lanes!(|lanes| exercise(lanes, &values)), exercise(lanes::Portable, &values));
    }
}
