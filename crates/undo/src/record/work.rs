//! What each step of a session does to a project's ledger and entries.

use std::io;
use std::time::{Duration, Instant, SystemTime};

use hookgate_core::id;
use hookgate_platform::daemon::Process;

use super::call::{Call, CallKey};
use super::formatted::LastCall;
use super::ledger::{Ledger, Record};
use super::named::Snapshot;
use super::open::{End, OpenCall};
use super::step::Step;
use super::tracker::{Purpose, Tracker};
use crate::disk::Index;
use crate::disk::git::Position;
use crate::entry::{Change, Entry, Label};
use crate::node::Node;
use crate::store::{Place, Project, Saver, Store};

/// Past this many running calls, the oldest is given up.
const MAX_RUNNING: usize = 100;
/// How many calls that were given up can still report back.
const MAX_GIVEN_UP: usize = 8;
/// How long one check of the stored copies goes on.
const CHECK_TIME: Duration = Duration::from_millis(25);

/// Whose step it is.
pub(crate) struct Sender {
    pub session: String,
    /// The id of the agent's process, and when that started.
    pub agent: Option<(u32, u64)>,
}

/// A project for as long as this process holds its lock.
pub(crate) struct Work<'a> {
    pub(super) store: &'a Store,
    pub place: &'a Place,
    pub project: &'a Project,
    pub(super) ledger: &'a mut Ledger,
    pub(super) tracker: &'a mut Tracker,
    pub saver: Saver,
    /// The most bytes that the store may hold.
    pub(super) room: u64,
}

impl Work<'_> {
    pub(super) fn take(&mut self, step: &Step, sender: &Sender) -> io::Result<()> {
        let is_senders = |call: &OpenCall| call.session == sender.session;
        if let Some(last) = &self.ledger.state.last_call {
            let has_just_moved_on =
                matches!(step, Step::Before(_)) && last.session == sender.session;
            // A failure costs only a `--force`, and must not keep this step from being recorded.
            _ = last.amend_entry(self.project, has_just_moved_on);
        }
        match step {
            Step::SessionStarted => {
                let try_again = self.ledger.state.shortfall.map(|_| Record::FallsShort(None));
                self.commit(try_again)?;
                self.give_up_orphans()
            }
            Step::Prompted => {
                self.give_up(is_senders)?;
                self.commit([Record::Prompted(SystemTime::now())])
            }
            Step::Before(call) => self.begin(call, sender),
            Step::Asked => self.commit([Record::Asked { session: sender.session.clone() }]),
            Step::After { key, result_id, started } => {
                self.end(key, End { result_id, started: *started }, sender)
            }
            Step::TurnEnded | Step::SessionEnded => self.give_up(is_senders),
        }
    }

    /// Saves all that a call may change, if the project is indexed.
    pub(super) fn save_project(&mut self, call: Option<&Call>) -> io::Result<bool> {
        if !self.place.is_project || self.ledger.state.shortfall.is_some() {
            return Ok(false);
        }
        let named = call.into_iter().flat_map(|call| call.named.keys()).map(|path| &**path);
        self.tracker.update(self.ledger, Purpose::Save, named, &self.saver, self.room)?;
        self.saver.check().map(|()| true)
    }

    /// Gives the open calls what has changed in the project, if any that `is_wanted` needs it.
    pub(super) fn compare(&mut self, is_wanted: impl Fn(&OpenCall) -> bool) -> io::Result<()> {
        if !self.ledger.state.calls.iter().any(|call| call.follows_index && is_wanted(call)) {
            return Ok(());
        }
        self.tracker.update(self.ledger, Purpose::Compare, [].into_iter(), &self.saver, self.room)
    }

    /// Notes what has changed so far for each running call that may be waiting for the user.
    pub(super) fn look_at_waiting(&mut self) -> io::Result<()> {
        let is_waiting = |call: &OpenCall| call.is_asked && !call.is_given_up;
        self.compare(is_waiting)?;
        let mut records = Vec::new();
        for call in self.ledger.state.calls.iter().filter(|call| is_waiting(call)) {
            let look = call.look(&|hash, content| self.saver.keep(hash, content))?;
            records.extend(look.map(|look| Record::Looked { id: call.label.id.clone(), look }));
        }
        self.saver.check()?;
        self.commit(records)
    }

    /// Brings the entries up to date: that of the last call, and those of the running ones.
    pub fn write_running(&mut self) -> io::Result<()> {
        if let Some(last) = &self.ledger.state.last_call {
            _ = last.amend_entry(self.project, false);
        }
        self.give_up_orphans()?;
        self.write_unfinished(|_| true).map(drop)
    }

    /// Gives up the calls of agents that have ended.
    pub fn give_up_orphans(&mut self) -> io::Result<()> {
        self.give_up(|call| !call.agent.is_none_or(Process::is_running))
    }

    /// Closes the calls that are being undone, so that their entries stay as they are. Gives those
    /// that were open, for [`reopen`](Self::reopen).
    pub fn close_for_undo(&mut self, ids: &[String]) -> io::Result<Vec<OpenCall>> {
        let open = self.ledger.state.calls.iter().filter(|call| ids.contains(&call.label.id));
        let open = open.cloned().collect();
        self.close(ids).map(|()| open)
    }

    /// Follows `calls` again after their undo, as they may still be running. If one reports back,
    /// all that still differs from before it becomes an entry with a new id.
    pub fn reopen(&mut self, calls: Vec<OpenCall>) -> io::Result<()> {
        self.commit(calls.into_iter().map(|call| {
            let label = Label { id: id::random(), ..call.label };
            Record::Opened(OpenCall { label, is_given_up: true, ..call }.into())
        }))
    }

    /// Forgets calls, whose entries then stay as they are.
    fn close(&mut self, ids: &[String]) -> io::Result<()> {
        let is_open = |id: &&String| self.ledger.state.calls.iter().any(|it| it.label.id == **id);
        let open: Vec<_> = ids.iter().filter(is_open).cloned().collect();
        self.commit(open.into_iter().map(|id| Record::Closed { id }))
    }

    /// Adds the summary of a call that has begun without one.
    pub fn describe(&mut self, call: &Call, summary: String) -> io::Result<()> {
        self.commit([Record::Described { id: call.label.id.clone(), summary }])
    }

    /// Forgets a call that has just begun.
    pub fn cancel(&mut self, call: &Call) -> io::Result<()> {
        self.close(std::slice::from_ref(&call.label.id))
    }

    /// Tells the open calls that `changes` are certainly not theirs.
    pub fn claim(&mut self, changes: &[Change]) -> io::Result<()> {
        let claim = || Record::Claimed { changes: changes.into(), is_certain: true };
        self.commit((!self.ledger.state.calls.is_empty()).then(claim))
    }

    /// Has the next call save the whole project again, which repairs what else is damaged.
    pub fn report_damage(&mut self) -> io::Result<()> {
        self.commit([Record::DamageFound])
    }

    /// Reads back some of the index's copies, so that damage is repaired while the files are still
    /// there. Each check starts at a random file, as it has time for only part of a large project.
    pub(super) fn check_copies(&mut self) -> io::Result<()> {
        let (index, objects) = (&self.ledger.state.index, self.store.objects());
        let (start, deadline) = (fastrand::usize(..=index.len()), Instant::now() + CHECK_TIME);
        let nodes = index.nodes().skip(start).chain(index.nodes().take(start));
        let mut hashes = nodes.filter_map(Node::hash).take_while(|_| Instant::now() < deadline);
        let is_sound = hashes.all(|hash| objects.get(hash).is_some());
        drop(hashes);
        if is_sound { Ok(()) } else { self.report_damage() }
    }

    fn begin(&mut self, call: &Call, sender: &Sender) -> io::Result<()> {
        let Call { label, key, named, is_file_tool, transcript, is_asked } = call.clone();
        // A client repeats a step whose answer it did not get.
        self.cancel(call)?;
        let running = || self.ledger.state.running();
        let oldest = running().next().filter(|_| running().count() >= MAX_RUNNING);
        let oldest = oldest.map(|call| call.label.id.clone());
        self.give_up(|open| {
            let is_superseded =
                !key.id.is_empty() && open.key == key && open.session == sender.session;
            is_superseded || Some(&open.label.id) == oldest.as_ref()
        })?;

        let follows_index = !is_file_tool && self.save_project(Some(call))?;
        let data = &mut self.tracker.data;
        if is_file_tool {
            named.keys().for_each(|path| data.excuse(path));
        }
        let index = if follows_index { &self.ledger.state.index } else { &Index::default() };
        let named = Snapshot::new(&named, index, data, &self.place.root, &self.store.hookgate)
            .save(self.room / 2, &|hash, content| self.saver.keep(hash, content))?;
        self.saver.check()?;
        let git = if is_file_tool { Position::default() } else { Position::of(&self.place.root) };
        let open = OpenCall {
            label,
            key,
            session: sender.session.clone(),
            agent: sender.agent,
            began: SystemTime::now(),
            is_file_tool,
            follows_index,
            is_given_up: false,
            is_asked,
            looks: Vec::new(),
            transcript,
            git,
            named,
            changes: Default::default(),
            claims: Default::default(),
        };
        self.commit([Record::Opened(open.into())])
    }

    fn end(&mut self, key: &CallKey, end: End<'_>, sender: &Sender) -> io::Result<()> {
        let calls = self.ledger.state.calls.iter().enumerate().rev();
        let calls = calls.filter(|(_, it)| it.session == sender.session && it.key.id == key.id);
        // Without ids, the arguments tell calls apart, unless the agent has filled in some.
        let same_input = calls.clone().find(|(_, call)| call.key == *key || !key.id.is_empty());
        let same_tool = || calls.clone().find(|(_, it)| it.key.tool == key.tool && !it.is_given_up);
        let Some((at, call)) = same_input.or_else(same_tool) else { return Ok(()) };
        let (id, is_certain) = (call.label.id.clone(), call.is_file_tool);

        self.compare(|call| call.label.id == id)?;
        let call = &self.ledger.state.calls[at];
        let entry = self.write_entry(call, Some(end))?;
        let last = entry.as_ref().zip(call.transcript.as_ref());
        let last = last.and_then(|(entry, it)| LastCall::new(entry, &call.session, it));
        let changes = entry.map(|entry| entry.changes).unwrap_or_default();
        let is_news = !changes.is_empty() && self.ledger.state.calls.len() > 1;
        let claim = is_news.then_some(Record::Claimed { changes, is_certain });
        self.commit([Record::Closed { id }, Record::Ended(last)].into_iter().chain(claim))
    }

    /// Writes the entries of running calls that have had their time.
    fn give_up(&mut self, is_over: impl Fn(&OpenCall) -> bool) -> io::Result<()> {
        let ids = self.write_unfinished(is_over)?;
        self.commit(ids.into_iter().map(|id| Record::GivenUp { id }))?;
        let given_up = self.ledger.state.calls.iter().rev().filter(|call| call.is_given_up);
        let too_old: Vec<_> = given_up.skip(MAX_GIVEN_UP).map(|it| it.label.id.clone()).collect();
        self.close(&too_old)
    }

    /// Writes the entries of the running calls that `is_wanted` takes, and gives their ids.
    fn write_unfinished(
        &mut self,
        is_wanted: impl Fn(&OpenCall) -> bool,
    ) -> io::Result<Vec<String>> {
        let wanted = self.ledger.state.running().filter(|call| is_wanted(call));
        let ids: Vec<_> = wanted.map(|call| call.label.id.clone()).collect();
        self.compare(|call| ids.contains(&call.label.id))?;
        for call in self.ledger.state.running().filter(|call| ids.contains(&call.label.id)) {
            // A recorder may have been killed between writing an entry and closing its call.
            if !self.project.entry(&call.label.id).is_some_and(|entry| entry.finished) {
                self.write_entry(call, None)?;
            }
        }
        Ok(ids)
    }

    /// Writes a call's entry in place of any that it had, and gives it.
    fn write_entry(&self, call: &OpenCall, end: Option<End<'_>>) -> io::Result<Option<Entry>> {
        let Some(entry) = call.entry(&self.place.root, end)? else {
            return self.project.remove_entry(&call.label.id).map(|()| None);
        };
        self.saver.count(self.project.save(&entry)?);
        Ok(Some(entry))
    }

    fn commit(&mut self, records: impl IntoIterator<Item = Record>) -> io::Result<()> {
        self.ledger.commit(records.into_iter().collect()).map(|bytes| self.saver.count(bytes))
    }
}
