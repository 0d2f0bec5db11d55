//! Calls that may print a value without the name that it has in its file, as `cut` and `jq` do.
//!
//! What `cat config.json` would hide has to stay hidden in `jq -r .db.password config.json`. So the
//! files that such a call reads are searched for secrets, which are then known values.

use std::path::Path;

use hookgate_shell::{Access, AccessKind, Analysis, Command, is_listed, usual_name};

use crate::flow::{cuts_lines, printed_variables, user_of};

const INTERPRETERS: &str = "bun deno node perl php python python3 ruby";
/// The most files that are searched for one call, and the size of the largest.
const MOST_FILES: usize = 8;
pub const LARGEST_FILE: u64 = 256 << 10;

/// Whether one of the line's programs may part a value from its name.
pub fn may_drop_names(analysis: &Analysis) -> bool {
    let is_interpreter = |it: &Command| is_listed(INTERPRETERS, usual_name(&it.program));
    analysis.commands.iter().any(|it| cuts_lines(it) || is_interpreter(it))
}

/// The files whose values the line may print without their names, given [`may_drop_names`].
pub fn files(analysis: &Analysis, drops_names: bool) -> impl Iterator<Item = &Path> {
    let may_be_printed = move |access: &&Access| match access.kind {
        AccessKind::Read => drops_names,
        AccessKind::Execute => {
            user_of(analysis, access).is_some_and(|it| is_listed("source .", &it.program))
                && (drops_names || !printed_variables(analysis).is_empty())
        }
        _ => false,
    };
    let accesses = analysis.local_accesses().filter(may_be_printed);
    accesses.filter_map(|access| access.path.exact()).take(MOST_FILES)
}
