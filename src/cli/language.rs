//! The one place that knows which query languages there are, and chooses among them.

use std::fmt::Display;

use super::exit::Problem;
use crate::language::{QueryLanguage, StoreKinds};
use crate::server::{ConfigError, Entry, Selection, select};
use crate::text::{has_extension, unpacked_name};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Choice {
    Sparql,
    Cypher,
}

/// Evaluates `$work` with `$language` as the type of the chosen language.
macro_rules! in_language {
    ($choice:expr, $language:ident => $work:expr) => {
        match $choice {
            $crate::cli::language::Choice::Sparql => {
                type $language = $crate::sparql::judge::Sparql;
                $work
            }
            $crate::cli::language::Choice::Cypher => {
                type $language = $crate::cypher::judge::Cypher;
                $work
            }
        }
    };
}

/// Something on the command line that may tell the language.
pub enum Sign<'a> {
    /// With its name.
    Flag(&'static str, Choice),
    Store(&'a Entry),
    /// Of data or of queries.
    File(&'a Path),
    /// An output folder or a finding, with the `language` that it stores.
    Stored(&'a Path, Option<String>),
}

impl Choice {
    /// The first is the default.
    pub const ALL: [Choice; 2] = [Choice::Sparql, Choice::Cypher];

    pub fn of(signs: &[Sign]) -> Result<Choice, Problem> {
        let mut first: Option<(Choice, &Sign)> = None;
        for sign in signs {
            // The default takes any URL, so it is asked last.
            let told =
                Choice::ALL.into_iter().rfind(|choice| in_language!(choice, L => sign.tells::<L>(*choice)));
            match (told, first) {
                (None, _) if matches!(sign, Sign::Stored(..)) => {
                    return Err(Problem::usage(format!(
                        "{sign} is of a query language that this rd2 lacks; upgrade rd2"
                    )));
                }
                (Some(told), Some((chosen, earlier))) if told != chosen => {
                    return Err(Problem::usage(format!(
                        "{earlier} and {sign} are of different query languages; choose stores and files of one"
                    )));
                }
                _ => first = first.or(told.map(|told| (told, sign))),
            }
        }
        Ok(first.map_or(Choice::ALL[0], |(chosen, _)| chosen))
    }
}

impl Sign<'_> {
    fn tells<L: QueryLanguage>(&self, choice: Choice) -> bool {
        match self {
            Sign::Flag(_, chosen) => *chosen == choice,
            Sign::Store(entry) => L::has_store(entry),
            Sign::File(path) => has_extension(&unpacked_name(path), L::QUERY_EXTENSION),
            Sign::Stored(_, language) => language.as_deref() == L::STORED_NAME,
        }
    }
}

impl Display for Sign<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Sign::Flag(name, _) => f.write_str(name),
            Sign::Store(entry) => write!(f, "store `{}`", entry.name),
            Sign::File(path) | Sign::Stored(path, _) => path.display().fmt(f),
        }
    }
}

/// The entries of the stores that the user asks for, whatever their language.
pub fn select_stores(selection: &Selection) -> Result<Vec<Entry>, ConfigError> {
    let endings = Choice::ALL.map(|choice| in_language!(choice, L => L::url_endings()));
    let mut entries = select(selection, &endings.concat())?;
    // The default stores have nothing to add to a store of another language.
    let is_other = |entry: &Entry| Choice::of(&[Sign::Store(entry)]).is_ok_and(|it| it != Choice::ALL[0]);
    if entries.iter().any(is_other) {
        entries.retain(|entry| !entry.is_default);
    }
    Ok(entries)
}
