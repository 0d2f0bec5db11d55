//! Passwords in command lines, after options whose names do not say so: `curl -u me:…`,
//! `mysql -p…`, `redis-cli -a …`.

use hookgate_core::text::tail;

use super::scan::{Scan, head, skip};
use crate::redact::class::Class;
use crate::redact::name::Hint;

/// How those options start. `-s`, `-f` and `-k` may have a `u` bundled after them.
pub const ANCHORS: [[u8; 3]; 23] = [
    *b" -u", *b"\n-u", *b" -U", *b"--u", *b"--p", *b" -s", *b" -f", *b" -k", *b" -p", *b" -P",
    *b" -a", *b" -w", *b"\"-u", *b"'-u", *b"\"-p", *b"'-p", *b"\"-a", *b" /r", *b" -N", *b" -c",
    *b" -A", *b" -X", *b" /p",
];

/// The short options by which `program` takes a password. Some are subcommands: `login` of
/// `docker`, `az` and many others, and those for keychains of `security`.
pub fn password_options(program: &str) -> &'static [&'static str] {
    match program {
        "mysql" | "mysqldump" | "mysqladmin" | "mysqlimport" | "mariadb" | "mariadb-dump"
        | "sshpass" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "cqlsh" | "7z"
        | "cypher-shell" | "psexec" | "mongoexport" | "mongoimport" | "rar" | "unrar" | "login" => {
            &["-p"]
        }
        "sqlcmd" | "bcp" | "zip" | "unzip" | "mosquitto_pub" | "mosquitto_sub" | "ipmitool" => {
            &["-P"]
        }
        "redis-cli" | "valkey-cli" => &["-a"],
        "ldapsearch"
        | "ldapadd"
        | "ldapmodify"
        | "ldapdelete"
        | "ldapwhoami"
        | "add-generic-password" => &["-w"],
        "ssh-keygen" => &["-N", "-P"],
        "twine" | "influx" | "useradd" | "usermod" | "unlock-keychain" | "create-keychain" => {
            &["-p"]
        }
        "snmpwalk" | "snmpget" | "snmpset" | "snmpbulkwalk" => &["-c", "-A", "-X"],
        "plink" | "pscp" | "putty" => &["-pw"],
        "signtool" => &["/p"],
        "schtasks" => &["/rp"],
        _ => &[],
    }
}

/// Finds the password of the option that starts at `at` or just after it.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    let at = at + usize::from(!scan.text[at..].starts_with('-'));
    let (before, rest) = scan.text.split_at(at);
    let option = const { Class::NAME.and("/") }.prefix(head(rest, 12));
    let is_bundle = option.starts_with('-') && option.ends_with('u') && option.len() <= 6;
    let user_option = match option {
        "--user" | "--proxy-user" | "-U" => Some(option),
        _ if option.starts_with("-u") => Some("-u"),
        _ => is_bundle.then_some(option),
    };
    if let Some(option) = user_option {
        let login = argument(&rest[option.len()..]);
        let is_login =
            |&(user, rest): &(&str, &str)| !rest.starts_with("//") && !user.ends_with("[REDACTED");
        if let Some((user, password)) = login.split_once(':').filter(is_login) {
            // `docker run -u me:staff` has the same form, so only a client's may be a word.
            let is_client =
                programs(before).any(|it| matches!(it, "curl" | "wget" | "http" | "etcdctl"));
            let hint = if is_client { Hint::Password } else { Hint::Secret };
            scan.judge(hint, unquoted(password));
            scan.judge(if is_client { Hint::Token } else { Hint::Maybe }, unquoted(user));
        }
    } else if let Some((program, option)) = password_option(before, rest) {
        // MySQL asks for the password if a space follows, and `ssh -p` after `sshpass` is a port.
        let rest = &rest[option.len()..];
        let asks = (program.starts_with("mysql") || program.starts_with("maria"))
            && skip(rest, b"\"'").starts_with([' ', ',']);
        if !asks {
            scan.judge(Hint::Password, unquoted(argument(rest)));
        }
    }
    at
}

/// The program that `before` runs, and its option for a password, if `rest` starts with one.
fn password_option(before: &str, rest: &str) -> Option<(String, &'static str)> {
    // Reading back to the program takes long, so look at the option first.
    let starts = ["-p", "-P", "-a", "-A", "-w", "-N", "-c", "-X", "/p", "/rp"];
    starts.iter().find(|start| rest.starts_with(**start))?;
    let mut words = programs(before).map(str::to_ascii_lowercase);
    let program = words.find(|it| !password_options(it).is_empty())?;
    let option = password_options(&program).iter().find(|it| rest.starts_with(**it))?;
    Some((program, option))
}

/// The words of the command that `before` ends in, from the last, without folders and `.exe`.
fn programs(before: &str) -> impl Iterator<Item = &str> {
    let before = tail(before, 256);
    let is_continued = |at: usize| before[..at].trim_end_matches('\r').ends_with('\\');
    let mut ends = before.rmatch_indices(['\n', ';', '|', '&']);
    let start = ends.find(|&(at, end)| end != "\n" || !is_continued(at)).map_or(0, |it| it.0);
    let words = before[start..].rsplit(|c: char| !c.is_ascii() || !Class::NAME.has(c as u8));
    words.filter(|word| word.len() > 1).take_while(|&word| !matches!(word, "ssh" | "scp"))
}

/// The argument that `text`, which follows an option, starts with. It keeps its quotes.
fn argument(text: &str) -> &str {
    // In a list of words, the option's own string has to end first.
    let text = match skip(text, b"\\\"'").strip_prefix(',') {
        Some(next) => skip(next, b" \t\r\n"),
        None => skip(text.strip_prefix('=').unwrap_or(text), b" "),
    };
    let text = head(text, 512);
    let mut end = 0;
    while let Some(&c) = text.as_bytes().get(end) {
        end += match c {
            b'"' | b'\'' => {
                // A quote that does not close soon is the end of a string around the command.
                let quoted = text[end + 1..].split('\n').next().unwrap_or_default();
                let may_open = end == 0 || !quoted.starts_with([',', ')', ']', '}', ' ']);
                match quoted.find(char::from(c)).filter(|_| may_open) {
                    Some(length) => length + 2,
                    None => break,
                }
            }
            b',' | b']' if text[..end].ends_with(['"', '\'']) => break,
            ..=b' ' | b'`' | b';' => break,
            _ => 1,
        };
    }
    &text[..end]
}

fn unquoted(word: &str) -> &str {
    word.trim_matches(['"', '\'', '\\'])
}
