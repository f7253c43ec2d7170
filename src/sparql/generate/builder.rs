//! The state of one query under construction, and the test that each new clause has to pass.

use smallvec::smallvec;

use super::catalog::{Catalog, GraphNumbers};
use super::scope::Scope;
use super::style::Style;
use super::{Feature, Features};
use crate::runtime::Random;
use crate::sparql::referee::{Active, Budget, Probe, Referee, Table};
use crate::sparql::syntax::{DatasetClause, Element, Expr, Iri, Var, Walk};

pub struct Builder<'r> {
    pub random: &'r mut Random,
    pub catalog: &'r Catalog,
    pub style: &'r Style,
    pub probe: Probe<'r>,
    pub base: Option<Iri>,
    /// The graphs that make up the query's default graph.
    default_graphs: GraphNumbers,
    pub named_graphs: Vec<Iri>,
    /// Every variable so far, in scope or not.
    pub mentioned: Vec<Var>,
    /// Whether this query may rest on freedoms that leave its verdict open.
    pub is_lax: bool,
    /// The most rows that a group may have after any of its clauses.
    pub max_rows: usize,
    /// How many more clauses may be tried, which bounds retries at every depth together.
    pub tries: usize,
    /// The kinds of clause that this query favours, so that each meets each: beside it and inside it.
    pub theme: Option<[usize; 2]>,
    /// Whether inner groups mostly end in an expression over the variables around them.
    pub is_prying: bool,
}

/// What is asked of the rows after a new clause.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    SomeRows,
    NoRows,
}

impl<'r> Builder<'r> {
    pub fn new(
        random: &'r mut Random,
        (catalog, style, referee): (&'r Catalog, &'r Style, &'r Referee),
        dataset: &DatasetClause,
        base: Option<&Iri>,
    ) -> Self {
        let existing = |name: &&Iri| catalog.graph_number(name).is_some();
        let (default_graphs, named_graphs) = if dataset.is_empty() {
            (smallvec![0], catalog.graph_names().to_vec())
        } else {
            let default = dataset.default.iter().filter_map(|name| catalog.graph_number(name));
            (default.collect(), dataset.named.iter().filter(existing).cloned().collect())
        };
        // A few large results, for engines that work in batches or change plan with size.
        let max_rows = if random.percent(4) { 300 } else { (catalog.size() / 4).clamp(36, 150) };
        Builder {
            probe: referee.probe(dataset, base, Budget { rows: 600, ..Budget::GENERATED }),
            is_lax: random.percent(8),
            random,
            catalog,
            style,
            base: base.cloned(),
            default_graphs,
            named_graphs,
            mentioned: Vec::new(),
            max_rows,
            tries: 0,
            theme: None,
            is_prying: false,
        }
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.random.percent(chance)
    }

    /// Whether to use a feature that usually has this chance in percent.
    pub fn chance(&mut self, feature: Feature, usual: usize) -> bool {
        self.style.chance(self.random, feature, usual)
    }

    /// Like [`Builder::chance`], for a feature of SPARQL 1.2.
    pub fn dares(&mut self, feature: Feature, usual: usize) -> bool {
        self.style.dares(self.random, feature, usual)
    }

    pub fn has_dataset_clause(&self) -> bool {
        self.default_graphs[..] != [0]
    }

    pub fn graphs(&self, active: &Active) -> GraphNumbers {
        match active {
            Active::Default => self.default_graphs.clone(),
            Active::Named(name) => self.catalog.graph_number(name).into_iter().collect(),
        }
    }

    /// A variable that nothing in `scope`, around it or in `taken` binds. It is often one that the query
    /// uses elsewhere, out of sight.
    pub fn fresh_var(&mut self, scope: &Scope, taken: &[Var]) -> Var {
        let is_free = |var: &Var| !scope.has(var) && !scope.is_outer(var) && !taken.contains(var);
        let wished = scope.wished.iter().find(|var| is_free(var));
        if let Some(var) = wished
            && self.random.percent(70)
        {
            return var.clone();
        }
        if self.random.percent(35)
            && let Some(var) = self.random.weighted(&self.mentioned, |var| usize::from(is_free(var)))
        {
            return var.clone();
        }
        self.unused_var()
    }

    /// Binds `expr` to a variable that it does not read.
    pub fn assign(&mut self, scope: &Scope, expr: Expr) -> Element {
        let var = self.fresh_var(scope, &expr.mentioned_vars());
        Element::Bind(expr, var)
    }

    /// The names to keep from the aliases of a SELECT over this group. RDF4J refuses one that the pattern
    /// uses even out of scope, so that is rare.
    pub fn unfit_aliases(&mut self, scope: &Scope) -> Vec<Var> {
        if self.percent(6) { Vec::new() } else { scope.elements.mentioned_vars() }
    }

    /// A variable that the query does not have yet.
    pub fn unused_var(&mut self) -> Var {
        let numbered = (self.mentioned.len()..).map(|number| Var::new(format!("v{number}")));
        let mut names = self.style.names.iter().cloned().chain(numbered);
        let var = names.find(|var| !self.mentioned.contains(var)).expect("the names never run out");
        self.mentioned.push(var.clone());
        var
    }

    /// Adds `element` to the group if its rows then meet `aim`, and else hands it back.
    pub fn offer(&mut self, scope: &mut Scope, element: Element, aim: Aim) -> Result<(), Element> {
        if !self.style.without.is_empty() && Features::of_part(&element).intersects(self.style.without) {
            return Err(element);
        }
        let Ok(rows) = self.probe.extend(&scope.rows, &element, &scope.graph) else {
            self.tries /= 2;
            return Err(element);
        };
        let mut vars = scope.vars();
        element.add_to_scope(&mut vars);

        if rows.len() > scope.max_rows || (self.style.feedback && !self.is_good(scope, &element, &rows, aim))
        {
            return Err(element);
        }
        let linked = self.linked_rows(&rows, &vars, &scope.outer);
        if self.style.feedback
            && aim == Aim::SomeRows
            && linked.is_empty()
            && !scope.linked.is_empty()
            && self.percent(80)
        {
            return Err(element);
        }
        scope.elements.push(element);
        scope.slots = self.slots(&rows, vars);
        (scope.rows, scope.linked) = (rows, linked);
        Ok(())
    }

    fn is_good(&mut self, scope: &Scope, element: &Element, rows: &Table, aim: Aim) -> bool {
        if !self.is_lax && !self.probe.is_firm(rows) && self.probe.is_firm(&scope.rows) {
            return false;
        }
        match aim {
            Aim::NoRows => rows.is_empty(),
            Aim::SomeRows if rows.is_empty() => scope.rows.is_empty(),
            // A clause that must change nothing is a test too: a MINUS that shares no variable, an OPTIONAL
            // that never matches, a BIND that always fails.
            Aim::SomeRows if self.probe.same_rows(rows, &scope.rows) => self.percent(match element {
                Element::Minus(_) | Element::Optional(_) | Element::Bind(..) => 40,
                _ => 20,
            }),
            // One row leaves later clauses nothing to tell apart.
            Aim::SomeRows if rows.len() == 1 && scope.depth == 0 && scope.elements.is_empty() => {
                scope.is_grouped || self.percent(35)
            }
            Aim::SomeRows => true,
        }
    }
}
