// The operations of a Cholesky factorisation on square tiles in column-major order: by BLAS on the
// host device, and by cuBLAS on a GPU.
#pragma once

#include <ferry/tasks.hpp>

#include <cmath>

#ifdef WITH_CUBLAS
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#endif

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
            const double*, const int*, const double*, const int*, const double*, double*,
            const int*, std::size_t, std::size_t);
void dsyrk_(const char*, const char*, const int*, const int*, const double*, const double*,
            const int*, const double*, double*, const int*, std::size_t, std::size_t);
void dtrsm_(const char*, const char*, const char*, const char*, const int*, const int*,
            const double*, const double*, const int*, double*, const int*, std::size_t, std::size_t,
            std::size_t, std::size_t);
}
// NOLINTEND(readability-identifier-naming)

namespace tile {

using ferry::tasks::DeviceCall;

inline constexpr int side = 64;
inline constexpr double one = 1;
inline constexpr double minus_one = -1;

#ifdef WITH_CUBLAS
inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error("cuBLAS failed with status " + std::to_string(status));
}

/// A thread of the graph's serves one queue of one device.
inline cublasHandle_t handle_for(const DeviceCall& call) {
  thread_local cublasHandle_t handle = nullptr;
  if (handle != nullptr) return handle;
  if (cudaSetDevice(call.ordinal()) != cudaSuccess)
    throw std::runtime_error("cudaSetDevice failed");
  check(cublasCreate(&handle));
  check(cublasSetStream(handle, static_cast<cudaStream_t>(call.stream())));
  return handle;
}
#define ON_A_GPU(function, ...) \
  if (!call.is_on_host()) return check(function(handle_for(call), __VA_ARGS__))
#else
#define ON_A_GPU(...)     \
  if (!call.is_on_host()) \
  throw std::runtime_error("this build has no cuBLAS; run it on the host device")
#endif

/// a = its lower factor.
inline void factor(double* a) {
  const auto at = [a](int row, int column) -> double& { return a[row + (column * side)]; };
  for (int k = 0; k < side; ++k) {
    if (at(k, k) <= 0) throw std::domain_error("the matrix is not positive definite");
    const double root = std::sqrt(at(k, k));
    for (int row = 0; row < side; ++row) at(row, k) = row < k ? 0 : at(row, k) / root;
    for (int column = k + 1; column < side; ++column) {
      for (int row = column; row < side; ++row) at(row, column) -= at(row, k) * at(column, k);
    }
  }
}

/// b = b / transpose(a), for a lower triangle.
inline void solve(const DeviceCall& call) {
  auto* a = call.pointer<double>(0);
  auto* b = call.pointer<double>(1);
  ON_A_GPU(cublasDtrsm, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T,
           CUBLAS_DIAG_NON_UNIT, side, side, &one, a, side, b, side);
  dtrsm_("R", "L", "T", "N", &side, &side, &one, a, &side, b, &side, 1, 1, 1, 1);
}

/// c -= a * transpose(a).
inline void subtract_square(const DeviceCall& call) {
  auto* a = call.pointer<double>(0);
  auto* c = call.pointer<double>(1);
  ON_A_GPU(cublasDsyrk, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, side, side, &minus_one, a, side, &one,
           c, side);
  dsyrk_("L", "N", &side, &side, &minus_one, a, &side, &one, c, &side, 1, 1);
}

/// c -= a * transpose(b).
inline void subtract_product(const DeviceCall& call) {
  auto* a = call.pointer<double>(0);
  auto* b = call.pointer<double>(1);
  auto* c = call.pointer<double>(2);
  ON_A_GPU(cublasDgemm, CUBLAS_OP_N, CUBLAS_OP_T, side, side, side, &minus_one, a, side, b, side,
           &one, c, side);
  dgemm_("N", "T", &side, &side, &side, &minus_one, a, &side, b, &side, &one, c, &side, 1, 1);
}

}  // namespace tile
