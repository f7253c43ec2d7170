//! What a command is about: its stores, and their language.

use std::path::{Path, PathBuf};

use super::arguments::{
    Arguments, BisectArguments, CampaignArguments, Command, ReduceArguments, ReplayArguments,
};
use super::compare::compared_entries;
use super::exit::Problem;
use super::language::{Choice, Sign, select_stores};
use crate::finding::{FINDING_FILE, FINDINGS_FOLDER, SUMMARY_FILE, stored_language};
use crate::server::Entry;

pub struct Subject {
    /// Empty for a command that asks no store, and for `--resume`, whose folder names them.
    pub entries: Vec<Entry>,
    pub language: Choice,
}

impl Subject {
    /// There is one, but for a command that takes each store by itself.
    pub fn of(arguments: &Arguments) -> Result<Vec<Subject>, Problem> {
        let (mut files, mut stored, mut stores): (Vec<&PathBuf>, Vec<&PathBuf>, _) = Default::default();
        let (mut entries, mut flag, mut is_sparql) = (Vec::new(), None, false);
        match &arguments.command {
            None => {
                let CampaignArguments { resume, work, stores: flags, .. } = &arguments.campaign;
                files.extend(work.files());
                is_sparql = work.is_for_sparql();
                stored.extend(resume);
                stores = resume.is_none().then_some(flags);
            }
            Some(Command::Compare(compare)) => {
                files.extend(compare.data.data.iter().chain(&compare.queries).chain(&compare.new_queries));
                entries = compared_entries(compare)?;
            }
            Some(Command::Gen(arguments)) => {
                files.extend(arguments.work.files());
                (flag, is_sparql) = (arguments.language, arguments.work.is_for_sparql());
            }
            Some(Command::Features { language }) => flag = *language,
            Some(Command::Eval(eval)) => {
                files.extend(eval.data.data.iter().chain(&eval.update).chain(&eval.query))
            }
            Some(
                Command::Replay(ReplayArguments { cases, stores: flags, .. })
                | Command::Reduce(ReduceArguments { cases, stores: flags, .. })
                | Command::Bisect(BisectArguments { cases, stores: flags, .. }),
            ) => {
                files.extend(cases.data.data.iter().chain(&cases.update).chain(&cases.query));
                stored.extend(&cases.findings);
                stores = Some(flags);
            }
            Some(Command::Baseline(baseline)) => {
                stored.extend(&baseline.add);
                stores = baseline.add.is_empty().then_some(&baseline.stores);
            }
            Some(Command::Report { folder, .. }) => stored.push(folder),
            Some(Command::Merge { folders, .. }) => stored.extend(folders),
            Some(Command::Doctor { stores: flags } | Command::Clean { stores: flags, .. }) => {
                return Subject::of_each_store(select_stores(&flags.selection())?);
            }
            Some(Command::Init { .. } | Command::Stores | Command::Completions { .. }) => {}
        }
        if let Some(flags) = stores {
            entries = select_stores(&flags.selection())?;
        }
        let stored = stored.into_iter().filter_map(|path| Some(Sign::Stored(path, language_of(path)?)));
        let files = files.into_iter().map(|path| Sign::File(path));
        let flags = [
            flag.map(|it| Sign::Flag("--language", it)),
            is_sparql.then_some(Sign::Flag("--sparql", Choice::Sparql)),
        ];
        let signs = flags.into_iter().flatten().chain(stored).chain(entries.iter().map(Sign::Store));
        let language = Choice::of(&Vec::from_iter(signs.chain(files)))?;
        Ok(vec![Subject { entries, language }])
    }

    fn of_each_store(entries: Vec<Entry>) -> Result<Vec<Subject>, Problem> {
        let mut subjects = Vec::from(Choice::ALL.map(|language| Subject { entries: Vec::new(), language }));
        for entry in entries {
            let language = Choice::of(&[Sign::Store(&entry)])?;
            subjects[language as usize].entries.push(entry);
        }
        subjects.retain(|subject| !subject.entries.is_empty());
        Ok(subjects)
    }
}

/// Of an output folder or a finding, given that or something right inside it.
fn language_of(path: &Path) -> Option<Option<String>> {
    let is_part = [FINDINGS_FOLDER, SUMMARY_FILE, FINDING_FILE].iter().any(|part| path.ends_with(part));
    let folder = if is_part { path.parent()? } else { path };
    stored_language(folder, SUMMARY_FILE).or_else(|| stored_language(folder, FINDING_FILE))
}
