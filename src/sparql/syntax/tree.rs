//! The syntax tree of a query, as written. Its types contain each other, so they are defined together.

use std::sync::Arc;

use super::{Function, Iri, Prologue, Spelling, Term, Var};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Query {
    pub prologue: Prologue,
    pub spelling: Spelling,
    pub form: Form,
    pub dataset: DatasetClause,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Select(Projection),
    Ask,
    Construct(Vec<Triples>),
    /// `CONSTRUCT WHERE`: the pattern holds only plain triples and is the template too.
    ConstructWhere,
    /// Empty for `DESCRIBE *`.
    Describe(Vec<VarOrIri>),
}

/// FROM and FROM NAMED, or USING and USING NAMED.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DatasetClause {
    pub default: Vec<Iri>,
    pub named: Vec<Iri>,
}

/// WHERE and all that follows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Body {
    pub pattern: Group,
    pub group_by: Vec<GroupKey>,
    pub having: Vec<Expr>,
    pub order_by: Vec<OrderKey>,
    pub limit: Option<u64>,
    pub offset: Option<u64>,
    /// The trailing VALUES.
    pub values: Option<Values>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SubSelect {
    pub projection: Projection,
    pub body: Body,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Projection {
    pub duplicates: Duplicates,
    /// Empty for `*`.
    pub items: Vec<Projected>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Duplicates {
    #[default]
    Kept,
    Distinct,
    Reduced,
}

/// `?var`, or `(expr AS ?var)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Projected {
    pub expr: Option<Expr>,
    pub var: Var,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GroupKey {
    pub expr: Expr,
    pub alias: Option<Var>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OrderKey {
    pub expr: Expr,
    /// `None` where neither ASC nor DESC is written.
    pub direction: Option<Direction>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Ascending,
    Descending,
}

/// `{ … }`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Group {
    pub elements: Vec<Element>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Triples(Triples),
    Group(Group),
    /// Two or more branches.
    Union(Vec<Group>),
    Optional(Group),
    Minus(Group),
    Graph(VarOrIri, Group),
    Service {
        silent: bool,
        endpoint: VarOrIri,
        pattern: Group,
    },
    Filter(Expr),
    Bind(Expr, Var),
    Values(Values),
    /// Alone in its group it shares that group's braces; among other elements it has its own.
    Select(Box<SubSelect>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum VarOrIri {
    Var(Var),
    Iri(Iri),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Values {
    pub vars: Vec<Var>,
    /// `None` is UNDEF.
    pub rows: Vec<Vec<Option<Term>>>,
}

/// Triples with one subject: `s p1 o1, o2 ; p2 o3`. Only `[ p o ]`, `( … )` and `<< … >>` may stand without properties.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Triples {
    pub subject: Node,
    pub properties: Vec<Property>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Property {
    pub verb: Verb,
    pub objects: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Var(Var),
    /// A blank node here is a labelled one, `_:b`, inside a triple term too.
    Term(Term),
    /// `[ p o ]`, or `[]`.
    Anonymous(Vec<Property>),
    /// `( a b )`, or `()`.
    List(Vec<Node>),
    /// `<<( s p o )>>` with a variable or `[]` in it.
    TripleTerm(Box<TriplePattern>),
    /// `<< s p o ~ r >>`, which stands for its reifier. A bare `~` has `[]` as its reifier.
    Reified(Box<TriplePattern>, Option<Box<Node>>),
    /// An object, and what follows it to speak of its triple.
    Annotated(Box<Node>, Vec<Annotation>),
}

/// `~ r {| p o |}`, or one of the two.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Annotation {
    pub reifier: Option<Node>,
    pub properties: Vec<Property>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Verb {
    Var(Var),
    /// A plain predicate is [`Path::Link`].
    Path(Path),
}

/// The printer adds the parentheses that precedence needs; [`Path::Paren`] is a pair beyond those.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Path {
    Link(Iri),
    Inverse(Box<Path>),
    Sequence(Box<Path>, Box<Path>),
    Alternative(Box<Path>, Box<Path>),
    ZeroOrOne(Box<Path>),
    ZeroOrMore(Box<Path>),
    OneOrMore(Box<Path>),
    Negated(Vec<NegatedLink>),
    Paren(Box<Path>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NegatedLink {
    pub inverse: bool,
    pub iri: Iri,
}

/// One triple or path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TriplePattern {
    pub subject: Node,
    pub verb: Verb,
    pub object: Node,
}

/// The printer adds the parentheses that the grammar needs; [`Expr::Paren`] is a pair beyond those.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Var(Var),
    /// Any term without a blank node.
    Term(Term),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    In {
        negated: bool,
        needle: Box<Expr>,
        list: Vec<Expr>,
    },
    Bound(Var),
    Exists {
        negated: bool,
        pattern: Group,
    },
    Call(Function, Vec<Expr>),
    Aggregate(Box<Aggregate>),
    Paren(Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum UnaryOp {
    Not,
    Plus,
    Minus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum BinaryOp {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Aggregate {
    pub function: SetFunction,
    pub distinct: bool,
    /// `None` is the `*` of COUNT.
    pub argument: Option<Expr>,
    /// Of GROUP_CONCAT.
    pub separator: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SetFunction {
    Count,
    Sum,
    Avg,
    Min,
    Max,
    Sample,
    GroupConcat,
}
