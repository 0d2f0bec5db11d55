//! Values that stand where a secret would and are none: placeholders, templates, well-known
//! defaults, and things of another type.

use super::class::Class;
use super::random::{SAMPLE, is_random};

/// Passwords that products come with, or that documentation writes in a password's place. The two in
/// base64 are `user:pass` and `user:password`.
const DEFAULTS: &str = "password pass passwd pwd pw secret token changeit change_me change-me \
    default example sample test tests testing testpass testpassword dev devpassword development \
    local demo foo bar baz foobar user username admin administrator root toor guest postgres \
    postgresql mysql mariadb mongo mongodb redis rabbitmq elastic neo4j minio minioadmin minio123 \
    oracle cassandra keycloak grafana prom-operator airflow vagrant docker ubuntu raspberry \
    wordpress homestead masterkey mypass mypassword mysecret mysecretpassword my-secret-pw \
    rootpassword password1 password123 1234 12345 123456 12345678 yourStrong(!)Password \
    $ecretf0rt3st dXNlcjpwYXNz dXNlcjpwYXNzd29yZA== x-oauth-basic anonymous public private \
    asdf asdfg qwer qwerty abcd";

/// Whether `password` only shows where one goes, or is known to everyone.
pub fn is_stand_in(password: &str) -> bool {
    let is_repeated = password.len() > 3 && password.chars().all(|c| password.starts_with(c));
    is_repeated
        || password.chars().all(|c| matches!(c, '*' | 'x' | 'X' | '.' | '•' | '…'))
        || is_one_of(DEFAULTS, password)
        || is_placeholder(password)
        // Most secrets are all base64, and these kinds never are.
        || (!Class::BASE64.covers(password)
            && (is_template(password) || is_instruction(password) || is_only_for_tests(password)))
}

/// Whether `value` says in words that it protects nothing: `dev-secret`, `not-a-real-key`.
fn is_only_for_tests(value: &str) -> bool {
    const MARKS: &str = "test testing dev development local ci fake mock not insecure";
    const OTHERS: &str = "secret password pass key token jwt api auth session app db my super a \
        real for only use in do production";
    let mut words = value.split(['-', '_']);
    words.clone().all(|word| is_one_of(MARKS, word) || is_one_of(OTHERS, word))
        && words.clone().any(|word| is_one_of(MARKS, word))
        && words.nth(1).is_some()
}

/// Whether `value` tells the reader to put a secret there, as `replace-me` does in an example file.
fn is_instruction(value: &str) -> bool {
    let Some((verb, rest)) = value.split_once(['-', '_']) else { return false };
    rest == "..."
        || (is_one_of("change replace generate insert paste put enter fill", verb)
            && !is_random(rest))
}

/// Whether `word` is in `list`, which has spaces between its words, whatever its case.
pub fn is_one_of(list: &str, word: &str) -> bool {
    word.len() < 24
        && list.as_bytes().split(|&c| c == b' ').any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether `value` says that it stands in for a secret, as `your_key_here` and `…EXAMPLE` do.
#[rustfmt::skip]
pub fn is_placeholder(value: &str) -> bool {
    let value = &value.as_bytes()[..value.len().min(SAMPLE)];
    value.array_windows().any(|five: &[u8; 5]| matches!(five,
        b"xxxxx" | b"XXXXX" | b"*****" | b"your_" | b"your-" | b"YOUR_" | b"YOUR-"
        | b"xampl" | b"XAMPL" | b"eHold" | b"ehold" | b"EHOLD" | b"dummy" | b"DUMMY"
        | b"edact" | b"EDACT" | b"ngeme" | b"ngeMe" | b"NGEME" | b"_HERE" | b"_here" | b"-here"
    ))
}

/// Whether `value` is where a shell, a template or a format string will put something.
pub fn is_template(value: &str) -> bool {
    // `$unflower77` is a password, with a sign for its first letter.
    let is_variable = |name: &str| {
        let ends_in_number = Class::DIGIT.suffix(name, 2).len() == 2 && !name.contains('_');
        Class::WORD.covers(name)
            && (!name.contains(char::is_lowercase) || !(is_random(name) || ends_in_number))
    };
    let encloses = |opening, closing| {
        value.split_once(opening).is_some_and(|(_, rest): (_, &str)| rest.contains(closing))
    };
    match value.as_bytes() {
        [b'$' | b'#' | b'%', b'{' | b'(', ..] | [b'{', b'{', ..] | [b'%', b's' | b'v'] => true,
        [b'<', .., b'>'] | [b'{', .., b'}'] | [b'[', .., b']'] | [b'%', .., b'%'] => true,
        [b'$', ..] => is_variable(value[1..].trim_start_matches("env:")),
        _ => value.contains('{') && (encloses("${", "}") || encloses("{{", "}}")),
    }
}

/// Whether `value` says what it is: a URL, a path, a hash, a public key, an Ethereum account, a
/// version, a date, or bytes that are written as escapes.
pub fn is_something_else(value: &str) -> bool {
    const STARTS: &[&str] = &["./", "../", "~/", "arn:", "pk_live_", "pk_test_"];
    // SSH's RSA and Ed25519 keys, then RSA-2048, RSA-4096 and P-256 in DER.
    const PUBLIC_KEYS: &[&str] = &["AAAAB3Nza", "AAAAC3Nza", "MIIBIjAN", "MIICIjAN", "MFkwEwYH"];
    let is_account = value.len() == 42 && value.starts_with("0x");
    let is_public = is_account || PUBLIC_KEYS.iter().any(|start| value.starts_with(start));
    // Most secrets are only letters and digits, and all the other kinds have signs.
    if is_public || Class::ALNUM.covers(value) {
        return is_public;
    }
    let is_word =
        |word: &str| word.len() <= 10 && word.bytes().skip(1).all(|c| c.is_ascii_lowercase());
    let top_folder = value.strip_prefix('/').and_then(|path| path.split('/').next());
    let extension = value.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_file = const { Class::NAME.and("./") }.covers(value)
        && (is_one_of("json pem key crt p8 p12 pfx jks txt yml yaml", extension)
            || (value.starts_with('/') && !is_random(value)));
    let version = value.trim_start_matches(['^', '~', '>', '=', 'v']).split('-').next();
    let escapes = |start| value.starts_with(start) && value.matches(start).nth(2).is_some();
    let is_date = matches!(
        value.as_bytes(),
        [b'1' | b'2', b'9' | b'0', _, _, b'-', _, _, b'-', b'0'..=b'3', ..]
    );
    value.contains("://")
        || is_file
        || is_hash(value)
        || is_cache_key(value)
        || is_date
        || ["\\x", "\\u"].into_iter().any(escapes)
        || value.starts_with("(?")
        || top_folder.is_some_and(is_word)
        || matches!(value.as_bytes(), [b'A'..=b'Z', b':', b'\\' | b'/', ..])
        || STARTS.iter().any(|start| value.starts_with(start))
        || version
            .filter(|_| value.len() < 32 || value.starts_with('v'))
            .is_some_and(|it| it.contains('.') && const { Class::DIGIT.and(".x") }.covers(it))
}

/// Whether `value` is the key of a cache in CI, which names a system and ends in a hash:
/// `Linux-cargo-…`.
fn is_cache_key(value: &str) -> bool {
    value.rsplit_once('-').is_some_and(|(words, hash)| {
        hash.len() >= 32
            && Class::HEX.covers(hash)
            && words.split('-').any(|word| is_one_of("linux macos windows cache", word))
    })
}

/// Whether `value` starts with the name of the scheme that hashed or encrypted it.
pub fn is_hash(value: &str) -> bool {
    const SCHEMES: &[&str] = &[
        "sha1-", "sha256-", "sha384-", "sha512-", "sha256:", "SHA256:", "$2a$", "$2b$", "$2y$",
        "$6$", "$argon2", "pbkdf2", "SCRAM-", "ENC[",
    ];
    SCHEMES.iter().any(|scheme| value.starts_with(scheme))
}
