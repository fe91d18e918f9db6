//! Times one Rust library on one job, for `python3 -m bench --suite sweep-rust`.
//!
//! Usage: `eckart-bench FOLDER JOB K LIBRARY`. Each line on standard input asks for a timing, and
//! is answered by a line of JSON: `[seconds a call, answer]`.

use std::error::Error;
use std::fs::File;
use std::io::{BufReader, stdin};
use std::path::Path;
use std::time::{Duration, Instant};

use npyz::NpyFile;

// The libraries share no trait for their scalars, so one source is compiled for each type.
#[path = "."]
mod single {
    type T = f32;
    pub mod contenders;
}

#[path = "."]
#[allow(clippy::duplicate_mod)]
mod double {
    type T = f64;
    pub mod contenders;
}

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Singular values and components; coefficients and intercept; or a map's last row of output.
type Answer = (Vec<f64>, Vec<Vec<f64>>);

struct Input<T> {
    x: Vec<T>,
    y: Vec<T>,
    rows: usize,
    columns: usize,
    column_major: bool,
    k: usize,
}

fn open(folder: &str, name: &str) -> Result<NpyFile<BufReader<File>>> {
    Ok(NpyFile::new(BufReader::new(File::open(Path::new(folder).join(name))?))?)
}

fn load<T: npyz::Deserialize>(folder: &str, k: usize) -> Result<Input<T>> {
    let x = open(folder, "x.npy")?;
    Ok(Input {
        rows: x.shape()[0] as usize,
        columns: x.shape()[1] as usize,
        column_major: x.order() == npyz::Order::Fortran,
        x: x.into_vec()?,
        y: open(folder, "y.npy")?.into_vec()?,
        k,
    })
}

/// Shorter calls are repeated, or they would time the waking of this process.
const LEAST_TIME: Duration = Duration::from_millis(2);

fn serve(call: impl Fn() -> Result<Answer>) -> Result<()> {
    let (sender, requests) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        stdin().lines().for_each(|line| drop(sender.send(line)));
        // The harness has gone, perhaps tired of waiting: do not finish the call.
        std::process::exit(0)
    });
    for _ in requests {
        let (start, mut calls, mut answer) = (Instant::now(), 1.0, call()?);
        while start.elapsed() < LEAST_TIME {
            (calls, answer) = (calls + 1.0, call()?);
        }
        println!("{}", serde_json::json!([start.elapsed().as_secs_f64() / calls, answer]));
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, job, k, library] = arguments.as_slice() else {
        return Err("usage: eckart-bench FOLDER JOB K LIBRARY".into());
    };
    if open(folder, "x.npy")?.dtype().num_bytes() == Some(size_of::<f32>()) {
        serve(single::contenders::set_up(&load(folder, k.parse()?)?, job, library)?)
    } else {
        serve(double::contenders::set_up(&load(folder, k.parse()?)?, job, library)?)
    }
}
