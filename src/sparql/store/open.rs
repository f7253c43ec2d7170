//! Starts a store and probes it, which makes it a [`Target`].

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::backend::{AnswerKind, Scale, one_triple};
use super::config::{Commands, Location, Remote, StoreConfig, Usage};
use super::custom::{Custom, MakeStore};
use super::http::{Endpoint, Loader, Server};
use super::probe::{self, Access, Fixture};
use super::target::{BackendKind, Target, command_backend};
use super::traits::Terms;
use super::{Store, embedded};
use crate::server::{Diagnostic, Diagnostics, Halt, Purpose, RunId, StoreInfo, Untestable};
use crate::sparql::generate::{Family, Features};

/// What a target is made from, whatever its kind.
type Opening<'r> = (StoreInfo, &'r RunId, Arc<Halt>);

/// Starts the store if it has `start`, and probes it as far as it can. The target is there if it can be tested.
pub fn examine(config: &StoreConfig, run: &RunId) -> (Vec<Diagnostic>, Option<Arc<Target>>) {
    let mut diagnostics = Diagnostics::new(&config.name);
    // What went wrong is among the diagnostics.
    let target = Target::probed(config, run, None, Arc::default(), &mut diagnostics).ok();
    if let Some(mut lease) = target.as_ref().and_then(|target| target.lease().ok()) {
        probe::report_1_2(&mut lease, &mut diagnostics);
    }
    (diagnostics.list, target)
}

impl Target {
    /// Starts and probes. `folder` takes the logs of a store that rd2 starts.
    #[cfg(feature = "internals")]
    pub fn open(config: &StoreConfig, run: &RunId, folder: Option<&Path>) -> Result<Arc<Target>, Untestable> {
        Self::open_until(config, run, folder, Arc::default())
    }

    /// Like [`Target::open`]. Once `interrupted` is set, every wait ends and requests fail as `Unavailable`.
    pub fn open_until(
        config: &StoreConfig,
        run: &RunId,
        folder: Option<&Path>,
        interrupted: Arc<AtomicBool>,
    ) -> Result<Arc<Target>, Untestable> {
        Self::probed(
            config,
            run,
            folder,
            Arc::new(Halt::on(interrupted)),
            &mut Diagnostics::new(&config.name),
        )
    }

    /// A scratch store in this process; `make` gives a new empty one for each lease.
    pub fn custom(
        name: &str,
        make: Box<dyn Fn() -> Box<dyn Store> + Send + Sync>,
    ) -> Result<Arc<Target>, Untestable> {
        let (make, run): (MakeStore, _) = (make.into(), RunId::fresh());
        let traits = Fixture::for_own_store(&Custom::new(make.clone()), &run.graph_prefix(0)).traits();
        let info = StoreInfo {
            name: name.into(),
            kind: "custom".into(),
            engine: name.into(),
            ..StoreInfo::default()
        };
        let mut target = Target::new(info, &run, BackendKind::Custom(make), Arc::default());
        (target.traits, target.keeps_graph_names) = (traits, false);
        target.with_terms_and_features(false, true, &mut Diagnostics::new(name))
    }

    fn probed(
        config: &StoreConfig,
        run: &RunId,
        folder: Option<&Path>,
        halt: Arc<Halt>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Arc<Target>, Untestable> {
        let StoreConfig { name, kind, engine, version, .. } = config.clone();
        let mut info = StoreInfo { name, kind, engine, version, ..StoreInfo::default() };
        let mut target = match &config.location {
            Location::Embedded { optimizer } => {
                info.version.get_or_insert_with(|| embedded::VERSION.into());
                diagnostics.good("reach", "embedded, in a child process");
                Target::new(
                    info,
                    run,
                    BackendKind::Embedded { optimizer: *optimizer, limits: config.limits },
                    halt,
                )
            }
            Location::Command(commands) => {
                Target::of_command(config, commands, (info, run, halt), diagnostics)?
            }
            Location::Remote(remote) => {
                Target::of_server(config, remote, (info, run, halt), folder, diagnostics)?
            }
        };
        if config.usage == Usage::Reading {
            return Ok(Arc::new(target));
        }
        target.keeps_graph_names &= config.usage == Usage::Comparing;
        let wants_updates = config.updates.unwrap_or(target.is_scratch);
        let lacks_updates = wants_updates && !target.tests_updates;
        target.tests_updates &= wants_updates;
        target.matches_by_value = config.matches_by_value;
        match &target.info.version {
            Some(version) => diagnostics.good("version", version),
            None => diagnostics.quirk(
                "version",
                "the store does not tell it",
                Some("Set `version`, so that findings name it"),
            ),
        }
        // Nothing can be loaded into a read-only store, and the embedded engine is known to be whole.
        let probes_features = config.probes_features && !target.is_read_only() && !target.is_embedded();
        target.with_terms_and_features(lacks_updates, probes_features, diagnostics)
    }

    fn of_command(
        config: &StoreConfig,
        commands: &Commands,
        (info, run, halt): Opening,
        diagnostics: &mut Diagnostics,
    ) -> Result<Target, Untestable> {
        let (commands, limits) = (Arc::new(commands.clone()), config.limits);
        let program = commands
            .serve
            .iter()
            .chain(&commands.run)
            .next()
            .map(|it| commands.secrets.scrub(it))
            .unwrap_or_default();
        commands.surroundings.announce(&program);
        let cure = "Check the command and `data_format`; docs/test-your-engine.md says what it must print";
        let backend = command_backend(&commands, limits, &halt)
            .map_err(|why| diagnostics.problem("reach", why, "Check TMPDIR"))?;
        let (text, scale) = ("SELECT ?s ?p ?o WHERE { ?s ?p ?o }", Scale::ONE.patient());
        match backend
            .load(&one_triple(), scale)
            .and_then(|()| backend.query(text, AnswerKind::Solutions, scale))
        {
            Ok(answer) if answer.size() > 0 => diagnostics.good("reach", format!("`{program}` answers")),
            Ok(_) => {
                return Err(diagnostics.problem(
                    "reach",
                    "it does not find the triple that it was given",
                    cure,
                ));
            }
            Err(failure) => return Err(diagnostics.problem("reach", failure, cure)),
        }
        let traits = Fixture::for_own_store(&*backend, &run.graph_prefix(0)).traits();
        let tests_updates = commands.takes_updates();
        let mut target = Target::new(info, run, BackendKind::Command { commands, limits }, halt);
        (target.traits, target.tests_updates) = (traits, tests_updates);
        Ok(target)
    }

    fn of_server(
        config: &StoreConfig,
        remote: &Remote,
        (mut info, run, halt): Opening,
        folder: Option<&Path>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Target, Untestable> {
        let offline = remote
            .launch
            .as_ref()
            .and_then(|launch| Some(Loader::new(launch, launch.offline.as_ref()?, remote.data_format)));
        let loader = offline
            .transpose()
            .map_err(|error| diagnostics.problem("loading", error, "Check TMPDIR"))?
            .map(Arc::new);
        let launch = loader.as_ref().map(|loader| &loader.launch).or(remote.launch.as_ref()).cloned();
        let cure = match &launch {
            Some(launch) if launch.is_recipe => "Then try again; `rd2 stores` lists what each recipe needs",
            Some(launch) if launch.offline.is_some() => "Stop it, or give `url` another port",
            _ => "Check `start`, or start the store yourself",
        };
        let mut filled = remote.clone();
        filled.launch = launch;
        let server = Server::connect(config, &filled, &halt, folder)
            .map_err(|why| diagnostics.problem("start", why, cure))?;
        let Access { endpoint, creates, is_scratch, traits, marker } = match &loader {
            Some(loader) => probe::establish_offline(&server, loader, run, diagnostics)?,
            None => probe::establish(&server, run, config.updates, diagnostics)?,
        };
        if config.usage != Usage::Reading {
            info.version = info.version.or_else(|| server.version(&config.product_names()));
        }
        let is_all_ours = creates || marker.is_some() || loader.is_some();
        // A repository that rd2 creates is gone when a finding is replayed.
        let lasting = Endpoint::new(&server, &remote.url, endpoint.routes.clone());
        let shown = |template| if remote.names_dataset() { lasting.public_url(template) } else { None };
        info.query_url = shown(Some(&lasting.routes.query));
        info.update_url = shown(lasting.routes.update.as_ref());
        info.graph_store_url = shown(lasting.routes.graph_store.as_ref());
        info.send = Some(endpoint.routes.sending);
        info.query_params = remote.public_params(&remote.query_params);
        info.update_params = remote.public_params(&remote.update_params);
        let can_update = endpoint.routes.update.is_some();
        let endpoint = Box::new(endpoint.serving(Purpose::Test));
        let mut target = Target::new(info, run, BackendKind::Http { endpoint, creates, loader }, halt);
        (target.traits, target.is_scratch, target.tests_updates) = (traits, is_scratch, can_update);
        target.keeps_graph_names = is_all_ours;
        target.keep_marker(marker);
        Ok(target)
    }

    /// `lacks_updates` if they are to be tested, and the store has no way to take them.
    fn with_terms_and_features(
        self,
        lacks_updates: bool,
        probes_features: bool,
        diagnostics: &mut Diagnostics,
    ) -> Result<Arc<Target>, Untestable> {
        let target = Arc::new(self);
        let mut lease = target.lease()?;
        let terms = Terms::probe(&mut lease, diagnostics)?;
        target.terms.get_or_init(|| terms);
        let lacking = [(Family::Datasets, !target.has_named_graphs()), (Family::Updates, lacks_updates)];
        let lacking = lacking.into_iter().filter(|(_, is_lacking)| *is_lacking);
        let mut unsupported = lacking.flat_map(|(family, _)| Features::of_family(family).iter()).collect();
        if probes_features {
            unsupported = probe::unsupported_features(&mut lease, unsupported, diagnostics)?;
        }
        let offered = probe::offered_variations(&mut lease, probes_features, diagnostics);
        target.offered.get_or_init(|| offered);
        target.unsupported.get_or_init(|| unsupported);
        drop(lease);
        Ok(target)
    }
}
