//! `\u` and `\U` escapes, which may stand anywhere in a request (§19.2).

use std::borrow::Cow;

use super::lexer::{Token, codepoint_at_start, tokens};

/// Whether an escape stands for what can end a string, an IRI or a comment. Parsers differ on whether it does.
pub fn has_escaped_delimiter(text: &str) -> bool {
    let mut escaped = text.match_indices('\\').filter_map(|(at, _)| codepoint_at_start(&text[at..]));
    escaped.any(|(c, _)| matches!(c, '"' | '\'' | '\\' | '\n' | '\r' | '>'))
}

/// A request with its escapes replaced.
pub struct Unescaped<'a> {
    pub text: Cow<'a, str>,
    /// The offset behind each replacement, here and in the original.
    offsets: Vec<(usize, usize)>,
}

impl<'a> Unescaped<'a> {
    /// Escaped quotes, backslashes and line breaks are left to the lexer, which takes them as characters
    /// of a string and not as its end. That is how stores read them, and what SPARQL 1.2 prescribes.
    pub fn new(original: &'a str) -> Self {
        let (mut text, mut offsets) = (Cow::Borrowed(""), Vec::new());
        let (mut copied, mut at) = (0, 0);
        while let Some(distance) = original[at..].find('\\') {
            at += distance;
            match codepoint_at_start(&original[at..]) {
                Some((c, length)) if !matches!(c, '"' | '\'' | '\\' | '\n' | '\r') => {
                    text += &original[copied..at];
                    text.to_mut().push(c);
                    at += length;
                    copied = at;
                    offsets.push((text.len(), at));
                }
                _ => at += if original[at..].starts_with("\\\\") { 2 } else { 1 },
            }
        }
        text += &original[copied..];
        Unescaped { text, offsets }
    }

    /// Where a token starts that had an escape, and is neither a string nor an IRI.
    pub fn escape_outside_terms(&self) -> Option<usize> {
        self.offsets.first()?;
        let had_escape = |place: &std::ops::Range<usize>| {
            let next = self.offsets.partition_point(|(end, _)| *end <= place.start);
            self.offsets.get(next).is_some_and(|(end, _)| *end <= place.end)
        };
        let mut others =
            tokens(&self.text).filter(|(token, _)| !matches!(token, Token::String(_) | Token::Iri(_)));
        others.find(|(_, place)| had_escape(place)).map(|(_, place)| place.start)
    }

    pub fn original_offset(&self, offset: usize) -> usize {
        let before = self.offsets[..self.offsets.partition_point(|(here, _)| *here <= offset)].last();
        before.map_or(offset, |(here, original)| original + (offset - here))
    }
}
