//! Splits SPARQL or TriG into coloured pieces. It accepts any text, and the pieces always add up to it.

use crate::report::Highlight;

pub fn tokens(text: &str) -> Vec<Highlight<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let (class, length) = next(rest, first);
        let (text, after) = rest.split_at(length);
        tokens.push(Highlight { class, text });
        rest = after;
    }
    tokens
}

fn next(text: &str, first: char) -> (&'static str, usize) {
    let after = first.len_utf8();
    let run = |goes_on: &dyn Fn(char) -> bool| {
        text[after..].find(|c| !goes_on(c)).map_or(text.len(), |end| after + end)
    };
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    match first {
        '#' => ("comment", run(&|c| c != '\n')),
        '"' | '\'' => ("string", string_length(text, first)),
        '<' if text.starts_with("<<") => ("", 2),
        '<' => match run(&|c| c > ' ' && !"<>\"{}|^`".contains(c)) {
            end if text[end..].starts_with('>') => ("iri", end + 1),
            _ => ("", after),
        },
        '?' | '$' if text[after..].starts_with(is_word) => ("variable", run(&is_word)),
        '@' if text.starts_with("@prefix") => ("keyword", run(&is_word)),
        '@' => ("string", run(&|c| is_word(c) || c == '-')),
        '0'..='9' => ("number", text[..run(&|c| is_word(c) || c == '.')].trim_end_matches('.').len()),
        _ if is_word(first) || first == ':' => {
            let word = text[..run(&|c| is_word(c) || ":-.%".contains(c))].trim_end_matches('.');
            match word {
                "true" | "false" => ("number", word.len()),
                _ if word.contains(':') => ("iri", word.len()),
                _ => ("keyword", word.len()),
            }
        }
        _ => ("", after),
    }
}

fn string_length(text: &str, quote: char) -> usize {
    let long = quote.to_string().repeat(3);
    let delimiter = if text.starts_with(&long) { &long } else { &long[..1] };
    let mut characters = text.char_indices().skip(delimiter.len());
    while let Some((index, c)) = characters.next() {
        if c == '\\' {
            characters.next();
        } else if text[index..].starts_with(delimiter) {
            return index + delimiter.len();
        }
    }
    text.len()
}
