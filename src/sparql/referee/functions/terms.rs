//! The functions on RDF terms (§17.4.2). `None` is a type error, or a function of another kind.

use super::CallResult;
use crate::sparql::referee::datum::{Datum, Value};
use crate::sparql::referee::{Freedom, TermRange};
use crate::sparql::syntax::{
    BaseDirection, Builtin, Iri, Language, RDF_DIR_LANG_STRING, RDF_LANG_STRING, Term,
};

pub(super) fn call(function: Builtin, arguments: &[&Datum], base: Option<&Iri>) -> Option<CallResult> {
    use Builtin::{
        Datatype, HasLang, HasLangDir, Iri, IsBlank, IsIri, IsLiteral, IsNumeric, IsUri, Lang, LangDir,
        LangMatches, Str, StrDt, StrLang, StrLangDir, Uri,
    };
    let text = |text: &str| CallResult::Value(Datum::of_string(text, None));
    Some(match (function, arguments) {
        (IsIri | IsUri, [datum]) => CallResult::Boolean(datum.term.as_iri().is_some()),
        (IsBlank, [datum]) => CallResult::Boolean(datum.term.is_blank()),
        (IsLiteral, [datum]) => CallResult::Boolean(datum.term.as_literal().is_some()),
        (IsNumeric, [datum]) => CallResult::Boolean(datum.number().is_some()),
        (Str, [datum]) => match &datum.term {
            Term::Iri(iri) => text(iri.as_str()),
            Term::Literal(literal) if datum.origin.is_some() => {
                let example = Datum::of_string(literal.lexical.clone(), None);
                CallResult::Shaped(Freedom::NumberText, TermRange::TextOf((*datum).clone().into()), example)
            }
            Term::Literal(literal) => CallResult::Value(Datum::of_string(literal.lexical.clone(), None)),
            Term::Blank(_) | Term::Triple(_) => return None,
        },
        (Lang, [datum]) => {
            let tag = datum.term.as_literal()?.language().map_or("", |tag| tag.as_str());
            let cases = [tag, &tag.to_ascii_lowercase(), &conventional_case(tag)];
            match cases.iter().all(|case| *case == tag) {
                true => text(tag),
                false => CallResult::Choice(Freedom::LanguageCase, cases.map(text).into()),
            }
        }
        // RDF 1.1 gave tagged strings a datatype, and the Recommendation's note invites stores to follow.
        (Datatype, [datum]) => CallResult::Value(Datum::new(Term::iri(datum.datatype()?.iri()))),
        (Iri | Uri, [datum]) if datum.term.as_iri().is_some() => CallResult::Value((*datum).clone()),
        (Iri | Uri, [datum]) => resolve(datum.simple()?, base),
        (StrDt, [lexical, datatype]) => {
            let datatype = datatype.term.as_iri()?.as_str();
            if [RDF_LANG_STRING, RDF_DIR_LANG_STRING].contains(&datatype) {
                return None;
            }
            let literal = Datum::new(Term::typed(lexical.simple()?, datatype));
            let is_ill_typed = matches!(literal.value, Value::IllTyped);
            CallResult::Constant(literal).under(is_ill_typed.then_some(Freedom::Extension))
        }
        (StrLang, [lexical, tag]) => tagged(lexical.simple()?, tag.simple()?, None)?,
        (StrLangDir, [lexical, tag, direction]) => {
            let (lexical, tag) = (lexical.simple()?, tag.simple()?);
            match BaseDirection::named(direction.simple()?) {
                Some(direction) if !tag.is_empty() => tagged(lexical, tag, Some(direction))?,
                // Both are a MUST of 1.2 §17.4.2.17.
                _ => CallResult::Error,
            }
        }
        (LangDir, [datum]) => {
            let direction = datum.term.as_literal()?.language().and_then(Language::direction);
            text(direction.map_or("", BaseDirection::as_str))
        }
        (HasLang | HasLangDir, [datum]) => {
            let language = datum.string().and_then(|(_, language)| language);
            CallResult::Boolean(language.is_some_and(|it| function == HasLang || it.direction().is_some()))
        }
        (LangMatches, [tag, range]) => {
            let (tag, range) = (tag.simple()?.to_ascii_lowercase(), range.simple()?.to_ascii_lowercase());
            let is_well_formed =
                (tag.is_empty() || is_language_range(&tag)) && (range == "*" || is_language_range(&range));
            let matches = match tag.strip_prefix(&range) {
                _ if range == "*" => !tag.is_empty(),
                Some(rest) => rest.is_empty() || rest.starts_with('-'),
                None => false,
            };
            CallResult::Boolean(matches).under((!is_well_formed).then_some(Freedom::Extension))
        }
        _ => return None,
    })
}

fn tagged(text: &str, tag: &str, direction: Option<BaseDirection>) -> Option<CallResult> {
    let language = is_language_range(tag).then(|| Language::new(tag).with_direction(direction))?;
    let literal = Datum::of_string(text, Some(&language));
    Some(CallResult::Value(literal).under((!is_common_tag(tag)).then_some(Freedom::Extension)))
}

/// RFC 4647 §2.1, without `*`.
fn is_language_range(text: &str) -> bool {
    text.split('-').enumerate().all(|(index, subtag)| {
        let is_allowed = |byte: u8| byte.is_ascii_alphabetic() || index > 0 && byte.is_ascii_digit();
        (1..=8).contains(&subtag.len()) && subtag.bytes().all(is_allowed)
    })
}

/// A language, perhaps with a script and a region: a tag that every validator of BCP 47 accepts.
fn is_common_tag(tag: &str) -> bool {
    let lengths: Vec<usize> = tag.split('-').map(str::len).collect();
    !tag.contains(|c: char| c.is_ascii_digit())
        && matches!(lengths[..], [2 | 3] | [2 | 3, 2 | 4] | [2 | 3, 4, 2])
}

/// RFC 5646 §2.1.1: `zh-Hant-TW`.
fn conventional_case(tag: &str) -> String {
    let mut is_past_singleton = false;
    let subtags = tag.split('-').enumerate().map(|(index, subtag)| {
        let mut subtag = subtag.to_ascii_lowercase();
        is_past_singleton |= subtag.len() == 1;
        let capitals = match subtag.len() {
            2 if index > 0 && !is_past_singleton => 2,
            4 if index > 0 && !is_past_singleton => 1,
            _ => 0,
        };
        if let Some(head) = subtag.get_mut(..capitals) {
            head.make_ascii_uppercase();
        }
        subtag
    });
    subtags.collect::<Vec<_>>().join("-")
}

fn resolve(reference: &str, base: Option<&Iri>) -> CallResult {
    let resolved = match base.and_then(|base| oxiri::Iri::parse(base.as_str()).ok()) {
        Some(base) => base.resolve(reference),
        None => oxiri::Iri::parse(reference.to_owned()),
    };
    let Ok(iri) = resolved else { return CallResult::Error.under(Some(Freedom::IriResolution)) };
    let (authority, has_upper_case) = (iri.authority(), |text: &str| text.chars().any(char::is_uppercase));
    let is_absolute = reference.starts_with(iri.scheme()) && reference[iri.scheme().len()..].starts_with(':');
    // RFC 3986 §6.2: what a store may normalise.
    let may_change = has_upper_case(iri.scheme())
        || iri.scheme() == "file"
        || authority.is_some_and(|host| host.is_empty() || has_upper_case(host) || host.contains([':', '@']))
        || authority.is_some_and(|host| iri.path().is_empty() || !host.is_ascii())
        || authority.is_none() && !matches!(iri.scheme(), "urn" | "mailto")
        || iri.as_str().contains(|c| matches!(c, '%' | '\u{300}'..='\u{36F}'))
        || is_absolute && reference.split(['/', '?', '#']).any(|segment| matches!(segment, "." | ".."));
    CallResult::Value(Datum::new(Term::iri(iri.into_inner())))
        .under(may_change.then_some(Freedom::IriResolution))
}
