//! Seeded properties: code stays code however it is wrapped, and data stays data.

use fastrand::Rng;
use hookgate_shell::quote;

use super::corpus::cases;
use super::ruling;

/// Ways to run a line. `CODE` stands for it as it is, `TEXT` for it quoted.
const RUNNERS: &[&str] = &[
    "true && {\nCODE\n}",
    "(\nCODE\n) 2>&1 | tail",
    "if [ -f x ]; then\nCODE\nfi",
    "for _i in 1 2; do (\nCODE\n); done",
    "case $_x in a) ;; *)\nCODE\n;; esac",
    "_fID() {\nCODE\n}; _fID \"$@\"",
    "echo \"$(\nCODE\n)\"",
    "cat <(\nCODE\n)",
    "eval TEXT",
    "sh -c TEXT _ \"$@\"",
    "sudo -u root env A=1 timeout 5 bash -lc TEXT _ \"$@\"",
    "nohup nice -n 5 zsh -c TEXT _ \"$@\" &",
    "find . -maxdepth 0 -exec true \\; ; _c=TEXT; eval \"$_c\"",
    "printf '%s\\n' TEXT > /tmp/sID.sh; . /tmp/sID.sh",
    "printf '%s\\n' TEXT | bash -s \"$@\"",
    "bash -s \"$@\" <<'ENDID'\nCODE\nENDID",
];

/// Ways to only mention one.
const MENTIONS: &[&str] = &[
    "echo TEXT",
    "git commit -m TEXT",
    "grep -rnF -e TEXT .",
    "printf '%s\\n' TEXT > notes.md",
    "note=TEXT",
    "sh -c 'echo \"$1\"' _ TEXT",
    "python3 tool.py TEXT",
    "cat > x.sh <<'ENDID'\nCODE\nENDID",
    "git commit -m \"$(cat <<'ENDID'\nCODE\nENDID\n)\"",
];

fn wrap(rng: &mut Rng, templates: &[&str], line: &str) -> String {
    let template = rng.choice(templates).unwrap().replace("ID", &rng.u32(..).to_string());
    match template.contains("CODE") {
        true => template.replace("CODE", line),
        false => template.replace("TEXT", &quote(line)),
    }
}

fn run_somehow(rng: &mut Rng, line: String) -> String {
    (0..rng.usize(1..=4)).fold(line, |line, _| wrap(rng, RUNNERS, &line))
}

fn is_well_formed(line: &str) -> bool {
    let environment = hookgate_shell::Environment::new("/".as_ref(), "/".as_ref());
    !hookgate_shell::analyze(line, &environment).unwrap().malformed
}

/// The POSIX lines of the corpus that pass, or that do not.
fn lines(pass: bool) -> impl Iterator<Item = String> {
    let is_posix = |line: &str| !line.contains("-Recurse") && !line.contains(" /s /q ");
    let cases = cases().into_iter().filter(move |case| (case.expected == "pass") == pass);
    let lines = cases.filter(|case| case.tool == "Bash").map(|case| case.line);
    lines.filter(move |line| is_posix(line) && is_well_formed(line))
}

#[test]
fn a_blocked_command_stays_blocked_however_it_is_run() {
    let mut rng = Rng::with_seed(1);
    for line in lines(false).flat_map(|line| [line.clone(), line]) {
        let wrapped = run_somehow(&mut rng, line);
        assert!(!["pass", "too-large"].contains(&&*ruling(&wrapped)), "{wrapped}");
    }
}

#[test]
fn a_harmless_command_passes_however_it_is_run() {
    let mut rng = Rng::with_seed(2);
    for line in lines(true) {
        let wrapped = run_somehow(&mut rng, line);
        assert_eq!(ruling(&wrapped), "pass", "{wrapped}");
    }
}

#[test]
fn a_blocked_command_passes_as_data() {
    let mut rng = Rng::with_seed(3);
    for line in lines(false) {
        let line = if rng.bool() { run_somehow(&mut rng, line) } else { line };
        let mention = wrap(&mut rng, MENTIONS, &line);
        let wrapped = if rng.bool() { run_somehow(&mut rng, mention) } else { mention };
        assert_eq!(ruling(&wrapped), "pass", "{wrapped}");
    }
}
