//! A query under construction, with its variables and what it has computed so far.

use crate::cypher::referee::{Bindings, Execution};
use crate::cypher::syntax::{Clause, Expr, Graph, Name, Part, Projection, Type, Value};
use crate::runtime::Random;

pub(super) type Variables = Vec<(Name, Type)>;

#[derive(Clone, Debug)]
pub(super) struct Draft {
    pub clauses: Vec<Clause>,
    pub scope: Variables,
    /// The variables of an enclosing query, which stay in scope through every WITH.
    pub outer: Variables,
    /// The variables of the last clause that bound any.
    pub newest: Vec<Name>,
    pub execution: Execution,
    /// How many subqueries enclose it.
    pub nesting: usize,
    /// How many iterations over a list enclose it.
    pub iterations: usize,
}

impl Draft {
    pub fn new(graph: &Graph) -> Draft {
        Draft {
            clauses: Vec::new(),
            scope: Vec::new(),
            outer: Vec::new(),
            newest: Vec::new(),
            execution: Execution::new(graph),
            nesting: 0,
            iterations: 0,
        }
    }

    pub fn graph(&self) -> &Graph {
        self.execution.graph()
    }

    /// The first row.
    pub fn row(&self) -> Bindings {
        self.execution.rows().next().cloned().unwrap_or_default()
    }

    fn on(&self, row: Bindings, scope: Variables) -> Draft {
        Draft {
            clauses: Vec::new(),
            outer: scope.clone(),
            scope,
            newest: self.newest.clone(),
            execution: self.execution.nested(row, true),
            nesting: self.nesting,
            iterations: self.iterations,
        }
    }

    /// One of its rows, to which the next clause is fitted.
    pub fn sample(&self, random: &mut Random) -> Draft {
        let row = self.execution.rows().nth(random.below(self.execution.rows().len()));
        self.on(row.cloned().unwrap_or_default(), self.scope.clone())
    }

    /// A sample with more variables.
    pub fn with(&self, variables: &[(Name, Type)], values: Bindings) -> Draft {
        let scope = [&self.scope, variables].concat();
        Draft {
            newest: self.newest_of(&scope),
            ..self.on(self.row().into_iter().chain(values).collect(), scope)
        }
    }

    /// What is newest once the scope has become this.
    pub fn newest_of(&self, scope: &[(Name, Type)]) -> Vec<Name> {
        let added = scope.iter().filter(|variable| !self.scope.contains(variable));
        let added = Vec::from_iter(added.map(|(name, _)| name.clone()));
        if added.is_empty() { self.newest.clone() } else { added }
    }

    /// The start of a subquery of a sample that sees only these variables.
    pub fn importing(&self, scope: Variables, stays: bool) -> Draft {
        let mut row = self.row();
        row.retain(|name, _| scope.iter().any(|(own, _)| own == name));
        let outer = if stays { scope.clone() } else { Vec::new() };
        Draft {
            clauses: Vec::new(),
            scope,
            outer,
            newest: self.newest.clone(),
            execution: self.execution.nested(row, stays),
            nesting: self.nesting + 1,
            iterations: self.iterations,
        }
    }

    /// The rows that a projection gives, with these variables.
    pub fn projected(&self, projection: &Projection, scope: Variables) -> Option<Draft> {
        let execution = self.execution.then(&Clause::With(projection.clone()))?;
        Some(Draft {
            clauses: Vec::new(),
            newest: self.newest_of(&scope),
            scope,
            outer: self.outer.clone(),
            execution,
            ..*self
        })
    }

    /// On the first row.
    pub fn value(&self, expression: &Expr) -> Option<Value> {
        self.execution.nested(Bindings::new(), false).value(expression, &self.row())
    }

    pub fn of_type(&self, kind: &Type) -> Vec<Name> {
        self.scope.iter().filter(|(_, own)| own == kind).map(|(name, _)| name.clone()).collect()
    }

    /// Whether its last clause could show little: a write without effect, or a first MATCH of one row.
    pub fn is_idle_after(&self, before: &Draft) -> bool {
        match self.clauses.last() {
            Some(Clause::Merge { .. }) | None => false,
            Some(Clause::Match { .. }) if self.clauses.len() == 1 && self.nesting == 0 => {
                self.execution.rows().len() == 1
            }
            Some(clause) => Part::Clause(clause).writes() && self.graph() == before.graph(),
        }
    }

    pub fn ends_in_update(&self) -> bool {
        self.clauses.last().is_some_and(Clause::is_update)
    }
}
