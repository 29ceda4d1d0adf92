// Hands a kernel to its queue, with the parameters of its plan. Guarded by the
// device's mutex.
#pragma once

#include <functional>
#include <string_view>

#include "runtime/device/launch/kernel_turns.hpp"
#include "runtime/device/launch/tuner.hpp"
#include "runtime/device/report/reporter.hpp"

namespace ferry {

struct Launch {
  /// Its size and parameters are filled in from the construct.
  FerryLaunch request{};
  std::string_view name;
  Leeway leeway{};
  /// If not null, the kernel runs beside none that has the same.
  KernelTurns* turns = nullptr;
  /// If not null, the program's own code that takes the kernel's place. It gets the native queue.
  const std::function<void(const FerryLaunch&, void*)>* instead = nullptr;
};

class Launcher {
 public:
  Launcher(const Backend& backend, const Policy& policy, Reporter& reporter)
      : backend_(backend), policy_(policy), reporter_(reporter), tuner_(backend) {}

  void launch(Submission& submission, const Launch& launch);

 private:
  void launch_in_turn(Submission& submission, const Launch& launch);
  void hand_over(Submission& submission, const FerryLaunch& request, const Launch& launch) const;

  const Backend& backend_;
  const Policy& policy_;
  Reporter& reporter_;
  Tuner tuner_;
};

}  // namespace ferry
