#include "runtime/check/shadow/code.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <span>
#include <string_view>

namespace ferry::check {
namespace {

struct Object {
  HostRange range;
  std::string_view path;
};

Object object_at(HostAddress address) {
  dl_find_object found;
  if (_dl_find_object(to_pointer(address), &found) != 0) return {};
  return {HostRange::between(host_address(found.dlfo_map_start), host_address(found.dlfo_map_end)),
          found.dlfo_link_map->l_name};
}

// Only constructors add to it, and the dynamic loader runs those one at a time.
std::array<HostRange, 1024> instrumented;
std::atomic<std::size_t> instrumented_count{0};

std::span<const HostRange> instrumented_objects() {
  return std::span(instrumented).first(instrumented_count.load());
}

std::map<std::uint32_t, Site>& gpu_sites() {
  static auto* const instance = new std::map<std::uint32_t, Site>;
  return *instance;
}

}  // namespace

HostRange libgomp_code;
HostRange libomp_code;

void note_instrumented_code(HostAddress address) {
  if (is_instrumented(address) || instrumented_count.load() == instrumented.size()) return;
  instrumented.at(instrumented_count.load()) = object_at(address).range;
  ++instrumented_count;
  // Each has one of these names to itself.
  libgomp_code = object_at(host_address(dlsym(RTLD_DEFAULT, "GOMP_PLUGIN_fatal"))).range;
  libomp_code = object_at(host_address(dlsym(RTLD_DEFAULT, "__kmpc_fork_call"))).range;
  dlerror();
}

bool is_runtime(HostAddress address) {
  const std::string_view path = object_at(address).path;
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return std::ranges::any_of(std::array{"libferry", "ferry-plugin", "libgomp", "libomp", "ld-linux",
                                        "libdw", "libelf", "libcuda.so"},
                             [file](const char* name) { return file.starts_with(name); });
}

bool is_device_image(HostAddress address) {
  const std::string_view path = object_at(address).path;
  return path.starts_with("/proc/") && path.find("/fd/") != std::string_view::npos;
}

bool is_instrumented(HostAddress address) {
  return std::ranges::any_of(instrumented_objects(),
                             [address](HostRange range) { return range.contains(address); });
}

bool has_instrumented_code() { return instrumented_count.load() > 0; }

void note_gpu_site(Site site) {
  gpu_sites()[static_cast<std::uint32_t>(static_cast<HostAddress>(site))] = site;
}

Site site_of_writer(std::uint32_t low_half) {
  if (const auto found = gpu_sites().find(low_half); found != gpu_sites().end())
    return found->second;
  for (const HostRange range : instrumented_objects()) {
    const HostAddress address = range.begin + (low_half - static_cast<std::uint32_t>(range.begin));
    if (low_half != 0 && range.contains(address)) return Site{address};
  }
  return Site::unknown;
}

}  // namespace ferry::check
