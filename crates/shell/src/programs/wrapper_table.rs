//! The programs that run another command, and where in their arguments it starts.

/// How a wrapper reads its arguments.
///
/// In its [options](crate::Options), `chdir` names the folder to run in, `code` text for a shell,
/// `module` makes the command a Python module, and `dry-run` means that nothing runs.
#[derive(Clone, Copy)]
pub struct Wrapper {
    pub options: &'static str,
    /// How many operands come before the command, as a duration does for `timeout`.
    pub skipped: usize,
    pub form: Form,
}

/// What a wrapper makes of the words that are left.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// A program and its arguments, after any assignments.
    Program,
    /// The same, or with no words a shell that reads the input.
    ProgramOrShell,
    /// A built-in command of this very shell, or a program.
    Builtin,
    /// The same, or a function.
    Keyword,
    /// A program or a script, run by a package manager.
    Runner,
    /// A program, after `--`.
    Separated,
    /// Code for a shell, joined by spaces.
    Joined,
    /// Code for a shell in each word.
    Each,
    /// Nothing: a shell runs the `code` option or else the input. Options may come anywhere,
    /// unless a `user` option is followed by a program.
    Shell,
}

impl Form {
    const fn after(self, options: &'static str) -> Wrapper {
        Wrapper { options, skipped: 0, form: self }
    }
}

impl Wrapper {
    const fn skipping(self, skipped: usize) -> Self {
        Self { skipped, ..self }
    }
}

use Form::{Builtin, Each, Joined, Keyword, Program, ProgramOrShell, Runner, Separated, Shell};

const NPX: &str = "package|p= [code]|call|c= workspace|w= prefix= registry= cache=";
const UV: &str = "with|w= with-editable= with-requirements= python|p= [chdir]|directory= project= \
    package= extra= group= only-group= no-group= env-file= index= index-url|i= from= module|m";

/// The wrapper called `program`.
pub fn wrapper(program: &str) -> Option<Wrapper> {
    Some(match program {
        "command" => Builtin.after("[dry-run]|v|V"),
        "builtin" => Builtin.after(""),
        "noglob" | "nocorrect" | "coproc" => Keyword.after(""),
        "time" => Keyword.after("format|f= output|o="),
        "exec" => Program.after("a="),
        "sudo" | "run0" | "gsudo" => ProgramOrShell.after(
            "user|u= group|g= host|h= prompt|p= close-from|C= chdir|D= chroot|R= role|r= type|t= \
             command-timeout|T= other-user|U= preserve-env? [dry-run]|list|l|validate|v|V|edit|e",
        ),
        "doas" => ProgramOrShell.after("u= a= [dry-run]|C="),
        "pkexec" => ProgramOrShell.after("user="),
        "sg" => Joined.after("").skipping(1),
        "su" => Shell.after("[code]|command|session-command|c= shell|s= group|g= G= w="),
        "runuser" => Shell.after("[code]|command|c= user|u= shell|s= group|g= G="),
        "script" => Shell.after("[code]|command|c="),
        "at" | "batch" => Shell.after("[dry-run]|l|c|r|d"),
        "nix-shell" => Shell.after("[code]|run|command="),
        "env" => Program.after("unset|u= chdir|C= [split]|split-string|S= argv0|a= P="),
        "nohup" | "setsid" | "busybox" | "toybox" | "coreutils" | "chronic" | "unbuffer"
        | "ifne" | "fakeroot" | "eatmydata" | "torsocks" | "cross-env" | "shx" | "winpty"
        | "valgrind" | "firejail" | "catchsegv" | "rlwrap" | "arch" | "prlimit" | "numactl"
        | "rtk" | "tini" | "lvm" | "dumb-init" | "nocache" | "xcrun" | "dbus-run-session"
        | "systemd-inhibit" => Program.after(""),
        "timeout" => Program.after("signal|s= kill-after|k=").skipping(1),
        "nice" => Program.after("adjustment|n="),
        "ionice" => Program.after("class|c= classdata|n= [dry-run]|pid|p"),
        "chrt" | "taskset" => Program.after("[dry-run]|pid|p").skipping(1),
        "gosu" | "su-exec" | "setuidgid" | "faketime" | "setarch" | "envdir" => {
            Program.after("").skipping(1)
        }
        "chroot" => ProgramOrShell.after("userspec= groups=").skipping(1),
        "flock" => {
            Program.after("[code]|command|c= timeout|wait|w= conflict-exit-code|E=").skipping(1)
        }
        "stdbuf" => Program.after("input|i= output|o= error|e="),
        "caffeinate" => Program.after("t= w="),
        "cpulimit" => Program.after("limit|l="),
        "sandbox-exec" => Program.after("f= n= p= D="),
        "sshpass" => Program.after("p= f= d= P="),
        "proxychains" | "proxychains4" => Program.after("f="),
        "strace" | "ltrace" | "dtruss" => Program.after("e= o= p= s= u= E= P= a= b= I= O= S= X="),
        "xvfb-run" => Program.after("server-args|s= server-num|n= auth-file|f= error-file|e= w="),
        "unshare" => ProgramOrShell.after("[chdir]|wd|w= root|R= setuid|S= setgid|G= propagation="),
        "nsenter" => ProgramOrShell.after("target|t= setuid|S= setgid|G="),
        "setpriv" => Program.after("reuid= regid= groups= inh-caps= bounding-set="),
        "systemd-run" => Program.after(
            "user unit|u= property|p= setenv|E= uid= gid= [chdir]|working-directory= on-active= \
             slice=",
        ),
        "screen" => Program.after("S= c= p= t= [dry-run]|X|-ls|r"),
        "wsl" => Joined.after("distribution|d= user|u= [chdir]|cd= exec|e [dry-run]|list|l"),
        "watch" => Joined.after("interval|n= differences|d? equexit|q= exec|x"),
        "entr" => Joined.after(""),
        "watchexec" => Joined.after("watch|w= exts|e= ignore|i= filter|f= debounce|d="),
        "nodemon" => Shell.after("[code]|exec|x="),
        "concurrently" => Each.after("names|n= prefix|p= prefix-colors|c="),
        "hyperfine" => {
            Each.after("[code]|prepare|p|setup|s|cleanup|c= warmup|w= runs|r= command-name|n=")
        }
        "bwrap" | "op" | "doppler" | "aws-vault" | "infisical" | "saml2aws" | "teller" | "sops"
        | "gdb" | "perf" | "mise" => Separated.after(""),
        "dotenv" | "dotenv-cli" => Program.after("e|f|file= v= c?"),
        "env-cmd" => Program.after("file|f= environments|e= rc-file|r="),
        "cross-env-shell" => Joined.after(""),
        "corepack" => Program.after(""),
        "npx" | "bunx" | "pnpx" => Runner.after(NPX),
        "uvx" => Runner.after(UV),
        _ => return None,
    })
}

/// The wrapper that `program` is with this subcommand.
pub fn subcommand_wrapper(program: &str, subcommand: &str) -> Option<Wrapper> {
    Some(match (program, subcommand) {
        ("uv", "run") => Runner.after(UV),
        ("npm" | "pnpm" | "yarn" | "bun", "exec" | "dlx" | "x") => Runner.after(NPX),
        ("poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "pixi" | "pipx" | "devbox", "run") => {
            Runner.after("spec= environment|e=")
        }
        ("conda" | "mamba" | "micromamba", "run") => Runner.after("name|n= prefix|p= [chdir]|cwd="),
        ("bundle" | "asdf" | "pyenv" | "rbenv", "exec") => Runner.after(""),
        ("rtk", "proxy" | "run" | "err" | "test" | "summary") => Program.after("[code]|command|c="),
        ("dotenvx" | "foreman", "run") => Program.after("env-file|f= env|e="),
        ("railway", "run") => Program.after("service|s= environment|e="),
        ("chamber", "exec") => Separated.after(""),
        ("rustup", "run") | ("direnv", "exec") => Program.after("").skipping(1),
        ("nix", "develop" | "shell") => Separated.after(""),
        (
            "tmux",
            "new" | "new-session" | "new-window" | "neww" | "split-window" | "splitw" | "run-shell",
        ) => Joined.after("[chdir]|c= s= n= t= e= x= y= l= F="),
        ("tmux", "send-keys" | "send") => Each.after("t= N="),
        _ => return None,
    })
}

/// Whether `program` only talks about a command in its arguments, runs it on another machine, or
/// has an `rm` of its own.
pub fn runs_nothing_here(program: &str) -> bool {
    const PROGRAMS: &str = "man info tldr help whatis apropos type history complete compgen \
        logger say wall cowsay figlet notify-send hookgate claude codex gemini file stat du \
        docker podman nerdctl kubectl oc adb lxc incus vagrant multipass limactl docker-compose devcontainer heroku fly \
        railway gcloud gsutil aws az mc hadoop hdfs npm pnpm yarn bun cargo gh svn hg dvc";
    crate::word::is_listed(PROGRAMS, program)
}
