//! The other names of programs, which programs have subcommands, and their global options.

/// The usual name of `program`, under which the tables list it.
pub fn usual_name(program: &str) -> &str {
    match program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "python" | "pypy" | "pythonw" | "py" | "ipython" => "python",
        "node" | "nodejs" => "node",
        "gawk" | "mawk" | "nawk" => "awk",
        "egrep" | "fgrep" => "grep",
        "fdfind" => "fd",
        "powershell" => "pwsh",
        "hub" => "git",
        "flyctl" => "fly",
        "gradlew" => "gradle",
        "mvnw" => "mvn",
        "gmake" => "make",
        versioned @ ("ruby" | "perl" | "php" | "lua" | "bash" | "ksh" | "pip") => versioned,
        gnu @ ("grm" | "gfind" | "gxargs" | "gsed" | "gdd" | "gcp" | "gmv" | "gln" | "gtar"
        | "genv" | "gtimeout" | "gshred" | "ggrep") => &gnu[1..],
        _ => program,
    }
}

pub const GIT: &str = "C= c= git-dir= work-tree= namespace= config-env= super-prefix= attr-source= \
    exec-path? [help]|h|v";
const DOCKER: &str = "config= context|c= host|H= log-level|l= tls tlscacert= tlscert= tlskey= \
    connection= url= root= runroot= identity= namespace|n= address|a= storage-driver=";
const COMPOSE: &str = "file|f= project-name|p= profile= env-file= project-directory= ansi= \
    parallel= progress= host|H= context|c= log-level= dry-run";
const KUBECTL: &str = "namespace|n= context= kubeconfig= cluster= user= server|s= token= as= \
    as-group= as-uid= cache-dir= certificate-authority= client-certificate= client-key= \
    request-timeout= tls-server-name= username= password= profile= v= [help]|h";
const HELM: &str = "namespace|n= kube-context= kubeconfig= kube-apiserver= kube-token= \
    kube-as-user= registry-config= repository-cache= repository-config= burst-limit= qps=";
const AWS: &str = "profile= region= output= endpoint-url= query= color= ca-bundle= \
    cli-read-timeout= cli-connect-timeout= cli-binary-format=";
const GCLOUD: &str = "project= account= configuration= format= verbosity= billing-project= \
    impersonate-service-account= flags-file= access-token-file= [help]|h";
const PIP: &str = "python= log= proxy= retries= timeout= exists-action= trusted-host= cert= \
    client-cert= cache-dir= use-feature= use-deprecated= keyring-provider= [help]|h";
const UV: &str = "[chdir]|directory= project= cache-dir= config-file= color= python|p=";
const NPM: &str = "[chdir]|prefix|C= workspace|w= registry= cache= userconfig= loglevel= tag= otp=";
const PNPM: &str = "[chdir]|dir|cwd|prefix|C= filter|F= registry= reporter= loglevel= config=";

/// The [options](crate::Options) that may come after `path`, if a subcommand follows them. Only
/// those that take a value have to be listed.
pub fn options_before_subcommand(path: &[&str]) -> Option<&'static str> {
    Some(match path {
        ["git"] => GIT,
        ["docker" | "podman" | "nerdctl" | "finch", rest @ ..] => match rest {
            [] => DOCKER,
            ["compose"] => COMPOSE,
            ["container" | "volume" | "system" | "image" | "network" | "stack" | "machine"] => "",
            _ => return None,
        },
        ["kubectl" | "oc"] => KUBECTL,
        ["helm"] => HELM,
        ["aws"] | ["aws", _] => AWS,
        ["gcloud"] | ["gcloud", "compute"] => GCLOUD,
        ["gsutil"] => "h= o= u= i=",
        ["az"] => "subscription= output|o= query=",
        ["bq"] => "project_id= location= format= dataset_id=",
        ["gh" | "glab"] | ["gh" | "glab", "pr" | "mr" | "issue" | "repo" | "release" | "run"] => {
            "repo|R="
        }
        ["terraform" | "tofu"] => "[chdir]|-chdir= [help]|-help|h",
        ["terragrunt"] => "working-dir|terragrunt-working-dir= config|terragrunt-config=",
        ["pulumi"] => "[chdir]|cwd|C= stack|s= color= verbose|v=",
        ["cdk"] => "app|a= context|c= profile= role-arn|r= output|o=",
        ["pip"] | ["uv", "pip"] => PIP,
        ["uv"] => UV,
        ["npm"] => NPM,
        ["pnpm" | "yarn"] => PNPM,
        // With code to evaluate, as with `--help`, there is no subcommand.
        ["bun"] => "[chdir]|cwd= filter|F= [help]|eval|e|print|p",
        ["poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "pixi" | "pipx"] => {
            "[chdir]|directory|C= project|P="
        }
        ["cargo"] => "color= config= [chdir]|C= Z=",
        ["go"] => "[chdir]|C=",
        ["composer"] => "[chdir]|working-dir|d=",
        ["apt" | "apt-get"] => "option|o= config-file|c= target-release|t=",
        ["dnf" | "yum"] => "config|c= enablerepo= disablerepo= installroot= setopt=",
        ["systemctl"] => "host|H= machine|M= type|t= property|p= state= root=",
        ["svn" | "hg" | "jj"] => "repository|R= cwd= config= username= password=",
        ["tmux"] => "L= S= f=",
        ["fly" | "heroku"] | ["fly", "ssh"] => "app|a= config|c= access-token|t= remote|r=",
        ["vercel" | "netlify"] => "token|t= scope|S= [chdir]|cwd= auth=",
        ["firebase"] => "project|P= token= account= config|c=",
        ["supabase"] => "[chdir]|workdir= profile= output|o=",
        ["wrangler"] => "config|c= env|e= [chdir]|cwd=",
        ["doctl"] => "access-token|t= context= config|c= output|o=",
        ["alembic"] => "config|c= name|n= x=",
        ["flask"] => "app|A= env-file|e=",
        ["conda" | "mamba" | "micromamba" | "bundle" | "gem" | "rustup" | "direnv" | "asdf"]
        | ["pyenv" | "rbenv" | "nix" | "devbox" | "brew" | "apk" | "snap" | "deno" | "dotnet"]
        | ["swift" | "flutter" | "dart" | "mix" | "rails" | "prisma" | "drizzle-kit" | "railway"]
        | ["vagrant" | "lxc" | "incus" | "minikube" | "kind" | "eksctl" | "serverless" | "sam"]
        | ["ddev" | "twine" | "hookgate" | "rtk" | "dotenvx" | "foreman" | "chamber"] => "",
        _ => return None,
    })
}

/// The full name of a subcommand that has a short one too.
pub fn usual_subcommand<'s>(path: &[&str], subcommand: &'s str) -> &'s str {
    match (path, subcommand) {
        (["npm"], "i" | "in" | "add") | (["pnpm" | "bun" | "gem" | "composer"], "i") => "install",
        (["npm"], "rm" | "remove" | "r" | "un") | (["helm"], "delete" | "del" | "un") => {
            "uninstall"
        }
        (["pnpm" | "bun" | "cargo"], "rm") => "remove",
        (["npm" | "pnpm" | "cargo"], "t") => "test",
        (["npm" | "pnpm"], "run-script") | (["cargo"], "r") => "run",
        (["npm"], "x") => "exec",
        (["cargo"], "b") => "build",
        (["cargo"], "c") => "check",
        _ => subcommand,
    }
}
