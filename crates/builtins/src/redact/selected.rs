//! Calls that pick one value by its name out of text that hookgate cannot read itself, as in
//! `curl … | jq -r .access_token`. The value comes without the name, so the call has to supply it.

use hookgate_shell::{Analysis, Command, Place, Source, Word};

use super::class::Class;
use super::name::{is_variable, names_secret};
use super::secret::Secret;
use super::shapes::judge_field;
use crate::flow::cuts_lines;
use crate::touch::search_options;

/// The name of the secret that one of the commands whose output is `shown` picks out, if one does.
pub fn name<'a>(shown: &[Source<'a>], analysis: &Analysis) -> Option<&'a str> {
    // The files of this machine are read instead, which tells for sure.
    let runs_elsewhere = analysis.commands.iter().any(|it| it.place != Place::Here);
    let cuts_remote_lines = runs_elsewhere && analysis.commands.iter().any(cuts_lines);
    shown.iter().find_map(|&source| match source {
        Source::Output(command) if cuts_remote_lines && search_options(command).is_some() => {
            let words = command.args().iter().map(|it| it.as_str().trim_matches(['^', '=']));
            words.filter(|&word| is_variable(word) || Class::UPPER.covers(word)).find(is_secret)
        }
        Source::Output(command) => field_of(command).filter(is_secret),
        Source::File(_) => None,
    })
}

fn is_secret(name: &&str) -> bool {
    Class::NAME.covers(name) && names_secret(name)
}

/// The one field or setting that `command` prints.
fn field_of(command: &Command) -> Option<&str> {
    let mut args = command.args().iter().map(Word::as_str);
    let path = match &*command.program {
        "jq" | "yq" => args.find(|word| word.starts_with('.'))?,
        "aws" | "az" => args.skip_while(|&word| word != "--query").nth(1)?,
        "redis-cli" | "valkey-cli" => {
            args.skip_while(|word| !word.eq_ignore_ascii_case("config")).nth(2)?
        }
        _ if search_options(command).is_some() => return None,
        _ => return printed_by_script(args.next_back()?),
    };
    path.rsplit('.').next().filter(|_| !path.contains(','))
}

/// The variable that a one-line `script` ends in printing: `print(settings.SECRET_KEY)`.
fn printed_by_script(script: &str) -> Option<&str> {
    let name = Class::WORD.suffix(script.trim_end_matches([')', ']', '"', '\'', ';']), 64);
    let prints = || ["print(", "puts ", "process.env"].iter().any(|it| script.contains(it));
    (is_variable(name) && prints()).then_some(name)
}

/// The lines of `output` that are one word, which would be a secret under this `name`.
pub fn secrets(name: &str, output: &str) -> impl Iterator<Item = Secret> {
    output.lines().filter_map(move |line| {
        let value = line.trim().trim_matches(['"', '\'']);
        let kind = judge_field(name, value).filter(|_| value != name && !value.contains(' '))?;
        let start = value.as_ptr().addr() - output.as_ptr().addr();
        Some(Secret { range: start..start + value.len(), kind })
    })
}
