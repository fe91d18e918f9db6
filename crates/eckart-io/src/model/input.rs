//! How the columns of a file become the features of a model.

use serde::{Deserialize, Serialize};

/// One column of a file, and the features made from it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// The column's name.
    pub column: String,
    /// How it is coded.
    #[serde(flatten)]
    pub coding: Coding,
}

/// How one column becomes features.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "coding", rename_all = "snake_case")]
pub enum Coding {
    /// A number and its powers.
    Number {
        /// The highest power.
        degree: u16,
        /// What took the place of missing cells in the fit, if anything did.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mean: Option<f64>,
    },
    /// A feature for each level, 1 in the rows of that level and 0 in the others.
    Category {
        /// The level that has no feature, against which the others are measured.
        baseline: Option<String>,
        /// The other levels.
        levels: Vec<String>,
    },
}

impl Input {
    /// A column that is one feature as it stands.
    pub fn plain(column: impl Into<String>) -> Self {
        let coding = Coding::Number { degree: 1, mean: None };
        let column = column.into();
        Self { column, coding }
    }

    /// How many features the column makes.
    pub fn features(&self) -> usize {
        match &self.coding {
            Coding::Number { degree, .. } => usize::from(*degree),
            Coding::Category { levels, .. } => levels.len(),
        }
    }

    /// Their names: `x`, `x^2`… or `colour=red`…
    pub fn feature_names(&self) -> Vec<String> {
        let column = &self.column;
        let power = |power| match power {
            1 => column.clone(),
            _ => format!("{column}^{power}"),
        };
        match &self.coding {
            Coding::Number { degree, .. } => (1..=*degree).map(power).collect(),
            Coding::Category { levels, .. } => {
                levels.iter().map(|level| format!("{column}={level}")).collect()
            }
        }
    }
}
