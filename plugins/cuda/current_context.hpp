// The driver acts on the thread's current context, which the user's CUDA code may change whenever
// it runs. So the plugin checks it once per run of calls, and puts a foreign one back afterwards.
#pragma once

#include <cuda.h>

namespace ferry::cuda {

void begin_calls();
void end_calls();

/// Makes a context current for a scope, or for the enclosing run of calls.
class CurrentContext {
 public:
  explicit CurrentContext(CUcontext context);
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() { end_calls(); }
};

}  // namespace ferry::cuda
