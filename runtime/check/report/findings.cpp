#include "runtime/check/report/findings.hpp"

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "runtime/base/error.hpp"
#include "runtime/base/job.hpp"
#include "runtime/base/json_text.hpp"
#include "runtime/check/report/suppressions.hpp"
#include "runtime/check/report/wording.hpp"
#include "runtime/check/shadow/thread.hpp"
#include "runtime/observers/output_file.hpp"
#include "runtime/settings/settings.hpp"
#include "runtime/source/fatal.hpp"
#include "runtime/source/stack_frames.hpp"

namespace ferry::check {
namespace {

/// Guarded by the records' mutex.
struct Findings {
  Suppressions suppressions;
  /// Whose the file and the counts are. A forked child takes them over at its first finding.
  std::atomic<pid_t> process{getpid()};
  std::optional<std::string> file_name;
  std::optional<OutputFile> file;
  std::atomic<Language> language{Language::openacc};
  std::set<std::pair<Bug, Site>> seen_sites;
  /// A compiler may make several accesses of one line.
  std::set<std::pair<Bug, std::string>> seen_lines;
  std::vector<Finding> waiting;
  std::size_t written = 0;
  std::size_t bugs = 0;
  std::size_t suppressed = 0;

  /// The file is whole after each finding, since a program with a bug may well crash.
  void write(const std::string& entry, bool last) {
    if (!file) return;
    file->append(
        entry, text("\n],\"suppressed\":{}{}}}\n", suppressed, last ? "" : R"(,"incomplete":true)"),
        last);
  }

  void start_file() {
    if (!file_name) return;
    std::string header = json_text(file.emplace(*file_name, "checker's report").header());
    header.back() = ',';
    write(header + R"("findings":[)", false);
  }

  void start_in_child() {
    process.store(getpid());
    written = bugs = suppressed = 0;
    try {
      start_file();
    } catch (const Error& error) {
      print_line(text("error: {}{}", rank_prefix(), error.what()));
    }
  }
};

Findings& findings() {
  static auto* const instance = new Findings;
  return *instance;
}

std::pair<Bug, Site>& recent_slot(Site site) {
  static constinit thread_local std::array<std::pair<Bug, Site>, 61> recent{};
  return recent[static_cast<std::uintptr_t>(site) % recent.size()];
}

Suppressions read_suppressions(const std::string& name) {
  std::ifstream file(name);
  const int error = std::filesystem::is_directory(name) ? EISDIR : file ? 0 : errno;
  if (error != 0)
    throw Error("cannot read the suppressions in {}: {}", in_quotes(name), std::strerror(error));
  std::ostringstream contents;
  contents << file.rdbuf();
  return {contents.view(), name};
}

Json json_of(const Worded& words) {
  const auto place = [](const SourceLocation& location) {
    return location.line == 0 && location.address.empty() ? Json() : Json(location.place());
  };
  return {{"kind", bug_names.at(static_cast<std::size_t>(words.bug))},
          {"is_note", words.bug == Bug::left_mapped},
          {"location", words.location.place()},
          {"file", words.location.file},
          {"line", words.location.line},
          {"function", words.location.function},
          {"variable", words.variable},
          {"mapped_at", place(words.mapped_at)},
          {"other", place(words.other)},
          {"kernel", place(words.kernel)},
          {"message", words.message},
          {"mend", words.mend}};
}

void publish(const Finding& finding) {
  Findings& all = findings();
  const Worded words = put_into_words(finding, all.language.load());
  if (!all.seen_lines.emplace(words.bug, words.location.place()).second) return;
  if (!has_own_findings()) all.start_in_child();
  if (all.suppressions.covers(bug_names.at(static_cast<std::size_t>(words.bug)), words.location,
                              words.variable)) {
    ++all.suppressed;
    all.write("", false);
    return;
  }
  if (words.bug != Bug::left_mapped) ++all.bugs;
  print_lines(words.lines());
  all.write((all.written++ == 0 ? "\n" : ",\n") + json_text(json_of(words)), false);
}

}  // namespace

void start_findings() {
  fatal_on_error({"--check", Site::unknown}, [] {
    const Settings settings = Settings::read();
    if (settings.check_suppressions)
      findings().suppressions = read_suppressions(*settings.check_suppressions);
    findings().file_name = settings.check_report;
    findings().start_file();
    // A child may change its directory first.
    if (settings.check_report)
      findings().file_name = std::filesystem::absolute(*settings.check_report);
  });
}

bool has_own_findings() { return findings().process.load() == getpid(); }

bool has_seen(Bug bug, Site site) { return recent_slot(site) == std::pair(bug, site); }

bool is_new(Bug bug, Site site) {
  if (has_seen(bug, site)) return false;
  const std::lock_guard lock(records().mutex);
  const bool is_first = findings().seen_sites.emplace(bug, site).second;
  // A header's code serves many lines of the program's. Only deallocations are few enough to tell
  // apart.
  if (bug == Bug::freed_while_mapped) return true;
  recent_slot(site) = {bug, site};
  return is_first;
}

void report(Finding finding) {
  const int error = errno;
  constexpr std::size_t most_callers = 24;
  for (const StackFrame& frame : programs_frames(most_callers))
    finding.callers.push_back(Site{frame.return_address});
  finding.in_kernel = thread.in_kernel;
  if (thread.in_kernel) {
    finding.kernel = records().kernel_site;
    findings().waiting.push_back(std::move(finding));
  } else {
    publish(finding);
  }
  errno = error;
}

void flush_findings() {
  const std::lock_guard lock(records().mutex);
  for (const Finding& finding : std::exchange(findings().waiting, {})) publish(finding);
}

bool finish_findings() {
  flush_findings();
  const std::lock_guard lock(records().mutex);
  Findings& all = findings();
  all.write("", true);
  if (all.bugs == 0) return false;
  for (const std::string& rule : all.suppressions.unused())
    print_line(text("note: {}{} matched no finding", rank_prefix(), rule));
  print_line(text("check: {}{} finding{}{}", rank_prefix(), all.bugs, all.bugs == 1 ? "" : "s",
                  all.suppressed == 0 ? "" : text(", and {} suppressed", all.suppressed)));
  return true;
}

void note_language(std::string_view directive) {
  if (directive.find("acc") != std::string_view::npos) findings().language.store(Language::openacc);
  if (directive.find("omp") < directive.find("acc")) findings().language.store(Language::openmp);
}

}  // namespace ferry::check
