//! Whether a write depends on the order of its rows.

use super::evaluator::{Evaluator, Row};
use super::halt::{Evaluated, Halt};
use crate::cypher::syntax::{Clause, Colours, Freedom, Id, Part, Value, digest};

impl Evaluator {
    /// Runs a clause that writes. It is also run with each row first and each row last, forwards and
    /// backwards, and a SET also with all values computed beforehand; all must come to the same.
    pub(super) fn in_any_order(&mut self, clause: &Clause, rows: Vec<Row>) -> Evaluated<Vec<Row>> {
        if let Some(freedom) = rows.iter().find_map(|row| row.doubt) {
            return Err(Halt::Open(freedom));
        }
        if !self.tracks || self.is_reordering || !may_interfere(clause, rows.len()) {
            return self.row_by_row(clause, rows);
        }
        let before = Evaluator { is_reordering: true, ..self.clone() };
        let result = self.row_by_row(clause, rows.clone())?;
        if matches!(clause, Clause::Create(_)) && self.finds_own_writes(&before, clause, &rows)? {
            self.give_up(Freedom::WriteOrder)?;
        }
        let expected = self.fingerprint(&result, before.next_id);
        let count = if rows.len() > 1 { 2 * rows.len() } else { 1 };
        for turn in 0..count {
            self.spend(self.graph.nodes.len() + self.graph.relationships.len() + rows.len())?;
            let (mut other, mut reordered) =
                (Evaluator { steps: self.steps, ..before.clone() }, rows.clone());
            reordered.rotate_left(turn / 2);
            if turn % 2 == 1 {
                reordered.reverse();
            }
            let outcome = match clause {
                _ if turn > 0 => other.row_by_row(clause, reordered),
                Clause::Set(_) => other.all_at_once(clause, reordered),
                _ => continue,
            };
            self.steps = other.steps;
            match outcome {
                Ok(rows) if other.fingerprint(&rows, before.next_id) == expected => {}
                Err(refusal @ Halt::Refused(_)) => return Err(refusal),
                _ => self.give_up(Freedom::WriteOrder)?,
            }
        }
        Ok(result)
    }

    /// Whether a property that searches the graph has another value after the clause than before it.
    /// Nothing says how much of its own work a clause sees.
    fn finds_own_writes(&mut self, before: &Evaluator, clause: &Clause, rows: &[Row]) -> Evaluated<bool> {
        let patterns = Part::Clause(clause).children();
        let own = Vec::from_iter(patterns.iter().flat_map(|pattern| pattern.own_variables()));
        let (mut earlier, mut later) = (Evaluator { steps: self.steps, ..before.clone() }, self.clone());
        for value in patterns.iter().flat_map(|pattern| pattern.children()).filter(|value| value.searches()) {
            let Part::Expr(expression) = value else { continue };
            for Row { bindings, .. } in rows {
                if value.variables().any(|name| own.contains(&name) && !bindings.contains_key(name)) {
                    return Ok(true);
                }
                match (earlier.value(expression, bindings), later.value(expression, bindings)) {
                    (Ok(first), Ok(second)) if first == second => {}
                    (Err(refusal @ Halt::Refused(_)), _) | (_, Err(refusal @ Halt::Refused(_))) => {
                        return Err(refusal);
                    }
                    _ => return Ok(true),
                }
            }
        }
        self.steps = earlier.steps.min(later.steps);
        Ok(false)
    }

    fn all_at_once(&mut self, clause: &Clause, rows: Vec<Row>) -> Evaluated<Vec<Row>> {
        let Clause::Set(assignments) = clause else { return Ok(rows) };
        let pairs = rows.iter().flat_map(|row| assignments.iter().map(move |assignment| (row, assignment)));
        let computed = pairs
            .map(|(row, assignment)| Ok((assignment, self.operands(assignment, &row.bindings)?)))
            .collect::<Evaluated<Vec<_>>>()?;
        computed
            .into_iter()
            .try_for_each(|(assignment, operands)| self.assign(assignment, operands, false))?;
        Ok(rows)
    }

    /// Of the graph and the bag of rows. Entities from `first_new` on are known only by their looks.
    fn fingerprint(&self, rows: &[Row], first_new: Id) -> [u64; 3] {
        let colours = Colours::new(&self.graph, first_new);
        let node = |id: Id| digest((id.min(first_new), colours.0.get(&id)));
        let relationship = |id: Id| {
            digest((id.min(first_new), self.graph.relationships.get(&id).map(|r| colours.of_relationship(r))))
        };
        let coloured = |leaf: &Value| match leaf {
            Value::Node(own) => Value::Integer(node(own.id) as i64),
            Value::Relationship(own) => Value::Integer(relationship(own.id) as i64),
            Value::Path(path) => {
                let parts = path
                    .nodes
                    .iter()
                    .map(|own| node(own.id))
                    .chain(path.relationships.iter().map(|own| relationship(own.id)));
                Value::Integer(digest(parts.collect::<Vec<_>>()) as i64)
            }
            _ => leaf.clone(),
        };
        let rows = rows.iter().map(|row| {
            digest(row.bindings.values().map(|value| value.map_leaves(&coloured)).collect::<Vec<_>>())
        });
        let relationships = self.graph.relationships.keys().map(|id| relationship(*id));
        [colours.fingerprint(), relationships.fold(0, u64::wrapping_add), rows.fold(0, u64::wrapping_add)]
    }
}

/// Whether one part of the write could see or undo another.
fn may_interfere(clause: &Clause, rows: usize) -> bool {
    match clause {
        Clause::Delete { .. } | Clause::Remove(_) => false,
        Clause::Set(assignments) => rows * assignments.len() > 1,
        Clause::Create(_) => Part::Clause(clause).searches(),
        _ => rows > 1,
    }
}
