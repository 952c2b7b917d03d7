//! Learns when a CUDA graph of other code can no longer run.

use super::header::*;
use super::result::raw;
use super::stream::Stream;
use crate::error::Result;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::{Arc, Weak};

/// The life of a graph, with all its copies and their launches. The driver holds the one strong reference.
#[derive(Debug)]
pub struct GraphLife(Weak<()>);

/// The driver calls this on a thread of its own, where no call of CUDA is allowed.
unsafe extern "C" fn end_life(life: *const ()) {
    // SAFETY: it came from `Arc::into_raw`, and the driver calls this once.
    drop(unsafe { Arc::from_raw(life) });
}

impl GraphLife {
    /// Of the graph that is being captured from this stream.
    pub fn of_capture(stream: &Stream) -> Result<Self> {
        let life = Arc::new(());
        let weak = Arc::downgrade(&life);
        let (mut status, mut graph, mut object) =
            (0u32, null_mut::<c_void>(), null_mut::<c_void>());
        // SAFETY: each result has room, and the null ones are optional. The object takes over the reference, and
        // the graph takes over the object.
        stream.context.run("keeping memory for a graph", || unsafe {
            let (status, found, none) =
                ((&raw mut status).cast(), (&raw mut graph).cast(), null_mut());
            raw!(cuStreamGetCaptureInfo_v2(stream.raw(), status, none, found, none, none))?;
            raw!(cuUserObjectCreate(
                (&raw mut object).cast(),
                Arc::into_raw(life) as *mut c_void,
                end_life as *mut c_void,
                1,
                CU_USER_OBJECT_NO_DESTRUCTOR_SYNC
            ))?;
            raw!(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE))
        })?;
        Ok(Self(weak))
    }

    pub fn has_ended(&self) -> bool {
        self.0.strong_count() == 0
    }
}
