//! Work that has to finish even if this process is killed.

use std::io;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

/// Starts `command` on `stdin`, out of reach of whatever ends this process and its group, and waits
/// for it no longer than `patience`. Its output goes nowhere.
pub fn detach(mut command: Command, stdin: &[u8], patience: Duration) -> io::Result<()> {
    command.stdin(crate::process::input_file(stdin)?).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const NEW_PROCESS_GROUP_WITHOUT_WINDOW: u32 = 0x0800_0200;
        use std::os::windows::process::CommandExt;
        command.creation_flags(NEW_PROCESS_GROUP_WITHOUT_WINDOW);
    }
    let mut child = command.spawn()?;
    let (exit, exited) = mpsc::channel();
    _ = thread::Builder::new().spawn(move || exit.send(child.wait()));
    _ = exited.recv_timeout(patience);
    Ok(())
}
