//! The passwords that a call itself hands to a program or writes to a credential file. They are in
//! no file yet and may be any word, so only their place tells the audit log to leave them out.

use std::path::Path;

use hookgate_core::{Tool, ToolCall, json};
use hookgate_shell::{Access, Analysis, Command, Word, is_listed};
use serde_json::{Map, Value};

use super::pairs::pair;
use crate::redact::judge::is_keyword;
use crate::redact::name::{Hint, ends_in_secret, names_secret};
use crate::redact::random::has_digit;
use crate::redact::shapes::password_options;
use crate::redact::stand_in::{is_something_else, is_template};

/// Programs that read a password from their standard input.
const READERS: &str = "chpasswd passwd smbpasswd htpasswd su kinit cryptsetup secret-tool pass \
    gopass keyring ssh-add";
/// Options that make any program do so.
const READING_OPTIONS: &str =
    "--password-stdin --passwordstdin --with-token --with-api-key --passphrase-fd --token-stdin";
/// A command with one of these words and one of those verbs stores a secret: `gh secret set`.
const STORES: &str = "secret secrets user-secrets secretsmanager ssm kv env config:set";
const VERBS: &str = "set put add create put-parameter create-secret put-secret-value config:set";
/// The options by which such a command takes the secret.
const VALUE_OPTIONS: &str = "--body -b --value --secret-string";
/// After one of these words, a setting's name is followed by its value: `npm config set NAME VALUE`.
const SETTERS: &str = "set config env:set setenv setx mysqladmin mariadb-admin";
/// Programs whose script may hold a file's old and new values.
const EDITORS: &str = "sed perl awk yq sd";
/// A program, and the words that its password follows.
const LEAD_INS: [(&str, &str); 7] = [
    ("ansible-vault", "encrypt_string"),
    ("cargo", "login"),
    ("nmcli", "password wifi-sec.psk"),
    ("openssl", "-k -K"),
    ("redis-cli", "AUTH auth"),
    ("ssh-keygen", "-N -P"),
    ("valkey-cli", "AUTH auth"),
];
/// A program, and its options that take `user:password`.
const LOGIN_OPTIONS: [(&str, &str); 4] =
    [("curl", "-u --user"), ("http", "-a --auth"), ("https", "-a --auth"), ("xh", "-a --auth")];
/// A call with more values than this has them in bulk, beyond what the log keeps of it.
const MOST_VALUES: usize = 512;

/// The values, each after the name that it has to follow to be replaced. Most need none.
#[derive(Default)]
struct Given(Vec<(String, String)>);

/// The passwords in `call`, with the name that each has to follow. `holds_secrets` tells the files
/// whose every value is one.
pub fn given_values(
    call: &ToolCall,
    analysis: &Analysis,
    holds_secrets: impl Fn(&Path) -> bool,
) -> Vec<(String, String)> {
    let mut given = Given::default();
    analysis.commands.iter().for_each(|command| given.add_command(command));
    if call.is_mcp() {
        given.add_form_field(&call.input);
    }
    let writes = analysis.accesses.iter().filter(|access| access.kind.changes());
    for write in writes.filter(|it| it.path.exact().is_some_and(&holds_secrets)).take(8) {
        given.add_write(call, analysis, write);
    }
    // Quotes and escapes may spell a value otherwise than the program gets it.
    let words = analysis.commands.iter().flat_map(Command::args).take(MOST_VALUES);
    for word in words.filter(|word| word.spelling() != word.as_str()) {
        let is_hidden =
            |value: &str| word.as_str().contains(value) && !word.spelling().contains(value);
        if given.0.iter().any(|(_, value)| is_hidden(value)) {
            given.add(word.spelling());
        }
    }
    given.0
}

impl Given {
    fn add(&mut self, value: &str) {
        self.add_after("", value);
    }

    fn add_after(&mut self, name: &str, value: &str) {
        let bare = value.trim_matches(['"', '\'']);
        let is_reference = is_template(bare) || bare.starts_with('`');
        if !bare.is_empty() && !is_reference && self.0.len() < MOST_VALUES {
            self.0.push((name.into(), value.into()));
        }
    }

    fn add_command(&mut self, command: &Command) {
        let words: Vec<_> = command.words.iter().take(MOST_VALUES).map(Word::to_string).collect();
        let leading = || words.iter().skip(1).take(4);
        let stores =
            leading().any(|it| is_listed(STORES, it)) && leading().any(|it| is_listed(VERBS, it));
        let takes_login = leading().any(|word| word == "login");
        let mut short_options =
            password_options(if takes_login { "login" } else { &command.program });
        let is_mysql = command.program.starts_with("mysql") || command.program.starts_with("maria");
        for (index, word) in words.iter().enumerate().skip(1) {
            let next = words.get(index + 1).map_or("", String::as_str);
            let (name, attached) =
                word.split_once('=').map_or((&**word, None), |(n, v)| (n, Some(v)));
            if let Some(rest) = short_options.iter().find_map(|option| word.strip_prefix(option)) {
                self.add(if rest.is_empty() && !is_mysql { next } else { rest });
                // A later `-p` belongs to the program that `sshpass` starts.
                short_options = &[];
            } else if LEAD_INS.iter().any(|it| it.0 == command.program && is_listed(it.1, word)) {
                self.add(if next.starts_with('-') { "" } else { next });
            } else if word.ends_with("-password") && !word.starts_with('-') {
                // It is a subcommand, such as Grafana's `reset-admin-password`.
                self.add(if next.starts_with('-') { "" } else { next });
            } else if stores && is_listed(VALUE_OPTIONS, name) {
                self.add(attached.unwrap_or(next));
            } else if let Some(value) = attached.filter(|_| stores) {
                let is_pair = !name.starts_with('-') || name == "--from-literal";
                self.add(if is_pair { value.split_once('=').map_or(value, |it| it.1) } else { "" });
            } else if LOGIN_OPTIONS
                .iter()
                .any(|it| it.0 == command.program && is_listed(it.1, name))
            {
                self.add(attached.unwrap_or(next).split_once(':').map_or("", |it| it.1));
            } else if let Some(password) = word.strip_prefix("pass:") {
                self.add(password);
            } else if attached.is_some() || (word.starts_with('-') && !next.starts_with('-')) {
                self.add_named(name, attached.unwrap_or(next));
            }
        }
        self.add_settings(&command.program, &words);
        for (name, value) in command.env.iter() {
            self.add_named(name, &value.to_string());
        }
        let has_flag =
            |flag| words.iter().any(|it| it.starts_with('-') && it.len() < 5 && it.contains(flag));
        let is_for_pulumi = command.program == "pulumi" && words.iter().any(|it| it == "--secret");
        let is_for_dotenv =
            command.program.starts_with("dotenv") && leading().any(|word| word == "set");
        if is_for_pulumi || is_for_dotenv || (command.program == "htpasswd" && has_flag('b')) {
            words.iter().rfind(|it| !it.starts_with('-')).into_iter().for_each(|it| self.add(it));
        }
        let reads = stores
            || is_listed(READERS, &command.program)
            || (command.program == "sudo"
                && (has_flag('S') || words.iter().any(|it| it == "--stdin")))
            || words.iter().any(|word| is_listed(READING_OPTIONS, word));
        if let Some(input) = command.stdin.as_ref().filter(|_| reads) {
            input.to_string().split(['\n', '…']).for_each(|line| self.add(line));
        }
    }

    /// Adds the values that the `words` of a command give to settings with a secret's name.
    fn add_settings(&mut self, program: &str, words: &[String]) {
        let is_setter = |word: &str| is_listed(SETTERS, word);
        let start = words.iter().position(|word| is_setter(program) || is_setter(word));
        let settings = start.map_or(&[][..], |start| &words[start + 1..]);
        for (index, word) in settings.iter().enumerate().filter(|it| !it.1.starts_with('-')) {
            let next = settings.get(index + 1).filter(|next| !next.starts_with('-'));
            let setting = word.split_once('=').or(next.map(|next| (&**word, &**next)));
            if let Some((_, value)) = setting.filter(|(name, _)| names_secret(name)) {
                self.add_credential(value);
            }
        }
    }

    /// Adds `value` if `name` plainly says that it is a secret.
    fn add_named(&mut self, name: &str, value: &str) {
        // A `--key` or a `--token` may be a field's name too, but hardly with a digit in it.
        let least = if value.len() >= 8 && has_digit(value) { Hint::Token } else { Hint::Secret };
        if (Hint::of(name) >= Some(least) || name == "SSHPASS") && ends_in_secret(name) {
            self.add_credential(value);
        }
    }

    /// Adds `value`, unless it is a switch or says where the credential is.
    fn add_credential(&mut self, value: &str) {
        if !is_keyword(value) && !is_something_else(value) {
            self.add(value);
        }
    }

    /// Adds what a browser's tool types into `field`, or into the fields under it, if another of its
    /// texts calls it a password's: `{"element": "Password field", "text": "…"}`.
    fn add_form_field(&mut self, field: &Map<String, Value>) {
        let is_typed = |key: &str| matches!(key, "text" | "value");
        let texts = || field.iter().filter_map(|(key, value)| Some((key, value.as_str()?)));
        let mut labels = texts().filter(|(key, label)| !is_typed(key) && label.len() < 80);
        if labels.any(|(_, label)| label.to_ascii_lowercase().contains("password")) {
            texts().filter(|(key, _)| is_typed(key)).for_each(|(_, text)| self.add(text));
        }
        let listed = field.values().filter_map(Value::as_array).flatten();
        listed.filter_map(Value::as_object).for_each(|field| self.add_form_field(field));
    }

    /// Adds what `write` puts into a credential file.
    fn add_write(&mut self, call: &ToolCall, analysis: &Analysis, write: &Access) {
        if call.command().is_none() {
            json::map_strings(&Value::Object(call.input.clone()), &mut |_, text| {
                if text != write.spelling {
                    // A patch has lines of other files too.
                    self.add_lines(text, call.tool() != Some(Tool::Patch));
                }
                None
            });
        } else if let Some(text) = &write.text {
            self.add_lines(text, true);
        } else if let Some(editor) = write.command.and_then(|index| analysis.commands.get(index))
            && is_listed(EDITORS, &editor.program)
        {
            let is_script =
                |it: &&Word| !it.as_str().starts_with('-') && it.spelling() != write.spelling;
            editor.args().iter().filter(is_script).for_each(|script| self.add(&script.to_string()));
        } else {
            // Not all of the text is known, so it may come from any word or input of the line.
            for command in &analysis.commands {
                let words = command.args().iter().map(Word::to_string);
                let texts = words.chain(command.stdin.as_ref().map(ToString::to_string));
                texts.for_each(|text| self.add_lines(&text, false));
            }
        }
    }

    /// Adds the value on each line of `text`, and if `all`, each line that has none.
    fn add_lines(&mut self, text: &str, all: bool) {
        let lines = text.lines().map(str::trim).filter(|line| !line.starts_with("*** "));
        for line in lines.take(MOST_VALUES) {
            match pair(line) {
                Some((name, value)) if Hint::of(name).is_some() && !is_keyword(value) => {
                    self.add(value)
                }
                Some((name, value)) => self.add_after(name, value),
                None if all && !line.starts_with(['#', '[', '{', '}']) && !line.ends_with('=') => {
                    self.add(line)
                }
                None => {}
            }
        }
    }
}
