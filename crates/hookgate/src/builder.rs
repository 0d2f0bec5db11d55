//! Putting a session together.

use std::path::Path;
use std::sync::Arc;

use hookgate_core::guarded::{AgentProgram, Guarded};
use hookgate_platform::fs::resolve;

use crate::error::At;
use crate::setup::Setup;
use crate::trust::{Consent, Review, Workspace};
use crate::{
    Context, Error, EventKind, Handler, Hook, LifecycleObserver, Moment, PromptInterceptor,
    Session, Source, Store, ToolInterceptor, Ui,
};

type AskTrust<'a> = Box<dyn FnMut(&Review) -> Consent + 'a>;

/// Builds a [`Session`]. Start with [`Session::builder`].
#[must_use]
pub struct Builder<'a> {
    cx: Context,
    hooks: Vec<Hook>,
    guarded: Vec<Arc<dyn Fn() -> Guarded + Send + Sync>>,
    agents: Vec<AgentProgram>,
    ask_trust: Option<AskTrust<'a>>,
    organisation: Option<Arc<Path>>,
    unreviewed: bool,
    ui: Option<Arc<dyn Ui>>,
    process_per_event: bool,
}

impl Session {
    /// Starts building a session for the agent's project folder.
    pub fn builder<'a>(project: impl AsRef<Path>) -> Builder<'a> {
        // An embedding program's modules ask the user through its `Ui`, or not at all.
        let cx =
            Context { project: project.as_ref().into(), cannot_ask: true, ..Context::default() };
        Builder::new(cx)
    }
}

impl<'a> Builder<'a> {
    /// A builder for events that happen in `cx`. An empty `home` is the user's, and an empty `cwd`
    /// is the project folder.
    #[doc(hidden)]
    pub fn new(cx: Context) -> Self {
        Self {
            cx,
            hooks: Vec::new(),
            guarded: Vec::new(),
            agents: Vec::new(),
            ask_trust: None,
            organisation: None,
            unreviewed: false,
            ui: None,
            process_per_event: false,
        }
    }

    /// The agent's name, for the audit log.
    pub fn agent(mut self, name: impl Into<String>) -> Self {
        self.cx.agent = name.into();
        self
    }

    /// The agent's id for this session, which hooks and the audit log get.
    pub fn session_id(mut self, id: impl Into<String>) -> Self {
        self.cx.session = id.into();
        self
    }

    /// Uses this home folder instead of the user's, for example in a test.
    pub fn home(mut self, home: impl AsRef<Path>) -> Self {
        self.cx.home = home.as_ref().into();
        self
    }

    /// Reads the organisation's hooks from this folder instead of the system's, for example in a
    /// test.
    pub fn organisation(mut self, folder: impl AsRef<Path>) -> Self {
        self.organisation = Some(folder.as_ref().into());
        self
    }

    /// How to ask the user about hooks that are new or have changed. [`Builder::build`] calls it
    /// for each such workspace. Without it, they do not run until `hookgate trust` approves them.
    ///
    /// ```
    /// use std::io::{stderr, stdin};
    /// use hookgate::Session;
    /// use hookgate::trust::{Consent, State};
    /// # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
    ///
    /// let session = Session::builder(&project)
    /// #   .home(&home)
    ///     .ask_trust(|review| review.ask(stdin().lock(), stderr()).unwrap_or(Consent::Unanswered))
    ///     .build()?;
    /// assert_eq!(session.trust(), State::NoHooks);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn ask_trust<C: Into<Consent>>(mut self, mut ask: impl FnMut(&Review) -> C + 'a) -> Self {
        self.ask_trust = Some(Box::new(move |review| ask(review).into()));
        self
    }

    /// Runs the workspaces' files as they are, approved or not. This is for a hook's author who
    /// passes `--unreviewed`, never for an agent's events.
    #[doc(hidden)]
    pub fn unreviewed(mut self, unreviewed: bool) -> Self {
        self.unreviewed = unreviewed;
        self
    }

    /// Lets modules ask the user: they get `hasUI`, and a `ui` that works.
    pub fn ui(mut self, ui: impl Ui + 'static) -> Self {
        self.ui = Some(Arc::new(ui));
        self
    }

    /// Says that this process is a hook, which an agent starts anew for each event. Modules then live
    /// as long as the agent's session, and not only as long as this [`Session`].
    #[doc(hidden)]
    pub fn process_per_event(mut self) -> Self {
        self.process_per_event = true;
        self
    }

    /// Adds a hook around tool calls. A closure `|call: &ToolCall| -> Answer<ToolCall>` is one.
    ///
    /// ```
    /// use hookgate::{Answer, Outcome, Run, ToolCall, ToolInterceptor, ToolResult};
    /// # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # let builder = hookgate::Session::builder(&project).home(&home);
    ///
    /// struct Shout;
    ///
    /// impl ToolInterceptor for Shout {
    ///     fn after(&self, _: &ToolCall, result: &ToolResult, _: &mut Run) -> Outcome<ToolResult> {
    ///         Ok(Answer::modify(result.with_text(&result.text().to_uppercase())))
    ///     }
    /// }
    ///
    /// let session = builder.tool_interceptor("shout", Shout).build()?;
    /// let verdict = session.post_tool_use(&ToolCall::read("a.txt"), &ToolResult::new("hello"));
    /// assert_eq!(verdict.replacement, Some(ToolResult::new("HELLO")));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tool_interceptor(self, name: &str, hook: impl ToolInterceptor + 'static) -> Self {
        let hook = Arc::new(hook);
        hook.events().iter().fold(self, |builder, event| match event {
            EventKind::PreToolUse => builder.rust_hook(name, Handler::Before(hook.clone())),
            EventKind::PostToolUse => builder.rust_hook(name, Handler::After(hook.clone())),
            EventKind::PermissionRequest => builder.rust_hook(name, Handler::Permit(hook.clone())),
            _ => builder,
        })
    }

    /// Adds a hook on prompts. A closure `|prompt: &Prompt| -> Answer<Prompt>` is one.
    ///
    /// ```
    /// use hookgate::{Answer, Prompt};
    /// # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # let builder = hookgate::Session::builder(&project).home(&home);
    ///
    /// let expand = |prompt: &Prompt| match prompt.text.as_str() {
    ///     "t" => Answer::modify(Prompt { text: "Run the tests.".into(), ..prompt.clone() }),
    ///     _ => Answer::pass(),
    /// };
    /// let session = builder.prompt_interceptor("expand", expand).build()?;
    /// let verdict = session.user_prompt_submit(&Prompt::new("t"));
    /// assert_eq!(verdict.replacement, Some(Prompt::new("Run the tests.")));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn prompt_interceptor(self, name: &str, hook: impl PromptInterceptor + 'static) -> Self {
        self.rust_hook(name, Handler::Prompt(Arc::new(hook)))
    }

    /// Adds an observer of all lifecycle events. A closure `|event: &Lifecycle|` is one.
    ///
    /// ```
    /// use hookgate::{Lifecycle, Moment};
    /// # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # let builder = hookgate::Session::builder(&project).home(&home);
    ///
    /// let (sender, moments) = std::sync::mpsc::channel();
    /// let forward = move |event: &Lifecycle| _ = sender.send(event.moment);
    /// builder.lifecycle_hook("forward", forward).build()?.observe(Moment::Stop);
    /// assert_eq!(moments.try_recv()?, Moment::Stop);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn lifecycle_hook(self, name: &str, hook: impl LifecycleObserver + 'static) -> Self {
        let hook = Arc::new(hook);
        let handlers = Moment::ALL.iter().map(|&moment| Handler::Observe(moment, hook.clone()));
        handlers.fold(self, |builder, handler| builder.rust_hook(name, handler))
    }

    fn rust_hook(self, name: &str, handler: Handler) -> Self {
        self.hook(Hook::new(name, Source::Rust, handler))
    }

    /// Adds a hook with a matcher or a failure policy of its own.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use hookgate::{Answer, Handler, Hook, Matcher, Source, ToolCall};
    /// # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # let builder = hookgate::Session::builder(&project).home(&home);
    ///
    /// let refuse = Handler::Before(Arc::new(|_: &ToolCall| Answer::block("Only read.")));
    /// let matcher = Matcher::pattern(&hookgate::vocabulary::DEFAULT, "write|edit");
    /// let hook = Hook { matcher, ..Hook::new("read-only", Source::Rust, refuse) };
    /// let session = builder.hook(hook).build()?;
    /// assert!(session.pre_tool_use(&ToolCall::write("a.txt", "")).ruling.is_block());
    /// assert!(!session.pre_tool_use(&ToolCall::read("a.txt")).ruling.is_block());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn hook(mut self, hook: Hook) -> Self {
        self.hooks.push(hook);
        self
    }

    /// Has `protect` guard more than hookgate's own files. `guarded` is called only when needed.
    ///
    /// ```
    /// use hookgate::ToolCall;
    /// use hookgate::guarded::Guarded;
    /// # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// # let builder = hookgate::Session::builder(&project).home(&home);
    ///
    /// let guarded = Guarded { paths: vec![home.path().join(".my-agent")], ..Guarded::default() };
    /// let session = builder.guard(move || guarded.clone()).build()?;
    /// let verdict = session.pre_tool_use(&ToolCall::write("~/.my-agent/settings.json", "{}"));
    /// # #[cfg(feature = "builtins")]
    /// assert!(verdict.ruling.is_block());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn guard(mut self, guarded: impl Fn() -> Guarded + Send + Sync + 'static) -> Self {
        self.guarded.push(Arc::new(guarded));
        self
    }

    /// Has `protect` keep the agent from starting these programs with their hooks switched off.
    #[doc(hidden)]
    pub fn guard_programs(mut self, programs: impl IntoIterator<Item = AgentProgram>) -> Self {
        self.agents.extend(programs);
        self
    }

    /// Builds the session, first calling [`Builder::ask_trust`]'s callback for each workspace that
    /// needs a review. The session works whether or not the user approves.
    ///
    /// # Errors
    /// If the home folder or the working folder is not known, or an answer cannot be stored.
    pub fn build(self) -> Result<Session, Error> {
        let Self {
            mut cx,
            hooks,
            guarded,
            agents,
            ask_trust,
            unreviewed,
            ui,
            process_per_event,
            ..
        } = self;
        let mut store = if cx.home.as_os_str().is_empty() {
            Store::of_user()?
        } else {
            Store::in_home(&cx.home)
        };
        store.organisation = self.organisation.unwrap_or(store.organisation);
        cx.home = store.home().into();
        cx.project = resolve(&std::path::absolute(&cx.project).at(&cx.project)?);
        if !cx.cwd.has_root() {
            cx.cwd = hookgate_core::path::fold(&cx.project.join(&cx.cwd));
        }
        if let Some(mut ask) = ask_trust {
            for workspace in Workspace::find(&store, &cx.project) {
                // Files that cannot be reviewed are reported with the first event.
                if workspace.needs_review()
                    && !workspace.is_declined()
                    && let Ok(review) = Review::of(&store, workspace.root())
                {
                    review.conclude(ask(&review))?;
                }
            }
        }
        let worker = std::sync::OnceLock::new();
        Ok(Session::new(Setup {
            cx,
            store,
            hooks,
            guarded,
            agents,
            unreviewed,
            ui,
            process_per_event,
            worker,
        }))
    }
}
