//! Queued work: when it runs, what it waits for, and its capture in graphs.
//!
//! Work runs only when something waits for it, so a missing wait gives a wrong result, and a
//! needless one shows as work that has run.

use crate::codes::*;
use crate::config::GpuConfig;
use crate::header::*;
use crate::state::{CAPTURE_MODE, Capture, Object, Outcome, Position, State, Stream, Work};
use std::fs::File;

const LAUNCH_SECONDS: f64 = 2e-6;

/// Calls that a capture forbids to every thread that is not in the relaxed mode.
const FORBIDDEN_BY_CAPTURES: [&str; 6] =
    ["Synchronize", "Query", "MemAlloc", "MemFree", "ModuleLoad", "Unload"];

impl State {
    /// The key in `streams` of a stream of the current context. Handle 0 is its default stream.
    fn key_of(&mut self, handle: usize) -> Outcome<usize> {
        if handle == 0 {
            let (gpu, key) = self.current().map(|gpu| (gpu, usize::MAX - gpu))?;
            self.streams.entry(key).or_insert_with(|| Stream::new(gpu, true));
            return Ok(key);
        }
        matches!(self.object(handle)?, Object::Stream).then_some(handle).ok_or(INVALID_HANDLE)
    }

    pub fn stream(&mut self, handle: usize) -> Outcome<&mut Stream> {
        let key = self.key_of(handle)?;
        Ok(self.streams.get_mut(&key).unwrap())
    }

    pub fn create_stream(&mut self, is_blocking: bool) -> Outcome<usize> {
        let (gpu, handle) = (self.current()?, self.create(Object::Stream)?);
        self.streams.insert(handle, Stream::new(gpu, is_blocking));
        Ok(handle)
    }

    /// As on a real GPU, a destroyed stream's work still runs.
    pub fn destroy_stream(&mut self, handle: usize) -> Outcome {
        self.run_until((handle, usize::MAX));
        self.streams.remove(&handle);
        self.destroy(handle)
    }

    /// The ends of the streams that work on this one follows: the default stream and the blocking
    /// ones wait for each other.
    fn implicit_dependencies(&self, key: usize) -> Vec<Position> {
        let (this, is_default) = (&self.streams[&key], |key: usize| key > usize::MAX / 2);
        if !this.is_blocking {
            return Vec::new();
        }
        let is_followed = |(other, stream): &(&usize, &Stream)| {
            stream.is_blocking && stream.gpu == this.gpu && is_default(key) != is_default(**other)
        };
        self.streams
            .iter()
            .filter(is_followed)
            .map(|(&other, stream)| (other, stream.end()))
            .collect()
    }

    pub fn queue(&mut self, handle: usize, work: Work) -> Outcome {
        let key = self.key_of(handle)?;
        let dependencies = self.implicit_dependencies(key).into_iter().map(Work::After);
        let stream = self.streams.get_mut(&key).unwrap();
        match &mut stream.capture {
            Some(capture) if matches!(work, Work::After(_)) => {
                capture.is_ruined = true;
                return Err(STREAM_CAPTURE_ISOLATION);
            }
            Some(capture) => capture.work.push(work),
            None => stream.queued.extend(dependencies.chain([work])),
        }
        Ok(())
    }

    pub fn record(&mut self, event: usize, stream: usize) -> Outcome {
        self.queue(stream, Work::Record(event))?;
        let position = (self.key_of(stream)?, self.stream(stream)?.end());
        *self.object(event)? = Object::Event(position, None);
        Ok(())
    }

    pub fn position_of(&mut self, event: usize) -> Outcome<Position> {
        if let Object::Event(position, _) = *self.object(event)? {
            Ok(position)
        } else {
            Err(INVALID_HANDLE)
        }
    }

    /// The place that a wait for a whole stream waits for. Asking ruins a capture of that stream.
    pub fn end_of(&mut self, handle: usize) -> Outcome<Position> {
        let key = self.key_of(handle)?;
        let stream = self.streams.get_mut(&key).unwrap();
        match &mut stream.capture {
            Some(capture) => {
                capture.is_ruined = true;
                Err(STREAM_CAPTURE_UNSUPPORTED)
            }
            None => Ok((key, stream.end())),
        }
    }

    pub fn wait(&mut self, handle: usize) -> Outcome {
        let end = self.end_of(handle)?;
        self.implicit_dependencies(end.0).into_iter().for_each(|other| self.run_until(other));
        self.wait_until(end)
    }

    pub fn wait_until(&mut self, position: Position) -> Outcome {
        self.run_until(position);
        self.current().map(drop)
    }

    /// Each question lets one more piece of work run, so that polling ends.
    pub fn query(&mut self, (key, place): Position) -> Outcome {
        match self.streams.get(&key).map(|stream| stream.done).filter(|&done| done < place) {
            Some(done) => self.wait_until((key, done + 1)).and(Err(NOT_READY)),
            None => Ok(()),
        }
    }

    pub fn wait_for_all(&mut self) -> Outcome {
        let gpu = self.current()?;
        let ours = self.streams.iter().filter(|(_, stream)| stream.gpu == gpu);
        for key in ours.map(|(&key, _)| key).collect::<Vec<_>>() {
            self.run_until((key, usize::MAX));
        }
        self.current().map(drop)
    }

    /// cust frees a buffer with its own copy still queued, and relies on the driver to wait.
    pub fn finish_default_streams(&mut self) {
        (0..self.config.gpus.len()).for_each(|gpu| self.run_until((usize::MAX - gpu, usize::MAX)));
    }

    /// Fails a call, and ruins every capture, where the real driver would.
    pub fn guard_captures(&mut self, call: &str) -> Outcome {
        let is_forbidden = || {
            call == "cuCtxSynchronize"
                || (CAPTURE_MODE.get() != CU_STREAM_CAPTURE_MODE_RELAXED
                    && FORBIDDEN_BY_CAPTURES.iter().any(|word| call.contains(word)))
        };
        let captures = self.streams.values_mut().filter_map(|stream| stream.capture.as_mut());
        let ruined = captures.filter(|_| is_forbidden()).map(|it| it.is_ruined = true).count();
        if ruined > 0 { Err(STREAM_CAPTURE_UNSUPPORTED) } else { Ok(()) }
    }

    pub fn end_capture(&mut self, stream: usize) -> Outcome<usize> {
        match self.stream(stream)?.capture.take() {
            Some(Capture { work, held, is_ruined: false }) => {
                self.create(Object::Graph([work, held].concat()))
            }
            _ => Err(STREAM_CAPTURE_INVALIDATED),
        }
    }

    /// A graph that is being captured has its stream's handle.
    pub fn give_to_graph(&mut self, graph: usize, object: usize) -> Outcome {
        let Object::User(held) = self.object(object)? else { return Err(INVALID_HANDLE) };
        let held = Work::Hold(held.clone());
        self.stream(graph)?.capture.as_mut().ok_or(INVALID_HANDLE)?.held.push(held);
        self.destroy(object)
    }

    pub fn work_of(&mut self, graph: usize) -> Outcome<Vec<Work>> {
        match self.object(graph)? {
            Object::Graph(work) => Ok(work.clone()),
            Object::Nodes(nodes) if nodes.iter().all(|&(_, is_in_order)| is_in_order) => {
                Ok(nodes.iter().map(|(launch, _)| Work::Launch(launch.clone().into())).collect())
            }
            Object::Nodes(_) => {
                self.violation(INVALID_VALUE, "a graph's kernels may run out of order".into())
            }
            _ => Err(INVALID_HANDLE),
        }
    }

    fn run_until(&mut self, (key, place): Position) {
        while let Some(stream) = self.streams.get_mut(&key).filter(|stream| stream.done < place)
            && let Some(work) = stream.queued.pop_front()
        {
            stream.done += 1;
            let gpu = stream.gpu;
            if !self.sticky.contains_key(&gpu)
                && let Err(code) = self.run(gpu, work)
            {
                self.sticky.insert(gpu, code);
            }
        }
    }

    fn run(&mut self, gpu: usize, work: Work) -> Outcome {
        let bytes_moved = match work {
            Work::Copy { from, to, bytes } => {
                self.check_reachable(gpu, from, bytes).and(self.check_reachable(gpu, to, bytes))?;
                let link = self.config.shared_link.as_ref().map(|path| File::create(path).unwrap());
                let is_contended = link.as_ref().is_some_and(|link| link.try_lock().is_err());
                // SAFETY: both ranges were just found in live allocations.
                unsafe {
                    let [source, target] = [from, to]
                        .map(|start| std::slice::from_raw_parts(start as *const u8, bytes));
                    // A shared link must be held for as long as a copy takes.
                    if !self.result_cache.note_copy(source, target) || link.is_some() {
                        (to as *mut u8).copy_from(from as *const u8, bytes);
                    }
                }
                let is_pinned =
                    |address| self.holding(address, 1).is_some_and(|block| block.is_pinned);
                if is_pinned(from) || is_pinned(to) {
                    let speed = self.config.gpus[gpu].link_gb_per_s;
                    self.clock += bytes as f64 / speed / if is_contended { 1e8 } else { 1e9 };
                    return Ok(());
                }
                2 * bytes
            }
            Work::Write { to, bytes } => {
                self.check_reachable(gpu, to, bytes.len())?;
                self.result_cache.forget_over(to..to + bytes.len());
                // SAFETY: the range was just found in a live allocation.
                unsafe { (to as *mut u8).copy_from(bytes.as_ptr(), bytes.len()) };
                bytes.len()
            }
            Work::Launch(launch) => launch.run(self, gpu)?,
            Work::After(position) => {
                self.run_until(position);
                return Ok(());
            }
            Work::Hold(_) => return Ok(()),
            Work::Record(event) => {
                if let Some((_, Object::Event(_, time))) = self.objects.get_mut(&event) {
                    *time = Some(self.clock);
                }
                return Ok(());
            }
        };
        let GpuConfig { gb_per_s, slows_down, .. } = &self.config.gpus[gpu];
        let slowed =
            slows_down.as_ref().filter(|(name, count, _)| self.launches.get(name) >= Some(count));
        let speed = slowed.map_or(gb_per_s, |(.., speed)| speed);
        self.clock += LAUNCH_SECONDS.max(bytes_moved as f64 / speed / 1e9);
        Ok(())
    }
}
