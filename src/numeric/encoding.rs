//! Categorical columns, and their expansion into numbers.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::runtime::{Columns, Result, Table, check, ensure, invalid, memory, progress};

/// The most levels that may each get a column, or a probability. More are nearly always an identifier.
pub(crate) const MAX_LEVELS: usize = 10_000;

/// Marks a column of a table as categorical. That column holds positions in `levels`: 0, 1, ….
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Categorical {
    /// The column's position in the table.
    pub column: usize,
    /// The names of its levels, in order.
    pub levels: Vec<String>,
}

/// How a categorical column becomes numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    /// A column of 0 and 1 for every level, named `column_level`.
    #[default]
    OneHot,
    /// One column of 1, 2, ….
    Ordinal,
}

/// Refuses a categorical column that holds anything but the positions of its `count` levels.
pub(crate) fn check_codes(name: impl Display, column: &[f64], count: usize) -> Result<()> {
    match column.iter().find(|&&code| code as usize as f64 != code || code as usize >= count) {
        Some(code) => Err(invalid!("{name} holds {code}, which is not the position of one of its {count} levels")),
        None => Ok(()),
    }
}

/// The columns of a training table, which every later table must have too.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Encoder {
    variables: Vec<Variable>,
    encoding: Encoding,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Variable {
    name: String,
    levels: Option<Vec<String>>,
}

impl Encoder {
    /// Takes the names from the table; without any they are `x0`, `x1`, ….
    pub(crate) fn new(x: Table, categorical: &[Categorical], encoding: Encoding) -> Result<Self> {
        check::has_columns("x", x)?;
        let name = |column: usize| x.names.map_or_else(|| format!("x{column}"), |names| names[column].clone());
        let mut variables: Vec<_> =
            (0..x.columns()).map(|column| Variable { name: name(column), levels: None }).collect();
        for Categorical { column, levels } in categorical {
            ensure!(*column < x.columns(), "column {column} is marked categorical, but x has only {}", x.columns());
            ensure!(
                encoding == Encoding::Ordinal || levels.len() <= MAX_LEVELS,
                "{} has {} levels, but at most {MAX_LEVELS} can each get a column: drop it if it is an identifier",
                x.describe("x", *column),
                levels.len()
            );
            variables[*column].levels = Some(levels.clone());
        }
        Ok(Self { variables, encoding })
    }

    /// For each column before encoding, the positions of the columns that it becomes.
    pub(crate) fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.variables.iter().scan(0, |end, variable| {
            let start = *end;
            *end += self.indicated(variable).map_or(1, <[String]>::len);
            Some(start..*end)
        })
    }

    /// The names of the columns before encoding.
    pub(crate) fn variables(&self) -> Vec<String> {
        self.variables.iter().map(|variable| variable.name.clone()).collect()
    }

    /// The names of the encoded columns.
    pub(crate) fn names(&self) -> Vec<String> {
        let names_of = |variable: &Variable| match self.indicated(variable) {
            Some(levels) => levels.iter().map(|level| format!("{}_{level}", variable.name)).collect(),
            None => vec![variable.name.clone()],
        };
        self.variables.iter().flat_map(names_of).collect()
    }

    /// The encoded columns of a table, which is checked. Contiguous numeric columns are borrowed.
    pub(crate) fn encode<'a>(&self, x: Table<'a>) -> Result<Vec<Cow<'a, [f64]>>> {
        let (expected, found) = (self.variables.len(), x.columns());
        ensure!(found == expected, "the model was fitted on {expected} columns, but x has {found}");
        check::finite_table("x", x)?;
        let width = self.spans().last().map_or(0, |span| span.end);
        if width > expected {
            // Each column alone might be granted, so ask once for the whole.
            memory::with_capacity::<f64>(memory::elements::<f64>(&[x.rows(), width])?)?;
        }
        let mut encoded = Vec::with_capacity(width);
        for (position, (variable, column)) in self.variables.iter().zip(Columns::of(x)?.into_vec()).enumerate() {
            let Some(levels) = &variable.levels else {
                encoded.push(column);
                continue;
            };
            check_codes(x.describe("x", position), &column, levels.len())?;
            if self.encoding == Encoding::Ordinal {
                encoded.push(memory::collect(column.iter().map(|code| code + 1.0))?.into());
                continue;
            }
            for level in 0..levels.len() {
                progress::checkpoint()?;
                encoded.push(memory::collect(column.iter().map(|&code| f64::from(code == level as f64)))?.into());
            }
        }
        Ok(encoded)
    }

    /// The levels of a variable, if each gets a column.
    fn indicated<'a>(&self, variable: &'a Variable) -> Option<&'a [String]> {
        variable.levels.as_deref().filter(|_| self.encoding == Encoding::OneHot)
    }
}
