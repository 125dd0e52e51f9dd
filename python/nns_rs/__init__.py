"""Nonlinear, nonparametric statistics, computed in Rust. Use it as `import nns_rs as nns`."""

from nns_rs._base.interval import Interval as Interval
from nns_rs._base.settings import get_threads as get_threads
from nns_rs._base.settings import set_progress as set_progress
from nns_rs._base.settings import set_threads as set_threads
from nns_rs._moments.center import gravity as gravity
from nns_rs._moments.center import mode as mode
from nns_rs._moments.center import modes as modes
