//! Language tags, and the base direction that RDF 1.2 lets them have.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::escape;

/// The direction in which a text starts (RDF 1.2).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum BaseDirection {
    /// Left to right.
    Ltr,
    /// Right to left.
    Rtl,
}

impl BaseDirection {
    /// `ltr` or `rtl`.
    pub fn as_str(self) -> &'static str {
        match self {
            BaseDirection::Ltr => "ltr",
            BaseDirection::Rtl => "rtl",
        }
    }

    /// The one of this name, which is in lower case.
    pub fn named(name: &str) -> Option<Self> {
        [BaseDirection::Ltr, BaseDirection::Rtl].into_iter().find(|it| it.as_str() == name)
    }
}

/// A language tag, perhaps with a base direction. It keeps its spelling and compares without regard to case
/// (RDF 1.1 Concepts §3.3). It displays as it stands behind `@`.
#[derive(Clone, Debug)]
pub struct Language {
    tag: Arc<str>,
    direction: Option<BaseDirection>,
}

impl Language {
    /// Without a direction.
    pub fn new(tag: impl Into<Arc<str>>) -> Self {
        Language { tag: tag.into(), direction: None }
    }

    /// From what stands behind `@`, such as `en` or `ar--rtl`.
    pub fn from_suffix(suffix: &str) -> Self {
        let directed =
            suffix.rsplit_once("--").and_then(|(tag, name)| Some((tag, BaseDirection::named(name)?)));
        directed.map_or_else(
            || Self::new(suffix),
            |(tag, direction)| Self::new(tag).with_direction(Some(direction)),
        )
    }

    /// The same tag with this direction, or with none.
    pub fn with_direction(self, direction: Option<BaseDirection>) -> Self {
        Language { direction, ..self }
    }

    /// The tag, without the direction.
    pub fn as_str(&self) -> &str {
        &self.tag
    }

    /// There in a literal of the type `rdf:dirLangString`.
    pub fn direction(&self) -> Option<BaseDirection> {
        self.direction
    }

    fn folded(&self) -> impl Iterator<Item = u8> + '_ {
        self.tag.bytes().map(|byte| byte.to_ascii_lowercase())
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.tag.eq_ignore_ascii_case(&other.tag) && self.direction == other.direction
    }
}

impl Eq for Language {}

impl Hash for Language {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.folded().chain(self.direction.map(|it| it as u8)).for_each(|byte| state.write_u8(byte));
    }
}

impl Ord for Language {
    fn cmp(&self, other: &Self) -> Ordering {
        self.folded().cmp(other.folded()).then(self.direction.cmp(&other.direction))
    }
}

impl PartialOrd for Language {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&escape::language(&self.tag))?;
        self.direction.map_or(Ok(()), |direction| write!(f, "--{}", direction.as_str()))
    }
}
