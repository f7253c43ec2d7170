//! What is left of a failure once its constants and names are taken away.

use std::collections::BTreeSet;

use crate::sparql::generate::{Family, Feature, Features};
use crate::sparql::referee::{Budget, Quirks, Referee};
use crate::sparql::syntax::{
    Answer, BinaryOp, Builtin, Case, Dataset, Datatype, Element, Expr, Form, Function, Group, Iri, Literal,
    Projection, Query, Site, Step, Term, Var, Visit, Walk, Xsd,
};

/// These only supply rows or carry a value to where it can be seen. Which of them a reduction ends on is
/// chance, so they count only where there is nothing else.
const SCAFFOLDING: [Feature; 6] = [
    Feature::SELECT_EXPRESSION,
    Feature::PREDICATE_VARIABLE,
    Feature::BOUND,
    Feature::NOT,
    Feature::of_builtin(Builtin::Str),
    Feature::EMPTY_GROUP,
];

/// A wrong operator or function would have been lifted out of these, or of a path. One that stays beside
/// them only shows what the store assumed about its variables.
const SCOPES: [Feature; 5] =
    [Feature::OPTIONAL, Feature::MINUS, Feature::UNION, Feature::SUBQUERY, Feature::GRAPH_VARIABLE];

/// The features of every step.
pub fn features_of(steps: &[Step]) -> Features {
    steps.iter().map(Features::of_step).fold(Features::default(), Features::union)
}

/// The features of a reduced case that tell its cause from another.
pub fn telling_features(steps: &[Step]) -> Features {
    let all = features_of(steps);
    let is_about_scope = is_about_scope(all);
    let used = || all.iter().filter(|feature| *feature != Feature::SELECT);
    let is_bystander =
        |feature: &Feature| SCAFFOLDING.contains(feature) || is_about_scope && computes(*feature);
    let telling: Features = used().filter(|feature| !is_bystander(feature)).collect();
    if telling.is_empty() {
        used().filter(|feature| *feature != Feature::SELECT_EXPRESSION).collect()
    } else {
        telling
    }
}

/// Whether an OPTIONAL stands inside another, which engines plan apart from one that stands alone.
pub fn nests_optionals(steps: &[Step]) -> bool {
    let is_optional = |element: &Element| matches!(element, Element::Optional(_));
    Element::count(
        steps,
        |it| matches!(it, Element::Optional(group) if Element::count(group, is_optional) > 0),
    ) > 0
}

fn is_about_scope(features: Features) -> bool {
    features.iter().any(|feature| SCOPES.contains(&feature) || feature.family() == Family::Paths)
}

fn is_slice(feature: Feature) -> bool {
    matches!(feature, Feature::LIMIT | Feature::OFFSET)
}

/// Whether it is an operator, a cast or a function.
pub fn computes(feature: Feature) -> bool {
    matches!(feature.family(), Family::Operators | Family::Casts) || feature.is_function()
}

/// The kinds of term in a case, but for IRIs and integers, to which reduction turns any term whose kind does
/// not matter, and booleans that are no operands.
pub fn term_families(case: &Case) -> BTreeSet<&'static str> {
    let mut families = BTreeSet::new();
    let features = features_of(&case.steps);
    let only_places_rows = features.contains(Feature::DISTINCT) && features.iter().any(is_slice);
    if only_places_rows || is_about_scope(features) && features.iter().any(|it| computes(it) || is_slice(it))
    {
        return families;
    }
    for_each_term(case, &mut |term| families.extend(family(term)));
    if !compares(&case.steps) {
        families.remove("boolean");
    }
    if !case.data.quads().any(|(_, triple)| triple.has_blank()) {
        families.remove("blank");
    }
    families
}

/// Each with the place of its argument, counted from the pattern, and the texts that show it.
const REGEX_CONSTRUCTS: [(&str, usize, &[&str]); 6] = [
    ("line-flag", 2, &["m", "s"]),
    ("case-or-space-flag", 2, &["i", "x"]),
    ("back-reference", 0, &["\\1", "\\2"]),
    ("class-escape", 0, &["\\w", "\\W", "\\d", "\\D", "\\s", "\\S", "\\p", "\\P"]),
    ("replacement-escape", 1, &["\\"]),
    ("replacement-group", 1, &["$"]),
];

/// The most particular construct in the patterns, replacements and flags of REGEX and REPLACE.
pub fn regex_construct(steps: &[Step]) -> Option<&'static str> {
    let mut calls: Vec<[String; 3]> = Vec::new();
    Expr::each(steps, &mut |expr| {
        let Expr::Call(Function::Builtin(builtin), arguments) = expr else { return };
        let text = |place: usize| match arguments.get(place) {
            Some(Expr::Term(Term::Literal(literal))) => literal.lexical.to_string(),
            _ => String::new(),
        };
        match builtin {
            Builtin::Regex => calls.push([text(1), String::new(), text(2)]),
            Builtin::Replace => calls.push([1, 2, 3].map(text)),
            _ => {}
        }
    });
    let is_used = |place: usize, signs: &[&str]| {
        calls.iter().any(|call| signs.iter().any(|sign| call[place].contains(sign)))
    };
    REGEX_CONSTRUCTS.into_iter().find(|(_, place, signs)| is_used(*place, signs)).map(|(name, ..)| name)
}

/// `IN ()`, `CONCAT()` or `COALESCE()`, which stores treat apart from lists with members.
pub fn has_empty_list(steps: &[Step]) -> bool {
    let is_empty = |expr: &Expr| match expr {
        Expr::In { list, .. } | Expr::Call(Function::Builtin(Builtin::Concat | Builtin::Coalesce), list) => {
            list.is_empty()
        }
        _ => false,
    };
    Expr::count(steps, is_empty) > 0
}

/// Whether `expr` fails on the constants that it is given, and the steps do more than show that.
pub fn spreads_a_constant_error(steps: &[Step], expr: &Expr) -> bool {
    let is_beyond = |feature| {
        !matches!(feature, Feature::SELECT | Feature::SELECT_EXPRESSION)
            && !Features::of_part(expr).contains(feature)
    };
    is_constant_error(expr) && features_of(steps).iter().any(is_beyond)
}

/// Whether it fails on the constants that it is given.
pub fn is_constant_error(expr: &Expr) -> bool {
    let operands = expr.operands();
    if expr.has_aggregate() || operands.is_empty() || !operands.iter().all(|it| matches!(it, Expr::Term(_))) {
        return false;
    }
    let bind = Group::of([Element::Bind(expr.clone(), Var::new("value"))]);
    let query = Query::new(Form::Select(Projection::default()), bind.into());
    let answer = Referee::new(&Dataset::default(), Quirks::default()).answer(&query, Budget::GENERATED);
    matches!(answer, Ok(Answer::Solutions(solutions)) if solutions.rows == [[None]])
}

/// Whether values are compared or sorted, or only stored.
pub(super) fn compares(steps: &[Step]) -> bool {
    let comparisons = BinaryOp::COMPARISONS.map(Feature::of_operator);
    let sorts = [Feature::ORDER_BY, Feature::MIN, Feature::MAX];
    steps.is_empty() || features_of(steps).intersects(comparisons.into_iter().chain(sorts).collect())
}

pub(super) fn is_boolean(term: &Term) -> bool {
    term.as_literal().and_then(Literal::xsd) == Some(Xsd::Boolean)
}

fn family(term: &Term) -> Option<&'static str> {
    let datatype = match term {
        Term::Iri(_) => return None,
        Term::Blank(_) => return Some("blank"),
        Term::Triple(_) => return Some(Feature::TRIPLE_TERM.name()),
        Term::Literal(literal) => &literal.datatype,
    };
    Some(match datatype {
        Datatype::Xsd(Xsd::Integer) => return None,
        Datatype::Xsd(Xsd::Boolean) => "boolean",
        Datatype::Xsd(Xsd::String) => "string",
        Datatype::Xsd(Xsd::Decimal) => "decimal",
        // Which of the two shows a fault of rounding depends on the value.
        Datatype::Xsd(Xsd::Float | Xsd::Double) => "floating-point",
        Datatype::Xsd(Xsd::DateTime) => "datetime",
        Datatype::Xsd(_) => "derived-integer",
        Datatype::Tagged(language) if language.direction().is_some() => Feature::BASE_DIRECTION.name(),
        Datatype::Tagged(_) => "language-tag",
        Datatype::Other(_) => "other-datatype",
    })
}

/// Every constant of the steps, predicates and graph names included, in the order of the text.
pub(super) fn for_each_constant(steps: &[Step], each: &mut dyn FnMut(&Term)) {
    struct Constants<'a>(&'a mut dyn FnMut(&Term));
    impl Visit for Constants<'_> {
        fn term(&mut self, term: &Term) {
            if term.as_iri().is_none() {
                self.0(term);
            }
        }
        fn iri(&mut self, iri: &Iri) {
            self.0(&iri.clone().into());
        }
    }
    for step in steps {
        step.walk(&mut Constants(each));
        if let Step::GraphStore(request) = step {
            request.body.iter().for_each(|triple| Term::each(triple, each));
        }
    }
}

/// The terms of the data, then the constants of the steps. A triple term is followed by its parts.
pub fn for_each_term(case: &Case, each: &mut dyn FnMut(&Term)) {
    for (name, graph) in case.data.graphs() {
        name.iter().for_each(|name| each(&(*name).clone().into()));
        graph.iter().for_each(|triple| Term::each(triple, each));
    }
    for_each_constant(&case.steps, each);
}
