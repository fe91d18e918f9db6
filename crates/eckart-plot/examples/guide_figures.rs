//! Writes every figure of the guide as SVG: `cargo run --release --example guide_figures -- FOLDER`.

use std::path::PathBuf;

use eckart_plot::figures;

fn main() -> eckart_plot::Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).unwrap_or("figures".into()));
    for name in figures::names() {
        println!("{}", figures::save_svg(name, &folder)?.display());
    }
    Ok(())
}
