//! The compiled kernels of a user's own crate.

use super::program::{Build, Program};
use crate::driver::Allocator;
use crate::error::{Error, ErrorKind, Result};
use std::fmt;
use std::sync::Arc;

/// PTX for several targets, newest first, each after its compute capability. Or why there is none.
type Builds = Result<&'static [((u32, u32), &'static str)], &'static str>;

/// The PTX of your crate of kernels. `include_kernels!` makes it, and
/// [`Gpu::with_kernels`](crate::Gpu::with_kernels) loads it.
#[derive(Clone, Copy)]
pub struct Kernels {
    package: &'static str,
    builds: Builds,
}

impl Kernels {
    /// # Safety
    /// Each build is what the declarations of the package of this name compile to.
    #[doc(hidden)]
    pub const unsafe fn new((package, builds): (&'static str, Builds)) -> Self {
        Self { package, builds }
    }

    pub(crate) fn load(&self, allocator: &Arc<Allocator>) -> Result<Program> {
        let stale = |reason| {
            Error::new(
                ErrorKind::StalePtx,
                format!("the kernels of {} cannot run on a GPU", self.package),
            )
            .note(reason)
        };
        let builds = self.builds.map_err(stale)?;
        let &(_, portable) = builds.last().ok_or_else(|| stale("they have no PTX"))?;
        // The last may be for a new card too, and then gets all that such a build does.
        let newer = Vec::from_iter(builds.iter().map(|&(capability, ptx)| Build {
            ptx,
            capability,
            is_partial: false,
        }));
        Program::load(allocator, self.package, &newer, portable)
    }
}

impl fmt::Debug for Kernels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernels").field("package", &self.package).finish_non_exhaustive()
    }
}
