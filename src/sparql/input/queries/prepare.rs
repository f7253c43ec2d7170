//! Completes a text, and decides whether it may be sent.

use super::named::Status;
use crate::sparql::syntax::{
    Element, NoQuery, Novelty, Operation, Prefix, Prefixes, RawQuery, Site, Update, Visit, Walk, Written,
    complete_query, complete_update,
};
use crate::text::SyntaxError;

pub const HAS_SERVICE: &str =
    "it has SERVICE, which makes the store call another server; --allow-service sends it";
const HAS_LOAD: &str = "it has LOAD, which rd2 never runs";

pub enum Prepared {
    Query { text: String, status: Status, added_prefixes: Vec<Prefix>, uses_1_2: bool },
    Update(Written<Update>),
}

/// What becomes of an update.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Updates {
    Sent,
    NotAllowed,
    /// It has no file of its own.
    Never,
}

pub struct Preparation<'a> {
    pub base: &'a str,
    pub prefixes: &'a Prefixes,
    pub allow_service: bool,
    pub updates: Updates,
}

/// Why a user's query or update is not sent, if it is not.
pub fn objection(tree: &impl Walk, allow_service: bool) -> Option<&'static str> {
    struct Loads(bool);
    impl Visit for Loads {
        fn operation(&mut self, operation: &Operation) {
            self.0 |= matches!(operation, Operation::Load { .. });
        }
    }
    let (mut loads, mut has_service) = (Loads(false), false);
    tree.walk(&mut loads);
    Element::each(tree, &mut |element| has_service |= matches!(element, Element::Service { .. }));
    loads.0.then_some(HAS_LOAD).or((has_service && !allow_service).then_some(HAS_SERVICE))
}

pub fn not_sent(text: String, why: impl Into<Box<str>>) -> Prepared {
    Prepared::Query { text, status: Status::NotSent(why.into()), added_prefixes: Vec::new(), uses_1_2: false }
}

impl Preparation<'_> {
    pub fn prepare(&self, text: String) -> Prepared {
        match complete_query(&text, self.base, self.prefixes) {
            Ok(Written { tree, text, added_prefixes }) => match objection(&tree, self.allow_service) {
                Some(why) => not_sent(text, why),
                None => Prepared::Query {
                    text,
                    status: Status::Valid,
                    added_prefixes,
                    uses_1_2: Novelty::is_in(&tree),
                },
            },
            Err(error) if error.is_over_a_limit() => not_sent(text, error.to_string()),
            Err(error) => match complete_update(&text, self.base, self.prefixes) {
                // An empty text is a valid update, but nobody means it as one.
                Ok(written) if !written.tree.operations.is_empty() => self.update(written),
                as_update => self.unparsed(text, error, as_update.err()),
            },
        }
    }

    fn update(&self, written: Written<Update>) -> Prepared {
        let unasked = match self.updates {
            Updates::Sent => None,
            Updates::NotAllowed => Some("it is an update; --allow-updates sends it"),
            Updates::Never => Some("it is an update, and those are sent only from files of their own"),
        };
        match objection(&written.tree, self.allow_service).or(unasked) {
            Some(why) => not_sent(written.text, why),
            None => Prepared::Update(written),
        }
    }

    fn unparsed(&self, text: String, error: SyntaxError, as_update: Option<SyntaxError>) -> Prepared {
        match RawQuery::screen(text.as_str().into()) {
            Ok(raw) if raw.has_service() && !self.allow_service => not_sent(text, HAS_SERVICE),
            Ok(mut raw) => {
                let (added_prefixes, status) =
                    (raw.complete(self.prefixes), Status::Unparsed(error.to_string().into()));
                Prepared::Query { text: raw.text().to_string(), status, added_prefixes, uses_1_2: false }
            }
            Err(NoQuery::Update) => {
                let further = as_update.filter(|it| (it.line, it.column) > (error.line, error.column));
                let error = further.unwrap_or(error);
                not_sent(
                    text,
                    format!("it has a keyword of an update and does not parse, so it is never sent: {error}"),
                )
            }
            Err(why) => not_sent(text, format!("{error}; it is not sent as it stands, since {why}")),
        }
    }
}
