//! The functions and aggregates, with their signatures.

use super::types::{
    ANY, BOOLEAN, ENTITY, INTEGER, KEYED, Kinds, LIST, NODE, NUMBER, PATH, RELATIONSHIP, SCALAR, STRING, Type,
};

/// Each row: the variant, the name, how many arguments are required, and what each may be.
macro_rules! signatures {
    ($table:ident { $($variant:ident $name:literal $required:literal $parameters:expr;)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $table { $($variant),* }

        impl $table {
            pub const ALL: &[$table] = &[$($table::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $($table::$variant => $name),* }
            }

            pub(super) fn named(name: &str) -> Option<$table> {
                Self::ALL.iter().copied().find(|known| known.name().eq_ignore_ascii_case(name))
            }

            pub(super) fn signature(self) -> (usize, &'static [Kinds]) {
                match self { $($table::$variant => ($required, &$parameters)),* }
            }
        }
    };
}

signatures!(Function {
    Abs "abs" 1 [NUMBER];
    Acos "acos" 1 [NUMBER];
    Asin "asin" 1 [NUMBER];
    Atan "atan" 1 [NUMBER];
    Atan2 "atan2" 2 [NUMBER, NUMBER];
    Ceil "ceil" 1 [NUMBER];
    Coalesce "coalesce" 1 [ANY; 64];
    Cos "cos" 1 [NUMBER];
    Degrees "degrees" 1 [NUMBER];
    E "e" 0 [];
    ElementId "elementId" 1 [ENTITY];
    EndNode "endNode" 1 [RELATIONSHIP];
    Exp "exp" 1 [NUMBER];
    Floor "floor" 1 [NUMBER];
    Head "head" 1 [LIST];
    Id "id" 1 [ENTITY];
    IsEmpty "isEmpty" 1 [LIST | STRING | KEYED];
    Keys "keys" 1 [KEYED];
    Labels "labels" 1 [NODE];
    Last "last" 1 [LIST];
    Left "left" 2 [STRING, INTEGER];
    Length "length" 1 [PATH];
    Log "log" 1 [NUMBER];
    Log10 "log10" 1 [NUMBER];
    LTrim "ltrim" 1 [STRING];
    Nodes "nodes" 1 [PATH];
    Pi "pi" 0 [];
    Properties "properties" 1 [KEYED];
    Radians "radians" 1 [NUMBER];
    Rand "rand" 0 [];
    Range "range" 2 [INTEGER; 3];
    Relationships "relationships" 1 [PATH];
    Replace "replace" 3 [STRING; 3];
    Reverse "reverse" 1 [LIST | STRING];
    Right "right" 2 [STRING, INTEGER];
    Round "round" 1 [NUMBER];
    RTrim "rtrim" 1 [STRING];
    Sign "sign" 1 [NUMBER];
    Sin "sin" 1 [NUMBER];
    Size "size" 1 [LIST | STRING];
    Split "split" 2 [STRING; 2];
    Sqrt "sqrt" 1 [NUMBER];
    StartNode "startNode" 1 [RELATIONSHIP];
    Substring "substring" 2 [STRING, INTEGER, INTEGER];
    Tail "tail" 1 [LIST];
    Tan "tan" 1 [NUMBER];
    ToBoolean "toBoolean" 1 [BOOLEAN | INTEGER | STRING];
    ToFloat "toFloat" 1 [NUMBER | STRING];
    ToInteger "toInteger" 1 [SCALAR];
    ToLower "toLower" 1 [STRING];
    ToString "toString" 1 [SCALAR];
    ToUpper "toUpper" 1 [STRING];
    Trim "trim" 1 [STRING];
    Type "type" 1 [RELATIONSHIP];
});

// `count(*)` is `count` without an argument.
signatures!(Aggregate {
    Avg "avg" 1 [NUMBER];
    Collect "collect" 1 [ANY];
    Count "count" 0 [ANY];
    Max "max" 1 [ANY];
    Min "min" 1 [ANY];
    PercentileCont "percentileCont" 2 [NUMBER; 2];
    PercentileDisc "percentileDisc" 2 [NUMBER; 2];
    StDev "stDev" 1 [NUMBER];
    StDevP "stDevP" 1 [NUMBER];
    Sum "sum" 1 [NUMBER];
});

impl Function {
    pub(super) fn result(self, arguments: &[Type]) -> Type {
        use Function as F;
        let first = arguments.first().cloned().unwrap_or(Type::Any);
        match self {
            F::Abs | F::Reverse | F::Tail => first,
            F::Head | F::Last => first.element(),
            F::Coalesce => Type::common(arguments.iter().cloned()),
            F::IsEmpty | F::ToBoolean => Type::Boolean,
            F::Id | F::Length | F::Sign | F::Size | F::ToInteger => Type::Integer,
            F::ElementId | F::Left | F::LTrim | F::Replace | F::Right | F::RTrim | F::Substring => {
                Type::String
            }
            F::ToLower | F::ToString | F::ToUpper | F::Trim | F::Type => Type::String,
            F::Keys | F::Labels | F::Split => Type::String.list(),
            F::Range => Type::Integer.list(),
            F::Nodes => Type::Node.list(),
            F::Relationships => Type::Relationship.list(),
            F::StartNode | F::EndNode => Type::Node,
            F::Properties => Type::Map,
            _ => Type::Float,
        }
    }
}

/// For a function that engines have and the referee lacks, the feature that it belongs to.
pub fn foreign_feature(name: &str) -> Option<&'static str> {
    const TEMPORAL: &[&str] =
        &["date", "datetime", "duration", "localdatetime", "localtime", "time", "timestamp"];
    const OTHERS: &str = "char_length character_length cot exists haversin isnan lower normalize nullif randomuuid \
        btrim tobooleanlist tobooleanornull tofloatlist tofloatornull tointegerlist tointegerornull tostringlist \
        tostringornull upper valuetype";
    let name = name.to_ascii_lowercase();
    match name.split('.').next()? {
        family if TEMPORAL.contains(&family) => Some("temporal"),
        "point" | "distance" => Some("spatial"),
        _ => (name.contains('.') || OTHERS.split(' ').any(|other| other == name)).then_some("other-function"),
    }
}
