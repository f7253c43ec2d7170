//! RDF terms, datasets, answers and the syntax tree of SPARQL 1.1 and 1.2: print it, parse into it, walk it.

mod answer;
mod bases;
mod case;
mod convert;
mod data;
mod dataset;
mod edition;
pub mod escape;
mod expression;
mod function;
mod language;
mod parse;
mod pattern;
mod precedence;
mod prefixes;
mod print;
mod query;
mod raw_query;
mod scope;
mod site;
mod size;
mod spelling;
mod splice;
mod term;
#[cfg(feature = "internals")]
mod test_suites;
mod tree;
mod triple;
mod triple_context;
mod update;
mod validate;
mod var;
mod variation;
mod violation;
mod walk;

pub use answer::{Answer, Solutions};
pub use bases::Bases;
pub use case::{Case, GraphStoreMethod, GraphStoreRequest, SharedCase, Step};
pub use convert::nested_triples;
pub use data::{
    DataFormat, DataReader, Invalid, parse_data, parse_trig, read_prefixes, to_ntriples, write_graph,
};
pub use dataset::{Dataset, Graph, LARGE_DATA};
pub use edition::{Edition, Novelty};
pub use function::{Builtin, Function};
pub use language::{BaseDirection, Language};
pub use parse::{Token, local_name_for, parse_query, parse_update, tokens};
pub use prefixes::{Prefix, PrefixSource, Prefixes};
pub use query::UNREACHED_LIMIT;
pub use raw_query::{NoQuery, QueryForm, RawQuery, looks_like_request};
pub use site::Site;
pub use size::{Dimension, Sizes};
pub use spelling::{LocalNames, Often, Prologue, Spelling};
pub use splice::{
    SpliceError, Written, all_iris, complete_query, complete_update, splice_query, splice_update,
};
pub use term::{
    Datatype, Iri, Literal, RDF, RDF_DIR_LANG_STRING, RDF_FIRST, RDF_LANG_STRING, RDF_NIL, RDF_REIFIES,
    RDF_REST, RDF_TYPE, Term, Triple, XSD, Xsd,
};
#[cfg(feature = "internals")]
pub use test_suites::{file_iri, read_data, read_query, read_update};
pub use tree::{
    Aggregate, Annotation, BinaryOp, Body, DatasetClause, Direction, Duplicates, Element, Expr, Form, Group,
    GroupKey, NegatedLink, Node, OrderKey, Path, Projected, Projection, Property, Query, SetFunction,
    SubSelect, TriplePattern, Triples, UnaryOp, Values, VarOrIri, Verb,
};
pub use triple::{MAX_TRIPLE_DEPTH, triple_nested_too_deep};
pub use update::{GraphSet, Modify, Operation, Quads, Transfer, Update};
pub use var::Var;
pub use variation::{Variation, Variations};
pub use walk::{Visit, VisitMut, Walk};
