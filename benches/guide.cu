// The guide's kernels and the small jobs by CUB or cuBLAS, or as the same algorithms in CUDA C++. The interface is that of ours/src/guide.rs.
#include <cfloat>
#include <cmath>
#include <cstdio>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <string_view>
#include <thrust/iterator/zip_iterator.h>

struct Job {
  const char *name;
  void *arrays[3][4];
  size_t len, size, repeats;
};

namespace {

constexpr int BINS = 256, TILE = 32, BLOCK = 1024;

struct ToBf16 {
  __device__ __nv_bfloat16 operator()(float x) const { return __float2bfloat16(x); }
};

struct Where {
  __device__ float operator()(bool mask, float a, float b) const { return mask ? a : b; }
};

struct Adam {
  __device__ auto operator()(float weight, float mean, float square, float gradient) const {
    mean = 0.9f * mean + (1 - 0.9f) * gradient;
    square = 0.999f * square + (1 - 0.999f) * gradient * gradient;
    return thrust::make_tuple(weight - 1e-3f * mean / (sqrtf(square) + 1e-8f), mean, square);
  }
};

__global__ void histogram(const unsigned *words, size_t len, unsigned *counts) {
  __shared__ unsigned of_block[BINS];
  of_block[threadIdx.x] = 0;
  __syncthreads();
  for (size_t i = blockIdx.x * BINS + threadIdx.x; i < len; i += gridDim.x * BINS) {
    unsigned word = words[i];
    for (int shift = 0; shift < 32; shift += 8) atomicAdd(&of_block[(word >> shift) % BINS], 1);
  }
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], of_block[threadIdx.x]);
}

__global__ void matmul(const float *a, const float *b, float *product, int size) {
  __shared__ float of_a[TILE][TILE], of_b[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int start = 0; start < size; start += TILE) {
    of_a[y][x] = a[row * size + start + x];
    of_b[y][x] = b[(start + y) * size + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum = fmaf(of_a[y][k], of_b[k][x], sum);
    __syncthreads();
  }
  product[row * size + column] = sum;
}

template <class Combine> __device__ float across_block(float value, float *of_warps, Combine combine) {
  auto across_warp = [&](float own) {
    for (int distance = 1; distance < 32; distance *= 2) own = combine(own, __shfl_xor_sync(~0u, own, distance));
    return own;
  };
  value = across_warp(value);
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();
  return across_warp(of_warps[threadIdx.x % 32]);
}

__global__ void softmax(const float *scores, float *shares, int columns) {
  extern __shared__ float row[];
  __shared__ float of_warps[2][32];
  size_t start = size_t{blockIdx.x} * columns;
  float greatest = -FLT_MAX, total = 0;
  for (int i = threadIdx.x; i < columns; i += BLOCK) greatest = fmaxf(greatest, row[i] = scores[start + i]);
  greatest = across_block(greatest, of_warps[0], [](float a, float b) { return fmaxf(a, b); });
  for (int i = threadIdx.x; i < columns; i += BLOCK) total += row[i] = expf(row[i] - greatest);
  float scale = 1 / across_block(total, of_warps[1], [](float a, float b) { return a + b; });
  for (int i = threadIdx.x; i < columns; i += BLOCK) shares[start + i] = row[i] * scale;
}

// It waits for the value, as cuBLAS does for a result on the host. The first, which is not timed, is left in `out`.
void awaited_dot(float *a, float *b, float *out, int len, bool is_first, cudaStream_t stream) {
  static cublasHandle_t blas;
  if (!blas) cublasCreate(&blas), cublasSetStream(blas, stream);
  float dot = NAN;
  cublasSdot(blas, len, a, 1, b, 1, &dot);
  if (is_first) cudaMemcpyAsync(out, &dot, sizeof dot, cudaMemcpyHostToDevice, stream);
}

void launch(const Job &job, size_t turn, void *scratch, size_t room, cudaStream_t stream) {
  using cub::DeviceReduce, cub::DeviceTransform, cuda::std::make_tuple;
  std::string_view name = job.name;
  auto at = [&](int n) { return static_cast<float *>(job.arrays[turn % 3][n]); };
  float *a = at(0), *b = at(1), *c = at(2), *d = at(3);
  int len = job.len, size = job.size;
  if (name == "to_bf16") DeviceTransform::Transform(a, reinterpret_cast<__nv_bfloat16 *>(b), len, ToBf16{}, stream);
  if (name == "where") DeviceTransform::Transform(make_tuple(reinterpret_cast<bool *>(a), b, c), d, len, Where{}, stream);
  if (name == "adam") DeviceTransform::Transform(make_tuple(a, b, c, d), thrust::make_zip_iterator(a, b, c), len, Adam{}, stream);
  if (name == "accumulate") DeviceTransform::Transform(make_tuple(b, a), b, len, cuda::std::plus<float>{}, stream);
  if (name == "dot") awaited_dot(a, b, c, len, turn == 0, stream);
  if (name == "sum") DeviceReduce::Sum(scratch, room, a, b, len, stream);
  if (name == "maximum") DeviceReduce::Max(scratch, room, a, b, len, stream);
  // Laid out as the Rust `Peak`.
  if (name == "argmax") DeviceReduce::ArgMax(scratch, room, a, b + 2, reinterpret_cast<int64_t *>(b), len, stream);
  if (name == "histogram") {
    histogram<<<size, BINS, 0, stream>>>(reinterpret_cast<unsigned *>(a), len, reinterpret_cast<unsigned *>(b));
  }
  if (name == "matmul") matmul<<<dim3(size / TILE, size / TILE), dim3(TILE, TILE), 0, stream>>>(a, b, c, size);
  if (name == "softmax") {
    if (turn == 0) cudaFuncSetAttribute(softmax, cudaFuncAttributeMaxDynamicSharedMemorySize, 4 * size);
    softmax<<<len / size, BLOCK, 4 * size, stream>>>(a, b, size);
  }
}

}  // namespace

extern "C" double peer_guide(const Job *job) {
  // Far more than a reduction's partial results need.
  constexpr size_t ROOM = 1 << 20;
  static cudaStream_t stream;
  static cudaEvent_t start, stop;
  static void *scratch;
  if (!scratch) {
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    for (auto *each : {&start, &stop}) cudaEventCreate(each);
    cudaMalloc(&scratch, ROOM);
  }
  for (size_t turn = 0; turn <= job->repeats; turn++) {
    launch(*job, turn, scratch, ROOM, stream);
    if (turn == 0) cudaEventRecord(start, stream);
  }
  cudaEventRecord(stop, stream);
  cudaEventSynchronize(stop);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  cudaError_t error = cudaGetLastError();
  if (error != cudaSuccess) std::fprintf(stderr, "error: %s\n", cudaGetErrorString(error));
  return error == cudaSuccess ? milliseconds / 1e3 : NAN;
}
