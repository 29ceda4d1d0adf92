// The objects of one kind that exist, so that a stale handle is caught and not followed.
#pragma once

#include <map>
#include <memory>
#include <utility>

#include "virtual-gpu/driver/failure.hpp"

namespace virtual_gpu::driver {

template <class Object>
class Handles {
 public:
  Object* add(Object object) {
    auto owner = std::make_unique<Object>(std::move(object));
    Object* handle = owner.get();
    return objects_.emplace(handle, std::move(owner)).first->first;
  }

  Object& operator[](Object* handle) {
    require(objects_.contains(handle), "the handle was never made, or has been destroyed",
            CUDA_ERROR_INVALID_HANDLE);
    return *handle;
  }

  void erase(Object* handle) { objects_.erase(&(*this)[handle]); }
  /// Gives how many there were.
  template <class Test>
  std::size_t erase_if(Test test) {
    return std::erase_if(objects_, [&](const auto& entry) { return test(*entry.first); });
  }

 private:
  std::map<Object*, std::unique_ptr<Object>> objects_;
};

}  // namespace virtual_gpu::driver
