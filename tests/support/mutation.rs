//! Seeded damage to valid texts, for fuzzing parsers.

use rd2::internals::runtime::Random;

const SPLINTERS: &[&str] = &[
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    ".",
    ";",
    ",",
    "'",
    "\"\"\"",
    "\\",
    "\\u",
    "\\u0041",
    "\\U0001F46A",
    "<",
    ">",
    "#",
    "\n",
    "\r",
    "\0",
    "é",
    "👪",
    "-",
    "+",
    "1",
    "e",
    "?",
    "$",
    "_:",
    "_:b",
    ":",
    "@",
    "^",
    "^^",
    "!",
    "|",
    "*",
    "%",
    " a ",
    " AS ",
    " NOT ",
    " IN ",
    " DISTINCT ",
    " SELECT ",
    " UNION ",
    " COUNT(*) ",
    " BASE <a> ",
    " GROUP BY ",
    "99999999999999999999",
];

pub fn mutate(random: &mut Random, corpus: &[String]) -> String {
    let mut text: Vec<char> = random.pick(corpus).unwrap().chars().collect();
    for _ in 0..random.between(1, 3) {
        let start = random.below(text.len() + 1);
        let end = text.len().min(start + random.one_of(&[0, 0, 1, 3, 20]));
        let donor = random.pick(corpus).unwrap();
        let new: Vec<char> = match random.below(4) {
            0 => Vec::new(),
            1 => donor.chars().skip(random.below(donor.len())).take(random.below(30)).collect(),
            _ => random.pick(SPLINTERS).unwrap().chars().collect(),
        };
        text.splice(start..end, new);
    }
    text.into_iter().collect()
}
