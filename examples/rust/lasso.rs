//! The lasso from Rust, behind a safe function.
//!
//!     rustc --edition 2021 lasso.rs $(pkg-config --libs penreg) && ./lasso
use std::ffi::CStr;
use std::os::raw::{c_char, c_int};

#[link(name = "penreg")]
extern "C" {
    fn penreg_last_error() -> *const c_char;
    fn penreg_lasso(
        x: *const f64,
        y: *const f64,
        rows: i64,
        cols: i64,
        lambda: f64,
        intercept: *mut f64,
        coefficients: *mut f64,
    ) -> c_int;
}

/// Returns the intercept and the coefficients, or the library's error message.
fn fit_lasso(columns: &[Vec<f64>], y: &[f64], lambda: f64) -> Result<(f64, Vec<f64>), String> {
    if columns.iter().any(|column| column.len() != y.len()) {
        return Err("every column must have the same length as y".into());
    }
    let x = columns.concat();
    let (rows, cols) = (y.len() as i64, columns.len() as i64);
    let (mut intercept, mut beta) = (0.0, vec![0.0; columns.len()]);
    // SAFETY: the lengths match rows and cols, and the library keeps none of the pointers.
    unsafe {
        let (x, y, out) = (x.as_ptr(), y.as_ptr(), beta.as_mut_ptr());
        match penreg_lasso(x, y, rows, cols, lambda, &mut intercept, out) {
            0 => Ok((intercept, beta)),
            _ => Err(CStr::from_ptr(penreg_last_error()).to_string_lossy().into()),
        }
    }
}

fn main() -> Result<(), String> {
    // On orthogonal columns of +-1, the lasso soft-thresholds least squares at lambda / n.
    let columns = [vec![1.0, 1.0, -1.0, -1.0], vec![1.0, -1.0, 1.0, -1.0]];
    let y = [8.5, 7.5, 2.5, 1.5]; // 5 + 3 x0 + 0.5 x1
    let (intercept, beta) = fit_lasso(&columns, &y, 4.0)?;
    println!("intercept {intercept:.3}, coefficients {beta:.3?}");
    if let Err(message) = fit_lasso(&columns, &y, -1.0) {
        println!("refused: {message}");
    }
    Ok(())
}
