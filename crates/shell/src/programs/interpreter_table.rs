//! The programs that run code, and the options that tell where it comes from.

use crate::scripts::Language;
use crate::word::is_listed;

const NODE: &str = "[code]|eval|e|print|p|-pe= \
    [load]|require|r|import|loader|experimental-loader|preload= [dry-run]|check|c|v env-file= \
    input-type= conditions|C= tsconfig= project|P= [chdir]|cwd= config= run=";

/// The language and [options](Options) of `program`. `code` is an option whose value is code,
/// `load` one that names a file of code, and `script` one that names the main such file.
pub fn interpreter(program: &str) -> Option<(Language, &'static str)> {
    use Language::{Awk, JavaScript, Other, Perl, Php, Python, Ruby, Sh};
    Some(match program {
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "mksh" | "csh" | "tcsh" | "yash"
        | "rbash" => (Sh, "[inline]|c [stdin]|s [dry-run]|n o= O= [load]|rcfile|init-file="),
        "fish" | "nu" | "xonsh" => (Sh, "[code]|command|c|init-command|C= [dry-run]|no-execute|n"),
        "python" => (Python, "[code]|c= [module]|m= W= X= [dry-run]|V|h"),
        "node" | "tsx" | "ts-node" | "bun" | "zx" | "vite-node" | "jiti" => (JavaScript, NODE),
        "deno" => (JavaScript, "[code]|e= config|c= import-map= [load]|preload="),
        "ruby" => (Ruby, "[code]|e= r= I= [chdir]|C= E= in-place|i? F? W? x? [dry-run]|c"),
        "perl" => (Perl, "[code]|e|E= I= M? m? in-place|i? F? x? C? [dry-run]|c|v"),
        "php" => (Php, "[code]|r= [script]|f= d= c= [dry-run]|l|v|S"),
        "awk" => {
            (Awk, "[script]|file|f= [code]|source|e= assign|v= field-separator|F= [in-place]|i=")
        }
        "lua" | "luajit" | "rscript" | "julia" | "osascript" | "elixir" | "groovy" | "tclsh"
        | "expect" | "swift" | "kotlin" | "runghc" | "rust-script" | "bb" => (Other, "[code]|e|c="),
        "java" => (Other, "[script]|-jar= -cp|-classpath|class-path= module-path|p="),
        "go" => (Other, "[chdir]|C= -tags= -ldflags= -mod="),
        _ => return None,
    })
}

/// Whether `name` has the ending of a file of code.
pub fn is_script_name(name: &str) -> bool {
    const ENDINGS: &str =
        "sh bash zsh py js mjs cjs ts mts cts tsx jsx rb pl php lua go java ps1 swift";
    name.rsplit_once('.').is_some_and(|(_, ending)| is_listed(ENDINGS, ending))
}
