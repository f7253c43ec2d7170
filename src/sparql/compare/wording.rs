//! Puts an examination into the words and figures of its entry.

use super::examination::Examination;
use crate::finding::{Change, ComparedQuery, Evidence, HabitSeen, QueryStatus, ShownRows};
use crate::report::cell_text;
use crate::sparql::judge::{Cells, Excerpt, has_same_rows};
use crate::sparql::store::Received;
use crate::sparql::syntax::{Answer, Form, Iri, Prologue, RDF, Var, XSD};
use crate::text::{counted, listing, number, one_line};

const SIDES: [&str; 2] = ["old", "new"];

impl Examination<'_> {
    /// Fills in all that the stores' answers tell.
    pub fn entry(&self, given: ComparedQuery) -> ComparedQuery {
        let entry = self.examined().entry(given);
        ComparedQuery {
            right: self.ruling.right,
            summary: self.summary().unwrap_or(entry.summary),
            habits: self.difference.habits.keys().map(|habit| habit.name()).collect(),
            confined: self.confined.contains(&true),
            evidence: Some(self.evidence(None).into()),
            ..entry
        }
    }

    pub fn habits(&self) -> Vec<HabitSeen> {
        let prologue = Prologue::of_prefixes([("xsd".into(), Iri::new(XSD))]);
        let seen = self.difference.habits.iter().map(|(habit, example)| HabitSeen {
            name: habit.name(),
            title: habit.title(),
            queries: Vec::new(),
            example: example.as_ref().map(|terms| terms.each_ref().map(|term| prologue.show(term))),
        });
        seen.collect()
    }

    /// Without a `prologue`, terms are shown with the query's own prefixes.
    pub fn evidence(&self, prologue: Option<Prologue>) -> Evidence {
        let texts = self.requests.0.each_ref().map(|request| request.text.clone());
        let status = self.status();
        if status == QueryStatus::Same {
            return Evidence { texts, ..Evidence::default() };
        }
        let prologue = prologue.unwrap_or_else(|| self.prologue());
        let replies = [0, 1].map(|side| match &self.replies[side] {
            Ok(_) if status == QueryStatus::Changed => Ok(shown(&self.difference.excerpts[side], &prologue)),
            Ok(answer) => Ok(shown(&Excerpt::of(answer, &answer.vars, 0, false), &prologue)),
            Err(failure) => Err(failure.message.clone()),
        });
        Evidence { texts, replies: Some(replies) }
    }

    pub fn prologue(&self) -> Prologue {
        if self.status() == QueryStatus::Same {
            return Prologue::default();
        }
        let tree = self.requests.0.iter().find_map(|request| request.tree());
        let mut prefixes = tree.map(|tree| tree.prologue.prefixes.clone()).unwrap_or_default();
        for (usual, namespace) in [("rdf", RDF), ("xsd", XSD)] {
            if prefixes.iter().all(|(name, _)| &**name != usual) {
                prefixes.push((usual.into(), Iri::new(namespace)));
            }
        }
        Prologue::of_prefixes(prefixes)
    }

    /// `None` unless both stores answered.
    fn summary(&self) -> Option<String> {
        let answers @ [old, _] = self.answers()?;
        Some(match self.difference.change {
            Some(change) => self.change_in_words(change, answers),
            None if self.varied.contains(&true) => self.variation_in_words(old),
            None if is_truth(old) => format!("both say {}", old.size > 0),
            None if old.size == 0 => "both answers are empty".into(),
            None => counted(old.size, unit(old)),
        })
    }

    fn change_in_words(&self, change: Change, answers @ [old, new]: [&Received; 2]) -> String {
        let [missing, extra] = self.difference.unmatched;
        let rows = |count| counted(count, unit(old));
        let sizes = format!("{} in place of {}", rows(new.size), number(old.size));
        let tree = self.requests.0[0].tree();
        let words = match change {
            Change::Columns => {
                let own = SIDES.iter().zip(&self.difference.own_vars).filter(|(_, vars)| !vars.is_empty());
                own.map(|(side, vars)| format!("only the {side} answer has {}", names(vars)))
                    .collect::<Vec<_>>()
                    .join(", and ")
            }
            Change::Truth => format!("{} in place of {}", new.size > 0, old.size > 0),
            Change::FewerRows => format!("{sizes} ({} missing)", number(missing)),
            Change::MoreRows => format!("{sizes} ({} added)", number(extra)),
            Change::OtherRows if missing != extra => {
                format!("{sizes} ({} missing, {} added)", number(missing), number(extra))
            }
            Change::OtherRows
                if tree.is_some_and(|it| it.body.limit == Some(old.size)) && !self.ruling.blames_one() =>
            {
                format!("other rows under LIMIT ({} of {})", number(missing), number(old.size))
            }
            Change::OtherRows => {
                let differs = |var: &&Var| !has_same_rows(answers, std::slice::from_ref(*var));
                let vars: Vec<Var> =
                    self.steady_vars.iter().filter(|_| !old.is_graph).filter(differs).cloned().collect();
                let columns = if vars.is_empty() { String::new() } else { format!(" of {}", names(&vars)) };
                format!("other values{columns} in {} of {}", number(missing), rows(old.size))
            }
            Change::BlankNodes => format!("the same {}s, but other ones share a blank node", unit(old)),
            Change::Order if self.are_ties_known() || self.ruling.right.is_some() => {
                "the same rows, sorted otherwise".into()
            }
            Change::Order => "the same rows in another order; it is not known which of them tie".into(),
            Change::Habits => "the same values, written otherwise".into(),
        };
        let is_description =
            change != Change::Habits && tree.is_some_and(|tree| matches!(tree.form, Form::Describe(_)));
        if is_description { format!("another description, with {words}") } else { words }
    }

    fn variation_in_words(&self, old: &Received) -> String {
        let unsteady: Vec<Var> =
            old.vars.iter().filter(|var| !self.steady_vars.contains(var)).cloned().collect();
        let what = match &unsteady[..] {
            _ if is_truth(old) || old.is_graph => "the answer".to_owned(),
            _ if !self.has_steady_size => "the number of rows".to_owned(),
            [] => "the order, or whether there is an answer,".to_owned(),
            vars => format!("what stands in {}", names(vars)),
        };
        let stores = match self.varied {
            [true, true] => "both stores",
            [true, false] => "the old store",
            _ => "the new store",
        };
        format!("{what} varies from try to try on {stores}")
    }
}

fn shown(excerpt: &Excerpt, prologue: &Prologue) -> ShownRows {
    let cells =
        |cells: &Cells| cells.iter().map(|cell| Some(cell_text(&prologue.show(cell.as_ref()?)))).collect();
    let columns = match excerpt.is_graph && excerpt.vars.len() == 3 {
        true if excerpt.rows.is_empty() => Vec::new(),
        true => ["subject", "predicate", "object"].map(str::to_owned).to_vec(),
        false => excerpt.vars.iter().map(|var| one_line(&var.to_string())).collect(),
    };
    ShownRows {
        columns,
        rows: excerpt.rows.iter().map(|(differs, row)| (*differs, cells(row))).collect(),
        size: excerpt.size,
        unit: if excerpt.is_graph { "triple" } else { "row" },
        truth: excerpt.truth,
    }
}

fn is_truth(answer: &Received) -> bool {
    matches!(answer.held(), Some(Answer::Boolean(_)))
}

fn unit(answer: &Received) -> &'static str {
    if answer.is_graph { "triple" } else { "row" }
}

fn names(vars: &[Var]) -> String {
    listing(&vars.iter().map(Var::to_string).collect::<Vec<_>>())
}
