//! Checksums of output, and the trailing comment that embeds one.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

const LABEL: &str = "borgen-checksum: ";
const DIGIT_COUNT: usize = 16;
const XML_COMMENT_END: &str = " -->";
/// An upper bound on the byte length of a checksum comment, from `LABEL` to the end of the file.
const TAIL_BYTES: u64 = 64;

/// The syntax of the comment that stores a file's checksum.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CommentSyntax {
    /// A line comment with this prefix.
    Line(&'static str),
    /// An XML comment, also used in HTML and Markdown.
    Xml,
    /// The comment field of a ZIP archive, which must be empty.
    Zip,
}

/// Forwards bytes to `inner` and hashes them. Carriage returns are not hashed, since git may convert line endings.
pub(super) struct ChecksumWriter<W> {
    inner: W,
    hasher: Sha256,
    ends_with_newline: bool,
}

impl<W: Write> ChecksumWriter<W> {
    pub(super) fn new(inner: W) -> ChecksumWriter<W> {
        ChecksumWriter { inner, hasher: Sha256::new(), ends_with_newline: true }
    }

    /// Returns the hexadecimal checksum of the bytes written so far.
    pub(super) fn compute_checksum(&self) -> String {
        self.hasher.clone().finalize()[..DIGIT_COUNT / 2].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl<W: Write> Write for ChecksumWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner.write_all(bytes)?;
        let mut start = 0;
        for end in memchr::memchr_iter(b'\r', bytes).chain([bytes.len()]) {
            self.hasher.update(&bytes[start..end]);
            start = end + 1;
        }
        self.ends_with_newline = bytes.last().map_or(self.ends_with_newline, |&byte| byte == b'\n');
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

/// Calls `write_content`, and if `syntax` is given, appends a comment with the checksum of all bytes before its digits.
pub fn write_with_checksum(
    out: &mut dyn Write,
    syntax: Option<CommentSyntax>,
    write_content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let Some(syntax) = syntax else { return write_content(out) };
    let mut out = ChecksumWriter::new(out);
    let (prefix, suffix) = match syntax {
        CommentSyntax::Line(prefix) => (prefix, ""),
        // The blank line ends a Markdown table.
        CommentSyntax::Xml => ("\n<!-- ", XML_COMMENT_END),
        CommentSyntax::Zip => ("", ""),
    };
    if syntax == CommentSyntax::Zip {
        let mut archive = Vec::new();
        write_content(&mut archive)?;
        // The last field of an archive is the 16-bit length of its comment.
        out.write_all(archive.strip_suffix(&[0, 0]).ok_or(io::ErrorKind::InvalidData)?)?;
        out.write_all(&((LABEL.len() + DIGIT_COUNT + "\n".len()) as u16).to_le_bytes())?;
    } else {
        write_content(&mut out)?;
        if !out.ends_with_newline {
            writeln!(out)?;
        }
    }
    write!(out, "{prefix}{LABEL}")?;
    let checksum = out.compute_checksum();
    writeln!(out, "{checksum}{suffix}")
}

pub(super) struct FileChecksum {
    /// The checksum of the entire file.
    pub checksum: String,
    /// Whether the file ends with a checksum comment that matches its content.
    pub has_valid_comment: bool,
}

pub(super) fn read_checksum(path: &Path) -> io::Result<FileChecksum> {
    let file = File::open(path)?;
    let (head_length, mut tail) = (file.metadata()?.len().saturating_sub(TAIL_BYTES), Vec::new());
    let mut hashing_sink = ChecksumWriter::new(io::sink());
    io::copy(&mut (&file).take(head_length), &mut hashing_sink)?;
    file.take(TAIL_BYTES).read_to_end(&mut tail)?;
    let digits_start = memchr::memmem::rfind(&tail, LABEL.as_bytes()).map_or(0, |start| start + LABEL.len());
    let (hashed_tail, unhashed_tail) = tail.split_at(digits_start);
    hashing_sink.write_all(hashed_tail)?;
    let suffix = unhashed_tail.trim_ascii_end().strip_prefix(hashing_sink.compute_checksum().as_bytes());
    let has_valid_comment = suffix.is_some_and(|suffix| suffix.is_empty() || suffix == XML_COMMENT_END.as_bytes());
    hashing_sink.write_all(unhashed_tail)?;
    Ok(FileChecksum { checksum: hashing_sink.compute_checksum(), has_valid_comment })
}
