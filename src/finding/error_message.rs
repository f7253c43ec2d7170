//! What a store's error message says of its cause.

use super::trees::Trees;
use super::verdict::{Kind, Mismatch};
use crate::server::cause_after_echo;

/// The first words of a store's error message, without what it quotes from the case. Empty for other kinds.
pub fn error_class<L: Trees>(mismatch: &Mismatch<L>) -> String {
    const WORDS: usize = 8;
    if !matches!(mismatch.kind, Kind::Error | Kind::Crash) {
        return String::new();
    }
    let unquoted = without_quotations(line_of(mismatch));
    // Which keyword a parser expects depends on how far it got.
    let is_keyword = |token: &str| token.len() > 1 && token.bytes().all(|byte| byte.is_ascii_uppercase());
    let mut expects = false;
    let words = innermost_exception(&unquoted)
        .unwrap_or(&unquoted)
        .split_whitespace()
        .take_while(|token| {
            expects |= *token == "expected";
            !(expects && is_keyword(token))
        })
        .map(|token| token.trim_end_matches([':', ',', '.', ';', '!']))
        // Of a qualified class name, the class.
        .map(|token| token.rsplit('.').next().unwrap_or(token))
        .filter(|word| word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-'))
        .map(str::to_ascii_lowercase)
        .filter(|word| !["error", "the", "sparql", "query", "with"].contains(&word.as_str()))
        // A parser goes on to list the tokens that it could take at that very place.
        .take_while(|word| word != "one" && word != "expecting");
    words.take(WORDS).collect::<Vec<_>>().join("-")
}

/// A name for the place in the store's code, if the message is an exception with words of its own.
pub fn thrown_at<L: Trees>(mismatch: &Mismatch<L>) -> Option<String> {
    let class = error_class(mismatch);
    let [exception, _, _, ..] = class.split('-').collect::<Vec<_>>()[..] else { return None };
    // A parser has the same words for every construct.
    let is_a_parsers = ["parse", "malformed", "syntax"].iter().any(|word| exception.contains(word));
    if is_a_parsers || !exception.ends_with("exception") {
        return None;
    }
    Some(null_expression(line_of(mismatch)).map(|name| format!("{class}-{name}")).unwrap_or(class))
}

pub fn is_panic<L: Trees>(mismatch: &Mismatch<L>) -> bool {
    error_class(mismatch).starts_with("panic")
}

/// The line of a store's error message that tells the cause, without the HTTP status, which is the same for most.
pub fn telling_line(message: &str) -> &str {
    let words = without_status(message).trim_start();
    cause_after_echo(words).or(words.lines().next()).unwrap_or_default()
}

fn line_of<L: Trees>(mismatch: &Mismatch<L>) -> &str {
    // After the first line of a crash comes the server's output, which differs each time.
    let is_crash = mismatch.kind == Kind::Crash;
    telling_line(if is_crash { mismatch.detail.lines().next().unwrap_or_default() } else { &mismatch.detail })
}

fn without_status(message: &str) -> &str {
    message.strip_prefix("HTTP ").map_or(message, |rest| rest.split_once(':').unwrap_or_default().1)
}

/// The last exception of a chain, and its words up to the values that follow a colon.
/// Which others are wrapped around it depends on the plan.
fn innermost_exception(line: &str) -> Option<&str> {
    const SUFFIX: &str = "Exception";
    let end = line.rfind(&format!("{SUFFIX}: "))? + SUFFIX.len();
    let start = line[..end].rfind(' ').map_or(0, |space| space + 1);
    let message = line[end + ": ".len()..].split(": ").next().unwrap_or_default();
    Some(&line[start..end + ": ".len() + message.len()])
}

/// What a JVM says was null. It is quoted from the store's code, not from the case.
fn null_expression(line: &str) -> Option<String> {
    let (code, _) = line.split_once(" because \"")?.1.split_once("\" is null")?;
    let name = code.split('(').next()?.rsplit('.').next()?;
    Some(name.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_ascii_lowercase())
}

/// Without what stands in quotes or brackets.
fn without_quotations(line: &str) -> String {
    // Stores nest double quotes without escaping them, so all between the outermost two goes.
    let line = match (line.split_once('"'), line.rsplit_once('"')) {
        (Some((before, rest)), Some((_, after))) if rest.contains('"') => format!("{before} {after}"),
        _ => line.to_owned(),
    };
    let mut kept = String::new();
    let mut closers = Vec::new();
    let mut previous = ' ';
    for c in line.chars() {
        match (closers.last(), c) {
            (Some(&end), _) if c == end && previous != '\\' => _ = closers.pop(),
            (None | Some(')'), '(') => closers.push(')'),
            (None | Some(']'), '[') => closers.push(']'),
            // A quoted expression has quotes of its own.
            (Some('\''), '[') if previous == '\'' && closers.len() == 1 && line.contains("]'") => {
                closers.push(']')
            }
            (Some(_), _) => {}
            (None, '"' | '`') => closers.push(c),
            (None, '\'') if !previous.is_alphanumeric() => closers.push(c),
            (None, '<') => closers.push('>'),
            (None, _) => kept.push(c),
        }
        previous = c;
    }
    kept
}
