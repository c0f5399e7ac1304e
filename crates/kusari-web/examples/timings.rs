//! The Rust column of `python -m benchmarks`, which runs this in a folder of its making and times each answer.
//! It is in this crate because a report is among the features.

use std::error::Error;

use kusari::data::{ReadOptions, read_file};
use kusari::{Control, Destination, Fit, Model, Options, Sampling, Session, Settings};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [action, file, sampler, chains, draws] = &arguments[..] else {
        return Err("usage: timings ACTION FILE SAMPLER CHAINS DRAWS".into());
    };
    let options = Options { sampler: sampler.parse()?, ..Options::default() };
    let settings = Settings { chains: chains.parse()?, seed: Some(1), options, ..Settings::default() };
    let sampling =
        Sampling { monitors: vec!["mu".into()], draws: Some(draws.parse()?), ..Sampling::default() };
    let data = read_file("data.json", &ReadOptions::default())?;

    let model = || Model::new(kusari::read_source("model.bug")?, data.clone());
    let session = || Session::new(&model()?, &settings);
    let sample = |destination| {
        session()?.sample(&Sampling { destination, ..sampling.clone() }, &Control::new())?.summary().map(drop)
    };
    let fit = || Fit::open("fit");
    let work = || -> Result<(), Box<dyn Error>> {
        match action.as_str() {
            "read" => drop(read_file(file, &ReadOptions::default())?),
            "build" => drop(model()?),
            "plan" => drop(model()?.explain(&settings.options)?),
            "start" => drop(session()?),
            "sample" => sample(Destination::default())?,
            "store" => sample(Destination::Replace("stored".into()))?,
            "summary" => fit()?.summary().map(drop)?,
            "export" => fit()?.export(file)?,
            "coda" => drop(fit()?.export_coda("CODA")?),
            "report" => std::fs::write("report.html", kusari_web::report(&fit()?)?)?,
            "predict" => drop(fit()?.predict(&Default::default())?),
            "likelihood" => drop(fit()?.log_likelihood(&Default::default())?),
            "compare" => drop(kusari::compare(&mut [("fit".into(), &mut fit()?)], &Default::default())?),
            _ => return Err(format!("there is no action `{action}`").into()),
        }
        Ok(())
    };

    println!("ready");
    for _ in std::io::stdin().lines() {
        work()?;
        println!();
    }
    Ok(())
}
