//! The functions on RDF terms (§17.4.2).

use super::{
    ANY, BLANK, BOOLEAN, BinaryOp, Builder, Builtin, Expr, ExpressionContext, INTEGER, IRI, LITERAL, NODE,
    NONE, OPAQUE, READABLE, Rule, STRING, TAGGED, TEXT, Term, Xsd, call, function, integer, string,
};
use crate::sparql::generate::data::{LANGUAGES, OPAQUE_DATATYPE};
use crate::sparql::syntax::Iri as IriTerm;
use Builtin::{
    Bnode, Concat, Datatype, EncodeForUri, HasLang, HasLangDir, Iri, IsBlank, IsIri, IsLiteral, IsNumeric,
    IsUri, Lang, LangDir, Str, StrDt, StrLang, StrLangDir, StrLen, StrUuid, Uri, Uuid,
};

pub const RULES: &[Rule] = &[
    function(IsIri, BOOLEAN, NODE, 3, |b, at| b.apply(IsIri, at, ANY)),
    function(IsUri, BOOLEAN, NODE, 1, |b, at| b.apply(IsUri, at, ANY)),
    function(IsBlank, BOOLEAN, NODE, 3, |b, at| b.apply(IsBlank, at, ANY)),
    function(IsLiteral, BOOLEAN, ANY, 2, |b, at| b.apply(IsLiteral, at, ANY)),
    function(IsNumeric, BOOLEAN, LITERAL, 3, |b, at| b.apply(IsNumeric, at, ANY)),
    function(Str, STRING, READABLE, 6, text_of),
    function(Lang, STRING, LITERAL, 3, |b, at| b.apply(Lang, at, LITERAL)),
    function(Datatype, IRI, LITERAL, 7, datatype_of),
    function(Iri, IRI, IRI.or(STRING), 3, |b, at| iri(b, at, Iri)),
    function(Uri, IRI, IRI.or(STRING), 1, |b, at| iri(b, at, Uri)),
    function(Bnode, BLANK, STRING, 4, |b, at| call(Bnode, b.percent(50).then(|| b.operand(at, STRING)))),
    function(StrDt, INTEGER.or(OPAQUE).or(STRING), STRING, 3, typed),
    function(StrLang, TAGGED, STRING, 4, |b, at| {
        call(StrLang, [b.operand(at, STRING), b.varying(at, |b| string(b.random.one_of(&LANGUAGES)))])
    }),
    function(LangDir, STRING, TAGGED.or(STRING), 6, |b, at| b.apply(LangDir, at, LITERAL)),
    function(HasLang, BOOLEAN, TEXT, 4, |b, at| b.apply(HasLang, at, ANY)),
    function(HasLangDir, BOOLEAN, TEXT, 4, |b, at| b.apply(HasLangDir, at, ANY)),
    function(StrLangDir, TAGGED, STRING, 6, |b, at| {
        let text = b.operand(at, STRING);
        let tag = b.varying(at, |b| string(if b.percent(5) { "" } else { b.random.one_of(&LANGUAGES) }));
        let directions = ["ltr", "ltr", "ltr", "rtl", "rtl", "rtl", "LTR", ""];
        call(StrLangDir, [text, tag, b.varying(at, |b| string(b.random.one_of(&directions)))])
    }),
    function(Uuid, BOOLEAN, NONE, 2, |b, _| match b.random.below(2) {
        0 => call(IsIri, [call(Uuid, [])]),
        _ => Expr::binary(BinaryOp::NotEqual, call(Uuid, []), call(Uuid, [])),
    }),
    function(StrUuid, BOOLEAN, NONE, 2, |b, _| match b.random.below(2) {
        0 => call(IsLiteral, [call(StrUuid, [])]),
        _ => Expr::binary(BinaryOp::Equal, call(StrLen, [call(StrUuid, [])]), integer(36)),
    }),
];

/// A computed number has several spellings, so numbers are read only as they were given.
fn text_of(b: &mut Builder, at: ExpressionContext) -> Expr {
    if b.percent(70) {
        b.apply(Str, ExpressionContext { depth: 0, ..at }, READABLE)
    } else {
        b.apply(Str, at, TEXT | IRI)
    }
}

/// Most telling of a computed value.
fn datatype_of(b: &mut Builder, at: ExpressionContext) -> Expr {
    let depth = at.depth + usize::from(at.depth == 1 && b.percent(40));
    b.apply(Datatype, ExpressionContext { depth, ..at }, LITERAL)
}

fn iri(b: &mut Builder, at: ExpressionContext, builtin: Builtin) -> Expr {
    let argument = match b.random.below(4) {
        _ if b.base.is_some() && b.percent(60) => {
            string(b.random.one_of(&["a", "a/b", "../a", "#a", "?a=b", "/a", ""]))
        }
        0 => b.operand(at, IRI),
        1 => b.apply(Str, at, IRI),
        2 => call(Concat, [string("http://example.org/"), b.apply(EncodeForUri, at, TEXT)]),
        _ => string(b.constant(IRI).as_iri().map_or("", IriTerm::as_str)),
    };
    call(builtin, [argument])
}

fn typed(b: &mut Builder, at: ExpressionContext) -> Expr {
    let targets = [(INTEGER, Xsd::Integer.iri()), (OPAQUE, OPAQUE_DATATYPE), (STRING, Xsd::String.iri())];
    let (sort, datatype) =
        *b.random.weighted(&targets, |(sort, _)| usize::from(at.wanted.meets(*sort))).unwrap_or(&targets[0]);
    let text = if sort == INTEGER {
        b.apply(Str, ExpressionContext { depth: 0, ..at }, INTEGER)
    } else {
        b.operand(at, STRING)
    };
    call(StrDt, [text, Expr::Term(Term::iri(datatype))])
}
