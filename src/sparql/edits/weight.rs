//! The order in which one case is simpler than another. Every step of a reduction goes down in it, so
//! reduction ends, and of several forms of one failure it settles on the same.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::case_features::features_of;
use crate::sparql::generate::{Family, Feature};
#[cfg(feature = "internals")]
use crate::sparql::syntax::Case;
use crate::sparql::syntax::{
    Body, Builtin, Dataset, Datatype, Element, Expr, GraphSet, Group, Iri, Node, Often, Operation, Path,
    Projection, Prologue, Spelling, Step, Term, Triple, Triples, Values, Var, Visit, Walk, Xsd,
};

/// Compared field by field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight {
    /// Everything beyond plain triple patterns.
    constructs: usize,
    nodes: usize,
    quads: usize,
    /// The kinds and lengths of the constants.
    terms: usize,
}

/// More than any two features differ by, so that fewer operators beat plainer ones.
const OPERATOR: usize = 250;
/// Less than an operator and more than triple patterns: rows come from the data if they can.
const TABLE: usize = 30;
const ODDITY: usize = 100 * OPERATOR;
const SPELLING: usize = 10;

impl Weight {
    #[cfg(feature = "internals")]
    pub fn of(case: &Case) -> Self {
        Self::of_steps(&case.steps) + Self::of_data(&case.data)
    }

    pub fn of_steps(steps: &[Step]) -> Self {
        let constructs = features_of(steps).iter().map(feature_weight).sum();
        let mut weight = Weight { constructs, ..Weight::default() };
        for step in steps {
            step.walk(&mut weight);
            weight.constructs += OPERATOR;
            match step {
                Step::Query(query) => weight.spelling(&query.prologue, query.spelling),
                Step::Update(update) => weight.spelling(&update.prologue, update.spelling),
                Step::GraphStore(request) => {
                    weight.constructs += OPERATOR;
                    weight.nodes += request.body.len();
                    request.body.iter().flat_map(Triple::terms).for_each(|term| weight.term(term));
                }
            }
        }
        weight
    }

    pub(super) fn of_data(data: &Dataset) -> Self {
        let in_named: usize = data.named.values().map(|graph| graph.len() + 1).sum();
        let terms: usize = data.quads().flat_map(|(_, triple)| triple.terms()).map(term_weight).sum();
        Weight { quads: data.len(), terms: terms + in_named, ..Weight::default() }
    }

    fn spelling(&mut self, prologue: &Prologue, mut spelling: Spelling) {
        let unusual = spelling.choices_mut().iter().filter(|often| ***often != Often::Never).count();
        self.constructs += SPELLING * (unusual + usize::from(prologue.base.is_some()));
    }
}

/// Of siblings such as `<` and `>`, the one that is listed first among the features is the lighter.
pub(super) fn feature_weight(feature: Feature) -> usize {
    static PLACES: LazyLock<FxHashMap<Feature, usize>> = LazyLock::new(|| {
        let mut features = Feature::all();
        features.sort_by_key(|it| it.family() == Family::Sparql12);
        features.into_iter().zip(0..).collect()
    });
    match feature {
        Feature::SELECT | Feature::EMPTY_GROUP | Feature::COUNT_STAR => 0,
        Feature::PREDICATE_VARIABLE | Feature::BLANK_NODE | Feature::REPEATED_VARIABLE => 2,
        Feature::SELECT_EXPRESSION => 5,
        Feature::VALUES | Feature::UNDEF | Feature::BOUND => 10,
        Feature::NOT => 12,
        // Less than VALUES, so that a triple term stays in the query where the failure allows.
        Feature::TRIPLE_TERM | Feature::BASE_DIRECTION => 6,
        // More than VALUES beside a nested group, which means the same where nothing is grouped.
        Feature::TRAILING_VALUES => 2 * OPERATOR,
        _ if feature == Feature::of_builtin(Builtin::Str) => 14,
        _ => 40 + PLACES.get(&feature).copied().unwrap_or(PLACES.len()),
    }
}

pub(super) fn term_weight(term: &Term) -> usize {
    const KIND: usize = 1 << 12;
    let literal = match term {
        Term::Iri(_) => return 0,
        Term::Blank(_) => return 8 * KIND,
        Term::Triple(triple) => {
            return 12 * KIND + triple.terms().into_iter().map(term_weight).sum::<usize>();
        }
        Term::Literal(literal) => literal,
    };
    let kind = match &literal.datatype {
        Datatype::Xsd(Xsd::Boolean) => 2,
        Datatype::Xsd(Xsd::Integer) => 1,
        Datatype::Xsd(Xsd::String) => 3,
        Datatype::Xsd(Xsd::Decimal) => 4,
        Datatype::Xsd(Xsd::Double) => 5,
        Datatype::Xsd(Xsd::Float) => 6,
        Datatype::Tagged(language) => 7 + usize::from(language.direction().is_some()),
        Datatype::Xsd(Xsd::DateTime) => 9,
        Datatype::Xsd(_) => 10,
        Datatype::Other(_) => 11,
    };
    let text: usize = literal.lexical.chars().map(|c| if "01ab".contains(c) { 1 } else { 2 }).sum();
    kind * KIND + text + literal.language().map_or(0, |language| language.as_str().len())
}

impl Visit for Weight {
    /// Stores differ on a variable that is selected twice, or used before AS names it. Edits may not bring
    /// that in, or they would slip to it.
    fn projection(&mut self, projection: &Projection) {
        for (position, item) in projection.items.iter().enumerate() {
            let is_repeated = projection.items[..position].iter().any(|earlier| earlier.var == item.var);
            let mut exprs = projection.items[..=position].iter().filter_map(|it| it.expr.as_ref());
            let is_reused =
                item.expr.is_some() && exprs.any(|expr| expr.mentioned_vars().contains(&item.var));
            self.constructs += ODDITY * usize::from(is_repeated || is_reused);
        }
    }

    fn body(&mut self, body: &Body) {
        // As much as the BIND that shows such a key on its own.
        let keys = body.group_by.iter().map(|key| &key.expr).chain(body.order_by.iter().map(|key| &key.expr));
        self.constructs += OPERATOR * keys.filter(|key| !matches!(key.bare(), Expr::Var(_))).count();
        self.nodes += body.order_by.iter().filter(|key| key.direction.is_some()).count();
        self.terms += (body.limit.unwrap_or(0).min(1000) + body.offset.unwrap_or(0).min(1 << 24)) as usize;
    }

    fn group(&mut self, _: &Group) {
        self.nodes += 1;
    }

    fn element(&mut self, element: &Element) {
        if !matches!(element, Element::Triples(_) | Element::Values(_)) {
            self.constructs += OPERATOR;
        }
    }

    fn triples(&mut self, triples: &Triples) {
        let objects: usize = triples.properties.iter().map(|property| property.objects.len()).sum();
        self.constructs += SPELLING * objects.saturating_sub(1);
    }

    fn node(&mut self, node: &Node) {
        self.constructs += match node {
            Node::Var(_) | Node::Term(_) => return,
            Node::Anonymous(_) | Node::List(_) | Node::TripleTerm(_) => SPELLING,
            Node::Reified(..) => OPERATOR,
            Node::Annotated(_, annotations) => OPERATOR * annotations.len(),
        };
        self.nodes += 1;
    }

    fn path(&mut self, path: &Path) {
        self.constructs += match path {
            Path::Link(_) => 0,
            Path::Paren(_) => SPELLING,
            _ => OPERATOR,
        };
    }

    fn values(&mut self, values: &Values) {
        self.constructs += TABLE;
        self.nodes +=
            values.rows.iter().map(|row| 1 + row.iter().filter(|cell| cell.is_none()).count()).sum::<usize>();
    }

    fn expr(&mut self, expr: &Expr) {
        match expr {
            // A constant says more than a variable, and frees the pattern that bound it.
            Expr::Var(_) => self.nodes += 1,
            Expr::Term(_) => {}
            Expr::Paren(_) => self.constructs += SPELLING,
            // So that `!BOUND(?x)` is lighter than any other condition that is no constant.
            Expr::Bound(_) => self.constructs += SPELLING,
            _ => self.constructs += OPERATOR,
        }
    }

    fn operation(&mut self, operation: &Operation) {
        self.constructs += OPERATOR;
        if let Operation::Clear { target, .. } | Operation::Drop { target, .. } = operation {
            self.nodes += 2 * usize::from(matches!(target, GraphSet::All | GraphSet::Named));
        }
    }

    fn var(&mut self, _: &Var) {
        self.nodes += 1;
    }

    fn term(&mut self, term: &Term) {
        self.nodes += usize::from(term.as_iri().is_none());
        self.terms += term_weight(term);
    }

    fn iri(&mut self, _: &Iri) {
        self.nodes += 1;
    }
}

impl std::ops::Add for Weight {
    type Output = Self;

    fn add(self, other: Weight) -> Self {
        Weight {
            constructs: self.constructs + other.constructs,
            nodes: self.nodes + other.nodes,
            quads: self.quads + other.quads,
            terms: self.terms + other.terms,
        }
    }
}
