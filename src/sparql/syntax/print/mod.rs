//! Prints syntax trees as SPARQL that means exactly the tree, in the spelling that the tree asks for.

mod expression;
mod pattern;
mod query;
mod relative;
mod term;
mod tokens;
mod turtle;
mod update;

use std::fmt;

use super::{
    Element, Expr, Group, LocalNames, Often, Path, Prologue, Query, Spelling, Term, Update, Variation,
    Variations,
};
use crate::sparql::syntax::precedence::{PathTightness, Tightness};

const INDENT: &str = "  ";
/// Deeper levels are not indented further, which keeps the text linear in the size of the tree.
const DEEPEST_INDENT: usize = 32;
/// The longest block that goes on one line.
const SHORT_BLOCK: usize = 64;

/// One freedom of spelling, and how it was taken the last time.
struct Choice {
    often: Often,
    unusual: bool,
}

impl Choice {
    fn new(often: Often) -> Self {
        Choice { often, unusual: false }
    }

    /// Whether to use the unusual spelling this time.
    fn take(&mut self) -> bool {
        self.unusual = self.often == Often::Always || self.often == Often::Sometimes && !self.unusual;
        self.unusual
    }
}

struct Printer<'a> {
    out: String,
    indent: usize,
    /// Data and fragments have no BASE to be relative to, and may hold a store's blank node labels.
    is_request: bool,
    prologue: &'a Prologue,
    used_prefixes: Vec<bool>,
    /// What a relative IRI leaves out.
    base_folder: Option<&'a str>,
    lower_case_keywords: Choice,
    dollar_variables: Choice,
    single_quotes: Choice,
    long_quotes: Choice,
    bracketed_iris: Choice,
    longhand: Choice,
    terse: Choice,
    local_names: LocalNames,
    bare_negation: bool,
    variations: Variations,
    typed_strings: Choice,
}

impl<'a> Printer<'a> {
    fn new(prologue: &'a Prologue, spelling: Spelling) -> Self {
        let variations = spelling.variations;
        Printer {
            out: String::with_capacity(256),
            indent: 0,
            is_request: true,
            prologue,
            used_prefixes: vec![false; prologue.prefixes.len()],
            base_folder: prologue.base.as_ref().and_then(|base| base_folder(base.as_str())),
            lower_case_keywords: Choice::new(spelling.lower_case_keywords),
            dollar_variables: Choice::new(spelling.dollar_variables),
            single_quotes: Choice::new(spelling.single_quotes),
            long_quotes: Choice::new(spelling.long_quotes),
            bracketed_iris: Choice::new(spelling.bracketed_iris),
            longhand: Choice::new(spelling.longhand),
            terse: Choice::new(spelling.terse),
            local_names: if variations.has(Variation::LocalNames) {
                LocalNames::Escaped
            } else {
                spelling.local_names
            },
            bare_negation: spelling.bare_negation,
            variations,
            typed_strings: Choice::new(match variations.has(Variation::TypedStrings) {
                true => variations.pick([Often::Always, Often::Sometimes]),
                false => Often::Never,
            }),
        }
    }

    fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    /// Keywords, with the spaces and punctuation around them.
    fn keyword(&mut self, keyword: &str) {
        let start = self.out.len();
        self.text(keyword);
        if self.lower_case_keywords.take() {
            self.out[start..].make_ascii_lowercase();
        }
    }

    fn keyword_if(&mut self, wanted: bool, keyword: &str) {
        if wanted {
            self.keyword(keyword);
        }
    }

    fn new_line(&mut self) {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n(INDENT, self.indent.min(DEEPEST_INDENT)));
    }

    fn separated<T>(&mut self, items: &[T], separator: &str, mut print: impl FnMut(&mut Self, &T)) {
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.text(separator);
            }
            print(self, item);
        }
    }

    fn parenthesized(&mut self, wanted: bool, print: impl FnOnce(&mut Self)) {
        if wanted {
            self.text("(");
        }
        print(self);
        if wanted {
            self.text(")");
        }
    }

    /// Braces around indented lines, each of which `print` starts. If `may_join` and they are short,
    /// they become one line. No token spans lines, so joining them changes nothing else.
    fn block(&mut self, may_join: bool, print: impl FnOnce(&mut Self)) {
        self.text("{");
        let start = self.out.len();
        self.indent += 1;
        print(self);
        self.indent -= 1;
        let inside = &self.out[start..];
        // The first test spares long blocks the second, which would be quadratic in their nesting.
        let is_short = inside.len() <= 8 * SHORT_BLOCK
            && inside.lines().map(|line| line.trim_start().len() + 1).sum::<usize>() <= SHORT_BLOCK;
        if may_join && is_short {
            let inside = self.out.split_off(start);
            for line in inside.strip_suffix(" .").unwrap_or(&inside).lines().skip(1) {
                self.text(" ");
                self.text(line.trim_start());
            }
            self.text(" ");
        } else {
            self.new_line();
        }
        self.text("}");
    }

    /// The request behind the declarations that it needs. BASE always stays, since `IRI()` reads it.
    fn finish_request(mut self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let request = std::mem::take(&mut self.out);
        if let Some(version) = &self.prologue.version {
            self.keyword("VERSION ");
            self.quoted(version, false);
            self.new_line();
        }
        if let Some(base) = &self.prologue.base {
            self.keyword("BASE ");
            self.full_iri(base.as_str());
            self.new_line();
        }
        self.declare_prefixes("PREFIX ", "\n");
        self.out.extend([&request, "\n"]);
        f.write_str(&tokens::vary(&self.out, self.variations))
    }

    fn declare_prefixes(&mut self, keyword: &str, end: &str) {
        for (index, (prefix, namespace)) in self.prologue.prefixes.iter().enumerate() {
            if self.used_prefixes[index] {
                self.keyword(keyword);
                self.text(prefix);
                self.text(": ");
                self.full_iri(namespace.as_str());
                self.text(end);
            }
        }
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer::new(&self.prologue, self.spelling);
        printer.query(self);
        printer.finish_request(f)
    }
}

impl fmt::Display for Update {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer::new(&self.prologue, self.spelling);
        printer.separated(&self.operations, " ;\n", Printer::operation);
        if printer.variations.has(Variation::DanglingSemicolon) && !self.operations.is_empty() {
            printer.text(" ;");
        }
        printer.finish_request(f)
    }
}

impl Prologue {
    /// A term as a person reads it: prefixed, with short numbers.
    pub fn show(&self, term: &Term) -> String {
        self.fragment(|printer| printer.term(term))
    }

    /// Part of a request, with prefixed names but no relative IRIs.
    fn fragment(&self, print: impl FnOnce(&mut Printer<'_>)) -> String {
        let mut printer = Printer { is_request: false, ..Printer::new(self, Spelling::default()) };
        print(&mut printer);
        printer.out
    }
}

macro_rules! display_fragments {
    ($($type:ty => $print:expr),* $(,)?) => {$(
        /// With full IRIs.
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let print: fn(&mut Printer<'_>, &$type) = $print;
                f.write_str(&Prologue::default().fragment(|printer| print(printer, self)))
            }
        }
    )*};
}

display_fragments! {
    Expr => |printer, expr| printer.operand(expr, Tightness::Or),
    Path => |printer, path| printer.path(path, PathTightness::Alternative),
    Element => |printer, element| printer.element(element),
    Group => |printer, group| printer.group(group),
}

/// What every resolver puts before a relative IRI of one plain segment, if that is beyond doubt.
fn base_folder(base: &str) -> Option<&str> {
    let authority = base.find("://")? + "://".len();
    let folder = &base[..=base.rfind('/').filter(|slash| *slash > authority)?];
    let doubtful = base.contains(['?', '#']) || base.contains("/.") || folder[authority..].contains("//");
    (!doubtful).then_some(folder)
}
