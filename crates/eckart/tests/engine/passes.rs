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
