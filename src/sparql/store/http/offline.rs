//! A server that takes no writes: its index is built from a file while it is stopped.

use std::sync::{Arc, Mutex};

use oxrdfio::RdfFormat;

use super::server::Server;
use crate::runtime::lock;
use crate::server::{Launch, Limits, RequestError, Untestable, excerpt, run_to_end};
use crate::sparql::store::backend::Trouble;
use crate::sparql::store::data_files::DataFiles;
use crate::sparql::syntax::Dataset;

pub struct Loader {
    /// With the placeholders filled in.
    pub launch: Launch,
    load: Vec<String>,
    files: DataFiles,
    /// What the server was last started on.
    served: Mutex<Option<Arc<Dataset>>>,
}

impl Loader {
    pub fn new(launch: &Launch, load: &[String], format: RdfFormat) -> std::io::Result<Self> {
        let files = DataFiles::new(format)?;
        let launch =
            Launch { start: files.fill(&launch.start), stop: files.fill(&launch.stop), ..launch.clone() };
        Ok(Loader { launch, load: files.fill(load), files, served: Mutex::default() })
    }

    pub fn serve(&self, server: &Server, data: &Arc<Dataset>) -> Result<(), RequestError> {
        let mut served = lock(&self.served);
        if served.as_ref().is_some_and(|served| served.quads().eq(data.quads())) {
            return Ok(());
        }
        *served = None;
        server.restart(|| self.files.write(data).and_then(|()| self.build_index(server)))?;
        *served = Some(data.clone());
        Ok(())
    }

    pub(super) fn recover(&self, server: &Server, trouble: Trouble) -> Result<(), Untestable> {
        // After a failed load there is no index to start on, and the next load starts it.
        if lock(&self.served).is_none() { Ok(()) } else { server.recover(trouble) }
    }

    pub fn release(&self, server: &Server) {
        server.stop();
        self.files.remove();
    }

    fn build_index(&self, server: &Server) -> Result<(), RequestError> {
        let Some(program) = self.load.first() else { return Ok(()) };
        let limits = Limits { time: self.launch.timeout, bytes: usize::MAX };
        let ended = run_to_end(self.launch.surroundings.command(&self.load), limits, &server.halt)?;
        if ended.status.success() {
            return Ok(());
        }
        let said = self.files.without_folder(&ended.complaint());
        let problem = format!("`{program}` failed ({}): {said}", ended.status);
        Err(RequestError::refused(excerpt(&server.remote.secrets.scrub(&problem))))
    }
}
