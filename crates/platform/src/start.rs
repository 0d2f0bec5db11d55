//! A cheaper start for a program that lives less than a millisecond.
//!
//! Before `main`, Rust's runtime sets up its message for a stack overflow, for which glibc parses
//! `/proc/self/maps`. That costs a tenth of `cat`. Without it, an overflow is a plain SIGSEGV.

/// Makes `$run`, a `fn() -> ExitCode`, the program's entry. The crate needs
/// `#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]`: only glibc hands the
/// arguments to a program that has no Rust `main`.
#[macro_export]
macro_rules! start_at {
    ($run:path) => {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        #[unsafe(no_mangle)]
        extern "C" fn main() -> std::ffi::c_int {
            $crate::start::run($run).into()
        }

        // The C library begins by relocating some fifty pages, with a page fault for each. A static
        // build that is linked with `--entry=start_prefaulted` has the kernel copy them all in one
        // call. That is before any Rust can run. A kernel before 5.14 refuses, which does no harm.
        #[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
        ::std::arch::global_asm!(
            ".pushsection .text.start_prefaulted, \"ax\"",
            ".globl start_prefaulted",
            "start_prefaulted:",
            "mov r8, rdx", // `_start` takes an argument there.
            "lea rdi, [rip + __init_array_start]",
            "and rdi, -4096",
            "lea rsi, [rip + _edata]",
            "sub rsi, rdi",
            "mov edx, 23", // MADV_POPULATE_WRITE
            "mov eax, 28", // madvise
            "syscall",
            "mov rdx, r8",
            "jmp _start",
            ".popsection",
        );

        #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
        fn main() -> std::process::ExitCode {
            $run()
        }
    };
}

/// All else that the runtime does around `main`.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "this stands in for the runtime")]
pub fn run(main: fn() -> std::process::ExitCode) -> u8 {
    use std::io::Write;

    // SAFETY: these calls take plain values, and no other thread exists yet.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        // Or else the first file that is opened would take the place of a closed stream.
        for stream in 0..3 {
            if libc::fcntl(stream, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
            }
        }
    }
    let exit = std::panic::catch_unwind(main).ok();
    _ = std::io::stdout().flush();
    // An `ExitCode` does not tell its number.
    (0..=u8::MAX).find(|&code| exit == Some(code.into())).unwrap_or(101)
}
