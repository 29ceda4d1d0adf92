#include "plugins/cuda/peers.hpp"

#include <algorithm>

#include "plugins/cuda/current_context.hpp"

namespace ferry::cuda {

void Peers::admit(CUcontext reader) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::find(readers_, reader) != readers_.end()) return;
  const CurrentContext current(reader);
  CUdevice reading_device = 0;
  int is_linked = 0;
  FERRY_CUDA(cuCtxGetDevice, &reading_device);
  FERRY_CUDA(cuDeviceCanAccessPeer, &is_linked, reading_device, device_);
  // The program may have done it already, or have used up the peers. The copy works either way.
  if (is_linked != 0) driver.cuCtxEnablePeerAccess(context_, 0);
  readers_.push_back(reader);
}

}  // namespace ferry::cuda
