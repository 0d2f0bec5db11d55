//! Commands whose job is to print a secret. What they print may have no shape at all.

use std::collections::BTreeSet;

use hookgate_shell::{Analysis, Command, Source, is_listed};

use super::secret::{OTHER, Secret};

/// A program, and the words that make it print a secret. Each has to be among its arguments, in
/// one of the spellings between bars.
const PRINTERS: [(&str, &str); 36] = [
    ("aws", "get-login-password|get-secret-value|get-authorization-token|generate-db-auth-token"),
    ("aws", "get-parameter|get-parameters|get-parameters-by-path --with-decryption"),
    ("aws", "configure get aws_secret_access_key|aws_session_token"),
    ("az", "get-access-token --query"),
    ("az", "keyvault secret show"),
    ("bw", "get password|totp|notes"),
    ("bw", "unlock --raw"),
    ("doppler", "secrets get"),
    ("fly", "auth|tokens token|create"),
    ("gcloud", "print-access-token|print-identity-token|print-refresh-token"),
    ("gcloud", "secrets versions access"),
    ("gh", "auth token"),
    ("git", "credential|credential-store|credential-osxkeychain fill|get"),
    ("glab", "config get token"),
    ("gopass", "show|cat"),
    ("heroku", "auth:token"),
    ("infisical", "secrets get"),
    ("keepassxc-cli", "show --show-protected|-s|--attributes|-a"),
    ("keyring", "get"),
    ("kubectl", "create token"),
    ("kubectl", "get secret|secrets|secret/* jsonpath*|-ojsonpath*|go-template*|--template"),
    ("kwallet-query", "--read-password|-r"),
    ("lpass", "show"),
    ("oc", "whoami --show-token|-t"),
    ("op", "read"),
    ("op", "item get --reveal|--fields|--field|--otp"),
    ("op", "signin --raw"),
    ("pass", "show|otp"),
    ("pass", "*/*"),
    ("rbw", "get"),
    ("secret-tool", "lookup"),
    ("security", "find-generic-password|find-internet-password -w|-g"),
    ("sops", "--decrypt|-d|decrypt --extract"),
    ("systemd-creds", "decrypt|cat"),
    ("vault", "get|read|login|create -field"),
    ("vault", "print token"),
];

/// Programs that pass on what they are fed, or a part or an encoding of it.
const FILTERS: &str = "awk base64 cat cut fold grep head jq od rev rg sed sort tail tee tr xxd yq";

/// Whether a secret that one of the line's commands prints reaches the line's own output.
pub fn prints_secret(analysis: &Analysis) -> bool {
    let mut pending: Vec<_> =
        analysis.printed.iter().filter_map(|&it| analysis.commands.get(it)).collect();
    let mut seen = BTreeSet::new();
    while let Some(command) = pending.pop() {
        if is_printer(command) {
            return true;
        }
        let is_filter = is_listed(FILTERS, hookgate_shell::usual_name(&command.program));
        let input =
            command.stdin.as_ref().filter(|_| is_filter && seen.insert(&raw const *command));
        for source in analysis.sources(input.map_or("", |input| input.as_str())) {
            if let Source::Output(earlier) = source {
                pending.push(earlier);
            }
        }
    }
    false
}

/// Whether the job of `command` is to print a secret.
pub fn is_printer(command: &Command) -> bool {
    let has = |spelling: &str| {
        command.args().iter().flat_map(|word| word.as_str().splitn(2, '=')).any(|word| {
            match spelling.strip_suffix('*') {
                Some("*/") => word.contains('/') && command.args().len() == 1,
                Some(start) => word.starts_with(start),
                None => word == spelling,
            }
        })
    };
    let program = hookgate_shell::usual_name(&command.program);
    let mut rows = PRINTERS.iter().filter(|row| row.0 == program);
    rows.any(|(_, words)| words.split(' ').all(|word| word.split('|').any(has)))
        && !["--help", "-h", "help"].into_iter().any(has)
}

/// The lines of `output`, each as a secret. After a failure, a line with spaces is its message.
pub fn lines(output: &str, has_failed: bool) -> impl Iterator<Item = Secret> {
    let mut end = 0;
    output.split_inclusive('\n').filter_map(move |line| {
        let start = end;
        end += line.len();
        let line = line.trim_end();
        let is_message = has_failed && line.trim_start().contains(' ');
        (!line.is_empty() && !is_message)
            .then(|| Secret { range: start..start + line.len(), kind: OTHER })
    })
}
