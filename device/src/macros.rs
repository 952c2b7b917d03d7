//! `kernel!`, and the entries of any declaration.

/// Declares a kernel: its entry in the PTX, its typed launch, and its run on the CPU.
///
/// The first parameter is the [`Thread`](crate::Thread). The rest, up to 12, are what a launch passes:
/// [`Plain`](trait@crate::Plain) values, [`Input`](crate::Input)s and [`Output`](crate::Output)s. The name becomes a value, which a
/// launch takes. A generic kernel, such as `fn f<T: Math>`, is followed by `types: [f32, f64]`, and
/// gets an entry for each.
///
/// The kernel is `unsafe` because nothing checks that its threads keep out of each other's way. Say in
/// its documentation what a launch must meet.
///
/// ```
/// use vecadd_device::prelude::*;
///
/// kernel! {
///     /// Numbers the elements. There must be a thread for each.
///     pub unsafe fn count_from(thread: Thread, first: u64, out: Output<u64>) {
///         let i = thread.index();
///         if i < out.len() {
///             // SAFETY: no other thread has this `i`.
///             unsafe { out.set(i, first + i as u64) }
///         }
///     }
/// }
/// # assert_eq!(count_from::ENTRIES[0].name.to_string(), "count_from");
/// ```
#[macro_export]
macro_rules! kernel {
    (
        $(#[$attribute:meta])*
        $visibility:vis unsafe fn $name:ident $(<$generic:ident: $bound:path>)?
            ($thread:ident: $thread_type:ty $(, $parameter:ident: $type:ty)* $(,)?) $body:block
        $(types: $types:tt $(,)?)?
    ) => {
        $(#[$attribute])*
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug)]
        $visibility struct $name;

        // SAFETY: the entries below get this name and these arguments, and call `run`.
        unsafe impl $(<$generic: $crate::Scalar + $bound>)? $crate::Declaration<$($generic)?> for $name {
            const NAME: $crate::EntryName = $crate::EntryName {
                package: env!("CARGO_PKG_NAME"),
                origin: $name::ORIGIN,
                kernel: stringify!($name),
                element: [$(<$generic as $crate::Scalar>::NAME,)? ""][0],
                function: "",
            };
            const TYPES: &'static [&'static str] = $name::ELEMENT_TYPES;
            const IS_GENERAL: bool = true;
            type Arguments = ($($type,)*);

            #[inline(always)]
            unsafe fn run($thread: $thread_type, ($($parameter,)*): Self::Arguments) {
                #[allow(unused_imports)]
                use $crate::Math as _;
                $($crate::require_parameter::<$type>();)*
                $body
            }
        }

        $crate::entries!(kernel $name [$($generic)?] ($($parameter: $type),*) $($types)?);
    };
    ($($other:tt)*) => {
        compile_error!(
            "kernel! takes one function, of the form `pub unsafe fn name(thread: Thread, a: Input<f32>, n: usize) { … }`. \
             Each parameter is a plain name, with no `mut`. A generic kernel has one bound, and is followed by `types: [f32, f64]`."
        );
    };
}

/// Makes a declaration's entries: functions in the GPU's build, and the list `ENTRIES` in the host's.
#[doc(hidden)]
#[macro_export]
macro_rules! entries {
    (kernel $name:ident $generic:tt $parameters:tt all) => {
        $crate::entries!(
            kernel $name $generic $parameters [f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64]
        );
    };

    (kernel $name:ident [] ($($parameter:ident: $type:ty),*)) => {
        $crate::entries!(@list $name [""]: $crate::cpu::Entry::of::<$name, ()>());
        $crate::entries!(@gpu [$name] $name, (), ($($parameter: $type),*) => ($($parameter,)*));
    };
    (kernel $name:ident $generic:tt $parameters:tt [$($element:ident),+]) => {
        $crate::entries!(
            @list $name [$(stringify!($element)),+]:
            $($crate::cpu::Entry::of::<$name, $crate::types::$element>()),+
        );
        $($crate::entries!(@kernel $name $generic $parameters $element);)+
    };
    (@kernel $name:ident [$generic:ident] ($($parameter:ident: $type:ty),*) $element:ident) => {
        #[cfg(target_os = "cuda")]
        const _: () = {
            type $generic = $crate::types::$element;
            $crate::entries!(
                @gpu [$name $element] $name, $generic, ($($parameter: $type),*) => ($($parameter,)*)
            );
        };
    };

    (@list $name:ident $types:tt: $($entry:expr),+) => {
        // A second declaration of this name, in any module, then fails to build.
        #[cfg(target_os = "cuda")]
        const _: () = {
            #[export_name = concat!("the_kernel_name_", stringify!($name))]
            static CLAIM: () = ();
        };

        impl $name {
            const ELEMENT_TYPES: &'static [&'static str] = &$types;
            const ORIGIN: (u64, &'static str) = $crate::origin!();

            /// What this declaration puts in the PTX.
            #[cfg(not(target_os = "cuda"))]
            #[doc(hidden)]
            pub const ENTRIES: &'static [$crate::cpu::Entry] = &[$($entry),+];
        }

        #[cfg(not(target_os = "cuda"))]
        impl $crate::cpu::Declared for $name {
            const ALL: &'static [$crate::cpu::Entry] = Self::ENTRIES;
        }
    };
    (
        @gpu [$first:ident $($part:ident)*] $kernel:ty, $element:ty,
        ($($parameter:ident: $type:ty),*) => $arguments:expr
    ) => {
        #[cfg(target_os = "cuda")]
        const _: () = {
            #[export_name = concat!("vecadd_record_layouts_", stringify!($first) $(, "_", stringify!($part))*)]
            static VECADD_LAYOUTS: $crate::Layouts =
                <<$kernel as $crate::Declaration<$element>>::Arguments as $crate::Arguments>::LAYOUTS;

            $crate::entry!(concat!(stringify!($first) $(, "_", stringify!($part))*), ($($parameter: $type),*) {
                // SAFETY: whoever launches the entry answers for the kernel's conditions.
                unsafe {
                    <$kernel as $crate::Declaration<$element>>::run($crate::Thread::current(), $arguments)
                }
            });
        };
    };
}
