fn main() {
    vecadd_build::compile_kernels("kernels");
}
