//! Categorical columns as options, from `nns_rs._base.encoding.categorical_option`.

use super::prelude::*;
use crate::{Categorical, Encoding};

choice!(Encoding { "onehot" => OneHot, "ordinal" => Ordinal });

impl FromOption for Categorical {
    fn from_option(_name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        let (column, levels): (usize, Vec<Bound<PyAny>>) = value.extract()?;
        let levels = levels.iter().map(|level| Ok(level.str()?.to_string_lossy().into_owned()));
        Ok(Self { column, levels: levels.collect::<PyResult<_>>()? })
    }
}
