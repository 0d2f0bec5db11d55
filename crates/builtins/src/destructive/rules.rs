//! The rules: what each is called, why it exists, and what the model can do instead.

/// What is said of a rule.
pub struct Row {
    /// Its name in messages, in the log and in the settings.
    pub id: &'static str,
    pub family: Family,
    /// What the command does, to follow the command itself in a sentence.
    pub reason: &'static str,
    /// What the model can do instead.
    pub safer: &'static str,
}

/// A group of rules that the settings can name at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Deletes,
    Git,
    Devices,
    Limits,
    Databases,
    Containers,
    Infrastructure,
    Repositories,
}

impl Family {
    pub fn name(self) -> &'static str {
        match self {
            Self::Deletes => "deletes",
            Self::Git => "git",
            Self::Devices => "devices",
            Self::Limits => "limits",
            Self::Databases => "databases",
            Self::Containers => "containers",
            Self::Infrastructure => "infrastructure",
            Self::Repositories => "repositories",
        }
    }

    /// Whether its rules block by default. The others ask, since what they guard is often scratch,
    /// and only the user can tell.
    pub fn blocks(self) -> bool {
        matches!(self, Self::Deletes | Self::Git | Self::Devices | Self::Limits)
    }
}

/// Makes an enum and a `match` from the table. A static array would be relocated in every run.
macro_rules! rules {
    ($($name:ident in $family:ident: $id:literal, $reason:literal, $safer:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Rule {
            $($name),*
        }

        impl Rule {
            pub const ALL: [Self; [$($id),*].len()] = [$(Self::$name),*];

            pub fn row(self) -> Row {
                match self {
                    $(Self::$name => Row {
                        id: $id,
                        family: Family::$family,
                        reason: $reason,
                        safer: $safer,
                    }),*
                }
            }
        }
    };
}

rules! {
    DeleteSystem in Deletes: "delete-system",
        "would remove part of the system",
        "Delete only inside the project or a temporary folder.";
    DeleteHome in Deletes: "delete-home",
        "would remove the home folder or all that is in it",
        "Name the one folder that you mean, inside the project or a temporary folder.";
    DeleteOutside in Deletes: "delete-outside",
        "would remove files outside the project for good",
        "Move them to a temporary folder instead, or ask the user to delete them.";
    DeleteProject in Deletes: "delete-project",
        "would remove the whole project",
        "Name the folders to delete, such as `rm -rf build`.";
    DeleteGit in Deletes: "delete-git",
        "would destroy the repository's history",
        "Repair it with git's own commands, or ask the user.";
    DeleteUnknown in Deletes: "delete-unknown",
        "could remove anything, since the path is not known before the command runs",
        "Write the path out, or set the variable in the same command.";
    GitReset in Git: "git-reset-hard",
        "would discard uncommitted changes",
        "Use `git stash` to set them aside, and `git reset --keep` to move the branch. In a \
         conflict, use `git merge --abort` or `git rebase --abort`.";
    GitClean in Git: "git-clean",
        "would delete untracked files, which git cannot bring back",
        "List them with `git clean -n` and delete by name, or use `git stash -u`.";
    GitDiscard in Git: "git-discard",
        "would overwrite uncommitted changes to those files",
        "Set the changes aside with `git stash push -u -- PATH`, and then run this in a call of its \
         own. In a conflict, use `git checkout --ours -- PATH` or `--theirs`.";
    GitForceSwitch in Git: "git-force-switch",
        "would discard uncommitted changes in the working tree",
        "Commit them or use `git stash -u`, and then do it without force.";
    GitStashDrop in Git: "git-stash-drop",
        "would discard stashed work",
        "Leave the stash in place, or use `git stash pop` to apply and drop it.";
    GitForcePush in Git: "git-force-push",
        "would overwrite the remote's history",
        "Use `git push --force-with-lease` on the one branch, or pull and then push.";
    DeviceWrite in Devices: "device-write",
        "would overwrite a device",
        "Write to an image file instead, or ask the user to run it.";
    DeviceFormat in Devices: "device-format",
        "would format, wipe or repartition a device",
        "Work on an image file instead, or ask the user to run it.";
    TooLarge in Limits: "too-large",
        "and so cannot be checked",
        "Split it into simpler commands, and write large files with the file tool.";
    DatabaseDrop in Databases: "database-drop",
        "would drop a database, a table or a column, with its data",
        "Rename it instead, or make a backup and have the user confirm.";
    DatabaseEmpty in Databases: "database-empty",
        "would delete or overwrite every row or key",
        "Name the rows or keys that you mean, or make a backup and have the user confirm.";
    DatabaseReset in Databases: "database-reset",
        "would reset the database and lose its data",
        "Apply only the pending migrations, or have the user confirm that the data can go.";
    ContainerVolumes in Containers: "container-volumes",
        "would remove volumes and the data in them",
        "Remove only the containers, as `docker compose down` does without `-v`.";
    InfraDestroy in Infrastructure: "infra-destroy",
        "would destroy deployed infrastructure",
        "Show the user what would go, as `terraform plan -destroy` does, and have them confirm.";
    KubernetesDelete in Infrastructure: "kubernetes-delete",
        "would delete a namespace, a volume, a release or every object of a kind",
        "Delete single objects by name, or show the user what `--dry-run=client` lists.";
    CloudDelete in Infrastructure: "cloud-delete",
        "would delete a hosted resource and its data",
        "List what it holds, and have the user confirm.";
    ApiDelete in Infrastructure: "api-delete",
        "would send another host a mutation that deletes",
        "Query what it would delete, and have the user confirm.";
    RepoDelete in Repositories: "repo-delete",
        "would delete a hosted repository",
        "Archive it instead, or have the user confirm.";
    GitRewrite in Repositories: "git-rewrite",
        "would rewrite the repository's history and keep no backup",
        "Do it in a fresh clone, made with `git clone --no-local`.";
    GitPrune in Repositories: "git-prune",
        "would destroy the commits that only the reflog can bring back",
        "Use plain `git gc`, which keeps recent ones.";
    NestedRepo in Repositories: "nested-repo",
        "would remove a repository with work that was never pushed",
        "Commit and push its work first, or move the folder aside.";
}

impl Rule {
    pub fn with_id(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|rule| rule.row().id == id)
    }
}

#[cfg(test)]
mod tests {
    use super::Rule;

    #[test]
    fn the_manual_lists_each_rule_as_it_is() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/destructive.md");
        let manual = std::fs::read_to_string(path).unwrap();
        let listed =
            manual.lines().filter_map(|line| match line.split(" | ").collect::<Vec<_>>()[..] {
                [id, family, _] if id.starts_with("| `") => Some(format!("{id} | {family}")),
                _ => None,
            });
        let rows =
            Rule::ALL.map(Rule::row).map(|row| format!("| `{}` | `{}`", row.id, row.family.name()));
        assert_eq!(listed.collect::<Vec<_>>(), rows);
    }
}
