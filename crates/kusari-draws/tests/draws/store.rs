//! What is written is what is read.

use std::num::NonZeroUsize;

use kusari_draws::{Destination, Error, Group, Layout, Run, Store, Variable};

use crate::support::{assert_filled, fill, layout, spec};

#[test]
fn every_destination_returns_the_draws_and_views_of_them() {
    let variables = [
        Variable::new("mu", &[1]),
        Variable::new("Mu", &[2, 3]),
        Variable::new("gaps", &[3, 3]).with_elements(vec![0, 2, 8]),
        Variable::new("diagonal", &[9, 9]).with_elements((0..9).map(|i| 10 * i).collect()),
        Variable::new("../wide", &[1200]),
    ];
    let (spec, folder) = (spec(variables, 2, 100), tempfile::tempdir().unwrap());
    let width = spec.posterior.width();
    let spilling = Destination::Temporary { memory_bytes: 100_000 };
    for destination in [Destination::ROOMY, spilling, Destination::Folder(folder.path().to_owned())] {
        let (store, writers) = Store::create(&destination, &spec).unwrap();
        std::thread::scope(|scope| {
            for mut writer in writers {
                scope.spawn(move || {
                    let draws = 1100 + writer.number() as usize;
                    fill(&mut writer, width, draws);
                    writer.checkpoint(&[]).unwrap();
                });
            }
        });
        let thin = NonZeroUsize::new(7).unwrap();
        assert_filled(&store.run(), 1101);
        assert_filled(&store.run().view(100, thin), 143);
        assert_filled(&store.run().view(100, thin).view(3, thin), 20);
        assert_filled(&store.run().view(usize::MAX, NonZeroUsize::MAX), 0);
    }
    assert_filled(&Run::open(folder.path()).unwrap(), 1101);
}

#[test]
fn a_larger_group_replaces_one_that_has_spilt_and_harms_no_other() {
    let spec = spec([Variable::new("x", &[3])], 2, 10);
    let (mut store, writers) = Store::create(&Destination::Temporary { memory_bytes: 0 }, &spec).unwrap();
    let add = |store: &mut Store, group, width| {
        let mut added = store.add_group(group, layout([Variable::new("y", &[width])]), 1).unwrap();
        added.chains().iter_mut().for_each(|chain| chain.push(&vec![width as f64; width]).unwrap());
        added.commit().unwrap();
    };
    add(&mut store, Group::Prior, 2);
    add(&mut store, Group::PriorPredictive, 5);
    for mut writer in writers {
        fill(&mut writer, 3, 10);
        writer.flush().unwrap();
    }
    add(&mut store, Group::Prior, 900);
    assert_filled(&store.run(), 10);
    for (group, width) in [(Group::Prior, 900), (Group::PriorPredictive, 5)] {
        let read = store.run().group(group).unwrap().columns(0, 0..width).unwrap();
        assert_eq!(read, vec![width as f64; 2 * width]);
    }
}

#[test]
fn names_follow_jags() {
    let subset = Variable::new("c", &[2, 2]).with_elements(vec![2]);
    let layout =
        layout([Variable::new("a", &[1]), Variable::new("b", &[2, 2]), subset, Variable::new("none", &[0])]);
    assert_eq!(
        layout.scalar_names().collect::<Vec<_>>(),
        ["a", "b[1,1]", "b[2,1]", "b[1,2]", "b[2,2]", "c[1,2]"]
    );
}

#[test]
fn contradictions_are_refused() {
    let x = || Variable::new("x", &[2]);
    for variables in [
        vec![x(), x()],
        vec![x().with_elements(vec![1, 0])],
        vec![x().with_elements(vec![2])],
        vec![x().with_labels(0, vec!["one".into()])],
        vec![Variable::new("x", &[usize::MAX, 2])],
    ] {
        assert!(matches!(Layout::new(variables), Err(Error::Invalid(_))));
    }
    let (mut store, mut writers) = Store::create(&Destination::default(), &spec([x()], 1, 10)).unwrap();
    assert!(writers[0].push(&[1.0], &[]).is_err() && writers[0].push(&[1.0, 2.0], &[3.0]).is_err());
    assert!(writers[0].push_warmup(&[1.0, 2.0]).is_err());
    assert_eq!(writers[0].counts(), Default::default());
    assert!(store.add_group(Group::Posterior, layout([x()]), 1).is_err());
    assert!(store.add_group(Group::Prior, layout([x()]), 1).unwrap().commit().is_err());
    assert!(store.run().group(Group::Prior).is_none());
}

#[test]
fn too_large_an_output_is_refused_before_anything_is_made() {
    assert!(matches!(Layout::new(vec![Variable::new("x", &[1 << 50])]), Err(Error::TooLarge { .. })));
    let folder = tempfile::tempdir().unwrap();
    let (root, spec) = (folder.path().join("fit"), spec([Variable::new("x", &[1_000_000])], 4, 1_000_000));
    assert!(matches!(Store::create(&Destination::Folder(root.clone()), &spec), Err(Error::TooLarge { .. })));
    assert!(!root.exists());
}
