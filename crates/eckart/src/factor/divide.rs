//! Eigenpairs of a symmetric tridiagonal matrix by Cuppen's divide and conquer, with the
//! eigenvectors of Gu and Eisenstat (1995).

use faer::prelude::ReborrowMut;

use super::secular::{Root, root};
use super::{Vectors, symmetric_eigen};
use crate::error::Result;
use crate::kernel::{Split, Update, allocate, map_parallel, multiply_into, vector};
use crate::matrix::{Matrix, Order, column_mut};

/// Matrices up to this size go to the dense routine.
const LEAF: usize = 24;
/// Up to this size the two halves are solved side by side; larger ones use the threads themselves.
const SIDE_BY_SIDE: usize = 1024;
/// A coupling below this many roundings of the matrix's norm is dropped.
const DEFLATION_ROUNDINGS: f64 = 1.0;

/// Eigenvalues in no order, with their vectors. The largest entry of the matrix must be near 1.
pub(super) fn divide_and_conquer(
    diagonal: &[f64],
    off_diagonal: &[f64],
) -> Result<(Vec<f64>, Matrix)> {
    let n = diagonal.len();
    if n <= LEAF {
        let entry = |i: usize, j: usize| match i.abs_diff(j) {
            0 => diagonal[i],
            1 => off_diagonal[i.min(j)],
            _ => 0.0,
        };
        return symmetric_eigen(Matrix::from_fn(n, n, entry), Vectors::Full);
    }
    let (half, mut torn) = (n / 2, diagonal.to_vec());
    let coupling = off_diagonal[half - 1];
    torn[half - 1..=half].iter_mut().for_each(|entry| *entry -= coupling.abs());
    let solve = |side: usize| match side {
        0 => divide_and_conquer(&torn[..half], &off_diagonal[..half - 1]),
        _ => divide_and_conquer(&torn[half..], &off_diagonal[half..]),
    };
    let flops = if n <= SIDE_BY_SIDE { 2000 * half * half } else { 0 };
    let halves = map_parallel(2, flops, |sides| sides.map(solve).collect::<Result<Vec<_>>>())?;

    let (mut values, mut z, mut vectors) =
        (Vec::new(), Vec::new(), allocate(n, n, Order::ColumnMajor)?);
    for (side, (own_values, own)) in halves.into_iter().flatten().enumerate() {
        let (first, size) = (values.len(), own.rows());
        let (row, sign) = if side == 0 { (size - 1, 1.0) } else { (0, coupling.signum()) };
        z.extend(own.row(row).into_iter().map(|entry| entry * sign * coupling.abs().sqrt()));
        vectors.mat_mut().submatrix_mut(first, first, size, size).copy_from(own.mat());
        values.extend(own_values);
    }
    let reach = (0..n).map(|j| if j < half { Reach::Top } else { Reach::Bottom }).collect();
    Merge { values, z, vectors, reach, half }.finish()
}

/// The rows in which a column is not zero. Products skip the others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Top,
    Both,
    Bottom,
}

/// The matrix `vectors · (diag(values) + z zᵀ) · vectorsᵀ`.
struct Merge {
    values: Vec<f64>,
    z: Vec<f64>,
    vectors: Matrix,
    reach: Vec<Reach>,
    half: usize,
}

impl Merge {
    /// Sets aside the columns that are eigenvectors already, or become so by a rotation with a
    /// neighbour of nearly the same value. Returns the others, by increasing value.
    fn deflate(&mut self) -> Vec<usize> {
        let (d, z) = (&mut self.values, &mut self.z);
        let length = vector::norm(z);
        let size = vector::max_abs(d).max(length * length).max(f64::EPSILON);
        let negligible = DEFLATION_ROUNDINGS * f64::EPSILON * size;
        let mut order: Vec<usize> =
            (0..d.len()).filter(|&j| z[j].abs() * length > negligible).collect();
        order.sort_by(|&i, &j| d[i].total_cmp(&d[j]));
        let mut live: Vec<usize> = Vec::with_capacity(order.len());
        for j in order {
            if let Some(&i) = live.last() {
                let both = z[i].hypot(z[j]);
                let (cosine, sine, gap) = (z[j] / both, z[i] / both, d[j] - d[i]);
                if (gap * cosine * sine).abs() <= negligible {
                    (d[i], d[j], z[j]) = (d[i] + gap * sine * sine, d[j] - gap * sine * sine, both);
                    for row in 0..self.vectors.rows() {
                        let (x, y) = (self.vectors[(row, i)], self.vectors[(row, j)]);
                        self.vectors[(row, i)] = cosine * x - sine * y;
                        self.vectors[(row, j)] = cosine * y + sine * x;
                    }
                    if self.reach[i] != self.reach[j] {
                        self.reach[j] = Reach::Both;
                    }
                    live.pop();
                }
            }
            live.push(j);
        }
        live
    }

    fn finish(mut self) -> Result<(Vec<f64>, Matrix)> {
        let live = self.deflate();
        let (n, count) = (self.values.len(), live.len());
        let poles: Vec<f64> = live.iter().map(|&j| self.values[j]).collect();
        let weights: Vec<f64> = live.iter().map(|&j| self.z[j] * self.z[j]).collect();
        let roots = for_each(count, |i| root(&poles, &weights, i))?;
        // The `z` for which the computed roots are exact gives orthogonal vectors.
        let z =
            for_each(count, |k| exact_weight(&poles, &roots, k).sqrt().copysign(self.z[live[k]]))?;

        let mut grouped: Vec<usize> = (0..count).collect();
        grouped.sort_by_key(|&k| self.reach[live[k]]);
        let pick = |list: &[f64]| grouped.iter().map(|&k| list[k]).collect::<Vec<_>>();
        let small = small_vectors(&pick(&poles), &pick(&z), &roots)?;
        let before = |reach| grouped.partition_point(|&k| self.reach[live[k]] < reach);
        let sides =
            [(0..self.half, 0..before(Reach::Bottom)), (self.half..n, before(Reach::Both)..count)];
        let mut sources = Vec::new();
        for (rows, used) in &sides {
            let mut source = allocate(rows.len(), used.len(), Order::ColumnMajor)?;
            for (place, &k) in grouped[used.clone()].iter().enumerate() {
                source.col_mut(place).copy_from_slice(&self.vectors.col(live[k])[rows.clone()]);
            }
            sources.push(source);
        }

        // The new vectors take the first columns, so finished ones move out of those.
        let mut is_live = vec![false; n];
        live.iter().for_each(|&j| is_live[j] = true);
        for (from, to) in
            (0..count).filter(|&j| !is_live[j]).zip((count..n).filter(|&j| is_live[j]))
        {
            self.vectors.values_mut().copy_within(from * n..(from + 1) * n, to * n);
            self.values[to] = self.values[from];
        }
        for ((rows, used), source) in sides.into_iter().zip(sources) {
            let out = self.vectors.mat_mut().get_mut(rows, ..count);
            multiply_into(out, Update::Set, source.mat(), small.mat().get(used, ..))?;
        }
        self.values
            .iter_mut()
            .zip(roots)
            .for_each(|(value, root)| *value = root.pole + root.offset);
        Ok((self.values, self.vectors))
    }
}

/// A pass of divisions over the poles takes as long as this many operations for each.
const POLE_FLOPS: usize = 100;

fn for_each<R: Send + Clone>(count: usize, work: impl Fn(usize) -> R + Sync) -> Result<Vec<R>> {
    let parts =
        map_parallel(count, POLE_FLOPS * count, |range| Ok(range.map(&work).collect::<Vec<_>>()))?;
    Ok(parts.concat())
}

/// Löwner's formula for `zₖ²`. Roots and poles interlace, so no partial product overflows.
fn exact_weight(poles: &[f64], roots: &[Root], k: usize) -> f64 {
    let ratios = |poles_here: &[f64], roots: &[Root]| {
        let ratio = |(pole, root): (&f64, &Root)| root.below(poles[k]) / (poles[k] - pole);
        poles_here.iter().zip(roots).map(ratio).product::<f64>()
    };
    -roots[k].below(poles[k])
        * ratios(&poles[..k], &roots[..k])
        * ratios(&poles[k + 1..], &roots[k + 1..])
}

/// The unit eigenvectors of `diag(poles) + z zᵀ`, one column for each root.
fn small_vectors(poles: &[f64], z: &[f64], roots: &[Root]) -> Result<Matrix> {
    const COLUMNS: usize = 32;
    let mut vectors = allocate(roots.len(), roots.len(), Order::ColumnMajor)?;
    Split::new(roots.len(), COLUMNS, (POLE_FLOPS * roots.len()) as f64, 0).write(
        vectors.mat_mut().transpose_mut(),
        || Ok(()),
        |(), range, out| {
            let mut out = out.transpose_mut();
            for (place, root) in roots[range].iter().enumerate() {
                let entries = column_mut(out.rb_mut(), place);
                entries
                    .iter_mut()
                    .zip(z.iter().zip(poles))
                    .for_each(|(entry, (z, &pole))| *entry = z / root.below(pole));
                vector::scale(entries, vector::norm(entries).recip());
            }
            Ok(())
        },
    )?;
    Ok(vectors)
}
