//! The fields of `nns_rs.Interval`.

use super::prelude::*;
use crate::Interval;

record!(Interval { mean, lower, upper, level, se });
