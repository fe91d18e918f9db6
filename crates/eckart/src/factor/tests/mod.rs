//! LAPACK's test ratios for every factorization on every route.

mod hard_inputs;
mod matrices;
mod ratios;
mod routes;
