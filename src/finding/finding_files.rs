//! One finding's folder. The case is read from its own files, so a person may edit it and replay it;
//! everything else is read from `finding.json`, and the answers beside it are copies for other tools.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::case_files::{last_kind, read_case, write_case};
use super::encoding::{StoredMismatch, StoredOutcome};
use super::files::{at, read_json, write_json};
use super::notation::Naming;
use super::severity::Severity;
use super::title::title;
use super::trees::{Case, CaseOf, SharedCase};
use super::{
    FORMAT_VERSION, FileError, Finding, Oracle, Origin, Outcome, Signature, StoreResult, safe_name,
    write_inside,
};
use crate::server::StoreInfo;

pub const FINDING_FILE: &str = "finding.json";

/// Beyond this size the data before reduction is the user's own file, and is not copied.
const ORIGINAL_SIZE: usize = 20_000;

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct StoredFinding<L: Naming> {
    format_version: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    language: Option<String>,
    id: String,
    /// Like `severity`, it is worked out anew on reading.
    #[serde(default)]
    title: String,
    #[serde(default)]
    severity: Severity,
    #[serde(flatten)]
    signature: Signature,
    stores: Vec<String>,
    count: u64,
    oracle: Oracle,
    origin: Origin,
    flaky: bool,
    #[serde(default)]
    private: bool,
    #[serde(default)]
    undecided: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    referee_accepts: Option<Vec<String>>,
    steps: Vec<L::StepHead>,
    original: Option<StoredSteps<L>>,
    #[serde(default)]
    natural: Option<StoredSteps<L>>,
    #[serde(default)]
    workaround: Option<String>,
    #[serde(default)]
    needs_earlier_requests: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    control: Option<String>,
    related: Vec<String>,
    expected: Option<StoredOutcome<L>>,
    #[serde(rename = "witnesses")]
    store_results: Vec<StoredResult<L>>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct StoredSteps<L: Naming> {
    steps: Vec<L::StepHead>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct StoredResult<L: Naming> {
    store: StoreInfo,
    sent: Option<String>,
    outcome: StoredOutcome<L>,
    mismatch: Option<StoredMismatch>,
}

impl<L: Naming> Finding<L> {
    /// Reads a finding's folder, given that or its `finding.json`.
    pub fn read(path: &Path) -> Result<Finding<L>, FileError> {
        let folder = if path.ends_with(FINDING_FILE) { path.parent().unwrap_or(path) } else { path };
        if folder.join(FINDING_FILE).symlink_metadata().is_err() {
            let message =
                format!("is not a finding: it has no {FINDING_FILE}; give a folder under findings/");
            return Err(FileError::new(path, message));
        }
        let stored: StoredFinding<L> = read_json(folder, FINDING_FILE, L::STORED_NAME)?;
        let (case, written_text) = read_case::<L>(folder, "", &stored.steps)?;
        let beside = |prefix, stored: &Option<StoredSteps<L>>| {
            stored
                .as_ref()
                .map(|it| read_case::<L>(folder, prefix, &it.steps).map(|(case, _)| case))
                .transpose()
        };
        let original = beside("original/", &stored.original)?;
        // Format 1 may hold a natural case that is no valid query. The finding stands without it.
        let natural = beside("natural/", &stored.natural).ok().flatten();
        stored.decode(case, written_text, (original, natural)).map_err(at(&folder.join(FINDING_FILE)))
    }

    /// Fills an empty folder.
    pub fn write(&self, folder: &Path) -> Result<(), FileError> {
        std::fs::create_dir_all(folder).map_err(at(folder))?;
        write_case::<L>(folder, "", &self.case, self.written_text.as_deref())?;
        match &self.original {
            Some(original) if L::size(&original.data) > ORIGINAL_SIZE => {
                let steps = Case { steps: original.steps.clone(), ..Case::default() };
                write_case::<L>(folder, "original/", &steps, None)?;
                let remark = L::omitted_data(L::size(&original.data));
                write_inside(folder, &format!("original/{}", L::DATA_FILE), &remark)?;
            }
            Some(original) => drop(write_case::<L>(folder, "original/", &original.case(), None)?),
            None => {}
        }
        if let Some(natural) = &self.natural {
            write_case::<L>(folder, "natural/", natural, None)?;
        }
        self.write_answers(folder)?;
        self.write_record(folder, self.failing_stores())
    }

    /// `stores` are those of all the finding's examples.
    pub(super) fn write_record(&self, folder: &Path, stores: Vec<String>) -> Result<(), FileError> {
        write_json(folder, FINDING_FILE, &StoredFinding { stores, ..StoredFinding::of(self) })
    }

    fn write_answers(&self, folder: &Path) -> Result<(), FileError> {
        if let Some(expected) = &self.expected {
            write_outcome(folder, "expected", expected, &self.case)?;
        }
        for (name, query) in [("workaround", &self.workaround), ("control", &self.control)] {
            let name = format!("{name}.{}", L::QUERY_EXTENSION);
            query.iter().try_for_each(|query| write_inside(folder, &name, &query.to_string()))?;
        }
        let mut taken = Vec::new();
        for result in &self.store_results {
            let mut name = safe_name(&result.store.name);
            // Some file systems do not tell cases apart.
            while taken.contains(&name.to_lowercase()) {
                name.push('_');
            }
            taken.push(name.to_lowercase());
            write_outcome(folder, &format!("answers/{name}"), &result.outcome, &self.case)?;
            if let Some(sent) = &result.sent {
                let kind = last_kind::<L>(&self.case).filter(|kind| kind.is_request);
                let extension = kind.map_or("txt", |kind| kind.extension);
                write_inside(folder, &format!("sent/{name}.{extension}"), sent)?;
            }
        }
        Ok(())
    }
}

fn write_outcome<L: Naming>(
    folder: &Path,
    stem: &str,
    outcome: &Outcome<L>,
    case: &CaseOf<L>,
) -> Result<(), FileError> {
    let (extension, text) = match outcome {
        Outcome::Answer(answer) => L::answer_file(answer),
        Outcome::State(state) => L::state_file(state, case),
        Outcome::Failure(failure) => ("txt", format!("{failure}\n")),
    };
    write_inside(folder, &format!("{stem}.{extension}"), &text)
}

impl<L: Naming> StoredFinding<L> {
    fn of(finding: &Finding<L>) -> Self {
        let heads = |steps: &[L::Step]| steps.iter().map(L::head_of).collect();
        let encode = |result: &StoreResult<L>| StoredResult {
            store: result.store.clone(),
            sent: result.sent.clone(),
            outcome: StoredOutcome::of(&result.outcome),
            mismatch: result.mismatch.as_ref().map(StoredMismatch::of),
        };
        StoredFinding {
            format_version: FORMAT_VERSION,
            language: L::STORED_NAME.map(str::to_owned),
            id: finding.id(),
            title: title(finding),
            severity: Severity::of(finding),
            signature: finding.signature.clone(),
            stores: finding.failing_stores(),
            count: finding.count,
            oracle: finding.oracle,
            origin: finding.origin,
            flaky: finding.flaky,
            private: finding.private,
            undecided: finding.is_undecided(),
            referee_accepts: finding.referee_accepts.clone(),
            steps: heads(&finding.case.steps),
            original: finding.original.as_ref().map(|case| StoredSteps { steps: heads(&case.steps) }),
            natural: finding.natural.as_ref().map(|case| StoredSteps { steps: heads(&case.steps) }),
            workaround: finding.workaround.as_ref().map(ToString::to_string),
            needs_earlier_requests: finding.needs_earlier_requests,
            control: finding.control.as_ref().map(ToString::to_string),
            related: finding.related.iter().map(ToString::to_string).collect(),
            expected: finding.expected.as_ref().map(StoredOutcome::of),
            store_results: finding.store_results.iter().map(encode).collect(),
        }
    }

    fn decode(
        self,
        case: CaseOf<L>,
        written_text: Option<String>,
        (original, natural): (Option<CaseOf<L>>, Option<CaseOf<L>>),
    ) -> Result<Finding<L>, String> {
        let query = |text: String| L::parse_query(&text).map_err(|error| format!("in {text:?}: {error}"));
        let decode_result = |stored: StoredResult<L>| {
            Ok(StoreResult {
                store: stored.store,
                sent: stored.sent,
                outcome: stored.outcome.decode()?,
                mismatch: stored.mismatch.map(StoredMismatch::decode).transpose()?,
            })
        };
        Ok(Finding {
            signature: self.signature,
            oracle: self.oracle,
            count: self.count,
            origin: self.origin,
            flaky: self.flaky,
            private: self.private,
            referee_accepts: self.referee_accepts,
            case,
            original: original.map(SharedCase::from),
            written_text,
            expected: self.expected.map(StoredOutcome::decode).transpose()?,
            related: self.related.into_iter().map(query).collect::<Result<_, _>>()?,
            store_results: self
                .store_results
                .into_iter()
                .map(decode_result)
                .collect::<Result<_, String>>()?,
            needs_earlier_requests: self.needs_earlier_requests,
            workaround: self.workaround.map(query).transpose()?,
            natural,
            control: self.control.map(query).transpose()?,
        })
    }
}
