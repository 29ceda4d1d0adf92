// Device addresses that stay while the memory behind them comes and goes. Any thread may use it,
// with the device's context current.
#pragma once

#include <map>
#include <mutex>

#include "plugins/cuda/driver.hpp"

namespace ferry::cuda {

class VirtualMemory {
 public:
  explicit VirtualMemory(CUdevice device);

  [[nodiscard]] std::size_t page_bytes() const;
  void back(CUdeviceptr address, std::size_t bytes);
  void unback(CUdeviceptr address, std::size_t bytes);
  void move_backing(CUdeviceptr to, CUdeviceptr from, std::size_t bytes);

 private:
  void map(CUdeviceptr address, std::size_t bytes, CUmemGenericAllocationHandle memory);

  CUmemAllocationProp properties_{};
  std::mutex mutex_;
  std::map<CUdeviceptr, CUmemGenericAllocationHandle> backing_;
};

}  // namespace ferry::cuda
