#include "cli/info.hpp"

#include <vector>

#include "runtime/base/json_text.hpp"
#include "runtime/base/text.hpp"
#include "runtime/device/backend/plugin.hpp"
#include "runtime/frontends/llvm/bitcode/toolchain.hpp"

namespace ferry::cli {
namespace {

using clang::bitcode::Helper;

const char* name_of(PluginState state) {
  switch (state) {
    case PluginState::ready:
      return "ready";
    case PluginState::missing:
      return "missing";
    case PluginState::no_devices:
      return "no devices";
    case PluginState::too_old:
      return "too old";
    case PluginState::too_new:
      return "too new";
    case PluginState::broken:
      break;
  }
  return "broken";
}

std::string as_text(const std::vector<Plugin>& plugins, const std::vector<Helper>& helpers,
                    const Settings& settings) {
  std::string report = "Ferry " FERRY_VERSION "\n\nDevices\n";
  for (const Plugin& plugin : plugins) {
    for (std::size_t ordinal = 0; ordinal < plugin.devices.size(); ++ordinal) {
      const FerryDeviceInfo& device = plugin.devices[ordinal];
      report += text("  {}:{}  {}, {}, {}\n", plugin.name, ordinal, device.name,
                     device.architecture, size_text(device.memory_bytes));
    }
  }
  report += "\nPlugins\n";
  for (const Plugin& plugin : plugins) {
    report += text("  {}  {}{}{}\n", escaped(plugin.name), name_of(plugin.state),
                   plugin.problem.empty() ? "" : ": ", escaped(plugin.problem));
    if (!plugin.path.empty()) report += text("        {}\n", escaped(plugin.path.native()));
  }
  report += "\nCompilers of bitcode images\n";
  for (const Helper& helper : helpers)
    report += text("  LLVM {}  {}\n", helper.llvm_version, escaped(helper.path.native()));
  if (helpers.empty()) report += "  none: this Ferry was built without LLVM\n";
  report += "\nSettings\n";
  for (const auto& [name, value] : settings.given)
    report += text("  {}={}\n", name, escaped(value));
  if (settings.given.empty()) report += "  all at their defaults\n";
  return report;
}

std::string as_json(const std::vector<Plugin>& plugins, const std::vector<Helper>& helpers,
                    const Settings& settings) {
  Json report{{"version", FERRY_VERSION},
              {"devices", Json::array()},
              {"plugins", Json::array()},
              {"bitcode_compilers", Json::array()},
              {"settings", Json::object()}};
  for (const Helper& helper : helpers) {
    report["bitcode_compilers"].push_back(
        {{"llvm", helper.llvm_version}, {"path", helper.path.native()}});
  }
  for (const Plugin& plugin : plugins) {
    report["plugins"].push_back({{"name", plugin.name},
                                 {"state", name_of(plugin.state)},
                                 {"problem", plugin.problem},
                                 {"path", plugin.path.native()}});
    for (std::size_t ordinal = 0; ordinal < plugin.devices.size(); ++ordinal) {
      const FerryDeviceInfo& device = plugin.devices[ordinal];
      report["devices"].push_back({{"id", text("{}:{}", plugin.name, ordinal)},
                                   {"plugin", plugin.name},
                                   {"name", device.name},
                                   {"architecture", device.architecture},
                                   {"driver", device.driver},
                                   {"memory_bytes", device.memory_bytes}});
    }
  }
  for (const auto& [name, value] : settings.given) report["settings"][name] = value;
  return json_text(report, 2) + "\n";
}

}  // namespace

std::string info(const InstallTree& tree, InfoFormat format) {
  const Settings settings = Settings::read();
  const PluginLoader loader(settings, tree.plugins());
  std::vector<Plugin> plugins;
  for (const std::string& name : loader.names()) plugins.push_back(loader.load(name));
  const std::vector<Helper> helpers = clang::bitcode::Toolchain(settings, loader).helpers();
  return format == InfoFormat::json ? as_json(plugins, helpers, settings)
                                    : as_text(plugins, helpers, settings);
}

}  // namespace ferry::cli
