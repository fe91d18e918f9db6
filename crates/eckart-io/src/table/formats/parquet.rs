//! Parquet files, of which a pass decodes only the columns that it needs.

use std::fs::File;

use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::{Format, Head, Opened, Pieces, SAMPLE_CELLS, SAMPLE_ROWS, Sample};
use super::{pieces_of_rows, rows_per_piece};
use crate::table::ReadOptions;
use crate::table::batch::{Builder, Plan};
use crate::table::cell::{Cell, Record};
use crate::table::fault::Fault;
use crate::table::source::Source;

const NULL: Cell<'static> = Cell::Number(f64::NAN);
/// Each call on a column's decoder has a cost of its own.
const MIN_ROWS_PER_PIECE: usize = 64;

impl From<ParquetError> for Fault {
    fn from(error: ParquetError) -> Self {
        format!("the Parquet file is damaged, cut short or unsupported ({error})").into()
    }
}

struct Parquet {
    source: Source,
    rows: usize,
}

pub(super) fn open(mut source: Source, options: &ReadOptions) -> Result<Opened, Fault> {
    source.make_seekable()?;
    let mut cursor = Cursor::new(&source)?;
    let metadata = cursor.file.metadata();
    let rows = (metadata.row_groups().iter())
        .try_fold(0_usize, |sum, group| sum.checked_add(group.num_rows().try_into().ok()?))
        .ok_or("the Parquet file is damaged: its count of rows is impossible")?;
    let describe = |column: &ColumnDescPtr| {
        let is_single = column.physical_type() == Type::FLOAT || is_half(column);
        let path = column.path().parts();
        let name = if column.max_rep_level() > 0 { path[0].clone() } else { path.join(".") };
        (name, is_single)
    };
    let schema: Vec<_> = cursor.schema.iter().map(describe).collect();

    let width = schema.len();
    cursor.wanted = (0..width).collect();
    let count = rows.min(SAMPLE_ROWS).min(SAMPLE_CELLS.div_ceil(width.max(1)));
    let columns = cursor.read(count)?;
    let record = |row: usize| {
        let cells: Vec<_> = columns.iter().map(|values| values.cell(row)).collect();
        Record::new(row as u64 + 1, &cells)
    };
    let mut sample = Sample::of((0..count).map(record), options);
    (sample.is_whole, sample.schema) = (sample.is_whole && count == rows, Some(schema));
    Ok(Opened::new(Parquet { source, rows }, Head::Cells(sample)))
}

impl Format for Parquet {
    fn pieces<'a>(&'a self, plan: &'a Plan<'a>) -> Result<Pieces<'a>, Fault> {
        let mut cursor = Cursor::new(&self.source)?;
        let columns = &plan.columns;
        cursor.wanted = [&columns.numbers[..], &columns.texts, &columns.watched].concat();
        cursor.wanted.sort_unstable();
        cursor.wanted.dedup();
        let rows_each = rows_per_piece(cursor.wanted.len()).max(MIN_ROWS_PER_PIECE);
        Ok(pieces_of_rows(plan, self.rows, rows_each, move |rows| {
            let columns: Vec<_> =
                cursor.read(rows.len())?.into_iter().zip(cursor.wanted.clone()).collect();
            Ok(Box::new(move |builder| push_rows(rows, &columns, builder)))
        }))
    }
}

fn push_rows(
    rows: std::ops::Range<usize>,
    columns: &[(Values, usize)],
    builder: &mut Builder<'_>,
) -> Result<(), Fault> {
    let width = builder.plan.part.width;
    let all_numbers = columns.iter().all(|(values, _)| values.cells.is_empty());
    let (mut numbers, mut cells) = (vec![f64::NAN; width], vec![NULL; width]);
    builder.reserve(rows.len());
    for (offset, row) in rows.enumerate() {
        if all_numbers {
            columns.iter().for_each(|(values, at)| numbers[*at] = values.numbers[offset]);
            builder.push_numbers(row as u64 + 1, &numbers)?;
        } else {
            columns.iter().for_each(|(values, at)| cells[*at] = values.cell(offset));
            builder.push_cells(row as u64 + 1, &cells)?;
        }
    }
    Ok(())
}

/// Some rows of one column, in one of the two vectors.
struct Values {
    numbers: Vec<f64>,
    cells: Vec<Cell<'static>>,
}

impl Values {
    fn cell(&self, row: usize) -> Cell<'_> {
        match self.cells.get(row) {
            Some(Cell::Text(text)) => Cell::text(text),
            Some(Cell::Number(number)) => Cell::Number(*number),
            None => Cell::Number(self.numbers[row]),
        }
    }

    /// Numbers are kept bare until the first cell that is not one.
    #[inline]
    fn push(&mut self, cell: Cell<'static>) {
        match cell {
            Cell::Number(number) if self.cells.is_empty() => self.numbers.push(number),
            _ => {
                self.cells.extend(self.numbers.drain(..).map(Cell::Number));
                self.cells.push(cell);
            }
        }
    }
}

/// Reads the wanted columns from row group to row group.
struct Cursor {
    file: SerializedFileReader<File>,
    schema: Vec<ColumnDescPtr>,
    wanted: Vec<usize>,
    readers: Vec<ColumnReader>,
    next_group: usize,
    left_in_group: usize,
}

impl Cursor {
    fn new(source: &Source) -> Result<Self, Fault> {
        let file = SerializedFileReader::new(source.file()?)?;
        Ok(Self {
            schema: file.metadata().file_metadata().schema_descr().columns().to_vec(),
            file,
            wanted: Vec::new(),
            readers: Vec::new(),
            next_group: 0,
            left_in_group: 0,
        })
    }

    fn read(&mut self, mut rows: usize) -> Result<Vec<Values>, ParquetError> {
        let mut columns: Vec<Values> = self
            .wanted
            .iter()
            .map(|_| Values { numbers: Vec::with_capacity(rows), cells: Vec::new() })
            .collect();
        while rows > 0 {
            if self.left_in_group == 0 {
                self.start_group()?;
            }
            let count = rows.min(self.left_in_group);
            for ((reader, values), &at) in
                self.readers.iter_mut().zip(&mut columns).zip(&self.wanted)
            {
                read_column(reader, &self.schema[at], count, values)?;
            }
            (rows, self.left_in_group) = (rows - count, self.left_in_group - count);
        }
        Ok(columns)
    }

    fn start_group(&mut self) -> Result<(), ParquetError> {
        if self.next_group >= self.file.num_row_groups() {
            return Err(too_few_values());
        }
        let group = self.file.get_row_group(self.next_group)?;
        let readers = self.wanted.iter().map(|&at| group.get_column_reader(at));
        self.readers = readers.collect::<Result<_, _>>()?;
        self.left_in_group = group.metadata().num_rows() as usize;
        self.next_group += 1;
        Ok(())
    }
}

fn read_column(
    reader: &mut ColumnReader,
    column: &ColumnDescriptor,
    rows: usize,
    values: &mut Values,
) -> Result<(), ParquetError> {
    if column.max_rep_level() > 0 {
        (0..rows).for_each(|_| values.push(Cell::text(b"[a list]")));
        return Ok(());
    }
    let run = Run { column, rows, values };
    match reader {
        ColumnReader::BoolColumnReader(r) => run.read(r, Cell::owned),
        ColumnReader::FloatColumnReader(r) => run.read(r, |x| Cell::Number(x.into())),
        ColumnReader::DoubleColumnReader(r) => run.read(r, Cell::Number),
        ColumnReader::Int32ColumnReader(r) => run.read(r, |x| integer(column, x.into())),
        ColumnReader::Int64ColumnReader(r) => run.read(r, |x| integer(column, x)),
        ColumnReader::Int96ColumnReader(r) => {
            run.read(r, |x| Cell::owned(Field::TimestampMillis(x.to_millis())))
        }
        ColumnReader::ByteArrayColumnReader(r) => run.read(r, |x| bytes(column, x.data())),
        ColumnReader::FixedLenByteArrayColumnReader(r) => run.read(r, |x| bytes(column, x.data())),
    }
}

struct Run<'a> {
    column: &'a ColumnDescriptor,
    rows: usize,
    values: &'a mut Values,
}

impl Run<'_> {
    /// Only the values that are present are stored; the levels say where the nulls go.
    fn read<T: DataType>(
        self,
        reader: &mut ColumnReaderImpl<T>,
        to_cell: impl Fn(T::T) -> Cell<'static>,
    ) -> Result<(), ParquetError> {
        let (mut levels, mut present) =
            (Vec::with_capacity(self.rows), Vec::with_capacity(self.rows));
        if reader.read_records(self.rows, Some(&mut levels), None, &mut present)?.0 < self.rows {
            return Err(too_few_values());
        }
        let (mut present, defined) = (present.into_iter(), self.column.max_def_level());
        for row in 0..self.rows {
            let is_null = levels.get(row).is_some_and(|&level| level < defined);
            let value = if is_null { None } else { present.next() };
            self.values.push(value.map_or(NULL, &to_cell));
        }
        Ok(())
    }
}

fn too_few_values() -> ParquetError {
    ParquetError::General("it holds fewer values than its footer promises".to_owned())
}

fn is_half(column: &ColumnDescriptor) -> bool {
    column.logical_type_ref() == Some(&LogicalType::Float16)
}

fn integer(column: &ColumnDescriptor, value: i64) -> Cell<'static> {
    let whole: i128 = match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(timestamp)), _) => {
            return Cell::owned(match timestamp.unit {
                TimeUnit::MILLIS => Field::TimestampMillis(value),
                TimeUnit::MICROS => Field::TimestampMicros(value),
                TimeUnit::NANOS => Field::TimestampMicros(value.div_euclid(1000)),
            });
        }
        (_, ConvertedType::TIMESTAMP_MILLIS) => return Cell::owned(Field::TimestampMillis(value)),
        (_, ConvertedType::TIMESTAMP_MICROS) => return Cell::owned(Field::TimestampMicros(value)),
        (_, ConvertedType::DATE) => return Cell::owned(Field::Date(value as i32)),
        (Some(LogicalType::Time(_)), _) => return Cell::owned(format!("time {value}")),
        (_, ConvertedType::DECIMAL) => return decimal(value.into(), column.type_scale()),
        (_, ConvertedType::UINT_32) => (value as u32).into(),
        (_, ConvertedType::UINT_64) => (value as u64).into(),
        _ => value.into(),
    };
    // A long identifier must keep every digit as a label.
    match whole.abs() >> f64::MANTISSA_DIGITS {
        0 => Cell::Number(whole as i64 as f64),
        _ => Cell::owned(whole),
    }
}

fn bytes(column: &ColumnDescriptor, bytes: &[u8]) -> Cell<'static> {
    match (column.converted_type(), bytes) {
        (ConvertedType::DECIMAL, [first, rest @ ..]) if rest.len() < 16 => {
            let append = |whole: i128, &byte| whole << 8 | i128::from(byte);
            decimal(rest.iter().fold((*first as i8).into(), append), column.type_scale())
        }
        (_, &[low, high]) if is_half(column) => {
            Cell::Number(half::f16::from_le_bytes([low, high]).to_f64())
        }
        _ if column.physical_type() == Type::BYTE_ARRAY && str::from_utf8(bytes).is_ok() => {
            Cell::text(bytes).to_static()
        }
        _ => Cell::owned(
            bytes.iter().fold("0x".to_owned(), |hex, byte| hex + &format!("{byte:02x}")),
        ),
    }
}

fn decimal(unscaled: i128, scale: i32) -> Cell<'static> {
    Cell::Number(format!("{unscaled}e-{scale}").parse().unwrap_or(f64::NAN))
}
