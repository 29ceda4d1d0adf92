#include "cli/cc.hpp"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "runtime/base/error.hpp"
#include "runtime/base/values.hpp"
#include "runtime/device/plugin.hpp"

namespace ferry::cli {
namespace {

enum class Family : std::uint8_t { gcc, gfortran, clang };

struct Target {
  bool gpu;
  /// This machine's GPU, or the usual one if it has none.
  std::string architecture = "sm_90";
};

/// By asking it, since it may be a wrapper such as mpicc.
Family family_of(const std::string& compiler) {
  const std::string version = output_of({compiler, "--version"});
  const auto says = [&](const char* words) { return version.find(words) != std::string::npos; };
  if (says("clang version")) return Family::clang;
  if (says("GNU Fortran")) return Family::gfortran;
  if (says("Free Software Foundation")) return Family::gcc;
  throw Error("{} is neither GCC nor Clang: its --version says {}", in_quotes(compiler),
              in_quotes(split(version, '\n').front()));
}

/// Earlier gfortrans warn of -fno-builtin, and fold nothing.
bool has_builtin_switches(const std::string& gfortran) {
  const std::string version = output_of({gfortran, "-dumpversion"});
  return parse_count(split(split(version, '\n').front(), '.').front()).value_or(0) >= 15;
}

Target choose_target(const InstallTree& tree, const std::string& device) {
  const Settings settings = Settings::read();
  std::string name = normalized(device);
  if (name.empty() && settings.device) name = settings.device->plugin;
  if (name == "host") return {.gpu = false};
  if (!name.empty() && name != "cuda") {
    throw Error("cannot compile for the device {}: it must be host or cuda", in_quotes(name));
  }
  const Plugin cuda = PluginLoader(settings, tree.plugins()).load("cuda");
  if (cuda.devices.empty()) return {.gpu = name == "cuda"};
  return {.gpu = true, .architecture = cuda.devices.front().architecture};
}

class FlagList {
 public:
  explicit FlagList(const Command& given) : given_(given) {}

  [[nodiscard]] const std::string& compiler() const { return given_.front(); }
  [[nodiscard]] bool user_gave(std::initializer_list<std::string_view> flags) const {
    return std::ranges::find_first_of(given_, flags) != given_.end();
  }
  [[nodiscard]] bool user_gave_prefix(std::string_view prefix) const {
    return std::ranges::any_of(given_,
                               [&](const std::string& word) { return word.starts_with(prefix); });
  }
  [[nodiscard]] bool links() const {
    // Configure scripts ask `-v` alone, and a library would make the compiler try to link.
    const bool asks_version = given_.size() == 2 && user_gave({"-v"});
    return !asks_version && !user_gave({"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"});
  }

  void add(std::initializer_list<std::string> flags) { added_.insert(added_.end(), flags); }
  /// This one wins over the user's.
  void insist(std::string flag) { last_.push_back(std::move(flag)); }

  /// Ours come first: the user's flags then win, and Ferry precedes libgomp on the link line.
  [[nodiscard]] Command command() const {
    Command result = given_;
    result.insert(result.begin() + 1, added_.begin(), added_.end());
    result.insert(result.end(), last_.begin(), last_.end());
    return result;
  }

 private:
  const Command& given_;
  Command added_;
  Command last_;
};

void add_gcc_flags(FlagList& flags, Family family, const Target& target) {
  if (!target.gpu) {
    if (!flags.user_gave_prefix("-foffload=")) flags.add({"-foffload=disable"});
    // GCC would fold these to the host's answers, in the very code that the host device runs.
    if (family == Family::gfortran && !has_builtin_switches(flags.compiler())) return;
    flags.add({"-fno-builtin-acc_on_device", "-fno-builtin-omp_is_initial_device",
               "-fno-builtin-omp_get_num_devices", "-fno-builtin-omp_get_initial_device"});
    return;
  }
  if (!flags.user_gave_prefix("-foffload=")) flags.add({"-foffload=nvptx-none"});
  // CUDA 13's ptxas, which GCC runs if it finds one, no longer knows GCC's default architecture.
  const auto number = parse_count(target.architecture.substr(3)).value_or(0);
  const char* isa = number >= 80   ? "sm_80"
                    : number >= 75 ? "sm_75"
                    : number >= 70 ? "sm_70"
                                   : "sm_53";
  flags.add({text("-foffload-options=nvptx-none=-misa={}", isa), "-foffload-options=-lm",
             "-fcf-protection=none", "-fno-stack-protector"});
  if (family == Family::gfortran) flags.add({"-foffload-options=-lgfortran"});
  if (flags.links() && !flags.user_gave({"-shared", "-pie"})) flags.add({"-no-pie"});
}

void add_check_flags(FlagList& flags, Family family, const InstallTree& tree) {
  const std::filesystem::path files = tree.plugins() / "check";
  if (std::error_code ignored; !exists(files, ignored))
    throw Error("this build of Ferry has no checker, which needs glibc 2.35 or later");
  for (const char* other : {"-fsanitize=address", "-fsanitize=thread", "-fsanitize=memory"}) {
    if (flags.user_gave_prefix(other)) throw Error("--check cannot go with {}", other);
  }
  const auto read = [&](const char* name) { return "@" + (files / name).native(); };
  flags.insist(read("compile"));
  if (family != Family::gfortran) flags.add({read(family == Family::clang ? "clang" : "gcc")});
  // Given as a flag, -fsanitize would make GCC link its own runtime.
  if (family != Family::clang) flags.add({"-specs=" + (files / "gcc.specs").native()});
  // GCC 12 cannot take a `kernels` region apart if it has debug statements.
  if (flags.user_gave({"--param=openacc-kernels=decompose", "openacc-kernels=decompose"}))
    flags.add({"-fno-var-tracking-assignments", "-gno-statement-frontiers"});
  if (flags.links()) flags.add({read("link")});
}

void add_clang_flags(FlagList& flags, const Target& target, const InstallTree& tree) {
  flags.add({"-fopenmp"});
  if (!flags.user_gave_prefix("-fopenmp-targets=") && !flags.user_gave_prefix("--offload-arch=")) {
    flags.add({target.gpu ? "--offload-arch=" + target.architecture
                          : "-fopenmp-targets=x86_64-pc-linux-gnu"});
  }
  if (target.gpu && !flags.user_gave_prefix("--libomptarget-nvptx-bc-path=")) {
    // Debian's Clang does not find the device library that it comes with.
    const std::filesystem::path resources =
        split(output_of({flags.compiler(), "-print-resource-dir"}), '\n').front();
    const std::filesystem::path libraries = resources.parent_path().parent_path();
    if (std::error_code ignored; exists(libraries / "libomptarget-nvptx-sm_80.bc", ignored)) {
      flags.add({"--libomptarget-nvptx-bc-path=" + libraries.native()});
    }
  }
  // Clang adds -lomptarget itself; there it finds an empty one.
  if (flags.links()) flags.add({"-L" + tree.stubs().native()});
}

}  // namespace

Command compiler_command(const InstallTree& tree, const std::string& device, Checking checking,
                         const Command& command) {
  const bool checks = checking == Checking::on;
  const Target target = choose_target(tree, checks && device.empty() ? "host" : device);
  if (checks && target.gpu)
    throw Error("--check builds for the host device, so it cannot go with --device cuda");
  const Family family = family_of(command.front());
  FlagList flags(command);
  if (flags.user_gave({"-static", "-static-pie"})) {
    throw Error("Ferry is a shared library that loads plugins, so -static cannot work");
  }
  flags.add({"-I" + tree.headers.native()});
  // In a system directory, openacc.h would come after GCC's own.
  if (std::error_code ignored; exists(tree.headers / "ferry/openacc", ignored))
    flags.add({"-I" + (tree.headers / "ferry/openacc").native()});
  if (family == Family::clang) {
    add_clang_flags(flags, target, tree);
  } else {
    add_gcc_flags(flags, family, target);
  }
  if (checks) add_check_flags(flags, family, tree);
  if (flags.links()) {
    flags.add({"-L" + tree.libraries.native(), "-Xlinker", "-rpath", "-Xlinker", tree.libraries,
               "-Wl,--push-state,--no-as-needed", "-lferry", "-Wl,--pop-state"});
  }
  return flags.command();
}

}  // namespace ferry::cli
