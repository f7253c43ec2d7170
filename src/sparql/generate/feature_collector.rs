//! Which features a syntax tree uses.

use super::{Feature, Features};
use crate::sparql::syntax::{
    Body, Direction, Duplicates, Element, Expr, Form, GraphStoreMethod, Group, Node, Novelty, Operation,
    Path, Projected, Projection, Property, Quads, Query, Sizes, Step, Term, Transfer, Triple, Triples,
    UnaryOp, Values, Var, VarOrIri, Variations, Verb, Visit, Walk,
};

impl Features {
    pub fn of_query(query: &Query) -> Features {
        let mut feature_collector = FeatureCollector(Features::of_part(query));
        feature_collector.0.insert(match query.form {
            Form::Select(_) => Feature::SELECT,
            Form::Ask => Feature::ASK,
            Form::Construct(_) | Form::ConstructWhere => Feature::CONSTRUCT,
            Form::Describe(_) => Feature::DESCRIBE,
        });
        feature_collector.note(query.form == Form::ConstructWhere, Feature::CONSTRUCT_WHERE);
        feature_collector.note(!query.dataset.default.is_empty(), Feature::FROM);
        feature_collector.note(!query.dataset.named.is_empty(), Feature::FROM_NAMED);
        let sizes = Sizes::of(query).large().map(|(dimension, _)| Feature::of_dimension(dimension));
        feature_collector.0.union(sizes.collect()).with_variations(query.spelling.variations)
    }

    pub(super) fn with_variations(self, variations: Variations) -> Features {
        self.union(variations.iter().map(Feature::of_variation).collect())
    }

    pub fn of_step(step: &Step) -> Features {
        match step {
            Step::Query(query) => Features::of_query(query),
            Step::Update(update) => {
                let mut feature_collector = FeatureCollector(Features::of_part(update));
                feature_collector.note(update.operations.len() > 1, Feature::MULTIPLE_OPERATIONS);
                feature_collector.0.with_variations(update.spelling.variations)
            }
            Step::GraphStore(request) => Features::from_iter([match request.method {
                GraphStoreMethod::Put => Feature::GRAPH_STORE_PUT,
                GraphStoreMethod::Post => Feature::GRAPH_STORE_POST,
                GraphStoreMethod::Delete => Feature::GRAPH_STORE_DELETE,
            }])
            .union(Features::of_triples(&request.body))
            .with_variations(request.variations),
        }
    }

    /// Of a piece of a tree, such as an element or an expression.
    pub fn of_part(part: &impl Walk) -> Features {
        let mut feature_collector = FeatureCollector(Features::default());
        part.walk(&mut feature_collector);
        feature_collector.0.with_novelties(part)
    }

    /// The kinds of term among these that only RDF 1.2 has.
    pub fn of_triples<'a>(triples: impl IntoIterator<Item = &'a Triple>) -> Features {
        triples.into_iter().filter(|it| it.uses_1_2()).fold(Features::default(), Features::with_novelties)
    }

    fn with_novelties(mut self, part: &impl Walk) -> Features {
        Novelty::each(part, &mut |novelty| self.insert(Feature::of_novelty(novelty)));
        self
    }
}

struct FeatureCollector(Features);

impl FeatureCollector {
    fn note(&mut self, is_used: bool, feature: Feature) {
        if is_used {
            self.0.insert(feature);
        }
    }

    fn graph(&mut self, name: &VarOrIri) {
        self.0.insert(Feature::GRAPH);
        self.note(matches!(name, VarOrIri::Var(_)), Feature::GRAPH_VARIABLE);
    }

    fn quads(&mut self, feature: Feature, quads: &[Quads]) {
        self.0.insert(feature);
        quads.iter().filter_map(|block| block.graph.as_ref()).for_each(|name| self.graph(name));
    }

    fn manage(&mut self, feature: Feature, silent: bool) {
        self.0.insert(feature);
        self.note(silent, Feature::SILENT);
    }
}

impl Visit for FeatureCollector {
    fn projection(&mut self, projection: &Projection) {
        self.note(projection.duplicates == Duplicates::Distinct, Feature::DISTINCT);
        self.note(projection.duplicates == Duplicates::Reduced, Feature::REDUCED);
        let computes =
            |item: &Projected| item.expr.as_ref().is_some_and(|expr| !matches!(expr, Expr::Aggregate(_)));
        self.note(projection.items.iter().any(computes), Feature::SELECT_EXPRESSION);
    }

    fn body(&mut self, body: &Body) {
        let is_var = |expr: &Expr| matches!(expr.bare(), Expr::Var(_));
        for key in &body.group_by {
            self.0.insert(Feature::GROUP_BY);
            self.note(!is_var(&key.expr) || key.alias.is_some(), Feature::GROUP_BY_EXPRESSION);
        }
        for key in &body.order_by {
            self.0.insert(Feature::ORDER_BY);
            self.note(!is_var(&key.expr), Feature::ORDER_BY_EXPRESSION);
            self.note(key.direction == Some(Direction::Descending), Feature::DESC);
        }
        self.note(!body.having.is_empty(), Feature::HAVING);
        self.note(body.limit.is_some(), Feature::LIMIT);
        self.note(body.offset.is_some(), Feature::OFFSET);
        self.note(body.values.is_some(), Feature::TRAILING_VALUES);
    }

    fn element(&mut self, element: &Element) {
        let mut is_empty = false;
        let mut around = |feature, group: &Group| {
            is_empty = group.elements.is_empty();
            feature
        };
        let feature = match element {
            Element::Triples(_) => return,
            Element::Group(group) => around(Feature::NESTED_GROUP, group),
            Element::Optional(group) => around(Feature::OPTIONAL, group),
            Element::Minus(group) => around(Feature::MINUS, group),
            Element::Graph(name, group) => {
                self.graph(name);
                around(Feature::GRAPH, group)
            }
            Element::Union(branches) => {
                is_empty = branches.iter().any(|branch| branch.elements.is_empty());
                Feature::UNION
            }
            Element::Service { .. } => Feature::SERVICE,
            Element::Filter(_) => Feature::FILTER,
            Element::Bind(..) => Feature::BIND,
            Element::Values(_) => Feature::VALUES,
            Element::Select(_) => Feature::SUBQUERY,
        };
        self.0.insert(feature);
        self.note(is_empty, Feature::EMPTY_GROUP);
    }

    fn triples(&mut self, triples: &Triples) {
        for Property { verb, objects } in &triples.properties {
            let is_subject = |var: &Var| matches!(&triples.subject, Node::Var(subject) if subject == var);
            let is_verb = |var: &Var| matches!(verb, Verb::Var(predicate) if predicate == var);
            let repeats = |node: &Node| matches!(node, Node::Var(var) if is_subject(var) || is_verb(var));
            let verb_repeats = matches!(verb, Verb::Var(var) if is_subject(var));
            self.note(matches!(verb, Verb::Var(_)), Feature::PREDICATE_VARIABLE);
            self.note(verb_repeats || objects.iter().any(repeats), Feature::REPEATED_VARIABLE);
        }
    }

    fn node(&mut self, node: &Node) {
        self.note(matches!(node, Node::Anonymous(_) | Node::Term(Term::Blank(_))), Feature::BLANK_NODE);
        self.note(matches!(node, Node::List(_)), Feature::LIST);
        let is_var = |verb: &Verb| matches!(verb, Verb::Var(_));
        let has_variable = |properties: &[Property]| properties.iter().any(|property| is_var(&property.verb));
        let has_variable = match node {
            Node::Anonymous(properties) => has_variable(properties),
            Node::Annotated(_, annotations) => annotations.iter().any(|it| has_variable(&it.properties)),
            Node::TripleTerm(triple) | Node::Reified(triple, _) => is_var(&triple.verb),
            _ => false,
        };
        self.note(has_variable, Feature::PREDICATE_VARIABLE);
    }

    fn path(&mut self, path: &Path) {
        let feature = match path {
            Path::Link(_) | Path::Paren(_) => return,
            Path::Inverse(_) => Feature::PATH_INVERSE,
            Path::Sequence(..) => Feature::PATH_SEQUENCE,
            Path::Alternative(..) => Feature::PATH_ALTERNATIVE,
            Path::ZeroOrOne(_) => Feature::PATH_ZERO_OR_ONE,
            Path::ZeroOrMore(_) => Feature::PATH_ZERO_OR_MORE,
            Path::OneOrMore(_) => Feature::PATH_ONE_OR_MORE,
            Path::Negated(links) => {
                self.note(links.iter().any(|link| link.inverse), Feature::PATH_NEGATED_INVERSE);
                Feature::PATH_NEGATED
            }
        };
        self.0.insert(feature);
    }

    fn values(&mut self, values: &Values) {
        self.0.insert(Feature::VALUES);
        self.note(values.rows.iter().flatten().any(Option::is_none), Feature::UNDEF);
    }

    fn expr(&mut self, expr: &Expr) {
        let feature = match expr {
            Expr::Var(_) | Expr::Term(_) | Expr::Paren(_) => return,
            Expr::Unary(UnaryOp::Not, _) => Feature::NOT,
            Expr::Unary(UnaryOp::Plus, _) => Feature::UNARY_PLUS,
            Expr::Unary(UnaryOp::Minus, _) => Feature::UNARY_MINUS,
            Expr::Binary(operator, ..) => Feature::of_operator(*operator),
            Expr::In { negated: false, .. } => Feature::IN,
            Expr::In { negated: true, .. } => Feature::NOT_IN,
            Expr::Bound(_) => Feature::BOUND,
            Expr::Exists { negated: false, .. } => Feature::EXISTS,
            Expr::Exists { negated: true, .. } => Feature::NOT_EXISTS,
            Expr::Call(function, _) => Feature::of_function(function),
            Expr::Aggregate(aggregate) => {
                self.note(aggregate.distinct, Feature::AGGREGATE_DISTINCT);
                self.note(aggregate.argument.is_none(), Feature::COUNT_STAR);
                self.note(aggregate.separator.is_some(), Feature::SEPARATOR);
                Feature::of_set_function(aggregate.function)
            }
        };
        self.0.insert(feature);
    }

    fn operation(&mut self, operation: &Operation) {
        match operation {
            Operation::InsertData(quads) => self.quads(Feature::INSERT_DATA, quads),
            Operation::DeleteData(quads) => self.quads(Feature::DELETE_DATA, quads),
            Operation::DeleteWhere(quads) => self.quads(Feature::DELETE_WHERE, quads),
            Operation::Modify(modify) => {
                modify.delete.iter().for_each(|quads| self.quads(Feature::DELETE, quads));
                modify.insert.iter().for_each(|quads| self.quads(Feature::INSERT, quads));
                self.note(modify.with.is_some(), Feature::WITH);
                self.note(!modify.using.default.is_empty(), Feature::USING);
                self.note(!modify.using.named.is_empty(), Feature::USING_NAMED);
            }
            Operation::Load { silent, .. } => self.manage(Feature::LOAD, *silent),
            Operation::Clear { silent, .. } => self.manage(Feature::CLEAR, *silent),
            Operation::Drop { silent, .. } => self.manage(Feature::DROP, *silent),
            Operation::Create { silent, .. } => self.manage(Feature::CREATE, *silent),
            Operation::Transfer { kind: Transfer::Add, silent, .. } => self.manage(Feature::ADD, *silent),
            Operation::Transfer { kind: Transfer::Copy, silent, .. } => self.manage(Feature::COPY, *silent),
            Operation::Transfer { kind: Transfer::Move, silent, .. } => self.manage(Feature::MOVE, *silent),
        }
    }
}
