//! Known values, and commands whose job is to print a secret.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use fastrand::Rng;
use hookgate_builtins::{Redact, Redactor};
use hookgate_core::{Run, ToolCall, ToolInterceptor, ToolResult};
use serde_json::json;

use super::without_markers;
use crate::machine::{Machine, fill};

/// What the model gets of the `output` of `line`, with `█` for each marker.
fn shown(machine: &Machine, line: &str, output: &str) -> String {
    shown_of(machine, line, &ToolResult::new(output))
}

fn shown_of(machine: &Machine, line: &str, result: &ToolResult) -> String {
    let (redact, call) = (Redact::default(), ToolCall::shell(line));
    let mut run = Run::new(&machine.cx, Duration::MAX);
    let answer = redact.after(&call, result, &mut run).unwrap();
    without_markers(&answer.replacement.as_ref().unwrap_or(result).text())
}

#[test]
fn a_known_value_is_replaced_in_every_layout_and_encoding() {
    let value = "Wel come/1!\"é&<?>";
    let machine = Machine::new(json!({}));
    machine.write(".env", &format!("\u{feff}PORT=3000\r\nexport DB_PASSWORD='{value}' # new\r\n"));
    let mut forms = vec![
        value.to_owned(),
        "Wel%20come%2F1%21%22%C3%A9%26%3C%3F%3E".into(),
        "Wel+come%2f1!%22%c3%a9%26%3c%3f%3e".into(),
        r#"Wel come\/1!\"\u00e9\u0026\u003c?\u003e"#.into(),
        r#"Wel come/1!\\\"é&<?>"#.into(),
        "Wel come/1!&quot;é&amp;&lt;?&gt;".into(),
        value.replace("come", "\x1b[31mco\x1b[0mme"),
        BASE64_URL_SAFE_NO_PAD.encode(value),
        BASE64_STANDARD.encode([b"\xff\x01", value.as_bytes()].concat()),
    ];
    forms.extend(
        ["", "a:", "me:", "ann:"].map(|user| BASE64_STANDARD.encode(format!("{user}{value}\n"))),
    );
    for form in forms {
        assert_eq!(shown(&machine, "./run", &format!("3000 [{form}]\n")), "3000 [█]\n", "{form}");
    }
}

#[test]
fn values_are_learnt_from_env_files_and_credential_files() {
    let files = [
        (".env", "NEO4J_AUTH=neo4j/@"),
        (".env", "BASIC_AUTH=admin:@"),
        (".flaskenv", "DB_PASSWORD=@"),
        (".env.production", "# OLD_KEY=@"),
        (".envrc", "export STRIPE_SECRET=\"@\""),
        (".env", "DATABASE_URL=postgres://app:@@db/shop"),
        (".env", "PORT=3000\rTOKEN=@\rDEBUG=1"),
        ("api/.env", "TOKEN=@"),
        ("apps/web/.env", "SMTP_PASS=@"),
        ("apps/web/.env.local", "SMTP_PASS=@"),
        ("backend/.env.local", "SMTP_PASS=@"),
        ("prod.env", "PEPPER=@"),
        (".dev.vars", "HASH_SALT=\"@\""),
        (".npmrc", "_authToken=@"),
        ("config/master.key", "@"),
        ("~/.dbt/profiles.yml", "shop:\n  password: @"),
        ("~/.bundle/config", "BUNDLE_GEMS__EXAMPLE__COM: \"me:@\""),
        ("~/.docker/config.json", r#"{"auths":{"a.io":{"auth":"bWU6V2VsY29tZTFob21l"}}}"#),
        ("~/.aws/credentials", "[default]\naws_secret_access_key = @"),
        ("~/.netrc", "machine example.com login me password @"),
        ("~/.pgpass", "db:5432:shop:app:@"),
        ("~/.npmrc", "//registry.example.com/:_authToken=@"),
        ("~/.git-credentials", "https://me:@@example.com"),
        ("~/.config/gh/hosts.yml", "github.com:\n    oauth_token: @"),
        ("~/.vault-token", "@\n"),
        (
            "~/.docker/config.json",
            "{\"auths\": {\"example.com\": {\n\"auth\": \"bWU6V2VsY29tZTFob21l\"\n}}}",
        ),
    ];
    for (path, text) in files {
        let machine = Machine::new(json!({}));
        assert_eq!(shown(&machine, "./run", "Welcome1home"), "Welcome1home");
        machine.write(path, &text.replacen('@', "Welcome1home", 1));
        assert_eq!(shown(&machine, "./run", "Welcome1home"), "█", "{path}");
    }
}

#[test]
fn a_call_leads_to_env_files_deeper_in_the_project() {
    let machine = Machine::new(json!({}));
    machine.write("a/b/c/.env.local", "API_KEY=Welcome1home");
    for line in ["cut -d= -f2 a/b/c/.env.local", "cd a/b/c && npm start"] {
        assert_eq!(shown(&machine, line, "Welcome1home"), "█");
    }
}

#[test]
fn env_files_anywhere_in_the_project_are_learnt_but_not_those_of_libraries_or_tests() {
    for (path, is_secret) in [
        ("cmd/api/.env", true),
        ("apps/web/.env.development.local", true),
        ("docker/db.env", true),
        (".streamlit/secrets.toml", true),
        ("cmd/api/.env.example", false),
        ("web/node_modules/a/.env", false),
        ("tests/fixtures/app/.env", false),
    ] {
        let machine = Machine::new(json!({}));
        machine.write(path, "DB_PASSWORD=Welcome1home");
        // The second event reads the list that the first has made.
        for _ in 0..2 {
            assert_eq!(machine.shown_text("Welcome1home") != "Welcome1home", is_secret, "{path}");
        }
    }
}

#[test]
fn an_agent_that_starts_in_a_part_of_a_repository_knows_the_values_of_all_of_it() {
    let mut machine = Machine::new(json!({}));
    machine.write(".git/HEAD", "").write(".env", "DB_PASSWORD=Welcome1home").write("web/a.js", "");
    (machine.cx.project, machine.cx.cwd) = (machine.path("web"), machine.path("web"));
    assert_eq!(without_markers(&machine.shown_text("Welcome1home")), "█");
}

#[test]
fn a_password_that_is_the_users_name_is_only_a_word() {
    let machine = Machine::new(json!({}));
    machine.write(".env", "DB_USER=ticketing\nDB_PASSWORD=ticketing\n");
    assert_eq!(shown(&machine, "grep USER .env | cut -d= -f2", "ticketing"), "ticketing");
}

#[test]
fn a_value_that_a_call_cuts_out_of_a_file_is_hidden_as_it_is_in_the_file() {
    let machine = Machine::new(json!({}));
    machine.write("config.json", r#"{"db": {"user": "pelican", "password": "Pelican#5520"}}"#);
    machine.write("database.yml", "user: pelican\npassword: walnut8\n");
    machine.write("~/.zshrc", "export VENDOR_TOKEN=Hq72Lx90Pz41Mn65Vt\n");
    machine.write("a/b/c/.env", "DB_PASSWORD=Welcome1home");
    for (line, value) in [
        ("jq -r '.db[]' config.json", "Pelican#5520"),
        ("node -p \"Object.values(require('./config.json').db).join()\"", "Pelican#5520"),
        ("python3 -c \"print(*json.load(open('config.json'))['db'].values())\"", "Pelican#5520"),
        ("awk '{print $2}' database.yml", "walnut8"),
        ("cat database.yml | sed 's/.*: //'", "walnut8"),
        ("grep VENDOR ~/.zshrc | cut -d= -f2", "Hq72Lx90Pz41Mn65Vt"),
        (". ~/.zshrc; echo $VENDOR_TOKEN", "Hq72Lx90Pz41Mn65Vt"),
        ("grep -rh PASSWORD . | cut -d= -f2", "Welcome1home"),
        ("find . -name '.env*' | xargs grep -h PASSWORD | cut -d= -f2", "Welcome1home"),
    ] {
        assert_eq!(shown(&machine, line, &format!("pelican {value}")), "pelican █", "{line}");
    }
    machine.write("login.py", "password = read_password\nlogin(password='wrongpassword')\n");
    let code = "read_password wrongpassword";
    assert_eq!(shown(&machine, "awk '{print $3}' login.py", code), code);
}

#[test]
fn a_call_leads_to_a_file_that_is_named_after_its_secret() {
    for (path, text, is_secret) in [
        ("deploy/db_password.txt", "@\n", true),
        ("deploy/.vault_pass", "@\n", true),
        ("config/credentials/production.key", "@", true),
        ("deploy/secrets.json", "{\n  \"password\": \"@\"\n}", true),
        ("deploy/a/prod.env", "TOKEN=@", true),
        ("deploy/a/example.env", "TOKEN=@", false),
        ("locales/reset-password.json", "{\n  \"password\": \"@\"\n}", false),
        ("deploy/version.txt", "@\n", false),
    ] {
        let machine = Machine::new(json!({}));
        machine.write(path, &text.replace('@', "Welcome1home"));
        let output = shown(&machine, &format!("cat {path}"), "Welcome1home");
        assert_eq!(output == "█", is_secret, "{path}");
    }
}

#[test]
fn a_random_value_in_an_env_file_is_a_secret_unless_its_name_is_an_ids() {
    for (line, is_secret) in [
        ("MAPS=<a24>", true),
        ("STRIPE=qx81mzp0vv72ka91", true),
        ("MASTER=<h32>", true),
        ("SIGNING_PHRASE='correct horse lamp post'", true),
        ("HEROKU=<h8>-<h4>-<h4>-<h4>-<h12>", true),
        ("DB_PASSWORD=$unflower77", true),
        ("DB_PASSWORD=48201937", true),
        ("DB_PASSWORD=$other_password", false),
        ("JWT_SECRET=test-jwt-secret-for-ci-only", false),
        ("AUTH_SECRET=local-development", false),
        ("STRIPE_PRO=price_<a24>", false),
        ("SHEET_ID=<a44>", false),
        ("NEXT_PUBLIC_MAPS=<a24>", false),
        ("GIT_COMMIT=<h40>", false),
        ("TENANT=<h8>-<h4>-<h4>-<h4>-<h12>", false),
        ("LLM=claude-3-5-sonnet-20241022", false),
        ("WORKER=OrderFulfilmentWorkerV2", false),
        ("ASSETS=https://example.com/<a24>", false),
    ] {
        let (machine, line) = (Machine::new(json!({})), fill(line, &mut Rng::with_seed(1)));
        machine.write(".env", &line);
        let value = line.split_once('=').unwrap().1.trim_matches('\'');
        assert_eq!(shown(&machine, "./run", value) == "█", is_secret, "{line}");
    }
}

#[test]
fn a_value_is_a_secret_if_any_of_its_names_says_so() {
    let (machine, value) = (Machine::new(json!({})), "q7Zk2Vx9Lm4Tb8Rw1Hc6Yp3N");
    machine.write(".env", &format!("A_ID={value}\nB_KEY={value}\nC_ID={value}\n"));
    assert_eq!(shown(&machine, "./run", value), "█");
}

#[test]
fn a_password_is_replaced_in_the_shells_quotes_in_hexadecimal_and_when_cut_short() {
    let machine = Machine::new(json!({}));
    machine.write(".env", "A_PASSWORD=\"it's-Fine-92\"\nB_PASSWORD=Tr0ubadorHorse");
    let key = "q7Zk2Vx9Lm4Tb8Rw1Hc6Yp3N";
    let keys = format!("b5Xn8Qd2Jv7Kf1Ws9Gt4Mz6C,f3Zq8LmVx2Rk7TnB4wYc9Hd,{key}");
    machine.write(".env.local", &format!("C_PASSWORD=Gr8$$ummerDay\nAPI_KEYS={keys}"));
    assert_eq!(shown(&machine, "./run", key), "█");
    assert_eq!(shown(&machine, "docker compose logs", "[Gr8$ummerDay]"), "[█]");
    for form in
        [r"it'\''s-Fine-92", r#"it'"'"'s-Fine-92"#, "697427732d46696e652d3932", "Tr0ubadorHor"]
    {
        assert_eq!(shown(&machine, "./run", &format!("[{form}]")), "[█]", "{form}");
    }
    assert_eq!(shown(&machine, "./run", "Tr0ubador"), "Tr0ubador");
}

#[test]
fn a_large_part_of_a_value_and_any_line_of_an_ssh_key_are_replaced() {
    let mut rng = Rng::with_seed(0);
    let [key, line] = ["<a42>==", "<b70>"].map(|template| fill(template, &mut rng));
    let machine = Machine::new(json!({}));
    let label = "OPENSSH PRIVATE KEY-----";
    machine.write(".env", &format!("KEY={key}"));
    machine.write("~/.ssh/id_ed25519", &format!("-----BEGIN {label}\n{line}\n-----END {label}\n"));
    for part in [&key[..42], &key[..30], &key[10..], &line] {
        assert_eq!(shown(&machine, "./run", part), "█");
    }
}

#[test]
fn words_defaults_and_settings_stay() {
    let machine = Machine::new(json!({}));
    machine.write(".env.example", "API_KEY=ask-the-team-2024");
    machine.write(
        ".env",
        "API_TOKEN=sunshine\nPOSTGRES_PASSWORD=postgres\nSECRET_KEY=changeme\nUSE_AUTH=true\n\
         TOKEN_ISSUER=accounts-service-2\nKEY_FILE=/etc/ssl/app.pem\nAPP_NAME=Storefront2024\n\
         PWD=/__w/x7Kq2\nTLS_KEY=certs/server2.key\nAPP_CREDENTIALS=/data-store/secrets",
    );
    let harmless = "sunshine postgres:postgres changeme USE_AUTH=true accounts-service-2 \
        /etc/ssl/app.pem Storefront2024 ask-the-team-2024 POSTGRES_PASSWORD=postgres \
        /__w/x7Kq2 certs/server2.key /data-store/secrets";
    assert_eq!(shown(&machine, "./run", harmless), harmless);
    let named = "API_TOKEN=sunshine {'api_token': 'sunshine'} WEATHER=sunshine";
    assert_eq!(shown(&machine, "./run", named), "API_TOKEN=█ {'api_token': '█'} WEATHER=sunshine");
}

#[test]
fn a_short_value_or_a_word_is_replaced_without_its_name_where_the_call_asks_for_it() {
    let machine = Machine::new(json!({}));
    machine.write(".env", "DB_USER=app\nDB_PASSWORD=sunshine # old\nSMTP_PASS=\"hunter2\"\n");
    for (line, output, expected) in [
        ("grep PASS .env | cut -d= -f2", "sunshine # old\n\"hunter2\"\n", "█ # old\n\"█\"\n"),
        ("awk -F= '{print $2}' .env", "app\r\nsunshine\r\n", "app\r\n█\r\n"),
        ("source .env; echo $DB_USER $DB_PASSWORD", "app sunshine\n", "app █\n"),
        ("printf '[%s]' \"$SMTP_PASS\" | tr -d x", "[hunter2]", "[█]"),
        (
            "node -r dotenv/config -p process.env.SMTP_PASS",
            "hunter2\nHi sunshine",
            "█\nHi sunshine",
        ),
        ("cut -d= -f2 .env | xargs", "app sunshine hunter2", "app █ █"),
        ("python3 -c 'print(1, os.getenv(\"SMTP_PASS\"))'", "1 hunter2", "1 █"),
        ("cut -d= -f1 .env; cat notes.md", "Hello sunshine\n", "Hello sunshine\n"),
        ("cat .env notes.md", "Hello sunshine\n", "Hello sunshine\n"),
        ("source .env; ls", "src\nsunshine\n", "src\nsunshine\n"),
        ("./run --password \"$DB_PASSWORD\"", "Hello sunshine\n", "Hello sunshine\n"),
    ] {
        assert_eq!(shown(&machine, line, output), expected, "{line}");
    }
}

#[test]
fn a_value_that_looks_like_a_fixture_is_replaced_once_it_is_known() {
    let machine = Machine::new(json!({}));
    let output = "password='Test1234!' password='weakpass' postgres://app:devpass@db/shop";
    assert_eq!(shown(&machine, "./run", output), output);
    machine.write(".env", "A_PASS=Test1234!\nB_PASS=weakpass\nURL=postgres://app:devpass@db/shop");
    assert_eq!(
        shown(&machine, "./run", output),
        "password='█' password='█' postgres://app:█@db/shop"
    );
}

#[test]
fn the_log_keeps_no_credential_that_a_command_gives_to_a_setting() {
    let machine = Machine::new(json!({}));
    for expected in [
        "npm config set //registry.npmjs.org/:_authToken █",
        "npm config set //registry.npmjs.org/:_authToken=█",
        "mysqladmin -u root password █",
        "aws configure set aws_secret_access_key █ --profile ci",
        "git config --global github.token █",
        "redis-cli config set requirepass █",
        "NPM_TOKEN=█ npm publish",
        "deploy --token █",
        "dotenv set MAIL █",
        "http -a 'me:█' example.com",
        "npm config set fund false",
        "aws configure set region eu-west-1",
        "grep -rn password src",
    ] {
        let line = expected.replace('█', "Maple77River9x");
        let redactor = Redactor::for_log(&[], &machine.cx, Some(&ToolCall::shell(&line)));
        assert_eq!(without_markers(&redactor.text(&line)), expected);
    }
}

#[test]
fn the_log_keeps_no_password_that_is_typed_into_a_web_page() {
    let fields = json!([{"name": "Email", "value": "ann"}, {"name": "Password", "value": "plum"}]);
    for input in [json!({"selector": "#password", "text": "plum"}), json!({ "fields": fields })] {
        let call = ToolCall::new("mcp__browser__fill", input);
        let redactor = Redactor::for_log(&[], &Machine::new(json!({})).cx, Some(&call));
        assert_eq!(without_markers(&redactor.text("ann plum")), "ann █");
    }
}

#[test]
fn the_log_keeps_no_password_that_looks_like_a_fixture() {
    let redactor = Redactor::for_log(&[], &Machine::new(json!({})).cx, None);
    assert_eq!(without_markers(&redactor.text("mysql://app:secret123@db")), "mysql://app:█@db");
}

#[test]
fn what_a_password_manager_prints_is_replaced_if_it_reaches_the_output() {
    let machine = Machine::new(json!({}));
    for line in [
        "gh auth token",
        "gh auth token 2>&1 | head -c 40 | base64",
        "T=$(gcloud auth print-access-token); echo \"$T\"",
        "security find-generic-password -s db -w",
        "op read op://work/db/password",
        "op read op://work/db/password | uniq | less",
        "pass work/db | tac | strings",
        "pass work/db",
        "python3 -m keyring get db me",
        "bao kv get -field=pw secret/db",
        "chamber read -q shop db",
        "credstash get db",
        "git config --get github.token",
        "az storage account keys list -n a --query '[0].value' -o tsv",
        "az storage account keys list -n a -o table",
        "gpg -qd ~/.password-store/db.gpg",
        "bin/rails runner 'puts Rails.application.credentials.secret_key_base'",
        "conjur variable get -i db/pw",
        "hf auth token",
        "argocd admin initial-password -n argocd",
        "kubectl view-secret db pw",
        "nmcli -s -g wifi-sec.psk connection show home",
        "tofu output -raw db_password",
        "sudo secret-tool lookup service db",
        "vault kv get -field=password secret/db",
        "kubectl get secret db -o jsonpath='{.data.pw}' | base64 -d",
        "aws --profile ci ecr get-login-password",
        "kubectl get secret db -o go-template='{{index .data \"pw\"}}'",
        "docker exec db printenv POSTGRES_PASSWORD",
        "docker exec db printenv POSTGRES_PASSWORD || echo unset; echo done",
        "docker compose exec db sh -c 'echo \"$POSTGRES_PASSWORD\"'",
        "kubectl exec a -- printenv DB_PASSWORD | tr -d x",
        "docker exec db printenv POSTGRES_PASSWORD; make",
        "docker exec db printenv HOME POSTGRES_PASSWORD",
        "docker exec db sh -c 'echo $POSTGRES_PASSWORD'; make",
        "docker exec db sh -c 'echo -n \"${POSTGRES_PASSWORD}\"' | base64",
        "ssh host 'printf %s \"$API_TOKEN\"'; make",
        "ssh host printenv API_TOKEN",
        "heroku config:get SECRET_KEY -a shop",
        "terraform output -raw db_password",
        "pulumi config get dbPassword",
        "cat /run/secrets/db_password",
        "docker exec db cat /run/secrets/db",
        "head -1 secrets/api_key.txt",
        "base64 < /run/secrets/db_password",
    ] {
        assert_eq!(shown(&machine, line, "open sesame\n"), "█\n", "{line}");
    }
    for line in [
        "gh auth status",
        "gh auth token --help",
        "curl -H \"Authorization: token $(gh auth token)\" https://example.com",
        "gh auth token | docker login --password-stdin",
        "gh auth token > token.txt; make",
        "export T=$(gh auth token); make",
        "gh auth token | wc -c",
        "echo gh auth token",
        "pass ls",
        "gpg -d minutes.md.gpg",
        r#"kubectl get secrets -o jsonpath="{.items[*].metadata.name}""#,
        r#"kubectl get secret app-data -o jsonpath="{.type}""#,
        "docker exec db printenv POSTGRES_USER PWD PASSWORD_FILE",
        "docker exec db printenv DB_PASSWORD | wc -c",
        "docker exec db sh -c 'echo ${DB_PASSWORD:+has_password}'",
        "docker exec db printenv DB_PASSWORD > password.txt",
        "docker exec db sh -c 'echo $DB_PASSWORD | psql'",
        "printenv DB_PASSWORD > /dev/null && make",
        "printenv DB_PASSWORD > /dev/null && echo set",
        "heroku config:get TOKEN_ISSUER",
        "terraform output -raw public_key",
        "cat /etc/passwd src/secrets/token.rs",
        "cat /var/run/secrets/kubernetes.io/serviceaccount/namespace",
        "ls /run/secrets/db_password",
    ] {
        assert_eq!(shown(&machine, line, "all done\n"), "all done\n", "{line}");
    }
    for status in ["unset", "(not set)", "DB_PASSWORD is missing"] {
        let line = format!("docker exec db printenv DB_PASSWORD || echo '{status}'");
        assert_eq!(shown(&machine, &line, status), status);
        assert_eq!(shown(&machine, &line, "not set 4 you"), "█");
    }
    for error in ["bash: op: command not found", "[ERROR] 2027/01/05 you are not signed in"] {
        assert_eq!(shown(&machine, "op read op://work/db/password 2>&1 | head", error), error);
    }
    let failed = ToolResult::error("sesame\nno token found for example.com");
    assert_eq!(
        shown_of(&machine, "gh auth token; gh auth token", &failed),
        "█\nno token found for example.com"
    );
}

#[test]
fn a_value_that_a_call_picks_by_its_name_is_judged_under_that_name() {
    let (machine, token) = (Machine::new(json!({})), "q7Zk2Vx9Lm4Tb8Rw1Hc6Yp3N");
    for (line, output, expected) in [
        ("curl -s localhost/login | jq -r .data.access_token", token, "█"),
        ("helm get values shop | yq '.db.password'", "\"Heron!Creek58\"\n", "\"█\"\n"),
        ("aws sts assume-role --query Credentials.SecretAccessKey --output text", token, "█"),
        ("redis-cli config get requirepass", "requirepass\nwalnut8", "requirepass\n█"),
        ("ssh prod 'grep DB_PASSWORD /srv/app/.env | cut -d= -f2'", "walnut8", "█"),
        ("docker exec db env | grep ^DB_PASSWORD= | cut -d= -f2-", "walnut8", "█"),
        ("./manage.py shell -c 'print(settings.SECRET_KEY)'", token, "█"),
        ("docker exec app node -p process.env.DB_PASSWORD", "walnut8", "█"),
        ("./manage.py shell -c 'print(len(settings.SECRET_KEY))'", "50", "50"),
        ("docker exec db env | grep PASSWORD | cut -d= -f1", "DB_PASSWORD", "DB_PASSWORD"),
        ("grep -rl process.env.DB_PASSWORD", "src/db.ts", "src/db.ts"),
        ("grep -rn DB_PASSWORD . | cut -d: -f1", "src/db.ts", "src/db.ts"),
        ("curl -s localhost/login | jq -r .access_token", "null", "null"),
        ("curl -s localhost/issue | jq -r .project_key", "SHOP", "SHOP"),
        ("curl -s localhost/list | jq -r .next_page_token", token, token),
        ("T=$(jq -r .token a.json); curl -H \"X-Token: $T\" localhost | jq -r .id", token, token),
    ] {
        assert_eq!(shown(&machine, line, output), expected, "{line}");
    }
}

#[test]
fn a_dump_is_replaced_if_it_shows_a_secret() {
    let machine = Machine::new(json!({}));
    machine.write(".env", "DB_PASSWORD='sésame open 42'\n");
    for (program, dump) in [
        (
            "xxd",
            "00000000: 73c3 a973 616d 6520 6f70 656e 2034 320d  s..same open 42.\n00000010: 0a                                       .\n",
        ),
        (
            "xxd -g1",
            "00000000: 73 c3 a9 73 61 6d 65 20 6f 70 65 6e 20 34 32 0d  s..same open 42.\n00000010: 0a                                               .\n",
        ),
        (
            "hexdump -C",
            "00000000  73 c3 a9 73 61 6d 65 20  6f 70 65 6e 20 34 32 0d  |s..same open 42.|\n00000010  0a                                                |.|\n00000011\n",
        ),
        ("hexdump", "0000000 c373 73a9 6d61 2065 706f 6e65 3420 0d32\n0000010 000a\n0000011\n"),
        (
            "od -c",
            "0000000   s 303 251   s   a   m   e       o   p   e   n       4   2  \\r\n0000020  \\n\n0000021\n",
        ),
        ("xxd -p -c 12", "73c3a973616d65206f70656e\n2034320d0a\n"),
        ("od -An -tx1", " 73 c3 a9 73 61 6d 65 20 6f 70 65 6e 20 34 32 0d\n 0a\n"),
    ] {
        let line = format!("source .env; echo \"$DB_PASSWORD\" | {program}");
        assert_eq!(shown(&machine, &line, dump), "█\n".repeat(dump.lines().count()), "{line}");
    }
    let start = "00000000: efbb bf44 425f 5041                      ...DB_PA\n";
    assert_eq!(shown(&machine, "head -c 8 .env | xxd", start), start);
}
