//! Timings of the crate from Rust, a module a family: `cargo bench -- moments`.
//!
//! The cases are those of `tests/catalogue`, by name, size and options. After a blank line, a family adds the
//! functions and methods that those do not reach. `TEXTURE="heavy ties"` changes the data: see [`data::Texture`].

#[macro_use]
mod case;
mod data;

mod bootstrap;
mod breaks;
mod comparison;
mod dependence;
mod derivatives;
mod dynamics;
mod ensembles;
mod forecast;
mod local_smoothers;
mod moments;
mod regression;
mod series;
mod smoothers;
mod streaming;
mod surrogates;

fn main() {
    divan::main();
}
