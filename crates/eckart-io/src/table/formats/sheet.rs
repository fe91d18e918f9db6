//! Excel workbooks. One sheet is held in memory, without its empty cells.

use std::fs::File;
use std::io::BufReader;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::{Format, Head, Opened, Pieces, Sample, pieces_of_rows, rows_per_piece};
use crate::check_memory;
use crate::table::batch::Plan;
use crate::table::cell::{Cell, Notation, Record};
use crate::table::fault::Fault;
use crate::table::source::Source;
use crate::table::{ReadOptions, listed, quoted};

/// Excel's own limit.
const MAX_SHEET_COLUMNS: u32 = 16_384;
/// A sheet with fewer numbers is taken for notes, if another has more.
const FEW_NUMBERS: usize = 6;

type Workbook = Xlsx<BufReader<File>>;

/// A row's number, counted from 1, and its filled cells with their columns.
type Row = (u64, Vec<(u32, Cell<'static>)>);

struct Sheet(Vec<Row>);

pub(super) fn open(mut source: Source, options: &ReadOptions) -> Result<Opened, Fault> {
    source.make_seekable()?;
    let mut workbook = Workbook::new(BufReader::new(source.file()?)).map_err(|error| {
        format!("the file is a zip archive but no readable .xlsx workbook ({error}); an .npz or .ods file must be saved as .npy, .xlsx or CSV")
    })?;
    let (sheet, note) = match &options.sheet {
        Some(wanted) => (named_sheet(&mut workbook, wanted)?, None),
        None => first_sheet_of_numbers(&mut workbook)?,
    };
    let mut sample = Sample::of(sheet.0.iter().map(|row| record(row, 0)), options);
    let width = sample.records.iter().map(|record| record.cells.len()).max();
    for record in &mut sample.records {
        record.cells.resize(width.unwrap_or(0), Cell::EMPTY);
    }
    let mut opened = Opened::new(sheet, Head::Cells(sample));
    opened.notes.extend(note);
    Ok(opened)
}

fn named_sheet(workbook: &mut Workbook, wanted: &str) -> Result<Sheet, Fault> {
    let names = workbook.sheet_names();
    let by_name = names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase());
    let by_position = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    let name = by_name.or_else(by_position).ok_or_else(|| {
        let names = listed(names.iter().map(String::as_str));
        format!("no sheet is named {}; the sheets are {names}", quoted(wanted))
    })?;
    Sheet::read(workbook, name)
}

fn first_sheet_of_numbers(workbook: &mut Workbook) -> Result<(Sheet, Option<String>), Fault> {
    let names: Vec<String> = (workbook.sheets_metadata().iter())
        .filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible)
        .map(|sheet| sheet.name.clone())
        .collect();
    let mut best: Option<(usize, &str, Sheet)> = None;
    for name in &names {
        let sheet = Sheet::read(workbook, name)?;
        let numbers = sheet.numbers().take(FEW_NUMBERS).count();
        if best.as_ref().is_none_or(|(most, ..)| numbers > *most) {
            best = Some((numbers, name, sheet));
        }
        if numbers == FEW_NUMBERS {
            break;
        }
    }
    let (_, name, sheet) =
        best.ok_or("the workbook has no visible sheet; name one with --sheet")?;
    let note = format!("read the sheet {} of {}; --sheet picks another", quoted(name), names.len());
    Ok((sheet, (names.len() > 1).then_some(note)))
}

impl Sheet {
    fn read(workbook: &mut Workbook, name: &str) -> Result<Self, Fault> {
        let damaged = |error: XlsxError| format!("the sheet {} is damaged: {error}", quoted(name));
        let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
        let (mut rows, mut bytes): (Vec<Row>, u128) = (Vec::new(), 0);
        while let Some(found) = reader.next_cell().map_err(damaged)? {
            let (row, column) = found.get_position();
            let (line, cell) = (u64::from(row) + 1, to_cell(found.get_value()));
            if cell.is_empty() {
                continue;
            }
            if column >= MAX_SHEET_COLUMNS {
                return Err(format!("row {line} has a cell past Excel's last column").into());
            }
            bytes += (2 * size_of::<(u32, Cell<'_>)>() + cell.bytes().len()) as u128;
            check_memory("the sheet", bytes)?;
            match rows.last_mut() {
                Some((last, cells)) if *last == line => cells.push((column, cell)),
                _ => rows.push((line, vec![(column, cell)])),
            }
        }
        Ok(Self(rows))
    }

    fn numbers(&self) -> impl Iterator<Item = &Cell<'_>> {
        let notation = Notation::default();
        let cells = self.0.iter().flat_map(|(_, cells)| cells).map(|(_, cell)| cell);
        cells.filter(move |cell| notation.value(cell).is_numeric())
    }
}

fn to_cell(value: &DataRef<'_>) -> Cell<'static> {
    match value {
        DataRef::Float(number) => Cell::Number(*number),
        DataRef::Int(number) => Cell::Number(*number as f64),
        DataRef::SharedString(text) => Cell::owned(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            Cell::owned(text)
        }
        DataRef::Bool(truth) => Cell::owned(if *truth { "TRUE" } else { "FALSE" }),
        DataRef::DateTime(time) if time.is_duration() => Cell::Number(time.as_f64()),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let text = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
            Cell::owned(text.strip_suffix(" 00:00:00").unwrap_or(&text))
        }
        DataRef::Error(_) => Cell::owned("#N/A"),
        DataRef::Empty => Cell::EMPTY,
    }
}

/// The row with its empty cells, at least `width` of them in all.
fn record((line, filled): &Row, width: usize) -> Record {
    let used = filled.iter().map(|(column, _)| *column as usize + 1).max();
    let mut cells = vec![Cell::EMPTY; width.max(used.unwrap_or(0))];
    for (column, cell) in filled {
        cells[*column as usize] = cell.clone();
    }
    Record { line: *line, cells, quoted: 0 }
}

impl Format for Sheet {
    fn pieces<'a>(&'a self, plan: &'a Plan<'a>) -> Result<Pieces<'a>, Fault> {
        let width = plan.part.width;
        Ok(pieces_of_rows(plan, self.0.len(), rows_per_piece(width), move |rows| {
            Ok(Box::new(move |builder| {
                let mut records = self.0[rows].iter().map(|row| record(row, width));
                records.try_for_each(|record| builder.push_cells(record.line, &record.cells))
            }))
        }))
    }
}
