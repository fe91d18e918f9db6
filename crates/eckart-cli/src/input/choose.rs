//! Which columns of a table play which part.

use std::collections::HashSet;

use eckart_io::model::{Coding, Input};
use eckart_io::table::{Kind, Table, listed, quoted};

use super::args::{ColumnArgs, Opened};
use super::design::{Design, Feature};
use super::survey::FEW_LEVELS;
use crate::Result;
use crate::failure::Failure;

/// What a command wants of a table, beyond its numeric columns.
#[derive(Debug, Default)]
pub(crate) struct Wishes<'a> {
    pub(crate) target: Option<&'a str>,
    pub(crate) weights: Option<&'a str>,
    /// `None` for a command that sets text aside.
    pub(crate) regression: Option<Expansion<'a>>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Expansion<'a> {
    pub(crate) degree: u16,
    pub(crate) intercept: bool,
    pub(crate) categories: &'a [String],
}

/// The columns that the values of an option name, each once, in their order.
fn find_columns(table: &Table, lists: &[String]) -> Result<Vec<usize>> {
    if lists.is_empty() {
        return Ok(Vec::new());
    }
    let (names, count) = (table.names(), table.columns().len());
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
        (1 <= first && first <= last && last <= count).then(|| first - 1..last)
    };
    let mut columns = Vec::new();
    for list in lists {
        // A name may itself have a comma.
        let whole = names.get(list).map(|_| vec![list.as_str()]);
        for name in whole.unwrap_or_else(|| list.split(',').map(str::trim).collect()) {
            match (names.get(name), range(name)) {
                (Some(column), _) => columns.push(column),
                (None, Some(range)) => columns.extend(range),
                (None, None) => columns.push(table.find(name)?),
            }
        }
    }
    let mut seen = vec![false; count];
    columns.retain(|&column| !std::mem::replace(&mut seen[column], true));
    Ok(columns)
}

/// Chooses the columns. The levels of categories are left for a survey to find.
pub(super) fn choose(opened: &Opened, args: &ColumnArgs, wishes: &Wishes<'_>) -> Result<Design> {
    let table = &opened.table;
    let numeric = |name: Option<&str>, role| name.map(|name| find_numeric(table, name, role));
    let mut design = Design::new(opened);
    design.target = numeric(wishes.target, "the target").transpose()?;
    design.weights = numeric(wishes.weights, "the weights").transpose()?;

    let listed_columns = find_columns(table, &args.columns)?;
    let insisted = !listed_columns.is_empty();
    let categories = find_columns(table, wishes.regression.map_or(&[], |r| r.categories))?;
    let mut available = vec![true; table.columns().len()];
    let chosen = opened.labels.filter(|_| opened.labels_chosen);
    let marked = table.labels().filter(|_| table.marks_labels());
    let labels = chosen.into_iter().chain(marked).filter(|c| !listed_columns.contains(c));
    let taken = labels.chain(design.target).chain(design.weights);
    for column in taken.chain(find_columns(table, &args.exclude)?) {
        available[column] = false;
    }
    let mut candidates = if insisted { listed_columns } else { (0..available.len()).collect() };
    let unlisted: Vec<usize> =
        categories.iter().copied().filter(|c| !candidates.contains(c)).collect();
    candidates.extend(unlisted);

    for index in candidates.into_iter().filter(|&index| available[index]) {
        let column = &table.columns()[index];
        let is_category = categories.contains(&index);
        let few_words = column.words.as_ref().is_some_and(|w| w.distinct <= FEW_LEVELS);
        let coding = match (column.kind, wishes.regression) {
            (Kind::Number, expansion) if !is_category => Coding::Number {
                degree: expansion.map_or(1, |expansion| expansion.degree),
                mean: None,
            },
            (Kind::Number | Kind::Text, Some(_)) if is_category || insisted || few_words => {
                Coding::Category { baseline: None, levels: Vec::new() }
            }
            _ if insisted => return Err(not_numeric(table, index, "used")),
            _ => {
                design.ignored.push(index);
                continue;
            }
        };
        let input = Input { column: column.name.clone(), coding };
        design.features.push(Feature { column: index, input, insisted, declared: is_category });
    }
    Ok(design)
}

/// Finds the columns that a saved model takes: by name or, where names are lacking, by position.
pub(super) fn match_inputs(
    opened: &Opened,
    inputs: Option<Vec<Input>>,
    features: usize,
    args: &ColumnArgs,
) -> Result<(Design, Option<String>)> {
    let table = &opened.table;
    let is_number = |input: &Input| input.column.parse::<f64>().is_ok();
    let has_numbers_as_names = inputs.as_ref().is_some_and(|inputs| inputs.iter().all(is_number));
    if has_numbers_as_names && !table.is_named() && opened.options.header.is_none() {
        return Err(Failure::input(format!(
            "the model's column names are numbers, so the first row of {} could be names or data; \
             pass --header or --no-header",
            table.path().display()
        )));
    }
    let is_category = |input: &Input| matches!(input.coding, Coding::Category { .. });
    let expansion = Expansion { degree: 1, intercept: true, categories: &[] };
    let wishes = Wishes {
        regression: inputs.iter().flatten().any(is_category).then_some(expansion),
        ..Wishes::default()
    };
    let offered = choose(opened, args, &wishes)?.features;
    let wanted = inputs.as_ref().map_or(features, Vec::len);
    let is_chosen = !args.columns.is_empty();
    let in_order = offered.len() == wanted && (!table.is_named() || is_chosen);

    let strays = |columns: &[usize]| {
        let chosen: HashSet<usize> = offered.iter().map(|feature| feature.column).collect();
        is_chosen && !columns.iter().all(|column| chosen.contains(column))
    };

    let mut design = Design::new(opened);
    let (columns, inputs, note) = match inputs {
        Some(inputs) => match find_inputs(table, &inputs) {
            Ok(columns) if !(in_order && strays(&columns)) => (columns, inputs, None),
            Err(failure) if !in_order => return Err(failure),
            _ => (offered.iter().map(|f| f.column).collect(), inputs, Some(())),
        },
        None if offered.len() == wanted => {
            let (columns, inputs) = offered.into_iter().map(|f| (f.column, f.input)).unzip();
            (columns, inputs, table.is_named().then_some(()))
        }
        None => {
            return Err(Failure::input(format!(
                "the model has no column names and takes {wanted} columns, but {} has {} of \
                 numbers; choose them with --columns or --exclude",
                table.path().display(),
                offered.len()
            )));
        }
    };
    for (column, input) in columns.into_iter().zip(inputs) {
        design.features.push(Feature { column, input, insisted: true, declared: true });
    }
    let note = note.map(|()| "columns were matched to the model's by position, not by name".into());
    Ok((design, note))
}

fn find_inputs(table: &Table, inputs: &[Input]) -> Result<Vec<usize>> {
    let names = table.names();
    let found: Vec<_> = inputs.iter().map(|input| names.get(&input.column)).collect();
    let absent = || inputs.iter().zip(&found).filter(|pair| pair.1.is_none());
    let Some((first, _)) = absent().next() else {
        return Ok(found.into_iter().flatten().collect());
    };
    let is_free = |name: &&str| !found.contains(&names.get(name));
    let hint = (names.suggest(&first.column).filter(is_free)).map_or(String::new(), |similar| {
        format!("; is {} spelled {} there?", quoted(&first.column), quoted(similar))
    });
    Err(Failure::input(format!(
        "{} lacks columns that the model needs: {}{hint}",
        table.path().display(),
        listed(absent().map(|(input, _)| input.column.as_str()))
    )))
}

fn find_numeric(table: &Table, name: &str, role: &str) -> Result<usize> {
    let index = table.find(name)?;
    match table.columns()[index].kind {
        Kind::Number => Ok(index),
        Kind::Text | Kind::Empty => Err(not_numeric(table, index, role)),
    }
}

fn not_numeric(table: &Table, index: usize, role: &str) -> Failure {
    let column = &table.columns()[index];
    let content = match &column.words {
        Some(words) => format!("holds text, such as {}", quoted(&words.example)),
        None => "has no values".to_owned(),
    };
    let (path, name) = (table.path().display(), quoted(&column.name));
    Failure::input(format!("{path}: column {name} cannot be {role}: it {content}"))
}
