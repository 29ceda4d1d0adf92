#include "runtime/device/backend/plugin.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <set>
#include <span>
#include <string_view>
#include <utility>

#include "runtime/base/text.hpp"
#include "runtime/device/backend/virtual_gpu.hpp"

namespace ferry {
namespace {

constexpr std::uint32_t oldest_version = 1;
constexpr std::string_view file_prefix = "ferry-plugin-";
constexpr std::string_view file_suffix = ".so";

void fail(Plugin& plugin, PluginState state, std::string problem) {
  plugin.state = state;
  plugin.problem = std::move(problem);
  plugin.devices.clear();
}

const char* first_missing_operation(const FerryPlugin& table) {
#define FERRY_REQUIRE(operation) \
  std::pair { #operation, table.operation != nullptr }
  for (const auto& [name, present] :
       std::initializer_list<std::pair<const char*, bool>>{FERRY_REQUIRE(last_error),
                                                           FERRY_REQUIRE(initialize),
                                                           FERRY_REQUIRE(describe_device),
                                                           FERRY_REQUIRE(check_image),
                                                           FERRY_REQUIRE(open_device),
                                                           FERRY_REQUIRE(close_device),
                                                           FERRY_REQUIRE(allocate),
                                                           FERRY_REQUIRE(release),
                                                           FERRY_REQUIRE(allocate_staging),
                                                           FERRY_REQUIRE(release_staging),
                                                           FERRY_REQUIRE(load_image),
                                                           FERRY_REQUIRE(unload_image),
                                                           FERRY_REQUIRE(find_kernel),
                                                           FERRY_REQUIRE(find_global),
                                                           FERRY_REQUIRE(create_queue),
                                                           FERRY_REQUIRE(destroy_queue),
                                                           FERRY_REQUIRE(upload),
                                                           FERRY_REQUIRE(download),
                                                           FERRY_REQUIRE(copy),
                                                           FERRY_REQUIRE(launch),
                                                           FERRY_REQUIRE(wait_queue),
                                                           FERRY_REQUIRE(query_queue),
                                                           FERRY_REQUIRE(create_fence),
                                                           FERRY_REQUIRE(destroy_fence),
                                                           FERRY_REQUIRE(record_fence),
                                                           FERRY_REQUIRE(await_fence)}) {
    if (!present) return name;
  }
#undef FERRY_REQUIRE
  return nullptr;
}

void read_table(Plugin& plugin) {
  void* library = dlopen(plugin.path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return fail(plugin, PluginState::broken, dlerror());
  const auto query =
      reinterpret_cast<decltype(&ferry_plugin_query)>(dlsym(library, "ferry_plugin_query"));
  if (query == nullptr) {
    return fail(plugin, PluginState::broken, "it does not export ferry_plugin_query");
  }
  const FerryPlugin* table = query(FERRY_PLUGIN_VERSION);
  if (table == nullptr) return fail(plugin, PluginState::broken, "it gave no table");
  if (table->version < oldest_version) {
    return fail(plugin, PluginState::too_old,
                text("it has interface version {}, and Ferry needs {}; rebuild it", table->version,
                     oldest_version));
  }
  if (table->version > FERRY_PLUGIN_VERSION) {
    return fail(plugin, PluginState::too_new,
                text("it has interface version {}, and Ferry knows up to {}; upgrade Ferry",
                     table->version, FERRY_PLUGIN_VERSION));
  }
  std::memcpy(&plugin.table, table, std::min<std::size_t>(table->size, sizeof plugin.table));
  if (const char* missing = first_missing_operation(plugin.table)) {
    return fail(plugin, PluginState::broken, text("its table lacks '{}'", missing));
  }
  plugin.state = PluginState::ready;
}

void find_devices(Plugin& plugin, const FerryPluginOptions& options) {
  int count = 0;
  FerryStatus status = plugin.table.initialize(&options, &count);
  for (int ordinal = 0; status == FERRY_OK && ordinal < count; ++ordinal) {
    FerryDeviceInfo& info = plugin.devices.emplace_back();
    info.size = sizeof info;
    status = plugin.table.describe_device(ordinal, &info);
    for (const std::span<char> words : std::initializer_list<std::span<char>>{
             info.name, info.vendor, info.driver, info.architecture, info.uid}) {
      words.back() = '\0';
    }
  }
  if (status != FERRY_OK) {
    fail(plugin, status == FERRY_NOT_FOUND ? PluginState::no_devices : PluginState::broken,
         plugin.table.last_error());
  } else if (plugin.devices.empty()) {
    fail(plugin, PluginState::no_devices, "it found no device");
  }
}

}  // namespace

std::optional<std::string> Plugin::reject(int ordinal, const FerryImageSource& image) const {
  if (table.check_image(ordinal, &image) != FERRY_OK) return table.last_error();
  if (name == virtual_gpu::device_name && virtual_gpu::lacks_ptx(image))
    return virtual_gpu::without_ptx;
  return {};
}

void Plugin::abandon_variables(HostRange range) const {
  if (table.abandon_variables != nullptr)
    table.abandon_variables(to_pointer(range.begin), range.size);
}

PluginLoader::PluginLoader(const Settings& settings, const std::filesystem::path& installed)
    : directories_(settings.plugin_directories.begin(), settings.plugin_directories.end()),
      options_{.size = sizeof options_,
               .emulated_devices = settings.host_devices,
               .kernel_stack_bytes = settings.kernel_stack_bytes,
               .kernel_heap_bytes = settings.kernel_heap_bytes,
               .disturb_seed = settings.disturb_seed,
               .cache_directory = nullptr,
               .virtual_driver = nullptr,
               .has_jit_level = settings.jit_level ? 1U : 0U,
               .jit_level = settings.jit_level.value_or(0)},
      cache_directory_(settings.cache_directory) {
  directories_.push_back(installed);
}

std::filesystem::path PluginLoader::find(std::string_view file) const {
  for (const std::filesystem::path& directory : directories_) {
    if (std::error_code ignored; exists(directory / file, ignored)) return directory / file;
  }
  return {};
}

std::string PluginLoader::absence_of(std::string_view file) const {
  std::string searched;
  for (const std::filesystem::path& directory : directories_)
    searched += (searched.empty() ? "" : " or ") + in_quotes(directory.native());
  return text("there is no {} in {}", file, searched);
}

Plugin PluginLoader::load(const std::string& name) const {
  const bool is_virtual = name == virtual_gpu::device_name;
  const std::string file = text("{}{}{}", file_prefix, is_virtual ? "cuda" : name, file_suffix);
  Plugin plugin{.name = name, .path = find(file)};
  const std::filesystem::path driver = is_virtual ? find(virtual_gpu::driver_file) : "";
  if (plugin.path.empty() || (is_virtual && driver.empty())) {
    plugin.problem = absence_of(plugin.path.empty() ? file : virtual_gpu::driver_file);
    if (is_virtual || name == "cuda")
      plugin.problem += "; a build with -DFERRY_CUDA=OFF leaves it out";
    return plugin;
  }
  read_table(plugin);
  FerryPluginOptions options = options_;
  if (is_virtual) options.virtual_driver = driver.c_str();
  if (!cache_directory_.empty()) options.cache_directory = cache_directory_.c_str();
  if (plugin.state == PluginState::ready) find_devices(plugin, options);
  return plugin;
}

std::vector<std::string> PluginLoader::names() const {
  std::set<std::string> others;
  for (const std::filesystem::path& directory : directories_) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(directory, ignored)) {
      const std::string file = entry.path().filename();
      if (!file.starts_with(file_prefix) || !file.ends_with(file_suffix)) continue;
      others.insert(entry.path().stem().native().substr(file_prefix.size()));
    }
  }
  // The virtual driver comes last: once it is loaded, it answers to the name of NVIDIA's.
  std::vector<std::string> names{"host", "cuda", std::string(virtual_gpu::device_name)};
  for (const std::string& name : names) others.erase(name);
  names.insert(names.end(), others.begin(), others.end());
  return names;
}

}  // namespace ferry
