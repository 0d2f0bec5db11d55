//! `redact`. The tables beside this file are templates, which are filled anew for each seed.
//! In a template, `⏎` stands for a line break.

mod known;
mod layouts;

use std::collections::BTreeSet;

use fastrand::Rng;
use hookgate_builtins::{faults, redact_text};
use serde_json::json;

use crate::machine::{Machine, fill, token};

const SEEDS: u64 = 20;

/// `text` with `█` for each secret.
fn blotted(text: &str) -> String {
    let redacted = redact_text(text);
    assert_eq!(redact_text(&redacted), redacted, "a marker was taken for a secret");
    without_markers(&redacted)
}

fn without_markers(redacted: &str) -> String {
    let mut pieces = redacted.split("[REDACTED:");
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| text + "█" + piece.split_once(']').unwrap().1)
}

/// Asserts that in each template exactly what is between `«` and `»` is replaced.
#[track_caller]
fn assert_blots<'a>(templates: impl IntoIterator<Item = &'a str>) {
    let mut wrong = String::new();
    for template in templates {
        wrong.extend((0..SEEDS).find_map(|seed| {
            let marked = fill(&template.replace('⏎', "\n"), &mut Rng::with_seed(seed));
            let expected: Vec<_> = marked.split(['«', '»']).step_by(2).collect();
            let actual = blotted(&marked.replace(['«', '»'], ""));
            (actual != expected.join("█")).then(|| format!("{marked}\n{actual}\n\n"))
        }));
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn the_tokens_of_providers_are_replaced_wherever_they_stand() {
    let (mut rng, mut kinds) = (Rng::with_seed(0), BTreeSet::new());
    for (kind, template) in include_str!("tokens.txt").lines().filter_map(|it| it.split_once(' ')) {
        kinds.insert(kind);
        for place in ["@", "using @ now", "[\"@\"]", "\x1b[1m@\x1b[0m", "API_KEY=@\r\n"] {
            let text = place.replace('@', &fill(template, &mut rng));
            assert_eq!(redact_text(&text), place.replace('@', &format!("[REDACTED:{kind}]")));
        }
    }
    assert!(kinds.len() > 50);
}

/// A row may be dead: its anchor is too short, or a run takes what the next part needs.
#[test]
fn each_format_of_more_than_two_hundred_providers_finds_a_token_made_from_it() {
    let table = include_str!("../../../src/redact/shapes/formats.txt");
    let rows: Vec<_> = table.lines().skip(1).filter_map(|line| line.split_once(' ')).collect();
    assert!(rows.iter().map(|(kind, _)| kind).collect::<BTreeSet<_>>().len() > 200);
    let classes = "digit d hex h upper u lower l alnum a word a url a base64 a escaped a any a \
        crypt a arg a";
    let classes: Vec<_> = classes.split(' ').collect();
    let mut dead = Vec::new();
    for (kind, pattern) in rows {
        let shorten = |text: String, pair: &[&str]| {
            text.replace(&format!("<{} ", pair[0]), &format!("<{}", pair[1]))
        };
        let template =
            classes.chunks(2).fold(pattern.replace("<sign 1+>", "=").replace("+>", ">"), shorten);
        let token = fill(template.trim_end_matches('?'), &mut Rng::with_seed(3));
        let kept = token.rsplit_once('|').map_or("", |(kept, _)| kept);
        let redacted = redact_text(&format!("see {} here", token.replace('|', ""))).into_owned();
        dead.extend(
            (redacted != format!("see {kept}[REDACTED:{kind}] here"))
                .then_some((pattern, redacted)),
        );
    }
    assert_eq!(dead, []);
}

#[test]
fn assigned_secrets_and_passwords_in_urls_are_replaced() {
    assert_blots(include_str!("secrets.txt").lines());
    assert_blots(["- name: API_TOKEN\n  value: «<a32>»\n", "const apiKey =\n  '«<a64>»';"]);
    assert_blots(["password: >-\n  «<a64>»\nuser: me"]);
}

#[test]
fn colour_codes_do_not_part_a_name_from_its_value() {
    assert_blots([
        "\x1b[3mapi_key\x1b[0m\x1b[2m=\x1b[0m«<h32>» done",
        "\x1b[01;31m\x1b[KTOKEN\x1b[m\x1b[K=«<a32>»",
        "\x1b[34;1m\"token\"\x1b[0m\x1b[1;39m: \x1b[0m\x1b[0;32m\"«<a32>»\"\x1b[0m",
    ]);
}

#[test]
fn hashes_placeholders_and_code_pass() {
    assert_blots(include_str!("harmless.txt").lines());
}

#[test]
fn a_private_key_loses_its_body_and_keeps_its_lines() {
    let keys = [
        "BEGIN\n«<b64>»\n«<b64>»\n«<a7>=»\nEND\ncommit <h40>\n",
        "BEGIN\r\n«<b64>»\r\n«<a4>»\r\nEND\r\n",
        "  998\tBEGIN\n  999\t«<b64>»\n 1000\t«<b64>»\n 1001\t«<a8>»\n 1002\tEND",
        "+BEGIN\n+«<a64>»\n+«<a10>==»\n+END",
        r#"{"private_key": "BEGIN\n«<b64>»\n«<a30>\/<a33>»\n«<a12>»\nEND\n", "type": "x"}"#,
        "BEGIN «<b64>» «<b64>» «<a8>» END",
        "key = (\"BEGIN\\n\"\n  \"«<b64>»\\n\"\n  \"«<a8>»\\n\"\n  \"END\")",
        "BEGIN\nProc-Type: 4,ENCRYPTED\n\n«<b64>»\n«<b64>»\nEND",
        "BEGIN\n«<b64>»\n«<b64>»\n",
        "«<b64>»\n«<b64>»\n«<a7>=»\nEND\n",
        "BEGIN\n...\nEND",
    ];
    for label in ["", "RSA ", "OPENSSH "] {
        let line = |word| format!("-----{word} {label}PRIVATE KEY-----");
        let keys =
            keys.map(|key| key.replace("BEGIN", &line("BEGIN")).replace("END", &line("END")));
        assert_blots(keys.iter().map(String::as_str));
    }
    assert_blots([
        "Public-Lines: 1\n<b64>\nPrivate-Lines: 2\n«<b64>»\n«<a8>»\nPrivate-MAC: <h40>",
        "-----BEGIN CERTIFICATE-----\n<b64>\n<b64>\n-----END CERTIFICATE-----",
    ]);
}

#[test]
fn a_result_keeps_its_shape_and_its_images() {
    let mut rng = Rng::with_seed(0);
    let image = fill("iVBOR<b2000>/AKIA<u16>/<b2000>", &mut rng);
    let output = json!({
        "stdout": format!("a\n{}\nb\n", token()),
        "interrupted": false,
        "rows": [{"id": 7, "password": fill("4<a19>", &mut rng)}],
        "file": {"base64": image},
    });
    let shown = Machine::new(json!({})).shown(output.clone());
    let mut expected = output;
    for (place, start) in
        [("/stdout", "a\n[REDACTED:github#"), ("/rows/0/password", "[REDACTED:password#")]
    {
        let text = shown.pointer(place).unwrap();
        assert!(text.as_str().unwrap().starts_with(start), "{text}");
        *expected.pointer_mut(place).unwrap() = text.clone();
    }
    assert_eq!(shown, expected);
}

#[test]
fn a_field_is_judged_by_its_key() {
    let cookie = fill("sessionid=7<a27>; Path=/", &mut Rng::with_seed(0));
    let output = json!({"password": "wrongpassword", "set-cookie": [cookie]});
    let shown = Machine::new(json!({})).shown(output);
    assert_eq!(shown["password"], "wrongpassword");
    assert_eq!(without_markers(shown["set-cookie"][0].as_str().unwrap()), "sessionid=█; Path=/");
}

#[test]
fn the_user_can_allow_some_secrets_or_all() {
    let text = fill("STRIPE_KEY=sk_test_<a24>\nsk_live_<a24>", &mut Rng::with_seed(0));
    let machine = Machine::new(json!({"redact": {"allow": ["(", "^sk_test_"]}}));
    let (test, _) = text.split_once('\n').unwrap();
    assert!(machine.shown_text(&text).starts_with(&format!("{test}\n[REDACTED:stripe#")));
    assert!(faults(&machine.setup.user)[0].starts_with("`(` in `builtins.redact.allow` is no"));

    let off = Machine::new(json!({"redact": false}));
    assert_eq!(off.shown_text(&text), text);
    assert!(!off.with_workspace(json!({"redact": true})).shown_text(&text).contains("sk_"));
}

#[test]
fn text_made_of_near_misses_neither_hangs_nor_hides_a_secret() {
    let pieces = "key token= token=\" sk- eyJ- a://b: -us1 :AA xoxb- password:\t é KEY=/ \\ \
        -----BEGIN·PRIVATE·KEY----- -----END·PRIVATE·KEY----- Private-Lines:· ghp_ <secret> \
        kie:· kie:[ sid=a;· -u· ysql· ·-p @tcp( ?password= \x1b[0m \0a kind:·Secret\n \
        kind\":\"Secret a,password\n a|b\n password=( password·' :5432:a:b: cGFzc3dvcmQ9 MIIEvQIBADANBgkqhkiG9w0B \
        (password)·VALUES·( ('a', name=\"password\"· <password·a password:\n·· \"d\":\"Kq7vR2mX9pLw4Zt8BnKq7vR2mX9pLw4Zt8Bn \
        key=Kq7vR2mX9pLw4Zt8BnKq, net·user· $6$ Auth(\" \"SecureString\" IDENTIFIED· token\"{ %41 &amp; \
        X_AUTH=a: senha= 密码： İSENHA=a1 pw= https://hooks.a/ A=Kq7vR2mX9pLw4Zt8BnKq\n a:Kq7vR2mX9pLw@b:1 token\")·or· \
        PIN= AUTH· user·a·on·> echo·a|sudo·-S chpasswd a.b.c:8080:d:Kq7vR2mX9pLw 1|Kq7vR2mX9pLw ·-c jwt.sign( \
        ?code=Kq7vR2mX9pLw4Zt8BnKq JSESSIONID= ]:587·";
    let pieces: Vec<_> = pieces.split(' ').map(|piece| piece.replace('·', " ")).collect();
    let mut rng = Rng::with_seed(0);
    let repeated = pieces.iter().map(|piece| piece.repeat(100_000 / piece.len()) + "(");
    let mixed = (0..500).map(|_| (0..12).map(|_| &*pieces[rng.usize(..pieces.len())]).collect());
    for text in repeated.chain(mixed) {
        assert!(!redact_text(&format!("{text} {} {text}", token())).contains(&token()));
    }
}
