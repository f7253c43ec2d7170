//! The ways in which a case can be large, and how large it is in each.

use rustc_hash::FxHashMap;

use super::{Body, Case, Datatype, Element, Expr, Group, Path, Projection, Term, Values, Visit, Walk, Xsd};

macro_rules! dimensions {
    ($($variant:ident $name:literal $least:literal $section:literal $unit:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Dimension { $($variant),* }

        impl Dimension {
            pub const ALL: &[Dimension] = &[$(Dimension::$variant),*];

            /// Stable: it is a feature's name.
            pub fn name(self) -> &'static str {
                match self { $(Dimension::$variant => $name),* }
            }

            /// The size from which on a case is large.
            pub const fn least(self) -> usize {
                match self { $(Dimension::$variant => $least),* }
            }

            pub fn section(self) -> &'static str {
                match self { $(Dimension::$variant => $section),* }
            }

            /// As it reads after a number.
            pub fn unit(self) -> &'static str {
                match self { $(Dimension::$variant => $unit),* }
            }
        }
    };
}

dimensions! {
    Triples "many-triples" 64 "§13" "triples";
    StringLength "long-string" 128 "§4.1.2" "characters in a string";
    Offset "large-offset" 200 "§15.4" "rows skipped by OFFSET";
    Nesting "deep-nesting" 32 "§5.2" "groups inside each other";
    ValuesRows "many-values" 32 "§10.2" "rows of VALUES";
    ListMembers "long-list" 32 "§17.4.1.9" "members of an expression list";
    Patterns "many-patterns" 32 "§5.2" "clauses in a group";
    UnionBranches "many-branches" 32 "§7" "branches of a UNION";
    PathSteps "long-path" 32 "§9.1" "parts of a path";
    Operands "many-operands" 32 "§17.3" "operands in a row";
    Columns "many-columns" 32 "§16.1" "selected variables";
}

/// The greatest size in each dimension.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sizes([usize; Dimension::ALL.len()]);

impl Sizes {
    pub fn of(tree: &impl Walk) -> Sizes {
        let mut measure = Measure::default();
        tree.walk(&mut measure);
        measure.sizes
    }

    /// With its data.
    pub fn of_case(case: &Case) -> Sizes {
        let mut measure = Measure { sizes: Sizes::of(case), ..Measure::default() };
        measure.note(Dimension::Triples, case.data.len());
        case.data.quads().for_each(|(_, triple)| measure.term(triple.object.innermost()));
        measure.sizes
    }

    #[cfg(feature = "internals")]
    pub fn get(self, dimension: Dimension) -> usize {
        self.0[dimension as usize]
    }

    /// The dimensions in which it is large, each with its size.
    pub fn large(self) -> impl Iterator<Item = (Dimension, usize)> {
        Dimension::ALL.iter().copied().zip(self.0).filter(|(dimension, size)| *size >= dimension.least())
    }

    pub fn is_large(self) -> bool {
        self.large().next().is_some()
    }
}

#[derive(Default)]
struct Measure {
    sizes: Sizes,
    /// By the address of a node that is still to be visited, the length of the chain that leads to it.
    chains: FxHashMap<usize, usize>,
}

impl Measure {
    fn note(&mut self, dimension: Dimension, size: usize) {
        let greatest = &mut self.sizes.0[dimension as usize];
        *greatest = size.max(*greatest);
    }

    /// `node` makes a chain one longer, and each of `next` goes on with it.
    fn link<'t, T>(&mut self, dimension: Dimension, node: &'t T, next: impl IntoIterator<Item = &'t T>) {
        let address = |node: &T| std::ptr::from_ref(node).addr();
        let first = if dimension == Dimension::Nesting { 1 } else { 2 };
        let length = self.chains.remove(&address(node)).map_or(first, |length| length + 1);
        self.note(dimension, length);
        self.chains.extend(next.into_iter().map(|next| (address(next), length)));
    }
}

impl Visit for Measure {
    fn projection(&mut self, projection: &Projection) {
        self.note(Dimension::Columns, projection.items.len());
    }

    fn body(&mut self, body: &Body) {
        self.note(Dimension::Offset, body.offset.map_or(0, |rows| rows.try_into().unwrap_or(usize::MAX)));
    }

    fn group(&mut self, group: &Group) {
        self.note(Dimension::Patterns, group.elements.len());
        let inner = group.elements.iter().filter_map(|element| match element {
            Element::Group(inner) | Element::Optional(inner) => Some(inner),
            _ => None,
        });
        self.link(Dimension::Nesting, group, inner);
    }

    fn element(&mut self, element: &Element) {
        if let Element::Union(branches) = element {
            self.note(Dimension::UnionBranches, branches.len());
        }
    }

    fn path(&mut self, path: &Path) {
        if let Path::Sequence(left, _) | Path::Alternative(left, _) = path {
            let goes_on = std::mem::discriminant(path) == std::mem::discriminant(&**left);
            self.link(Dimension::PathSteps, path, goes_on.then_some(&**left));
        }
    }

    fn values(&mut self, values: &Values) {
        self.note(Dimension::ValuesRows, values.rows.len());
    }

    fn expr(&mut self, expr: &Expr) {
        match expr {
            Expr::In { list, .. } | Expr::Call(_, list) => self.note(Dimension::ListMembers, list.len()),
            Expr::Binary(op, left, _) => {
                let goes_on = matches!(&**left, Expr::Binary(next, ..) if next == op);
                self.link(Dimension::Operands, expr, goes_on.then_some(&**left));
            }
            _ => {}
        }
    }

    fn term(&mut self, term: &Term) {
        if let Some(literal) = term.as_literal()
            && literal.lexical.len() >= Dimension::StringLength.least()
            && matches!(literal.datatype, Datatype::Xsd(Xsd::String) | Datatype::Tagged(_))
        {
            self.note(Dimension::StringLength, literal.lexical.chars().count());
        }
    }
}
