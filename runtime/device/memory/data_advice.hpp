// What the program says about its data. Each function takes the device's mutex, concerns the
// mappings that overlap the range, and returns false if there are none.
#pragma once

#include <memory>
#include <vector>

#include "mapping/construct.hpp"
#include "mapping/replay/data_environment.hpp"
#include "runtime/device/memory/device_memory.hpp"

namespace ferry {

/// As it is, it serves a device that never evicts, where most advice changes nothing.
class DataAdvice {
 public:
  static std::unique_ptr<DataAdvice> make(const Backend& backend, DeviceMutex& mutex,
                                          DataEnvironment& environment, Timeline& timeline,
                                          DeviceMemory& memory);

  DataAdvice(DeviceMutex& mutex, DataEnvironment& environment)
      : mutex_(mutex), environment_(environment) {}
  DataAdvice(const DataAdvice&) = delete;
  DataAdvice& operator=(const DataAdvice&) = delete;
  virtual ~DataAdvice() = default;

  [[nodiscard]] virtual bool evicts() const { return false; }
  /// For the mapping at the range's start.
  virtual bool is_evicted(HostRange /*range*/) { return false; }

  bool set_read_only(HostRange range, bool read_only);
  // These three also concern what is attached to the mappings.
  /// Only `ordinary` undoes a pin. Throws if data that is to be pinned does not fit.
  bool set_standing(HostRange range, Standing standing,
                    PinCause::Kind cause = PinCause::Kind::advice) {
    return change_standing(range, standing, cause);
  }
  virtual bool touch(HostRange range) { return has_any(range); }
  virtual bool prefetch(HostRange range) { return has_any(range); }

  /// Code that has a struct's address can follow the pointers that are attached later, too.
  virtual void pin_what_pinned_data_points_to(const Construct& /*entered*/) {}

 protected:
  DeviceMutex& mutex() { return mutex_; }
  DataEnvironment& environment() { return environment_; }
  PresentTable& table() { return environment_.table(); }
  /// Under the mutex.
  std::vector<Mapping*> named_by(HostRange range);

 private:
  virtual bool change_standing(HostRange range, Standing /*standing*/, PinCause::Kind /*cause*/) {
    return has_any(range);
  }
  bool has_any(HostRange range);

  DeviceMutex& mutex_;
  DataEnvironment& environment_;
};

}  // namespace ferry
