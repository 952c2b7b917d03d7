// The CUDA C++ peers, behind the C interface of ours/src/lib.rs. Each returns seconds, or NaN.
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda/std/functional>
#include <cuda_fp16.h>
#include <thrust/iterator/counting_iterator.h>

enum class Op : size_t { copy, scale, add, triad, dot };

struct Batch {
  size_t dtype, addresses[3], len, stride, windows, first_window, repeats;
  Op op;
  cudaStream_t stream;
  void (*neighbour)(cudaStream_t);
  size_t chain;
  bool is_switched;

  template <class T> T *array(int which, size_t add) const {
    return reinterpret_cast<T *>(addresses[which] + (first_window + add) % windows * stride);
  }
};

namespace {

// The kernel that tutorials begin with.
template <class T> __global__ void tutorial(const T *a, const T *b, T *out, size_t len) {
  size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
  if (i < len) out[i] = a[i] + b[i];
}

template <class T> void launch_tutorial(const T *a, const T *b, T *out, size_t len, cudaStream_t stream) {
  tutorial<<<(len + 255) / 256, 256, 0, stream>>>(a, b, out, len);
}

template <class T> struct Scale {
  __device__ T operator()(T a) const { return T(0.4) * a; }
};

template <class T> struct Triad {
  __device__ T operator()(T a, T b) const { return a + T(0.4) * b; }
};

template <class T> struct Product {
  const T *a, *b;
  __device__ T operator()(unsigned i) const { return a[i] * b[i]; }
};

// Stands for a kernel whose data fits in the L2. It stores only so that its loads are kept.
__global__ void read_only(uint4 *values) {
  unsigned sum = 0;
  for (int n = 0; n < 4; n++) {
    uint4 pack = values[(blockIdx.x * 4 + n) * blockDim.x + threadIdx.x];
    sum += pack.x ^ pack.y ^ pack.z ^ pack.w;
  }
  if (sum == 1) values->x = sum;
}

struct Queue {
  cudaStream_t stream, second_stream;
  cudaEvent_t start, stop;
  char *scratch = nullptr;
  size_t scratch_bytes = 0;

  Queue() {
    for (auto *each : {&stream, &second_stream}) cudaStreamCreateWithFlags(each, cudaStreamNonBlocking);
    for (auto *each : {&start, &stop}) cudaEventCreate(each);
  }

  // Device memory for three arrays of f64, kept between calls so that no allocation is timed.
  double *reserve(size_t len) {
    if (size_t bytes = 3 * len * sizeof(double); bytes > scratch_bytes) {
      cudaFree(scratch);
      cudaMalloc(&scratch, scratch_bytes = bytes);
    }
    return reinterpret_cast<double *>(scratch);
  }
};

Queue &queue() {
  static Queue only;
  return only;
}

double unless_failed(double seconds) {
  cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) return seconds;
  std::fprintf(stderr, "error: %s\n", cudaGetErrorString(error));
  return NAN;
}

// As ours is timed: one launch first, then the batch between two events.
template <class T, class Add> double time_launches(const Batch &batch, Add add) {
  Queue &q = queue();
  cudaStream_t stream = batch.stream ? batch.stream : q.stream;
  for (size_t n = 0; n <= batch.repeats; n++) {
    T *a = batch.array<T>(0, n), *out = batch.array<T>(2, n);
    if (batch.chain == 1) a = out = reinterpret_cast<T *>(batch.addresses[2]);
    if (batch.chain == 2) a = out, out = batch.array<T>(2, n + 1);
    add(static_cast<const T *>(a), batch.array<const T>(1, n), out, batch.len, stream);
    if (batch.neighbour) batch.neighbour(stream);
    if (n == 0) cudaEventRecord(q.start, stream);
  }
  cudaEventRecord(q.stop, stream);
  cudaEventSynchronize(q.stop);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, q.start, q.stop);
  return unless_failed(milliseconds / 1e3);
}

template <class Add> double time_resident(const Batch &batch, Add add) {
  switch (batch.dtype) {
    case 0: return time_launches<__half>(batch, add);
    case 2: return time_launches<float>(batch, add);
    case 3: return time_launches<double>(batch, add);
    case 8: return time_launches<uint8_t>(batch, add);
    default: return NAN;
  }
}

template <class Work> double time_on_host(const Batch &batch, Work work) {
  double *device = queue().reserve(batch.len);
  auto start = std::chrono::steady_clock::now();
  for (size_t n = 0; n < batch.repeats; n++) {
    work(batch.array<double>(0, n), batch.array<double>(1, n), batch.array<double>(2, n), device);
  }
  return unless_failed(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

}  // namespace

extern "C" double cub_resident(const Batch *batch) {
  // Far more than the reduction's partial sums need.
  size_t room = 1 << 20;
  void *scratch = queue().reserve(room);
  return time_resident(*batch, [&](auto *a, auto *b, auto *out, size_t len, cudaStream_t stream) {
    using T = std::remove_pointer_t<decltype(out)>;
    using cub::DeviceTransform;
    auto both = cuda::std::make_tuple(a, b);
    if (batch->op == Op::add) DeviceTransform::Transform(both, out, len, cuda::std::plus<T>{}, stream);
    if constexpr (std::is_floating_point_v<T>) {
      if (batch->op == Op::copy) DeviceTransform::Transform(a, out, len, cuda::std::identity{}, stream);
      if (batch->op == Op::scale) DeviceTransform::Transform(a, out, len, Scale<T>{}, stream);
      if (batch->op == Op::triad) DeviceTransform::Transform(both, out, len, Triad<T>{}, stream);
      if (batch->op == Op::dot) {
        cub::DeviceReduce::TransformReduce(scratch, room, thrust::counting_iterator<unsigned>(0), out, unsigned(len),
                                           cuda::std::plus<T>{}, Product<T>{a, b}, T(0), stream);
      }
    }
  });
}

extern "C" double cublas_dot(const Batch *batch) {
  static cublasHandle_t handle;
  if (!handle) {
    cublasCreate(&handle);
    cublasSetStream(handle, queue().stream);
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  }
  return time_resident(*batch, [](auto *a, auto *b, auto *out, size_t len, cudaStream_t) {
    if constexpr (std::is_same_v<decltype(out), float *>) cublasSdot(handle, len, a, 1, b, 1, out);
    if constexpr (std::is_same_v<decltype(out), double *>) cublasDdot(handle, len, a, 1, b, 1, out);
  });
}

extern "C" void read_32_megabytes_four_times(cudaStream_t stream) {
  constexpr size_t BYTES = 32 << 20;
  static uint4 *values;
  if (!values) {
    cudaMalloc(&values, BYTES);
    cudaMemsetAsync(values, 0x5a, BYTES, stream);
  }
  for (int pass = 0; pass < 4; pass++) read_only<<<BYTES / sizeof(uint4) / 1024, 256, 0, stream>>>(values);
}

// A stream in a green context of that many multiprocessors, or with 0 an ordinary one. Null on failure.
extern "C" CUstream stream_on(unsigned multiprocessors) {
  if (multiprocessors == 0) return queue().stream;
  CUdevResource all, part;
  CUdevResourceDesc description;
  CUgreenCtx green;
  CUstream stream;
  unsigned groups = 1;
  bool has_failed = cuDeviceGetDevResource(0, &all, CU_DEV_RESOURCE_TYPE_SM) ||
                    cuDevSmResourceSplitByCount(&part, &groups, &all, nullptr, 0, multiprocessors) ||
                    cuDevResourceGenerateDesc(&description, &part, 1) ||
                    cuGreenCtxCreate(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM) ||
                    cuGreenCtxStreamCreate(&stream, green, CU_STREAM_NON_BLOCKING, 0);
  return has_failed || part.sm.smCount != multiprocessors ? nullptr : stream;
}

extern "C" double tutorial_resident(const Batch *batch) {
  return time_resident(*batch, [](auto... arguments) { launch_tutorial(arguments...); });
}

// f64 only.
extern "C" double copy_add_copy(const Batch *batch) {
  size_t len = batch->len, bytes = len * sizeof(double);
  cudaStream_t stream = queue().stream;
  return time_on_host(*batch, [=](double *a, double *b, double *out, double *device) {
    cudaMemcpyAsync(device, a, bytes, cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(device + len, b, bytes, cudaMemcpyHostToDevice, stream);
    launch_tutorial<double>(device, device + len, device + 2 * len, len, stream);
    cudaMemcpyAsync(out, device + 2 * len, bytes, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
  });
}

// Two pinned arrays of f64 up and one down at once, each in one copy, with no add.
extern "C" double link_floor(const Batch *batch) {
  size_t len = batch->len, bytes = len * sizeof(double);
  cudaStream_t up = queue().stream, down = queue().second_stream;
  return time_on_host(*batch, [=](double *a, double *b, double *out, double *device) {
    cudaMemcpyAsync(device, a, bytes, cudaMemcpyHostToDevice, up);
    cudaMemcpyAsync(device + len, b, bytes, cudaMemcpyHostToDevice, up);
    cudaMemcpyAsync(out, device + 2 * len, bytes, cudaMemcpyDeviceToHost, down);
    cudaStreamSynchronize(up);
    cudaStreamSynchronize(down);
  });
}

// The driver's own copy of f32, and a wait for it. It does as vecadd_transfer does, and with a pool's memory too.
extern "C" double driver_transfer(const Batch *batch) {
  size_t bytes = batch->len * sizeof(float);
  CUstream stream = queue().stream;
  CUdeviceptr device;
  if (cuMemAllocAsync(&device, bytes, stream) != CUDA_SUCCESS) return NAN;
  auto copy = [=](bool is_download, size_t n) {
    CUresult queued = is_download ? cuMemcpyDtoHAsync(batch->array<float>(2, n), device, bytes, stream)
                                  : cuMemcpyHtoDAsync(device, batch->array<float>(0, n), bytes, stream);
    return queued == CUDA_SUCCESS && cuStreamSynchronize(stream) == CUDA_SUCCESS;
  };
  bool is_sound = batch->is_switched ? copy(false, 0) : cuMemsetD8Async(device, 0, bytes, stream) == CUDA_SUCCESS;
  cuStreamSynchronize(stream);
  double seconds = time_on_host(*batch, [&, n = size_t{0}](auto...) mutable { is_sound &= copy(batch->is_switched, n++); });
  is_sound &= batch->is_switched || copy(true, 0);
  cuMemFreeAsync(device, stream);
  cuStreamSynchronize(stream);
  return is_sound ? seconds : NAN;
}
