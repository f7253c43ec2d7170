//! Variables and terms, in the shortest spelling that is safe.

use std::borrow::Cow;

use super::Printer;
use super::relative::relative_form;
use crate::sparql::syntax::parse::{ESCAPABLE, is_blank_label, local_name_for, number_at_start};
use crate::sparql::syntax::{
    Datatype, Expr, Literal, LocalNames, RDF_TYPE, Term, Triple, Var, VarOrIri, Variation, Xsd, escape,
};

/// Whether the lexical form alone is a token for this very literal.
fn stands_alone(literal: &Literal) -> bool {
    match literal.xsd() {
        Some(Xsd::Boolean) => matches!(&*literal.lexical, "true" | "false"),
        Some(xsd) => number_at_start(&literal.lexical) == Some((xsd, literal.lexical.len())),
        None => false,
    }
}

/// The token, if the expression is a number that needs no quotes and has no sign.
pub(super) fn unsigned_number(expr: &Expr) -> Option<&str> {
    let Expr::Term(Term::Literal(literal)) = expr else { return None };
    (stands_alone(literal) && !literal.lexical.starts_with(['+', '-', 't', 'f'])).then_some(&literal.lexical)
}

impl Printer<'_> {
    pub(super) fn var(&mut self, var: &Var) {
        let sigil = if self.dollar_variables.take() { "$" } else { "?" };
        self.text(sigil);
        self.text(var.name());
    }

    pub(super) fn var_or_iri(&mut self, name: &VarOrIri) {
        match name {
            VarOrIri::Var(var) => self.var(var),
            VarOrIri::Iri(iri) => self.iri(iri.as_str()),
        }
    }

    pub(super) fn term(&mut self, term: &Term) {
        match term {
            Term::Blank(label) if self.is_request && is_blank_label(label) => self.out.extend(["_:", label]),
            Term::Blank(label) => self.out.extend(["_:", &escape::label(label)]),
            Term::Iri(iri) => self.iri(iri.as_str()),
            Term::Literal(literal) => self.literal(literal),
            Term::Triple(triple) => {
                self.text("<<( ");
                self.triple(triple);
                self.text(" )>>");
            }
        }
    }

    pub(super) fn triple(&mut self, triple: &Triple) {
        self.term(&triple.subject);
        self.text(" ");
        match &triple.predicate {
            Term::Iri(iri) => self.predicate(iri.as_str()),
            illegal => self.term(illegal),
        }
        self.text(" ");
        self.term(&triple.object);
    }

    pub(super) fn predicate(&mut self, iri: &str) {
        if iri == RDF_TYPE && !self.longhand.take() { self.text("a") } else { self.iri(iri) }
    }

    pub(super) fn iri(&mut self, iri: &str) {
        if self.variations.has(Variation::RelativeIris)
            && let Some(base) = &self.prologue.base
            && let Some(relative) = relative_form(base.as_str(), iri, self.variations.variant)
        {
            self.full_iri(&relative);
        } else if let Some((index, local)) = self.prefix_for(iri)
            && !self.bracketed_iris.take()
        {
            let (prefix, _) = &self.prologue.prefixes[index];
            self.used_prefixes[index] = true;
            self.out.extend([prefix, ":", &local]);
        } else {
            let relative = if self.is_request {
                self.base_folder.and_then(|folder| iri.strip_prefix(folder))
            } else {
                None
            };
            self.full_iri(relative.filter(|name| escape::is_plain_name(name)).unwrap_or(iri));
        }
    }

    pub(super) fn full_iri(&mut self, iri: &str) {
        self.out.extend(["<", &escape::iri(iri), ">"]);
    }

    /// The first prefix that leaves a plain local name, or else one that the spelling allows. Of two prefixes with
    /// one name, only the first counts.
    fn prefix_for<'i>(&self, iri: &'i str) -> Option<(usize, Cow<'i, str>)> {
        let prefixes = &self.prologue.prefixes;
        let first = |local_name: &dyn Fn(&'i str) -> Option<Cow<'i, str>>| {
            prefixes.iter().enumerate().find_map(|(index, (prefix, namespace))| {
                let local = local_name(iri.strip_prefix(namespace.as_str())?)?;
                let counts =
                    self.used_prefixes[index] || prefixes[..index].iter().all(|(other, _)| other != prefix);
                counts.then_some((index, local))
            })
        };
        let unusual = |end: &'i str| {
            local_name_for(end)
                .filter(|local| !end.is_empty() && (local == end || self.local_names == LocalNames::Escaped))
        };
        if self.variations.has(Variation::LocalNames) {
            let escapes_all = self.variations.pick([false, true]);
            let needlessly_escaped = |end: &'i str| {
                let escaped =
                    end.chars().flat_map(|c| ESCAPABLE.contains(c).then_some('\\').into_iter().chain([c]));
                unusual(end).filter(|_| escapes_all).map(|_| escaped.collect())
            };
            if let found @ Some(_) =
                first(&|end| end.is_empty().then_some(end.into())).or_else(|| first(&needlessly_escaped))
            {
                return found;
            }
        }
        first(&|end| escape::is_plain_name(end).then_some(end.into()))
            .or_else(|| (self.local_names != LocalNames::Plain).then(|| first(&unusual))?)
    }

    fn literal(&mut self, literal: &Literal) {
        if stands_alone(literal) && !self.longhand.take() {
            return self.text(&literal.lexical);
        }
        self.string(&literal.lexical);
        match &literal.datatype {
            Datatype::Xsd(Xsd::String) if !self.typed_strings.take() => {}
            Datatype::Tagged(language) => self.out.extend(["@", &language.to_string()]),
            datatype => {
                self.text("^^");
                self.iri(datatype.iri());
            }
        }
    }

    pub(super) fn string(&mut self, text: &str) {
        let is_long = self.long_quotes.take();
        self.quoted(text, is_long);
    }

    pub(super) fn quoted(&mut self, text: &str, is_long: bool) {
        let (quote, tripled) = if self.single_quotes.take() { ('\'', "'''") } else { ('"', "\"\"\"") };
        let delimiter = if is_long { tripled } else { &tripled[..1] };
        self.out.extend([delimiter, &escape::string(text, quote), delimiter]);
    }
}
