// Compiles a bitcode image to PTX, for the runtime, which must not load LLVM into a program:
//
//   ferry-llvm-N GPU CUDA LEVEL WRITER OPENMP_LIBRARY LIBDEVICE <bitcode >reply
//
// The first four are numbers: 90 for sm_90, 126 for the driver of CUDA 12.6, 3 for -O3, and the
// version of LLVM that wrote the bitcode. A library that the machine lacks is an empty argument.
// The reply has lines "undefined NAME", "variable NAME" and "weak NAME", then "ptx BYTES" and that
// many bytes: none if anything is undefined. A failure is explained on stderr.
#include <llvm-c/Support.h>
#include <llvm/Config/llvm-config.h>
#include <sys/prctl.h>

#include <array>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "llvm-helper/libraries.hpp"
#include "llvm-helper/module.hpp"
#include "llvm-helper/ptx_target.hpp"

namespace ferry::llvm_helper {
namespace {

constexpr std::string_view usage = "this is a part of Ferry, which starts it to compile bitcode";

unsigned number(std::string_view argument) {
  unsigned value = 0;
  if (std::from_chars(argument.begin(), argument.end(), value).ec != std::errc{}) fail(usage);
  return value;
}

/// That pass knows only the OpenMP library of its own version, and misreads another.
void turn_openmp_pass_off() {
  const std::array options{"ferry", "-openmp-opt-disable"};
  LLVMParseCommandLineOptions(static_cast<int>(options.size()), options.data(), nullptr);
}

std::string compile(const PtxTarget& target, const Libraries& libraries) {
  LLVMModuleRef module = read_module(make_context(), "-");
  target.adopt(module);
  const bool has_linked = link_libraries(module, libraries);
  target.adopt(module);
  verify(module);
  // Clang would have run the first as it linked.
  if (has_linked) target.optimize(module, "lto");
  target.optimize(module, "default");

  std::string reply;
  for (const std::string& name : undefined_symbols(module)) reply += "undefined " + name + '\n';
  if (!reply.empty()) return reply + "ptx 0\n";
  const std::string_view ptx = target.emit(module);
  // Only now, since the back end adds those that list constructors and destructors.
  for (LLVMValueRef variable : variables_of(module)) {
    if (is_local(variable)) continue;
    reply.append(LLVMGetLinkage(variable) == LLVMExternalLinkage ? "variable " : "weak ")
        .append(name_of(variable)) += '\n';
  }
  return reply.append("ptx ").append(std::to_string(ptx.size())).append("\n").append(ptx);
}

}  // namespace
}  // namespace ferry::llvm_helper

int main(int count, char** arguments) {
  using namespace ferry::llvm_helper;  // NOLINT(google-build-using-namespace)
  // The runtime starts it with all signals blocked, so that it lives as long as the program does.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (count != 7 || number(arguments[3]) > 3) fail(usage);
  if (number(arguments[4]) != LLVM_VERSION_MAJOR) turn_openmp_pass_off();
  const PtxTarget target(number(arguments[1]), number(arguments[2]), number(arguments[3]));
  const std::string reply = compile(target, {arguments[5], arguments[6]});
  if (std::fwrite(reply.data(), 1, reply.size(), stdout) != reply.size() ||
      std::fflush(stdout) != 0)
    fail("cannot write the PTX");
  // LLVM's destructors would only take time.
  std::_Exit(0);
}
