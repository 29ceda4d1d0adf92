#include "cli/run.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/base/error.hpp"
#include "runtime/base/values.hpp"
#include "runtime/binary/elf_view.hpp"
#include "runtime/binary/mapped_file.hpp"
#include "runtime/device/backend/plugin.hpp"
#include "runtime/device/backend/virtual_gpu.hpp"
#include "runtime/observers/observers.hpp"
#include "runtime/settings/settings.hpp"
#include "runtime/settings/spelling.hpp"

namespace ferry::cli {
namespace {

std::string value_of(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

/// After what is there: a sanitizer's runtime, for one, must come first.
void append_to(const char* variable, const std::string& entry) {
  const std::string before = value_of(variable);
  setenv(variable, (before.empty() ? entry : text("{}:{}", before, entry)).c_str(), 1);
}

void search_first(const std::string& directory) {
  const std::string before = value_of("LD_LIBRARY_PATH");
  setenv("LD_LIBRARY_PATH", directory.c_str(), 1);
  if (!before.empty()) append_to("LD_LIBRARY_PATH", before);
}

/// The program's own CUDA code, and the libraries that it uses, must get the driver that Ferry
/// gets.
void prepare_virtual_gpu(const InstallTree& tree, const Settings& settings,
                         const DeviceRequest& device) {
  const std::filesystem::path driver =
      PluginLoader(settings, tree.plugins()).find(virtual_gpu::driver_file);
  if (!driver.empty()) search_first(absolute(driver).parent_path());
  if (device.ordinal && !device.by_rank &&
      trimmed(value_of(virtual_gpu::device_count_variable)).empty())
    setenv(virtual_gpu::device_count_variable, std::to_string(*device.ordinal + 1).c_str(), 1);
}

void preload(const std::filesystem::path& library) {
  const std::string& path = library.native();
  if (access(path.c_str(), R_OK) != 0) {
    throw Error("{} is missing; reinstall Ferry", in_quotes(path));
  }
  if (path.find_first_of(":;") != std::string::npos) {
    throw Error("the dynamic loader cannot take {}; move Ferry to a path without ':' and ';'",
                in_quotes(path));
  }
  if (path.find(' ') == std::string::npos) return append_to("LD_PRELOAD", path);
  // A space separates entries in LD_PRELOAD, but not in the search path.
  const std::string directory = library.parent_path();
  const std::vector<std::string> listed = split(value_of("LD_LIBRARY_PATH"), ':');
  if (std::ranges::find(listed, directory) == listed.end()) search_first(directory);
  append_to("LD_PRELOAD", library.filename());
}

/// GCC's AddressSanitizer refuses to start behind another library, which might hide malloc from it.
/// Ferry does not. The user's own options come later, and win.
void let_sanitizer_come_second() {
  if (!value_of("LD_PRELOAD").empty()) return;
  const std::string before = value_of("ASAN_OPTIONS");
  setenv("ASAN_OPTIONS", "verify_asan_link_order=0", 1);
  if (!before.empty()) append_to("ASAN_OPTIONS", before);
}

/// Preloading fails without a word for these, and the program would run on its stock runtime.
void refuse_if_out_of_reach(const std::filesystem::path& program) {
  const MappedFile mapped(program.c_str());
  const ElfView file(mapped.bytes());
  const Elf64_Shdr* regions = file.section(".gnu.offload_funcs");
  if (regions != nullptr && regions->sh_size > 0 &&
      std::ranges::none_of(file.symbols(SHT_DYNSYM), [](const ElfView::Symbol& symbol) {
        return symbol.entry.st_shndx == SHN_UNDEF &&
               (symbol.name.starts_with("GOACC_") || symbol.name.starts_with("GOMP_"));
      })) {
    throw Error(
        "{} has libgomp linked in statically, so Ferry cannot take its place; link it "
        "dynamically",
        in_quotes(program.native()));
  }
  struct stat status{};
  if (stat(program.c_str(), &status) == 0 &&
      (((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
       ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()))) {
    throw Error("{} is set-user-ID or set-group-ID, so the loader would not preload Ferry",
                in_quotes(program.native()));
  }
}

void preload_checker(const InstallTree& tree, const Settings& settings) {
  if (!settings.device || settings.device->plugin != virtual_gpu::device_name) {
    throw Error(
        "`ferry run --check` needs --device virtual; for the host device, build the program with "
        "`ferry cc --check`");
  }
  if (std::error_code ignored; !exists(tree.plugins() / "check", ignored))
    throw Error("this build of Ferry has no checker, which needs glibc 2.35 or later");
  preload(tree.libraries / "libferry-check.so.1");
}

}  // namespace

void run(const InstallTree& tree, const std::map<std::string, std::string>& variables,
         Checking checking, const Command& command) {
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  // So that the program does not say it again.
  for (const std::string& name : warn_of_misspelt_variables()) unsetenv(name.c_str());
  const Settings settings = Settings::read();
  const std::filesystem::path program = find_program(command.front());
  refuse_if_out_of_reach(program);
  if (access(program.c_str(), X_OK) == 0) prepare_output_files(settings);
  // The program may change its directory before it first uses a device.
  for (const auto& [name, file] :
       {std::pair{"FERRY_PROFILE", settings.profile}, std::pair{"FERRY_TRACE", settings.trace}}) {
    if (file && !file->empty()) setenv(name, std::filesystem::absolute(*file).c_str(), 1);
  }

  let_sanitizer_come_second();
  if (checking == Checking::on) preload_checker(tree, settings);
  preload(tree.libraries / FERRY_LIBRARY_NAME);
  // All of them, since the command may be a script that starts the real program. A stub that is
  // loaded keeps the real library, and libLLVM with it, from being looked for.
  for (const std::string& stub : split(FERRY_STUB_NAMES, ' ')) preload(tree.stubs() / stub);
  if (settings.device && settings.device->plugin == virtual_gpu::device_name)
    prepare_virtual_gpu(tree, settings, *settings.device);
  execute(command);
}

}  // namespace ferry::cli
