//! The functions on strings (§17.4.3, §17.4.6). Later arguments are cut from a value of the first.

use super::{
    BOOLEAN, Builder, Builtin, Expr, ExpressionContext, Feature, INTEGER, LITERAL, Language, Rule, STRING,
    TAGGED, TEXT, Term, call, function, integer, regex, string,
};
use crate::sparql::syntax::BaseDirection;
use Builtin::{
    Concat, Contains, EncodeForUri, Lang, LangMatches, Lcase, Md5, Regex, Replace, Sha1, Sha256, Sha384,
    Sha512, StrAfter, StrBefore, StrEnds, StrLen, StrStarts, Substr, Ucase,
};

pub const RULES: &[Rule] = &[
    function(StrLen, INTEGER, TEXT, 7, |b, at| b.apply(StrLen, at, TEXT)),
    function(Substr, TEXT, TEXT, 12, substring),
    function(Ucase, TEXT, TEXT, 5, |b, at| call(Ucase, [subject(b, at)])),
    function(Lcase, TEXT, TEXT, 5, |b, at| call(Lcase, [subject(b, at)])),
    function(StrStarts, BOOLEAN, TEXT, 7, |b, at| {
        search(b, ExpressionContext { wanted: TEXT, ..at }, StrStarts)
    }),
    function(StrEnds, BOOLEAN, TEXT, 7, |b, at| search(b, ExpressionContext { wanted: TEXT, ..at }, StrEnds)),
    function(Contains, BOOLEAN, TEXT, 7, |b, at| {
        search(b, ExpressionContext { wanted: TEXT, ..at }, Contains)
    }),
    function(StrBefore, TEXT, TEXT, 8, |b, at| search(b, at, StrBefore)),
    function(StrAfter, TEXT, TEXT, 8, |b, at| search(b, at, StrAfter)),
    function(EncodeForUri, STRING, TEXT, 6, |b, at| b.apply(EncodeForUri, at, TEXT)),
    function(Concat, TEXT, TEXT, 9, concatenation),
    function(LangMatches, BOOLEAN, TEXT, 10, language_match),
    function(Regex, BOOLEAN, TEXT, 15, |b, at| matching(b, ExpressionContext { wanted: TEXT, ..at }, Regex)),
    function(Replace, TEXT, TEXT, 10, |b, at| matching(b, at, Replace)),
    function(Md5, STRING, STRING, 1, |b, at| b.apply(Md5, at, STRING)),
    function(Sha1, STRING, STRING, 1, |b, at| b.apply(Sha1, at, STRING)),
    function(Sha256, STRING, STRING, 1, |b, at| b.apply(Sha256, at, STRING)),
    function(Sha384, STRING, STRING, 1, |b, at| b.apply(Sha384, at, STRING)),
    function(Sha512, STRING, STRING, 1, |b, at| b.apply(Sha512, at, STRING)),
];

/// The first argument of a function that keeps its language tag.
fn subject(b: &mut Builder, at: ExpressionContext) -> Expr {
    b.operand(at, at.wanted)
}

/// The characters and the language tag of a value of `expr`.
fn sample_text(b: &mut Builder, at: ExpressionContext, expr: &Expr) -> (Vec<char>, Option<Language>) {
    let term = b.sample(at, expr).unwrap_or_else(|| b.constant(STRING));
    term.as_literal().map_or_else(Default::default, |literal| {
        (literal.lexical.chars().take(80).collect(), literal.language().cloned())
    })
}

/// Mostly the same, else with another direction.
fn like(b: &mut Builder, language: &Language) -> Language {
    match b.dares(Feature::BASE_DIRECTION, 25) {
        true => language.clone().with_direction(b.random.one_of(&[
            None,
            Some(BaseDirection::Ltr),
            Some(BaseDirection::Rtl),
        ])),
        false => language.clone(),
    }
}

fn substring(b: &mut Builder, at: ExpressionContext) -> Expr {
    let text = subject(b, at);
    let length = sample_text(b, at, &text).0.len() as i64;
    let position = |b: &mut Builder| match b.random.below(20) {
        0..=2 => b.other_operand(at, INTEGER),
        3..=7 => integer(b.random.one_of(&[0, 0, -1, length, length + 1])),
        _ => integer(b.random.between(1, length.clamp(2, 4))),
    };
    let start = position(b);
    let count = b.percent(65).then(|| position(b));
    call(Substr, [text, start].into_iter().chain(count))
}

fn search(b: &mut Builder, at: ExpressionContext, builtin: Builtin) -> Expr {
    let text = subject(b, at);
    let (characters, language) = sample_text(b, at, &text);
    if b.percent(18) {
        return call(builtin, [text, b.other_operand(at, STRING)]);
    }
    let needle = b.varying(at, |b| {
        let length = b.random.one_of(&[0, 1, 1, 1, 1, 2, 2, 80]).min(characters.len());
        let start = match builtin {
            StrStarts if b.percent(65) => 0,
            StrEnds if b.percent(65) => characters.len() - length,
            _ => b.random.below(characters.len() - length + 1),
        };
        let piece: String = characters[start..start + length].iter().collect();
        let piece = match b.random.below(12) {
            0 => piece.to_uppercase(),
            1 | 2 => b.random.one_of(&[".", ".", "z", "a*", "%"]).to_owned(),
            _ => piece,
        };
        match &language {
            Some(language) if b.percent(30) => Expr::Term(Term::in_language(piece, like(b, language))),
            _ => string(&piece),
        }
    });
    call(builtin, [text, needle])
}

fn concatenation(b: &mut Builder, at: ExpressionContext) -> Expr {
    let count = b.random.one_of(&[0, 1, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3]);
    if count == 0 {
        return call(Concat, []);
    }
    let first = subject(b, at);
    let (_, language) = sample_text(b, at, &first);
    let mut arguments = vec![first];
    for _ in 1..count {
        arguments.push(match &language {
            Some(language) if b.percent(45) => {
                Expr::Term(Term::in_language(b.random.one_of(&["", "b"]), like(b, language)))
            }
            _ => b.other_operand(at, TEXT),
        });
    }
    b.random.shuffle(&mut arguments);
    call(Concat, arguments)
}

fn language_match(b: &mut Builder, at: ExpressionContext) -> Expr {
    let sorts = if at.focus.is_some_and(|focus| focus.fits(LITERAL) && focus.sorts.meets(TAGGED)) {
        LITERAL
    } else {
        TEXT
    };
    let tag = if b.chance(Feature::of_builtin(Lang), 75) {
        b.apply(Lang, at, sorts)
    } else {
        string(b.random.one_of(&["en", "en-GB", "EN", "enm", "de-ch", ""]))
    };
    let own: String = sample_text(b, at, &tag).0.into_iter().collect();
    let range = match b.random.below(10) {
        0..=1 => "*".to_owned(),
        _ if own.is_empty() => b.random.one_of(&["*", "en"]).to_owned(),
        2..=3 => own.to_uppercase(),
        4..=6 => own.chars().take(2).collect(),
        7 => own,
        _ => b.random.one_of(&["en", "en-gb", "fr", "e", "gb"]).to_owned(),
    };
    call(LangMatches, [tag, string(&range)])
}

/// REGEX or REPLACE.
fn matching(b: &mut Builder, at: ExpressionContext, builtin: Builtin) -> Expr {
    // Only text of several lines tells the flags apart.
    let has_lines = at.wanted.meets(STRING) && b.percent(8);
    let text = if has_lines { string(b.random.one_of(&["a\nb", "ab\nc", "b\n\na"])) } else { subject(b, at) };
    let mut characters = sample_text(b, at, &text).0;
    for _ in 0..6 {
        if matches!(text, Expr::Var(_)) && !characters.contains(&'\n') {
            characters = sample_text(b, at, &text).0;
        }
    }
    let flags = regex::flags(b.random, &characters);
    let pattern = if b.percent(6) {
        b.other_operand(at, STRING)
    } else {
        b.varying(at, |b| {
            string(&regex::pattern(b.random, &characters, flags.unwrap_or(""), builtin == Regex))
        })
    };
    let replacement = (builtin == Replace).then(|| {
        string(
            b.random
                .one_of(&["", "", "x", "x", "-", "é", "$1", "[$1]", "$1$1", "<$0>", "$2$1", "\\$", "\\\\"]),
        )
    });
    call(builtin, [text, pattern].into_iter().chain(replacement).chain(flags.map(string)))
}
