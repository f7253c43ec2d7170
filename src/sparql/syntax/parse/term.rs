//! The prologue, variables and terms.

use std::sync::Arc;

use super::{Parsed, Parser, Token, fail};
use crate::sparql::syntax::{Iri, Language, LocalNames, Prologue, Term, Var, VarOrIri, escape};

/// A long prefix or base, used often, makes a small request stand for any amount of text.
const MAX_IRI_BYTES: usize = 256 << 20;

impl<'a> Parser<'a> {
    pub(super) fn declarations(&mut self) -> Parsed<()> {
        loop {
            if self.accept("BASE") {
                let base = self.bracketed_iri()?;
                self.set_base(base.as_str())?;
                self.declared_base = Some(base);
            } else if self.accept("PREFIX") {
                let prefix = match &self.token {
                    Token::Prefixed(prefix, local) if local.is_empty() => *prefix,
                    _ => return self.expected("a prefix such as `ex:`"),
                };
                self.advance();
                let namespace = self.bracketed_iri()?;
                self.prefixes.insert(prefix, namespace);
            } else if self.accept("VERSION") {
                if ["\"\"\"", "'''"].iter().any(|quotes| self.text[self.start..].starts_with(quotes)) {
                    return self.expected("a string in single or double quotes");
                }
                self.version = Some(self.string()?);
            } else {
                return Ok(());
            }
        }
    }

    /// The declarations that are in force.
    pub(super) fn prologue(&self) -> Prologue {
        let prefixes =
            self.prefixes.iter().map(|(prefix, namespace)| (Arc::from(*prefix), namespace.clone()));
        Prologue {
            version: self.version.clone(),
            base: self.declared_base.clone(),
            prefixes: prefixes.collect(),
        }
    }

    pub(super) fn set_base(&mut self, base: &str) -> Parsed<()> {
        let parsed = oxiri::Iri::parse(base.to_owned());
        self.base = Some(parsed.or_else(|error| fail(self.start, format!("invalid base IRI: {error}")))?);
        Ok(())
    }

    pub(super) fn sees_iri(&self) -> bool {
        matches!(self.token, Token::Iri(_) | Token::Prefixed(..))
    }

    pub(super) fn sees_var(&self) -> bool {
        matches!(self.token, Token::Var(_))
    }

    pub(super) fn iri(&mut self) -> Parsed<Iri> {
        let Token::Prefixed(prefix, local) = self.token.clone() else { return self.bracketed_iri() };
        let namespace = self.namespace(prefix)?;
        if !local.is_empty() && !escape::is_plain_name(&local) {
            let is_escaped = self.text[self.start..self.end].contains('\\');
            let seen = if is_escaped { LocalNames::Escaped } else { LocalNames::Unescaped };
            self.spelling.local_names = self.spelling.local_names.max(seen);
        }
        let iri = [namespace.as_str(), &local].concat();
        oxiri::Iri::parse(iri.as_str()).or_else(|error| fail(self.start, format!("invalid IRI: {error}")))?;
        self.take_iri(&iri)
    }

    fn namespace(&mut self, prefix: &'a str) -> Parsed<Iri> {
        if let Some(namespace) = self.prefixes.get(prefix) {
            return Ok(namespace.clone());
        }
        let Some(known) = self.known_prefixes.and_then(|known| known.get(prefix)) else {
            let cure = if self.known_prefixes.is_some() {
                "; declare it, or give it in --prefixes FILE"
            } else {
                ""
            };
            return fail(self.start, format!("the prefix `{prefix}:` is not declared{cure}"));
        };
        self.prefixes.insert(prefix, known.namespace.clone());
        self.layout.supplied.push(known.clone());
        Ok(known.namespace.clone())
    }

    pub(super) fn note_use_of_base(&mut self) {
        self.layout.lacks_base |= self.declared_base.is_none();
    }

    fn bracketed_iri(&mut self) -> Parsed<Iri> {
        let Token::Iri(written) = self.token else { return self.expected("an IRI") };
        let offset = self.start;
        let invalid = |error| super::ParseError { offset, message: format!("invalid IRI: {error}") };
        if oxiri::IriRef::parse(written).map_err(invalid)?.is_absolute() {
            return self.take_iri(written);
        }
        let Some(base) = &self.base else { return fail(offset, "a relative IRI needs a BASE") };
        self.iri_bytes += base.len();
        let resolved = base.resolve(written).map_err(invalid)?;
        self.note_use_of_base();
        self.take_iri(&resolved)
    }

    fn take_iri(&mut self, iri: &str) -> Parsed<Iri> {
        self.iri_bytes += iri.len();
        if self.iri_bytes > MAX_IRI_BYTES {
            return fail(
                self.start,
                format!("the IRIs expand to more than the limit of {} MiB", MAX_IRI_BYTES >> 20),
            );
        }
        let iri = Iri::new(iri);
        self.layout.iris.push((iri.clone(), self.start..self.end));
        self.advance();
        Ok(iri)
    }

    pub(super) fn var(&mut self) -> Parsed<Var> {
        let Token::Var(name) = self.token else { return self.expected("a variable") };
        let var = Var::new(name);
        self.mark(var.name(), self.start);
        self.advance();
        Ok(var)
    }

    pub(super) fn var_or_iri(&mut self) -> Parsed<VarOrIri> {
        match self.token {
            Token::Var(_) => self.var().map(VarOrIri::Var),
            _ if self.sees_iri() => self.iri().map(VarOrIri::Iri),
            _ => self.expected("a variable or an IRI"),
        }
    }

    pub(super) fn string(&mut self) -> Parsed<Arc<str>> {
        let Token::String(value) = &self.token else { return self.expected("a string") };
        let value = Arc::from(&**value);
        self.advance();
        Ok(value)
    }

    /// An IRI or a literal. `wanted` names all that could stand here.
    pub(super) fn constant(&mut self, wanted: &str) -> Parsed<Term> {
        let term = match self.token {
            Token::Iri(_) | Token::Prefixed(..) => return self.iri().map(Term::Iri),
            Token::String(_) => return self.quoted_literal(),
            Token::Number(xsd, lexical) => Term::xsd(lexical, xsd),
            _ if self.sees("true") || self.sees("false") => Term::boolean(self.sees("true")),
            _ => return self.expected(wanted),
        };
        self.advance();
        Ok(term)
    }

    fn quoted_literal(&mut self) -> Parsed<Term> {
        let lexical = self.string()?;
        if let Token::Language(tag) = self.token {
            self.advance();
            Ok(Term::in_language(lexical, Language::from_suffix(tag)))
        } else if self.accept("^^") {
            Ok(Term::typed(lexical, self.iri()?.as_str()))
        } else {
            Ok(Term::string(lexical))
        }
    }
}
