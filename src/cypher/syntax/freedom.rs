//! What Cypher leaves to an engine.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Freedom {
    Slice,
    ListOrder,
    KeyOrder,
    Identity,
    Representative,
    Rounding,
    Spelling,
    Errors,
    Overflow,
    WriteOrder,
    DeletedEntity,
    Random,
}

impl Freedom {
    pub const ALL: [Freedom; 12] = [
        Freedom::Slice,
        Freedom::ListOrder,
        Freedom::KeyOrder,
        Freedom::Identity,
        Freedom::Representative,
        Freedom::Rounding,
        Freedom::Spelling,
        Freedom::Errors,
        Freedom::Overflow,
        Freedom::WriteOrder,
        Freedom::DeletedEntity,
        Freedom::Random,
    ];

    pub fn name(self) -> &'static str {
        self.words().0
    }

    pub fn sentence(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Freedom::Slice => ("slice", "SKIP or LIMIT cuts through rows that are tied or not sorted."),
            Freedom::ListOrder => {
                ("list-order", "A list is collected from rows that are tied or not sorted.")
            }
            Freedom::KeyOrder => ("key-order", "Keys and labels come in any order."),
            Freedom::Identity => {
                ("identity", "An engine chooses identifiers, and the order of entities and maps.")
            }
            Freedom::Representative => {
                ("representative", "Any of several equivalent values, such as 1 and 1.0, may stand for all.")
            }
            Freedom::Rounding => (
                "rounding",
                "The last digits of a float, and the sign of a zero, depend on how it is computed.",
            ),
            Freedom::Spelling => ("spelling", "Engines convert unusual text and numbers in their own ways."),
            Freedom::Errors => ("errors", "Whether an error is met depends on the order of evaluation."),
            Freedom::Overflow => ("overflow", "A sum or a conversion leaves the range of integers."),
            Freedom::WriteOrder => (
                "write-order",
                "What is written depends on the order of rows, or of the parts of one clause.",
            ),
            Freedom::DeletedEntity => ("deleted-entity", "An entity is used after it was deleted."),
            Freedom::Random => ("random", "A value is random."),
        }
    }
}
