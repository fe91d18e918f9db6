//! The eigenvalues of `D + z zᵀ`: the roots of `1 + Σ zⱼ² / (dⱼ − λ)`.
//!
//! Each step replaces the sum by one with only the two nearest poles, as in Li, "Solving secular
//! equations stably and efficiently" (1993), and bisection keeps it inside a bracket.

use crate::kernel::vector;

/// Interpolation takes about four steps; the rest are for bisection.
const MOST_STEPS: usize = 400;

/// When the rest of a side has less than this share of its slope, that share is only rounding.
const DOMINANT: f64 = 1e-8;

/// After a Newton step below this share of the offset, the error is below rounding.
const LAST_STEP: f64 = 1e-8;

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
    let (gap, mut best, mut slow_steps) = (poles[far] - poles[near], f64::INFINITY, 0_usize);
    for _ in 0..MOST_STEPS {
        let [(left, left_slope), (right, right_slope)] = sides;
        let (value, offset) = (1.0 + left + right, root.offset);
        if value.abs() <= 2.0 * f64::EPSILON * (1.0 + left.abs() + right.abs()) {
            break;
        }
        bracket = if value < 0.0 { (offset, bracket.1) } else { (bracket.0, offset) };
        slow_steps += usize::from(value.abs() > best / 10.0);
        best = best.min(value.abs());
        // The near pole gets its own weight or that of its whole side. Slow progress switches
        // between the two, and since they can undo each other's steps, then brings in bisection.
        let (near_side, far_side) =
            if near == split { (right_slope, left_slope) } else { (left_slope, right_slope) };
        let own = weights[near] / (offset * offset);
        let whole_side = slow_steps % 2 == 1 || own > (1.0 - DOMINANT) * near_side;
        let near_slope = if whole_side { near_side } else { own };
        let (far_slope, to_far) = (far_side + (near_side - near_slope), gap - offset);
        let (near_weight, far_weight) = (near_slope * offset * offset, far_slope * to_far * to_far);
        let constant = value + near_slope * offset - far_slope * to_far;
        let (a, b) = (constant * gap + near_weight + far_weight, near_weight * gap);
        let larger = (a + (a * a - 4.0 * b * constant).abs().sqrt().copysign(a)) / 2.0;
        let bisect = slow_steps > 2 && slow_steps.is_multiple_of(3);
        // The model's root carries the rounding of its constant, which a last Newton step does not.
        let newton = value / (left_slope + right_slope);
        let last_step =
            if newton.abs() < LAST_STEP * offset.abs() { offset - newton } else { f64::NAN };
        let candidates = [last_step, b / larger, larger / constant, (bracket.0 + bracket.1) / 2.0];
        let mut candidates =
            candidates.into_iter().skip(if bisect && last_step.is_nan() { 3 } else { 0 });
        if last_step == offset {
            break;
        }
        let Some(next) = candidates.find(|&next| bracket.0 < next && next < bracket.1) else {
            break;
        };
        root.offset = next;
        if (next - offset).abs() <= 2.0 * f64::EPSILON * next.abs() {
            break;
        }
        sides = evaluate(root);
    }
    root
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Uneven gaps and weights include cases where the two models throw the iterate back and forth.
    #[test]
    fn roots_are_found_among_uneven_poles_and_weights() {
        let mut random = fastrand::Rng::with_seed(1);
        for trial in 0..3000 {
            let (count, digits) = (2 + trial % 40, [1.0, 4.0, 14.0][trial % 3]);
            let mut uneven = |digits: f64| 10_f64.powf(-digits * random.f64());
            let gaps: Vec<f64> = (0..count).map(|_| uneven(digits / 2.0)).collect();
            let poles: Vec<f64> = (0..count).map(|i| gaps[..i].iter().sum()).collect();
            let size = uneven(4.0);
            let weights: Vec<f64> = (0..count).map(|_| size * uneven(2.0 * digits)).collect();
            for i in 0..count {
                let root = root(&poles, &weights, i);
                let terms =
                    poles.iter().zip(&weights).map(|(&pole, weight)| weight / root.below(pole));
                let (value, scale) =
                    terms.fold((1.0, 1.0), |(sum, size), x| (sum + x, size + x.abs()));
                assert!(
                    value.abs() <= 32.0 * f64::EPSILON * scale,
                    "trial {trial}, root {i}: {value:e}"
                );
                assert!(
                    root.below(poles[i]) < 0.0
                        && poles.get(i + 1).is_none_or(|&next| root.below(next) > 0.0)
                );
            }
        }
    }
}
