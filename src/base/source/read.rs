//! File reading and text decoding.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::file::Source;

/// The size limit for a file that is read into memory.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Bytes are invalid in their text encoding.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line} is not valid {encoding}; save the file as UTF-8")]
pub struct DecodeError {
    /// The one-based line of the first invalid byte.
    pub line: usize,
    /// The encoding's name, such as `UTF-8`.
    pub encoding: &'static str,
}

/// An error from reading or decoding a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The operating system reported an error.
    #[error("cannot read {name}: {cause}")]
    Io {
        /// The file's name.
        name: String,
        /// The underlying error.
        cause: io::Error,
    },
    /// The file exceeds the size limit.
    #[error("cannot read {name}: it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge {
        /// The file's name.
        name: String,
    },
    /// The file is not valid text.
    #[error("cannot read {name}: {cause}")]
    Encoding {
        /// The file's name.
        name: String,
        /// The location of the invalid bytes.
        cause: DecodeError,
    },
}

/// Decodes `bytes` as UTF-8, or in the encoding that a byte-order mark specifies. Strips the byte-order mark.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, DecodeError> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let valid_prefix = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        return Err(DecodeError { line: valid_prefix.matches('\n').count() + 1, encoding: encoding.name() });
    }
    Ok(text)
}

/// Returns the name of `path` for messages; `-` is standard input.
pub fn get_display_name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// Opens `path` for reading; `-` is standard input.
pub fn open_input(path: &Path) -> Result<Box<dyn Read + Send>, ReadError> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|cause| ReadError::Io { name: get_display_name(path), cause })?))
}

/// Reads all of `path`, up to [`MAX_FILE_BYTES`]; `-` is standard input.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
        return Err(ReadError::TooLarge { name: get_display_name(path) });
    }
    read_with_limit(&get_display_name(path), &mut open_input(path)?)
}

fn read_with_limit(name: &str, reader: &mut dyn Read) -> Result<Vec<u8>, ReadError> {
    let (name, mut bytes) = (name.to_owned(), Vec::new());
    match reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes) {
        Ok(length) if length as u64 > MAX_FILE_BYTES => Err(ReadError::TooLarge { name }),
        Ok(_) => Ok(bytes),
        Err(cause) => Err(ReadError::Io { name, cause }),
    }
}

impl Source {
    /// Reads a text file; `-` is standard input.
    pub fn read(path: impl AsRef<Path>) -> Result<Source, ReadError> {
        Source::from_bytes(&get_display_name(path.as_ref()), read_bytes(path.as_ref())?)
    }

    /// Reads `reader` to EOF, up to 256 MiB. Diagnostics use `name` as the file name.
    pub fn from_reader(name: &str, reader: &mut dyn Read) -> Result<Source, ReadError> {
        Source::from_bytes(name, read_with_limit(name, reader)?)
    }

    fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Source, ReadError> {
        let text = decode_text(&bytes).map_err(|cause| ReadError::Encoding { name: name.to_owned(), cause })?;
        Ok(Source::new(name, &text))
    }
}

#[cfg(test)]
mod tests {
    use super::{Source, decode_text};

    #[test]
    fn a_byte_order_mark_selects_the_encoding_and_is_stripped() {
        let code_units = || "\u{feff}größe".encode_utf16();
        assert_eq!(decode_text("\u{feff}größe".as_bytes()).unwrap(), "größe");
        assert_eq!(decode_text(&code_units().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()).unwrap(), "größe");
        assert_eq!(decode_text(&code_units().flat_map(u16::to_be_bytes).collect::<Vec<u8>>()).unwrap(), "größe");
    }

    #[test]
    fn the_error_for_invalid_bytes_has_the_line_number() {
        let error = decode_text(b"one\ngr\xf6\xdfe\n").unwrap_err();
        assert_eq!(error.to_string(), "line 2 is not valid UTF-8; save the file as UTF-8");
    }

    #[test]
    fn the_error_for_a_missing_file_has_the_path() {
        assert!(Source::read("no such.ceg").unwrap_err().to_string().starts_with("cannot read no such.ceg: "));
    }
}
