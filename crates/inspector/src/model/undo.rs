//! The way back from a change.

use std::mem::replace;

/// The earlier and later states of a value that is kept elsewhere.
#[derive(Default)]
pub struct Undo<T> {
    /// As it was when the last change was finished. One drag is one change.
    committed: T,
    undone: Vec<T>,
    done: Vec<T>,
}

impl<T: Clone + PartialEq> Undo<T> {
    pub fn commit(&mut self, now: &T) {
        if *now != self.committed {
            self.done.push(replace(&mut self.committed, now.clone()));
            self.undone.clear();
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    /// Undoes a change, or with `is_forward` does it again.
    pub fn go(&mut self, now: &mut T, is_forward: bool) {
        self.commit(now);
        let (from, to) = match is_forward {
            true => (&mut self.undone, &mut self.done),
            false => (&mut self.done, &mut self.undone),
        };
        if let Some(other) = from.pop() {
            to.push(replace(&mut self.committed, other.clone()));
            *now = other;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_came_between_two_commits_is_undone_in_one_go() {
        let (mut undo, mut value) = (Undo::default(), 30);
        undo.commit(&value);
        undo.go(&mut value, false);
        assert_eq!((value, undo.can_undo()), (0, false));
        undo.go(&mut value, true);
        assert_eq!(value, 30);
    }
}
