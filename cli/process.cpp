#include "cli/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "runtime/base/error.hpp"
#include "runtime/base/values.hpp"

namespace ferry::cli {
namespace {

std::vector<char*> argument_vector(const Command& command) {
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  return arguments;
}

std::string cannot_run(const std::string& name, int error) {
  return text("cannot run {}: {}", in_quotes(name), std::strerror(error));
}

}  // namespace

std::filesystem::path find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  const char* path = std::getenv("PATH");
  for (const std::filesystem::path directory : split(path == nullptr ? "" : path, ':')) {
    if (access((directory / name).c_str(), X_OK) == 0) return directory / name;
  }
  return {};
}

void execute(const Command& command) {
  execvp(command.front().c_str(), argument_vector(command).data());
  const int error = errno;
  print_line("error: " + cannot_run(command.front(), error));
  std::exit(error == ENOENT ? 127 : 126);
}

std::string output_of(const Command& command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("{}", cannot_run(command.front(), errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  Command environment{"LC_ALL=C"};
  for (char** variable = environ; *variable != nullptr; ++variable)
    environment.emplace_back(*variable);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, command.front().c_str(), &actions, nullptr,
                   argument_vector(command).data(), argument_vector(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  std::string output;
  std::array<char, 4096> buffer{};
  for (ssize_t bytes = 0; (bytes = read(ends[0], buffer.data(), buffer.size())) > 0;) {
    output.append(buffer.data(), static_cast<std::size_t>(bytes));
  }
  close(ends[0]);
  if (error != 0) throw Error("{}", cannot_run(command.front(), error));
  waitpid(child, nullptr, 0);
  return output;
}

std::string shell_text(const Command& command) {
  constexpr const char* plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
  std::string line;
  for (const std::string& word : command) {
    if (!line.empty()) line += ' ';
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char character : word)
      line += character == '\'' ? "'\\''" : std::string(1, character);
    line += '\'';
  }
  return line;
}

}  // namespace ferry::cli
