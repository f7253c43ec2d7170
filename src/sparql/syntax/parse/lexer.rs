//! The terminals of the grammar (§19.8), longest match first.

use std::borrow::Cow;
use std::ops::Range;

use crate::sparql::syntax::{Language, Xsd, escape};

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// Without its brackets, and not yet resolved.
    Iri(&'a str),
    /// The prefix and the local name.
    Prefixed(&'a str, Cow<'a, str>),
    Blank(&'a str),
    Var(&'a str),
    /// With its base direction.
    Language(&'a str),
    String(Cow<'a, str>),
    /// With its sign.
    Number(Xsd, &'a str),
    Word(&'a str),
    Symbol(&'static str),
    /// Why the text here is no token.
    Invalid(&'static str),
    End,
}

impl Token<'_> {
    /// Whether it is one of these keywords, in any case.
    pub fn is_word(&self, keywords: &[&str]) -> bool {
        matches!(self, Token::Word(word) if keywords.iter().any(|it| it.eq_ignore_ascii_case(word)))
    }
}

/// Why a character that starts no token is invalid.
pub const UNEXPECTED: &str = "unexpected character";

/// What a backslash may stand before in a local name.
pub const ESCAPABLE: &str = "_~.-!$&'()*+,;=/?#@%";

/// The tokens of any text, each with its place. An invalid one reaches up to and over its fault.
pub fn tokens(text: &str) -> impl Iterator<Item = (Token<'_>, Range<usize>)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + blank_length(&text[end..]);
        let (token, length) = token_at_start(&text[start..]);
        end = start + length;
        if matches!(token, Token::Invalid(_)) {
            end += text[end..].chars().next().map_or(0, char::len_utf8);
        }
        (token != Token::End).then_some((token, start..end))
    })
}

/// The local name that stands for this end of an IRI, with backslashes if it needs them.
pub fn local_name_for(end: &str) -> Option<Cow<'_, str>> {
    if local_name(end) == end {
        return (!end.contains('\\')).then_some(end.into());
    }
    let mut escaped = String::new();
    for c in end.chars() {
        escaped.extend((c != '_' && ESCAPABLE.contains(c)).then_some('\\').into_iter().chain([c]));
    }
    (!end.contains('\\') && local_name(&escaped) == escaped).then_some(escaped.into())
}

const SYMBOLS: [&str; 33] = [
    "<<(", ")>>", "<<", ">>", "{|", "|}", "~", "{", "}", "(", ")", "[", "]", ".", ",", ";", "*", "/", "+",
    "-", "=", "?", "||", "|", "&&", "!=", "!", "<=", "<", ">=", ">", "^^", "^",
];

/// The length of the white space and comments at the start.
pub fn blank_length(text: &str) -> usize {
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\n', '\r']);
        if !rest.starts_with('#') {
            return text.len() - rest.len();
        }
        rest = rest.trim_start_matches(|c| !matches!(c, '\n' | '\r'));
    }
}

/// The token at the start, and its length. For an invalid one, the distance to the fault.
pub fn token_at_start(text: &str) -> (Token<'_>, usize) {
    let Some(first) = text.chars().next() else { return (Token::End, 0) };
    let rest = &text[first.len_utf8()..];
    match first {
        '"' | '\'' => return string(text, first),
        '<' => {
            let iri = take_while(rest, |c| c > ' ' && !"<>\"{}|^`\\".contains(c));
            if rest[iri.len()..].starts_with('>') {
                return (Token::Iri(iri), iri.len() + 2);
            }
        }
        '?' | '$' if rest.starts_with(starts_label) => {
            let name = take_while(rest, |c| c != '-' && continues_name(c));
            return (Token::Var(name), name.len() + 1);
        }
        '@' => {
            let tag = take_while(rest, |c| c.is_ascii_alphanumeric() || c == '-').trim_end_matches('-');
            if !escape::is_language_tag(Language::from_suffix(tag).as_str()) {
                let why = if tag.contains("--") {
                    "a base direction is `ltr` or `rtl`"
                } else {
                    "invalid language tag"
                };
                return (Token::Invalid(why), 0);
            }
            return (Token::Language(tag), tag.len() + 1);
        }
        '_' if rest.strip_prefix(':').is_some_and(|label| label.starts_with(starts_label)) => {
            let label = dotted_name(&rest[1..]);
            return (Token::Blank(label), label.len() + 2);
        }
        _ if first == ':' || starts_prefix(first) => return name(text),
        _ => {}
    }
    if let Some((xsd, length)) = number_at_start(text) {
        return (Token::Number(xsd, &text[..length]), length);
    }
    match SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) {
        Some(symbol) => (Token::Symbol(symbol), symbol.len()),
        None => (Token::Invalid(UNEXPECTED), 0),
    }
}

/// The type and length of the number at the start.
pub fn number_at_start(text: &str) -> Option<(Xsd, usize)> {
    let bytes = text.as_bytes();
    let after_sign = |at: usize| at + usize::from(matches!(bytes.get(at), Some(b'+' | b'-')));
    let after_digits = |at: usize| at + bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let start = after_sign(0);
    let point = after_digits(start);
    let end = if bytes.get(point) == Some(&b'.') { after_digits(point + 1) } else { point };
    let (has_whole, has_fraction) = (point > start, end > point + 1);
    if !has_whole && !has_fraction {
        return None;
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let exponent = after_sign(end + 1);
        if after_digits(exponent) > exponent {
            return Some((Xsd::Double, after_digits(exponent)));
        }
    }
    Some(if has_fraction { (Xsd::Decimal, end) } else { (Xsd::Integer, point) })
}

/// The character that the escape at the start stands for, and the length of the escape.
pub fn codepoint_at_start(text: &str) -> Option<(char, usize)> {
    let length = match text.as_bytes() {
        [b'\\', b'u', ..] => 6,
        [b'\\', b'U', ..] => 10,
        _ => return None,
    };
    let digits = text.get(2..length).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, length))
}

/// Whether the text may follow `_:`.
pub fn is_blank_label(text: &str) -> bool {
    text.starts_with(starts_label) && dotted_name(text) == text
}

fn take_while(text: &str, wanted: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !wanted(c)).unwrap_or(text.len())]
}

/// PN_CHARS_BASE.
fn starts_prefix(c: char) -> bool {
    matches!(c,
        'A'..='Z' | 'a'..='z' | '\u{C0}'..='\u{D6}' | '\u{D8}'..='\u{F6}' | '\u{F8}'..='\u{2FF}'
        | '\u{370}'..='\u{37D}' | '\u{37F}'..='\u{1FFF}' | '\u{200C}'..='\u{200D}' | '\u{2070}'..='\u{218F}'
        | '\u{2C00}'..='\u{2FEF}' | '\u{3001}'..='\u{D7FF}' | '\u{F900}'..='\u{FDCF}' | '\u{FDF0}'..='\u{FFFD}'
        | '\u{10000}'..='\u{EFFFF}')
}

/// Of a variable, a blank node or a local name.
fn starts_label(c: char) -> bool {
    starts_prefix(c) || c == '_' || c.is_ascii_digit()
}

/// PN_CHARS.
fn continues_name(c: char) -> bool {
    starts_label(c) || matches!(c, '-' | '\u{B7}' | '\u{300}'..='\u{36F}' | '\u{203F}'..='\u{2040}')
}

/// A name with dots inside it but not at its end.
fn dotted_name(text: &str) -> &str {
    take_while(text, |c| c == '.' || continues_name(c)).trim_end_matches('.')
}

/// A prefixed name or a keyword.
fn name(text: &str) -> (Token<'_>, usize) {
    // Looking no further keeps a run such as `true-true-true…` from being scanned once for each word.
    const LONGEST_PREFIX: usize = 1024;
    let window = (LONGEST_PREFIX..text.len()).find(|end| text.is_char_boundary(*end)).unwrap_or(text.len());
    let prefix = dotted_name(&text[..window]);
    if let Some(rest) = text[prefix.len()..].strip_prefix(':') {
        let local = local_name(rest);
        let unescaped = if local.contains('\\') { local.replace('\\', "").into() } else { local.into() };
        return (Token::Prefixed(prefix, unescaped), prefix.len() + 1 + local.len());
    }
    // Digits end a keyword, as in `LIMIT1`, unless they are those of a hash function.
    let mut word = take_while(text, |c| starts_prefix(c) || c == '_');
    if word.eq_ignore_ascii_case("MD") || word.eq_ignore_ascii_case("SHA") {
        word = take_while(text, starts_label);
    }
    (Token::Word(word), word.len())
}

fn local_name(text: &str) -> &str {
    let (mut at, mut end) = (0, 0);
    while let Some(c) = text[at..].chars().next() {
        at += match &text.as_bytes()[at..] {
            [b'\\', escaped, ..] if ESCAPABLE.as_bytes().contains(escaped) => 2,
            [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => 3,
            _ if c == ':' || starts_label(c) || at > 0 && (c == '.' || continues_name(c)) => c.len_utf8(),
            _ => break,
        };
        if c != '.' {
            end = at;
        }
    }
    &text[..end]
}

fn string(text: &str, quote: char) -> (Token<'_>, usize) {
    let is_long = text.as_bytes().starts_with(&[quote as u8; 3]);
    let delimiter = &text[..if is_long { 3 } else { 1 }];
    let mut value = Cow::Borrowed("");
    let mut at = delimiter.len();
    loop {
        let plain =
            take_while(&text[at..], |c| c != quote && c != '\\' && (is_long || !matches!(c, '\n' | '\r')));
        value += plain;
        at += plain.len();
        let rest = &text[at..];
        let (c, length) = match rest.as_bytes() {
            _ if rest.starts_with(delimiter) => return (Token::String(value), at + delimiter.len()),
            [b'\\', b't', ..] => ('\t', 2),
            [b'\\', b'b', ..] => ('\u{8}', 2),
            [b'\\', b'n', ..] => ('\n', 2),
            [b'\\', b'r', ..] => ('\r', 2),
            [b'\\', b'f', ..] => ('\u{C}', 2),
            [b'\\', itself @ (b'"' | b'\'' | b'\\'), ..] => (char::from(*itself), 2),
            [b'\\', ..] => match codepoint_at_start(rest) {
                Some(escaped) => escaped,
                None => return (Token::Invalid("invalid escape sequence"), at),
            },
            [b'"' | b'\'', ..] => (quote, 1),
            _ => return (Token::Invalid("this string is not closed"), 0),
        };
        value.to_mut().push(c);
        at += length;
    }
}
