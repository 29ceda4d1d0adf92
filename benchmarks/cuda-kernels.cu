// The kernels of cuda-workloads.c. They need no toolkit: Clang builds them from its own built-ins.
// Every parameter is one 64-bit word, so doubles come as their bits.
#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE static __attribute__((device))

DEVICE long first() {
  return long{__nvvm_read_ptx_sreg_ctaid_x()} * __nvvm_read_ptx_sreg_ntid_x() +
         __nvvm_read_ptx_sreg_tid_x();
}
DEVICE long stride() {
  return long{__nvvm_read_ptx_sreg_nctaid_x()} * __nvvm_read_ptx_sreg_ntid_x();
}

DEVICE double warp_sum(double value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    const long bits = __builtin_bit_cast(long, value);
    const unsigned low = __nvvm_shfl_sync_down_i32(~0U, static_cast<int>(bits), distance, 31);
    const long high = __nvvm_shfl_sync_down_i32(~0U, static_cast<int>(bits >> 32), distance, 31);
    value += __builtin_bit_cast(double, high << 32 | low);
  }
  return value;
}

DEVICE void add_to(double* sum, double value) {
  static __attribute__((shared)) double warps[32];
  const int thread = __nvvm_read_ptx_sreg_tid_x();
  value = warp_sum(value);
  if (thread % 32 == 0) warps[thread / 32] = value;
  __syncthreads();
  if (thread >= 32) return;
  value = warp_sum(thread < __nvvm_read_ptx_sreg_ntid_x() / 32 ? warps[thread] : 0);
  if (thread == 0) __nvvm_atom_add_gen_d(sum, value);
}

#define EACH(i, n) for (long i = first(); i < (n); i += stride())

KERNEL shift(long n, double* a, long step) { EACH(i, n) a[i] += step; }

KERNEL total(long n, const double* a, double* sum) {
  double own = 0;
  EACH(i, n) own += a[i];
  add_to(sum, own);
}

KERNEL add(long n, const double* a, const double* b, double* c, long offset) {
  EACH(i, n) c[i] = a[i] + b[i] + offset;
}

struct Row {
  double* values;
  long n;
};

KERNEL double_rows(long count, const Row* rows) {
  EACH(k, count) {
    for (long i = 0; i < rows[k].n; i++) rows[k].values[i] *= 2;
  }
}

KERNEL stream_triad(long n, double* __restrict a, const double* __restrict b,
                    const double* __restrict c) {
  EACH(i, n) a[i] = b[i] + 3 * c[i];
}

KERNEL apply(long n, long w, const double* __restrict p, double* __restrict q, double* sum) {
  double own = 0;
  EACH(i, n) {
    q[i] = 4.5 * p[i] - (i > 0 ? p[i - 1] : 0) - (i + 1 < n ? p[i + 1] : 0) -
           (i >= w ? p[i - w] : 0) - (i + w < n ? p[i + w] : 0);
    own += p[i] * q[i];
  }
  add_to(sum, own);
}

KERNEL advance(long n, long alpha_bits, double* __restrict x, double* __restrict r,
               const double* __restrict p, const double* __restrict q, double* sum) {
  const auto alpha = __builtin_bit_cast(double, alpha_bits);
  double own = 0;
  EACH(i, n) {
    x[i] += alpha * p[i];
    r[i] -= alpha * q[i];
    own += r[i] * r[i];
  }
  add_to(sum, own);
}

KERNEL turn(long n, long beta_bits, const double* __restrict r, double* __restrict p) {
  const auto beta = __builtin_bit_cast(double, beta_bits);
  EACH(i, n) p[i] = r[i] + beta * p[i];
}

KERNEL multiply(long n, const double* __restrict a, const double* __restrict b, double* sum) {
  double own = 0;
  EACH(i, n) own += a[i] * b[i];
  add_to(sum, own);
}

KERNEL consume(long n, double* __restrict total, double* __restrict input) {
  EACH(i, n) {
    total[i] += input[i];
    input[i] = 0;
  }
}
