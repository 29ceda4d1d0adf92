// The kernels of floor.cpp, for blocks of 256 threads. They need no toolkit.
#define KERNEL extern "C" __attribute__((global)) void

static __attribute__((device)) long element() {
  return 256L * __nvvm_read_ptx_sreg_ctaid_x() + __nvvm_read_ptx_sreg_tid_x();
}

struct Arguments {
  double* values;
  double amount;
};

KERNEL add(double* values, double amount) { values[element()] += amount; }

KERNEL add_from_table(const Arguments* table) { table->values[element()] += table->amount; }

KERNEL triad(double* a, const double* b, const double* c) {
  a[element()] = b[element()] + 3 * c[element()];
}
