//! One wrong semantics, stated so exactly that its wrong answer can be computed.

use super::rule::Rule;
use crate::sparql::referee::{CallResult, Callee, Datum};
use crate::sparql::syntax::{
    Case, Query, Step, Variation, Variations, XSD, parse_query, parse_trig, parse_update,
};

pub struct Model {
    /// Stable: it is the `cause` and the id of a finding, and baselines store it.
    pub name: &'static str,
    /// What is wrong, and what triggers it.
    pub title: &'static str,
    /// Of the witness, in TriG. Here and below, `:` and `xsd:` are declared.
    pub(super) data: &'static str,
    /// The query or update of the witness. A first line `#name` names a variation that it is to be sent with,
    /// and `#name 1` its second form.
    pub(super) text: &'static str,
    /// A query that is equivalent to the witness and avoids the fault; empty to have rd2 look for one.
    /// A model of a failure needs it, to show that the trigger makes the difference.
    pub(super) workaround: &'static str,
    pub(super) prediction: Prediction,
}

/// The place of an argument, and the term that it is taken for.
type ReadAs = (usize, Datum);

#[derive(Clone, Copy)]
pub(super) enum Prediction {
    /// The engine reads every query as if it were rewritten so.
    Always(Rule),
    /// The same, for a rule that needs the step as it was written, before [`super::normalise`].
    AsWritten(Rule),
    /// It does so only under some plans, so the places where the rule applies are tried one by one.
    AtSites(Rule),
    /// What a function or an operator gives instead, where it is wrong.
    Value(fn(Callee, &[&Datum]) -> Option<CallResult>),
    /// Which argument the engine reads as which other term, where it does.
    Argument(fn(Callee, &[&Datum]) -> Option<ReadAs>),
    /// Whether a sort, MIN or MAX over these values may come out in any way.
    Unordered(fn(&[&Datum]) -> bool),
    /// A sort may put one term in the place of another of the same value.
    ConfusedValues,
    /// A triple counts once for each FROM graph that has it.
    ConcatenatedGraphs,
    /// Whether a step has what makes the store fail with the error that it gives for the witness.
    Failure(fn(&Step) -> bool),
}

impl Model {
    /// The smallest case that shows the fault.
    pub fn witness(&self) -> Case {
        let (data, text) = (with_prefixes(self.data), with_prefixes(self.text));
        let step = parse_query(&text, None)
            .map(Step::Query)
            .or_else(|_| parse_update(&text, None).map(Step::Update))
            .expect("a test parses every witness");
        let mut words = self.text.lines().next().unwrap_or_default().split(' ');
        let variation = words.next().and_then(|word| Variation::named(word.strip_prefix('#')?));
        let mut variations = Variations::from_iter(variation);
        variations.variant = variation.and(words.next()).and_then(|it| it.parse().ok()).unwrap_or(0);
        let step = step.with_variations(variations);
        Case { data: parse_trig(&data).expect("a test parses every witness"), steps: vec![step] }
    }

    pub fn workaround(&self) -> Option<Query> {
        parse_query(&with_prefixes(self.workaround), None).ok()
    }

    /// Whether it says which error the store gives, and not which answer.
    pub fn is_of_failure(&self) -> bool {
        matches!(self.prediction, Prediction::Failure(_))
    }
}

fn with_prefixes(text: &str) -> String {
    let xsd = if text.contains("xsd:") { format!("PREFIX xsd: <{XSD}>\n") } else { String::new() };
    let is_used = text.replace("xsd:", "").replace("_:", "").contains(':');
    let own = if is_used { "PREFIX : <http://example.org/>\n" } else { "" };
    format!("{own}{xsd}{text}")
}

impl PartialEq for Model {
    fn eq(&self, other: &Model) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}
