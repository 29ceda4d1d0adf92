#include "cli/inspect.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "cli/offload_contents.hpp"
#include "runtime/base/error.hpp"
#include "runtime/base/json_text.hpp"
#include "runtime/binary/mapped_file.hpp"
#include "runtime/device/backend/plugin.hpp"
#include "runtime/device/backend/virtual_gpu.hpp"
#include "runtime/frontends/llvm/bitcode/compile.hpp"
#include "runtime/frontends/llvm/bitcode/identity.hpp"
#include "runtime/frontends/llvm/image_choice.hpp"

namespace ferry::cli {
namespace {

struct Verdict {
  /// A device, or a plugin that has none.
  std::string device;
  /// Empty if it can run the file.
  std::string obstacle;
};

std::string with_mend(std::string_view reason, const Plugin& plugin) {
  return text("{}; rebuild it with `ferry cc --device {}`", reason, plugin.name);
}

std::string gcc_obstacle(const OffloadContents& contents, const Plugin& plugin, int ordinal) {
  const auto image = std::ranges::find(contents.images, "GCC", &OffloadImage::compiler);
  if (image == contents.images.end()) return with_mend("it has no image for this device", plugin);
  const auto reason = plugin.reject(ordinal, image->source());
  return reason ? with_mend(*reason, plugin) : "";
}

std::string clang_obstacle(const OffloadContents& contents, const Plugin& plugin, int ordinal,
                           const clang::bitcode::Toolchain& toolchain) {
  std::vector<FerryBytes> images;
  for (const OffloadImage& image : contents.images) {
    if (image.compiler == "Clang") images.push_back(image.parts.front());
  }
  if (images.empty()) return {};
  const clang::ImageChoice choice = clang::choose_image(images, plugin, ordinal, toolchain);
  if (choice.image == nullptr) return with_mend(choice.obstacle, plugin);
  const std::span bytes(static_cast<const std::byte*>(choice.image->data), choice.image->size);
  try {
    // Nothing less tells whether this machine has all that the bitcode calls.
    if (clang::bitcode::is_bitcode(bytes))
      clang::bitcode::compile(bytes, plugin.devices.at(static_cast<std::size_t>(ordinal)),
                              toolchain);
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

std::string obstacle(const OffloadContents& contents, const Plugin& plugin, int ordinal,
                     const clang::bitcode::Toolchain& toolchain) {
  const FerryDeviceInfo& info = plugin.devices.at(static_cast<std::size_t>(ordinal));
  std::string reason;
  if (contents.has_gcc_regions && info.runs_host_code == 0)
    reason = gcc_obstacle(contents, plugin, ordinal);
  if (reason.empty()) reason = clang_obstacle(contents, plugin, ordinal, toolchain);
  if (reason.empty() && contents.requires_shared_memory && info.reaches_host_memory == 0) {
    reason = "it requires unified shared memory, which the device lacks";
  }
  return reason;
}

std::vector<Verdict> judge(const InstallTree& tree, const OffloadContents& contents) {
  std::vector<Verdict> verdicts;
  if (!contents.has_gcc_regions && contents.images.empty()) return verdicts;
  const Settings settings = Settings::read();
  const PluginLoader loader(settings, tree.plugins());
  // One at a time: the CUDA plugin answers for the driver that it was last loaded with.
  for (const std::string& name : loader.names()) {
    const Plugin plugin = loader.load(name);
    if (plugin.devices.empty()) verdicts.push_back({name, plugin.problem});
    for (int ordinal = 0; ordinal < std::ssize(plugin.devices); ++ordinal) {
      verdicts.push_back(
          {text("{}:{}", name, ordinal), obstacle(contents, plugin, ordinal, {settings, loader})});
    }
  }
  return verdicts;
}

std::uint64_t size_of(const OffloadImage& image) {
  std::uint64_t bytes = 0;
  for (const FerryBytes& part : image.parts) bytes += part.size;
  return bytes;
}

std::string as_text(const OffloadContents& contents, const std::vector<Verdict>& verdicts) {
  if (verdicts.empty())
    return "The file has no offload regions. A library that it loads may have some.\n";
  std::string report = "Images\n";
  for (const OffloadImage& image : contents.images) {
    report += text("  {}: {} for {}, {}\n", image.compiler, escaped(image.kind),
                   escaped(image.architecture), size_text(size_of(image)));
    if (!image.producer.empty())
      report += text("    written by {}, and compiled when it is run\n", escaped(image.producer));
    if (virtual_gpu::lacks_ptx(image.source()))
      report += text("    {}\n", virtual_gpu::without_ptx);
  }
  if (contents.has_gcc_regions)
    report += "  GCC: the regions' host code, which the host device runs\n";
  report += "\nKernels\n";
  for (const std::string& name : contents.kernels) report += text("  {}\n", escaped(name));
  if (contents.kernels.empty()) report += "  none are listed\n";
  report += "\nGlobals\n";
  for (const auto& [name, bytes] : contents.globals)
    report += text("  {}, {}\n", escaped(name), size_text(bytes));
  if (contents.globals.empty()) report += "  none are listed\n";
  report += "\nOn this machine\n";
  for (const auto& [device, reason] : verdicts) {
    report += text("  {}  {}{}\n", escaped(device),
                   reason.empty() ? "can run it" : "cannot run it: ", escaped(reason));
  }
  return report;
}

std::string as_json(const std::string& path, const OffloadContents& contents,
                    const std::vector<Verdict>& verdicts) {
  Json report{{"file", path},
              {"images", Json::array()},
              {"kernels", contents.kernels},
              {"globals", Json::array()},
              {"devices", Json::array()}};
  for (const OffloadImage& image : contents.images) {
    report["images"].push_back({{"compiler", image.compiler},
                                {"kind", image.kind},
                                {"architecture", image.architecture},
                                {"bytes", size_of(image)},
                                {"lacks_ptx", virtual_gpu::lacks_ptx(image.source())}});
    if (!image.producer.empty()) report["images"].back()["producer"] = image.producer;
  }
  for (const auto& [name, bytes] : contents.globals)
    report["globals"].push_back({{"name", name}, {"bytes", bytes}});
  for (const auto& [device, reason] : verdicts) {
    report["devices"].push_back({{"id", device}, {"can_run", reason.empty()}, {"reason", reason}});
  }
  return json_text(report, 2) + "\n";
}

}  // namespace

std::string inspect(const InstallTree& tree, const std::string& path, InfoFormat format) {
  if (access(path.c_str(), R_OK) != 0)
    throw Error("cannot read {}: {}", in_quotes(path), std::strerror(errno));
  if (!std::filesystem::is_regular_file(path))
    throw Error("cannot inspect {}: it is not a file", in_quotes(path));
  const MappedFile mapped(path.c_str());
  OffloadContents contents;
  try {
    contents = read_offload_contents(mapped.bytes());
  } catch (const Error& error) {
    throw Error("cannot inspect {}: {}", in_quotes(path), error.what());
  }
  const std::vector<Verdict> verdicts = judge(tree, contents);
  return format == InfoFormat::json ? as_json(path, contents, verdicts)
                                    : as_text(contents, verdicts);
}

}  // namespace ferry::cli
