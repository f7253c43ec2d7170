//! One quick pass over a data file before it is parsed, for what the parser does not check or keep.

use std::ops::Range;

use quick_xml::events::Event;
use rustc_hash::FxHashMap;

use crate::runtime::{MAX_NESTING, nested_too_deep, within_stack};
use crate::text::SyntaxError;

fn too_deep(text: &str, offset: usize) -> SyntaxError {
    SyntaxError::at(text, offset, nested_too_deep())
}

/// Prefixes and entities can make a small file stand for any amount of text. This much is allowed.
pub fn expansion_budget(text: &str) -> usize {
    text.len().saturating_mul(32).max(256 << 20)
}

pub fn expands_too_far(budget: usize) -> String {
    format!("its abbreviations expand to more than the limit of {} MiB", budget >> 20)
}

/// Checks the nesting of JSON or a syntax of the Turtle family, and lists its language tags, be they ill-formed.
pub fn brackets(text: &str) -> Result<Vec<Range<usize>>, SyntaxError> {
    let bytes = text.as_bytes();
    let end_of = |from: usize, is_end: fn(&u8) -> bool| {
        bytes[from..].iter().position(is_end).map_or(bytes.len(), |length| from + length)
    };
    let (mut tags, mut depth, mut at, mut after_string) = (Vec::new(), 0_usize, 0, false);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b' ' | b'\t' | b'\n' | b'\r' => continue,
            b'#' => {
                at = end_of(at, |byte| matches!(byte, b'\n' | b'\r'));
                continue;
            }
            b'<' | b'>' if bytes.get(at) == Some(&byte) => {
                at += 1;
                match byte {
                    b'>' => depth = depth.saturating_sub(1),
                    _ if depth == within_stack(MAX_NESTING) => return Err(too_deep(text, start)),
                    _ => depth += 1,
                }
            }
            b'<' => at = (end_of(at, |byte| *byte == b'>') + 1).min(bytes.len()),
            b'\\' => at += 1,
            b'"' | b'\'' => {
                let delimiter = &[byte; 3][..if bytes[start..].starts_with(&[byte; 3]) { 3 } else { 1 }];
                at = start + delimiter.len();
                while at < bytes.len() && !(bytes[at] == byte && bytes[at..].starts_with(delimiter)) {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                at += delimiter.len();
            }
            b'@' if after_string => {
                at = end_of(at, |byte| {
                    byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"-_".contains(byte)
                });
                // In a list, a blank node may follow at once.
                at -= usize::from(bytes[at - 1..].starts_with(b"_:"));
                let suffix = &text[start + 1..at];
                // A directive may follow the string of VERSION.
                if !bytes[start - 1].is_ascii_whitespace() || !["prefix", "base", "version"].contains(&suffix)
                {
                    let tag = suffix.strip_suffix("--ltr").or(suffix.strip_suffix("--rtl")).unwrap_or(suffix);
                    tags.push(start + 1..start + 1 + tag.len());
                }
            }
            b'[' | b'(' | b'{' if depth == within_stack(MAX_NESTING) => return Err(too_deep(text, start)),
            b'[' | b'(' | b'{' => depth += 1,
            b']' | b')' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        after_string = matches!(byte, b'"' | b'\'');
    }
    Ok(tags)
}

/// Checks the nesting of XML, that it is not cut off, and that its entities stay within the budget. Gives
/// what they expand to.
pub fn xml(text: &str) -> Result<usize, SyntaxError> {
    let budget = expansion_budget(text);
    let mut reader = quick_xml::Reader::from_str(text);
    let mut entities = Entities::default();
    let mut depth = 0;
    loop {
        let start = reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Start(_)) if depth == within_stack(MAX_NESTING) => return Err(too_deep(text, start)),
            Ok(Event::Start(tag)) => {
                depth += 1;
                entities.expand(&tag);
            }
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Empty(tag)) => _ = entities.expand(&tag),
            Ok(Event::Text(content)) => _ = entities.expand(&content),
            Ok(Event::DocType(doctype)) => entities.declare(&String::from_utf8_lossy(&doctype)),
            Ok(Event::Eof) if depth > 0 => {
                return Err(SyntaxError::at(text, start, "an element is not closed"));
            }
            Ok(Event::Eof) => return Ok(entities.expanded),
            Ok(_) => {}
            Err(error) => return Err(SyntaxError::at(text, reader.error_position() as usize, error)),
        }
        if entities.expanded > budget {
            return Err(SyntaxError::at(text, start, expands_too_far(budget)));
        }
    }
}

/// Adds up what entity references expand to, without expanding them.
#[derive(Default)]
struct Entities {
    lengths: FxHashMap<Vec<u8>, usize>,
    expanded: usize,
}

impl Entities {
    /// An upper bound: of two declarations of a name the longer counts, be it in a comment.
    fn declare(&mut self, doctype: &str) {
        /// An entity may use a later one, and the XML parser follows references this deep.
        const DEEPEST_REFERENCE: usize = 10;
        for _ in 0..DEEPEST_REFERENCE {
            self.expanded = 0;
            for declaration in doctype.split("<!ENTITY").skip(1) {
                let declaration = declaration.trim_start().trim_start_matches('%').trim_start();
                if let Some((name, value)) = declaration.split_once(|c: char| c.is_ascii_whitespace()) {
                    let length = self.expand(value.as_bytes()).saturating_add(value.len());
                    let known = self.lengths.entry(name.into()).or_default();
                    *known = length.max(*known);
                }
            }
        }
    }

    fn expand(&mut self, content: &[u8]) -> usize {
        let references = content.split(|byte| *byte == b'&').skip(1);
        let names = references.filter_map(|reference| reference.split(|byte| *byte == b';').next());
        let length =
            names.filter_map(|name| self.lengths.get(name)).fold(0, |sum, add| add.saturating_add(sum));
        self.expanded = self.expanded.saturating_add(length);
        length
    }
}
