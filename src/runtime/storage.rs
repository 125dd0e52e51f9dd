//! The stored form of models: `NNSR`, the format version and a CRC-32 (each four bytes, little-endian),
//! then the kind of model and the model itself in CBOR.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Result, ensure, invalid};

/// The version of the stored form that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

const MAGIC: [u8; 4] = *b"NNSR";
const HEADER_BYTES: usize = 12;

/// A model that can be saved, and loaded by this or any later release.
pub trait Stored: Serialize + DeserializeOwned {
    /// Names the type in the bytes. It never changes.
    const KIND: &'static str;

    /// The model as bytes.
    fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = [MAGIC, FORMAT_VERSION.to_le_bytes(), [0; 4]].concat();
        ciborium::into_writer(Self::KIND, &mut bytes)
            .and_then(|()| ciborium::into_writer(self, &mut bytes))
            .map_err(|error| invalid!("the model cannot be stored: {error}"))?;
        let checksum = crc32fast::hash(&bytes[HEADER_BYTES..]);
        bytes[HEADER_BYTES - 4..HEADER_BYTES].copy_from_slice(&checksum.to_le_bytes());
        Ok(bytes)
    }

    /// The model that [`to_bytes`](Self::to_bytes) saved. Bytes that were cut short or altered are an error.
    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        ciborium::from_reader(open(bytes, Self::KIND)?)
            .map_err(|error| invalid!("the stored model is damaged: {error}"))
    }
}

/// Refuses what a later release stored.
pub(crate) fn check_version(version: u32) -> Result<()> {
    ensure!(
        (1..=FORMAT_VERSION).contains(&version),
        "this was stored in format version {version}, and this release reads up to {FORMAT_VERSION}: upgrade nns-rs"
    );
    Ok(())
}

/// The CBOR of the model, once the header and the kind are found right.
fn open<'a>(bytes: &'a [u8], kind: &str) -> Result<&'a [u8]> {
    let ([MAGIC, version, checksum, ..], _) = bytes.as_chunks::<4>() else {
        return Err(invalid!("these bytes are not a stored nns-rs model"));
    };
    check_version(u32::from_le_bytes(*version))?;
    let mut body = &bytes[HEADER_BYTES..];
    ensure!(crc32fast::hash(body).to_le_bytes() == *checksum, "the stored model was cut short or altered");
    let found: String =
        ciborium::from_reader(&mut body).map_err(|error| invalid!("the stored model is damaged: {error}"))?;
    ensure!(found == kind, "these bytes hold a {found}, not a {kind}");
    Ok(body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, Serialize, serde::Deserialize)]
    struct Line(Vec<f64>);

    impl Stored for Line {
        const KIND: &'static str = "Line";
    }

    #[test]
    fn only_whole_bytes_load() {
        let line = Line(vec![0.1, -2.0, 1e-300]);
        let bytes = line.to_bytes().unwrap();
        assert_eq!(Line::from_bytes(&bytes), Ok(line));
        for at in 0..bytes.len() {
            let mut altered = bytes.clone();
            altered[at] ^= 0x40;
            assert!(Line::from_bytes(&altered).is_err() && Line::from_bytes(&bytes[..at]).is_err());
        }
    }
}
