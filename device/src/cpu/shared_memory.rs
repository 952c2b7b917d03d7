//! A block's shared memory, with a record of who has used each byte, to find races.

use crate::geometry::Geometry;
use crate::plain::{with_bytes, zero, Plain};
use core::mem::size_of;
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

/// What CUDA allows a block's static shared arrays, on every GPU.
const MOST_STATIC_BYTES: usize = 48 << 10;
/// What it allows a block in all, on the cards that have most.
pub const MOST_SHARED_BYTES: usize = 227 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    Atomic,
}

impl Access {
    const ALL: [Self; 3] = [Self::Write, Self::Atomic, Self::Read];

    fn verb(self) -> &'static str {
        ["read", "wrote", "atomically changed"][self as usize]
    }
}

/// Who has made one kind of access: the first thread since a barrier, and another if there is one.
#[derive(Clone, Copy, Default)]
struct Users {
    barriers: u32,
    threads: [u16; 2],
}

/// In place of a thread that has since passed a fence.
const NOBODY: u16 = u16::MAX;

#[derive(Clone, Copy, Default)]
struct Byte {
    value: u8,
    users: [Users; 3],
}

pub struct SharedMemory {
    geometry: Geometry,
    /// The dynamic memory, and then each static array.
    bytes: Vec<Byte>,
    /// Each static array's start, after the address that stands for its `shared!`.
    arrays: Vec<(usize, usize)>,
    /// Those that the launch has passed. A block's start counts as one.
    barriers: u32,
    barriers_at_start: u32,
}

impl SharedMemory {
    pub fn new(geometry: Geometry) -> Self {
        let bytes = vec![Byte::default(); geometry.shared_bytes];
        Self { geometry, bytes, arrays: Vec::new(), barriers: 0, barriers_at_start: 0 }
    }

    pub fn dynamic_bytes(&self) -> usize {
        self.geometry.shared_bytes
    }

    /// A block starts with none of what the one before it wrote.
    pub fn start_block(&mut self) {
        if self.barriers > u32::MAX / 2 {
            self.bytes.fill(Byte::default());
            self.barriers = 0;
        }
        self.pass_barrier();
        self.barriers_at_start = self.barriers;
    }

    pub fn pass_barrier(&mut self) {
        self.barriers += 1;
    }

    /// What the thread has done may now be handed on through a flag. Whether it is, cannot be told here.
    pub fn pass_fence(&mut self, thread: usize) {
        let users = self.bytes.iter_mut().flat_map(|byte| &mut byte.users);
        let own =
            users.flat_map(|users| &mut users.threads).filter(|user| usize::from(**user) == thread);
        own.for_each(|user| *user = NOBODY);
    }

    /// The start of the array that is declared at `site`.
    pub fn declare(&mut self, site: usize, size: usize) -> Result<usize, String> {
        if let Some(&(_, start)) = self.arrays.iter().find(|(known, _)| *known == site) {
            return Ok(start);
        }
        let (start, end) = (self.bytes.len(), self.bytes.len().saturating_add(size));
        for (bytes, most) in
            [(end - self.dynamic_bytes(), MOST_STATIC_BYTES), (end, MOST_SHARED_BYTES)]
        {
            if bytes > most {
                return Err(format!(
                    "needs {bytes} bytes of shared memory, and CUDA allows {most}"
                ));
            }
        }
        self.bytes.resize(end, Byte::default());
        self.arrays.push((site, start));
        Ok(start)
    }

    /// Puts the `update` of the value at byte `first` in its place, and returns what it was. It is an array's element `index`.
    ///
    /// # Safety
    /// Unless it is only written, the bytes are those of a `T`.
    pub unsafe fn access<T: Plain>(
        &mut self,
        thread: usize,
        access: Access,
        index: usize,
        first: usize,
        update: impl FnOnce(T) -> T,
    ) -> Result<T, String> {
        let Self { barriers, barriers_at_start, geometry, .. } = *self;
        let mistake =
            |rest: &str| Err(format!("{} element {index} of a shared array{rest}", access.verb()));
        let bytes = self
            .bytes
            .get_mut(first..first + size_of::<T>())
            .ok_or("used a shared array that was kept from another launch")?;
        for Byte { users, .. } in &mut *bytes {
            if access != Access::Write && users[Access::Write as usize].barriers < barriers_at_start
            {
                return mistake(" before any thread wrote it");
            }
            for earlier in Access::ALL
                .into_iter()
                .filter(|&earlier| earlier != access || access == Access::Write)
            {
                let Users { barriers: then, threads } = users[earlier as usize];
                let rival = threads.into_iter().find(|&other| {
                    then == barriers && other != NOBODY && usize::from(other) != thread
                });
                if let Some(rival) = rival {
                    let rival = name_thread(rival.into(), geometry.block);
                    return mistake(&format!(
                        ", which thread {rival} {} with no barrier between them",
                        earlier.verb()
                    ));
                }
            }
            match &mut users[access as usize] {
                own if own.barriers != barriers => {
                    *own = Users { barriers, threads: [thread as u16; 2] }
                }
                own if own.threads[0] == NOBODY => own.threads[0] = thread as u16,
                own if [own.threads[0], NOBODY].contains(&own.threads[1]) => {
                    own.threads[1] = thread as u16
                }
                _ => {}
            }
        }
        let mut held = zero::<T>();
        for (offset, byte) in bytes.iter().enumerate().filter(|_| access != Access::Write) {
            // SAFETY: the offset is within the value, and the caller guarantees the bytes.
            unsafe { (&mut held as *mut T).cast::<u8>().add(offset).write(byte.value) };
        }
        with_bytes(&update(held), |new| {
            bytes.iter_mut().zip(new).for_each(|(byte, &new)| byte.value = new)
        });
        Ok(held)
    }
}

/// The place of the thread with this number, in a block of this size.
pub fn name_thread(number: usize, size: [u32; 3]) -> String {
    let number = number as u32;
    name_place([number % size[0], number / size[0] % size[1], number / size[0] / size[1]], size)
}

/// `5` in one dimension, `(5, 2)` in two, and `(5, 2, 1)` in three.
pub fn name_place([x, y, z]: [u32; 3], size: [u32; 3]) -> String {
    match size {
        [_, 1, 1] => x.to_string(),
        [_, _, 1] => format!("({x}, {y})"),
        _ => format!("({x}, {y}, {z})"),
    }
}
