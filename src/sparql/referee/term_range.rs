//! Ranges of terms that are too many to list.

use std::sync::Arc;

use super::datum::{Datum, Value};
use super::{Freedom, Freedoms, StoredValue};
use crate::sparql::syntax::{Builtin, Datatype, Term, Xsd};

/// Splitting a text into pieces can take exponential time; after this many tries it counts as lawful.
const MOST_SPLITS: usize = 100_000;

#[derive(Clone, Debug)]
pub enum TermRange {
    /// A double from 0 up to 1.
    Random,
    Now,
    Uuid,
    UuidText,
    /// These sorted pieces, joined in any order.
    Joined {
        pieces: Vec<Arc<str>>,
        separator: Arc<str>,
    },
    /// Any text that is a spelling of this value.
    TextOf(Arc<Datum>),
    /// The example, with any blank nodes for its own.
    Relabelled,
    /// The example's value under any datatype.
    AnyType,
    /// Any literal that keeps this value.
    Keeping(Arc<StoredValue>),
    /// The example, which is a triple term, with any literal for its own.
    AnyLiteral,
}

impl TermRange {
    pub fn admits(&self, example: &Datum, actual: &Datum) -> bool {
        if example.parts().is_some() {
            // Only the innermost object has the shape.
            return example.paired_parts(actual).is_some_and(|[subjects, predicates, (ours, theirs)]| {
                [subjects, predicates].iter().all(|(ours, theirs)| TermRange::Relabelled.admits(ours, theirs))
                    && self.admits(ours, theirs)
            });
        }
        let text = actual.simple();
        match self {
            TermRange::Random => {
                actual.number().is_some_and(|n| n.kind == Xsd::Double && (0.0..1.0).contains(&n.double))
            }
            TermRange::Now => matches!(actual.value, Value::DateTime(_)),
            TermRange::Uuid => actual
                .term
                .as_iri()
                .and_then(|iri| iri.as_str().strip_prefix("urn:uuid:"))
                .is_some_and(is_uuid),
            TermRange::UuidText => text.is_some_and(is_uuid),
            TermRange::Relabelled if example.term.is_blank() => actual.term.is_blank(),
            TermRange::Relabelled => example.is_respelling_of(actual),
            TermRange::AnyLiteral => actual.term.as_literal().is_some(),
            TermRange::Joined { pieces, separator } => {
                let (joined, expected) = (actual.string(), example.string());
                joined.zip(expected).is_some_and(|((text, language), (sample, tag))| {
                    let mut pieces: Vec<&str> = pieces.iter().map(|piece| &**piece).collect();
                    let text = format!("{text}{separator}");
                    let fits = language == tag && text.len() == sample.len() + separator.len();
                    fits && splits_into(&text, &mut pieces, separator, &mut { MOST_SPLITS })
                })
            }
            TermRange::TextOf(datum) => {
                text.zip(datum.datatype()).is_some_and(|(text, datatype): (_, &Datatype)| {
                    Datum::new(Term::literal(text, datatype.clone())).same_value(datum)
                })
            }
            TermRange::AnyType => example.same_value(actual),
            TermRange::Keeping(value) => {
                actual.term.as_literal().is_some_and(|stored| value.is_kept_by(stored))
            }
        }
    }

    /// Whether this function gives the same result for every term of the shape.
    pub(super) fn is_alike_under(&self, function: Builtin) -> bool {
        use Builtin::{
            Datatype, HasLang, HasLangDir, IsBlank, IsIri, IsLiteral, IsNumeric, IsTriple, IsUri, Lang,
            LangDir, StrLen,
        };
        matches!(function, IsIri | IsUri | IsBlank | IsLiteral | IsNumeric | Lang | Datatype)
            || matches!(function, IsTriple | HasLang | HasLangDir | LangDir)
            || function == StrLen && matches!(self, TermRange::UuidText | TermRange::Joined { .. })
    }

    /// What a computation that looks into such a term rests on.
    pub(super) fn leak(&self, freedoms: Freedoms) -> Freedoms {
        match self {
            TermRange::TextOf(_) => freedoms | Freedom::Spelling,
            _ => freedoms,
        }
    }
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|b| b == b'-' || b.is_ascii_hexdigit())
}

/// Whether `text` is the sorted `pieces` in some order, each followed by the separator.
fn splits_into(text: &str, pieces: &mut Vec<&str>, separator: &str, tries: &mut usize) -> bool {
    for index in 0..pieces.len() {
        let piece = pieces[index];
        if *tries == 0 {
            return true;
        }
        *tries -= 1;
        let is_repeat = index > 0 && pieces[index - 1] == piece;
        let rest = text.strip_prefix(piece).and_then(|rest| rest.strip_prefix(separator));
        if let Some(rest) = rest
            && !is_repeat
        {
            pieces.remove(index);
            if splits_into(rest, pieces, separator, tries) {
                return true;
            }
            pieces.insert(index, piece);
        }
    }
    pieces.is_empty() && text.is_empty()
}
