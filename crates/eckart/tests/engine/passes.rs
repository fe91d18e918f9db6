//! What every pass over the rows shares: strides, shapes around the tiles, progress and cancelling.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;

use eckart::{Error, Matrix, Order, PcaOptions, Summary, affine_map, map_parallel, watch};

use crate::support::*;

#[test]
fn products_are_right_at_every_edge_of_the_tiles() {
    for rows in [1, 11, 12, 13, 25, 385, 1000] {
        for (inner, outputs) in
            [1, 5, 33, 70, 400].into_iter().flat_map(|n| [1, 2, 3, 9, 17, 65].map(|k| (n, k)))
        {
            let (padded, map, origin) =
                (random(rows + 2, inner + 3, 1), random(inner, outputs, 2), random(inner, 1, 3));
            let entry = |i, k| {
                (0..inner).map(|j| (padded[(i + 1, j + 2)] - origin[(j, 0)]) * map[(j, k)]).sum()
            };
            let expected = Matrix::from_fn(rows, outputs, entry).to_order(Order::RowMajor);
            for order in [Order::RowMajor, Order::ColumnMajor] {
                let padded = padded.clone().to_order(order);
                let data = padded.view().row_range(1..rows + 1).column_range(2..inner + 2);
                let found =
                    affine_map::<f64>(data, Some(origin.as_slice()), map.view(), None).unwrap();
                assert!(
                    distance(found.as_slice(), expected.as_slice()) < 1e-11,
                    "{rows}×{inner}×{outputs}"
                );
            }
        }
    }
}

#[test]
fn a_cancelled_batch_leaves_the_summary_as_it_was() {
    let (data, mut summary) = (random(200_000, 10, 1), Summary::new());
    summary.add(data.view().row_range(0..100)).unwrap();
    let before = PcaOptions::default().fit_summary(&summary).unwrap();
    let calls = Rc::new(Cell::new(0));
    let counter = Rc::clone(&calls);
    let stop = move |progress: eckart::Progress| {
        assert!(progress.done <= progress.total);
        counter.set(counter.get() + 1);
        ControlFlow::Break(())
    };
    assert!(matches!(watch(stop, || summary.add(&data)), Err(Error::Cancelled)));
    assert_eq!(calls.get(), 1);
    assert_eq!(PcaOptions::default().fit_summary(&summary).unwrap(), before);
}

#[test]
fn parallel_ranges_come_back_in_order_with_the_first_error() {
    let all = map_parallel(10_000, 100_000, |range| Ok(range.collect::<Vec<_>>())).unwrap();
    assert_eq!(all.concat(), (0..10_000).collect::<Vec<_>>());
    let failing = |range: std::ops::Range<usize>| match range.into_iter().find(|i| i % 3000 == 2999)
    {
        Some(column) => Err(Error::Singular { column }),
        None => Ok(()),
    };
    assert!(matches!(
        map_parallel(10_000, 100_000, failing),
        Err(Error::Singular { column: 2999 })
    ));
}

/// Whole numbers make every sum exact, in either type and in any order.
#[test]
fn maps_of_every_ragged_shape_are_exact() {
    let mut shapes = vec![(29, 600, 3), (29, 600, 19), (200, 300, 41)];
    shapes.extend((1..=19).flat_map(|n| (1..=19).map(move |k| (1 + n * k % 31, n, k))));
    for (rows, terms, outputs) in shapes {
        let entry = |i: usize, j: usize| ((i * 7 + j * j) % 11) as f64 - 5.0;
        let map = Matrix::from_fn(terms, outputs, |i, j| entry(j, i));
        let origin: Vec<f64> = (0..terms).map(|j| entry(1, j)).collect();
        let offset: Vec<f64> = (0..outputs).map(|j| entry(2, j)).collect();
        for (order, origin) in [Order::RowMajor, Order::ColumnMajor]
            .into_iter()
            .flat_map(|order| [(order, None), (order, Some(&origin[..]))])
        {
            let x = Matrix::from_fn(rows, terms, entry).to_order(order);
            let term = |i, j: usize, k| (x[(i, j)] - origin.map_or(0.0, |o| o[j])) * map[(j, k)];
            let sum = |i, k: usize| (0..terms).map(|j| term(i, j, k)).sum::<f64>() + offset[k];
            let expected = Matrix::from_fn(rows, outputs, sum);
            assert_eq!(affine_map::<f64>(&x, origin, &map, Some(&offset)).unwrap(), expected);
            let single = affine_map::<f32>(&x.cast::<f32>(), origin, &map, Some(&offset));
            assert_eq!(single.unwrap(), expected.cast());
        }
    }
}
