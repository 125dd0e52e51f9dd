//! The terms of a polynomial of degree 1 or 2, and the distinct monomials in their products.

use std::collections::HashMap;

use ndarray::{ArrayViewMut1, ArrayViewMut2};

/// The product of two factors, in order. Factor 0 is the number 1, and factor j + 1 is column j.
pub(super) type Term = [usize; 2];

/// 1, each column, and for degree 2 the products of two columns.
pub(super) fn all_terms(columns: usize, degree: usize) -> Vec<Term> {
    let last_first = if degree == 2 { columns } else { 0 };
    (0..=last_first).flat_map(|i| (i..=columns).map(move |j| [i, j])).collect()
}

/// A coefficient for each term, in the differences of the columns from a centre.
pub(super) struct Polynomial {
    pub(super) centre: Vec<f64>,
    pub(super) coefficients: Vec<f64>,
}

impl Polynomial {
    fn factor(&self, point: &[f64], factor: usize) -> f64 {
        if factor == 0 { 1.0 } else { point[factor - 1] - self.centre[factor - 1] }
    }
}

/// The terms that are fitted, with the sums that their normal equations need. The target counts as a last term.
pub(super) struct Terms {
    pub(super) list: Vec<Term>,
    /// For each term, the later ones whose product with it is a new monomial. Moments are numbered in this order.
    pub(super) partners: Vec<Vec<usize>>,
    /// The moment behind each entry on or above the diagonal, in rows of one more than the terms.
    moment_of: Vec<u32>,
    pub(super) moments: usize,
}

impl Terms {
    pub(super) fn new(list: Vec<Term>) -> Self {
        let (count, mut numbers) = (list.len(), HashMap::new());
        let (mut partners, mut moment_of) = (vec![Vec::new(); count], vec![0; count * (count + 1)]);
        for (a, &[i, j]) in list.iter().enumerate() {
            for b in a..=count {
                let [k, l] = list.get(b).copied().unwrap_or([usize::MAX; 2]);
                let mut monomial = [i, j, k, l].map(|factor| factor as u16);
                monomial.sort_unstable();
                let next = numbers.len() as u32;
                moment_of[a * (count + 1) + b] = *numbers.entry(monomial).or_insert_with(|| {
                    partners[a].push(b);
                    next
                });
            }
        }
        Self { list, partners, moment_of, moments: numbers.len() }
    }

    /// The number of the moment that sums the product of terms a ≤ b.
    pub(super) fn moment_of(&self, a: usize, b: usize) -> usize {
        self.moment_of[a * (self.list.len() + 1) + b] as usize
    }

    pub(super) fn value(&self, polynomial: &Polynomial, point: &[f64]) -> f64 {
        let product = |&[i, j]: &Term| polynomial.factor(point, i) * polynomial.factor(point, j);
        self.list.iter().zip(&polynomial.coefficients).map(|(term, coefficient)| coefficient * product(term)).sum()
    }

    /// Adds a polynomial's gradient and Hessian at a point to those given.
    pub(super) fn add_derivatives(
        &self,
        polynomial: &Polynomial,
        point: &[f64],
        mut gradient: ArrayViewMut1<f64>,
        mut hessian: ArrayViewMut2<f64>,
    ) {
        for (&[i, j], &coefficient) in self.list.iter().zip(&polynomial.coefficients).skip(1) {
            gradient[j - 1] += coefficient * polynomial.factor(point, i);
            if i > 0 {
                gradient[i - 1] += coefficient * polynomial.factor(point, j);
                hessian[[i - 1, j - 1]] += coefficient;
                hessian[[j - 1, i - 1]] += coefficient;
            }
        }
    }
}
