//! Cypher as text and as a tree, its values, and property graphs.

mod check;
mod check_expression;
mod colours;
mod error;
mod features;
mod freedom;
mod functions;
mod graph;
mod graph_file;
mod lexer;
mod parse;
mod parse_clause;
mod parse_expression;
mod parse_pattern;
mod parser;
mod print;
mod print_expression;
mod print_value;
mod scope;
mod tree;
mod tree_methods;
mod types;
mod value;
mod walk;

pub use check::check;
pub use colours::{Colours, digest};
pub use error::SyntaxError;
pub use features::{Feature, Features};
pub use freedom::Freedom;
pub use functions::{Aggregate, Function, foreign_feature};
pub use graph::{Graph, Index};
pub use graph_file::{Statement, parse_statements};
pub use parse::{parse_query, parse_query_with};
pub use parser::MAX_DEPTH;
pub use print_value::{Quoted, float_text};
pub use tree::{
    Assignment, Binary, Clause, Direction, Expr, Item, Length, NodePattern, Pattern, Projection, Quantifier,
    Query, RelationshipPattern, SortKey, Subquery, Unary,
};
pub use types::Type;
pub use value::{Answer, Id, Name, Node, Open, Path, Properties, Relationship, Value};
pub use walk::{Part, PartMut};
