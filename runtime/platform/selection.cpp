#include "runtime/platform/selection.hpp"

#include <openacc.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/base/error.hpp"
#include "runtime/device/backend/virtual_gpu.hpp"

namespace ferry {
namespace {

Selection all_devices(Plugin plugin) {
  std::vector<int> ordinals(plugin.devices.size());
  std::iota(ordinals.begin(), ordinals.end(), 0);
  return {std::move(plugin), std::move(ordinals)};
}

Selection requested_devices(const DeviceRequest& request, const PluginLoader& loader) {
  Plugin plugin = loader.load(request.plugin);
  if (plugin.state != PluginState::ready) {
    const bool lacks_gpu = request.plugin == "cuda" && plugin.state == PluginState::no_devices;
    throw Error("the device '{}' is not available: {}; see `ferry info`{}", request.plugin,
                plugin.problem,
                lacks_gpu ? ", or run GPU code on the CPU with `--device virtual`" : "");
  }
  if (!request.ordinal) return all_devices(std::move(plugin));
  const std::size_t count = plugin.devices.size();
  const std::size_t ordinal = request.by_rank ? *request.ordinal % count : *request.ordinal;
  if (ordinal >= count) {
    throw Error("the device '{}:{}' is not available: the highest number is {}; {}", request.plugin,
                ordinal, count - 1,
                request.plugin == virtual_gpu::device_name
                    ? text("{} says how many there are", virtual_gpu::device_count_variable)
                    : "see `ferry info`");
  }
  return {std::move(plugin), {static_cast<int>(ordinal)}};
}

}  // namespace

Selection select_devices(const Settings& settings, const PluginLoader& loader,
                         const ProgramRegistry::Programs& programs, bool asked_for_gpu) {
  if (settings.device) return requested_devices(*settings.device, loader);
  if (settings.openacc_type == acc_device_nvidia) return requested_devices({"cuda"}, loader);

  const auto has_gpu_code = [](const auto& program) { return program->has_gpu_code(); };
  if (settings.openacc_type != acc_device_ferry_host &&
      (asked_for_gpu || std::ranges::any_of(programs, has_gpu_code))) {
    Plugin cuda = loader.load("cuda");
    if (cuda.state == PluginState::ready) return all_devices(std::move(cuda));
    if (cuda.state != PluginState::missing && cuda.state != PluginState::no_devices) {
      throw Error(
          "the program has GPU code, but the CUDA plugin does not work: {}; see `ferry info`, or "
          "use `--device host`",
          cuda.problem);
    }
  }
  return requested_devices({"host"}, loader);
}

}  // namespace ferry
