//! Tells this machine from other hosts.

use std::net::IpAddr;

use hookgate_shell::Target;

/// Whether `address` leads to this machine. It is a URL with or without its scheme, or
/// `user@host:path`. An address that is not known does not.
pub fn is_loopback(address: &str) -> bool {
    let rest = match address.split_once("://") {
        Some(("file", _)) => return true,
        Some((scheme, rest)) if !scheme.contains(['/', '?', '.']) => rest,
        _ => address,
    };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    let host = authority.rsplit('@').next().unwrap_or(authority);
    let name = match host.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next(),
        None if host.contains("::") && host.parse::<IpAddr>().is_ok() => Some(host),
        None => host.split(':').next(),
    };
    let name = name.unwrap_or(host).to_ascii_lowercase();
    match name.parse::<IpAddr>() {
        Ok(ip) => ip.is_loopback() || ip.is_unspecified(),
        // HTTPie takes a port alone for this machine.
        Err(_) => matches!(&*name, "" | "localhost") || name.ends_with(".localhost"),
    }
}

/// Whether `path` is Bash's name for a connection to another host, as `/dev/tcp/example.com/80` is.
pub fn is_remote_socket(path: &Target) -> bool {
    let is_remote = |path: String| {
        let host = path.strip_prefix("/dev/tcp/").or(path.strip_prefix("/dev/udp/"));
        host.is_some_and(|host| !is_loopback(host))
    };
    path.base().is_some_and(|base| base.starts_with("/dev")) && is_remote(path.to_string())
}

/// Whether what is sent to `address` becomes a gist, a paste, an issue or a comment.
pub fn is_public(address: &str) -> bool {
    const PATHS: &str =
        "gists snippets issues comments pulls reviews discussions merge_requests notes";
    const FORGES: [&str; 5] = ["github", "gitlab", "bitbucket", "codeberg", "gitea"];
    const PASTES: [&str; 9] = [
        "paste",
        "hastebin",
        "termbin.com",
        "sprunge.us",
        "0x0.st",
        "ix.io",
        "transfer.sh",
        "file.io",
        "catbox.moe",
    ];
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    PASTES.iter().any(|site| host.contains(site))
        || (FORGES.iter().any(|forge| host.contains(forge))
            && path.split(['/', '?']).any(|name| hookgate_shell::is_listed(PATHS, name)))
}

/// The web addresses in `text`.
pub fn urls(text: &str) -> impl Iterator<Item = &str> {
    let words =
        text.split(|c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '`' | '(' | ')'));
    words.filter(|word| word.starts_with("http://") || word.starts_with("https://"))
}
