//! Group graph patterns, grown clause by clause.

use super::{path, triples, values};
use crate::sparql::generate::Feature;
use crate::sparql::generate::builder::{Aim, Builder};
use crate::sparql::generate::data::graph_name;
use crate::sparql::generate::expression::negation;
use crate::sparql::generate::scope::{Binding, Scope};
use crate::sparql::referee::Active;
use crate::sparql::syntax::{BinaryOp, Element, Expr, Group, UnaryOp, Var, VarOrIri, Walk};

const MAX_DEPTH: usize = 5;

struct Clause {
    feature: Option<Feature>,
    /// As the first clause of a group, and as a later one.
    weights: [usize; 2],
    needs: Needs,
    /// Takes the number of clauses that it may hold.
    build: fn(&mut Builder, &Scope, usize) -> Option<Element>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Needs {
    Nothing,
    Triples,
    /// Rows to choose among.
    Rows,
    /// Room for a group inside.
    Depth,
    NamedGraphs,
}

const fn clause(
    feature: Feature,
    weights: [usize; 2],
    needs: Needs,
    build: fn(&mut Builder, &Scope, usize) -> Option<Element>,
) -> Clause {
    Clause { feature: Some(feature), weights, needs, build }
}

static CLAUSES: [Clause; 12] = [
    Clause {
        feature: None,
        weights: [300, 60],
        needs: Needs::Triples,
        build: |b, scope, _| triples::pattern(b, scope),
    },
    Clause {
        feature: None,
        weights: [50, 18],
        needs: Needs::Triples,
        build: |b, scope, _| path::pattern(b, scope),
    },
    clause(Feature::VALUES, [60, 14], Needs::Nothing, |b, scope, _| {
        Some(Element::Values(values::table(b, scope)))
    }),
    clause(Feature::FILTER, [2, 100], Needs::Rows, |b, scope, _| Some(Element::Filter(b.condition(scope)))),
    clause(Feature::FILTER, [1, 32], Needs::Rows, |b, scope, _| b.existence(scope).map(Element::Filter)),
    clause(Feature::BIND, [8, 42], Needs::Nothing, |b, scope, _| Some(b.bind(scope))),
    clause(Feature::OPTIONAL, [5, 50], Needs::Depth, optional),
    clause(Feature::UNION, [24, 18], Needs::Depth, union),
    clause(Feature::MINUS, [1, 30], Needs::Depth, minus),
    clause(Feature::NESTED_GROUP, [6, 18], Needs::Depth, nested),
    clause(Feature::SUBQUERY, [20, 26], Needs::Depth, subquery),
    clause(Feature::GRAPH, [26, 14], Needs::NamedGraphs, graph),
];

/// The weight of a clause of the query's theme.
const THEME_WEIGHT: usize = 260;

impl Builder<'_> {
    /// Any two kinds of clause but plain triple patterns, or one kind twice.
    pub(super) fn choose_theme(&mut self) {
        self.theme = Some([(); 2].map(|()| 1 + self.random.below(CLAUSES.len() - 1)));
    }

    /// A clause with a group of about `size` clauses inside.
    pub(super) fn nesting_clause(&mut self, scope: &Scope, size: usize) -> Option<Element> {
        let style = self.style;
        let weight = |clause: &Clause| match (clause.needs, clause.feature) {
            (Needs::Depth, Some(feature)) => style.weight(feature, clause.weights[1].pow(2)),
            _ => 0,
        };
        if self.percent(25) {
            let exists = self.existence(scope)?;
            return Some(if self.percent(50) { Element::Filter(exists) } else { self.assign(scope, exists) });
        }
        (self.random.weighted(&CLAUSES, weight)?.build)(self, scope, size)
    }

    /// Adds about `size` clauses, counting those inside others.
    pub fn grow(&mut self, scope: &mut Scope, size: usize) {
        let mut left = size;
        while left > 0 && self.tries > 0 {
            left -= self.try_clause(scope, left, Aim::SomeRows).min(left);
        }
    }

    /// Adds a clause that leaves no row, as a near miss: an engine that errs is likely to return some.
    pub fn starve(&mut self, scope: &mut Scope) {
        for _ in 0..5 {
            if !scope.rows.is_empty() {
                self.try_clause(scope, 1, Aim::NoRows);
            }
        }
    }

    /// Returns how many clauses it added.
    fn try_clause(&mut self, scope: &mut Scope, room: usize, aim: Aim) -> usize {
        self.tries = self.tries.saturating_sub(1);
        let has_triples = self.catalog.has_triples(&self.graphs(&scope.graph));
        let (style, has_graphs) = (self.style, !self.named_graphs.is_empty());
        let follows_group =
            !matches!(scope.elements.last(), None | Some(Element::Triples(_) | Element::Filter(_)));
        let theme = self.theme;
        let weight = |(kind, clause): &(usize, &Clause)| {
            let yields_rows = clause.weights[0] >= 20;
            let suits_theme = !scope.elements.is_empty() || scope.depth > 0 && yields_rows;
            let usual = match theme {
                Some(theme) if suits_theme && theme.contains(kind) => THEME_WEIGHT,
                _ => clause.weights[usize::from(!scope.elements.is_empty())],
            };
            let weight =
                clause.feature.map_or(style.even_weight(usual), |feature| style.weight(feature, usual));
            let only_adds =
                matches!(clause.feature, Some(Feature::BIND | Feature::OPTIONAL | Feature::UNION));
            match clause.needs {
                _ if aim == Aim::NoRows && only_adds => 0,
                Needs::Triples if !has_triples => weight / 50,
                Needs::Rows if scope.rows.len() < 2 && aim == Aim::SomeRows => weight / 4,
                // What an optimiser must not push into the clause before it.
                Needs::Rows if follows_group => weight * 2,
                Needs::Depth | Needs::NamedGraphs if scope.depth >= MAX_DEPTH => 0,
                Needs::NamedGraphs if !has_graphs => weight / 4,
                Needs::NamedGraphs if !has_triples => weight * 20,
                Needs::Depth | Needs::NamedGraphs if room == 1 => weight / (1 + scope.depth),
                _ => weight,
            }
        };
        let kinds: [_; CLAUSES.len()] = std::array::from_fn(|kind| (kind, &CLAUSES[kind]));
        let Some(&(_, clause)) = self.random.weighted(&kinds, weight) else { return 0 };
        let nests = matches!(clause.needs, Needs::Depth | Needs::NamedGraphs);
        let size = if nests { 1 + self.random.below(room.min(8)) } else { 1 };
        let Some(element) = (clause.build)(self, scope, size) else { return 0 };
        if self.offer_either_way(scope, element, aim) { size } else { 0 }
    }

    /// Like [`Builder::offer`], but tries the opposite of a condition that misses the aim.
    pub fn offer_either_way(&mut self, scope: &mut Scope, element: Element, aim: Aim) -> bool {
        match self.offer(scope, element, aim) {
            Ok(()) => true,
            Err(Element::Filter(condition)) if aim == Aim::NoRows || self.percent(50) => {
                let opposite = negation(self.random, condition);
                self.offer(scope, Element::Filter(opposite), aim).is_ok()
            }
            Err(_) => false,
        }
    }

    pub fn bind(&mut self, scope: &Scope) -> Element {
        let value = self.value(scope);
        // A variable that is bound further out makes the BIND part of a join.
        let outer = self.random.pick(&scope.outer).filter(|outer| {
            !scope.has(&outer.var) && !outer.term.has_blank() && !value.mentioned_vars().contains(&outer.var)
        });
        match outer {
            Some(Binding { var, term }) if self.percent(12) => {
                Element::Bind(if self.percent(70) { Expr::Term(term.clone()) } else { value }, var.clone())
            }
            _ => self.assign(scope, value),
        }
    }

    /// Fills a group that stands inside `parent`.
    fn fill(&mut self, parent: &Scope, mut inner: Scope, size: usize) -> Scope {
        if self.chance(Feature::EMPTY_GROUP, 2) {
            return inner;
        }
        self.tries += usize::from(self.tries == 0);
        self.grow(&mut inner, 1);
        if !inner.slots.iter().any(|slot| parent.has(&slot.var)) {
            // An engine that substitutes runs this group once for each row of the parent.
            inner.max_rows =
                inner.max_rows.min((4 * self.max_rows / parent.rows.len().max(1)).max(inner.rows.len()));
        }
        self.grow(&mut inner, size - 1);
        if self.percent(4) {
            self.starve(&mut inner);
        }
        inner
    }

    /// A group inside `parent`, which `peeks` percent of the time ends in an expression over variables of
    /// both. Only a FILTER directly inside OPTIONAL sees the parent's; anywhere else they must be unbound.
    fn inner_group(
        &mut self,
        parent: &Scope,
        inner: Scope,
        size: usize,
        peeks: usize,
        is_optional: bool,
    ) -> Group {
        let inner = self.fill(parent, inner, size);
        let peeks = if self.is_prying { peeks.max(65) } else { peeks };
        let peek =
            (!parent.slots.is_empty() && self.percent(peeks)).then(|| self.peek(parent, &inner, is_optional));
        Group::of(inner.elements.into_iter().chain(peek.flatten()))
    }

    fn peek(&mut self, parent: &Scope, inner: &Scope, is_optional: bool) -> Option<Element> {
        let element = Element::Group(Group::of(inner.elements.iter().cloned()));
        let rows = self.probe.extend(&parent.rows.head(12), &element, &inner.graph).ok()?;
        let mut vars = parent.vars();
        element.add_to_scope(&mut vars);
        let joined = self.scope_over(inner, rows, vars);
        let focus = self.random.weighted(&joined.slots, |slot| if inner.has(&slot.var) { 1 } else { 6 })?;
        let condition = self.condition_on(&joined, focus);
        Some(match self.random.below(10) {
            _ if is_optional && self.percent(if self.is_prying { 25 } else { 80 }) => {
                Element::Filter(condition)
            }
            0..=1 => Element::Filter(condition),
            2..=3 => Element::Filter(Expr::binary(BinaryOp::Or, condition, self.condition(inner))),
            4..=5 => Element::Filter(Expr::unary(UnaryOp::Not, Expr::Bound(focus.var.clone()))),
            6..=7 => self.assign(&joined, focus.expr()),
            _ => self.assign(&joined, condition),
        })
    }

    /// `EXISTS` or `NOT EXISTS`. Its pattern grows from the rows so far, as substitution would have it.
    pub fn existence(&mut self, scope: &Scope) -> Option<Expr> {
        let negated = match [Feature::EXISTS, Feature::NOT_EXISTS].map(|feature| self.style.allows(feature)) {
            [true, true] => self.percent(55),
            [false, false] => return None,
            [_, negated] => negated,
        };
        if scope.depth >= MAX_DEPTH || scope.is_grouped {
            return None;
        }
        let mut inner = self.scope_over(scope, scope.rows.head(10), scope.vars());
        inner.depth += 1;
        let size = self.random.one_of(&[1, 1, 1, 2, 2, 2, 3]);
        self.tries += 2;
        self.grow(&mut inner, size);
        if self.percent(25) {
            let condition = Element::Filter(self.condition(&inner));
            self.offer_either_way(&mut inner, condition, Aim::SomeRows);
        }
        let pattern = Group::of(inner.elements);
        // The rows so far hide the product that the pattern has on its own, which an engine may compute.
        if pattern.elements.len() > 1 {
            self.probe.group(&pattern, &scope.graph).ok()?;
        }
        if negated && self.style.allows(Feature::EXISTS) && self.chance(Feature::NOT, 15) {
            return Some(Expr::unary(UnaryOp::Not, Expr::Exists { negated: false, pattern }));
        }
        Some(Expr::Exists { negated, pattern })
    }
}

fn optional(b: &mut Builder, scope: &Scope, size: usize) -> Option<Element> {
    let inner = b.inner_scope(scope);
    Some(Element::Optional(b.inner_group(scope, inner, size, 35, true)))
}

fn nested(b: &mut Builder, scope: &Scope, size: usize) -> Option<Element> {
    let inner = b.inner_scope(scope);
    // Braces around a single pattern change nothing.
    let size = size + usize::from(size == 1 && b.percent(60));
    Some(Element::Group(b.inner_group(scope, inner, size, 35, false)))
}

fn minus(b: &mut Builder, scope: &Scope, size: usize) -> Option<Element> {
    let mut inner = b.inner_scope(scope);
    if b.percent(15) {
        inner.outer.clear();
    }
    Some(Element::Minus(b.inner_group(scope, inner, size, 15, false)))
}

fn union(b: &mut Builder, scope: &Scope, size: usize) -> Option<Element> {
    let count = if b.percent(15) { 3 } else { 2 };
    let mut branches: Vec<Group> = Vec::new();
    for index in 0..count {
        let mut inner = b.inner_scope(scope);
        let branch = match branches.last() {
            Some(last) if b.percent(8) => last.clone(),
            last => {
                inner.wished.extend(last.into_iter().flat_map(Group::vars_in_scope));
                b.inner_group(scope, inner, ((size + index) / count).max(1), 15, false)
            }
        };
        branches.push(branch);
    }
    Some(Element::Union(branches))
}

fn subquery(b: &mut Builder, scope: &Scope, size: usize) -> Option<Element> {
    let mut inner = b.inner_scope(scope);
    if b.percent(20) {
        // The names of the outer query, for variables that have nothing to do with them.
        inner.wished = inner.outer.drain(..).map(|binding| binding.var).collect();
    }
    let inner = b.fill(scope, inner, size);
    Some(Element::Select(Box::new(b.select(inner, Some(scope)))))
}

fn graph(b: &mut Builder, scope: &Scope, size: usize) -> Option<Element> {
    let mut inner = b.inner_scope(scope);
    let known = inner.outer.iter().find_map(|binding| {
        let name = binding.term.as_iri().filter(|name| b.named_graphs.contains(name))?;
        Some((binding.var.clone(), name.clone()))
    });
    let (known_var, name) = match known {
        Some((var, name)) if b.percent(50) => (Some(var), name),
        // Also graphs that the query's dataset leaves out, and one that does not exist.
        _ if b.percent(3) => (None, graph_name(0)),
        _ if b.named_graphs.is_empty() || b.percent(8) => {
            (None, b.random.pick(b.catalog.graph_names())?.clone())
        }
        _ => (None, b.random.pick(&b.named_graphs)?.clone()),
    };
    inner.graph = Active::Named(name.clone());
    let target = if b.chance(Feature::GRAPH_VARIABLE, 70) {
        let var = known_var.unwrap_or_else(|| {
            let usual = Var::new("g");
            if scope.has(&usual) || scope.is_outer(&usual) { b.fresh_var(scope, &[]) } else { usual }
        });
        if !inner.is_outer(&var) {
            inner.outer.push(Binding { var: var.clone(), term: name.into() });
        }
        VarOrIri::Var(var)
    } else {
        VarOrIri::Iri(name)
    };
    // What is not a plain triple pattern has to be evaluated graph by graph, which engines get wrong.
    let mut pattern = if b.chance(Feature::SUBQUERY, 15) {
        let inner = b.fill(scope, inner, size);
        Group::of([Element::Select(Box::new(b.select(inner, Some(scope))))])
    } else {
        let size = size + usize::from(b.percent(30));
        b.inner_group(scope, inner, size, 8, false)
    };
    // The graph's variable is not bound inside (§18.6).
    if let VarOrIri::Var(var) = &target
        && b.percent(8)
    {
        let is_bound = Expr::Bound(var.clone());
        pattern.elements.push(match b.percent(50) {
            true => Element::Filter(Expr::unary(UnaryOp::Not, is_bound)),
            false => Element::Bind(Expr::Var(var.clone()), b.unused_var()),
        });
    }
    Some(Element::Graph(target, pattern))
}
