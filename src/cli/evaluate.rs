//! `rd2 eval`.

use super::arguments::EvalArguments;
use super::console;
use super::exit::{Done, Exit};
use super::saved_cases::read_own;
use crate::finding::NamedFreedom;
use crate::language::{CaseFiles, CommandError, QueryLanguage};

pub fn run<L: QueryLanguage>(arguments: &EvalArguments) -> Done {
    let files = CaseFiles {
        updates: arguments.update.clone(),
        query: arguments.query.clone(),
        prefixes: arguments.prefixes.clone(),
        ..arguments.dataset.added_to(arguments.data.case_files())
    };
    let mut print = |text: &str| console::data(text).map(drop).map_err(|it| CommandError::Usage(it.message));
    let freedoms = L::evaluate(read_own::<L>(&files)?.case, &files, &mut print)?;
    for NamedFreedom { name, summary, section, .. } in L::freedoms(&freedoms) {
        console::remark(&format!("freedom {name}: {summary} ({section})"));
    }
    Ok(Exit::Done)
}
