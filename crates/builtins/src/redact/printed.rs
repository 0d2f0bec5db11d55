//! Commands whose job is to print a secret. What they print may have no shape at all.

use hookgate_shell::{Analysis, Command, Place, Source, Word, is_listed};

use super::name::names_secret;
use super::secret::{OTHER, Secret};
use super::stand_in::is_one_of;

/// Programs, and the words that make them print a secret. Each has to be among its arguments, in
/// one of the spellings between bars. A `*` is any text, and `NAME` is any secret's name.
const PRINTERS: &[(&str, &str)] = &[
    ("akeyless", "get-secret-value"),
    ("argocd", "generate-token|initial-password|create-token"),
    ("aws", "get-login-password|get-secret-value|get-authorization-token|generate-db-auth-token"),
    ("aws", "get-parameter|get-parameters|get-parameters-by-path --with-decryption"),
    ("aws", "configure get aws_secret_access_key|aws_session_token"),
    ("az", "get-access-token --query"),
    ("az", "keys|credential list|show|renew|reset --query"),
    ("az", "keys list|renew table|tsv"),
    ("az", "keyvault secret show"),
    ("azd", "env get-value NAME"),
    ("berglas", "access"),
    ("bw", "get password|totp|notes"),
    ("bw", "unlock --raw"),
    ("bws ksm", "secret get"),
    ("chamber", "read"),
    ("conjur", "variable get"),
    ("credstash", "get"),
    ("dcli", "password|p|otp|secret console"),
    ("docker-credential-desktop docker-credential-osxkeychain docker-credential-pass", "get"),
    ("dokku", "config:get NAME"),
    ("doppler", "secrets get"),
    ("dotenvx", "get NAME"),
    ("fly", "auth|tokens token|create"),
    ("gcloud", "print-access-token|print-identity-token|print-refresh-token"),
    ("gcloud", "secrets versions access"),
    ("gh databricks doctl hf pscale turso", "auth token"),
    ("git", "config get|--get NAME"),
    ("git", "credential|credential-store|credential-osxkeychain fill|get"),
    ("glab", "config get token"),
    ("gpg gpg2 age rage", "--decrypt|-d|-qd|-dq *password*|*secret*|*token*"),
    ("gopass", "show|cat"),
    ("heroku", "auth:token"),
    ("heroku", "config:get NAME"),
    ("infisical", "secrets get"),
    ("keepassxc-cli", "show --show-protected|-s|--attributes|-a"),
    ("keyring", "get"),
    ("kubectl", "create token"),
    ("kubectl", "view-secret"),
    (
        "kubectl",
        "get secret|secrets|secret/*|secrets/* *jsonpath*|*template*|*custom-columns* \
         *.data*|*'data'*|*\"data\"*|*..*|*last-applied*|*-file*",
    ),
    ("kwallet-query", "--read-password|-r"),
    ("launchctl", "getenv NAME"),
    ("lpass", "show"),
    ("netlify", "env:get NAME"),
    ("nmcli", "--show-secrets|-s --get-values|-g"),
    ("npm pnpm", "get NAME"),
    ("oc", "whoami --show-token|-t"),
    ("oci", "secret-bundle get|get-secret-bundle-by-name"),
    ("op", "read"),
    ("op", "item get --reveal|--fields|--field|--otp"),
    ("op", "signin --raw"),
    ("pass", "show|otp"),
    ("pass", "*/*"),
    ("printenv", "NAME"),
    ("pulumi", "config|stack get|output NAME"),
    ("python python3", "-m keyring get"),
    ("rails", "credentials:fetch"),
    ("rails", "runner *application.credentials*|*secret_key_base*"),
    ("rbw", "get"),
    ("secret-tool", "lookup"),
    ("security", "find-generic-password|find-internet-password -w|-g"),
    ("sops", "--decrypt|-d|decrypt --extract"),
    ("systemd-creds", "decrypt|cat"),
    ("terraform terragrunt tofu", "output NAME"),
    ("turso", "tokens create"),
    ("vault bao", "get|read|login|create -field"),
    ("vault bao", "print token"),
    ("wg", "show private-key|preshared-keys"),
    ("yarn", "config get NAME"),
];

/// Whether one of the files and commands whose text is `shown` in a line's output gives a secret.
pub fn prints_secret(shown: &[Source<'_>], analysis: &Analysis) -> bool {
    shown.iter().any(|source| match source {
        Source::File(read) => is_secret_file(&read.spelling),
        Source::Output(command) => is_printer(command) || echoes_secret(command, analysis),
    })
}

/// Whether `command` prints a variable with a secret's name on another machine, as in
/// `ssh host 'echo $API_TOKEN'`. The variables of this machine are known values.
fn echoes_secret(command: &Command, analysis: &Analysis) -> bool {
    let is_secret =
        |word: &Word| analysis.variables_in(word.as_str()).any(|(_, it)| names_secret(it));
    command.place != Place::Here
        && is_listed("echo printf", &command.program)
        && command.args().iter().any(is_secret)
}

/// Whether `path` is a file that holds one secret and is named after it: `/run/secrets/db_password`.
fn is_secret_file(path: &str) -> bool {
    let Some((folders, file)) = path.rsplit_once('/') else { return false };
    let name = file.trim_end_matches(".txt");
    folders.split('/').any(|folder| matches!(folder, "secrets" | ".secrets"))
        && !name.contains('.')
        && (names_secret(name) || folders.ends_with("/run/secrets"))
}

/// Whether the job of `command` is to print a secret.
pub fn is_printer(command: &Command) -> bool {
    let has = |spelling: &str| {
        command.args().iter().flat_map(|word| word.as_str().splitn(2, '=')).any(|word| {
            match spelling.strip_suffix('*') {
                Some("*/") => word.contains('/') && command.args().len() == 1,
                Some(part) if part.starts_with('*') => word.contains(&part[1..]),
                Some(start) => word.starts_with(start),
                None if spelling == "NAME" => !word.starts_with('-') && names_secret(word),
                None => word == spelling,
            }
        })
    };
    let program = hookgate_shell::usual_name(&command.program);
    let mut rows = PRINTERS.iter().filter(|row| is_listed(row.0, program));
    rows.any(|(_, words)| words.split(' ').all(|word| word.split('|').any(has)))
        && !["--help", "-h", "help"].into_iter().any(has)
}

/// The lines of `output`, each as a secret. After a failure, a line with spaces is its message. What
/// the `command` itself spells out is no secret, as the `unset` in `printenv TOKEN || echo unset`.
pub fn lines(output: &str, command: &str, has_failed: bool) -> impl Iterator<Item = Secret> {
    let mut end = 0;
    output.split_inclusive('\n').filter_map(move |line| {
        let start = end;
        end += line.len();
        let line = line.trim_end();
        let is_message = line.trim_start().contains(' ') && (has_failed || is_error(line));
        (!line.is_empty() && !is_message && !command.contains(line))
            .then(|| Secret { range: start..start + line.len(), kind: OTHER })
    })
}

/// Whether `line` reads as an error. A pipe or `|| true` hides that its command has failed.
fn is_error(line: &str) -> bool {
    let first_word = line.split([' ', ':']).next().unwrap_or_default().trim_matches(['[', ']']);
    is_one_of("error fatal warning", first_word)
        || line.ends_with("not found")
        || (first_word == "no" && line.contains(" found"))
}
