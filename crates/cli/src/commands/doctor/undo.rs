//! Whether undo covers this folder, and how large its store is.

use hookgate::undo::{Coverage, History};
use hookgate_agents::setup::Finding;

use crate::output::{self, bytes};

/// Returns a line on undo's coverage and store size, or the problem that limits it.
pub fn check(history: &History) -> Result<String, Finding> {
    let size = format!("its store holds {}", bytes(history.store_size()));
    let root = output::path(history.root());
    match history.coverage() {
        Ok(Coverage::Project) => Ok(format!("covers {root}; {size}")),
        Ok(Coverage::FallsShort(why)) => Err(Finding::new(
            format!("{why}, so only the paths that a call names are saved; {size}"),
            why.cure(),
        )),
        Ok(_) => {
            Ok(format!("saves only the paths that a call names, as {root} is no project; {size}"))
        }
        Err(error) => Err(Finding::new(
            error,
            "Cure that, or move ~/.hookgate/undo away to begin with an empty history.",
        )),
    }
}
