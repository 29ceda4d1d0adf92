#include "cli/cc.hpp"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "cli/flang_installation.hpp"
#include "runtime/base/error.hpp"
#include "runtime/base/values.hpp"
#include "runtime/device/backend/plugin.hpp"
#include "runtime/device/backend/virtual_gpu.hpp"
#include "runtime/frontends/llvm/bitcode/toolchain.hpp"

namespace ferry::cli {
namespace {

enum class Family : std::uint8_t { gcc, gfortran, clang, flang };

/// What to compile for. Starting a GPU's driver can take a second, for each file of a build, so
/// this machine is looked at only for what the command leaves open.
class Target {
 public:
  Target(const InstallTree& tree, const std::string& device)
      : settings_(Settings::read()), loader_(settings_, tree.plugins()), name_(normalized(device)) {
    if (name_.empty() && settings_.device) name_ = settings_.device->plugin;
    if (name_.empty()) name_ = gpus().empty() ? "host" : "cuda";
    if (name_ != "host" && name_ != "cuda" && name_ != virtual_gpu::device_name) {
      throw Error("cannot compile for the device {}: it must be host or cuda, or virtual",
                  in_quotes(name_));
    }
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_gpu() const { return name_ != "host"; }
  /// This machine's GPU, or the usual one if it has none.
  std::string architecture() { return gpus().empty() ? "sm_90" : gpus().front().architecture; }
  [[nodiscard]] clang::bitcode::Toolchain toolchain() const { return {settings_, loader_}; }

 private:
  const std::vector<FerryDeviceInfo>& gpus() {
    if (!gpus_) gpus_ = loader_.load("cuda").devices;
    return *gpus_;
  }

  Settings settings_;
  PluginLoader loader_;
  std::string name_;
  std::optional<std::vector<FerryDeviceInfo>> gpus_;
};

/// By asking it, since it may be a wrapper such as mpicc.
Family family_of(const std::string& compiler) {
  const std::string version = output_of({compiler, "--version"});
  const auto says = [&](const char* words) { return version.find(words) != std::string::npos; };
  if (says("clang version")) return Family::clang;
  if (says("flang version") || says("flang-new version")) return Family::flang;
  if (says("GNU Fortran")) return Family::gfortran;
  if (says("Free Software Foundation")) return Family::gcc;
  throw Error("{} is neither GCC nor Clang nor Flang: its --version says {}", in_quotes(compiler),
              in_quotes(split(version, '\n').front()));
}

/// Earlier gfortrans warn of -fno-builtin, and fold nothing.
bool has_builtin_switches(const std::string& gfortran) {
  const std::string version = output_of({gfortran, "-dumpversion"});
  return parse_count(split(split(version, '\n').front(), '.').front()).value_or(0) >= 15;
}

class FlagList {
 public:
  explicit FlagList(const Command& given) : given_(given) {}

  [[nodiscard]] const std::string& compiler() const { return given_.front(); }
  [[nodiscard]] bool user_gave(std::initializer_list<std::string_view> flags) const {
    return std::ranges::find_first_of(given_, flags) != given_.end();
  }
  template <class Predicate>
  [[nodiscard]] bool user_gave_any(Predicate matches) const {
    return std::ranges::any_of(given_, matches);
  }
  [[nodiscard]] bool user_gave_prefix(std::string_view prefix) const {
    return user_gave_any([&](const std::string& word) { return word.starts_with(prefix); });
  }
  [[nodiscard]] const Command& given() const { return given_; }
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

/// `-foffload=-lm` is the older form of `-foffload-options=-lm`, and chooses nothing.
bool names_gcc_target(const FlagList& flags) {
  return flags.user_gave_any([](const std::string& word) {
    return word.starts_with("-foffload=") && !word.starts_with("-foffload=-");
  });
}

bool names_gcc_architecture(const FlagList& flags) {
  return flags.user_gave_any([](const std::string& word) {
    const auto has = [&](const char* option) { return word.find(option) != std::string::npos; };
    return word.starts_with("-foffload") &&
           (has("-misa=sm_") || has("-march=sm_") || has("-march-map=sm_"));
  });
}

/// The newest that GCC 12 knows and the GPU can run.
const char* gcc_isa(const std::string& architecture) {
  const auto number = parse_count(architecture.substr(3)).value_or(0);
  return number >= 80 ? "sm_80" : number >= 75 ? "sm_75" : number >= 70 ? "sm_70" : "sm_53";
}

void add_gcc_flags(FlagList& flags, Family family, Target& target) {
  if (!target.is_gpu()) {
    if (!names_gcc_target(flags)) flags.add({"-foffload=disable"});
    // GCC would fold these to the host's answers, in the very code that the host device runs.
    if (family == Family::gfortran && !has_builtin_switches(flags.compiler())) return;
    flags.add({"-fno-builtin-acc_on_device", "-fno-builtin-omp_is_initial_device",
               "-fno-builtin-omp_get_num_devices", "-fno-builtin-omp_get_initial_device"});
    return;
  }
  if (!names_gcc_target(flags)) flags.add({"-foffload=nvptx-none"});
  // CUDA 13's ptxas, which GCC runs if it finds one, no longer knows GCC's default architecture.
  if (!names_gcc_architecture(flags))
    flags.add({text("-foffload-options=nvptx-none=-misa={}", gcc_isa(target.architecture()))});
  // Atomic updates and reductions of one or two bytes are calls to the device's libatomic.
  flags.add({"-foffload-options=-lm", "-foffload-options=-latomic", "-fcf-protection=none",
             "-fno-stack-protector"});
  if (family == Family::gfortran) flags.add({"-foffload-options=-lgfortran"});
  // For the device alone, so that the host's objects can still go into a library.
  flags.add({"-foffload-options=-fno-pie"});
  if (flags.links() && !flags.user_gave({"-shared", "-pie"})) flags.add({"-no-pie"});
}

void add_check_flags(FlagList& flags, Family family, const Target& target,
                     const InstallTree& tree) {
  const std::filesystem::path files = tree.plugins() / "check";
  if (std::error_code ignored; !exists(files, ignored))
    throw Error("this build of Ferry has no checker, which needs glibc 2.35 or later");
  for (const char* other : {"-fsanitize=address", "-fsanitize=thread", "-fsanitize=memory"}) {
    if (flags.user_gave_prefix(other)) throw Error("--check cannot go with {}", other);
  }
  const auto read = [&](const char* name) { return "@" + (files / name).native(); };
  // GCC makes its GPU code as it links, and leaves that out under -fno-lto.
  flags.insist(
      read(target.is_gpu() && family != Family::clang ? "compile-for-gcc-ptx" : "compile"));
  if (family != Family::gfortran) flags.add({read(family == Family::clang ? "clang" : "gcc")});
  // Given as a flag, -fsanitize would make GCC link its own runtime.
  if (family != Family::clang) flags.add({"-specs=" + (files / "gcc.specs").native()});
  // GCC 12 cannot take a `kernels` region apart if it has debug statements.
  if (flags.user_gave({"--param=openacc-kernels=decompose", "openacc-kernels=decompose"}))
    flags.add({"-fno-var-tracking-assignments", "-gno-statement-frontiers"});
  if (flags.links()) flags.add({read("link")});
}

/// A kernel's fault can then name its source line. Clang also gives ptxas -lineinfo.
void add_device_lines(FlagList& flags) {
  for (const char* flag : {"--start-no-unused-arguments", "-Xarch_device", "-gline-directives-only",
                           "--end-no-unused-arguments"}) {
    flags.user_gave({"-g0"}) ? flags.insist(flag) : flags.add({flag});
  }
}

/// A cubin with line numbers holds its PTX, which the virtual GPU runs.
void keep_ptx(FlagList& flags, std::string_view clang_version) {
  // The link may assemble more: a part of the device library, or everything with -foffload-lto.
  // An unoptimised -g keeps that PTX anyway, and ptxas would warn of the two options.
  const bool debugs = flags.user_gave({"-g", "-g2", "-g3", "-ggdb", "-ggdb2", "-ggdb3"}) ||
                      flags.user_gave_prefix("-gdwarf");
  const bool optimises = flags.user_gave_any(
      [](const std::string& word) { return word.starts_with("-O") && word != "-O0"; });
  if (!flags.links() || (debugs && !optimises && !flags.user_gave({"-g0"}))) return;
  flags.add({"-Xcuda-ptxas", "-lineinfo"});
  // Clang 19 links through a second Clang, which gets this and would otherwise call that unused.
  if (clang_version == "19") flags.add({"-Xoffload-linker", "-Qunused-arguments"});
}

/// What Clang finds of a CUDA toolkit.
struct Toolkit {
  bool has_libdevice;
  bool has_ptxas;
};

Toolkit toolkit_of(const FlagList& flags) {
  Command question{flags.compiler(), "-v", "-print-resource-dir"};
  for (const std::string& word : flags.given()) {
    if (word.starts_with("--cuda-path") || word.starts_with("--sysroot=")) question.push_back(word);
  }
  constexpr std::string_view mark = "Found CUDA installation: ";
  std::filesystem::path toolkit;
  for (const std::string& line : split(output_of(question), '\n')) {
    if (line.starts_with(mark))
      toolkit = line.substr(mark.size(), line.rfind(", version") - mark.size());
  }
  std::error_code ignored;
  return {.has_libdevice = !toolkit.empty(),
          .has_ptxas = (!toolkit.empty() && exists(toolkit / "bin/ptxas", ignored)) ||
                       flags.user_gave_prefix("--ptxas-path=") || !find_program("ptxas").empty()};
}

bool names_clang_target(const FlagList& flags) {
  return flags.user_gave_prefix("-fopenmp-targets=") || flags.user_gave_prefix("--offload-arch=");
}

/// Bitcode is the way out where Clang cannot make a cubin.
bool wants_bitcode(const FlagList& flags, const Target& target, const Toolkit& toolkit,
                   std::string_view clang_version) {
  const bool is_for_nvidia =
      !names_clang_target(flags) || flags.user_gave_any([](const std::string& word) {
        return (word.starts_with("-fopenmp-targets=") && word.find("nvptx") != std::string::npos) ||
               (word.starts_with("--offload-arch=") && word.find("sm_") != std::string::npos);
      });
  if (!is_for_nvidia || flags.user_gave({"-fno-openmp-target-jit"})) return false;
  if (flags.user_gave({"-fopenmp-target-jit"})) return true;
  if (toolkit.has_ptxas && (toolkit.has_libdevice || flags.user_gave({"-nogpulib", "-nocudalib"})))
    return false;
  const auto obstacle = target.toolchain().obstacle(parse_count(clang_version).value_or(0));
  if (obstacle) {
    print_line(
        text("warning: {} finds no CUDA toolkit, and cannot make a bitcode image instead: {}",
             flags.compiler(), *obstacle));
  }
  return !obstacle;
}

void add_bitcode_flags(FlagList& flags, const Toolkit& toolkit, std::string_view clang_version,
                       const std::filesystem::path& libraries) {
  flags.add({"-fopenmp-target-jit"});
  // The oldest that has all of OpenMP. The code is compiled for whichever GPU runs it.
  if (!names_clang_target(flags)) flags.add({"--offload-arch=sm_70"});
  if (toolkit.has_libdevice) return;
  // Clang would assume a version of PTX that is older than any such GPU.
  flags.add({"-nogpulib", "--start-no-unused-arguments", "--cuda-feature=+ptx78",
             "--end-no-unused-arguments"});
  if (!flags.links()) return;
  if (clang_version != "19") flags.add({"-Xoffload-linker", "--plugin-opt=-mattr=+ptx78"});
  // -nogpulib drops OpenMP's library too, which the machine that runs the program may lack.
  if (std::error_code ignored; exists(libraries / "libomptarget.devicertl.a", ignored)) {
    // Behind the stubs, since the real libomptarget is there too.
    flags.insist("-L" + libraries.native());
    flags.insist("-lomptarget.devicertl");
  }
}

void add_clang_gpu_flags(FlagList& flags, Target& target) {
  const std::filesystem::path resources =
      split(output_of({flags.compiler(), "-print-resource-dir"}), '\n').front();
  const std::filesystem::path libraries = resources.parent_path().parent_path();
  const std::string version = resources.filename();
  const Toolkit toolkit = toolkit_of(flags);
  add_device_lines(flags);
  if (wants_bitcode(flags, target, toolkit, version))
    return add_bitcode_flags(flags, toolkit, version, libraries);
  if (!names_clang_target(flags)) flags.add({"--offload-arch=" + target.architecture()});
  keep_ptx(flags, version);
  if (flags.user_gave_prefix("--libomptarget-nvptx-bc-path=")) return;
  // Debian's Clang does not find the device library that it comes with.
  std::error_code ignored;
  if (std::filesystem::exists(libraries / "libomptarget-nvptx-sm_80.bc", ignored))
    flags.add({"--libomptarget-nvptx-bc-path=" + libraries.native()});
}

void add_clang_flags(FlagList& flags, Target& target, const InstallTree& tree) {
  flags.add({"-fopenmp"});
  if (target.is_gpu()) {
    add_clang_gpu_flags(flags, target);
  } else if (!names_clang_target(flags)) {
    flags.add({"-fopenmp-targets=x86_64-pc-linux-gnu"});
  }
  // Clang adds -lomptarget itself; there it finds an empty one.
  if (flags.links()) flags.add({"-L" + tree.stubs().native()});
}

void add_flang_flags(FlagList& flags, Target& target, const InstallTree& tree) {
  const FlangInstallation flang(flags.compiler());
  flags.add({"-fopenmp"});
  // Its default is 3.1, which refuses many clauses of `target`.
  if (!flags.user_gave_prefix("-fopenmp-version=")) flags.add({"-fopenmp-version=52"});
  const std::string host_target = "-fopenmp-targets=x86_64-pc-linux-gnu";
  const bool is_open =
      !flags.user_gave_prefix("-fopenmp-targets=") && !flags.user_gave_prefix("--offload-arch=");
  if (is_open && target.is_gpu()) {
    flang.require_gpu_library();
    flags.add({"--offload-arch=" + target.architecture()});
  } else if (is_open || flags.user_gave({host_target})) {
    flang.require_host_device();
    if (is_open) flags.add({host_target});
    // Without these, as when Ferry was built without Flang, each iteration is a call.
    const std::filesystem::path loops = tree.plugins() / "flang-loops.bc";
    if (std::error_code ignored; exists(loops, ignored))
      flags.add({"-Xflang", "-mlink-builtin-bitcode", "-Xflang", loops});
  }
  if (!flags.links()) return;
  flags.add({"-L" + tree.stubs().native()});
  if (const auto borrowed = flang.borrowed_libomp()) flags.insist("-L" + borrowed->native());
}

}  // namespace

Command compiler_command(const InstallTree& tree, const std::string& device, Checking checking,
                         const Command& command) {
  const bool checks = checking == Checking::on;
  Target target(tree, checks && device.empty() ? "host" : device);
  if (checks && target.name() == "cuda")
    throw Error(
        "--check builds for the host device or the virtual GPU, so it cannot go with --device "
        "cuda");
  const Family family = family_of(command.front());
  // --check brings -g, and the flags for a GPU depend on that.
  Command given = command;
  if (checks && target.is_gpu()) given.insert(given.begin() + 1, "-g");
  FlagList flags(given);
  if (flags.user_gave({"-static", "-static-pie"})) {
    throw Error("Ferry is a shared library that loads plugins, so -static cannot work");
  }
  if (checks && family == Family::flang)
    throw Error("--check needs a compiler with -fsanitize=thread, which Flang lacks; use gfortran");
  // Flang cannot read gfortran's modules, so it must find its own first.
  if (family == Family::flang) flags.add({"-I" + (tree.headers / "ferry/flang").native()});
  flags.add({"-I" + tree.headers.native()});
  // In a system directory, openacc.h would come after GCC's own.
  if (std::error_code ignored; exists(tree.headers / "ferry/openacc", ignored))
    flags.add({"-I" + (tree.headers / "ferry/openacc").native()});
  if (family == Family::clang) {
    add_clang_flags(flags, target, tree);
  } else if (family == Family::flang) {
    add_flang_flags(flags, target, tree);
  } else {
    add_gcc_flags(flags, family, target);
  }
  if (checks) add_check_flags(flags, family, target, tree);
  if (checks && target.is_gpu() && flags.links()) {
    flags.add({text("-Wl,--defsym={0}=1,--export-dynamic-symbol={0}",
                    virtual_gpu::checked_build_symbol)});
  }
  if (flags.links()) {
    flags.add({"-L" + tree.libraries.native(), "-Xlinker", "-rpath", "-Xlinker", tree.libraries,
               "-Wl,--push-state,--no-as-needed", "-lferry", "-Wl,--pop-state"});
  }
  return flags.command();
}

}  // namespace ferry::cli
