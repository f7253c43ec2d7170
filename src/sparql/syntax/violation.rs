//! A rule that a request breaks, and the part of its tree that is to blame.

/// A broken rule.
pub struct Violation {
    pub message: String,
    /// The [`address`] of the part to blame. The parser knows where in the text it read that.
    pub culprit: Option<usize>,
}

/// Identifies a part of a tree on the heap, however often the tree is moved.
pub fn address<T: ?Sized>(part: &T) -> usize {
    std::ptr::from_ref(part).addr()
}

pub type Checked<T = ()> = Result<T, Violation>;

pub fn require(holds: bool, message: &str) -> Checked {
    if holds { Ok(()) } else { Err(Violation { message: message.into(), culprit: None }) }
}

pub fn blame<T: ?Sized>(part: &T, message: impl Into<String>) -> Checked {
    Err(Violation { message: message.into(), culprit: Some(address(part)) })
}
