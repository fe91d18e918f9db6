//! The eigenvalues of `D + z zᵀ`: the roots of `1 + Σ zⱼ² / (dⱼ − λ)`.
//!
//! Each step replaces the sum by one with only the two nearest poles, as in Li, "Solving secular
//! equations stably and efficiently" (1993), and bisection keeps it inside a bracket.

use crate::kernel::vector;

/// Interpolation takes about four steps; the rest are for bisection.
const MOST_STEPS: usize = 200;

/// A root as its distance from the nearest pole, which keeps `dⱼ − λ` accurate for every `j`.
#[derive(Clone, Copy)]
pub(super) struct Root {
    pub(super) pole: f64,
    pub(super) offset: f64,
}

impl Root {
    #[inline(always)]
    pub(super) fn below(self, pole: f64) -> f64 {
        (pole - self.pole) - self.offset
    }
}

/// The root after `poles[i]`, for poles that strictly increase and the squares of `z` as weights.
pub(super) fn root(poles: &[f64], weights: &[f64], i: usize) -> Root {
    let last = poles.len() - 1;
    if last == 0 {
        return Root { pole: poles[0], offset: weights[0] };
    }
    // The sum is split between the two poles that the model keeps.
    let split = (i + 1).min(last);
    let evaluate = |root: Root| {
        let side = |poles, weights| vector::pole_sums(poles, weights, root.pole, root.offset);
        [side(&poles[..split], &weights[..split]), side(&poles[split..], &weights[split..])]
    };
    let width = if i == last { 2.0 * vector::sum(weights) } else { poles[i + 1] - poles[i] };
    let mut root = Root { pole: poles[i], offset: width / 2.0 };
    let mut sides = evaluate(root);
    let (mut near, mut bracket) = (i, (0.0, width));
    if i < last && 1.0 + sides[0].0 + sides[1].0 < 0.0 {
        (near, bracket, root) =
            (i + 1, (-width, 0.0), Root { pole: poles[i + 1], offset: -width / 2.0 });
    }
    let far = if near == split { split - 1 } else { split };
    let (gap, mut previous, mut exact_weight) = (poles[far] - poles[near], f64::INFINITY, true);
    for _ in 0..MOST_STEPS {
        let [(left, left_slope), (right, right_slope)] = sides;
        let (value, offset) = (1.0 + left + right, root.offset);
        if value.abs() <= 2.0 * f64::EPSILON * (1.0 + left.abs() + right.abs()) {
            break;
        }
        bracket = if value < 0.0 { (offset, bracket.1) } else { (bracket.0, offset) };
        // The near pole gets its own weight, or that of its whole side; whichever works better.
        exact_weight ^= value.abs() > previous / 10.0;
        let near_slope = match exact_weight {
            true => weights[near] / (offset * offset),
            false if near == split => right_slope,
            false => left_slope,
        };
        let (far_slope, to_far) = ((left_slope + right_slope - near_slope).max(0.0), gap - offset);
        let (near_weight, far_weight) = (near_slope * offset * offset, far_slope * to_far * to_far);
        let constant = value + near_slope * offset - far_slope * to_far;
        let (a, b) = (constant * gap + near_weight + far_weight, near_weight * gap);
        let larger = (a + (a * a - 4.0 * b * constant).abs().sqrt().copysign(a)) / 2.0;
        let mut candidates =
            [b / larger, larger / constant, (bracket.0 + bracket.1) / 2.0].into_iter();
        let Some(next) = candidates.find(|&next| bracket.0 < next && next < bracket.1) else {
            break;
        };
        (root.offset, previous) = (next, value.abs());
        if (next - offset).abs() <= 2.0 * f64::EPSILON * next.abs() {
            break;
        }
        sides = evaluate(root);
    }
    root
}
