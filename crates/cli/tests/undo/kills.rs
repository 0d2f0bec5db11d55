//! Each process that undo has, killed at random points.

use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use super::Project;

/// Enough files for saving and restoring to take a while.
fn project() -> Project {
    let project = Project::with("");
    for nth in 0..300 {
        project.write(&format!("d{}/f{nth}", nth % 10), format!("{nth} ").repeat(nth));
    }
    project
}

const CHANGES: &str = "for f in d1/* d2/*; do echo $$ >> $f; done; rm -r d3; mv d4 d3; cp -r d5 d4
    rm -r d6/f6; mkdir d6/f6; echo 1 > d6/f6/in; rm -r d7; echo 1 > d7; chmod 500 d8";

#[test]
fn the_resident_process_as_it_watches_and_writes_the_store() {
    let mut rng = fastrand::Rng::with_seed(17);
    for _ in 0..8 {
        let (project, done) = (project(), AtomicBool::new(false));
        let before = project.tree();
        thread::scope(|scope| {
            scope.spawn(|| {
                while !done.load(SeqCst) {
                    thread::sleep(Duration::from_millis(rng.u64(..30)));
                    project.signal_residents("SIGKILL");
                }
            });
            let calls = scope.spawn(|| _ = project.script(CHANGES).script("rm -r d9 d1")).join();
            done.store(true, SeqCst);
            calls.unwrap();
        });
        project.undo(&[]).success();
        project.undo(&[]).success();
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn a_resident_process_that_hangs_is_replaced() {
    let project = Project::with("echo 1 > a");
    let (call, stopped) = (project.begin(), project.residents()[0]);
    project.sh(&format!("kill -STOP {stopped}; rm a")).end(call);
    project.sh(&format!("kill -CONT {stopped}; touch later"));

    assert!(crate::support::eventually(|| !project.residents().contains(&stopped)));
    assert_eq!(project.history(), ["deleted a"]);
}

#[test]
fn an_undo_which_is_then_run_again() {
    let project = project();
    let before = project.tree();
    let (after, call) = (project.script(CHANGES).tree(), project.id(0));
    let started = Instant::now();
    project.undo(&[]).success();
    let (whole, mut rng) = (started.elapsed(), fastrand::Rng::with_seed(17));

    for _ in 0..20 {
        project.undo(&[&project.id(0)]).success();
        assert_eq!(project.tree(), after);
        for _ in 0..rng.usize(1..3) {
            let mut undo = project.command(&["undo", "--yes"]);
            let mut undo = undo.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            thread::sleep(whole.mul_f64(rng.f64()));
            undo.kill().and_then(|()| undo.wait()).unwrap();
        }
        if project.list().iter().any(|entry| entry["id"] == *call && entry["undone"] == false) {
            project.undo(&[]).success();
        }
        assert_eq!(project.tree(), before);
    }
}
