//! Builds graph patterns, and expands their abbreviations.

use super::{
    Element, Group, Iri, Node, Path, Property, RDF_FIRST, RDF_NIL, RDF_REIFIES, RDF_REST, Term, Triple,
    TriplePattern, Triples, Verb,
};

impl Group {
    pub fn of(elements: impl IntoIterator<Item = Element>) -> Self {
        Group { elements: elements.into_iter().collect() }
    }
}

impl Verb {
    pub fn link(iri: Iri) -> Self {
        Verb::Path(Path::Link(iri))
    }

    /// `None` for a path that is more than a predicate.
    pub fn as_node(&self) -> Option<Node> {
        match self {
            Verb::Var(var) => Some(Node::Var(var.clone())),
            Verb::Path(Path::Link(iri)) => Some(Node::Term(iri.clone().into())),
            Verb::Path(_) => None,
        }
    }
}

impl Node {
    /// `<<( s p o )>>`, as a term if it is one.
    pub fn triple_term(pattern: TriplePattern) -> Node {
        match (&pattern.subject, pattern.verb.as_node(), &pattern.object) {
            (Node::Term(subject), Some(Node::Term(predicate)), Node::Term(object)) => {
                Node::Term(Triple::new(subject.clone(), predicate, object.clone()).into())
            }
            _ => Node::TripleTerm(Box::new(pattern)),
        }
    }

    /// The subject, predicate and object of a triple term of either kind.
    pub fn parts(&self) -> Option<[Node; 3]> {
        match self {
            Node::Term(Term::Triple(triple)) => Some(triple.terms().map(|term| Node::Term(term.clone()))),
            Node::TripleTerm(it) => Some([it.subject.clone(), it.verb.as_node()?, it.object.clone()]),
            _ => None,
        }
    }

    /// The same as a pattern.
    pub fn enclosed(&self) -> Option<TriplePattern> {
        let [subject, predicate, object] = self.parts()?;
        let verb = match predicate {
            Node::Var(var) => Verb::Var(var),
            Node::Term(Term::Iri(iri)) => Verb::link(iri),
            _ => return None,
        };
        Some(TriplePattern { subject, verb, object })
    }
}

impl Triples {
    pub fn single(subject: Node, verb: Verb, object: Node) -> Self {
        Triples { subject, properties: vec![Property { verb, objects: vec![object] }] }
    }

    /// Its triple or path, if it has no `;` or `,`.
    pub fn as_single(&self) -> Option<TriplePattern> {
        let [Property { verb, objects }] = &self.properties[..] else { return None };
        let [object] = &objects[..] else { return None };
        Some(TriplePattern { subject: self.subject.clone(), verb: verb.clone(), object: object.clone() })
    }

    /// Expands `;`, `,`, `[ ]`, lists (§4.1.4, §4.2), reified triples and annotations (as in Turtle 1.2), which leaves
    /// only variables, terms and triple terms of those. `fresh` supplies each unnamed blank node.
    pub fn expand(&self, fresh: &mut dyn FnMut() -> Node) -> Vec<TriplePattern> {
        let mut expansion = Expansion { fresh, patterns: Vec::new() };
        let subject = expansion.node(&self.subject);
        expansion.properties(&subject, &self.properties);
        expansion.patterns
    }
}

impl From<TriplePattern> for Triples {
    fn from(pattern: TriplePattern) -> Self {
        Triples::single(pattern.subject, pattern.verb, pattern.object)
    }
}

struct Expansion<'a> {
    fresh: &'a mut dyn FnMut() -> Node,
    patterns: Vec<TriplePattern>,
}

impl Expansion<'_> {
    fn properties(&mut self, subject: &Node, properties: &[Property]) {
        for property in properties {
            for object in &property.objects {
                let annotations = if let Node::Annotated(_, all) = object { &all[..] } else { &[] };
                let (verb, object) = (&property.verb, self.node(object));
                self.push(subject, verb.clone(), object.clone());
                for annotation in annotations {
                    let triple = TriplePattern {
                        subject: subject.clone(),
                        verb: verb.clone(),
                        object: object.clone(),
                    };
                    let reifier = self.reify(triple, annotation.reifier.as_ref());
                    self.properties(&reifier, &annotation.properties);
                }
            }
        }
    }

    /// Returns the reifier.
    fn reify(&mut self, triple: TriplePattern, reifier: Option<&Node>) -> Node {
        let reifier = self.node(reifier.unwrap_or(&Node::Anonymous(Vec::new())));
        self.push(&reifier, Verb::link(Iri::new(RDF_REIFIES)), Node::triple_term(triple));
        reifier
    }

    fn triple(&mut self, TriplePattern { subject, verb, object }: &TriplePattern) -> TriplePattern {
        TriplePattern { subject: self.node(subject), verb: verb.clone(), object: self.node(object) }
    }

    fn node(&mut self, node: &Node) -> Node {
        match node {
            Node::Var(_) | Node::Term(_) => node.clone(),
            Node::TripleTerm(triple) => Node::triple_term(self.triple(triple)),
            Node::Reified(triple, reifier) => {
                let triple = self.triple(triple);
                self.reify(triple, reifier.as_deref())
            }
            Node::Annotated(object, _) => self.node(object),
            Node::Anonymous(properties) => {
                let blank = (self.fresh)();
                self.properties(&blank, properties);
                blank
            }
            Node::List(members) => {
                members.iter().rev().fold(Node::Term(Term::iri(RDF_NIL)), |rest, member| {
                    let (cell, first) = ((self.fresh)(), self.node(member));
                    self.push(&cell, Verb::link(Iri::new(RDF_FIRST)), first);
                    self.push(&cell, Verb::link(Iri::new(RDF_REST)), rest);
                    cell
                })
            }
        }
    }

    fn push(&mut self, subject: &Node, verb: Verb, object: Node) {
        self.patterns.push(TriplePattern { subject: subject.clone(), verb, object });
    }
}
