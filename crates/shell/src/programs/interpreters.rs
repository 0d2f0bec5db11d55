//! Shells and interpreters: where their code comes from.

use super::Call;
use crate::eval::{Result, Shell, unknown};
use crate::scripts::Language;
use crate::word::{file_name, join};
use crate::{AccessKind, Options, Word};

const NODE: &str = "[code]|eval|e|print|p|-pe= [load]|require|r|import|loader|experimental-loader|preload= \
    [dry-run]|check|c|v env-file= input-type= conditions|C= tsconfig= project|P= [chdir]|cwd= config= run=";

/// The language and [options](Options) of `program`. `code` is an option whose value is code,
/// `load` one that names a file of code, and `script` one that names the main such file.
fn interpreter(program: &str) -> Option<(Language, &'static str)> {
    use Language::{Awk, JavaScript, Other, Perl, Php, Python, Ruby, Sh};
    Some(match program {
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "mksh" | "csh" | "tcsh" | "yash"
        | "rbash" => (Sh, "[inline]|c [stdin]|s [dry-run]|n o= O= [load]|rcfile|init-file="),
        "fish" | "nu" | "xonsh" => (Sh, "[code]|command|c|init-command|C= [dry-run]|no-execute|n"),
        "python" => (Python, "[code]|c= [module]|m= W= X= [dry-run]|V|h"),
        "node" | "tsx" | "ts-node" | "bun" | "zx" | "vite-node" | "jiti" => (JavaScript, NODE),
        "deno" => (JavaScript, "config|c= import-map= [load]|preload="),
        "ruby" => (Ruby, "[code]|e= r= I= [chdir]|C= E= in-place|i? F? W? x? [dry-run]|c"),
        "perl" => (Perl, "[code]|e|E= I= M? m? in-place|i? F? x? C? [dry-run]|c|v"),
        "php" => (Php, "[code]|r= [script]|f= d= c= [dry-run]|l|v|S"),
        "awk" => {
            (Awk, "[script]|file|f= [code]|source|e= assign|v= field-separator|F= [in-place]|i=")
        }
        "lua" | "luajit" | "rscript" | "julia" | "osascript" | "elixir" | "groovy" | "tclsh"
        | "expect" | "swift" | "kotlin" | "runghc" | "rust-script" | "bb" => (Other, "[code]|e|c="),
        "java" => (Other, "[script]|-jar= -cp|-classpath|class-path= module-path|p="),
        "go" => (Other, "[chdir]|C= -tags= -ldflags= -mod="),
        _ => return None,
    })
}

/// Whether `name` has the ending of a file of code.
pub fn is_script_name(name: &str) -> bool {
    const ENDINGS: &str =
        "sh bash zsh py js mjs cjs ts mts cts tsx jsx rb pl php lua go java ps1 swift";
    name.rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.split(' ').any(|known| known == ending))
}

/// The arguments of `call` after a subcommand such as `run`. None if it runs no script.
fn past_subcommand(call: Call<'_>) -> Option<&[Word]> {
    let first = call.args.first().map_or("", Word::as_str);
    match (call.program, first) {
        ("go" | "deno" | "bun", "run") | ("tsx", "watch") => Some(&call.args[1..]),
        ("deno", _) if !first.starts_with('-') && !is_script_name(first) => None,
        ("go", _) => None,
        _ => Some(call.args),
    }
}

impl Shell<'_> {
    /// Follows `call` if it is a shell or an interpreter.
    pub(super) fn interpret(&mut self, call: Call) -> Result<bool> {
        let Some((language, spec)) = interpreter(call.program) else { return Ok(false) };
        let mut args = match (call.program, call.args) {
            ("deno", [eval, .., code]) if eval.as_str() == "eval" => {
                vec!["-e".into(), code.clone()]
            }
            _ => match past_subcommand(call) {
                Some(args) => args.to_vec(),
                None => return Ok(false),
            },
        };
        let spec = if args.len() == 2 && call.args[0].as_str() == "eval" { NODE } else { spec };
        // `+e` and `+o name` read like their opposites, and none of them matters here.
        for arg in
            args.iter_mut().take_while(|arg| language == Language::Sh && arg.as_str() != "-c")
        {
            if arg.as_str().starts_with('+') {
                *arg = if arg.as_str().ends_with(['o', 'O']) { "-o" } else { "-e" }.into();
            }
        }
        // Python's options end with `-c` or `-m` and its value.
        let ends = |arg: &Word| language == Language::Python && matches!(arg.as_str(), "-c" | "-m");
        if let Some(at) = args.iter().position(ends).filter(|at| at + 2 < args.len()) {
            args.insert(at + 2, "--".into());
        }
        let (options, rest) = Options::leading(spec, &args);
        if !options.is_inert() {
            self.subshell(|shell| shell.run_interpreter(language, &options, rest, call))?;
        }
        Ok(true)
    }

    fn run_interpreter(
        &mut self,
        language: Language,
        options: &Options,
        mut rest: &[Word],
        call: Call,
    ) -> Result {
        let by = Some(call.index);
        options.values("chdir").try_for_each(|folder| self.enter(folder.as_str()))?;
        for file in options
            .values("load")
            .filter(|file| file.as_str().starts_with(['.', '/']) || language == Language::Sh)
        {
            self.touch(AccessKind::Execute, file, by)?;
        }
        if let Some(module) = options.value("module") {
            let path = module.as_str().replace('.', "/");
            for candidate in [format!("{path}.py"), format!("{path}/__main__.py")] {
                self.touch(AccessKind::Execute, &Word::spelled(candidate, ""), by)?;
            }
            self.print(unknown());
            return Ok(());
        }
        let inline: Vec<_> = options.values("code").cloned().collect();
        let is_inline =
            options.has("inline") || (language == Language::Awk && !options.has("script"));
        let stdin = Word::from("-");
        let (name, code) = if !inline.is_empty() {
            (None, join(&inline, '\n').into())
        } else if is_inline {
            let Some(code) = rest.split_off_first() else { return Ok(()) };
            (
                if language == Language::Sh { rest.split_off_first() } else { None },
                code.as_str().into(),
            )
        } else {
            let script = options.value("script");
            let script =
                script.or_else(|| if options.has("stdin") { None } else { rest.split_off_first() });
            let script = script.unwrap_or(&stdin);
            // These take the name of a task, a class or a package in the same place.
            let takes_names =
                matches!(call.program, "bun" | "go" | "java" | "swift") && !options.has("script");
            if takes_names && !is_script_name(script.as_str()) {
                return Ok(());
            }
            for more in rest
                .iter()
                .take_while(|more| call.program == "go" && more.as_str().ends_with(".go"))
            {
                self.touch(AccessKind::Execute, more, by)?;
            }
            (Some(script), self.read(AccessKind::Execute, script, by)?)
        };
        if options.has("in-place")
            || language == Language::Awk
            || (language == Language::Perl && !inline.is_empty())
        {
            let kind = if options.has("in-place") { AccessKind::Write } else { AccessKind::Read };
            let mut files = rest.iter().filter(|file| !file.as_str().contains('='));
            files.try_for_each(|file| self.touch(kind, file, by).map(drop))?;
        }
        self.run_program(language, name, &code, Call { args: rest, ..call })
    }

    /// Runs `code` in a new process, with the name and the arguments that it sees.
    fn run_program(
        &mut self,
        language: Language,
        name: Option<&Word>,
        code: &str,
        call: Call,
    ) -> Result {
        self.keep_exported()?;
        self.set_arguments(call.args)?;
        for variable in ["0", "BASH_SOURCE"] {
            name.map_or(Ok(()), |name| self.set(variable, name.as_str()))?;
        }

        if language == Language::Sh {
            return self.run_script(code);
        }
        self.note_run_contents(code);
        self.capture(|shell| shell.run_foreign(language, code, call.index))?;
        self.print(unknown());
        Ok(())
    }

    /// Runs `text`, the content of the file that `call` starts, by its first line.
    pub(super) fn run_executable(&mut self, file: &Word, text: &str, call: Call) -> Result {
        if text.trim_end().chars().all(crate::mark::is_unknown) {
            return Ok(());
        }
        let shebang =
            text.strip_prefix("#!").and_then(|text| text.lines().next()).unwrap_or_default();
        let named =
            shebang.split_whitespace().find_map(|word| interpreter(super::family(file_name(word))));
        let language = named.map_or(Language::Sh, |(language, _)| language);
        self.subshell(|shell| shell.run_program(language, Some(file), text, call))
    }
}
