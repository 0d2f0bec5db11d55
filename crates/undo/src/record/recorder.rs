//! One project's recorder: taking the locks, and keeping the store within its limits.

use std::io;
use std::time::{Duration, Instant};

use super::call::Call;
use super::ledger::{Ledger, Record, State};
use super::shortfall::Shortfall;
use super::step::Step;
use super::sweep::sweep;
use super::tracker::Tracker;
use super::waiting::Pace;
use super::work::{Sender, Work};
use crate::limits::Limits;
use crate::store::{Place, Project, Saver, Store};

/// How often the store is swept for old entries.
const SWEEP_EVERY: Duration = Duration::from_hours(24);
/// Less than this is not added to the store's count. It is a few records of a journal.
const WORTH_COUNTING: u64 = 4096;

/// Records the calls in one project. Any number of processes may have one for the same project.
#[derive(Debug)]
pub(crate) struct Recorder {
    store: Store,
    place: Place,
    project: Project,
    ledger: Ledger,
    tracker: Tracker,
    /// Of the looks since the user was last asked for permission.
    pace: Pace,
    pub limits: Limits,
}

impl Recorder {
    /// A watcher is of use only to a recorder that `lasts` for more than one step.
    pub fn new(store: &Store, place: &Place, limits: Limits, lasts: bool) -> Self {
        let project = store.project(&place.root);
        Self {
            ledger: Ledger { state: State::default(), journal: project.journal() },
            tracker: Tracker::new(&place.root, &store.hookgate, lasts),
            pace: Pace::new(),
            store: store.clone(),
            place: place.clone(),
            project,
            limits,
        }
    }

    pub fn place(&self) -> &Place {
        &self.place
    }

    /// What was known of the project when this last held its lock.
    pub fn state(&self) -> &State {
        &self.ledger.state
    }

    /// Records a step, and gives what the user should be told.
    pub fn take(&mut self, step: &Step, sender: &Sender) -> io::Result<Option<String>> {
        self.or_fall_back(|work| work.take(step, sender))?;
        if matches!(step, Step::Asked | Step::Before(Call { is_asked: true, .. })) {
            self.pace = Pace::new();
        }
        if step.starts_pause() {
            // No watcher sees a mount, or a write through a hard link from outside the project.
            self.tracker.distrust();
        }
        Ok(matches!(step, Step::Before(_)).then(|| self.notice()).flatten())
    }

    /// Saves the project now, so that the next call need not wait for that.
    pub fn save_ahead(&mut self) -> io::Result<()> {
        self.or_fall_back(|work| work.save_project(None).map(drop))
    }

    /// Looks at the files, if a call may be waiting for the user and a look is due.
    pub fn look_while_waiting(&mut self) -> io::Result<()> {
        if self.ledger.state.running().any(|call| call.is_asked) && self.pace.is_due() {
            let began = Instant::now();
            let stored = self.work(|work| work.look_at_waiting().map(|()| work.saver.added()));
            self.pace.note(began, *stored.as_ref().unwrap_or(&0));
            stored?;
        }
        Ok(())
    }

    /// Checks stored copies, and sweeps the store if that is due.
    pub fn tidy(&mut self) -> io::Result<()> {
        self.work(|work| work.check_copies())?;
        let (size, since_sweep) = self.store.usage().add(0)?;
        if size > self.limits.max_bytes || since_sweep >= SWEEP_EVERY.min(self.limits.max_age) {
            self.sweep(None)?;
        }
        Ok(())
    }

    /// Does `job` under the project's lock, and then sweeps the store if it has grown too large.
    pub fn work<T, E: From<io::Error>>(
        &mut self,
        job: impl FnOnce(&mut Work<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let locks = (self.project.lock()?, self.store.lock_for_adding()?);
        self.catch_up()?;
        let Self { store, place, project, ledger, tracker, limits, .. } = self;
        let (saver, room) = (Saver::new(store.objects()), limits.max_bytes);
        let mut work = Work { store, place, project, ledger, tracker, saver, room };
        let outcome = job(&mut work);
        let added = work.saver.added();
        if outcome.is_ok() && self.ledger.is_bloated() {
            self.ledger.rewrite()?;
        }
        drop(locks);
        let is_over = |(size, _)| size > room;
        if added >= WORTH_COUNTING && self.store.usage().add(added).is_ok_and(is_over) {
            self.sweep(None)?;
        }
        outcome
    }

    /// Does `job`. If the project turns out not to fit, stops indexing it and does `job` again.
    fn or_fall_back(&mut self, job: impl Fn(&mut Work<'_>) -> io::Result<()>) -> io::Result<()> {
        let outcome = self.work(&job);
        let Some(shortfall) = outcome.as_ref().err().and_then(Shortfall::behind) else {
            return outcome;
        };
        // The index is all that tells what running calls have done. If that cannot be written down
        // now, the index stays until it can.
        self.work(|work| work.compare(|call| !call.is_given_up))?;
        self.sweep(Some(shortfall))?;
        self.work(job)
    }

    /// Sweeps the store. The project's index goes if there is a `shortfall`, or if it does not fit.
    fn sweep(&mut self, shortfall: Option<Shortfall>) -> io::Result<()> {
        let _locks = (self.project.lock()?, self.store.lock_for_sweeping()?);
        self.catch_up()?;
        let Self { store, project, ledger, tracker, limits, .. } = self;
        if shortfall.is_none() && sweep(store, *limits, project, &ledger.state)? {
            return Ok(());
        }
        tracker.rest();
        ledger.state.apply(Record::FallsShort(shortfall.or(Some(Shortfall::TooLarge))));
        // In this order, since on a full disk there is room for a new journal only afterwards.
        ledger.journal.remove()?;
        sweep(store, *limits, project, &ledger.state)?;
        ledger.rewrite()
    }

    fn catch_up(&mut self) -> io::Result<()> {
        if !self.ledger.journal.is_as_known() {
            self.store.create()?;
            self.tracker.distrust();
            self.ledger.reload()?;
        }
        Ok(())
    }

    fn notice(&mut self) -> Option<String> {
        if let Some(shortfall) = self.ledger.state.shortfall {
            return Some(format!(
                "hookgate: {shortfall}, so undo saves only the paths that a call names. {}",
                shortfall.cure()
            ));
        }
        let (files, time) = self.tracker.slow_copy.take()?;
        Some(format!(
            "hookgate: undo took {} s to save a first copy of {files} files. From now on it saves \
             only what changes.",
            time.as_secs()
        ))
    }
}
