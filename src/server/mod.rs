//! Reaching a store, whatever its language: settings, recipes, start and stop, HTTP, secrets and failures.

mod config;
mod diagnostics;
mod excerpt;
mod failure;
mod gate;
mod halt;
mod http;
mod info;
mod launcher;
mod output;
mod request_error;
mod run;
mod subprocess;

pub use config::{
    ConfigError, EndpointsFile, Entry, Launch, MarkLogicFlags, Reach, Recipe, Secrets, Selection, TEMPLATE,
    authorities, from_environment, is_loopback, login, mentions, parse_presets, recipes, secret, select,
    surroundings,
};
pub use diagnostics::{Diagnostic, Diagnostics, Health};
pub use excerpt::{cause_after_echo, excerpt};
pub use failure::{Failure, FailureKind};
pub use gate::Gate;
pub use halt::{Halt, Limits};
pub use http::{Auth, Client, ClientSettings, Purpose, Request, Response, TransportError};
pub use info::{Sending, StoreInfo};
pub use launcher::{Launcher, prepare_recipe, recipe_status};
pub use output::Output;
pub use request_error::{ErrorSource, RequestError, Symptom, Untestable};
pub use run::{NAMESPACE, RunId};
pub use subprocess::{Ended, ProcessGroup, Surroundings, run_to_end, unavailable};
