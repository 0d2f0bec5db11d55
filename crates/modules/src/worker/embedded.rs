//! QuickJS as an engine. By itself it can only compute: all else goes through [`System`], so the
//! sandbox is the same engine with a `System` that refuses.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use hookgate_platform::daemon::MAIN_STACK;
use hookgate_platform::posix::error_code;
use rquickjs::context::EvalOptions;
use rquickjs::function::IntoArgs;
use rquickjs::{
    CatchResultExt, Context, Ctx, Exception, Function, IntoJs, Module, Object, Persistent, Runtime,
    TypedArray, Value,
};

use super::calls::{Activity, Owner};
use super::engine::{Engine, Message};
use super::host::Host;
use super::loader::Units;
use super::system::{Answer, Report, Reporter, System};
use crate::compiler::runtime_unit;

const SANDBOX_MEMORY: usize = 128 << 20;
/// How long a sandbox may run without a break.
const SANDBOX_STRETCH: Duration = Duration::from_secs(5);
/// The rest is for the Rust that JavaScript calls.
const STACK: usize = MAIN_STACK / 4 * 3;

/// A promise that was rejected with no handler, and the reason.
type Rejection = (Persistent<Value<'static>>, Persistent<Value<'static>>);

pub(super) struct Embedded {
    /// `Entries` in `runtime/embedded.ts`. This and `rejections` have to be dropped before `context`.
    entries: Persistent<Object<'static>>,
    rejections: Rc<RefCell<Vec<Rejection>>>,
    context: Context,
    system: Rc<RefCell<System>>,
    host: Host,
}

impl Embedded {
    /// Without a `reporter` it is a sandbox.
    pub fn start(host: Host, reporter: Option<Reporter>) -> io::Result<Self> {
        let sandboxed = reporter.is_none();
        let system = Rc::new(RefCell::new(System::new(host.clone(), reporter)));
        let runtime = Runtime::new().map_err(io::Error::other)?;
        runtime.set_max_stack_size(STACK);
        if sandboxed {
            runtime.set_memory_limit(SANDBOX_MEMORY);
            host.shared.state().calls.max_stretch = SANDBOX_STRETCH;
        }
        let shared = host.shared.clone();
        runtime.set_interrupt_handler(Some(Box::new(move || shared.interrupt.load(Relaxed))));
        runtime.set_loader(Units(host.clone()), Units(host.clone()));
        let rejections = Rc::<RefCell<Vec<Rejection>>>::default();
        let tracked = Rc::downgrade(&rejections);
        runtime.set_host_promise_rejection_tracker(Some(Box::new(
            move |ctx, promise, reason, handled| {
                let (Some(all), promise) = (tracked.upgrade(), Persistent::save(&ctx, promise))
                else {
                    return;
                };
                match handled {
                    true => all.borrow_mut().retain(|(other, _)| *other != promise),
                    false => all.borrow_mut().push((promise, Persistent::save(&ctx, reason))),
                }
            },
        )));

        let context = Context::full(&runtime).map_err(io::Error::other)?;
        let entries = context.with(|ctx| {
            let boot = || {
                let boot: Function = load(ctx.clone(), runtime_unit("embedded"))?.get("boot")?;
                let setup = ctx.json_parse(host.setup().to_string())?;
                boot.call::<_, Object>((native(&ctx, &host, &system)?, setup, sandboxed))
            };
            let entries =
                boot().catch(&ctx).map_err(|error| io::Error::other(error.to_string()))?;
            io::Result::Ok(Persistent::save(&ctx, entries))
        })?;
        Ok(Self { entries, rejections, context, system, host })
    }

    /// Calls one of the entries for `owner`, and then runs all that this made ready.
    fn enter<'js>(&self, ctx: &Ctx<'js>, owner: Owner, entry: &str, args: impl IntoArgs<'js>) {
        let shared = &self.host.shared;
        let log = |error: Value<'js>| {
            _ = self.call(ctx, "uncaught", (error,)).map_err(|_| ctx.catch());
        };
        self.system.borrow_mut().owner = owner;

        let taken = self.call(ctx, entry, args).inspect_err(|_| log(ctx.catch()));
        while let Err(error) = ctx.drain_jobs() {
            _ = error.into_value(ctx).map(log);
        }
        for (_, reason) in self.rejections.take() {
            _ = reason.restore(ctx).map(log);
        }
        if taken.is_err() && entry == "receive" && !shared.interrupt.load(Relaxed) {
            // A call that the API did not even take would never be answered.
            shared.end_for_running("it ran out of memory, or broke the API".into());
        }
        shared.switch(&mut shared.state(), Activity::Idle);
    }

    /// Tells JavaScript of a timer or a child, unless their module has just been unloaded.
    fn signal(&self, owner: Owner, signal: &str, id: u32, data: Option<Answer>) {
        let shared = &self.host.shared;
        let mut state = shared.state();
        shared.switch(&mut state, Activity::Running(owner));
        if state.unloaded.contains(&owner.module) {
            return shared.switch(&mut state, Activity::Idle);
        }
        drop(state);
        self.context
            .with(|ctx| self.enter(&ctx, owner, "signal", (owner.module, signal, id, data)));
    }

    /// Drops the timers and children of the modules that were unloaded, so that none of their code
    /// runs again.
    fn drop_unloaded(&self) {
        let unloaded = std::mem::take(&mut self.host.shared.state().unloaded);
        unloaded.into_iter().for_each(|module| self.system.borrow_mut().drop_module(module));
    }

    fn call<'js>(
        &self,
        ctx: &Ctx<'js>,
        entry: &str,
        args: impl IntoArgs<'js>,
    ) -> rquickjs::Result<()> {
        self.entries.clone().restore(ctx)?.get::<_, Function>(entry)?.call(args)
    }
}

impl Engine for Embedded {
    fn receive(&mut self, message: Message<'_>) {
        self.drop_unloaded();
        self.host.shared.begin(message.owner);
        self.context.with(|ctx| self.enter(&ctx, message.owner, "receive", message.arguments()));
    }

    fn report(&mut self, child: u32, report: Report) {
        let translated = self.system.borrow_mut().translate(child, report);
        if let Some((owner, signal, data)) = translated {
            self.signal(owner, signal, child, data);
        }
    }

    fn next_timer(&self) -> Option<Instant> {
        self.system.borrow().timers.next()
    }

    fn fire_timers(&mut self) {
        self.drop_unloaded();
        let now = Instant::now();
        let due = || self.system.borrow_mut().timers.take_due(now);
        while let Some((timer, owner)) = due() {
            self.signal(owner, "timer", timer, None);
        }
    }
}

/// `Native` in `runtime/native.ts`.
fn native<'js>(
    ctx: &Ctx<'js>,
    host: &Host,
    system: &Rc<RefCell<System>>,
) -> rquickjs::Result<Object<'js>> {
    let (host, units, system) = (host.clone(), host.units.clone(), system.clone());
    let post = move |kind: String, id: u32, json: String| host.post(&kind, id, &json);
    let script = move |ctx: Ctx<'js>, name: String| {
        let script = units.get(&name).and_then(|unit| unit.script.as_deref()).unwrap_or_default();
        let mut options = EvalOptions::default();
        (options.strict, options.filename) = (false, Some(name));
        ctx.eval_with_options::<Value<'js>, _>(script, options)
    };
    let perform = move |ctx: Ctx<'js>, request: String, data: String, is_base64: bool| {
        let data =
            if is_base64 { BASE64_STANDARD.decode(data).unwrap_or_default() } else { data.into() };
        let answer = system.borrow_mut().perform(&request, data);
        answer.or_else(|error| Err(ctx.throw(system_error(&ctx, &request, &error)?)))
    };
    let native = Object::new(ctx.clone())?;
    native.set("post", Function::new(ctx.clone(), post))?;
    native.set("load", Function::new(ctx.clone(), load))?;
    native.set("script", Function::new(ctx.clone(), script))?;
    native.set("system", Function::new(ctx.clone(), perform))?;
    Ok(native)
}

/// An error as Node words it: `ENOENT: no such file or directory, open '/x'`.
fn system_error<'js>(
    ctx: &Ctx<'js>,
    request: &str,
    error: &io::Error,
) -> rquickjs::Result<Value<'js>> {
    let request: serde_json::Value = serde_json::from_str(request).unwrap_or_default();
    let (code, op, path) = (error_code(error), request["op"].as_str(), request["path"].as_str());
    let words = error.to_string();
    let words =
        words.split_once(" (os error").map_or(words.clone(), |(words, _)| words.to_lowercase());
    let place = path.map(|path| format!(" '{path}'")).unwrap_or_default();
    let thrown = Exception::from_message(
        ctx.clone(),
        &format!("{code}: {words}, {}{place}", op.unwrap_or_default()),
    )?;
    thrown.set("code", code)?;
    thrown.set("syscall", op)?;
    thrown.set("path", path)?;
    Ok(thrown.into_value())
}

impl<'js> IntoJs<'js> for Answer {
    fn into_js(self, ctx: &Ctx<'js>) -> rquickjs::Result<Value<'js>> {
        match self {
            Self::Text(text) => text.into_js(ctx),
            Self::Bytes(bytes) => TypedArray::<u8>::new_copy(ctx.clone(), bytes)?.into_js(ctx),
        }
    }
}

/// The namespace of a module, evaluated now. It is asked for through a module made for the purpose,
/// since only `import` finds one that is loaded already.
fn load<'js>(ctx: Ctx<'js>, name: String) -> rquickjs::Result<Object<'js>> {
    let source = format!("export * as all from {};", serde_json::Value::from(name));
    let (module, evaluated) = Module::declare(ctx.clone(), "require", source)?.eval()?;
    let waits =
        || Err(Exception::throw_message(&ctx, "a module with top-level await needs `import`"));
    evaluated.result::<()>().unwrap_or_else(waits)?;
    module.get("all")
}
