//! `requests.csv`: a row for each query and store.
//!
//! Rows are appended before the summary is replaced, and the summary says how many bytes count. So rows that
//! a killed run left are cut off by the next append. Those of unfinished rounds come last, for the same end.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use tempfile::SpooledTempFile;

use super::files::{FileError, at, file_inside};
use super::summary::Summary;
use crate::text::spreadsheet_cell;

pub const REQUESTS_FILE: &str = "requests.csv";

const COLUMNS: [&str; 12] = [
    "seed",
    "round",
    "step",
    "store",
    "verdict",
    "kind",
    "cause",
    "finding",
    "firm",
    "rows",
    "milliseconds",
    "file",
];
/// More than this waits in a temporary file.
const BYTES_IN_MEMORY: usize = 1 << 20;

/// Rows on their way to the file. A failure to keep them is told when they are committed.
pub struct RequestRows(io::Result<SpooledTempFile>);

impl Default for RequestRows {
    fn default() -> Self {
        RequestRows(Ok(SpooledTempFile::new(BYTES_IN_MEMORY)))
    }
}

impl RequestRows {
    /// Each row has a cell for each of `COLUMNS`.
    pub fn extend(&mut self, rows: impl IntoIterator<Item = [String; COLUMNS.len()]>) {
        self.write(|spool| write_rows(spool, rows.into_iter().map(Ok)));
    }

    pub(super) fn append(&mut self, other: RequestRows) {
        self.write(|spool| other.copy_to(spool));
    }

    fn write(&mut self, write: impl FnOnce(&mut SpooledTempFile) -> io::Result<()>) {
        if let Ok(Err(error)) = self.0.as_mut().map(write) {
            self.0 = Err(io::Error::other(format!("cannot keep its rows in a temporary file: {error}")));
        }
    }

    pub(super) fn copy_to(self, target: &mut impl Write) -> io::Result<()> {
        let mut spool = self.0?;
        spool.rewind()?;
        io::copy(&mut spool, target).map(drop)
    }
}

/// As CSV in which no cell is a formula.
pub fn write_rows<Row: IntoIterator<Item: AsRef<str>>>(
    target: &mut impl Write,
    rows: impl IntoIterator<Item = io::Result<Row>>,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(target);
    for row in rows {
        writer.write_record(row?.into_iter().map(|cell| spreadsheet_cell(cell.as_ref())))?;
    }
    writer.flush()
}

/// Has `write` go on after the first `committed` bytes, and returns the new length.
pub(super) fn write_after(
    folder: &Path,
    committed: u64,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<u64, FileError> {
    require_length(folder, committed)?;
    let path = file_inside(folder, REQUESTS_FILE)?;
    let append = || {
        let mut file = File::options().create(true).write(true).truncate(false).open(&path)?;
        file.set_len(committed)?;
        if file.seek(SeekFrom::End(0))? == 0 {
            write_rows(&mut file, [Ok(COLUMNS)])?;
        }
        write(&mut file)?;
        file.sync_data()?;
        file.stream_position()
    };
    append().map_err(|error| FileError::new(&path, format!("cannot write: {error}")))
}

pub(super) fn require_length(folder: &Path, committed: u64) -> Result<(), FileError> {
    let path = file_inside(folder, REQUESTS_FILE)?;
    if path.metadata().map_or(0, |file| file.len()) < committed {
        return Err(FileError::new(&path, "is missing, or shorter than rd2 left it; put it back"));
    }
    Ok(())
}

/// The committed rows of a stored run.
pub struct Recording(csv::Reader<io::Take<File>>);

impl Recording {
    pub fn open(folder: &Path, summary: &Summary) -> Result<Recording, FileError> {
        let path = file_inside(folder, REQUESTS_FILE)?;
        if summary.recorded == 0 {
            return Err(FileError::new(folder, "was run without --record"));
        }
        let length = summary.recorded.saturating_add(summary.unfinished.as_ref().map_or(0, |it| it.recorded));
        require_length(folder, length)?;
        let mut reader = csv::Reader::from_reader(File::open(&path).map_err(at(&path))?.take(length));
        if reader.headers().map_err(at(&path))? != COLUMNS.as_slice() {
            return Err(FileError::new(&path, "has other columns than this rd2 writes"));
        }
        Ok(Recording(reader))
    }

    /// Cell by cell, since anyone may have written the folder.
    pub(super) fn copy_to(self, target: &mut impl Write) -> io::Result<()> {
        let cells = |row: csv::StringRecord| Vec::from_iter(row.iter().map(str::to_owned));
        write_rows(target, self.0.into_records().map(|row| Ok(cells(row?))))
    }
}
