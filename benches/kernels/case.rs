//! How a case is written and timed.

use std::hint::black_box;

use divan::Bencher;
use nns_rs::Result;

/// Makes a bench of each `name(inputs) [small, usual] = call;`, at those rows and at ten times the usual.
///
/// - An input is made before the clock starts, by a method of `Data`: `y` is short for `y = y()`.
/// - `[usual]` takes 80 rows as small, and `[]` is for a call whose work has no size.
/// - Each `=> method(arguments)` after the call times that method of its result, as `name_method`.
macro_rules! cases {
    ($($name:ident $inputs:tt $rows:tt = $call:expr $(=> $method:ident $arguments:tt)*;)*) => {$(
        bench!(stringify!($name), $inputs, $rows, |bencher| time(bencher, &|| $call.map(keep)));
        $(bench!(concat!(stringify!($name), "_", stringify!($method)), $inputs, $rows, |bencher| {
            let result = $call.expect("the case is refused");
            time(bencher, &|| result.$method $arguments.map(keep))
        });)*
    )*};
}

macro_rules! bench {
    ($name:expr, ($($input:ident $(= $recipe:ident $arguments:tt)?),*), $rows:tt, |$bencher:ident| $timing:expr) => {
        // In a scope of its own, so that a bench may have the name of the function that it calls.
        const _: () = {
            use $crate::case::{keep, time};

            // About a thousand timings share two minutes. For steadier ones, pass `--max-time`.
            #[divan::bench(name = $name, args = sizes!$rows, max_time = 0.04, skip_ext_time)]
            fn case($bencher: divan::Bencher, _rows: usize) {
                $(let $input = input!($crate::data::Data::new(_rows), $input $(= $recipe $arguments)?);)*
                $timing
            }
        };
    };
}

macro_rules! sizes {
    () => {
        [1]
    };
    ($usual:literal) => {
        sizes![80, $usual]
    };
    ($small:literal, $usual:literal) => {
        [$small, $usual, 10 * $usual]
    };
}

macro_rules! input {
    ($data:expr, $recipe:ident) => {
        $data.$recipe()
    };
    ($data:expr, $name:ident = $recipe:ident $arguments:tt) => {
        $data.$recipe $arguments
    };
}

/// Options with the other fields at their defaults.
macro_rules! with {
    ($options:ident { $($field:ident $(: $value:expr)?),* $(,)? }) => {
        $options { $($field $(: $value)?,)* ..Default::default() }
    };
}

pub(crate) fn default<Options: Default>() -> Options {
    Options::default()
}

/// Not generic, so that divan's loop is compiled once and not for each case.
pub(crate) fn time(bencher: Bencher, call: &dyn Fn() -> Result<()>) {
    bencher.bench_local(|| black_box(call)().expect("the case is refused"));
}

/// Keeps the work behind a result from being optimised away.
pub(crate) fn keep<T>(result: T) {
    black_box(result);
}
