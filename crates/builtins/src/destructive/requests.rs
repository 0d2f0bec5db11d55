//! Judges web requests that delete something on another host.

use hookgate_shell::{Command, Word, is_listed};

use super::database::judge_sql;
use super::line::Line;
use super::rules::Rule;
use super::tokens::{Syntax, Token, tokens, unescaped};

/// The words in the name of a mutation that deletes.
const DELETING: [&str; 5] = ["delete", "destroy", "drop", "purge", "wipe"];

/// The domains of providers' APIs, and what a `DELETE` of one item there loses for good.
const PROVIDERS: &str = "digitalocean.com hetzner.cloud linode.com vultr.com machines.dev fly.io \
    heroku.com render.com vercel.com netlify.com cloudflare.com supabase.com neon.tech turso.tech \
    planetscale.com mongodb.com upstash.com googleapis.com azure.com scaleway.com runpod.io";
const RESOURCES: &str = "projects apps sites services databases database postgres branches clusters \
    instances droplets servers machines volumes disks buckets b namespaces zones resourcegroups";

/// The rules that the request of `command`, a web client with these arguments, breaks.
pub fn broken_rules(line: &Line, command: &Command, args: &[Word]) -> Vec<Rule> {
    let words: Vec<_> = args.iter().map(|arg| arg.to_string().to_ascii_lowercase()).collect();
    let words = || words.iter().map(|word| word.trim_matches(['"', '\'']));
    let addresses: Vec<_> = words().filter_map(Address::parse).collect();
    let mut broken = Vec::new();
    if words().any(|word| is_listed("delete -xdelete --request=delete --method=delete", word)) {
        let is_forge_client = matches!(&*command.program, "gh" | "glab");
        broken.extend(addresses.iter().filter_map(|it| it.judge_delete(is_forge_client)));
    }
    let is_local = addresses.iter().any(Address::is_loopback);
    // Hosted databases take SQL in a field called `query` too, and ClickHouse as the whole body.
    let takes_sql = addresses.iter().any(|it| it.is_provider() || it.host.ends_with(":8123"));
    for body in line.texts(command, args, "json graphql gql sql") {
        let query = query_in(&body);
        broken.extend((!is_local && is_deleting_mutation(&query)).then_some(Rule::ApiDelete));
        broken.extend(judge_sql(Syntax::Sql, takes_sql.then_some(query)));
    }
    broken
}

/// A word that may be a web address, with or without its scheme.
struct Address<'w> {
    /// With its port.
    host: &'w str,
    path: Vec<&'w str>,
}

impl<'w> Address<'w> {
    fn parse(word: &'w str) -> Option<Self> {
        let word = word.strip_prefix("--url=").unwrap_or(word);
        if word.starts_with('-') || word.contains(char::is_whitespace) {
            return None;
        }
        let rest = word.strip_prefix("https://").or(word.strip_prefix("http://")).unwrap_or(word);
        let mut names = rest.split(['?', '#']).next()?.split('/').filter(|name| !name.is_empty());
        Some(Self { host: names.next()?.rsplit('@').next()?, path: names.collect() })
    }

    fn name(&self) -> &str {
        self.host.rsplit_once(':').map_or(self.host, |(name, _)| name)
    }

    /// HTTPie takes a port alone for this machine.
    fn is_loopback(&self) -> bool {
        let name = self.name();
        matches!(name, "" | "localhost" | "0.0.0.0" | "host.docker.internal")
            || name.ends_with(".localhost")
            || name.starts_with("127.")
            || self.host.starts_with("[::1]")
    }

    fn is_provider(&self) -> bool {
        let is_in = |domain| self.name().strip_suffix(domain).is_some_and(|it| it.ends_with('.'));
        PROVIDERS.split_whitespace().any(is_in)
    }

    /// For `gh api` and `glab api` an address is only a path, whose first name stands as the host.
    fn judge_delete(&self, is_forge_client: bool) -> Option<Rule> {
        match (self.host, &self.path[..]) {
            ("repos", [_, _]) | ("projects", [_]) if is_forge_client => Some(Rule::RepoDelete),
            ("api.github.com", ["repos", _, _])
            | ("api.bitbucket.org", [_, "repositories", _, _])
            | (_, ["api", "v1" | "v3", "repos", _, _] | ["api", "v4", "projects", _]) => {
                Some(Rule::RepoDelete)
            }
            // An index of Elasticsearch or OpenSearch.
            (host, [_]) if host.ends_with(":9200") => Some(Rule::DatabaseDrop),
            (_, [.., kind, _]) if self.is_provider() && is_listed(RESOURCES, kind) => {
                Some(Rule::CloudDelete)
            }
            _ => None,
        }
    }
}

/// The `query` field of a body in JSON or of a form field. Any other body is its own query.
fn query_in(body: &str) -> String {
    if let Some(query) = body.strip_prefix("query=") {
        return query.into();
    }
    let tokens = tokens(Syntax::Script, body);
    let field = tokens.windows(3).find_map(|field| match field {
        [Token::Text("query") | Token::Word("query"), Token::Sign(':'), Token::Text(query)] => {
            Some(query)
        }
        _ => None,
    });
    field.map_or_else(|| body.into(), |query| unescaped(query))
}

/// Whether `query` is a GraphQL mutation with a field such as `volumeDelete`.
fn is_deleting_mutation(query: &str) -> bool {
    let tokens = tokens(Syntax::Script, query);
    let mut depth = 0_isize;
    let mut fields = tokens.windows(2).filter_map(|pair| {
        match pair {
            [Token::Sign('{' | '('), _] => depth += 1,
            [Token::Sign('}' | ')'), _] => depth -= 1,
            // A name before a colon is an alias or a variable.
            [Token::Word(name), next] if depth == 1 && *next != Token::Sign(':') => {
                return Some(name);
            }
            _ => {}
        }
        None
    });
    tokens.first() == Some(&Token::Word("mutation")) && fields.any(|name| has_verb(name))
}

/// Whether one of the words of a name in camel case or snake case is a verb that deletes.
fn has_verb(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let is_boundary = |at: usize| {
        at == 0 || lower[..at].ends_with('_') || !name[at..].starts_with(char::is_lowercase)
    };
    let mut found = DELETING.iter().flat_map(|verb| lower.match_indices(verb));
    !name.ends_with("Input")
        && found.any(|(at, verb)| is_boundary(at) && is_boundary(at + verb.len()))
}
