//! Data files and texts into datasets. Nothing is ever fetched: a remote JSON-LD context is an error.

use std::io::{self, Read};
use std::path::Path;

use encoding_rs::UTF_8;
use oxrdf::Quad;
use oxrdfio::{RdfFormat, RdfParser, RdfSyntaxError};
use sha2::{Digest, Sha256};

use super::expansion::expanded_length;
use super::format::DataFormat;
use super::invalid::{Invalid, ill_formed_part, with_stand_in_tags};
use super::terms::Terms;
use super::xml::{PlainXml, declared_encoding};
use super::{json_ld, survey};
use crate::runtime::{MAX_DATA_BYTES, require_memory};
use crate::sparql::syntax::escape::is_language_tag;
use crate::sparql::syntax::{Dataset, Iri, Term, nested_triples};
use crate::text::{InputError, SyntaxError, decode, parse_deeply, read_bytes};

/// The declarations in a file of Turtle or TriG, which take SPARQL's `PREFIX` too.
pub fn read_prefixes(path: &Path, base: &str) -> Result<Vec<(String, Iri)>, InputError> {
    let mut reader = DataReader::default();
    let expected = "`PREFIX ex: <IRI>` or `@prefix ex: <IRI> .`";
    match reader.parse(&read_bytes(path, MAX_DATA_BYTES)?, RdfFormat::TriG, Some(base)) {
        Ok(()) if reader.prefixes.is_empty() => {
            Err(InputError::new(path, format!("it declares no prefix; write each as {expected}")))
        }
        Ok(()) => Ok(reader.prefixes),
        Err(error) => Err(InputError::new(path, format!("{error}; write each prefix as {expected}"))),
    }
}

pub fn parse_data(bytes: &[u8], format: RdfFormat, base: Option<&str>) -> Result<Dataset, SyntaxError> {
    let mut reader = DataReader::default();
    reader.parse(bytes, format, base)?;
    Ok(reader.into_dataset())
}

/// Reads back whatever [`Dataset::to_trig`] wrote of legal triples, so IRIs and tags are not validated.
pub fn parse_trig(text: &str) -> Result<Dataset, SyntaxError> {
    let (parser, mut reader) = (RdfParser::from_format(RdfFormat::TriG).lenient(), DataReader::default());
    reader.parse_bracketed(text.trim_start_matches('\u{FEFF}'), &parser)?;
    Ok(reader.into_dataset())
}

/// An offset, and what is wrong there.
type PlacedError = (usize, String);

/// Merges files into one dataset.
#[derive(Default)]
pub struct DataReader {
    terms: Terms,
    dataset: Dataset,
    /// In the order of the files.
    pub prefixes: Vec<(String, Iri)>,
    /// Of the files' unpacked bytes, which a pipe gives only once.
    pub digest: Sha256,
    /// There if triples with an ill-formed term are left out. Else such a term is an error.
    pub invalid: Option<Invalid>,
    /// How many triples the parsers have given, and the `terms.bytes` at the last look at the memory.
    progress: (usize, usize),
}

impl DataReader {
    pub fn read(&mut self, path: &Path, format: DataFormat, base: Option<&str>) -> Result<(), InputError> {
        let (bytes, before) = (read_bytes(path, MAX_DATA_BYTES)?, self.progress.0);
        self.digest.update(&bytes);
        self.terms.begin_file();
        self.parse(&bytes, format.syntax(), base).map_err(|error| {
            let is_term = ["IRI", "language tag", "subtag"].iter().any(|word| error.message.contains(word));
            let name = format.syntax().name();
            InputError::new(
                path,
                match format.mistaken_for(&bytes) {
                    Some(advice) => format!("it is not {name}, and {advice} ({error})"),
                    None if error.is_over_a_limit() || error.message.contains("memory") => error.message,
                    None if is_term && self.invalid.is_none() => {
                        format!("{error}; --skip-invalid leaves such triples out")
                    }
                    None => format!("{error} (read as {name}; --data-format names another format)"),
                },
            )
        })?;
        if format == DataFormat::JsonLd && self.progress.0 == before {
            return Err(InputError::new(
                path,
                "this JSON holds no RDF: JSON-LD needs a @context, or IRIs as keys",
            ));
        }
        Ok(())
    }

    pub fn into_dataset(self) -> Dataset {
        let (dataset, skolemized) = (self.dataset, self.terms.skolemized);
        if skolemized.is_empty() {
            return dataset;
        }
        dataset.map(|term| skolemized.get(term).cloned().map_or_else(|| term.clone(), Term::Iri))
    }

    fn parse(&mut self, bytes: &[u8], format: RdfFormat, base: Option<&str>) -> Result<(), SyntaxError> {
        /// How many times its text a tree of XML or JSON takes.
        const TREE: usize = 8;
        let whole_file = |message| SyntaxError::at("", 0, message);
        let mut parser = RdfParser::from_format(format);
        if let Some(base) = base {
            let invalid = |error| whole_file(format!("invalid base IRI <{base}>: {error}"));
            parser = parser.with_base_iri(base).map_err(invalid)?;
        }
        if self.invalid.is_some() {
            parser = parser.lenient();
        }
        let text =
            decode(bytes, if format == RdfFormat::RdfXml { declared_encoding(bytes)? } else { UTF_8 })?;
        let budget = survey::expansion_budget(&text);
        match format {
            RdfFormat::RdfXml => {
                let expanded = survey::xml(&text)?;
                require_memory(TREE * text.len() + 3 * expanded).map_err(whole_file)?;
                let plain = PlainXml::new(&text, base)?;
                self.add_quads(&plain.text, &parser, &[], budget).map_err(|(offset, message)| {
                    SyntaxError::at(&text, plain.source_offset(offset), message)
                })?;
                self.prefixes.extend(plain.prefixes);
                Ok(())
            }
            // The only parser that recurses.
            RdfFormat::JsonLd { .. } => parse_deeply(|| {
                survey::brackets(&text)?;
                let expanded = expanded_length(&text);
                if expanded > budget {
                    return Err(whole_file(survey::expands_too_far(budget)));
                }
                require_memory(TREE * text.len() + 2 * expanded).map_err(whole_file)?;
                self.prefixes.extend(json_ld::prefixes(&text));
                self.add_quads(&text, &parser, &[], budget)
                    .map_err(|(offset, message)| SyntaxError::at(&text, offset, message))?;
                if self.invalid.is_some() { Ok(()) } else { json_ld::check_nothing_is_dropped(&text, parser) }
            }),
            _ => self.parse_bracketed(&text, &parser),
        }
    }

    /// A syntax of the Turtle family.
    fn parse_bracketed(&mut self, text: &str, parser: &RdfParser) -> Result<(), SyntaxError> {
        let places = survey::brackets(text)?;
        let tags: Vec<&str> = places.iter().map(|place| &text[place.clone()]).collect();
        if self.invalid.is_none()
            && let Some(index) = tags.iter().position(|tag| tag.contains('_') && !is_language_tag(tag))
        {
            let message = format!("`{}` is not a valid language tag", tags[index]);
            return Err(SyntaxError::at(text, places[index].start, message));
        }
        let text = with_stand_in_tags(text, if self.invalid.is_some() { &places } else { &[] });
        self.add_quads(&text, parser, &tags, survey::expansion_budget(&text))
            .map_err(|(offset, message)| SyntaxError::at(&text, offset, message))
    }

    /// `tags` are the text's language tags as it spells them, if they are known.
    fn add_quads(
        &mut self,
        text: &str,
        parser: &RdfParser,
        tags: &[&str],
        budget: usize,
    ) -> Result<(), PlacedError> {
        let (mut tags, before) = (tags.iter().copied().peekable(), self.terms.bytes);
        let (mut quads, mut last_tag) = (parser.clone().for_slice(text), None);
        let is_json = matches!(parser.format(), RdfFormat::JsonLd { .. });
        for quad in &mut quads {
            let quad = quad.map_err(|error| locate(&error, text, parser))?;
            // A key that the context does not map is no data (JSON-LD 1.1 §3.2).
            if is_json && !quad.predicate.as_str().contains(':') {
                continue;
            }
            let nested = nested_triples(quad.object.as_ref()).map_err(|message| (0, message))?;
            let tag = match nested.last().map_or(&quad.object, |triple| &triple.object) {
                // The triple term of an annotation repeats a literal that the text has once.
                oxrdf::Term::Literal(it) => it.language().and_then(|lowered| {
                    let next = tags.next_if(|tag| nested.is_empty() || tag.eq_ignore_ascii_case(lowered));
                    last_tag = next.or(last_tag);
                    last_tag
                }),
                _ => None,
            };
            self.add_quad(&quad, tag).map_err(|message| (0, message))?;
            if self.terms.bytes - before > budget {
                return Err((0, survey::expands_too_far(budget)));
            }
        }
        self.prefixes
            .extend(quads.prefixes().map(|(name, namespace)| (name.to_owned(), Iri::new(namespace))));
        Ok(())
    }

    fn add_quad(&mut self, quad: &Quad, tag: Option<&str>) -> Result<(), String> {
        /// What the tables take for each triple so far, when they next grow.
        const GROWTH: usize = 400;
        let (triples, bytes_seen) = &mut self.progress;
        *triples += 1;
        if *triples % (1 << 15) == 0 || self.terms.bytes - *bytes_seen > 16 << 20 {
            *bytes_seen = self.terms.bytes;
            require_memory(GROWTH * *triples)?;
        }
        if let Some(invalid) = &mut self.invalid
            && let Some((kind, term)) = ill_formed_part(quad)
        {
            invalid.add(kind, tag.filter(|_| kind == "language tag").unwrap_or(&term));
            return Ok(());
        }
        let triple = self.terms.triple(quad.as_ref().into(), tag);
        let graph = self.terms.graph_name(quad.graph_name.as_ref());
        self.dataset.insert(graph.as_ref(), triple);
        Ok(())
    }
}

fn locate(error: &RdfSyntaxError, text: &str, parser: &RdfParser) -> PlacedError {
    let message = error.to_string();
    if let Some(location) = error.location() {
        let cause = message.strip_prefix("Parser error").and_then(|rest| rest.split_once(": "));
        return (location.start.offset as usize, cause.map_or(&*message, |(_, cause)| cause).to_owned());
    }
    // The parser does not say where. Feed it again in small pieces and see how far it gets.
    let mut trickle = Trickle { bytes: text.as_bytes(), last_piece: 0, next_piece: 0 };
    let _ = parser.clone().for_reader(&mut trickle).find(Result::is_err);
    let rest = &text.as_bytes()[trickle.last_piece..];
    (text.len() - rest.trim_ascii_start().len(), message)
}

/// Hands out one tag or line at a time.
struct Trickle<'a> {
    bytes: &'a [u8],
    last_piece: usize,
    next_piece: usize,
}

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let rest = &self.bytes[self.next_piece..];
        let mut pieces =
            rest[..rest.len().min(buffer.len())].split_inclusive(|byte| matches!(byte, b'>' | b'\n'));
        let Some(piece) = pieces.next() else { return Ok(0) };
        buffer[..piece.len()].copy_from_slice(piece);
        self.last_piece = self.next_piece;
        self.next_piece += piece.len();
        Ok(piece.len())
    }
}
