//! What is left of a list of paths, or of some code, after it has gone through a filter.

use super::{Call, decode};
use crate::eval::{Result, Shell, Text, unknown};
use crate::mark::{GENERATED, SOME_NAME, STAR};
use crate::{Access, Options, Source, is_listed};

impl Shell<'_> {
    /// Prints the output of `call`, a program whose use of files has just been noted.
    pub(super) fn filter(&mut self, call: Call) -> Result {
        if matches!(call.program, "rm" | "mkdir" | "touch" | "chmod" | "cp" | "mv" | "ln" | "rmdir")
        {
            return Ok(());
        }
        let is_own = |access: &&Access| access.command == Some(call.index);
        let files: Vec<_> = self
            .analysis
            .accesses
            .iter()
            .rev()
            .take_while(is_own)
            .map(|access| access.path.as_str())
            .collect();
        let search = if matches!(call.program, "grep" | "rg") { call.args } else { &[] };
        let options =
            Options::parse("files-with-matches|l only-matching|o invert-match|v e=", search);
        let output = match call.program {
            _ if options.has("files-with-matches") => {
                let folders = files.iter().chain(files.is_empty().then_some(&"."));
                folders.map(|folder| format!("{folder}/{SOME_NAME}\n")).collect::<String>().into()
            }
            _ if !files.is_empty() || options.has("only-matching") => unknown(),
            _ if options.has("invert-match") => self.stdin.clone(),
            _ => self.filtered(call)?,
        };
        self.print(output);
        Ok(())
    }

    fn is_fed_environment(&self) -> bool {
        let is_env =
            |it| matches!(it, Source::Output(by) if is_listed("env printenv", &by.program));
        self.analysis.sources(&self.stdin).any(is_env)
    }

    fn filtered(&mut self, call: Call) -> Result<Text> {
        self.budget.spend(self.stdin.len())?;
        Ok(match call.program {
            "sort" | "uniq" => self.stdin.clone(),
            // Which variables are picked matters, so the output is traced to the search.
            "grep" | "rg" if self.is_fed_environment() => unknown(),
            // Any line may be kept, but of all files only some are.
            "grep" | "rg" | "head" | "tail" | "shuf" => {
                self.stdin.replace(STAR, &SOME_NAME.to_string()).into()
            }
            "wc" | "md5sum" | "sha1sum" | "sha256sum" | "shasum" => format!("{GENERATED}\n").into(),
            _ => decode::decoded(call, &self.stdin).map_or_else(unknown, Text::from),
        })
    }
}
