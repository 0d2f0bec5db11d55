//! What the files of a bundle show about each of its modules, before any of them runs.

use std::collections::{BTreeMap, BTreeSet};

use super::file::File;
use super::{UNIT_PREFIX, needs, runtime_unit};
use crate::bundle::{Entry, Placement, Tier};

/// The functions that change something for a whole process.
const PROCESS_WIDE: [&str; 2] = ["chdir", "umask"];
/// The functions that keep all other code waiting for as long as they take.
const BLOCKING: [&str; 4] = ["execSync", "execFileSync", "spawnSync", "sleepSync"];
/// The events at which a module can stop or hide something.
const GUARDED_EVENTS: [&str; 5] =
    ["tool_call", "pre_tool_use", "tool_result", "post_tool_use", "user_prompt_submit"];

/// The files that a module is made of, by unit.
type Reached<'a> = BTreeMap<&'a str, &'a File>;

/// For each of the `units`, how to load it or why it cannot be.
pub(super) fn of(files: &BTreeMap<String, File>, units: &[String]) -> Vec<Result<Entry, String>> {
    let reached: Vec<_> = units.iter().map(|unit| reached_from(files, unit)).collect();
    let shim = |name: &str| files.get(&runtime_unit(name)).map(|file| &file.compiled.exports);
    let uses_global_object = reached.iter().flatten().flat_map(Reached::values).any(|file| {
        let globals = &file.compiled.uses.globals;
        !file.is_packaged && (globals.contains("globalThis") || globals.contains("global"))
    });

    let entry = |(module, unit): (usize, &String)| {
        let own = reached[module].as_ref().map_err(Clone::clone)?;
        // The other modules that import one of its files of this kind.
        let sharer = |is_of_kind: fn(&File) -> bool| {
            let shares = |other: &Reached<'_>| {
                own.iter().any(|(unit, file)| is_of_kind(file) && other.contains_key(unit))
            };
            (0..units.len()).find(|&it| it != module && reached[it].as_ref().is_ok_and(shares))
        };
        let names = |words: &[&str]| own.values().any(|file| words.iter().any(|it| file.names(it)));
        let needs = own.values().flat_map(|it| needs::of(&it.compiled.uses, it.is_packaged, &shim));
        let needs: BTreeSet<_> = needs.collect();

        // A module that may share variables has to stay with the others, even if it makes them wait.
        let may_share = uses_global_object || sharer(|file| !file.is_packaged).is_some();
        let placement = if names(&PROCESS_WIDE) || (names(&BLOCKING) && !may_share) {
            Placement::Alone
        } else if needs.iter().any(|need| need.tier > Tier::Embedded) {
            Placement::Runtime
        } else {
            Placement::Together
        };
        let uses = || own.values().map(|file| &file.compiled.uses);
        let names_guarded_event =
            |file: &&File| GUARDED_EVENTS.iter().any(|event| file.compiled.code.contains(event));
        let guards_nothing =
            uses().any(|it| !it.registers_on.is_empty()) && !own.values().any(names_guarded_event);
        // A package that is missing may hold a guard, if it is handed the `api`.
        let problem = own.values().find_map(|file| file.problem.clone());
        let passes_api =
            || uses().any(|it| it.registers_on.iter().any(|api| it.whole_uses[api] > 0));
        if let Some(problem) = problem.clone().filter(|_| !guards_nothing || passes_api()) {
            return Err(problem);
        }
        Ok(Entry {
            unit: unit.clone(),
            needs: needs.into_iter().collect(),
            placement,
            has_default: own[unit.as_str()].may_have_default(),
            reads_commands: names(&["commands", "paths"]),
            guards_nothing,
            missing_package: problem,
            env_from: sharer(|file| file.names("env")).filter(|&other| other < module),
        })
    };
    units.iter().enumerate().map(entry).collect()
}

fn reached_from<'a>(
    files: &'a BTreeMap<String, File>,
    unit: &'a str,
) -> Result<Reached<'a>, String> {
    let (mut reached, mut waiting) = (Reached::new(), vec![unit]);
    while let Some(name) = waiting.pop() {
        if name.starts_with(UNIT_PREFIX) && !reached.contains_key(name) {
            let file = files.get(name).ok_or("its file is not UTF-8 text")?;
            file.problem.clone().filter(|_| !file.lacks_only_packages).map_or(Ok(()), Err)?;
            reached.insert(name, file);
            waiting.extend(file.imports().map(|(_, target)| target));
        }
    }
    Ok(reached)
}
