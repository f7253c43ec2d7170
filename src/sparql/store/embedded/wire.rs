//! The messages between rd2 and its child: a length, a tag, then counted strings and tagged terms.

use std::io::{self, Read, Write};

use oxrdf::{BlankNodeRef, LiteralRef, NamedNodeRef, TermRef, TripleRef};

use crate::server::{ErrorSource, FailureKind, RequestError};
use crate::sparql::referee::hash_of;
use crate::sparql::syntax::{Answer, BaseDirection, Dataset, Language, Solutions, Term, Triple, Var};

pub const GREETING: &str = concat!("rd2 ", env!("CARGO_PKG_VERSION"));

pub const LOAD: u8 = b'L';
/// Like `LOAD`, but adds to what the store holds.
pub const LOAD_MORE: u8 = b'M';
pub const QUERY: u8 = b'Q';
pub const UPDATE: u8 = b'U';

pub const DONE: u8 = b'd';
pub const SOLUTIONS: u8 = b's';
pub const BOOLEAN: u8 = b'b';
pub const GRAPH: u8 = b'g';
const FAILED: u8 = b'f';
const FAILURES: [FailureKind; 3] = [FailureKind::Refused, FailureKind::Malformed, FailureKind::Crash];

/// Stands before each row, which may have no cell.
pub const ROW: u8 = b'r';
const UNBOUND: u8 = 0;
const IRI: u8 = 1;
const BLANK: u8 = 2;
const TYPED: u8 = 3;
const TAGGED: u8 = 4;
/// With a language such as `ar--rtl`.
const DIRECTED: u8 = 6;
/// Stands before the three parts of a triple term.
const TRIPLE: u8 = 5;

const HEADER: usize = size_of::<u64>();

pub struct Message(Vec<u8>);

impl Message {
    pub fn new(tag: u8) -> Self {
        let mut bytes = Vec::with_capacity(1024);
        bytes.extend([0; HEADER]);
        bytes.push(tag);
        Message(bytes)
    }

    pub fn failed(failure: &RequestError) -> Self {
        let mut message = Message::new(FAILED);
        message.number(FAILURES.iter().position(|kind| *kind == failure.kind).unwrap_or(0));
        message.byte(u8::from(failure.cause == ErrorSource::TooLarge));
        message.text(&failure.message);
        message
    }

    /// In several messages, so that neither side holds a second copy of large data.
    pub fn load(data: &Dataset) -> impl Iterator<Item = Self> {
        const QUADS_IN_A_MESSAGE: usize = 5_000;
        let mut quads = data.quads();
        (0..data.len().div_ceil(QUADS_IN_A_MESSAGE).max(1)).map(move |number| {
            let mut message = Message::new(if number == 0 { LOAD } else { LOAD_MORE });
            for (graph, triple) in quads.by_ref().take(QUADS_IN_A_MESSAGE) {
                match graph {
                    Some(name) => message.tagged(IRI, &[name.as_str()]),
                    None => message.byte(UNBOUND),
                }
                triple.terms().into_iter().for_each(|term| message.term(term));
            }
            message
        })
    }

    pub fn body(&self) -> &[u8] {
        &self.0[HEADER..]
    }

    pub fn byte(&mut self, byte: u8) {
        self.0.push(byte);
    }

    /// Seven bits a byte, lowest first.
    pub fn number(&mut self, mut number: usize) {
        while number >= 0x80 {
            self.byte(number as u8 | 0x80);
            number >>= 7;
        }
        self.byte(number as u8);
    }

    pub fn text(&mut self, text: &str) {
        self.number(text.len());
        self.0.extend_from_slice(text.as_bytes());
    }

    fn tagged(&mut self, tag: u8, texts: &[&str]) {
        self.byte(tag);
        texts.iter().for_each(|text| self.text(text));
    }

    fn literal(
        &mut self,
        lexical: &str,
        language: Option<&str>,
        direction: Option<BaseDirection>,
        datatype: &str,
    ) {
        match (language, direction) {
            (Some(tag), Some(direction)) => {
                self.tagged(DIRECTED, &[lexical, &format!("{tag}--{}", direction.as_str())])
            }
            (Some(tag), None) => self.tagged(TAGGED, &[lexical, tag]),
            (None, _) => self.tagged(TYPED, &[lexical, datatype]),
        }
    }

    fn term(&mut self, term: &Term) {
        match term {
            Term::Iri(iri) => self.tagged(IRI, &[iri.as_str()]),
            Term::Blank(label) => self.tagged(BLANK, &[label]),
            Term::Literal(literal) => {
                // Oxigraph takes tags in lower case only.
                let language = literal.language().map(|tag| tag.as_str().to_ascii_lowercase());
                let direction = literal.language().and_then(Language::direction);
                self.literal(&literal.lexical, language.as_deref(), direction, literal.datatype.iri());
            }
            Term::Triple(triple) => {
                self.byte(TRIPLE);
                triple.terms().into_iter().for_each(|part| self.term(part));
            }
        }
    }

    pub fn cell(&mut self, term: Option<TermRef<'_>>) {
        match term {
            None => self.byte(UNBOUND),
            Some(TermRef::NamedNode(iri)) => self.tagged(IRI, &[iri.as_str()]),
            Some(TermRef::BlankNode(blank)) => self.tagged(BLANK, &[blank.as_str()]),
            Some(TermRef::Literal(literal)) => {
                let direction = literal.direction().map(Into::into);
                self.literal(literal.value(), literal.language(), direction, literal.datatype().as_str());
            }
            Some(TermRef::Triple(triple)) => {
                self.byte(TRIPLE);
                self.triple(triple.as_ref());
            }
        }
    }

    pub fn triple(&mut self, triple: TripleRef<'_>) {
        [triple.subject.into(), triple.predicate.into(), triple.object]
            .into_iter()
            .for_each(|term| self.cell(Some(term)));
    }

    pub fn send(mut self, to: &mut impl Write) -> io::Result<()> {
        let length = self.body().len() as u64;
        self.0[..HEADER].copy_from_slice(&length.to_le_bytes());
        to.write_all(&self.0)
    }
}

/// The body of the next message.
pub fn receive(from: &mut impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut header = [0; HEADER];
    from.read_exact(&mut header)?;
    let length = usize::try_from(u64::from_le_bytes(header)).ok().filter(|length| *length <= limit);
    let mut body = vec![0; length.ok_or(io::ErrorKind::InvalidData)?];
    from.read_exact(&mut body)?;
    Ok(body)
}

/// Reads a body; `None` where it ends too soon.
pub struct Reader<'a> {
    rest: &'a [u8],
    /// By hash, the terms last read, so that one which fills many rows is held once.
    recent: Vec<Option<(Spelt<'a>, Term)>>,
}

/// A term's tag, text, and datatype or language.
type Spelt<'a> = (u8, &'a [u8], &'a [u8]);

impl<'a> Reader<'a> {
    pub fn new(body: &'a [u8]) -> Self {
        Reader { rest: body, recent: vec![None; (body.len() / 128).clamp(1, 4096)] }
    }

    pub fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    pub fn number(&mut self) -> Option<usize> {
        let mut number = 0;
        for shift in (0..usize::BITS).step_by(7) {
            let byte = self.byte()?;
            number |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?;
        self.rest.split_off(..length)
    }

    pub fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.bytes()?).ok()
    }

    fn spelt(&mut self) -> Option<Spelt<'a>> {
        Some(match self.byte()? {
            UNBOUND => (UNBOUND, &[][..], &[][..]),
            tag @ (TYPED | TAGGED | DIRECTED) => (tag, self.bytes()?, self.bytes()?),
            tag => (tag, self.bytes()?, &[][..]),
        })
    }

    /// Hands over the graph, subject, predicate and object of a quad to load, which are mostly borrowed from the message.
    pub fn quad<T>(&mut self, take: impl FnOnce(Option<TermRef<'_>>, [TermRef<'_>; 3]) -> T) -> Option<T> {
        let graph = borrowed_term(self.spelt()?);
        let (subject, predicate) = (borrowed_term(self.spelt()?)?, borrowed_term(self.spelt()?)?);
        if matches!(self.rest.first(), Some(&(TRIPLE | DIRECTED))) {
            let object = oxrdf::Term::from(&self.cell()??);
            return Some(take(graph, [subject, predicate, object.as_ref()]));
        }
        Some(take(graph, [subject, predicate, borrowed_term(self.spelt()?)?]))
    }

    fn cell(&mut self) -> Option<Option<Term>> {
        if let Some(parts) = self.rest.strip_prefix(&[TRIPLE]) {
            self.rest = parts;
            return Some(Some(self.triple()?.into()));
        }
        let spelt = self.spelt()?;
        if spelt.0 == UNBOUND {
            return Some(None);
        }
        let place = hash_of(spelt) as usize % self.recent.len();
        let (_, term) = match &mut self.recent[place] {
            Some(known) if known.0 == spelt => known,
            other => other.insert((spelt, term_of(spelt)?)),
        };
        Some(Some(term.clone()))
    }

    fn triple(&mut self) -> Option<Triple> {
        Some(Triple::new(self.cell()??, self.cell()??, self.cell()??))
    }

    fn reply(&mut self) -> Option<Result<Answer, RequestError>> {
        Some(Ok(match self.byte()? {
            DONE => Answer::Boolean(true),
            BOOLEAN => Answer::Boolean(self.byte()? == 1),
            FAILED => {
                let kind = *FAILURES.get(self.number()?)?;
                let cause = if self.byte()? == 1 { ErrorSource::TooLarge } else { ErrorSource::Store };
                return Some(Err(RequestError { cause, ..RequestError::new(kind, self.text()?) }));
            }
            GRAPH => {
                let mut triples = Vec::new();
                while !self.rest.is_empty() {
                    triples.push(self.triple()?);
                }
                Answer::Graph(triples)
            }
            SOLUTIONS => {
                let vars: Vec<Var> =
                    (0..self.number()?).map(|_| self.text().map(Var::new)).collect::<Option<_>>()?;
                let mut rows = Vec::new();
                while self.byte().is_some() {
                    let mut row = Vec::with_capacity(vars.len());
                    for _ in &vars {
                        row.push(self.cell()?);
                    }
                    rows.push(row);
                }
                Answer::Solutions(Solutions { vars, rows })
            }
            _ => return None,
        }))
    }
}

fn term_of((tag, text, kind): Spelt) -> Option<Term> {
    let (text, kind) = (str::from_utf8(text).ok()?, str::from_utf8(kind).ok()?);
    Some(match tag {
        IRI => Term::iri(text),
        BLANK => Term::blank(text),
        TYPED => Term::typed(text, kind),
        TAGGED => Term::tagged(text, kind),
        DIRECTED => Term::in_language(text, Language::from_suffix(kind)),
        _ => return None,
    })
}

fn borrowed_term((tag, text, kind): Spelt<'_>) -> Option<TermRef<'_>> {
    let (text, kind) = (str::from_utf8(text).ok()?, str::from_utf8(kind).ok()?);
    Some(match tag {
        IRI => NamedNodeRef::new_unchecked(text).into(),
        BLANK => BlankNodeRef::new_unchecked(text).into(),
        TYPED => LiteralRef::new_typed_literal(text, NamedNodeRef::new_unchecked(kind)).into(),
        TAGGED => LiteralRef::new_language_tagged_literal_unchecked(text, kind).into(),
        _ => return None,
    })
}

/// A write that succeeded reads as true.
pub fn read_reply(body: &[u8]) -> Result<Answer, RequestError> {
    Reader::new(body)
        .reply()
        .unwrap_or_else(|| Err(RequestError::new(FailureKind::Crash, "the engine's reply is garbled")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_keeps_its_cause() {
        for failure in [RequestError::too_large(7), RequestError::refused("no")] {
            assert_eq!(read_reply(Message::failed(&failure).body()), Err(failure));
        }
    }
}
