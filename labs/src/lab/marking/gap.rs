//! The gaps of a table, as a learning system asks for them.

/// A question's gaps, and what its prompt must say of them.
pub(crate) struct Gaps {
    pub manner: Manner,
    pub gaps: Vec<Gap>,
    /// In place of a prompt that suits only the sheet.
    pub prompt: Option<String>,
    pub advice: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// The key is a set of the choices.
    Tick,
    /// The key is one of the choices.
    Pick,
    /// The key is each way to type the answer.
    Type,
}

#[derive(Clone, Debug, Default)]
pub struct Gap {
    pub label: String,
    pub choices: Vec<String>,
    pub key: Vec<String>,
    /// What each known mistake would tick.
    pub mistaken: Vec<Vec<String>>,
}
