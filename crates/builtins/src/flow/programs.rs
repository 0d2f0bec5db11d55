//! What common programs print of the text that they are given.

use hookgate_shell::{Command, Options, is_listed, usual_name};

use crate::touch::search_options;

/// Whether `command` prints all of its environment.
pub fn prints_environment(command: &Command) -> bool {
    let parse = |spec| Options::parse(spec, command.args());
    match &*command.program {
        "env" => {
            let options = parse("[other]|unset|u|chdir|C= [empty]|ignore-environment|i");
            !options.has("empty") && options.operands.iter().all(|it| it.as_str().contains('='))
        }
        "printenv" | "set" | "export" | "declare" | "typeset" => parse("").operands.is_empty(),
        _ => false,
    }
}

/// This process's environment as `env` prints it, one `NAME=value` for each variable.
pub fn environment_lines() -> impl Iterator<Item = String> {
    std::env::vars_os().map(|(name, value)| format!("{}={}", name.display(), value.display()))
}

/// Whether `command` prints the files and the input that it is given, or a part or an encoding of them.
pub fn is_filter(command: &Command) -> bool {
    const FILTERS: &str = "awk base64 bat cat column cut diff fold grep head hexdump jq less more nl \
        od paste rev rg sed sort strings tac tail tee tr uniq xxd yq";
    is_listed(FILTERS, usual_name(&command.program))
}

/// Whether `command` may print parts of lines, as `cut` and `grep -o` do.
pub fn cuts_lines(command: &Command) -> bool {
    let has = |spec| Options::parse(spec, command.args()).has("part");
    match usual_name(&command.program) {
        "head" | "tail" => has("[part]|bytes|c="),
        _ if search_options(command).is_some() => has("[part]|only-matching|o"),
        "sed" => !prints_range_of_lines(command),
        program => is_listed("cut awk gawk fold jq yq", program),
    }
}

/// Whether `sed` is run as in `sed -n 1,200p`, which is how agents read a part of a file.
fn prints_range_of_lines(sed: &Command) -> bool {
    let options = Options::parse("[script]|expression|e|file|f=", sed.args());
    let is_range = |script: &str| {
        script.ends_with('p') && script.bytes().all(|c| c.is_ascii_digit() || b",;$p".contains(&c))
    };
    !options.has("script") && options.operands.first().is_some_and(|it| is_range(it.as_str()))
}

/// Whether `command` prints only a fact about what it reads, such as its length. With `--check` or
/// `--files0-from`, a file's lines would show in its errors.
pub fn is_summary(command: &Command) -> bool {
    let lists_files = || match command.program.as_str() {
        "wc" => Options::parse("files0-from=", command.args()).has("files0-from"),
        _ => Options::parse("check|c", command.args()).has("check"),
    };
    is_listed("wc md5sum sha1sum sha256sum sha512sum shasum cksum", &command.program)
        && !lists_files()
}
