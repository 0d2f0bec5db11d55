//! What is known of a project, and keeping that the same in memory and in its journal.

use std::io;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::formatted::LastCall;
use super::open::OpenCall;
use super::shortfall::Shortfall;
use super::waiting::Look;
use crate::disk::{Index, Update};
use crate::entry::Change;
use crate::node::Hash;
use crate::store::Journal;

/// A journal is rewritten once it has this many records more than twice what it needs.
const SLACK: usize = 500;

/// One step from a state to the next.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Record {
    Seen(Update),
    Opened(Box<OpenCall>),
    /// The running calls of a session wait for the user.
    Asked {
        session: String,
    },
    Looked {
        id: String,
        look: Look,
    },
    Ended(Option<LastCall>),
    GivenUp {
        id: String,
    },
    Closed {
        id: String,
    },
    Claimed {
        changes: Vec<Change>,
        is_certain: bool,
    },
    Prompted(SystemTime),
    /// From now on the project is not indexed, or with `None` it is again.
    FallsShort(Option<Shortfall>),
    /// The store has lost content, so every file is to be read and saved again.
    DamageFound,
    Described {
        id: String,
        summary: String,
    },
}

/// What is known of a project.
#[derive(Debug, Default)]
pub(crate) struct State {
    pub(super) index: Index,
    /// Oldest first.
    pub(super) calls: Vec<OpenCall>,
    pub(super) last_call: Option<LastCall>,
    pub last_prompt: Option<SystemTime>,
    pub shortfall: Option<Shortfall>,
    /// How many paths and other records it took to get here.
    records: usize,
}

impl State {
    /// The state in a journal. A damaged one gives the empty state, since an index that is out of
    /// step with its open calls would make wrong entries.
    pub fn read(journal: &mut Journal) -> io::Result<Self> {
        let mut state = Self::default();
        let is_sound = journal.replay(|record| state.apply(record))?;
        Ok(if is_sound { state } else { Self::default() })
    }

    pub fn indexed_paths(&self) -> usize {
        self.index.len()
    }

    pub fn has_running_call(&self) -> bool {
        self.running().next().is_some()
    }

    /// The open calls that have not been given up.
    pub(super) fn running(&self) -> impl Iterator<Item = &OpenCall> {
        self.calls.iter().filter(|call| !call.is_given_up)
    }

    /// The contents that it counts on being in the store.
    pub fn hashes(&self) -> impl Iterator<Item = Hash> {
        let indexed = self.index.nodes().filter_map(|node| node.hash());
        indexed.chain(self.calls.iter().flat_map(OpenCall::hashes))
    }

    pub(super) fn apply(&mut self, record: Record) {
        self.records += 1;
        match record {
            Record::Seen(Update { path, seen, is_change }) => {
                let after = seen.as_ref().map(|seen| seen.node.clone());
                let before = self.index.set(&path, seen);
                if is_change && before != after {
                    for call in self.calls.iter_mut().filter(|call| call.follows_index) {
                        call.note_change(&path, before.as_ref(), after.as_ref());
                    }
                }
            }
            Record::Opened(call) => {
                self.records += call.named.len();
                self.calls.push(*call);
                self.last_call = None;
            }
            Record::Asked { session } => {
                let running = self.calls.iter_mut().filter(|call| !call.is_given_up);
                running.for_each(|call| call.is_asked |= call.session == session);
            }
            Record::Looked { id, look } => {
                if let Some(call) = self.call_mut(&id) {
                    call.looks.push(look);
                }
            }
            Record::Described { id, summary } => {
                if let Some(call) = self.call_mut(&id) {
                    call.label.summary = summary;
                }
            }
            Record::Ended(call) => self.last_call = call,
            Record::GivenUp { id } => {
                self.calls.iter_mut().for_each(|call| call.is_given_up |= call.label.id == id);
            }
            Record::Closed { id } => self.calls.retain(|call| call.label.id != id),
            Record::Claimed { changes, is_certain } => {
                self.records += changes.len();
                for call in &mut self.calls {
                    changes.iter().for_each(|change| call.note_claim(change.clone(), is_certain));
                }
            }
            Record::DamageFound => self.index.forget_stamps(),
            Record::Prompted(time) => self.last_prompt = Some(time),
            Record::FallsShort(shortfall) => {
                self.shortfall = shortfall;
                if shortfall.is_some() {
                    self.index = Index::default();
                    self.calls.iter_mut().for_each(|call| call.follows_index = false);
                }
            }
        }
    }

    fn call_mut(&mut self, id: &str) -> Option<&mut OpenCall> {
        self.calls.iter_mut().find(|call| call.label.id == id)
    }

    /// The fewest records that lead to this state.
    fn to_records(&self) -> impl Iterator<Item = Record> {
        let calls = self.calls.iter().map(|call| Record::Opened(call.clone().into()));
        let last_call = Record::Ended(self.last_call.clone());
        let facts = self.last_prompt.map(Record::Prompted).into_iter();
        let facts = facts.chain([Record::FallsShort(self.shortfall)]);
        facts.chain(self.index.to_updates().map(Record::Seen)).chain(calls).chain([last_call])
    }

    fn needed_records(&self) -> usize {
        self.index.len() + self.calls.iter().map(|call| 1 + call.named.len()).sum::<usize>()
    }
}

/// A state and its journal. The project's lock has to be held for all that it does.
#[derive(Debug)]
pub(super) struct Ledger {
    pub state: State,
    pub journal: Journal,
}

impl Ledger {
    pub fn reload(&mut self) -> io::Result<()> {
        // The old index goes first, so that there are never two in memory.
        self.state = State::default();
        self.state = State::read(&mut self.journal)?;
        Ok(())
    }

    /// Stores `records`, all or none, and applies them. Gives the bytes that this took.
    pub fn commit(&mut self, records: Vec<Record>) -> io::Result<u64> {
        if records.is_empty() {
            return Ok(0);
        }
        let bytes = self.journal.append(&records)?;
        records.into_iter().for_each(|record| self.state.apply(record));
        Ok(bytes)
    }

    pub fn is_bloated(&self) -> bool {
        self.state.records > 2 * self.state.needed_records() + SLACK
    }

    /// Writes the journal anew from the state.
    pub fn rewrite(&mut self) -> io::Result<()> {
        self.state.records = self.state.needed_records();
        self.journal.rewrite(self.state.to_records())
    }
}
