//! The referee's word on a whole query.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::evaluator::{Bindings, DEFAULT_STEPS, Evaluator, Row};
use super::halt::{ErrorKind, Evaluated, Halt, QueryError, Refusal};
use super::hooks::Hooks;
use crate::cypher::syntax::{
    Answer, Binary, Clause, Expr, Freedom, Graph, Name, Open, Part, Query, Statement, SyntaxError, Value,
    check, parse_statements,
};

#[derive(Clone, Debug)]
pub struct Referee {
    pub steps: usize,
    pub hooks: Hooks,
}

/// What a query returned, and the graph after it if it writes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    pub answer: Answer,
    pub graph: Option<Graph>,
}

#[derive(Clone, Debug)]
pub struct Expectation {
    /// The outcome with every freedom settled in the plainest way.
    pub plain: Result<Outcome, QueryError>,
    pub lawful: Lawful,
    /// Those that the evaluation met, whether or not they reach the outcome.
    pub freedoms: BTreeSet<Freedom>,
    case: (Referee, Query, Graph),
    may_fail: OnceLock<bool>,
}

/// All outcomes that the language allows.
#[derive(Clone, Debug)]
pub enum Lawful {
    Table(Table),
    /// The query must fail, and change nothing.
    Error,
    /// This freedom has reached so far that no outcome can be called wrong.
    Anything(Freedom),
}

#[derive(Clone, Debug)]
pub struct Table {
    pub columns: Vec<Name>,
    /// Sorted by rank.
    pub rows: Vec<ExpectedRow>,
    /// The least and the most rows.
    pub count: (usize, usize),
    pub graph: Option<Graph>,
}

#[derive(Clone, Debug)]
pub struct ExpectedRow {
    pub cells: Vec<Value>,
    /// Why the row may be absent.
    pub doubt: Option<Freedom>,
    /// Rows of one rank come in any order.
    pub rank: usize,
}

impl Expectation {
    /// Whether a wrong answer can be told from a right one: each row is settled, or at least their number.
    pub fn is_firm(&self) -> bool {
        match &self.lawful {
            Lawful::Table(table) => {
                let is_blank = |row: &ExpectedRow| {
                    row.cells.iter().all(|cell| matches!(cell.as_open(), Some(Open::Any(_))))
                };
                table.count.0 == table.count.1 && !table.rows.iter().any(is_blank)
            }
            Lawful::Error => true,
            Lawful::Anything(_) => false,
        }
    }

    /// Whether the query returns rows or changes the graph.
    pub fn is_non_empty(&self) -> bool {
        self.plain.as_ref().is_ok_and(|outcome| {
            !outcome.answer.rows.is_empty()
                || outcome.graph.as_ref().is_some_and(|after| *after != self.case.2)
        })
    }

    /// Whether an engine may lawfully meet an error. Costs another evaluation, once.
    pub fn may_fail(&self) -> bool {
        let (referee, query, graph) = &self.case;
        *self.may_fail.get_or_init(|| {
            !matches!(self.lawful, Lawful::Table(_)) || referee.evaluator(query, graph, true).may_fail(query)
        })
    }
}

impl Default for Referee {
    fn default() -> Referee {
        Referee { steps: DEFAULT_STEPS, hooks: Hooks::default() }
    }
}

impl Referee {
    pub fn expect(&self, query: &Query, graph: &Graph) -> Result<Expectation, Refusal> {
        for expression in Part::Query(query).expressions() {
            if let Expr::Foreign(name, _) = expression {
                return Err(Refusal::of_function(name));
            }
        }
        let mut evaluator = self.evaluator(query, graph, true);
        let tracked = table(&mut evaluator, query);
        let mut freedoms = evaluator.freedoms;
        let plain = if freedoms.is_empty() {
            tracked.clone()
        } else {
            table(&mut self.evaluator(query, graph, false), query)
        };
        let lawful = match tracked {
            Ok(table) => Lawful::Table(table),
            Err(Halt::Error { required: true, .. }) => Lawful::Error,
            Err(Halt::Error { .. }) => Lawful::Anything(Freedom::Errors),
            Err(Halt::Open(freedom)) => Lawful::Anything(freedom),
            Err(Halt::Refused(refusal)) => return Err(refusal),
        };
        if let Lawful::Anything(freedom) = lawful {
            freedoms.insert(freedom);
        }
        let plain = match plain {
            Ok(Table { columns, rows, graph, .. }) => Ok(Outcome {
                answer: Answer { columns, rows: rows.into_iter().map(|row| row.cells).collect() },
                graph,
            }),
            Err(Halt::Error { error, .. }) => Err(error),
            Err(Halt::Open(freedom)) => {
                Err(QueryError { kind: ErrorKind::Semantic, message: freedom.sentence().into() })
            }
            Err(Halt::Refused(refusal)) => return Err(refusal),
        };
        Ok(Expectation {
            plain,
            lawful,
            freedoms,
            case: (self.clone(), query.clone(), graph.clone()),
            may_fail: OnceLock::new(),
        })
    }

    fn evaluator(&self, query: &Query, graph: &Graph, tracks: bool) -> Evaluator {
        let mut evaluator = Evaluator::new(graph, &self.hooks, self.steps, tracks);
        if !self.hooks.switches.is_empty() {
            let (mut seen, whole) = (BTreeSet::new(), Part::Query(query));
            let has_star =
                whole.clauses().any(|clause| clause.projection().is_some_and(|projection| projection.star));
            evaluator.read =
                whole.variables().filter(|name| !seen.insert(*name) || has_star).cloned().collect();
        }
        evaluator
    }
}

fn required<T>(kind: ErrorKind, message: String) -> Evaluated<T> {
    Err(Halt::Error { error: QueryError { kind, message }, required: true })
}

fn table(evaluator: &mut Evaluator, query: &Query) -> Evaluated<Table> {
    let columns = check(query).or_else(|invalid| required(ErrorKind::Semantic, invalid.message))?;
    let start = evaluator.clone();
    let mut rows = match evaluator.query(query, &Bindings::new(), &Bindings::new()) {
        Err(Halt::Error { error, .. }) if evaluator.freedoms.is_empty() && is_unavoidable(start, query) => {
            return required(error.kind, error.message);
        }
        result => result?,
    };
    if evaluator.graph.is_dangling() {
        return required(ErrorKind::Constraint, "a deleted node still has relationships".into());
    }
    if columns.is_empty() {
        rows = Vec::new().into();
    }
    let count =
        rows.count.unwrap_or((rows.rows.iter().filter(|row| row.doubt.is_none()).count(), rows.rows.len()));
    let rows = rows.rows.iter().map(|row| {
        let cells = columns
            .iter()
            .map(|name| row.bindings.get(name).map_or(Value::Null, |value| evaluator.current(value)))
            .collect();
        ExpectedRow { cells, doubt: row.doubt, rank: row.rank }
    });
    Ok(Table { rows: rows.collect(), columns, count, graph: query.writes().then(|| evaluator.graph.clone()) })
}

/// Whether the error arises in a clause whose every value is needed: a write, or the last RETURN.
fn is_unavoidable(mut evaluator: Evaluator, query: &Query) -> bool {
    fn is_strict(part: Part) -> bool {
        match part {
            // These need not evaluate every element of a list or a map that is written in place.
            Part::Expr(
                expression @ (Expr::Index(..)
                | Expr::Property(..)
                | Expr::Function(..)
                | Expr::Slice { .. }
                | Expr::Binary(Binary::In, ..)),
            ) if expression
                .operands()
                .iter()
                .any(|inner| matches!(inner, Expr::List(_) | Expr::Map(_) | Expr::Comprehension { .. })) =>
            {
                false
            }
            Part::Expr(
                Expr::Quantifier { .. }
                | Expr::Chain(..)
                | Expr::Subquery(..)
                | Expr::Pattern(_)
                | Expr::PatternComprehension { .. },
            ) => false,
            _ => part.children().into_iter().all(is_strict),
        }
    }
    let [clauses] = &query.branches[..] else { return false };
    let mut rows = vec![Row::default()];
    for clause in clauses {
        let Ok(next) = evaluator.clause(clause, rows, &Bindings::new()) else {
            let is_needed = match clause {
                Clause::Return(projection) => !projection.is_sliced() && projection.order.is_empty(),
                _ => clause.is_update(),
            };
            return is_needed && is_strict(Part::Clause(clause));
        };
        rows = next.rows;
    }
    false
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GraphError {
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error("line {line}: {message}")]
    Statement { line: usize, message: String },
}

/// The graph that a file's statements create.
pub fn read_graph(text: &str) -> Result<Graph, GraphError> {
    let mut evaluator = Evaluator::new(&Graph::default(), &Hooks::default(), 10 * DEFAULT_STEPS, false);
    for (line, statement) in parse_statements(text)? {
        let message = match statement {
            Statement::Index(index) => {
                evaluator.graph.indexes.insert(index);
                continue;
            }
            Statement::Query(query) => match evaluator.query(&query, &Bindings::new(), &Bindings::new()) {
                Ok(_) if evaluator.graph.is_dangling() => "a deleted node still has relationships".into(),
                Ok(_) => continue,
                Err(Halt::Error { error, .. }) => error.message,
                Err(Halt::Open(freedom)) => freedom.sentence().into(),
                Err(Halt::Refused(refusal)) => refusal.to_string(),
            },
        };
        return Err(GraphError::Statement { line, message });
    }
    Ok(evaluator.graph)
}
