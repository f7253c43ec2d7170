//! What a request must obey beyond its grammar (§18.2.1, §19.6, §19.8), and what a tree must obey to
//! print as that grammar. One pass, shared by the parser and by everything that builds or edits trees.

use rustc_hash::{FxHashMap, FxHashSet};

use super::triple_context::TripleContext;
use super::violation::{Checked, blame, require};
use super::{
    Aggregate, Body, Builtin, Element, Expr, Form, Function, Group, GroupKey, MAX_TRIPLE_DEPTH, Modify, Node,
    Operation, Projected, Projection, Property, Query, SetFunction, Term, Triples, Update, Values, Var,
    VarOrIri, Verb, triple_nested_too_deep,
};

type VarSet<'a> = FxHashSet<&'a Var>;

fn assign<'a>(scope: &mut VarSet<'a>, var: &'a Var) -> Checked {
    if scope.insert(var) { Ok(()) } else { blame(var.name(), format!("{var} is already in scope")) }
}

impl Query {
    /// Whether the tree prints as valid SPARQL: scope rules, grouping, blank node labels, arities.
    pub fn validate(&self) -> Result<(), String> {
        check_query(self).map_err(|violation| violation.message)
    }
}

impl Update {
    /// Like [`Query::validate`].
    pub fn validate(&self) -> Result<(), String> {
        check_update(self).map_err(|violation| violation.message)
    }
}

pub fn check_query(query: &Query) -> Checked {
    match &query.form {
        Form::Construct(template) => {
            template.iter().try_for_each(|triples| TripleContext::Template.check(triples))?
        }
        Form::ConstructWhere => query.body.pattern.elements.iter().try_for_each(|element| match element {
            Element::Triples(triples) => TripleContext::Template.check(triples),
            _ => require(false, "CONSTRUCT WHERE takes only triples"),
        })?,
        _ => {}
    }
    Checker::default().select(query.projection(), &query.body).map(drop)
}

pub fn check_update(update: &Update) -> Checked {
    let (mut patterns, mut data) = (Checker::default(), Checker::default());
    for operation in &update.operations {
        match operation {
            Operation::InsertData(blocks) => {
                TripleContext::InsertData.check_quads(blocks)?;
                let owner = data.new_owner();
                for triples in blocks.iter().flat_map(|quads| &quads.triples) {
                    data.bind(triples, owner, "INSERT DATA operations", &mut VarSet::default())?;
                }
            }
            Operation::DeleteData(blocks) => TripleContext::DeleteData.check_quads(blocks)?,
            Operation::DeleteWhere(blocks) => TripleContext::Deletion.check_quads(blocks)?,
            Operation::Modify(Modify { delete, insert, pattern, .. }) => {
                require(delete.is_some() || insert.is_some(), "an update needs DELETE or INSERT")?;
                TripleContext::Deletion.check_quads(delete.as_deref().unwrap_or_default())?;
                TripleContext::Template.check_quads(insert.as_deref().unwrap_or_default())?;
                patterns.group(pattern)?;
            }
            _ => {}
        }
    }
    Ok(())
}

pub fn check_arity(builtin: Builtin, count: usize) -> Checked {
    let (least, most) = builtin.arity().into_inner();
    if (least..=most).contains(&count) {
        return Ok(());
    }
    let wanted = if least == most { least.to_string() } else { format!("{least} or {most}") };
    let plural = if wanted == "1" { "" } else { "s" };
    require(false, &format!("{} takes {wanted} argument{plural}, not {count}", builtin.keyword()))
}

pub fn check_row(vars: &[Var], row: &[Option<Term>]) -> Checked {
    require(row.len() == vars.len(), "a row of VALUES needs one value for each variable")?;
    row.iter().flatten().try_for_each(|term| check_constant(term, "VALUES"))
}

fn check_constant(term: &Term, place: &str) -> Checked {
    match term {
        _ if term.has_blank() => require(false, &format!("a blank node is not allowed in {place}")),
        Term::Triple(_) if term.depth() > MAX_TRIPLE_DEPTH => require(false, &triple_nested_too_deep()),
        Term::Triple(triple) => require(triple.is_legal(), NO_RESOURCE),
        _ => Ok(()),
    }
}

const NO_RESOURCE: &str = "a literal or a triple term is not allowed as the subject of this triple term";

/// `<<( s p o )>>` takes fewer expressions than TRIPLE.
pub fn check_triple_term(parts: &[Expr]) -> Checked {
    let is_resource = |part: &Expr| matches!(part, Expr::Var(_) | Expr::Term(Term::Iri(_)));
    let [subject, predicate, object] = parts else { return require(false, "a triple term has 3 parts") };
    require(is_resource(subject) && is_resource(predicate), NO_RESOURCE)?;
    let is_plain = matches!(object, Expr::Var(_) | Expr::Term(_) | Expr::Call(Function::TripleTerm, _));
    require(is_plain, "only terms and variables are allowed in a triple term; TRIPLE takes expressions")
}

/// What an expression may use.
#[derive(Clone, Copy)]
enum Context<'s, 'a> {
    Row,
    /// Aggregates; and outside them any variable, or only these.
    Group(Option<&'s VarSet<'a>>),
}

#[derive(Default)]
struct Checker<'a> {
    /// The basic graph pattern, or the operation, that each blank node label belongs to.
    label_owners: FxHashMap<&'a str, usize>,
    owners: usize,
}

impl<'a> Checker<'a> {
    fn new_owner(&mut self) -> usize {
        self.owners += 1;
        self.owners
    }

    /// Returns the variables that this level of the query projects.
    fn select(&mut self, projection: Option<&'a Projection>, body: &'a Body) -> Checked<VarSet<'a>> {
        let mut scope = self.group(&body.pattern)?;
        for key in &body.group_by {
            self.expr(&key.expr, Context::Row)?;
            key.alias.iter().try_for_each(|alias| assign(&mut scope, alias))?;
        }
        for expr in body.having.iter().chain(body.order_by.iter().map(|key| &key.expr)) {
            self.expr(expr, Context::Group(None))?;
        }
        body.values.iter().try_for_each(|values| Self::values(values, &mut scope))?;
        let Some(projection) = projection else { return Ok(scope) };
        let mut keys: Option<VarSet> = body
            .is_grouped(Some(projection))
            .then(|| body.group_by.iter().filter_map(GroupKey::var).collect());
        if projection.items.is_empty() {
            if keys.is_some() {
                blame(&body.group_by[..], "SELECT * is not allowed in a query that groups")?;
            }
            return Ok(scope);
        }
        for Projected { expr, var } in &projection.items {
            if let Some(expr) = expr {
                self.expr(expr, Context::Group(keys.as_ref()))?;
                assign(&mut scope, var)?;
                keys.iter_mut().for_each(|keys| _ = keys.insert(var));
            } else {
                Self::read(var, Context::Group(keys.as_ref()))?;
                scope.insert(var);
            }
        }
        Ok(projection.items.iter().map(|item| &item.var).collect())
    }

    /// Returns the variables in scope.
    fn group(&mut self, group: &'a Group) -> Checked<VarSet<'a>> {
        let mut scope = VarSet::default();
        let mut owner = self.new_owner();
        for element in &group.elements {
            match element {
                Element::Triples(triples) => {
                    TripleContext::Pattern.check(triples)?;
                    self.bind(triples, owner, "basic graph patterns", &mut scope)?;
                }
                Element::Group(inner)
                | Element::Optional(inner)
                | Element::Service { pattern: inner, .. } => {
                    merge(&mut scope, self.group(inner)?);
                }
                Element::Union(branches) => {
                    require(branches.len() >= 2, "UNION needs two branches")?;
                    for branch in branches {
                        merge(&mut scope, self.group(branch)?);
                    }
                }
                Element::Minus(inner) => _ = self.group(inner)?,
                Element::Graph(name, inner) => {
                    merge(&mut scope, self.group(inner)?);
                    if let VarOrIri::Var(var) = name {
                        scope.insert(var);
                    }
                }
                Element::Filter(condition) => self.expr(condition, Context::Row)?,
                Element::Bind(expr, var) => {
                    self.expr(expr, Context::Row)?;
                    assign(&mut scope, var)?;
                }
                Element::Values(values) => Self::values(values, &mut scope)?,
                Element::Select(inner) => {
                    merge(&mut scope, self.select(Some(&inner.projection), &inner.body)?)
                }
            }
            // Only a FILTER does not end a basic graph pattern (§5.1.1).
            if !matches!(element, Element::Triples(_) | Element::Filter(_)) {
                owner = self.new_owner();
            }
        }
        Ok(scope)
    }

    fn values(values: &'a Values, scope: &mut VarSet<'a>) -> Checked {
        let mut columns = VarSet::default();
        if let Some(var) = values.vars.iter().find(|var| !columns.insert(var)) {
            return blame(var.name(), format!("{var} is listed twice"));
        }
        merge(scope, columns);
        values.rows.iter().try_for_each(|row| check_row(&values.vars, row))
    }

    /// Brings the variables of these triples into scope, and gives their blank node labels to `owner`.
    fn bind(&mut self, triples: &'a Triples, owner: usize, owners: &str, scope: &mut VarSet<'a>) -> Checked {
        let mut nodes = smallvec::SmallVec::<[&Node; 8]>::from_slice(&[&triples.subject]);
        let mut lists = smallvec::SmallVec::<[&[Property]; 4]>::from_slice(&[&triples.properties]);
        loop {
            for property in lists.drain(..).flatten() {
                scope.extend(var_of(&property.verb));
                nodes.extend(&property.objects);
            }
            match nodes.pop() {
                None => return Ok(()),
                Some(Node::Var(var)) => _ = scope.insert(var),
                Some(Node::Anonymous(inner)) => lists.push(inner),
                Some(Node::List(members)) => nodes.extend(members),
                Some(node @ (Node::TripleTerm(triple) | Node::Reified(triple, _))) => {
                    scope.extend(var_of(&triple.verb));
                    nodes.extend([&triple.subject, &triple.object]);
                    if let Node::Reified(_, Some(reifier)) = node {
                        nodes.push(reifier);
                    }
                }
                Some(Node::Annotated(object, annotations)) => {
                    nodes.extend(annotations.iter().flat_map(|it| &it.reifier).chain([&**object]));
                    lists.extend(annotations.iter().map(|it| &it.properties[..]));
                }
                Some(Node::Term(term)) => {
                    for leaf in term.leaves() {
                        if let Term::Blank(label) = leaf
                            && *self.label_owners.entry(label).or_insert(owner) != owner
                        {
                            return blame(&**label, format!("_:{label} is used in two {owners}"));
                        }
                    }
                }
            }
        }
    }

    fn read(var: &Var, context: Context) -> Checked {
        match context {
            Context::Group(Some(keys)) if !keys.contains(var) => {
                blame(var.name(), format!("{var} is neither grouped by nor aggregated"))
            }
            _ => Ok(()),
        }
    }

    fn expr(&mut self, expr: &'a Expr, context: Context<'_, 'a>) -> Checked {
        const MISPLACED: &str =
            "an aggregate is allowed only in SELECT, HAVING and ORDER BY, and not in another";
        match expr {
            Expr::Var(var) | Expr::Bound(var) => Self::read(var, context),
            Expr::Term(term) => check_constant(term, "an expression"),
            Expr::Unary(_, inner) | Expr::Paren(inner) => self.expr(inner, context),
            Expr::Binary(_, left, right) => self.expr(left, context).and_then(|()| self.expr(right, context)),
            Expr::In { needle, list, .. } => {
                self.expr(needle, context).and_then(|()| self.exprs(list, context))
            }
            Expr::Exists { pattern, .. } => self.group(pattern).map(drop),
            Expr::Call(Function::Builtin(builtin), arguments) => {
                check_arity(*builtin, arguments.len())?;
                self.exprs(arguments, context)
            }
            Expr::Call(Function::TripleTerm, parts) => {
                check_triple_term(parts).and_then(|()| self.exprs(parts, context))
            }
            Expr::Call(Function::Cast(_), arguments) => {
                require(arguments.len() == 1, "a cast takes 1 argument")?;
                self.exprs(arguments, context)
            }
            Expr::Call(Function::Extension { distinct, .. }, arguments) => {
                require(!distinct || !arguments.is_empty(), "DISTINCT needs an argument")?;
                match context {
                    Context::Row if *distinct => blame(&arguments[..], MISPLACED),
                    // Even without DISTINCT it may be a custom aggregate, which reads any variable.
                    Context::Group(_) if !distinct => self.exprs(arguments, Context::Group(None)),
                    _ => self.exprs(arguments, Context::Row),
                }
            }
            Expr::Aggregate(aggregate) => {
                let Aggregate { function, argument, separator, .. } = &**aggregate;
                if matches!(context, Context::Row) {
                    return blame(&**aggregate, MISPLACED);
                }
                require(argument.is_some() || *function == SetFunction::Count, "only COUNT takes *")?;
                let may_separate = *function == SetFunction::GroupConcat;
                require(separator.is_none() || may_separate, "only GROUP_CONCAT takes a separator")?;
                self.exprs(argument.as_slice(), Context::Row)
            }
        }
    }

    fn exprs(&mut self, exprs: &'a [Expr], context: Context<'_, 'a>) -> Checked {
        exprs.iter().try_for_each(|expr| self.expr(expr, context))
    }
}

fn var_of(verb: &Verb) -> Option<&Var> {
    if let Verb::Var(var) = verb { Some(var) } else { None }
}

/// Moves the smaller into the larger, so that deep nesting does not copy a scope at every level.
fn merge<'a>(scope: &mut VarSet<'a>, mut other: VarSet<'a>) {
    if other.len() > scope.len() {
        std::mem::swap(scope, &mut other);
    }
    scope.extend(other);
}
