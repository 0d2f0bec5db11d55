//! From source files to *units*: plain JavaScript that any engine runs, in which every import already
//! names another unit. It runs in a process of its own, and never runs what it reads.

mod build;
mod entries;
mod file;
mod needs;
mod resolve;
mod rewrite;
mod runtime;
mod scan;
mod transpile;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub(crate) use build::build;
pub(crate) use runtime::runtime_unit;
pub(crate) use scan::scan;

/// How the name of a module's unit begins. The runtime's own have other names.
pub(crate) const UNIT_PREFIX: &str = "hg-";

pub(crate) type Units = BTreeMap<String, Unit>;

/// One compiled file.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Unit {
    /// Where its source is.
    pub path: PathBuf,
    /// An ES module.
    pub code: String,
    /// For a CommonJS file, a script that gives its function. `code` then only exports the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script: Option<String>,
    /// What each specifier of its `import()` and `require` calls means.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub links: BTreeMap<String, String>,
    /// The source map: each entry is a line and a column of the compiled code, and the source line that
    /// begins there. All count from 0.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<[u32; 3]>,
}

impl Unit {
    /// The source line of a place in the compiled code. Both count from 1.
    pub fn source_line(&self, line: u32, column: u32) -> u32 {
        let place = [line, column].map(|number| number.saturating_sub(1));
        let after = self.lines.partition_point(|&[line, column, _]| [line, column] <= place);
        self.lines.get(after.saturating_sub(1)).map_or(line, |&[.., source]| source + 1)
    }
}
