//! Timing a subject and its yardstick in turns, so that both meet the same machine.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::support::Sandbox;

const WARM_UP: usize = 5;
const MOST_ROUNDS: usize = 1000;
const FEWEST_ROUNDS: usize = 5;
const TIME_PER_CASE: Duration = Duration::from_secs(4);

/// What is timed.
pub enum Subject {
    /// A whole process, from its start to its exit, with pipes as an agent gives it.
    Process(Vec<String>),
    /// A call in this process, given the number of the round.
    Call(Box<dyn Fn(usize)>),
}

pub struct Case {
    pub sandbox: Sandbox,
    pub subject: Subject,
    /// Standard input, one after another and then again.
    pub inputs: Vec<String>,
    /// What the ratio is to.
    pub yardstick: Vec<String>,
    /// A hook whose time alone is not counted against hookgate.
    pub discount: Option<Vec<String>>,
    /// Text that the subject's output has to contain, or else it is to be empty. This keeps a case
    /// from timing an error.
    pub expected: Option<&'static str>,
    /// Puts back, untimed, what a round has changed.
    pub reset: fn(&Case),
    /// `LANG` for every process, as an agent in a terminal has one. `cat` loads it at its start.
    pub locale: &'static str,
    pub goal: Option<f64>,
}

pub struct Figures {
    pub median_ms: f64,
    pub ratio: f64,
    pub p99_ratio: f64,
    pub peak_mb: Option<f64>,
}

impl Figures {
    /// The figures for these times of a subject and its yardstick.
    pub fn of(subject: &[f64], yardstick: &[f64]) -> Self {
        Self::discounted(median_and_p99(subject), median_and_p99(yardstick), [0.0; 2])
    }

    fn discounted(subject: [f64; 2], yardstick: [f64; 2], discount: [f64; 2]) -> Self {
        let ratio = |at: usize| (subject[at] - discount[at]) / yardstick[at];
        Self { median_ms: subject[0], ratio: ratio(0), p99_ratio: ratio(1), peak_mb: None }
    }
}

pub fn median_and_p99(times: &[f64]) -> [f64; 2] {
    let mut times = times.to_vec();
    times.sort_by(f64::total_cmp);
    [times[times.len() / 2], times[times.len() * 99 / 100]]
}

impl Case {
    pub fn measure(self) -> Figures {
        // The files of a real workspace were not written a moment ago.
        thread::sleep(Duration::from_millis(100));
        let [mut subject, mut yardstick, mut discount] = [const { Vec::new() }; 3];
        let started = Instant::now();
        for round in 0..WARM_UP + MOST_ROUNDS {
            if round >= WARM_UP + FEWEST_ROUNDS && started.elapsed() > TIME_PER_CASE {
                break;
            }
            let input = &self.inputs[round % self.inputs.len()];
            yardstick.push(self.time(&self.yardstick, input).0);
            discount.push(self.discount.as_ref().map_or(0.0, |hook| self.time(hook, input).0));
            subject.push(self.time_subject(round, input));
        }
        let peak_mb = self.peak_mb();
        self.end_session();
        let [subject, yardstick, discount] =
            [subject, yardstick, discount].map(|times| median_and_p99(&times[WARM_UP..]));
        Figures { peak_mb, ..Figures::discounted(subject, yardstick, discount) }
    }

    fn time_subject(&self, round: usize, input: &str) -> f64 {
        match &self.subject {
            Subject::Call(call) => {
                // One call is too short for the clock, and `cat` has just emptied the caches.
                const CALLS: usize = 100;
                let started = Instant::now();
                (0..CALLS).for_each(|nth| call(round * CALLS + nth));
                started.elapsed().as_secs_f64() * 1000.0 / CALLS as f64
            }
            Subject::Process(words) => {
                let (ms, output) = self.time(words, input);
                let output = String::from_utf8_lossy(&output);
                let as_expected =
                    self.expected.map_or(output.is_empty(), |text| output.contains(text));
                assert!(as_expected, "{words:?} printed {output:.300} for {input:.300}");
                (self.reset)(self);
                ms
            }
        }
    }

    pub fn end_session(&self) {
        let payload = serde_json::json!({"session_id": crate::inputs::SESSION, "cwd": self.sandbox.project, "hook_event_name": "SessionEnd"});
        self.time(&crate::cases::hookgate(&["hook", "claude"]), &payload.to_string());
        thread::sleep(Duration::from_millis(20));
    }

    fn command(&self, words: &[String]) -> Command {
        let mut command = self.sandbox.program(&words[0]);
        command
            .args(&words[1..])
            .env("CLAUDE_PROJECT_DIR", &self.sandbox.project)
            .env("LANG", self.locale);
        command
    }

    /// How many milliseconds a process takes, and what it prints.
    pub fn time(&self, words: &[String], input: &str) -> (f64, Vec<u8>) {
        let mut command = self.command(words);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut output = Vec::with_capacity(input.len());
        let started = Instant::now();
        let mut child = command.spawn().unwrap_or_else(|error| panic!("{words:?}: {error}"));
        let (mut stdin, mut stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        thread::scope(|scope| {
            let mut feed = move || _ = stdin.write_all(input.as_bytes());
            // What fits in the pipe needs no thread, whose start would pad both sides of the ratio.
            if input.len() < 16 << 10 {
                feed();
                drop(feed);
            } else {
                scope.spawn(feed);
            }
            stdout.read_to_end(&mut output).unwrap();
        });
        let status = child.wait().unwrap();
        let ms = started.elapsed().as_secs_f64() * 1000.0;
        assert!(status.success(), "{words:?} ended with {status}");
        (ms, output)
    }

    /// GNU time's figure for one more run. A child of this process would inherit ours.
    fn peak_mb(&self) -> Option<f64> {
        let Subject::Process(words) = &self.subject else { return None };
        std::fs::metadata("/usr/bin/time").ok()?;
        let timed = [&["/usr/bin/time".into(), "-f".into(), "%M".into()], &words[..]].concat();
        let ran = self.sandbox.feed(&mut self.command(&timed), &self.inputs[0]);
        Some(ran.stderr.lines().last()?.parse::<f64>().ok()? / 1024.0)
    }
}
