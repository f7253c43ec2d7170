//! Reads every file with its reader, and keeps each distinct query once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::fill::Params;
use super::found::{Found, Origin, PrefixHints, Sink};
use super::named::{NamedQuery, NamedUpdate, QueryList, Status};
use super::prepare::{Preparation, Prepared, Updates, not_sent};
use super::readers::{QueryFormat, may_be_a_query_file};
use crate::runtime::{require_memory, with_deep_stack};
use crate::sparql::input::user_files::UserFiles;
use crate::sparql::syntax::{DatasetClause, Iri, PrefixSource, Prefixes};
use crate::text::{InputError, Place, Search, counted, first_few, number};

const MOST_DISTINCT: usize = 2_000_000;
const MOST_TEXT_BYTES: usize = 1 << 30;

/// `--queries`, and the flags that say how to read them.
#[derive(Clone, Copy, Default)]
pub struct QueryFiles<'a> {
    pub paths: &'a [PathBuf],
    /// For the paths that are no folders.
    pub format: Option<QueryFormat>,
    pub params: &'a [(String, String)],
    pub allow_service: bool,
    pub allow_updates: bool,
}

impl QueryFiles<'_> {
    /// Whatever a file holds or fails to give is an entry of the list; what else there is to say goes to the remarks
    /// of `user_files`. The error is for a path that is not there, for no query at all, and for too many.
    pub fn read(self, user_files: &mut UserFiles) -> Result<QueryList, InputError> {
        let first = self.paths.first().map_or(Path::new("--queries"), PathBuf::as_path);
        // On one deep stack, or each query would be parsed on a thread of its own.
        let list = with_deep_stack(|| self.read_all(user_files))
            .map_err(|error| InputError::new(first, error))??;
        if list.queries.is_empty() && list.updates.is_empty() {
            let cause = "no query was found there. rd2 reads .rq, .sparql and .ru files, RDF, Markdown, CSV, TSV, lists \
                         in .txt and logs; --queries-format names the kind of a file whose name does not tell";
            return Err(InputError::new(first, cause));
        }
        Ok(list)
    }

    fn read_all(self, user_files: &mut UserFiles) -> Result<QueryList, InputError> {
        let search = Search::of(self.paths, &|file| QueryFormat::of(file).is_some())?;
        let mut collector = Collector::new(self, user_files);
        let (likely, others): (Vec<_>, Vec<_>) =
            search.passed_over.into_iter().partition(|it| may_be_a_query_file(it));
        let misnamed =
            likely.into_iter().map(|file| (file, "its name must end in .rq, .sparql or .ru".to_owned()));
        for (file, why) in search.left_out.into_iter().chain(misnamed) {
            collector.add(Found::lost(Place::of_file(&file.into()), why));
        }
        let mut without_queries = Vec::new();
        for file in &search.files {
            let named = self.format.filter(|_| self.paths.contains(file));
            let format = named.or(QueryFormat::of(file)).unwrap_or(QueryFormat::Sparql);
            if !collector.read(&file.as_path().into(), format)? {
                without_queries.push(file);
            }
        }
        std::mem::take(&mut collector.waiting).into_iter().for_each(|found| collector.add(found));
        if !without_queries.is_empty() {
            collector.remark(format!(
                "no query was found in {}",
                first_few(without_queries.iter().map(|it| it.display()))
            ));
        }
        if !others.is_empty() {
            let names = first_few(others.iter().map(|it| it.display()));
            collector.remark(format!("not read, since their names tell no kind of query file: {names}"));
        }
        Ok(collector.finish())
    }
}

type Request = (Arc<str>, Option<Arc<DatasetClause>>);

struct Collector<'a> {
    flags: QueryFiles<'a>,
    user_files: &'a mut UserFiles,
    params: Params<'a>,
    list: QueryList,
    /// The places in the list of those that are sent, by what is sent.
    sent: FxHashMap<Request, usize>,
    /// Of the others, by their text and why not.
    unsent: FxHashMap<(Arc<str>, Box<str>), usize>,
    /// Of the current log's requests that are not sent just as they were logged, so that a repeat is not parsed.
    as_logged: FxHashMap<Request, usize>,
    /// Those in RDF, whose prefixes a later file may declare.
    waiting: Vec<Found>,
    declared: BTreeMap<String, Vec<(String, Iri)>>,
    imports: BTreeMap<String, BTreeSet<String>>,
    base: Option<(Arc<Path>, String)>,
    /// How many texts the readers have handed over that turned out to be queries, or may yet.
    met: u64,
    bytes: usize,
    /// What was kept at the last look at the memory.
    bytes_seen: usize,
    is_full: bool,
}

impl<'a> Collector<'a> {
    fn new(flags: QueryFiles<'a>, user_files: &'a mut UserFiles) -> Self {
        let (list, sent, unsent, as_logged, waiting, declared, imports) = Default::default();
        let (base, met, bytes, bytes_seen, is_full) = Default::default();
        let params = Params::new(flags.params);
        Collector {
            flags,
            user_files,
            params,
            list,
            sent,
            unsent,
            as_logged,
            waiting,
            declared,
            imports,
            base,
            met,
            bytes,
            bytes_seen,
            is_full,
        }
    }

    /// Says whether the file gave anything.
    fn read(&mut self, file: &Arc<Path>, format: QueryFormat) -> Result<bool, InputError> {
        let before = self.met;
        self.as_logged.clear();
        match format.read(file, self) {
            Ok(()) => {}
            Err(why) if self.is_full => return Err(InputError::new(file, why)),
            Err(why) => self.add(Found::lost(Place::of_file(file), why)),
        }
        Ok(self.met > before)
    }

    fn add(&mut self, mut found: Found) {
        let dataset = Some(std::mem::take(&mut found.dataset)).filter(|it| !it.is_empty()).map(Arc::new);
        let is_logged = found.origin == Origin::Logged;
        let logged =
            (is_logged && found.obstacle.is_none()).then(|| (found.text.as_str().into(), dataset.clone()));
        if let Some(index) =
            logged.as_ref().and_then(|it| self.sent.get(it).or_else(|| self.as_logged.get(it)))
        {
            self.list.queries[*index].count += 1;
            self.met += 1;
            return;
        }
        let Some(prepared) = self.prepare(&mut found) else { return };
        self.met += 1;
        let Found { place, count, .. } = found;
        let (text, status, uses_1_2): (Arc<str>, _, _) = match prepared {
            Prepared::Update(written) => {
                self.user_files.added.extend(written.added_prefixes);
                return self.list.updates.push(NamedUpdate {
                    place,
                    update: written.tree,
                    text: written.text,
                });
            }
            Prepared::Query { text, status, added_prefixes, uses_1_2 } => {
                self.user_files.added.extend(added_prefixes);
                (
                    logged
                        .as_ref()
                        .map(|it: &Request| it.0.clone())
                        .filter(|it| **it == *text)
                        .unwrap_or_else(|| text.into()),
                    status,
                    uses_1_2,
                )
            }
        };
        let next = self.list.queries.len();
        let index = match &status {
            Status::NotSent(_) if text.is_empty() => next,
            Status::NotSent(why) => *self.unsent.entry((text.clone(), why.clone())).or_insert(next),
            _ => *self.sent.entry((text.clone(), dataset.clone())).or_insert(next),
        };
        if let Some(request) = logged.filter(|it| !self.sent.contains_key(it)) {
            self.bytes += request.0.len();
            self.as_logged.insert(request, index);
        }
        match self.list.queries.get_mut(index) {
            Some(known) => {
                known.count += count;
                known.other_places.extend((!is_logged).then_some(place));
            }
            None => {
                self.bytes += text.len();
                self.list.queries.push(NamedQuery {
                    place,
                    other_places: Vec::new(),
                    count,
                    text,
                    dataset,
                    status,
                    uses_1_2,
                });
            }
        }
    }

    /// `None` for a template that only defines macros.
    fn prepare(&mut self, found: &mut Found) -> Option<Prepared> {
        if let Some(why) = found.obstacle.take() {
            return Some(not_sent(std::mem::take(&mut found.text), why));
        }
        let text = match found.origin {
            Origin::Logged => std::mem::take(&mut found.text),
            Origin::OwnFile | Origin::Embedded => match self.params.fill(found) {
                Ok(text) => text?,
                Err(why) => return Some(not_sent(std::mem::take(&mut found.text), why)),
            },
        };
        let own_prefixes = found.prefixes.as_ref().map(|hints| self.prefixes_for(hints));
        let file = &found.place.file;
        self.base.take_if(|(known, _)| !Arc::ptr_eq(known, file));
        let (_, base) = self.base.get_or_insert_with(|| (file.clone(), self.user_files.bases.of(file)));
        let updates = match (found.origin, self.flags.allow_updates) {
            (Origin::OwnFile, true) => Updates::Sent,
            (Origin::OwnFile, false) => Updates::NotAllowed,
            _ => Updates::Never,
        };
        let prefixes = own_prefixes.as_ref().unwrap_or(&self.user_files.prefixes);
        Some(Preparation { base, prefixes, allow_service: self.flags.allow_service, updates }.prepare(text))
    }

    /// SHACL, §5.2.1: `sh:prefixes/owl:imports*/sh:declare`.
    fn prefixes_for(&self, hints: &PrefixHints) -> Prefixes {
        let (mut prefixes, mut owners) =
            (self.user_files.prefixes.clone(), IndexSet::<_>::from_iter(&hints.owners));
        let mut next = 0;
        while let Some(owner) = owners.get_index(next).copied() {
            prefixes.add(PrefixSource::Declared, self.declared.get(owner).into_iter().flatten().cloned());
            owners.extend(self.imports.get(owner).into_iter().flatten());
            next += 1;
        }
        prefixes.add(PrefixSource::Document, hints.document.iter().cloned());
        prefixes
    }

    fn check_limits(&mut self) -> Result<(), String> {
        /// What an entry takes beside its text, when the tables next grow.
        const ENTRY_BYTES: usize = 400;
        let entries = self.list.queries.len() + self.waiting.len();
        if entries.max(self.as_logged.len()) > MOST_DISTINCT || self.bytes > MOST_TEXT_BYTES {
            let (count, size) = (number(MOST_DISTINCT as u64), MOST_TEXT_BYTES >> 20);
            return Err(format!(
                "more than the limit of {count} distinct queries, or {size} MiB of them; give a part"
            ));
        }
        let kept = self.bytes + entries * ENTRY_BYTES;
        if kept > self.bytes_seen + (8 << 20) {
            self.bytes_seen = kept;
            require_memory(entries * ENTRY_BYTES)?;
        }
        Ok(())
    }

    fn finish(mut self) -> QueryList {
        for name in self.params.unused() {
            self.remark(format!("--param {name} fills no placeholder"));
        }
        let (queries, updates) = (&self.list.queries, self.list.updates.len() as u64);
        let among =
            |is: fn(&Status) -> bool| number(queries.iter().filter(|it| is(&it.status)).count() as u64);
        let account = format!(
            "read {}, {} distinct: {} valid, {} not SPARQL 1.1 but sent, {} not sent{}",
            counted(queries.iter().map(|query| query.count).sum(), "query"),
            number(queries.len() as u64),
            among(|status| *status == Status::Valid),
            among(|status| matches!(status, Status::Unparsed(_))),
            among(|status| matches!(status, Status::NotSent(_))),
            if updates > 0 { format!("; and {}", counted(updates, "update")) } else { String::new() },
        );
        self.remark(account);
        self.list
    }
}

impl Sink for Collector<'_> {
    fn query(&mut self, found: Found) -> Result<(), String> {
        if found.prefixes.is_some() {
            (self.met, self.bytes) = (self.met + 1, self.bytes + found.text.len());
            self.waiting.push(found);
        } else {
            self.add(found);
        }
        self.check_limits().inspect_err(|_| self.is_full = true)
    }

    fn remark(&mut self, text: String) {
        self.user_files.remarks.push(text.into());
    }

    fn declare(&mut self, owner: String, name: String, namespace: Iri) {
        self.user_files.prefixes.add(PrefixSource::Collection, [(name.clone(), namespace.clone())]);
        self.declared.entry(owner).or_default().push((name, namespace));
    }

    fn import(&mut self, owner: String, other: String) {
        self.imports.entry(owner).or_default().insert(other);
    }
}
