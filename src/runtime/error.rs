//! The one error type of the crate.

/// Why a call gave no result.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument is not acceptable. The message names it and says what is.
    #[error("{0}")]
    Invalid(String),
    /// The request needs more memory than there is.
    #[error("{0}")]
    TooLarge(String),
    /// An observer (see [`supervise`](super::supervise)) or a callback stopped the call.
    #[error("the call was cancelled")]
    Cancelled,
}

/// The result of every fallible function of the crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An [`Error::Invalid`] with a formatted message.
macro_rules! invalid {
    ($($message:tt)+) => {
        $crate::runtime::Error::Invalid(format!($($message)+))
    };
}

/// Returns an [`Error::Invalid`] unless the condition holds. A comparison with NaN does not.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::runtime::invalid!($($message)+).into()),
        }
    };
}

pub(crate) use {ensure, invalid};
