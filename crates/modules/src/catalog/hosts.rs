//! The packages that Gajae-Code and pi provide to their modules.

/// Whether an import names a package of Gajae-Code or pi. These are the agent itself, so one that is
/// installed is there for its types and is never loaded.
pub(crate) fn is_of_host(specifier: &str) -> bool {
    const HOSTS: [&str; 4] =
        ["@gajae-code/", "@oh-my-pi/", "@mariozechner/pi-", "@earendil-works/pi-"];
    HOSTS.iter().any(|prefix| specifier.starts_with(prefix))
}

/// Whether those agents would provide an import that is not found: their own packages, and the schema
/// library for their tools.
pub(crate) fn is_left_to_host(specifier: &str) -> bool {
    let package = specifier.trim_start_matches("@sinclair/").split('/').next();
    is_of_host(specifier) || package == Some("typebox")
}
