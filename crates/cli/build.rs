//! Links a release build for Linux as a static, position-independent executable.
//!
//! hookgate is a new process for every event, and loading shared libraries would be a third of its
//! time. `-C target-feature=+crt-static` does the same, but only with `--target`, which neither
//! `cargo install` nor a plain `cargo build` passes. Where the static C library is not installed,
//! the build is an ordinary one.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The shared libraries that the standard library asks for.
const SHARED: [&str; 7] = ["c", "m", "dl", "rt", "util", "pthread", "gcc_s"];
/// The archives that take their place.
const ARCHIVES: [&str; 4] = ["libc.a", "libm.a", "libgcc.a", "libgcc_eh.a"];

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let var = |name: &str| env::var(name).unwrap_or_default();
    let wanted = var("PROFILE") == "release"
        && var("TARGET").ends_with("-linux-gnu")
        && var("TARGET") == var("HOST")
        && var("RUSTC_LINKER").is_empty()
        && !var("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if !wanted || !ARCHIVES.into_iter().chain(["rcrt1.o"]).all(is_installed) {
        return Ok(());
    }
    // The linker takes a text file that is named like a library for a script.
    let scripts = PathBuf::from(var("OUT_DIR"));
    let group = format!("GROUP(-l:{})\n", ARCHIVES.join(" -l:"));
    for name in SHARED {
        fs::write(scripts.join(format!("lib{name}.so")), &group)?;
    }
    // The standard library spawns without a fork only if the weak symbol is there.
    let spawn = "-Wl,--undefined=posix_spawn_file_actions_addchdir_np";
    let search = format!("-L{}", scripts.display());
    let compact = unpacks_relocations().then_some("-Wl,-z,pack-relative-relocs");
    for arg in [&search, "-static-pie", spawn].into_iter().chain(compact) {
        println!("cargo::rustc-link-arg-bins={arg}");
    }
    Ok(())
}

/// Whether the C library's start-up code reads the compact form of relocations.
fn unpacks_relocations() -> bool {
    let version = answer("getconf", "GNU_LIBC_VERSION");
    let minor = version.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
    minor.is_some_and(|minor| minor >= 36)
}

fn is_installed(file: &str) -> bool {
    Path::new(&answer("cc", &format!("-print-file-name={file}"))).is_absolute()
}

fn answer(program: &str, arg: &str) -> String {
    let stdout = Command::new(program).arg(arg).output().map(|output| output.stdout);
    String::from_utf8_lossy(&stdout.unwrap_or_default()).trim().into()
}
