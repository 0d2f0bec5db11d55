//! The cache that lets all the hooks of an event share one analysis of a shell line.

use std::sync::{Arc, Mutex, PoisonError};

use hookgate_shell::{Analysis, Environment, Error};

/// The analysis of the last shell line. Clones share it.
#[derive(Debug, Clone, Default)]
pub struct Analyzer(Arc<Mutex<Option<Entry>>>);

#[derive(Debug)]
struct Entry {
    line: String,
    environment: Environment,
    analysis: Result<Arc<Analysis>, Error>,
}

impl Analyzer {
    /// Drops the cached analysis. One holds for a single event, since it depends on the disk.
    pub fn forget(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    /// The cached analysis if `line` and `environment` are unchanged, or else a new one by
    /// `analyze`.
    pub(crate) fn get_or_make(
        &self,
        line: &str,
        environment: Environment,
        analyze: impl FnOnce(&Environment) -> Result<Analysis, Error>,
    ) -> Result<Arc<Analysis>, Error> {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|last| last.line != line || last.environment != environment);
        let entry = last.get_or_insert_with(|| {
            let analysis = analyze(&environment).map(Arc::new);
            Entry { line: line.into(), environment, analysis }
        });
        entry.analysis.clone()
    }
}
