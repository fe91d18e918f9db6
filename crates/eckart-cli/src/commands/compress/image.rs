//! An image as one matrix.

use eckart::{Matrix, Order};
use eckart_io::check_memory;
use eckart_io::picture::{Layout, Picture};
use eckart_textbook::datasets::synthetic_image;

use crate::Result;
use crate::failure::Failure;

/// Up to this short side and this many entries, a full SVD takes a fraction of a second.
const SMALL_SIDE: usize = 640;
const SMALL_ENTRIES: usize = 1 << 21;

/// One row for each row of pixels, with values from 0 to 1. A colour pixel takes three columns.
pub(super) struct Image {
    /// In row order.
    pub(super) matrix: Matrix,
    pub(super) colours: usize,
}

impl Image {
    pub(super) fn generated() -> Result<Self> {
        let image = synthetic_image(0);
        let matrix =
            Matrix::from_vec(image.rows(), image.cols(), Order::RowMajor, image.into_vec())?;
        Ok(Self { matrix, colours: 1 })
    }

    pub(super) fn of(picture: &Picture) -> Result<Self> {
        let layout = picture.layout();
        let (colours, peak) = (layout.colours(), f64::from(layout.peak()));
        let (rows, cols) = (layout.height(), layout.width() * colours);
        let bytes = (rows * cols * size_of::<f64>()) as u128;
        check_memory("the image as a matrix", bytes).map_err(Failure::input)?;
        let mut entries = Vec::with_capacity(rows * cols);
        for pixel in picture.samples().chunks_exact(layout.channels()) {
            entries.extend(pixel[..colours].iter().map(|&x| f64::from(x) / peak));
        }
        let matrix = Matrix::from_vec(rows, cols, Order::RowMajor, entries)?;
        Ok(Self { matrix, colours })
    }

    pub(super) fn to_picture(&self) -> Result<Picture> {
        let [width, height] = self.size();
        let samples = self.matrix.as_slice().iter().map(|&x| byte(x).into());
        let layout = Layout::new(width, height, self.colours, 8)?;
        Ok(Picture::new(layout, samples.collect())?)
    }

    /// Whether a picture of this layout is decomposed in full.
    pub(super) fn is_small(layout: Layout) -> bool {
        is_small(layout.height(), layout.width() * layout.colours())
    }

    /// The width and height in pixels.
    pub(super) fn size(&self) -> [usize; 2] {
        [self.matrix.cols() / self.colours, self.matrix.rows()]
    }

    pub(super) fn entries(&self) -> usize {
        self.matrix.rows() * self.matrix.cols()
    }

    pub(super) fn full_rank(&self) -> usize {
        self.matrix.rows().min(self.matrix.cols())
    }

    /// The numbers in `rank` singular triplets.
    pub(super) fn stored(&self, rank: usize) -> usize {
        rank * (self.matrix.rows() + self.matrix.cols() + 1)
    }

    /// The matrix of this image at another width and height.
    pub(super) fn resized(&self, [width, height]: [usize; 2]) -> Result<Matrix> {
        let shorter = resize_rows(&self.matrix, height, 1)?;
        Ok(resize_rows(&shorter.transposed(), width, self.colours)?.transposed())
    }
}

pub(super) fn is_small(rows: usize, cols: usize) -> bool {
    rows.min(cols) <= SMALL_SIDE && rows * cols <= SMALL_ENTRIES
}

pub(super) fn byte(value: f64) -> u8 {
    (255.0 * value).round() as u8
}

/// Averages or repeats the rows of `matrix` to span `pixels` pixels of `colours` rows each.
pub(super) fn resize_rows(matrix: &Matrix, pixels: usize, colours: usize) -> Result<Matrix> {
    let (before, cols) = (matrix.rows() / colours, matrix.cols());
    let mut entries = vec![0.0; pixels * colours * cols];
    for (i, means) in entries.chunks_exact_mut(cols).enumerate() {
        let (pixel, colour) = (i / colours, i % colours);
        let start = pixel * before / pixels;
        let covered = start..((pixel + 1) * before / pixels).max(start + 1);
        let weight = 1.0 / covered.len() as f64;
        for source in covered {
            for (mean, value) in means.iter_mut().zip(matrix.row(source * colours + colour)) {
                *mean += weight * value;
            }
        }
    }
    Ok(Matrix::from_vec(pixels * colours, cols, Order::RowMajor, entries)?)
}
