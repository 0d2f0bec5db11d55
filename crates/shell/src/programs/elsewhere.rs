//! Commands that run on another host or in a container.

use super::Call;
use crate::eval::{Result, Shell, unknown};
use crate::mark::{self, FRESH};
use crate::word::join;
use crate::{Access, AccessKind, Options, Target, Word};

const RUN: &str = "volume|v= workdir|w= env|e= env-file= name= publish|p= user|u= network|net= \
    platform= entrypoint= mount= label|l= memory|m= cpus= gpus= hostname|h= add-host= cap-add= \
    security-opt= device= tmpfs= shm-size= restart= pull= ulimit= rm";

/// A folder of this host that a container can change.
struct Mount {
    host: Target,
    inside: Target,
}

impl Mount {
    /// What `access`, which is made in the container, touches of this folder.
    fn on_host(&self, access: &Access) -> Option<Target> {
        let rest = access.path.as_str().strip_prefix(self.inside.as_str());
        if let Some(rest) = rest.filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            return Some(self.host.join(&format!(".{rest}")));
        }
        let deletes_tree =
            access.kind == AccessKind::Delete && access.recursive && !access.path.is_unknown();
        (deletes_tree && access.path.may_contain(self.inside.exact()?)).then(|| self.host.clone())
    }
}

impl Shell<'_> {
    /// Follows `ssh`. The folder on the other host is not known, and is taken to be scratch, so
    /// only absolute paths and its home folder count.
    pub(super) fn ssh(&mut self, call: Call) -> Result {
        const SPEC: &str = "B= b= c= D= E= e= F= I= i= J= L= l= m= O= o= p= Q= R= S= W= w=";
        let after_host = Options::leading(SPEC, call.args).1.get(1..).unwrap_or_default();
        let code = match Options::leading(SPEC, after_host).1 {
            [] => self.take_stdin(),
            words => join(words, ' ').into(),
        };
        self.subshell(|shell| {
            shell.enter(&format!("/tmp/{FRESH}"))?;
            shell.set("HOME", format!("/home/{FRESH}"))?;
            shell.run_script(&code)
        })
    }

    /// Follows `docker run`. A container is scratch, except for the folders that it has mounted.
    pub(super) fn container(&mut self, call: Call) -> Result {
        self.print(unknown());
        let args = call.args.splitn(2, |arg| arg.as_str() == "run").nth(1).unwrap_or_default();
        let (options, image_and_command) = Options::leading(RUN, args);
        let mounts: Vec<_> =
            options.values("volume").filter_map(|it| self.mount(it.as_str())).collect();
        if mounts.is_empty() {
            return Ok(());
        }
        let (first, scratch) = (self.analysis.accesses.len(), format!("/tmp/{FRESH}"));
        let command =
            options.value("entrypoint").into_iter().chain(image_and_command.iter().skip(1));
        self.subshell(|shell| {
            shell.set("HOME", "/root")?;
            shell.enter(options.value("workdir").map_or(&scratch, Word::as_str))?;
            shell.start(command.cloned().collect())
        })?;
        for access in &mut self.analysis.accesses[first..] {
            self.budget.spend(16 * mounts.len())?;
            let on_host = mounts.iter().rev().find_map(|mount| mount.on_host(access));
            access.path = on_host.unwrap_or_else(|| Target::folded(scratch.clone()));
        }
        Ok(())
    }

    /// Reads `host:inside`. A plain name there is a volume's, and no folder.
    fn mount(&mut self, volume: &str) -> Option<Mount> {
        let is_folder = volume.starts_with(|c| matches!(c, '/' | '.') || mark::is_unknown(c));
        let mut parts = volume.split(':').filter(|_| is_folder && !volume.ends_with(":ro"));
        Some(Mount { host: self.resolve(parts.next()?), inside: self.resolve(parts.next()?) })
    }
}
