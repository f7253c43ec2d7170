//! Tells which known bug of Oxigraph 0.5.13 a query exposes: the one whose workaround makes its answer right.

use std::panic::{AssertUnwindSafe, catch_unwind};

use oxigraph::io::RdfFormat;
use oxigraph::sparql::{QueryResults, SparqlEvaluator};
use oxigraph::store::Store;
use rd2::internals::finding::Verdict;
use rd2::internals::sparql::generate::{Generated, Round};
use rd2::internals::sparql::judge::judge_answer;
use rd2::internals::sparql::referee::{Budget, Expectation, Quirks, Referee};
use rd2::internals::sparql::syntax::*;

type Workaround = fn(&mut Query, &mut Dataset);

pub const KNOWN_BUGS: [(&str, Workaround); 5] = [
    ("zero divided by a decimal", |query, _| query.walk_mut(&mut AvoidZeroDividends)),
    ("duplicates of a path alternative", |query, _| query.walk_mut(&mut AlternativesAsUnions)),
    ("a triple shared by two FROM graphs", merge_default_graphs),
    ("a subquery under GRAPH ?g", |query, data| {
        query.walk_mut(&mut GraphByGraph(data.named.keys().cloned().collect()))
    }),
    ("ORDER BY over numbers and strings", |query, _| sort_numbers_apart(&mut query.body)),
];

pub struct Oxigraph(Store);

impl Oxigraph {
    pub fn new(data: &Dataset) -> Self {
        let store = Store::new().unwrap();
        store.load_from_slice(RdfFormat::NQuads, &data.to_nquads()).unwrap();
        Oxigraph(store)
    }

    /// `None` if it refuses the query or panics.
    pub fn answer(&self, text: &str) -> Option<Answer> {
        let evaluate = || {
            Some(match SparqlEvaluator::new().parse_query(text).ok()?.on_store(&self.0).execute().ok()? {
                QueryResults::Boolean(value) => Answer::Boolean(value),
                QueryResults::Solutions(solutions) => {
                    let vars: Vec<Var> =
                        solutions.variables().iter().map(|var| Var::new(var.as_str())).collect();
                    let rows = solutions.map(|row| {
                        row.map(|row| row.values().iter().map(|cell| cell.as_ref().map(Term::from)).collect())
                    });
                    Answer::Solutions(Solutions { vars, rows: rows.collect::<Result<_, _>>().ok()? })
                }
                QueryResults::Graph(triples) => {
                    let own = |found: oxrdf::Triple| {
                        Triple::new(
                            Term::from(&oxrdf::Term::from(found.subject)),
                            Term::iri(found.predicate.as_str()),
                            Term::from(&found.object),
                        )
                    };
                    Answer::Graph(triples.map(|found| found.map(own)).collect::<Result<_, _>>().ok()?)
                }
            })
        };
        catch_unwind(AssertUnwindSafe(evaluate)).ok()?
    }

    fn verdict(&self, query: &Query, expectation: &Expectation) -> Option<Option<Verdict>> {
        let answer = self.answer(&query.to_string())?;
        Some(judge_answer(expectation, &Ok(answer)).map(|mismatch| mismatch.verdict))
    }

    /// The indexes into [`KNOWN_BUGS`]. The round's literals must be ones that Oxigraph does not rewrite.
    pub fn exposed(&self, round: &Round, generated: &Generated) -> Vec<usize> {
        if self.verdict(&generated.query, &generated.expectation) != Some(Some(Verdict::Bug)) {
            return Vec::new();
        }
        let is_cure = |index: &usize| {
            let (mut query, mut data) = (generated.query.clone(), Dataset::clone(round.data()));
            KNOWN_BUGS[*index].1(&mut query, &mut data);
            query != generated.query
                && Referee::new(&data, Quirks::default()).expect(&query, Budget::GENERATED).is_ok_and(
                    |expected| expected.firm && Oxigraph::new(&data).verdict(&query, &expected) == Some(None),
                )
        };
        (0..KNOWN_BUGS.len()).filter(is_cure).collect()
    }
}

/// `a / b` becomes `IF(a = 0, a * b, a) / IF(a = 0, 1, b)`.
struct AvoidZeroDividends;

impl VisitMut for AvoidZeroDividends {
    fn expr(&mut self, expr: &mut Expr) {
        let Expr::Binary(BinaryOp::Divide, dividend, divisor) = expr else { return };
        let (a, b) = ((**dividend).clone(), (**divisor).clone());
        let is_zero = Expr::binary(BinaryOp::Equal, a.clone(), Expr::Term(Term::integer(0)));
        let choose = |then, otherwise| {
            Expr::Call(Function::Builtin(Builtin::If), vec![is_zero.clone(), then, otherwise])
        };
        **dividend = choose(Expr::binary(BinaryOp::Multiply, a.clone(), b.clone()), a);
        **divisor = choose(Expr::Term(Term::integer(1)), b);
    }
}

struct AlternativesAsUnions;

impl VisitMut for AlternativesAsUnions {
    fn element(&mut self, element: &mut Element) {
        if let Element::Triples(Triples { subject, properties }) = element
            && let [Property { verb: Verb::Path(Path::Alternative(left, right)), objects }] = &properties[..]
            && let [object] = &objects[..]
        {
            let branch = |path: &Path| {
                Group::of([Element::Triples(Triples::single(
                    subject.clone(),
                    Verb::Path(path.clone()),
                    object.clone(),
                ))])
            };
            *element = Element::Union(vec![branch(left), branch(right)]);
        }
    }
}

fn merge_default_graphs(query: &mut Query, data: &mut Dataset) {
    if query.dataset.default.len() > 1 {
        let merged = query.dataset.default.iter().flat_map(|name| data.named[name].clone()).collect();
        query.dataset.default = vec![Iri::new("http://example.org/merged")];
        data.named.insert(query.dataset.default[0].clone(), merged);
    }
}

/// `GRAPH ?g { SELECT … }` becomes a union over these graphs.
struct GraphByGraph(Vec<Iri>);

impl VisitMut for GraphByGraph {
    fn element(&mut self, element: &mut Element) {
        if let Element::Graph(VarOrIri::Var(var), pattern) = element
            && let [Element::Select(_)] = pattern.elements[..]
        {
            let branch = |name: &Iri| {
                let values = Values { vars: vec![var.clone()], rows: vec![vec![Some(name.clone().into())]] };
                Group::of([
                    Element::Graph(VarOrIri::Iri(name.clone()), pattern.clone()),
                    Element::Values(values),
                ])
            };
            *element = Element::Union(self.0.iter().map(branch).collect());
        }
    }
}

/// Sorts first by whether the first key is a number, so that no number is compared with a string.
fn sort_numbers_apart(body: &mut Body) {
    if let Some(OrderKey { expr, direction }) = body.order_by.first().cloned() {
        let tests = [Builtin::IsLiteral, Builtin::IsNumeric];
        let keys = tests.map(|test| OrderKey {
            expr: Expr::Call(Function::Builtin(test), vec![expr.clone()]),
            direction,
        });
        let as_number = |key: OrderKey| OrderKey {
            expr: Expr::Call(Function::Cast(Xsd::Integer), vec![key.expr]),
            ..key
        };
        body.order_by.splice(0..0, keys.map(as_number));
    }
}
