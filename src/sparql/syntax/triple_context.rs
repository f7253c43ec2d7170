//! What triples may hold, which depends on where they stand (§19.8).

use super::violation::{Checked, blame, require};
use super::{
    Annotation, MAX_TRIPLE_DEPTH, Node, Path, Property, Quads, Term, TriplePattern, Triples, Var, VarOrIri,
    Verb, triple_nested_too_deep,
};

const NO_BLANK: &str = "a blank node is not allowed in what is deleted";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TripleContext {
    Pattern,
    /// Of CONSTRUCT or INSERT.
    Template,
    /// The template of DELETE, and DELETE WHERE.
    Deletion,
    InsertData,
    DeleteData,
}

impl TripleContext {
    pub fn check(self, triples: &Triples) -> Checked {
        let stands_alone = match &triples.subject {
            Node::Anonymous(properties) => !properties.is_empty(),
            Node::List(members) => !members.is_empty(),
            other => matches!(other, Node::Reified(..)),
        };
        require(stands_alone || !triples.properties.is_empty(), "a subject needs a predicate")?;
        self.node(&triples.subject)?;
        self.properties(&triples.properties)
    }

    pub fn check_quads(self, blocks: &[Quads]) -> Checked {
        blocks.iter().try_for_each(|quads| {
            if let Some(VarOrIri::Var(var)) = &quads.graph {
                self.var(var)?;
            }
            quads.triples.iter().try_for_each(|triples| self.check(triples))
        })
    }

    fn deletes(self) -> bool {
        matches!(self, TripleContext::Deletion | TripleContext::DeleteData)
    }

    fn properties(self, properties: &[Property]) -> Checked {
        properties.iter().try_for_each(|Property { verb, objects }| {
            self.verb(verb, self == TripleContext::Pattern)?;
            require(!objects.is_empty(), "a predicate needs an object")?;
            objects.iter().try_for_each(|object| {
                let Node::Annotated(object, annotations) = object else { return self.node(object) };
                require(verb.as_node().is_some(), "a property path takes no reifier or annotation")?;
                require(!annotations.is_empty(), "an annotated object needs an annotation")?;
                self.node(object)?;
                annotations.iter().try_for_each(|annotation| self.annotation(annotation))
            })
        })
    }

    fn verb(self, verb: &Verb, takes_paths: bool) -> Checked {
        match verb {
            Verb::Var(var) => self.var(var),
            Verb::Path(Path::Link(_)) => Ok(()),
            Verb::Path(_) => require(takes_paths, "a property path is not allowed here"),
        }
    }

    fn node(self, node: &Node) -> Checked {
        match node {
            Node::Var(var) => self.var(var),
            Node::Term(term) => self.term(term),
            Node::Anonymous(properties) => {
                require(!self.deletes(), NO_BLANK).and_then(|()| self.properties(properties))
            }
            Node::List(members) => {
                require(!self.deletes() || members.is_empty(), NO_BLANK)?;
                members.iter().try_for_each(|member| self.node(member))
            }
            Node::TripleTerm(triple) => self.enclosed(triple, false),
            Node::Reified(triple, reifier) => {
                self.enclosed(triple, true).and_then(|()| self.reifier(reifier.as_deref()))
            }
            Node::Annotated(..) => require(false, "only an object takes an annotation"),
        }
    }

    fn term(self, term: &Term) -> Checked {
        match term {
            Term::Blank(label) if self.deletes() => blame(&**label, NO_BLANK),
            Term::Triple(_) if term.depth() > MAX_TRIPLE_DEPTH => require(false, &triple_nested_too_deep()),
            Term::Triple(triple) => {
                require(triple.predicate.as_iri().is_some(), "a predicate must be an IRI or a variable")?;
                self.term(&triple.subject).and_then(|()| self.term(&triple.object))
            }
            _ => Ok(()),
        }
    }

    /// What stands between `<<` and `>>`.
    fn enclosed(self, triple: &TriplePattern, takes_reified: bool) -> Checked {
        self.verb(&triple.verb, false)?;
        [&triple.subject, &triple.object].into_iter().try_for_each(|node| {
            let is_allowed = match node {
                Node::Anonymous(properties) => properties.is_empty(),
                Node::Reified(..) => takes_reified,
                other => !matches!(other, Node::List(_)),
            };
            require(is_allowed, "only terms and variables are allowed between `<<` and `>>`")?;
            self.node(node)
        })
    }

    fn annotation(self, Annotation { reifier, properties }: &Annotation) -> Checked {
        require(reifier.is_some() || !properties.is_empty(), "an annotation needs a predicate")?;
        self.reifier(reifier.as_ref()).and_then(|()| self.properties(properties))
    }

    /// One that is not written is a blank node.
    fn reifier(self, reifier: Option<&Node>) -> Checked {
        let unnamed = Node::Anonymous(Vec::new());
        match reifier.unwrap_or(&unnamed) {
            node if *node == unnamed => {
                require(!self.deletes(), "what is deleted needs a reifier that is no blank node")
            }
            node @ Node::Var(_) => self.node(node),
            node @ Node::Term(term) if term.is_resource() => self.node(node),
            _ => require(false, "a reifier must be an IRI, a blank node or a variable"),
        }
    }

    fn var(self, var: &Var) -> Checked {
        match self {
            TripleContext::InsertData | TripleContext::DeleteData => {
                blame(var.name(), "a variable is not allowed in DATA")
            }
            _ => Ok(()),
        }
    }
}
