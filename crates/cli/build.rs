//! Links a release build for Linux as a static executable at a fixed address.
//!
//! hookgate is a new process for every event. Loading shared libraries would be a third of its
//! time, and relocating its tables to a random address a tenth. Its heap and stack are still placed
//! at random. Flags for rustc could do the same, but only with `--target`, which neither
//! `cargo install` nor a plain `cargo build` passes. Where the static C library is not installed,
//! the build is an ordinary one.

use std::path::PathBuf;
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
    if !wanted || !ARCHIVES.into_iter().all(is_installed) {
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
    for arg in [&search, "-static", "-no-pie", spawn] {
        println!("cargo::rustc-link-arg-bins={arg}");
    }
    Ok(())
}

fn is_installed(file: &str) -> bool {
    let found = Command::new("cc").arg(format!("-print-file-name={file}")).output();
    found.is_ok_and(|output| output.stdout.starts_with(b"/"))
}
