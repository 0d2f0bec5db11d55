//! QuickJS's loader, which knows the units of one bundle and nothing else.
//!
//! Compiling the API would be the largest part of a session's first event, so each unit's bytecode is
//! kept on disk. QuickJS trusts bytecode blindly: a file is named after this program and the unit's
//! code, and is used only if it is whole.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use hookgate_core::digest;
use rquickjs::loader::bundle::{Bundle, ScaBundleData};
use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::module::WriteOptions;
use rquickjs::{Ctx, Error, Exception, Module, Result};

use super::host::Host;
use crate::cache;
use crate::compiler::runtime_unit;

type Bytecode = Bundle<ScaBundleData<&'static [u8]>>;

thread_local! {
    /// QuickJS points into bytecode for good, so what was read is never freed, and never read twice.
    static READ: RefCell<BTreeMap<String, Bytecode>> = const { RefCell::new(BTreeMap::new()) };
}

pub(super) struct Units(pub Host);

impl Resolver for Units {
    fn resolve<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        _: &str,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> Result<String> {
        let is_builtin = name.contains(':');
        let unit =
            if is_builtin { runtime_unit(name) } else { name.trim_start_matches("./").into() };
        match self.0.units.contains_key(without_query(&unit)) {
            true => Ok(unit),
            false => Err(Exception::throw_message(ctx, &format!("`{name}` needs Bun or Node"))),
        }
    }
}

impl Loader for Units {
    fn load<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> Result<Module<'js>> {
        let Host { units, shared } = &self.0;
        let code =
            units.get(without_query(name)).ok_or_else(|| Error::new_loading(name))?.code.as_str();
        let key = digest::key([&shared.launch.build, name, code].join("\0"));
        let file = shared.launch.cache.join(&key);
        if let Some(mut bytecode) = cached(key, &file, name) {
            return bytecode.load(ctx, name, None);
        }
        let module = Module::declare(ctx.clone(), name, code)?;
        cache::write(&file, &module.write(WriteOptions::default())?);
        Ok(module)
    }
}

/// A unit is imported as `name?number` to have it evaluated once more.
fn without_query(name: &str) -> &str {
    name.split_once('?').map_or(name, |(unit, _)| unit)
}

fn cached(key: String, file: &Path, name: &str) -> Option<Bytecode> {
    READ.with_borrow_mut(|read| {
        if !read.contains_key(&key) {
            let bytes = cache::read(file)?;
            let entry: (&str, &[u8]) = (name.to_owned().leak(), bytes.leak());
            read.insert(key.clone(), Bundle(vec![entry].leak()));
        }
        read.get(&key).copied()
    })
}
