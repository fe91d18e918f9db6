//! A pass over all the rows of a table.

use super::batch::{Builder, Filled, Plan};
use super::column::Tally;
use super::formats::{Piece, Pieces};
use super::parallel::for_each_in_order;
use super::part::stray_word;
use super::{Batch, Kind, Selection, Table, Words, quoted};
use crate::{Error, Result};

impl Table {
    /// Reads every row. `work` runs on all cores, on batches in any order; `consume` runs on the
    /// calling thread, on its results in order, and is told the share read so far if that is known.
    ///
    /// The batches do not depend on the number of threads.
    pub fn read<T: Send, E: From<Error> + Send>(
        &mut self,
        selection: &Selection,
        work: impl Fn(Batch<'_>) -> Result<T, E> + Sync,
        consume: impl FnMut(T, Option<f64>) -> Result<(), E>,
    ) -> Result<(), E> {
        let tallies = self.pass(selection, work, consume)?;
        for (tally, &index) in tallies.iter().zip(&selection.watched) {
            let column = &self.columns()[index];
            if let Some((part, line, word)) = &tally.first_word
                && tally.numbers > tally.words
                && !column.words.as_ref().is_some_and(|words| words.varied)
            {
                let problem = stray_word(&quoted(word), &column.name, *line);
                let part = &self.parts[*part];
                let message = part.about_cell(*line, &column.name, problem);
                return Err(Error::invalid(&part.path, message).into());
            }
        }
        Ok(())
    }

    /// Reads on, for the kind of any column whose first rows are all missing.
    pub(super) fn decide_empty_columns(&mut self) -> Result<()> {
        let is_open = |&column: &usize| {
            let parts = self.parts.iter().enumerate();
            let mut parts = parts.map(|(index, part)| (part, self.column_in(index, column)));
            self.columns()[column].kind == Kind::Empty
                && parts.any(|(part, column)| part.is_undecided(column))
        };
        let selection = Selection {
            watched: (0..self.columns().len()).filter(is_open).collect(),
            ..Selection::default()
        };
        if selection.watched.is_empty() {
            return Ok(());
        }
        self.keep()?;
        let tallies = self.pass(&selection, |_| Ok::<_, Error>(()), |(), _| Ok(()))?;
        for (tally, &index) in tallies.into_iter().zip(&selection.watched) {
            let column = &mut self.parts[0].columns[index];
            match tally.first_word {
                Some((_, _, example)) if tally.words > tally.numbers => {
                    column.kind = Kind::Text;
                    column.words = Some(Box::new(Words {
                        example,
                        distinct: 1,
                        unique: false,
                        varied: false,
                    }));
                }
                _ if tally.numbers > 0 => column.kind = Kind::Number,
                _ => {}
            }
        }
        Ok(())
    }

    fn pass<T: Send, E: From<Error> + Send>(
        &mut self,
        selection: &Selection,
        work: impl Fn(Batch<'_>) -> Result<T, E> + Sync,
        mut consume: impl FnMut(T, Option<f64>) -> Result<(), E>,
    ) -> Result<Vec<Tally>, E> {
        let plans: Vec<Plan<'_>> = (0..self.parts.len()).map(|i| self.plan(i, selection)).collect();
        let pieces = plans.iter().flat_map(|plan| {
            let pieces = plan.part.format.pieces(plan);
            let pieces: Pieces<'_> = pieces.unwrap_or_else(|f| Box::new([Err(f)].into_iter()));
            pieces.map(move |piece| (plan, piece))
        });
        let mut tallies = vec![Tally::default(); selection.watched.len()];
        let mut notes = Vec::new();
        for_each_in_order(
            pieces,
            |(plan, piece)| {
                let filled = piece.and_then(|piece| fill(plan, piece));
                let (filled, share) = filled.map_err(|fault| fault.in_file(&plan.part.path))?;
                let share = share.map(|s| (plan.part_index as f64 + s) / plans.len() as f64);
                let note = filled.totals_line.map(|line| totals_note(plan, line));
                Ok((work(filled.batch)?, share, filled.tallies, note))
            },
            |outcome: Result<_, E>| {
                let (result, share, more, note) = outcome?;
                tallies.iter_mut().zip(more).for_each(|(a, b)| a.add(b));
                notes.extend(note);
                consume(result, share)
            },
        )?;
        notes.retain(|note| !self.notes.contains(note));
        self.notes.extend(notes);
        Ok(tallies)
    }

    /// The index among the columns of one part of a column of the table.
    fn column_in(&self, part: usize, column: usize) -> usize {
        part.checked_sub(1).map_or(column, |later| self.orders[later][column])
    }

    fn plan(&self, index: usize, selection: &Selection) -> Plan<'_> {
        let part = &self.parts[index];
        let position = |&column: &usize| part.positions[self.column_in(index, column)];
        let positions = |columns: &[usize]| columns.iter().map(position).collect();
        let columns = Selection {
            numbers: positions(&selection.numbers),
            texts: positions(&selection.texts),
            watched: positions(&selection.watched),
            expanded_width: selection.expanded_width,
        };
        Plan::new(part, index, columns)
    }
}

fn fill<'a>(
    plan: &'a Plan<'a>,
    piece: Piece<'a>,
) -> Result<(Filled<'a>, Option<f64>), super::fault::Fault> {
    let mut builder = Builder::new(plan);
    (piece.fill)(&mut builder)?;
    Ok((builder.finish(piece.ends_file)?, piece.share))
}

fn totals_note(plan: &Plan<'_>, line: u64) -> String {
    let (path, unit) = (plan.part.path.display(), plan.part.format.unit());
    format!("{unit} {line} of {path} is a row of totals, and was left out")
}
