//! Local fits in several columns. Each visits every row, so each step is one vectorised pass.

use faer::{MatMut, MatRef};

use super::{FARTHEST, per_bandwidth};
use crate::numeric::elementary::exp;
use crate::numeric::matrix_product::add_lower_gram;
use crate::numeric::simd::{greater, lesser, reduce, vectorized};
use crate::runtime::{Result, ensure, memory};

/// Sets each of `out` from its old value and the same row of `N` columns, in one vectorised pass.
#[inline(always)]
pub(crate) fn update<const N: usize>(out: &mut [f64], columns: [&[f64]; N], rule: impl Fn(f64, [f64; N]) -> f64) {
    #[inline(always)]
    fn pass<const N: usize>(out: &mut [f64], mut columns: [&[f64]; N], rule: impl Fn(f64, [f64; N]) -> f64) {
        for column in &mut columns {
            *column = &column[..out.len()];
        }
        for i in 0..out.len() {
            let mut row = [0.0; N];
            for j in 0..N {
                row[j] = columns[j][i];
            }
            out[i] = rule(out[i], row);
        }
    }
    vectorized(
        #[inline(always)]
        || pass(out, columns, rule),
    );
}

/// A column, and the unit in which distances along it are measured.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Axis<'a> {
    pub(crate) values: &'a [f64],
    pub(crate) range: (f64, f64),
    /// The reciprocal of the unit.
    pub(crate) scale: f64,
}

impl<'a> Axis<'a> {
    pub(crate) fn new(values: &'a [f64], range: (f64, f64), unit: f64) -> Self {
        Self { values, range, scale: per_bandwidth(unit, range.1 - range.0) }
    }

    /// How many units `to` lies above `from`.
    pub(crate) fn offset(&self, from: f64, to: f64) -> f64 {
        ((to - from) * self.scale).clamp(-FARTHEST, FARTHEST)
    }

    /// Writes how many units each row lies above `origin`, times `factor`.
    pub(crate) fn offsets(&self, origin: f64, factor: f64, out: &mut [f64]) {
        let scale = self.scale;
        update(out, [self.values], move |_, [x]| (x - origin) * scale * factor);
    }
}

/// Refuses to visit every row from each of so many points if that would take hours.
pub(crate) fn check_pairs(rows: usize, points: usize) -> Result<()> {
    ensure!(
        rows as f64 * points as f64 <= 1e12,
        "{rows} rows at {points} points are more than the 10^12 pairs that a fit of several columns takes: \
         use fewer of either, or gam"
    );
    Ok(())
}

/// Writes each row's squared distance from the `point`, less the squared distance to the rows' bounding box, which
/// it returns. So the rows are told apart however far away the point is.
pub(crate) fn squared_distances(axes: &[Axis], point: &[f64], out: &mut [f64]) -> f64 {
    let mut outside = 0.0;
    for (j, (axis, &point)) in axes.iter().zip(point).enumerate() {
        let (edge, scale) = (point.clamp(axis.range.0, axis.range.1), axis.scale);
        let gap = axis.offset(point, edge);
        outside += gap * gap;
        update(
            out,
            [axis.values],
            #[inline(always)]
            move |sum, [x]| {
                let s = (x - edge) * scale;
                s.mul_add(s + 2.0 * gap, if j == 0 { 0.0 } else { sum })
            },
        );
    }
    outside
}

/// The least of values that are not NaN.
pub(crate) fn least(values: &[f64]) -> f64 {
    reduce([values], [f64::INFINITY], |[value]| [value], |_, a, b| lesser(a, b))[0]
}

/// Turns squared distances into Gaussian weights, over that of the nearest row, and returns its squared distance.
pub(crate) fn gaussian_weights(distances: &mut [f64]) -> f64 {
    /// Smaller weights change no sum, and their products would be slow subnormal numbers.
    const NEGLIGIBLE: f64 = -150.0;
    let nearest = least(distances);
    update(
        distances,
        [],
        #[inline(always)]
        move |distance, []| {
            let exponent = 0.5 * (nearest - distance);
            let weight = exp(greater(exponent, NEGLIGIBLE));
            if exponent > NEGLIGIBLE { weight } else { 0.0 }
        },
    );
    nearest
}

/// The terms of a local fit, but for its constant, with a value for each row.
pub(crate) struct Design {
    pub(crate) terms: Vec<Vec<f64>>,
    /// The lower triangle, row-major, of the weighted products of 1, the terms and the response.
    pub(crate) gram: Vec<f64>,
}

impl Design {
    pub(crate) fn new(terms: usize, rows: usize) -> Result<Self> {
        memory::elements::<f64>(&[terms, rows])?;
        Ok(Self {
            terms: (0..terms).map(|_| memory::zeros(rows)).collect::<Result<_>>()?,
            gram: memory::zeros(memory::elements::<f64>(&[terms + 2, terms + 2])?)?,
        })
    }

    /// The side of the Gram matrix.
    pub(crate) fn size(&self) -> usize {
        self.terms.len() + 2
    }

    /// The weighted sums of the response times 1 and each term.
    pub(crate) fn response_sums(&self) -> &[f64] {
        let size = self.size();
        &self.gram[(size - 1) * size..][..size - 1]
    }

    /// Fills the Gram matrix.
    pub(crate) fn accumulate(&mut self, weights: &[f64], response: &[f64]) {
        let column = |j: usize| self.terms.get(j).map_or(response, |term| term);
        let gram = &mut self.gram;
        match self.terms.len() {
            0 => gram_in_registers::<1>(weights, std::array::from_fn(column), gram),
            1 => gram_in_registers::<2>(weights, std::array::from_fn(column), gram),
            2 => gram_in_registers::<3>(weights, std::array::from_fn(column), gram),
            3 => gram_in_registers::<4>(weights, std::array::from_fn(column), gram),
            4 => gram_in_registers::<5>(weights, std::array::from_fn(column), gram),
            5 => gram_in_registers::<6>(weights, std::array::from_fn(column), gram),
            terms => gram_by_blocks(weights, &(0..=terms).map(column).collect::<Vec<_>>(), gram),
        }
    }

    /// Writes each row's value of the polynomial with these coefficients, the constant first.
    pub(crate) fn evaluate(&self, coefficients: &[f64], out: &mut [f64]) {
        out.fill(coefficients[0]);
        for (term, &coefficient) in self.terms.iter().zip(&coefficients[1..]) {
            update(out, [term], move |sum, [value]| coefficient.mul_add(value, sum));
        }
    }
}

#[inline(never)]
#[expect(clippy::needless_range_loop, reason = "plain counted loops are what the vectoriser unrolls")]
fn gram_in_registers<const P: usize>(weights: &[f64], columns: [&[f64]; P], gram: &mut [f64]) {
    const L: usize = 8;
    let chunks = weights.len() / L;
    // The rows that fill no whole vector are padded with weights of 0.
    let padded = |values: &[f64]| std::array::from_fn(|lane| values.get(chunks * L + lane).copied().unwrap_or(0.0));
    let (last_weights, last_rows): ([f64; L], [[f64; L]; P]) = (padded(weights), columns.map(padded));
    let (weights, columns) = (weights.as_chunks::<L>().0, columns.map(|column| &column.as_chunks::<L>().0[..chunks]));
    let (total, firsts, seconds) = vectorized(
        #[inline(always)]
        || {
            let (mut total, mut firsts, mut seconds) = ([0.0; L], [[0.0; L]; P], [[[0.0; L]; P]; P]);
            for chunk in 0..chunks + 1 {
                let weights = *weights.get(chunk).unwrap_or(&last_weights);
                let mut rows = [[0.0; L]; P];
                for j in 0..P {
                    rows[j] = *columns[j].get(chunk).unwrap_or(&last_rows[j]);
                }
                for lane in 0..L {
                    total[lane] += weights[lane];
                }
                for j in 0..P {
                    let mut weighted = [0.0; L];
                    for lane in 0..L {
                        weighted[lane] = weights[lane] * rows[j][lane];
                        firsts[j][lane] += weighted[lane];
                    }
                    for k in 0..P {
                        for lane in 0..L {
                            if k <= j {
                                seconds[j][k][lane] = weighted[lane].mul_add(rows[k][lane], seconds[j][k][lane]);
                            }
                        }
                    }
                }
            }
            std::hint::black_box((total, firsts, seconds))
        },
    );
    let fold = |lanes: &[f64; L]| lanes.iter().sum::<f64>();
    gram[0] = fold(&total);
    for (j, row) in gram.chunks_mut(P + 1).skip(1).enumerate() {
        row[0] = fold(&firsts[j]);
        (0..=j).for_each(|k| row[k + 1] = fold(&seconds[j][k]));
    }
}

fn gram_by_blocks(weights: &[f64], columns: &[&[f64]], gram: &mut [f64]) {
    const BLOCK: usize = 256;
    let size = columns.len() + 1;
    let mut block = vec![0.0; BLOCK * size];
    gram.fill(0.0);
    for (index, weights) in weights.chunks(BLOCK).enumerate() {
        let block = &mut block[..weights.len() * size];
        let (roots, scaled) = block.split_at_mut(weights.len());
        update(roots, [weights], |_, [weight]| weight.sqrt());
        for (scaled, column) in scaled.chunks_mut(weights.len()).zip(columns) {
            update(scaled, [roots, &column[index * BLOCK..]], |_, [root, value]| root * value);
        }
        let rows = MatRef::from_column_major_slice(block, weights.len(), size);
        add_lower_gram(MatMut::from_row_major_slice_mut(gram, size, size), rows);
    }
}
