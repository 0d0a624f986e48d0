use stillframe_core::geometry::Size;

use crate::support::*;

fn shots(names: &[&str]) -> Tree {
    (0..).zip(names).map(|(grey, name)| file(name, png(16, 8, grey))).collect()
}

#[test]
fn screenshots_are_single_looks_in_natural_order() {
    let mut tree = shots(&["s10.png", "S2.png", "s1.png"]);
    tree.extend([file("s11.png", "not an image"), file("s12.png", png(8, 16, 0))]);
    let session = open_tree(&tree).unwrap();
    let timeline = session.timeline();
    let names: Vec<_> =
        timeline.frames.iter().map(|it| session.images().path(it.image).to_string()).collect();
    assert_eq!(names, ["s1.png", "S2.png", "s10.png", "s11.png", "s12.png"]);
    assert!(timeline.frames.iter().all(|frame| frame.look && !frame.lossy));
    assert_eq!(
        [3999.0, 4000.0].map(|t| timeline.resolution_at(t)),
        [Size::new(16, 8), Size::new(8, 16)]
    );
    assert!(
        warnings(&session).contains("a second apart") && warnings(&session).contains("s11.png")
    );
}

#[test]
fn times_in_names_are_used() {
    let session =
        open_tree(&shots(&["screenshot-1769200989026.png", "screenshot-1769200989400.png"]));
    assert_eq!(session.unwrap().timeline().frames[1].t, 374.0);
}

#[test]
fn testdrivers_names_are_steps_without_the_typed_text() {
    let mut tree = shots(&[
        "login.test/001-find-before-L12-sign-in-button.png",
        "login.test/002-click-before-L13-sign-in.png",
        "login.test/003-click-after-L13-sign-in.png",
        "login.test/004-type-before-L???-hunter2.png",
    ]);
    tree.push(file("login.test/005-type-error-L???-hunter2.png", ""));
    let session = open_bytes(saved(&open_tree(&tree).unwrap())).unwrap();
    let timeline = session.timeline();
    let steps: Vec<_> = timeline
        .actions
        .iter()
        .map(|it| (&*it.command, it.label.as_deref(), it.location.as_deref()))
        .collect();
    assert_eq!(steps, [("click", Some("sign in"), Some("login.test:13")), ("type", None, None)]);
    assert_eq!(timeline.baseline(&timeline.actions[0]), Some(timeline.frames[1].image));
    assert_eq!(timeline.lookups[0].description, "sign in button");
    assert_eq!(timeline.failure.as_ref().unwrap().t, 4000.0);
    assert!(!text_of(&session).contains("hunter2"));
}
