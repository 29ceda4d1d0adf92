// A `declare target` object is constructed on the device before the first region, and destroyed
// there after the last. An `indirect` function can be called through a pointer from the host.
#include <initializer_list>

#include "check.h"

#pragma omp begin declare target
volatile int first_value = 7;
struct Counter {
  Counter() : value(first_value) {}
  Counter(const Counter&) = delete;
  ~Counter() { first_value = 0; }
  int value;
};
Counter counter;
#pragma omp end declare target

#pragma omp begin declare target indirect
int twice(int value) { return 2 * value; }
int thrice(int value) { return 3 * value; }
#pragma omp end declare target

// Clang leaves the translation of the pointer to the program. Host code needs none.
using Function = int (*)(int);
// NOLINTNEXTLINE(bugprone-reserved-identifier): the device library's name.
extern "C" void* __llvm_omp_indirect_call_lookup(void* host_function);
static Function on_device(Function function) {
#ifdef __NVPTX__
  return reinterpret_cast<Function>(
      __llvm_omp_indirect_call_lookup(reinterpret_cast<void*>(function)));
#else
  return function;
#endif
}

int main() {
  counter.value = -1;
  for (const Function function : {twice, thrice}) {
    int result = 0;
#pragma omp target map(from : result) map(to : function)
    result = on_device(function)(counter.value);
    want("result from the device's object", result, function(7));
  }
  return bad;
}
