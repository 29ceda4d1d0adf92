// The host plugin's table, in which one chosen call fails, and which counts what has been made and
// not freed.
#pragma once

#include <ferry/plugin.h>

#include <atomic>
#include <type_traits>

namespace ferry::test {

struct Failing {
  static inline FerryPlugin inner{};
  /// Calls until the failure; it has come once this is 0 or less.
  static inline std::atomic<long> countdown{0};
  /// As on a device that is lost, all later calls fail too.
  static inline std::atomic<bool> stays_failed{false};
  static inline std::atomic<long> live_objects{0};
  /// Each of these may leave an object, through no fault of the caller's.
  static inline std::atomic<long> refused_frees{0};

  static FerryPlugin around(const FerryPlugin& table) {
    inner = table;
    FerryPlugin outer = table;
    outer.last_error = [] { return "an injected failure"; };
    using P = FerryPlugin;
    wrap<1, &P::open_device, &P::allocate, &P::allocate_staging, &P::load_image, &P::create_queue,
         &P::create_fence, &P::create_stamp, &P::reserve, &P::back>(outer);
    wrap<-1, &P::close_device, &P::release, &P::release_staging, &P::unload_image,
         &P::destroy_queue, &P::destroy_fence, &P::destroy_stamp, &P::unreserve>(outer);
    wrap<0, &P::describe_device, &P::find_kernel, &P::find_global, &P::upload, &P::download,
         &P::copy, &P::launch, &P::wait_queue, &P::query_queue, &P::record_fence, &P::await_fence,
         &P::free_memory, &P::adopt_variable, &P::wait_fence, &P::record_stamp, &P::stamp_interval,
         &P::page_size, &P::move_backing>(outer);
    // One that is refused leaves the memory there, but a lost device frees all with its context.
    outer.unback = [](FerryDevice* device, FerryAddress address, std::size_t bytes) {
      if (!is_closing && fails_now()) {
        ++refused_frees;
        return FERRY_FAILED;
      }
      --live_objects;
      return inner.unback(device, address, bytes);
    };
    return outer;
  }

  static inline std::atomic<bool> is_closing{false};

 private:
  static bool fails_now() {
    const long left = --countdown;
    return left == 0 || (left < 0 && stays_failed.load());
  }

  /// What frees an object does so even as it fails, and a failed wait leaves no work running.
  template <int change, auto operation, class... Arguments>
  static FerryStatus call(Arguments... arguments) {
    const bool fails = fails_now();
    constexpr bool is_wait =
        std::is_same_v<decltype(operation), decltype(&FerryPlugin::wait_queue)>;
    if (fails && change >= 0 && !is_wait) return FERRY_FAILED;
    const FerryStatus status = (inner.*operation)(arguments...);
    if (status == FERRY_OK) live_objects += change;
    return fails ? FERRY_FAILED : status;
  }

  template <int change, auto... operations>
  static void wrap(FerryPlugin& outer) {
    ((outer.*operations = call<change, operations>), ...);
  }
};

}  // namespace ferry::test
