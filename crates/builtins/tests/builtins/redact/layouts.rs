//! Secrets that take several lines, or that are encoded.

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use hookgate_builtins::redact_text;
use serde_json::json;

use super::{assert_blots, blotted};
use crate::machine::{Machine, fill, token};

#[test]
fn a_value_under_a_heading_is_replaced() {
    assert_blots([
        "\u{feff}Access key ID,Secret access key\r\n«AKIA<u16>»,«<b40>»\r\n",
        "User name,Password,Console sign-in URL\nann,\"«Kq7,vR2(mX9»\",https://example.com\n",
        "     1\tid,api_key,commit\n     2\t7,«<h32>»,<h40>\n     3\t8,«<h32>»,<h40>\n",
        " id | login | password \n----+-------+----------\n  1 | ann   | «sunshine»\n  2 | bob   | \n(2 rows)",
        "+----+---------+\n| id | api_key |\n+----+---------+\n|  1 | «<h32>» |\n+----+---------+",
        " password \n----------\n «sunshine»\n(1 row)\n",
        "id|password|email\n1|«sunshine»|ann@example.com",
        "NAME    TOKEN      AGE\nci      «<a32>»   3d\n",
        "id,password_hash,token_id\n1,<h64>,<h32>\n",
        "import {\n  user, password,\n  host, port,\n}",
        "| Name | Password |\n|---|---|\n| login | required |\n",
    ]);
}

#[test]
fn a_value_on_another_line_than_its_name_is_replaced() {
    assert_blots([
        "machine example.com\n  login me\n  password «sunshine»\n",
        "args:\n  - --password\n  - «sunshine»\n  - --verbose",
        "[\n  \"--api-key\",\n  \"«<h32>»\"\n]",
        "variable \"db_password\" {\n  type    = string\n  default = \"«sunshine»\"\n}",
        "variable \"db_password\" {\n  type = string\n}\nvariable \"region\" {\n  default = \"north\"\n}",
        "<password>\n    «sunshine»\n</password>",
        "<key>APIKey</key>\n<string>«<h32>»</string>",
        "<name>db.password</name>\n<value>«sunshine»</value>",
        "<apikeys>\n  <add key=\"https://example.com/v3\" value=\"«<b60>»\" />\n</apikeys>",
        "curl https://example.com \\\n  -u me:«sunshine» \\\n  -d a=b",
        "API Key\n«<h32>»\n",
    ]);
}

#[test]
fn a_kubernetes_secret_loses_its_data_and_a_config_map_keeps_it() {
    assert_blots([
        "apiVersion: v1\ndata:\n  a: «YWRtaW4=»\n  b.txt: |\n    «<a20>»\nkind: Secret\nmetadata:\n  name: db\n",
        "kind: ConfigMap\ndata:\n  a: YWRtaW4=\n---\nkind: Secret\nstringData:\n  a: «open sesame»\n  b: {{ .Values.b }}\n",
        "items:\n- data:\n    a: «YWRtaW4=»\n  kind: Secret\n- data:\n    a: YWRtaW4=\n  kind: ConfigMap\n",
        "{\n  \"data\": {\n    \"a\": \"«YWRtaW4=»\"\n  },\n  \"kind\": \"Secret\",\n  \"type\": \"Opaque\"\n}",
        r#"{"apiVersion":"v1","data":{"a":"«YWRtaW4=»","b":"«<a8>»"},"kind":"Secret","metadata":{"name":"db"}}"#,
        r#""last": "{\"apiVersion\":\"v1\",\"kind\":\"Secret\",\"metadata\":{},\"stringData\":{\"a\":\"«sesame»\"}}\n""#,
    ]);
}

#[test]
fn the_body_of_a_private_key_needs_no_label() {
    for start in [
        "MIIEvQIBADANBgkqhkiG",
        "MIIEpAIBAAKCAQEAx7Tq",
        "MHcCAQEEIKq7vR2mX9pL",
        "b3BlbnNzaC1rZXktdjEA",
    ] {
        assert_blots([&*format!("key:\n«{start}<b44>»\n«<b64>»\n«<b64>»\n")]);
    }
    assert_blots(["MIIDdzCCAl+gAwIBAgIE<b44>\n<b64>\n", "MIIBIjANBgkqhkiG9w0B<b44>\n<b64>\n"]);
}

#[test]
fn a_secret_is_found_through_base64_colour_codes_and_utf16() {
    let encoded =
        BASE64_STANDARD.encode(format!("# settings\nPORT=3000\nGH={}\nDEBUG=true\n", token()));
    assert_eq!(blotted(&format!("a {encoded} b")), "a █ b");
    assert_eq!(blotted(&format!("{}\n{}\ndone", &encoded[..64], &encoded[64..])), "█\n█\ndone");
    assert_eq!(blotted(&BASE64_STANDARD.encode(encoded)), "█");
    let harmless = BASE64_STANDARD.encode("PORT=3000\nDEBUG=true\n");
    assert_eq!(blotted(&harmless), harmless);

    assert_blots([
        "a \x1b[01;31m\x1b[K«ghp_\x1b[m\x1b[K<a36>» b",
        "«ghp_<a9>\x1b[1m<a9>\x1b(B\x1b[m<a18>»",
    ]);
    let utf16 = |text: &str| text.chars().flat_map(|c| [c, '\0']).collect::<String>();
    assert_eq!(blotted(&utf16("PASSWORD=hunter2\r\n")), utf16("PASSWORD=█\r\n"));
    assert_blots(["A=1\0API_TOKEN=«<a32>»\0B=2\0"]);
}

#[test]
fn nearly_every_random_password_is_replaced_whole() {
    let mut rng = Rng::with_seed(0);
    let alphabet = fill("<a200>", &mut rng) + &"!#$%&()*+,-./:;<=>?@[]^_{|}~".repeat(3);
    for layout in [
        "  POSTGRES_PASSWORD: @\n",
        "DB_PASSWORD=@\n",
        "  \"DB_PASSWORD=@\",\n",
        "password = \"@\"\n",
        "User Id=sa;Password=@;Encrypt=true",
    ] {
        let leak = |_| {
            let mut password: String =
                (0..18).map(|_| char::from(*rng.choice(alphabet.as_bytes()).unwrap())).collect();
            password.retain(|c| c != ';' || !layout.contains(';'));
            let redacted = redact_text(&layout.replace('@', &password)).into_owned();
            (0..password.len() - 3)
                .any(|at| redacted.contains(&password[at..at + 4]))
                .then_some(redacted)
        };
        let leaked: String =
            (0..1000).filter_map(leak).map(|it| it.trim().to_owned() + "\n").collect();
        assert!(leaked.lines().count() <= 10, "{leaked}");
    }
}

#[test]
fn a_structure_may_name_a_value_in_the_string_before_it() {
    let shown = Machine::new(json!({})).shown(json!({
        "args": ["--password", "sunshine", "--name", "sunshine"],
        "env": [{"name": "DB_PASSWORD", "value": "sunshine"}, {"name": "DB", "value": "sunshine"}],
    }));
    let is_kept = |place| shown.pointer(place).unwrap() == "sunshine";
    assert_eq!(
        ["/args/1", "/args/3", "/env/0/value", "/env/1/value"].map(is_kept),
        [false, true, false, true]
    );
}
