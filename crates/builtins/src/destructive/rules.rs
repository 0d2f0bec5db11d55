//! The rules: what each is called, why it exists, and what the model can do instead.

/// What is said of a rule.
pub struct Row {
    /// Its name in messages, in the log and in `allow`.
    pub id: &'static str,
    /// What the command does, to follow the command itself in a sentence.
    pub reason: &'static str,
    pub safer: &'static str,
}

/// Makes an enum and a `match` from the table. A static array would be relocated in every run.
macro_rules! rules {
    ($($name:ident: $id:literal, $reason:literal, $safer:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Rule {
            $($name),*
        }

        impl Rule {
            pub const ALL: [Self; [$($id),*].len()] = [$(Self::$name),*];

            pub fn row(self) -> Row {
                match self {
                    $(Self::$name => Row { id: $id, reason: $reason, safer: $safer }),*
                }
            }
        }
    };
}

rules! {
    DeleteSystem: "delete-system",
        "would remove part of the system",
        "Delete only inside the project or a temporary folder.";
    DeleteHome: "delete-home",
        "would remove the home folder or all that is in it",
        "Name the one folder that you mean, inside the project or a temporary folder.";
    DeleteOutside: "delete-outside",
        "would remove files outside the project for good",
        "Move them to a temporary folder instead, or ask the user to delete them.";
    DeleteProject: "delete-project",
        "would remove the whole project",
        "Name the folders to delete, such as `rm -rf build`.";
    DeleteGit: "delete-git",
        "would destroy the repository's history",
        "Repair it with git's own commands, or ask the user.";
    DeleteUnknown: "delete-unknown",
        "could remove anything, since the path is not known before the command runs",
        "Write the path out, or set the variable in the same command.";
    GitReset: "git-reset-hard",
        "would discard uncommitted changes",
        "Use `git stash` to set them aside, and `git reset --keep` to move the branch.";
    GitClean: "git-clean",
        "would delete untracked files, which git cannot bring back",
        "List them with `git clean -n` and delete by name, or use `git stash -u`.";
    GitDiscard: "git-discard",
        "would overwrite uncommitted changes to those files",
        "Use `git stash push -- PATH`, which has the same effect and can be undone.";
    GitForceSwitch: "git-force-switch",
        "would discard uncommitted changes in the working tree",
        "Commit them or use `git stash -u`, and then do it without force.";
    GitStashDrop: "git-stash-drop",
        "would discard stashed work",
        "Leave the stash in place, or use `git stash pop` to apply and drop it.";
    GitForcePush: "git-force-push",
        "would overwrite the remote's history",
        "Use `git push --force-with-lease` on the one branch, or pull and then push.";
    DeviceWrite: "device-write",
        "would overwrite a device",
        "Write to an image file instead, or ask the user to run it.";
    DeviceFormat: "device-format",
        "would format, wipe or repartition a device",
        "Work on an image file instead, or ask the user to run it.";
    TooLarge: "too-large",
        "and so cannot be checked",
        "Split it into simpler commands, and write large files with the file tool.";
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
        let table = manual.lines().skip_while(|line| !line.starts_with("| Rule |")).skip(2);
        let listed = table.map_while(|line| match line.split(" | ").collect::<Vec<_>>()[..] {
            [id, _, safer] => Some(format!("{id} | {safer}")),
            _ => None,
        });
        let rows = Rule::ALL.map(Rule::row).map(|row| format!("| `{}` | {} |", row.id, row.safer));
        assert_eq!(listed.collect::<Vec<_>>(), rows);
    }
}
