// The ferry command: reads the command line and hands over to a subcommand.
#include <CLI/CLI.hpp>
#include <cstdio>
#include <map>
#include <string>

#include "cli/cc.hpp"
#include "cli/info.hpp"
#include "cli/inspect.hpp"
#include "cli/merge.hpp"
#include "cli/run.hpp"
#include "runtime/base/error.hpp"
#include "runtime/base/values.hpp"
#include "runtime/settings/spelling.hpp"

namespace ferry::cli {
namespace {

/// Splits off the program or compiler and its arguments, which are not ours to parse: all that
/// follows "--", or the first word after the subcommand that is neither an option nor its value.
Command take_foreign_command(Command& words) {
  if (words.empty() || (words.front() != "run" && words.front() != "cc")) return {};
  auto word = words.begin() + 1;
  for (; word != words.end() && word->starts_with('-') && *word != "--"; ++word) {
    const bool takes_value = *word == "--device" || *word == "--memory-limit" ||
                             *word == "--memory-reserve" || *word == "--rules" ||
                             *word == "--trace";
    if (takes_value && word + 1 != words.end()) ++word;
  }
  Command foreign(word != words.end() && *word == "--" ? word + 1 : word, words.end());
  words.erase(word, words.end());
  return foreign;
}

void print(const std::string& output) {
  if (std::fputs(output.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw Error("cannot write to the standard output");
  }
}

/// Each option stands for a variable.
void add_run_options(CLI::App& command, std::map<std::string, std::string>& variables) {
  const auto sets = [&variables](const char* name) {
    return [&variables, name](const std::string& value) {
      if (normalized(value).empty()) throw Error("the option for {} needs a value", name);
      variables[name] = value;
    };
  };
  command
      .add_option_function<std::string>(
          "--device", sets("FERRY_DEVICE"),
          "The default is a GPU if the program has code for one, else the host device. "
          "`virtual` runs GPU code on the CPU")
      ->type_name("host|cuda|virtual[:N|:rank]");
  command
      .add_option_function<std::string>("--memory-limit", sets("FERRY_MEMORY_LIMIT"),
                                        "Cap on device memory: 512M, 1.5G, or 80% of what is free")
      ->type_name("SIZE");
  command
      .add_option_function<std::string>("--memory-reserve", sets("FERRY_MEMORY_RESERVE"),
                                        "Device memory to take at the start and keep")
      ->type_name("SIZE");
  command.add_flag_callback(
      "--oversubscribe", [=] { sets("FERRY_OVERSUBSCRIBE")("on"); },
      "Evict, rather than fail, when device memory runs out");
  command.add_flag_callback(
      "--blocking", [=] { sets("FERRY_BLOCKING")("on"); },
      "Every queued operation completes before its call returns");
  command
      .add_option_function<std::string>(
          "--rules", sets("FERRY_RULES"),
          "Whom to follow where libgomp 12 or NVIDIA's compilers depart from the specifications")
      ->type_name("standard|libgomp|nvidia");
  command
      .add_option_function<std::string>(
          "--log", sets("FERRY_LOG"),
          "A line per launch, transfer and allocation; or summary, launches or mappings")
      ->type_name("[=LEVEL]");
  command
      .add_option_function<std::string>(
          "--profile", sets("FERRY_PROFILE"),
          "Totals by source line and advice: a table on stderr at exit, or JSON in FILE")
      ->type_name("[=FILE]");
  command
      .add_option_function<std::string>("--trace", sets("FERRY_TRACE"),
                                        "A timeline that Perfetto opens")
      ->type_name("FILE");
}

/// With FC="ferry cc gfortran", CMake asks whether the compiler is MinGW's and leaves out all of FC
/// but its first word. It takes a failure for a no, and shows the user what was printed.
bool is_cmakes_probe(const Command& words) {
  return !words.empty() && words.front().starts_with('-') &&
         words.back().ends_with("/CMakeTestGNU.c");
}

int dispatch(Command words) {
  if (is_cmakes_probe(words)) return 1;
  const Command foreign = take_foreign_command(words);
  std::ranges::replace(words, std::string("--log"), std::string("--log=on"));
  std::ranges::replace(words, std::string("--profile"), std::string("--profile=on"));

  CLI::App app("Ferry runs OpenACC and OpenMP target programs that GCC or Clang compiled.",
               "ferry");
  app.set_version_flag("--version", "ferry " FERRY_VERSION);
  app.option_defaults()->take_last();
  app.require_subcommand(0, 1);

  std::map<std::string, std::string> variables;
  CLI::App& run_command = *app.add_subcommand("run", "Run an unmodified program on Ferry");
  run_command.footer("ferry run [OPTIONS] -- PROGRAM [ARG]...");
  add_run_options(run_command, variables);
  bool check = false;
  run_command.add_flag("--check", check,
                       "With --device virtual: report the kernels' races and bad accesses");

  std::string device;
  bool show = false;
  CLI::App& cc_command = *app.add_subcommand("cc", "Run a compiler with the flags for Ferry");
  cc_command.footer("ferry cc [OPTIONS] COMPILER [ARG]...");
  cc_command.add_option("--device", device, "The default is cuda if this machine has a GPU")
      ->type_name("host|cuda|virtual");
  cc_command.add_flag("--check", check,
                      "Build a program that reports its mapping bugs, and needs no GPU");
  cc_command.add_flag("--show", show, "Print the command instead of running it");

  bool json = false;
  CLI::App& info_command = *app.add_subcommand("info", "List devices, plugins and settings");
  info_command.add_flag("--json", json, "Print JSON");
  std::string binary;
  CLI::App& inspect_command = *app.add_subcommand(
      "inspect", "List a file's offload images, and which devices can run them");
  inspect_command.add_flag("--json", json, "Print JSON");
  inspect_command.add_option("BINARY", binary, "An executable or library")->required();

  std::vector<std::string> inputs;
  std::string output;
  CLI::App& merge_command = *app.add_subcommand(
      "merge", "Join the profiles, the traces or the checker's reports of a job's ranks");
  merge_command.add_option("-o,--output", output, "Write the joined JSON there, beside the table")
      ->type_name("FILE");
  merge_command.add_flag("--json", json, "Print the joined JSON instead of the table");
  merge_command.add_option("FILE", inputs, "All of one kind")->required()->take_all();

  try {
    app.parse(Command(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw Error("{}; see `ferry --help`", escaped(error.what()));
  }

  const InstallTree tree = InstallTree::locate();
  if (run_command.parsed()) {
    if (foreign.empty())
      throw Error("which program? Use: ferry run [OPTION]... -- PROGRAM [ARG]...");
    run(tree, variables, check ? Checking::on : Checking::off, foreign);
  } else if (cc_command.parsed()) {
    if (foreign.empty()) throw Error("which compiler? Use: ferry cc [OPTION]... COMPILER [ARG]...");
    const Command command =
        compiler_command(tree, device, check ? Checking::on : Checking::off, foreign);
    if (!show) execute(command);
    print(shell_text(command) + "\n");
  } else if (info_command.parsed()) {
    warn_of_misspelt_variables();
    print(info(tree, json ? InfoFormat::json : InfoFormat::text));
  } else if (inspect_command.parsed()) {
    print(inspect(tree, binary, json ? InfoFormat::json : InfoFormat::text));
  } else if (merge_command.parsed()) {
    print(merge(inputs, output, json ? InfoFormat::json : InfoFormat::text));
  } else {
    throw Error("which command? There are run, cc, info, inspect and merge; see `ferry --help`");
  }
  return 0;
}

}  // namespace
}  // namespace ferry::cli

int main(int argc, char** argv) {
  try {
    return ferry::cli::dispatch({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    ferry::print_line(std::string("error: ") + error.what());
    return 1;
  }
}
