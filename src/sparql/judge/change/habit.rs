//! Ways in which two stores write one value differently.

use crate::sparql::syntax::{Datatype, Literal, Term, XSD};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Habit {
    /// The old store's, then the new one's.
    Datatype(Datatype, Datatype),
    Spelling(Datatype),
    LanguageCase,
    /// Each with whether it is the old store that writes so.
    TypedLiteral(bool),
    TypedString(bool),
    ColumnOrder,
}

/// Only the datatypes of XML Schema have values here.
fn short(datatype: &Datatype) -> &str {
    datatype.iri().strip_prefix(XSD).unwrap_or(datatype.iri())
}

impl Habit {
    /// Of two terms of one value.
    pub(super) fn between(old: &Term, new: &Term) -> Option<Habit> {
        let (old, new) = (old.innermost().as_literal()?, new.innermost().as_literal()?);
        let tag = |literal: &Literal| literal.language().map(|tag| tag.as_str().to_owned());
        if old.datatype != new.datatype {
            Some(Habit::Datatype(old.datatype.clone(), new.datatype.clone()))
        } else if old.lexical != new.lexical {
            Some(Habit::Spelling(old.datatype.clone()))
        } else {
            (tag(old) != tag(new)).then_some(Habit::LanguageCase)
        }
    }

    /// Whether both stores give the very same RDF terms.
    pub fn keeps_terms(&self) -> bool {
        !matches!(self, Habit::Datatype(..) | Habit::Spelling(_))
    }

    pub fn name(&self) -> String {
        match self {
            Habit::Datatype(old, new) => format!("{}-for-{}", short(new), short(old)),
            Habit::Spelling(datatype) => format!("{}-spelling", short(datatype)),
            Habit::LanguageCase => "language-case".into(),
            Habit::TypedLiteral(true) => "literal-for-typed-literal".into(),
            Habit::TypedLiteral(false) => "typed-literal-for-literal".into(),
            Habit::TypedString(true) => "string-without-datatype".into(),
            Habit::TypedString(false) => "string-with-datatype".into(),
            Habit::ColumnOrder => "column-order".into(),
        }
    }

    /// What the new store does. It quotes no value.
    pub fn title(&self) -> String {
        match self {
            Habit::Datatype(old, new) => format!("xsd:{} for xsd:{}", short(new), short(old)),
            Habit::Spelling(datatype) => format!("another spelling of xsd:{} values", short(datatype)),
            Habit::LanguageCase => "language tags in another case".into(),
            Habit::TypedLiteral(true) => r#""literal" for "typed-literal" in JSON"#.into(),
            Habit::TypedLiteral(false) => r#""typed-literal" for "literal" in JSON"#.into(),
            Habit::TypedString(true) => "plain strings without the datatype xsd:string in JSON".into(),
            Habit::TypedString(false) => "plain strings with the datatype xsd:string in JSON".into(),
            Habit::ColumnOrder => "the selected columns in another order".into(),
        }
    }
}
