// The GPUs that copy from one GPU's memory. Without peer access the driver takes such a copy
// through the host. Access makes allocations slower, so it starts with a pair's first copy.
#pragma once

#include <mutex>
#include <vector>

#include "plugins/cuda/driver_api.hpp"

namespace ferry::cuda {

class Peers {
 public:
  Peers(CUdevice device, CUcontext context) : device_(device), context_(context) {}

  /// Gives the reader access, if the two are linked.
  void admit(CUcontext reader);

 private:
  CUdevice device_;
  CUcontext context_;
  /// Guards `readers_`.
  std::mutex mutex_;
  std::vector<CUcontext> readers_;
};

}  // namespace ferry::cuda
