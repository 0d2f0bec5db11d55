//! The programs that run a command on another host or in a container.

use crate::Place::{self, Container, Host};

/// How such a program reads its arguments.
///
/// In its [options](crate::Options), `chdir` names the folder to run in, `env` a variable, `code`
/// text for a shell, `entrypoint` the program, and `volume` and `mount` what is mounted.
#[derive(Clone, Copy)]
pub struct Remote {
    pub place: Place,
    pub options: &'static str,
    /// How many operands come before the command, as the name of a host or a container does.
    pub skipped: usize,
    pub takes: Takes,
}

/// What follows those operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    /// A program and its arguments.
    Program,
    /// More options, usually ending in `--`, and then a program.
    AfterOptions,
    /// More options, and then code for a shell. With no code, the shell reads the input.
    Code,
}

/// Most options of `docker run` take a value, so this lists those that do not.
const DOCKER: &str = "volume|v= mount= [chdir]|workdir|w= env|e= entrypoint= user|u= p= l= m= h= \
    a= c= dry-run detach interactive tty rm init privileged read-only publish-all quiet sig-proxy \
    oom-kill-disable disable-content-trust use-api-socket build service-ports use-aliases \
    remove-orphans quiet-pull quiet-build replace rmi latest rootfs env-host http-proxy *=";
const KUBECTL: &str = "namespace|n= container|c= filename|f= env= l= o= dry-run? stdin tty quiet \
    rm attach command expose privileged leave-stdin-open share-processes *=";
const SSH: &str = "B= b= c= D= E= e= F= I= i= J= L= l= m= O= o= p= Q= R= S= W= w= [dry-run]|G|V|N";

/// How the command with this [path](crate::Invocation::path) runs another one elsewhere.
pub fn remote(path: &[&str]) -> Option<Remote> {
    use Takes::{AfterOptions, Code, Program};
    let (place, options, skipped, takes) = match path {
        ["docker" | "podman" | "nerdctl" | "finch", .., "run" | "exec"] => {
            (Container, DOCKER, 1, Program)
        }
        ["kubectl" | "oc", "exec" | "run" | "debug" | "rsh"] => {
            (Container, KUBECTL, 1, AfterOptions)
        }
        ["lxc" | "incus", "exec"] => (Container, "env= [chdir]|cwd= user= group=", 1, AfterOptions),
        ["ddev", "exec"] => (Container, "service|s= [chdir]|dir|d=", 0, Code),
        ["aws", "ecs", "execute-command"] => (Container, "[code]|command= *=", 0, Code),
        ["ssh"] => (Host, SSH, 1, Code),
        ["vagrant", "ssh"] => (Host, "[code]|command|c=", 1, Code),
        ["fly", "ssh", "console"] => (Host, "[code]|command|C= app|a= user|u= machine=", 0, Code),
        ["gcloud", "compute", "ssh"] => (Host, "[code]|command= zone= project=", 1, Code),
        ["heroku", "run"] => (Host, "app|a= remote|r= size|s= env|e= type=", 0, Code),
        _ => return None,
    };
    Some(Remote { place, options, skipped, takes })
}

/// The program that gets the arguments of `docker run`, if the image called `name` is one tool.
pub fn entry_point(name: &str) -> Option<&str> {
    match name {
        "terraform" | "pulumi" | "kubectl" | "helm" | "flyway" | "rclone" | "git" => Some(name),
        "opentofu" => Some("tofu"),
        "aws-cli" => Some("aws"),
        _ => None,
    }
}
