//! The programs that talk to other hosts: where each sends to, and which files it sends.

use std::path::Path;

use hookgate_shell::{AccessKind, Analysis, Command, Invocation, Options, Place, Word, is_listed};

use super::host::{is_loopback, is_public, is_remote_socket};
use super::transfer::Transfer;
use crate::private::Excludes;

/// How a client's operands say where it sends to.
#[derive(Clone, Copy, PartialEq)]
enum Operands {
    /// Web addresses.
    Addresses,
    /// A method, an address, and then fields that may name a file after `@`.
    Request,
    /// A host, and then anything.
    Host,
    /// A host, with commands such as `put FILE` in the input or in the option `script`.
    Batch,
    /// `socat`'s two ends.
    Ends,
    /// Files, and then `host:path` or `scheme://bucket`.
    Copy,
    /// Files that go to another host.
    Files,
    /// Nothing: it always talks to another host.
    Other,
    /// Nothing, and what it sends is there for others to read.
    Post,
    /// Files that are put up for others to read.
    Upload,
}

/// In the options below, `file` is sent as it is, `data` may name a file after `@` or `<`, `login`
/// only signs in, `url` is an address, and `other` has a value that does not matter.
const CURL: &str = "[file]|upload-file|T= [login]|user|u|oauth2-bearer|proxy-user|U|cookie|b= url= \
    [data]|data|d|data-binary|data-ascii|data-urlencode|json|form|F|url-query= \
    [other]|header|H|request|X|output|o|user-agent|A|write-out|w|referer|e|max-time|m|proxy|x= \
    [other]|data-raw|form-string|cookie-jar|c|dump-header|D|config|K|cert|E|key|cacert|retry= \
    [other]|connect-timeout|resolve|unix-socket|netrc-file|range|r|continue-at|C|output-dir= \
    [other]|retry-delay|retry-max-time|proto|limit-rate|max-redirs|noproxy|aws-sigv4= \
    head|I netrc|n";
const WGET: &str = "[file]|post-file|body-file= [login]|user|password|http-user|http-password= \
    [other]|output-document|O|output-file|o|directory-prefix|P|header|post-data|body-data|method= \
    [other]|user-agent|U|tries|t|timeout|T=";
const HTTPIE: &str =
    "[login]|auth|a= [other]|auth-type|A|output|o|session|print|p|cert|cert-key|verify|timeout=";
const SSH: &str = "[other]|i|F|o|p|l|J|L|R|D|b|c|E|e|m|S|W|w=";
const SCP: &str = "[other]|i|F|o|P|J|l|c|S=";
const SYNC: &str = "dry-run|dryrun|n exclude|x= [filtered]|exclude-from|filter|f|files-from|filter-from= \
    [other]|rsh|e|include|password-file|log-file|chmod|chown|port|timeout|bwlimit|rsync-path= \
    [other]|profile|region|acl|endpoint-url|sse|storage-class|content-type|cache-control|config=";
const FORGE: &str = "[file]|body-file|notes-file|input= [data]|F|field= \
    [other]|body|b|title|t|desc|description|d|filename|raw-field|f|repo|R|message|m|notes|n= \
    [other]|header|H|method|X|jq|q|label|l|assignee|base|B|head=";

/// The kind of client that `path`, a program and its subcommands, is, and its options.
fn client(path: &[&str]) -> Option<(Operands, &'static str)> {
    use Operands::{Addresses, Batch, Copy, Ends, Files, Host, Other, Post, Request, Upload};
    Some(match path {
        ["curl" | "curlie", ..] => (Addresses, CURL),
        ["wget" | "wget2", ..] => (Addresses, WGET),
        ["websocat", ..] => (Addresses, "[other]|header|H|origin|protocol="),
        ["ftp", ..] => (Batch, "[other]|P="),
        ["lftp", ..] => (Batch, "[script]|e|c= [login]|u= [other]|p="),
        ["smbclient", ..] => (Batch, "[script]|command|c= [login]|user|U= [other]|W|A|D|p|m="),
        ["grpcurl", ..] => (Host, "[other]|d|H|proto|import-path|cacert|cert|key|max-time="),
        ["fetch", ..] => (Addresses, "[other]|output|o|timeout|T="),
        ["invoke-webrequest" | "invoke-restmethod" | "iwr" | "irm", ..] => (
            Addresses,
            "[file]|-InFile|-infile= [url]|-Uri|-uri= [other]|-Method|-Body|-Headers|-OutFile|-ContentType=",
        ),
        ["http" | "https" | "xh" | "xhs", ..] => (Request, HTTPIE),
        ["ssh", ..] => (Host, SSH),
        ["nc" | "ncat" | "netcat" | "telnet", ..] => (Host, "[other]|w|p|q|s|x|X|i="),
        ["openssl", "s_client", ..] => {
            (Addresses, "[url]|-connect= [other]|-servername|-cert|-key|-CAfile=")
        }
        ["socat", ..] => (Ends, ""),
        ["sftp", ..] => (Batch, SCP),
        ["scp", ..] => (Copy, SCP),
        ["gcloud", "compute", "scp", ..]
        | ["kubectl", "cp", ..]
        | ["tailscale", "file", "cp", ..] => {
            (Copy, "[other]|zone|project|container|c|namespace|n=")
        }
        ["rsync", ..]
        | ["rclone", "copy" | "copyto" | "sync" | "move" | "moveto" | "rcat", ..]
        | ["gsutil", "cp" | "mv" | "rsync", ..]
        | ["aws", "s3", "cp" | "mv" | "sync", ..]
        | ["gcloud", "storage", "cp" | "mv" | "rsync", ..]
        | ["s3cmd", "put" | "sync", ..]
        | ["s5cmd" | "ossutil", "cp" | "mv" | "sync", ..]
        | ["azcopy", "copy" | "sync", ..] => (Copy, SYNC),
        ["aws", "s3api", "put-object", ..] => (Other, "[file]|body="),
        ["wrangler", "r2", "object", "put", ..] | ["oci", "os", "object", "put", ..] => {
            (Other, "[file]|file|f=")
        }
        ["wormhole" | "magic-wormhole" | "croc", "send", ..] | ["b2", "file", "upload", ..] => {
            (Files, "[other]|code|text=")
        }
        ["swaks", ..] => (Other, "[data]|attach|body|data="),
        ["az", "storage", _, "upload" | "upload-batch", ..] => (Other, "[file]|file|f|source|s="),
        ["mail" | "mailx" | "mutt" | "sendmail" | "msmtp", ..] => (Other, "[file]|attach|a|A="),
        ["dig" | "nslookup" | "host" | "ping" | "whois", ..] => (Other, ""),
        ["gh", "gist", "create" | "new", ..]
        | ["glab", "snippet", "create", ..]
        | ["gh" | "glab", "release", "upload" | "create", ..]
        | ["ffsend" | "hf" | "huggingface-cli", "upload", ..]
        | ["ipfs", "add", ..]
        | ["gist" | "pastebinit" | "wgetpaste", ..] => (Upload, FORGE),
        ["gh", "gist", "edit", ..] => (Upload, "[file]|add|a= [other]|desc|d|filename|f="),
        ["gh" | "glab", "issue" | "pr" | "mr" | "release" | "discussion", verb, ..]
            if is_listed("create new comment note edit update review close reopen merge", verb) =>
        {
            (Post, FORGE)
        }
        ["gh" | "glab", "api", ..] => (Other, FORGE),
        _ => return None,
    })
}

/// What each client in the line sends to another host, and each redirection to `/dev/tcp`.
pub fn transfers(analysis: &Analysis) -> impl Iterator<Item = Transfer> {
    let writes = analysis.accesses.iter().filter(|it| it.kind == AccessKind::Write);
    let sockets = writes.filter(|it| is_remote_socket(&it.path)).map(|socket| Transfer {
        sender: format!("> {}", socket.path),
        files: vec![socket.path.clone()],
        ..Transfer::default()
    });
    analysis.commands.iter().filter_map(|command| transfer(command, analysis)).chain(sockets)
}

/// The addresses that `command` fetches from, if it is a web client or opens a plain connection.
pub fn addresses(command: &Command) -> Vec<String> {
    let Some((kind @ (Operands::Addresses | Operands::Request | Operands::Host), spec)) =
        client(&[&command.program]).filter(|_| command.program != "ssh")
    else {
        return Vec::new();
    };
    let options = Options::parse(spec, command.args());
    split(kind, &options, &options.operands).0.into_iter().map(String::from).collect()
}

fn transfer(command: &Command, analysis: &Analysis) -> Option<Transfer> {
    let Invocation { mut path, args, .. } = command.invocation();
    // The analysis knows the subcommands of some programs only.
    let known = path.len();
    path.extend(args.iter().map(Word::as_str).filter(|word| !word.starts_with('-')).take(3));
    let depth = (1..=path.len()).find(|&depth| client(&path[..depth]).is_some())?;
    let (kind, spec) = client(&path[..depth])?;
    let options = Options::parse(spec, args);
    let operands = options.operands.get(depth.saturating_sub(known)..).unwrap_or_default();
    let (mut addresses, mut files) = split(kind, &options, operands);
    let input = command.stdin.iter().filter(|_| kind == Operands::Batch).map(|it| it.as_str());
    let batch = input.chain(options.values("script").map(Word::as_str));
    for line in batch.flat_map(|script| script.split(['\n', ';'])) {
        let mut words = line.split_whitespace().filter(|word| !word.starts_with('-'));
        match words.next() {
            Some("open") => addresses.extend(words.next_back()),
            Some("put") => files.extend(words.next()),
            Some("mput") => files.extend(words),
            _ => {}
        }
    }
    let is_remote = match kind {
        Operands::Files | Operands::Other | Operands::Post | Operands::Upload => true,
        _ => addresses.iter().any(|address| !is_loopback(address)),
    };
    if !is_remote || options.is_inert() {
        return None;
    }

    let named = options.values("file").map(Word::as_str);
    let listed: Vec<_> = named.filter(|_| spec == CURL).flat_map(alternatives).collect();
    files.extend(options.values("file").map(Word::as_str).chain(listed.iter().map(String::as_str)));
    let is_post = kind == Operands::Post;
    files.extend(
        options
            .values("data")
            .filter_map(|it| file_in(it.as_str()).or(is_post.then(|| it.as_str()))),
    );
    // A file in a container or on another host is not the user's.
    files.retain(|&file| file != "-" && command.place == Place::Here);
    let is_forge_post = |it: &&Word| is_public(&format!("github/{}", it.as_str()));
    let is_all_content = matches!(kind, Operands::Post | Operands::Upload);
    let mut transfer = Transfer {
        sender: command.to_string(),
        texts: crate::flow::inputs(command).map(String::from).collect(),
        files: files.into_iter().map(|file| command.cwd.join(file)).collect(),
        excludes: (kind == Operands::Copy).then(|| match options.has("filtered") {
            // Such a filter is nearly always the project's `.gitignore`.
            true => Excludes::everything(),
            false => Excludes::of(command),
        }),
        is_public: is_all_content
            || addresses.iter().any(|it| is_public(it))
            || (path[1..].starts_with(&["api"]) && operands.iter().any(is_forge_post)),
        is_all_content,
        has_environment: false,
    };
    // In `curl "$(grep URL .env | cut -d= -f2)/health"`, the file says where to send to.
    let has_unknown_host = |address: &&&str| {
        let rest = address.split_once("://").map_or(**address, |(_, rest)| rest);
        let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
        !host.contains('.')
            && analysis.sources(host).count() == 1
            && analysis.sources(path).count() == 0
    };
    for address in addresses.iter().filter(has_unknown_host) {
        transfer.texts.retain(|text| text != address);
    }
    for login in options.values("login") {
        transfer.texts.retain(|text| !text.ends_with(login.as_str()));
    }
    Some(transfer)
}

/// The addresses among a client's `operands`, and the files that they name for sending.
fn split<'w>(
    kind: Operands,
    options: &'w Options,
    operands: &[&'w Word],
) -> (Vec<&'w str>, Vec<&'w str>) {
    let mut words: Vec<_> = operands.iter().map(|word| word.as_str()).collect();
    match kind {
        Operands::Addresses => {
            words.extend(options.values("url").map(Word::as_str));
            (words, Vec::new())
        }
        Operands::Request => {
            let is_method =
                |word: &&str| word.bytes().all(|c| c.is_ascii_alphabetic()) && *word != "localhost";
            let mut words = words.into_iter().skip_while(is_method);
            (words.next().into_iter().collect(), words.filter_map(file_in).collect())
        }
        Operands::Host | Operands::Batch => {
            // A Windows share is `//host/name`.
            (words.iter().take(1).map(|it| it.trim_start_matches('/')).collect(), Vec::new())
        }
        Operands::Ends => {
            let ends = words.iter().map(|end| end.split(',').next().unwrap_or(end));
            let ends = ends.map(|end| end.split_once(':').unwrap_or(("file", end)));
            let is_file =
                |(kind, _): &(&str, _)| is_listed("file open gopen", &kind.to_ascii_lowercase());
            let (files, hosts): (Vec<_>, Vec<_>) = ends.partition(is_file);
            (hosts.into_iter().map(|it| it.1).collect(), files.into_iter().map(|it| it.1).collect())
        }
        Operands::Copy => {
            // On Windows, `C:/folder` is on a drive.
            let is_remote = |word: &str| {
                let is_host = |(host, _): (&str, _)| !host.is_empty() && !host.contains('/');
                word.split_once(':').is_some_and(is_host) && !Path::new(word).is_absolute()
            };
            let destination = words.pop().filter(|word| is_remote(word));
            words.retain(|word| !is_remote(word));
            (destination.into_iter().collect(), words)
        }
        Operands::Files | Operands::Upload => (Vec::new(), words),
        Operands::Other | Operands::Post => Default::default(),
    }
}

/// The names that `start{a,b}end` stands for. curl expands such a list itself, even in quotes.
fn alternatives(name: &str) -> impl Iterator<Item = String> {
    const MOST: usize = 256;
    let parts = name.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    parts.into_iter().flat_map(|(start, (list, end))| {
        list.split(',').take(MOST).map(move |item| [start, item, end].concat())
    })
}

/// The file in `@file`, `name@file`, `name=@file;type=…` or `name=<file`.
fn file_in(data: &str) -> Option<&str> {
    let (name, file) = data.split_once(['@', '<'])?;
    let is_in_value = name.trim_end_matches('=').contains(['=', '"', ' ']);
    file.split(';').next().filter(|_| !is_in_value).map(|file| file.trim_matches('"'))
}
