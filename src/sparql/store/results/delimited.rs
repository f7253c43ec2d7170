//! SPARQL 1.1 Query Results CSV and TSV Formats.

use rustc_hash::FxHashMap;
use sparesults::{QueryResultsFormat, QueryResultsParser, SliceQueryResultsParserOutput};

use super::encoding::without_byte_order_mark;
use super::table::parsed_term;
use crate::sparql::syntax::{Answer, Solutions, Term, Var};

type Row = Vec<Option<Term>>;

pub fn read_tsv(bytes: &[u8]) -> Result<Answer, String> {
    // The parser's own words quote the cell, and would make a finding of each.
    let invalid = |error| format!("the answer is not valid SPARQL TSV\n{error}");
    let parsed =
        QueryResultsParser::from_format(QueryResultsFormat::Tsv).for_slice(without_byte_order_mark(bytes));
    let SliceQueryResultsParserOutput::Solutions(solutions) = parsed.map_err(invalid)? else {
        return Err("the answer is of the wrong form for this query".into());
    };
    let vars = solutions.variables().iter().map(|var| Var::new(var.as_str())).collect();
    let rows = solutions.map(|solution| {
        let solution = solution.map_err(invalid)?;
        solution.values().iter().map(|cell| cell.clone().map(parsed_term).transpose()).collect()
    });
    Ok(Answer::Solutions(Solutions { vars, rows: rows.collect::<Result<_, String>>()? }))
}

/// Every cell that is not empty is a string, since the format tells no more.
pub fn read_csv(bytes: &[u8]) -> Result<Answer, String> {
    let invalid = |error| format!("the answer is not valid SPARQL CSV\n{error}");
    let mut reader = csv::Reader::from_reader(bytes);
    let vars = reader.headers().map_err(invalid)?.iter().map(Var::new).collect();
    let cell = |text: &str| (!text.is_empty()).then(|| Term::string(text));
    let rows = reader.records().map(|record| Ok(record.map_err(invalid)?.iter().map(cell).collect()));
    Ok(Answer::Solutions(Solutions { vars, rows: rows.collect::<Result<_, String>>()? }))
}

/// What CSV must keep of a cell. Labels, and the spelling of a computed number or boolean, may change between answers,
/// and a triple term may hold either.
fn kept_text(cell: Option<&Term>) -> String {
    let text = match cell {
        None => "",
        Some(Term::Blank(_)) => "_:",
        Some(Term::Triple(_)) => "<<",
        Some(Term::Iri(iri)) => iri.as_str(),
        Some(Term::Literal(literal)) => &literal.lexical,
    };
    match (text, text.parse::<f64>()) {
        (_, Ok(number)) => (number + 0.0).to_string(),
        ("true", _) => "1".to_owned(),
        ("false", _) => "0".to_owned(),
        _ => ["_:", "<<"].into_iter().find(|start| text.starts_with(start)).unwrap_or(text).to_owned(),
    }
}

/// The store's `usual` answer, without the rows that its answer in CSV lacks and with those that it adds.
pub fn held_against_csv(usual: Answer, csv: Answer) -> Answer {
    let (Answer::Solutions(mut usual), Answer::Solutions(csv)) = (usual, csv) else {
        unreachable!("only SELECT is asked for in CSV")
    };
    let places: Option<Vec<usize>> =
        usual.vars.iter().map(|var| csv.vars.iter().position(|it| it == var)).collect();
    let Some(places) = places.filter(|places| places.len() == csv.vars.len()) else {
        return Answer::Solutions(csv);
    };
    let key = |row: &Row| Vec::from_iter(row.iter().map(|cell| kept_text(cell.as_ref())));
    // A reader cannot tell one empty cell from a blank line.
    let is_blank_line = |row: &Row| key(row) == [""];
    let mut unmatched = FxHashMap::<Vec<String>, Vec<Row>>::default();
    for row in csv.rows.iter().map(|row| places.iter().map(|place| row[*place].clone()).collect()) {
        unmatched.entry(key(&row)).or_default().push(row);
    }
    usual.rows.retain(|row| unmatched.get_mut(&key(row)).and_then(Vec::pop).is_some() || is_blank_line(row));
    let mut added: Vec<Row> = unmatched.into_values().flatten().filter(|row| !is_blank_line(row)).collect();
    added.sort();
    usual.rows.extend(added);
    Answer::Solutions(usual)
}
