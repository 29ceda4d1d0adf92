#include "runtime/frontends/gcc/porting/declared_arrays.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "runtime/base/on_exit.hpp"
#include "runtime/frontends/abi/gfortran_descriptor.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/gcc/origin.hpp"
#include "runtime/frontends/gcc/porting/declared_array.hpp"
#include "runtime/source/stack_frames.hpp"

namespace ferry::gcc {
namespace {

using ArrayState = DeclaredArray::State;

/// Those of one device, from its opening to its closing.
class ArraysOnDevice {
 public:
  /// Null if it is watched already.
  ArrayWatch watch(HostRange descriptor) {
    const auto is_it = [&](const Watched& one) {
      return one.array.descriptor() == descriptor && !one.watch.expired();
    };
    if (std::ranges::any_of(arrays_, is_it)) return {};
    ArrayWatch watch = std::make_shared<char>();
    const bool is_local = own_stack().contains(descriptor.begin);
    arrays_.push_back({DeclaredArray(descriptor), watch,
                       is_local ? std::this_thread::get_id() : std::thread::id()});
    return watch;
  }

  void catch_up(Device& device) {
    std::vector<DeviceCopy> left;
    bool has_changed = std::erase_if(arrays_, [&](Watched& one) {
                         if (one.watch.expired()) one.array.let_go(left);
                         return one.watch.expired();
                       }) > 0;
    for (Watched& one : arrays_) {
      if (one.owner == std::thread::id() || one.owner == std::this_thread::get_id())
        has_changed |= one.array.follow(device, left);
    }
    if (!has_changed) return;
    // MOVE_ALLOC hands data from one variable to another, as when time levels swap.
    for (const DeviceCopy& copy : left) {
      const auto takes_it = [&](Watched& one) { return one.array.take_over(device, copy); };
      if (std::ranges::none_of(arrays_, takes_it)) copy.release(device);
    }
    unsettled_.clear();
    for (Watched& one : arrays_) {
      const ArrayState state = one.array.state();
      if (state != ArrayState::unallocated && state != ArrayState::in_use)
        unsettled_.emplace(one.array.data().end(), &one.array);
    }
    has_awaited_ = true;
  }

  void grant(Device& device, HostRange range, Wish wish) {
    if (wish == Wish::to_unmap || !range.valid()) return;
    for (auto found = unsettled_.upper_bound(range.begin); found != unsettled_.end();) {
      DeclaredArray& array = *found->second;
      if (array.data().begin > range.begin && !array.data().overlaps(range)) return;
      if (wish == Wish::to_find) {
        array.use(device);
      } else if (wish == Wish::to_map) {
        array.leave_to_program(device);
      } else if (array.state() == ArrayState::awaited) {
        array.offer(device);
      }
      found = array.state() == ArrayState::in_use ? unsettled_.erase(found) : std::next(found);
    }
  }

  /// A kernel's routines may use any of them, with no clause to say so.
  void offer_awaited(Device& device) {
    if (!std::exchange(has_awaited_, false)) return;
    for (const auto& [end, array] : unsettled_) {
      if (array->state() == ArrayState::awaited) array->offer(device);
    }
  }

 private:
  struct Watched {
    DeclaredArray array;
    std::weak_ptr<void> watch;
    /// The thread in whose frame the descriptor lies, if any.
    std::thread::id owner;
  };

  std::list<Watched> arrays_;
  /// The allocated ones that are not in use, by their ends.
  std::multimap<HostAddress, DeclaredArray*> unsettled_;
  bool has_awaited_ = false;
};

/// A tool's callback may call the runtime while its arrays are being changed.
thread_local bool is_following = false;

struct AllArrays {
  /// It is taken after a program set's, and before a device's.
  std::mutex mutex;
  /// With the serial of the device that has the number.
  std::map<int, std::pair<std::uint32_t, ArraysOnDevice>> by_device;
};

AllArrays& all_arrays() {
  static AllArrays& all = *new AllArrays;
  return all;
}

template <class Work>
auto with_arrays_of(const Device& device, Work work) {
  const std::lock_guard lock(all_arrays().mutex);
  is_following = true;
  const OnExit done([] { is_following = false; });
  auto& [serial, arrays] = all_arrays().by_device[device.number()];
  if (std::exchange(serial, device.serial()) != device.serial()) arrays = {};
  return work(arrays);
}

ArrayWatch watch_descriptor(Device& device, HostRange descriptor, HostAddress code) {
  if (device.rules() == Rules::libgomp || fortran::rank_for(descriptor.size) == 0 ||
      !origin_of(code)->has_fortran)
    return {};
  DeclaredArrays::has_any.store(true);
  return with_arrays_of(device, [&](ArraysOnDevice& arrays) { return arrays.watch(descriptor); });
}

Wish wish_of(MapKind kind, Directive directive) {
  if (directive == Directive::exit_data) return Wish::to_unmap;
  const bool only_finds = directive == Directive::compute || directive == Directive::update ||
                          kind == MapKind::present || kind == MapKind::no_create ||
                          kind == MapKind::use_device || kind == MapKind::use_device_if_present ||
                          kind == MapKind::force_alloc || kind == MapKind::device_resident;
  return only_finds ? Wish::to_find : Wish::to_map;
}

}  // namespace

ArrayWatch watch_declared_variable(Device& device, HostRange variable) {
  return watch_descriptor(device, variable, variable.begin);
}

std::vector<ArrayWatch> watch_unallocated_arrays(Device& device, const MapList& maps) {
  std::vector<ArrayWatch> watches;
  for (std::size_t index = 0; index + 1 < maps.count; ++index) {
    const MapKind kind = maps.kind(index);
    if (maps.addresses[index] == nullptr && maps.addresses[index + 1] != nullptr &&
        maps.kind(index + 1) == MapKind::descriptor &&
        (kind == MapKind::alloc || kind == MapKind::force_alloc ||
         kind == MapKind::device_resident)) {
      watches.push_back(watch_descriptor(device, maps.range(index + 1),
                                         static_cast<HostAddress>(current_site())));
    }
  }
  return watches;
}

void DeclaredArrays::follow_directive(Device& device, const MapList& maps, Directive directive) {
  if (is_following || is_in_kernel()) return;
  with_arrays_of(device, [&](ArraysOnDevice& arrays) {
    arrays.catch_up(device);
    for (std::size_t index = 0; index < maps.count; ++index) {
      const MapKind kind = maps.kind(index);
      if (!maps.sets_pointer(index) && !maps.attaches_or_detaches(index) &&
          kind != MapKind::firstprivate_integer && kind != MapKind::structure)
        arrays.grant(device, maps.range(index), wish_of(kind, directive));
    }
    if (directive == Directive::compute) arrays.offer_awaited(device);
  });
}

void DeclaredArrays::follow_routine(Device& device, HostRange range, Wish wish) {
  if (is_following || is_in_kernel()) return;
  with_arrays_of(device, [&](ArraysOnDevice& arrays) {
    arrays.catch_up(device);
    arrays.grant(device, range, wish);
  });
}

}  // namespace ferry::gcc
