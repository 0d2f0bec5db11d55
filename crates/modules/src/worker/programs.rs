//! The programs that end with a worker, or with the module that started them.
//!
//! Each leads a process group, so whatever it has started in turn ends with it.

use std::collections::BTreeMap;

use hookgate_platform::daemon::{self, Process};

const SIGKILL: i32 = 9;

#[derive(Default)]
pub(super) struct Programs {
    /// For each program that was started on QuickJS, the module that did so.
    modules: BTreeMap<u32, usize>,
    /// Bun or Node, if that is the engine.
    pub runtime: Option<u32>,
    /// The children of the runtime that were `unref`ed.
    released: Vec<u32>,
}

impl Programs {
    pub fn add(&mut self, pid: u32, module: usize) {
        self.modules.insert(pid, module);
    }

    /// Lets a program outlive the worker.
    pub fn release(&mut self, pid: u32) {
        if self.modules.remove(&pid).is_none() {
            self.released.push(pid);
        }
    }

    /// Forgets those that have ended, before another process can get the same id.
    pub fn forget_ended(&mut self) {
        self.modules.retain(|&pid, _| daemon::signal(-pid.cast_signed(), 0).is_ok());
        self.released.retain(|&pid| Process::find(pid).is_some());
    }

    pub fn kill_those_of(&mut self, module: usize) {
        let owned = self.modules.extract_if(.., |_, owner| *owner == module);
        owned.for_each(|(pid, _)| daemon::end_group(pid));
    }

    pub fn kill_all(&mut self) {
        self.forget_ended();
        self.modules.keys().copied().for_each(daemon::end_group);
        match self.runtime {
            Some(pid) if self.released.is_empty() => daemon::end_group(pid),
            // Its children are all in its group, so they can only be spared together.
            Some(pid) => _ = daemon::signal(pid.cast_signed(), SIGKILL),
            None => {}
        }
    }
}
