//! Tells the caller how far long work has got. Showing it is the caller's business.

pub trait Progress: Sync {
    /// A task of this many steps has begun. It ends when the result is dropped.
    fn begin(&self, steps: u64) -> Box<dyn Task + '_>;
}

pub trait Task: Sync {
    /// Says what is being done now.
    fn describe(&self, _activity: String) {}

    /// Says how many steps are done.
    fn reach(&self, _step: u64) {}
}

/// Progress that no one is told of.
pub struct Unwatched;

impl Task for Unwatched {}

impl Progress for Unwatched {
    fn begin(&self, _steps: u64) -> Box<dyn Task + '_> {
        Box::new(Self)
    }
}
