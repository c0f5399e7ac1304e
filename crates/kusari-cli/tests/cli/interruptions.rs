//! Nothing is lost when a run is killed or interrupted.

use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use kusari::draws::{Group, Run};

use crate::support::{RICH, Scratch};

/// The checkpointed iterations, over all chains, of a run that keeps its warm-up.
fn saved(scratch: &Scratch, folder: &str) -> Option<usize> {
    let run = Run::open(&scratch.path(folder)).ok()?;
    let rows = run.counts().iter().map(|counts| counts.warmup + counts.draws);
    Some(rows.sum::<usize>() * run.metadata().thin)
}

fn start(scratch: &Scratch, line: &str) -> Child {
    scratch.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn wait_until(child: &mut Child, reached: impl Fn() -> bool) {
    while !reached() && child.try_wait().unwrap().is_none() {
        sleep(Duration::from_micros(500));
    }
}

fn warmup_draws(scratch: &Scratch, folder: &str) -> Vec<u8> {
    let (run, mut csv) = (Run::open(&scratch.path(folder)).unwrap(), Vec::new());
    kusari::draws::write_csv(&run.group(Group::WarmupPosterior).unwrap(), &mut csv).unwrap();
    csv
}

/// Kills one run at 20 moments spread over its length, each a random time after a checkpoint.
fn survives_kills(sampler: &str, warmup: usize) {
    const KILLS: usize = 20;
    let scratch = Scratch::with_model(RICH);
    let (thin, draws) = (50, warmup / 25);
    let run = format!(
        "run model.bug --seed 3 --chains 2 --sampler {sampler} --warmup {warmup} --keep-warmup \
         --draws {draws} --thin {thin} --checkpoint-every 0.001 --out"
    );
    let whole = scratch.json(&format!("{run} whole"));
    assert_eq!(whole["updates"].to_string().contains("nuts"), sampler == "nuts");

    let (total, mut line) = (saved(&scratch, "whole").unwrap(), format!("{run} killed"));
    let (mut random, mut moments) = (kusari_math::Rng::new(1), Vec::new());
    for kill in 0..KILLS {
        let mut child = start(&scratch, &line);
        let moment = (total as f64 * (kill as f64 + random.uniform()) / KILLS as f64 * 0.9) as usize;
        wait_until(&mut child, || saved(&scratch, "killed").is_some_and(|saved| saved >= moment));
        sleep(Duration::from_micros(random.below(5000) as u64));
        child.kill().unwrap();
        assert_eq!(String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr), "");
        moments.push(saved(&scratch, "killed").expect("a killed run opens"));
        line = "resume killed".into();
    }
    assert!(moments.is_sorted(), "draws were lost: {moments:?}");
    assert!(moments.iter().any(|&moment| (1..warmup).contains(&moment)), "none in warm-up: {moments:?}");
    assert!(moments.iter().any(|&moment| (2 * warmup..total).contains(&moment)), "none later: {moments:?}");

    assert_eq!(scratch.json("resume killed"), whole);
    assert!(scratch.draws("killed") == scratch.draws("whole"));
    assert!(warmup_draws(&scratch, "killed") == warmup_draws(&scratch, "whole"));
}

#[test]
fn a_killed_run_resumes_to_identical_draws_with_nuts() {
    survives_kills("nuts", 10_000);
}

#[test]
fn a_killed_run_resumes_to_identical_draws_without_nuts() {
    survives_kills("gibbs", 150_000);
}

#[test]
fn ctrl_c_prints_the_summary_so_far_and_a_second_writer_is_refused() {
    let scratch = Scratch::with_model(RICH);
    let options = "--seed 1 --chains 2 --thin 20";
    let mut child = start(
        &scratch,
        &format!("run model.bug {options} --draws 1000000 --checkpoint-every 0.01 --out fit"),
    );
    wait_until(&mut child, || {
        Run::open(&scratch.path("fit")).is_ok_and(|run| run.posterior().per_chain() > 10)
    });
    let second = scratch.command("resume fit").output().unwrap();
    assert!(
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
    );
    let output = child.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&second.stderr).contains("another process is writing"));
    assert_eq!(output.status.code(), Some(130));
    assert!(String::from_utf8_lossy(&output.stdout).contains("The run is unfinished"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("kusari resume fit"));

    let run = Run::open(&scratch.path("fit")).unwrap();
    let draws = run.counts().iter().map(|counts| counts.draws).max().unwrap() + 10;
    scratch.ok(&format!("resume fit --draws {draws}"));
    assert!(scratch.draws("fit") == scratch.sample(&format!("{options} --draws {draws}")));
}
