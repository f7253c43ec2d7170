//! A shell script that shows a finding with the engine's own client.

use crate::cypher::input::objection;
use crate::cypher::judge::Cypher;
use crate::report::{FindingView, withheld};
use crate::text::{is_unsafe, one_line};

const BODY: &str = include_str!("replay.sh");

pub fn script(view: &FindingView<'_, Cypher>) -> String {
    let body = settings(view).map_or_else(
        |why| format!("printf '%s\\n' {} >&2\nexit 2\n", quoted(&one_line(&why))),
        |settings| settings + BODY,
    );
    format!("#!/usr/bin/env bash\n# {}\n{body}", one_line(&view.title))
}

/// The variables that the body reads. The error says why there is no script.
fn settings(view: &FindingView<'_, Cypher>) -> Result<String, String> {
    let case = &view.finding.case;
    if view.finding.private {
        return Err(withheld(view.finding));
    }
    if let Some(why) = case.steps.iter().find_map(|step| objection(step, false)) {
        return Err(format!("Use rd2 replay for this case: {why}."));
    }
    let indexes: Vec<_> = case.data.indexes.iter().map(|index| index.definition()).collect();
    let creation = case.data.creation().unwrap_or_default().replace(",\n       ", ", ");
    let node_ids: Vec<_> = (0..case.data.nodes.len()).map(|number| format!("id(n{number})")).collect();
    let statements: Vec<_> = case.steps.iter().map(|step| format!("{step:#}")).collect();
    // A client reads a line that starts with a colon as a command of its own.
    if indexes.iter().chain([&creation]).chain(&statements).any(|text| text.contains(is_unsafe)) {
        return Err("Use rd2 replay for this case: a name in it holds a control character.".into());
    }
    let list =
        |texts: &[String]| texts.iter().map(|text| format!("\n    {}", quoted(text))).collect::<String>();
    let expected = view.expected.as_ref().map_or("an answer\n".to_owned(), |table| table.text());
    let shows_graph = case.steps.last().is_none_or(|step| step.writes());
    Ok(format!(
        "# shellcheck disable=SC2016\nindexes=({}\n)\ncreation={}\nnode_ids={}\nstatements=({}\n)\n\
         shows_graph={shows_graph}\nexpected={}\n",
        list(&indexes),
        quoted(&creation),
        quoted(&node_ids.join(", ")),
        list(&statements),
        quoted(&format!("{}:\n{expected}", view.expectation()))
    ))
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
