//! A trace as text: one numbered section for each idea.

use std::fmt::{self, Display, Formatter};

use super::{Spectrum, Trace};
use crate::notation::{equation, exact_number, exact_vector, matrix, number, table, vector};
use crate::{Error, Matrix};

/// A basis with more vectors than this is described, not listed.
const MAX_LISTED: usize = 3;

/// A [`Trace`] with names for its columns. Its [`Display`] is the step-by-step text.
#[derive(Debug, Clone)]
pub struct Report<'a> {
    trace: &'a Trace,
    features: Vec<String>,
    target: &'a str,
}

impl Trace {
    /// The steps as text. Features beyond the given names are called x1, x2 and so on.
    pub fn report<'a>(&'a self, feature_names: &[String], target_name: &'a str) -> Report<'a> {
        let name = |j| feature_names.get(j).cloned().unwrap_or_else(|| format!("x{}", j + 1));
        Report {
            trace: self,
            features: (0..self.x.cols()).map(name).collect(),
            target: target_name,
        }
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.data(f)?;
        self.subspaces(f)?;
        self.normal_equations(f)?;
        self.projection(f)?;
        self.gram_schmidt(f)?;
        match &self.trace.spectrum {
            Ok(spectrum) => {
                eigenpairs(f, &self.trace.gram, spectrum)?;
                power_iteration(f, spectrum)?;
                singular_values(f, self.trace.subspaces.rank, spectrum)?;
                rank_one(f, spectrum)?;
                principal_components(f, spectrum)?;
                conditioning(f, spectrum)
            }
            Err(error) => {
                heading(f, "6. Eigenpairs of XᵀX, and with them the SVD and PCA")?;
                self.dead_end(f, error)
            }
        }
    }
}

impl Report<'_> {
    fn data(&self, f: &mut Formatter) -> fmt::Result {
        let trace = self.trace;
        writeln!(f, "1. The data, centred")?;
        let given = trace.features.augmented(&trace.targets);
        let mut rows = vec![[&self.features[..], &[self.target.to_owned()]].concat()];
        rows.extend((0..given.rows()).map(|i| given.row(i).iter().map(|&x| number(x)).collect()));
        say(f, &table(&rows))?;
        show(f, "feature means", exact_vector(&trace.feature_means))?;
        show(f, "target mean", exact_number(trace.target_mean))?;
        say(f, "Subtracting the means takes the intercept out of the problem.")?;
        show(f, "X", matrix(&trace.x))?;
        show(f, "y", vector(&trace.y))
    }

    fn subspaces(&self, f: &mut Formatter) -> fmt::Result {
        let (spaces, m, n) = (&self.trace.subspaces, self.trace.x.rows(), self.trace.x.cols());
        heading(f, "2. The four subspaces of X")?;
        show(f, "rank, the dimension of the column space and of the row space", spaces.rank)?;
        show(
            f,
            "dimension of the null space",
            format!("{n} - {} = {}", spaces.rank, n - spaces.rank),
        )?;
        each_column(f, "null vector z", &spaces.null_space)?;
        show(
            f,
            "dimension of the left null space",
            format!("{m} - {} = {}", spaces.rank, m - spaces.rank),
        )?;
        say(f, "Centred columns sum to zero, so the vector of ones is in the left null space.")?;
        match spaces.residual_space.cols() {
            0 => say(f, "Nothing else is, which leaves no room for a residual: the fit is exact."),
            1..=MAX_LISTED => {
                say(f, "The residual must lie in the rest of that space, which is spanned by")?;
                each_column(f, "g", &spaces.residual_space)
            }
            count => say(f, &format!("The residual must lie in its other {count} dimensions.")),
        }
    }

    fn normal_equations(&self, f: &mut Formatter) -> fmt::Result {
        heading(f, "3. The normal equations XᵀX w = Xᵀy")?;
        show(f, "XᵀX", matrix(&self.trace.gram))?;
        show(f, "Xᵀy", vector(&self.trace.moments))?;
        match &self.trace.normal {
            Ok(route) => {
                show(f, "det XᵀX", number(route.determinant))?;
                show(f, "det XᵀX · (XᵀX)⁻¹", matrix(&(&route.inverse * route.determinant)))?;
                show(f, "w", exact_vector(&route.coefficients))
            }
            Err(error) => self.dead_end(f, error),
        }
    }

    fn projection(&self, f: &mut Formatter) -> fmt::Result {
        let (fit, x) = (&self.trace.fit, &self.trace.x);
        heading(f, "4. The fit is the projection of y onto the column space")?;
        if self.trace.subspaces.rank < x.cols() {
            say(f, "Adding a null vector to w changes no prediction. This is the shortest w.")?;
        }
        show(f, "w", exact_vector(&fit.coefficients))?;
        show(f, "p = X w", exact_vector(&fit.projection))?;
        show(f, "e = y - p", exact_vector(&fit.residual))?;
        show(f, "Xᵀe, zero but for rounding", vector(&x.transposed().apply(&fit.residual)))?;
        for (name, value) in ["‖y‖² = ‖p‖² + ‖e‖²", "‖p‖²", "‖e‖²"].iter().zip(fit.squared_lengths)
        {
            show(f, name, exact_number(value))?;
        }
        let undefined = || "undefined, for the target is constant".to_owned();
        show(f, "R² = 1 - ‖e‖²/‖y‖²", fit.r_squared.map_or_else(undefined, number))?;
        show(f, "intercept = target mean - w · feature means", exact_number(fit.intercept))?;
        let term = |(&w, name): (&f64, &String)| {
            format!(" {} {} {name}", if w < 0.0 { '-' } else { '+' }, number(w.abs()))
        };
        let terms: String = fit.coefficients.iter().zip(&self.features).map(term).collect();
        show(f, &format!("predicted {}", self.target), number(fit.intercept) + &terms)
    }

    fn gram_schmidt(&self, f: &mut Formatter) -> fmt::Result {
        heading(f, "5. The same coefficients by Gram-Schmidt: X = Q R")?;
        let route = match &self.trace.qr {
            Ok(route) => route,
            Err(error) => return self.dead_end(f, error),
        };
        for (j, remainder) in route.remainders.columns().enumerate() {
            let k = j + 1;
            let name = match j {
                0 => "column 1".to_owned(),
                _ => format!("column {k} without its parts along the earlier q"),
            };
            show(f, &name, exact_vector(&remainder))?;
            show(f, "its length", number(route.r[(j, j)]))?;
            show(f, &format!("q{k}"), exact_vector(&route.q.column(j)))?;
        }
        show(f, "Q", matrix(&route.q))?;
        show(f, "R", matrix(&route.r))?;
        let squares = (0..route.r.rows()).map(|j| route.r[(j, j)].powi(2));
        show(f, "product of the squared lengths = det XᵀX", number(squares.product()))?;
        show(f, "Qᵀy", vector(&route.coordinates))?;
        show(f, "w, by back substitution in R w = Qᵀy", exact_vector(&route.coefficients))
    }

    fn dead_end(&self, f: &mut Formatter, error: &Error) -> fmt::Result {
        let cause = match *error {
            Error::DependentColumn { column } => {
                format!(
                    "{} adds nothing to the intercept and the features before it",
                    self.features[column]
                )
            }
            Error::Singular { .. } => "XᵀX is singular to working precision".to_owned(),
            _ => error.to_string(),
        };
        say(f, &format!("This route ends here: {cause}."))
    }
}

fn eigenpairs(f: &mut Formatter, gram: &Matrix, spectrum: &Spectrum) -> fmt::Result {
    let eigen = &spectrum.eigen;
    heading(f, "6. Eigenpairs of XᵀX")?;
    if let [a, b, _, d] = *gram.as_slice() {
        let (sum, product) = (number(gram.trace()), number(a * d - b * b));
        say(f, &format!("The characteristic equation is λ² - {sum} λ + {product} = 0."))?;
    }
    show(f, "λ", vector(&eigen.values))?;
    show(f, "their sum = trace XᵀX", number(gram.trace()))?;
    each_column(f, "eigenvector v", &eigen.vectors)?;
    show(f, "V Λ Vᵀ", matrix(&eigen.to_matrix()))
}

fn power_iteration(f: &mut Formatter, spectrum: &Spectrum) -> fmt::Result {
    heading(f, "7. Power iteration: multiply by XᵀX again and again")?;
    let values = &spectrum.eigen.values;
    if values.len() == 1 {
        return say(f, "With one feature there is one direction, and nothing to search for.");
    }
    if let Some(steps) = &spectrum.integer_power {
        let mut rows = vec![cells(["step", "in whole numbers", "common factor cancelled"])];
        let whole = |x: &[i64]| {
            format!("({})", x.iter().map(i64::to_string).collect::<Vec<_>>().join(", "))
        };
        for (k, step) in steps.iter().enumerate() {
            rows.push(vec![k.to_string(), whole(&step.product), whole(&step.reduced)]);
        }
        say(f, &table(&rows))?;
    }
    let mut rows =
        vec![cells(["step", "normalised", "Rayleigh quotient", "ratio", "distance", "shrinks by"])];
    let optional = |x: Option<f64>| x.map_or("-".to_owned(), number);
    for (k, step) in spectrum.power.iter().enumerate() {
        let normalised = vector(&step.vector).replace('\n', "");
        let mut row = vec![k.to_string(), normalised, exact_number(step.rayleigh)];
        row.extend([step.ratio, step.distance, step.shrink].map(optional));
        rows.push(row);
    }
    say(f, &table(&rows))?;
    say(f, "The ratio is the first entry over the second; the distance is from that ratio in v1.")?;
    if values[1] > 0.0 {
        show(f, "predicted shrink factor λ1/λ2", number(values[0] / values[1]))?;
    }
    Ok(())
}

fn singular_values(f: &mut Formatter, rank: usize, spectrum: &Spectrum) -> fmt::Result {
    heading(f, "8. The SVD X = U Σ Vᵀ, with σ = √λ and u = X v / σ")?;
    let kept = spectrum.svd.s.len();
    if kept < rank {
        say(
            f,
            &format!(
                "Only {kept} of the {rank} singular values survived the squaring in XᵀX. This w is\n\
             therefore not the least-squares solution, and steps 6 to 10 treat the lost ones as zero."
            ),
        )?;
    }
    show(f, "σ", vector(&spectrum.svd.s))?;
    each_column(f, "u", &spectrum.svd.u)?;
    show(f, "Uᵀy", vector(&spectrum.coordinates))?;
    show(f, "Σ⁻¹Uᵀy", vector(&spectrum.scaled_coordinates))?;
    show(f, "w = V Σ⁻¹Uᵀy", exact_vector(&spectrum.coefficients))
}

fn rank_one(f: &mut Formatter, spectrum: &Spectrum) -> fmt::Result {
    heading(f, "9. The closest matrix of rank one")?;
    show(f, "σ1 u1 v1ᵀ", matrix(&spectrum.rank_one))?;
    show(f, "remainder", matrix(&spectrum.remainder))?;
    show(f, "its Frobenius norm = √(σ2² + …)", number(spectrum.remainder.length()))?;
    show(f, "its spectral norm = σ2", number(spectrum.svd.s.get(1).copied().unwrap_or(0.0)))?;
    say(f, "By the Eckart-Young theorem, no matrix of rank one leaves less.")
}

fn principal_components(f: &mut Formatter, spectrum: &Spectrum) -> fmt::Result {
    let pca = &spectrum.pca;
    heading(f, "10. PCA: the directions are the v, and the variances are σ²/(m - 1)")?;
    show(f, "covariance XᵀX/(m - 1)", matrix(&spectrum.covariance))?;
    show(f, "total variance", exact_number(spectrum.covariance.trace()))?;
    show(f, "variances", exact_vector(&pca.variances))?;
    show(f, "shares", exact_vector(&pca.ratios))?;
    each_column(f, "scores on component ", &pca.scores)?;
    show(f, "points moved onto the first axis", matrix(&spectrum.projected_points))?;
    let moved = spectrum.remainder.length().powi(2);
    show(f, "sum of their squared moves = (m - 1) × the variance left out", number(moved))
}

fn conditioning(f: &mut Formatter, spectrum: &Spectrum) -> fmt::Result {
    heading(f, "11. Conditioning")?;
    let Some(condition) = spectrum.condition else {
        return say(
            f,
            "A singular value is zero, or too small to find through XᵀX: κ(X) is above 1e6.",
        );
    };
    show(f, "κ(X) = σ1/σn", number(condition))?;
    show(f, "κ(XᵀX) = κ(X)²", number(condition * condition))?;
    let digits = condition.log10();
    say(
        f,
        &format!(
            "Of about 16 digits, QR puts {digits:.1} at risk and the normal equations {:.1}.",
            2.0 * digits
        ),
    )
}

fn heading(f: &mut Formatter, title: &str) -> fmt::Result {
    writeln!(f, "\n{title}")
}

fn say(f: &mut Formatter, text: &str) -> fmt::Result {
    text.lines().try_for_each(|line| writeln!(f, "  {line}"))
}

fn show(f: &mut Formatter, name: &str, value: impl Display) -> fmt::Result {
    writeln!(f, "{}", equation(name, &value.to_string()))
}

fn each_column(f: &mut Formatter, name: &str, a: &Matrix) -> fmt::Result {
    let mut columns = a.columns().enumerate();
    columns.try_for_each(|(j, column)| show(f, &format!("{name}{}", j + 1), exact_vector(&column)))
}

fn cells<const N: usize>(texts: [&str; N]) -> Vec<String> {
    texts.map(String::from).to_vec()
}
