// OMPT's device callbacks. libomp starts the tool and keeps what it registers; libgomp has no OMPT.
#pragma once

#include <cstdint>

#include "runtime/device/device.hpp"

namespace ferry::ompt {

/// The values of ompt_target_t.
enum class Region : std::uint8_t {
  none = 0,
  target = 1,
  enter_data = 2,
  exit_data = 3,
  update = 4
};
/// The values of ompt_target_data_op_t.
enum class Action : std::uint8_t {
  allocate = 1,
  to_device = 2,
  from_device = 3,
  free = 4,
  associate = 5,
  disassociate = 6
};

struct Place {
  std::uint64_t address = 0;
  /// OpenMP's device number.
  int number = -1;
};

struct DataOperation {
  Action action;
  Place source{};
  Place target{};
  std::uint64_t bytes = 0;
};

/// One construct or routine in progress. Without a tool it costs a few loads.
class Call final : public Observer {
 public:
  /// For a routine, which reports its operation itself. `caller` is the return address.
  explicit Call(const void* caller);
  /// For a construct, all of whose operations the device reports.
  Call(Region region, Device& device, const void* caller, unsigned teams = 0);
  ~Call() override;

  /// Runs `body` as the operation, which it may complete.
  template <class Body>
  void perform(DataOperation& operation, Body body) {
    if (reports_) send(operation, false);
    body();
    if (reports_) send(operation, true);
  }

 private:
  void observe(std::string_view device, const Event& event) override;
  void send_region(bool is_end);
  void send(const DataOperation& operation, bool is_end);
  void send_launch(bool is_end);

  bool reports_;
  const void* caller_;
  Region region_ = Region::none;
  int number_ = 0;
  unsigned teams_ = 0;
  Observer* outer_ = nullptr;
  /// An ompt_data_t and an ompt_id_t, which a tool of OpenMP 5.1 fills in itself.
  std::uint64_t region_data_ = 0;
  std::uint64_t operation_id_ = 0;
};

void report_image(Device& device, FerryBytes image);

}  // namespace ferry::ompt
