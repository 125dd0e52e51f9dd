//! Local fits in several columns. Each visits every row, so each step is one vectorised pass.

use faer::{MatMut, MatRef};

use super::exponential::update_with_exp;
use super::{FARTHEST, per_bandwidth};
use crate::numeric::matrix_product::add_lower_gram;
use crate::numeric::simd::{lesser, reduce, update, vectorized};
use crate::numeric::sum::{dot, sum};
use crate::runtime::{Result, ensure, memory};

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

/// Refuses to visit every row from each of so many points, at so many `products` a visit, if that would take hours.
pub(crate) fn check_pairs(rows: usize, points: usize, products: usize) -> Result<()> {
    let most = 1e14 / products.max(100) as f64;
    ensure!(
        rows as f64 * points as f64 <= most,
        "{rows} rows at {points} points are more than the {most:.1e} pairs that this fit of several columns takes: \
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
    let nearest = least(distances);
    update_with_exp(distances, move |distance| 0.5 * (nearest - distance), |_, weight| weight);
    nearest
}

/// The terms of a local fit, but for its constant, with a value for each row.
pub(crate) struct Design {
    pub(crate) terms: Vec<Vec<f64>>,
    /// The lower triangle, row-major, of the weighted products of 1, the terms and the response, but for its square.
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
        gram[0] = sum(weights);
        // A pass takes as many rows of the matrix as the registers hold.
        let passes: &[Pass] = match self.terms.len() {
            0 => {
                gram[2] = dot(weights, response);
                &[]
            }
            1 => &[gram_rows::<2, 0, 2>],
            2 => &[gram_rows::<3, 0, 3>],
            3 => &[gram_rows::<4, 0, 3>, gram_rows::<4, 3, 4>],
            4 => &[gram_rows::<5, 0, 3>, gram_rows::<5, 3, 5>],
            5 => &[gram_rows::<6, 0, 3>, gram_rows::<6, 3, 5>, gram_rows::<6, 5, 6>],
            terms => return gram_by_blocks(weights, &(0..=terms).map(column).collect::<Vec<_>>(), gram),
        };
        let columns = std::array::from_fn(column);
        passes.iter().for_each(|pass| pass(weights, &columns, gram));
    }

    /// Writes each row's value of the polynomial with these coefficients, the constant first.
    pub(crate) fn evaluate(&self, coefficients: &[f64], out: &mut [f64]) {
        out.fill(coefficients[0]);
        for (term, &coefficient) in self.terms.iter().zip(&coefficients[1..]) {
            update(out, [term], move |sum, [value]| coefficient.mul_add(value, sum));
        }
    }
}

/// The most terms, with the response, whose products are summed in registers.
const FEW_COLUMNS: usize = 6;

type Pass = fn(&[f64], &[&[f64]; FEW_COLUMNS], &mut [f64]);

/// Writes the rows of the Gram matrix that belong to columns `FROM..TO`, of `P` in all.
fn gram_rows<const P: usize, const FROM: usize, const TO: usize>(
    weights: &[f64],
    columns: &[&[f64]; FEW_COLUMNS],
    gram: &mut [f64],
) {
    const L: usize = 4;
    let mut lanes = [[[0.0; L]; FEW_COLUMNS]; P];
    let (chunks, rest) = weights.as_chunks::<L>();
    vectorized(
        #[inline(always)]
        || {
            let (mut values, mut sums): ([&[[f64; L]]; P], _) = ([&[]; P], [[[0.0; L]; FEW_COLUMNS]; P]);
            for j in 0..P {
                values[j] = &columns[j].as_chunks().0[..chunks.len()];
            }
            for i in 0..chunks.len() {
                for j in FROM..TO {
                    let mut weighted = [0.0; L];
                    for lane in 0..L {
                        weighted[lane] = chunks[i][lane] * values[j][i][lane];
                        sums[j][0][lane] += weighted[lane];
                    }
                    for k in 0..P - 1 {
                        if k <= j {
                            for lane in 0..L {
                                sums[j][k + 1][lane] = weighted[lane].mul_add(values[k][i][lane], sums[j][k + 1][lane]);
                            }
                        }
                    }
                }
            }
            lanes[FROM..TO].copy_from_slice(&sums[FROM..TO]);
        },
    );
    for j in FROM..TO {
        let row = &mut gram[(j + 1) * (P + 1)..][..P.min(j + 2)];
        row.iter_mut().zip(lanes[j]).for_each(|(entry, lanes)| *entry = lanes.iter().sum());
        for i in weights.len() - rest.len()..weights.len() {
            let weighted = weights[i] * columns[j][i];
            row[0] += weighted;
            row[1..].iter_mut().zip(columns).for_each(|(entry, column)| *entry += weighted * column[i]);
        }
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
