//! Follows shells and interpreters to their code, and runs it as a new process would.

use std::borrow::Cow;

use super::Call;
use super::interpreter_table::{interpreter, is_script_name};
use crate::AccessKind::{Execute, Read, Write};
use crate::eval::{Result, Shell, Text, unknown};
use crate::invocation::usual_name;
use crate::scripts::Language::{self, Awk, Perl, Python, Sh};
use crate::word::{file_name, join};
use crate::{Options, Word, is_listed, mark};

/// The names with which code runs a string as code.
const EVALUATORS: &str = "eval exec execSync system popen Function Script runInContext \
    runInNewContext runInThisContext instance_eval class_eval loadstring";

/// Code, with what it sees of the command that runs it.
struct Program<'w> {
    language: Language,
    code: Text,
    /// Its `$0`.
    name: Option<&'w Word>,
    args: &'w [Word],
    by: usize,
}

/// The arguments of `call` in a form that `getopt` can read. None if it runs no code of its own.
fn plain_arguments(language: Language, call: Call) -> Option<Vec<Word>> {
    let first = call.args.first().map_or("", Word::as_str);
    let mut args = match (call.program, first) {
        ("deno", "eval") => vec!["-e".into(), call.args.last()?.clone()],
        ("go" | "deno" | "bun", "run") | ("tsx", "watch") => call.args[1..].to_vec(),
        ("deno", _) if !first.starts_with('-') && !is_script_name(first) => return None,
        ("go", _) => return None,
        _ => call.args.to_vec(),
    };
    let code_at =
        args.iter().position(|arg| matches!(arg.as_str(), "-c" | "-m")).unwrap_or(args.len());
    match language {
        // `+e` and `+o name` read like their opposites, and none of them tells where the code is.
        Sh => {
            for arg in args[..code_at].iter_mut().filter(|arg| arg.as_str().starts_with('+')) {
                *arg = if arg.as_str().ends_with(['o', 'O']) { "-o" } else { "-e" }.into();
            }
        }
        // Python's own options end with the value of `-c` or `-m`.
        Python if code_at + 2 < args.len() => args.insert(code_at + 2, "--".into()),
        _ => {}
    }
    Some(args)
}

/// `code` with a plain gap for each command's output that is only a string in it, as in
/// `print('$(curl …)')`. In code that evaluates strings, any of them may be code.
fn without_quoted_outputs(code: &str) -> Cow<'_, str> {
    let mut names = code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    if mark::is_plain(code) || names.any(|name| is_listed(EVALUATORS, name)) {
        return code.into();
    }
    let (mut quote, mut is_escaped) = (None, false);
    let chars = code.chars().map(|c| {
        match c {
            // An apostrophe in a comment must not make a string of the lines below it.
            '\n' => quote = None,
            '"' | '\'' | '`' if quote.is_none() => quote = Some(c),
            _ if quote == Some(c) && !is_escaped => quote = None,
            _ => {}
        }
        is_escaped = c == '\\' && !is_escaped;
        if quote.is_some() && mark::output_of(c).is_some() { mark::UNKNOWN } else { c }
    });
    chars.collect()
}

impl Shell<'_> {
    /// Follows `call` if it is a shell or an interpreter.
    pub(super) fn interpret(&mut self, call: Call) -> Result<bool> {
        let Some((language, spec)) = interpreter(call.program) else { return Ok(false) };
        let Some(args) = plain_arguments(language, call) else { return Ok(false) };
        let (options, args) = Options::leading(spec, &args);
        if options.is_inert() {
            return Ok(true);
        }
        self.subshell(|shell| {
            options.values("chdir").try_for_each(|folder| shell.enter(folder.as_str()))?;
            shell.note_loaded(language, &options, call.index)?;
            if let Some(module) = options.value("module") {
                shell.list_other_name([std::slice::from_ref(module), args].concat(), call)?;
            }
            let Some(program) = shell.program(language, &options, Call { args, ..call })? else {
                shell.print(unknown());
                return Ok(());
            };
            shell.note_input_files(&program, &options)?;
            shell.run_program(&program, call.args)
        })?;
        Ok(true)
    }

    /// Notes the files of code that options name. A bare name after `--import` is a package's.
    fn note_loaded(&mut self, language: Language, options: &Options, by: usize) -> Result {
        let is_file = |file: &&Word| language == Sh || file.as_str().starts_with(['.', '/']);
        let candidates = options.values("module").flat_map(|module| {
            let path = module.as_str().replace('.', "/");
            [".py", "/__main__.py"].map(|ending| Word::spelled(format!("{path}{ending}"), ""))
        });
        let mut files = options.values("load").filter(is_file).cloned().chain(candidates);
        files.try_for_each(|file| self.touch_tree(Execute, &file, by, false))
    }

    /// The code that `call` runs: that of an option or an operand, a script, or else the input.
    fn program<'w>(
        &mut self,
        language: Language,
        options: &'w Options,
        call: Call<'w>,
    ) -> Result<Option<Program<'w>>> {
        let (mut args, by, script) = (call.args, call.index, options.value("script"));
        let (code, name) = if options.has("module") {
            return Ok(None);
        } else if options.has("code") {
            (join(&options.values("code").cloned().collect::<Vec<_>>(), '\n').into(), None)
        } else if options.has("inline") || (language == Awk && script.is_none()) {
            let code = args.split_off_first().map_or("", Word::as_str);
            (code.into(), if language == Sh { args.split_off_first() } else { None })
        } else if options.has("stdin") || (script.is_none() && args.is_empty()) {
            (self.piped_code(language), None)
        } else {
            let Some(file) = script.or_else(|| args.split_off_first()) else { return Ok(None) };
            // These take the name of a task, a class or a package in the same place.
            let takes_names =
                matches!(call.program, "bun" | "go" | "java" | "swift") && script.is_none();
            if takes_names && !is_script_name(file.as_str()) {
                return Ok(None);
            }
            let mut more = args
                .iter()
                .take_while(|more| call.program == "go" && more.as_str().ends_with(".go"));
            more.try_for_each(|file| self.touch_tree(Execute, file, by, false))?;
            (self.read(Execute, file, Some(by))?, Some(file))
        };
        Ok(Some(Program { language, code, name, args, by }))
    }

    /// The `echo` of most shells but Bash turns `\n` into a line feed, so both readings count.
    fn piped_code(&mut self, language: Language) -> Text {
        let code = self.take_stdin();
        match language == Sh && code.lines().nth(1).is_none() && code.contains("\\n") {
            true => format!("(\n{}\n)\n{code}", code.replace("\\n", "\n")).into(),
            false => code,
        }
    }

    /// Notes the files that awk, `perl -pe` or `ruby -i` go through.
    fn note_input_files(&mut self, program: &Program, options: &Options) -> Result {
        let kind = match program.language {
            _ if options.has("in-place") => Write,
            Awk => Read,
            Perl if options.has("code") => Read,
            _ => return Ok(()),
        };
        let mut files = program.args.iter().filter(|file| !file.as_str().contains('='));
        files.try_for_each(|file| self.touch_tree(kind, file, program.by, false))
    }

    /// Runs `program` in an interpreter that was started with `options`.
    fn run_program(&mut self, program: &Program, options: &[Word]) -> Result {
        let Program { language, ref code, name, args, by } = *program;
        self.keep_exported()?;
        if language == Sh {
            self.apply_errexit_options(options)?;
        }
        self.set_arguments(args)?;
        if let Some(name) = name {
            self.set("0", name.as_str())?;
            self.set("BASH_SOURCE", name.as_str())?;
        }
        if let Some(start_up) = self.lookup("BASH_ENV").filter(|_| language == Sh) {
            let code = self.read(Execute, &start_up.into(), Some(by))?;
            self.run_script(&code)?;
        }
        // A shell command is no valid code in another language, but what it is meant to do is
        // plain.
        let is_command =
            ["rm -", "git ", "find ", "dd "].iter().any(|start| code.starts_with(start));
        if language == Sh || (is_command && !code.contains(['(', '\n'])) {
            return self.run_script(code);
        }
        self.note_run_contents(&without_quoted_outputs(code));
        let input = if args.is_empty() { self.stdin.clone() } else { unknown() };
        self.fed(input, |shell| shell.run_foreign(language, code, by))?;
        self.print(unknown());
        Ok(())
    }

    /// Runs the file that `call` starts. If the line wrote it, its first line tells the language.
    pub(super) fn run_executable(&mut self, file: &Word, call: Call) -> Result {
        let code = self.read(Execute, file, Some(call.index))?;
        if mark::is_all_unknown(code.trim_end()) {
            return Ok(());
        }
        let shebang =
            code.strip_prefix("#!").and_then(|code| code.lines().next()).unwrap_or_default();
        let named =
            shebang.split_whitespace().find_map(|word| interpreter(usual_name(file_name(word))));
        let language = named.map_or(Sh, |(language, _)| language);
        let options = shebang.split_whitespace().skip_while(|word| !word.starts_with('-'));
        let options: Vec<_> = options.map(Word::from).collect();
        let program = Program { language, code, name: Some(file), args: call.args, by: call.index };
        self.subshell(|shell| shell.run_program(&program, &options))
    }
}
