//! The baseline: a TOML file of known findings, each with its reduced case and a person's reason.
//!
//! The file is edited as text, by appending and cutting out whole entries, so comments and layout survive.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::case_files::{StepHead, written_text};
use super::encoding::StoredMismatch;
use super::files::{Versioned, at};
use super::matching::{can_be_known, recomputed};
use super::*;
use crate::judge::Mismatch;
use crate::sparql::{Case, parse_trig};

const HEADER: &str = "\
# Known findings: `rd2 --check --baseline FILE` does not fail on these.
# Say why in each `reason`. Your reasons and comments are kept when rd2 updates this file.
# A finding is matched by its case and its mismatch; `id` and `stores` are there for the reader.
";

/// The reason of an entry until a person gives one.
pub const NO_REASON: &str = "not yet looked at";

#[derive(Clone, Debug)]
pub struct Baseline {
    path: PathBuf,
    text: String,
    entries: Vec<Known>,
}

/// One entry, with all that a replay needs.
#[derive(Clone, Debug)]
pub struct Known {
    /// Computed on reading, by this release.
    pub signature: Signature,
    pub reason: String,
    pub stores: Vec<String>,
    pub oracle: Oracle,
    pub case: Case,
    pub written_text: Option<String>,
    /// Where its header starts in the file.
    offset: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredBaseline<Entry> {
    #[serde(skip_serializing, rename = "format_version")]
    _format_version: u64,
    #[serde(default = "Vec::new")]
    known: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct StoredEntry {
    #[serde(default)]
    id: String,
    reason: String,
    #[serde(default)]
    stores: Vec<String>,
    oracle: Oracle,
    /// The case could not be reduced, so the entry stands for a whole class of failures.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    coarse: bool,
    #[serde(default)]
    data: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    step: Vec<StoredStep>,
    mismatch: StoredMismatch,
}

#[derive(Serialize, Deserialize)]
struct StoredStep {
    #[serde(flatten)]
    head: StepHead,
    text: String,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Baseline, FileError> {
        let text = std::fs::read_to_string(path)
            .map_err(|error| FileError::new(path, format!("cannot read the baseline: {error}")))?;
        Baseline::parse(path, text)
    }

    /// Like [`Baseline::read`], but a file that is not there yet, or is empty, has no entries.
    pub fn read_or_new(path: &Path) -> Result<Baseline, FileError> {
        if path.metadata().is_ok_and(|file| file.len() > 0) {
            return Baseline::read(path);
        }
        Baseline::parse(path, format!("{HEADER}format_version = {FORMAT_VERSION}\n"))
    }

    fn parse(path: &Path, text: String) -> Result<Baseline, FileError> {
        let invalid = |error| FileError::new(path, format!("is not a valid baseline: {error}"));
        toml::from_str::<Versioned>(&text).map_err(invalid)?.check(path)?;
        let stored: StoredBaseline<Spanned<StoredEntry>> = toml::from_str(&text).map_err(invalid)?;
        let decode = |entry: Spanned<StoredEntry>| {
            let offset = entry.span().start;
            entry.into_inner().decode(offset).map_err(|error| {
                let line = text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
                FileError::new(path, format!("in the entry at line {line}: {error}"))
            })
        };
        let entries = stored.known.into_iter().map(decode).collect::<Result<_, _>>()?;
        Ok(Baseline { path: path.to_owned(), text, entries })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn entries(&self) -> &[Known] {
        &self.entries
    }

    /// Appends the reduced bugs that it does not know yet, and returns how many.
    pub fn add<'a>(&mut self, findings: impl IntoIterator<Item = &'a Finding>) -> Result<usize, FileError> {
        let mut new = std::collections::BTreeMap::new();
        for finding in findings {
            if can_be_known(finding)
                && self.entry_for(finding).is_none()
                && let Some((_, mismatch)) = finding.failures().next()
            {
                new.entry(finding.id()).or_insert_with(|| StoredEntry::of(finding, mismatch));
            }
        }
        let added = new.len();
        let mut text = self.text.clone();
        for entry in new.into_values() {
            let document = StoredBaseline { _format_version: FORMAT_VERSION, known: vec![entry] };
            let entry = toml::to_string(&document).map_err(at(&self.path))?;
            text = format!("{}\n\n{entry}", text.trim_end());
        }
        *self = Baseline::parse(&self.path, text)?;
        Ok(added)
    }

    /// Cuts out the entries that `keep` rejects, each with the comment right above it, and returns how many.
    pub fn retain(&mut self, mut keep: impl FnMut(&Known) -> bool) -> Result<usize, FileError> {
        let mut starts: Vec<usize> = self.entries.iter().map(|entry| self.start_of(entry)).collect();
        starts.push(self.text.len());
        let mut text = self.text[..starts[0]].to_owned();
        let mut removed = 0;
        for (entry, span) in self.entries.iter().zip(starts.windows(2)) {
            match keep(entry) {
                true => text.push_str(&self.text[span[0]..span[1]]),
                false => removed += 1,
            }
        }
        *self = Baseline::parse(&self.path, format!("{}\n", text.trim_end()))?;
        Ok(removed)
    }

    fn start_of(&self, entry: &Known) -> usize {
        let before = &self.text[..entry.offset];
        let above = before.split_inclusive('\n').rev().take_while(|line| line.trim_start().starts_with('#'));
        entry.offset - above.map(str::len).sum::<usize>()
    }

    /// Writes the file, through a link if the user's path is one.
    pub fn save(&self) -> Result<(), FileError> {
        write_atomically(&self.path.canonicalize().unwrap_or_else(|_| self.path.clone()), &self.text)
    }
}

impl StoredEntry {
    fn of(finding: &Finding, mismatch: &Mismatch) -> Self {
        let case = &finding.case;
        let texts = step_texts(case, finding.written_text.as_deref());
        let step = |(step, text)| StoredStep { head: StepHead::of(step), text };
        StoredEntry {
            id: finding.id(),
            reason: NO_REASON.to_owned(),
            stores: finding.failing_stores(),
            oracle: finding.oracle,
            coarse: finding.signature.is_coarse(),
            data: case.data.to_trig(&prologue_of(case)),
            step: case.steps.iter().zip(texts).map(step).collect(),
            mismatch: StoredMismatch::of(mismatch),
        }
    }

    fn decode(mut self, offset: usize) -> Result<Known, String> {
        let data = parse_trig(&self.data).map_err(|error| format!("its data, {error}"))?;
        let parse =
            |step: &StoredStep| step.head.parse(&step.text).map_err(|error| format!("its text, {error}"));
        let case = Case { data, steps: self.step.iter().map(parse).collect::<Result<_, _>>()? };
        Ok(Known {
            signature: recomputed(&case, &self.mismatch.decode()?, self.coarse),
            reason: self.reason,
            stores: self.stores,
            oracle: self.oracle,
            written_text: written_text(&case, self.step.pop().map(|step| step.text)),
            case,
            offset,
        })
    }
}
