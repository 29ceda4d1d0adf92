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
#include "runtime/check/report/causes.hpp"
#include "runtime/check/report/last_words.hpp"
#include "runtime/check/report/suppressions.hpp"
#include "runtime/check/report/wording.hpp"
#include "runtime/check/shadow/thread.hpp"
#include "runtime/observers/output_file.hpp"
#include "runtime/settings/settings.hpp"
#include "runtime/source/fatal.hpp"
#include "runtime/source/stack_frames.hpp"

namespace ferry::check {
namespace {

Json json_of(const Cause& cause) {
  const Worded& words = cause.words;
  const auto place = [](const SourceLocation& location) {
    return location.line == 0 && location.address.empty() ? Json() : Json(location.place());
  };
  Json json{{"kind", bug_names.at(static_cast<std::size_t>(words.bug))},
            {"is_note", is_note(words.bug)},
            {"location", words.location.place()},
            {"file", words.location.file},
            {"line", words.location.line},
            {"function", words.location.function},
            {"variable", words.variable},
            {"mapped_at", place(words.mapped_at)},
            {"other", place(words.other)},
            {"kernel", place(words.kernel)},
            {"message", words.message},
            {"mend", words.mend},
            {"also_at", cause.also_at}};
  if (const auto& race = cause.facts.race) {
    json["element"] = race->element;
    json["threads"] = race->threads;
  }
  return json;
}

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
  std::vector<Cause> causes;
  /// A suppression that names the first line's variable covers its other names too.
  std::vector<Cause> suppressed_causes;
  std::size_t bugs = 0;

  /// The file is whole after each finding, since a program with a bug may well crash.
  void write(bool last) {
    if (!file) return;
    std::string whole = json_text(file->header());
    whole.back() = ',';
    whole += R"("findings":[)";
    for (const Cause& cause : causes)
      whole += (&cause == causes.data() ? "\n" : ",\n") + json_text(json_of(cause));
    whole += text("\n],\"suppressed\":{}{}}}\n", suppressed_causes.size(),
                  last ? "" : R"(,"incomplete":true)");
    file->replace(whole, last);
  }

  void start_file() {
    if (!file_name) return;
    file.emplace(*file_name, "checker's report");
    write(false);
  }

  void start_in_child() {
    process.store(getpid());
    causes.clear();
    suppressed_causes.clear();
    bugs = 0;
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

std::string other_lines_of(const Cause& cause) {
  constexpr std::size_t most_named = 8;
  const std::size_t count = cause.also_at.size();
  std::string line =
      text("note: {}the finding at {} also shows at ", rank_prefix(), cause.words.location.place());
  for (std::size_t index = 0; index < std::min(count, most_named); ++index)
    line += (index == 0 ? "" : ", ") + cause.also_at[index];
  return count > most_named ? text("{} and {} more", line, count - most_named) : line;
}

std::vector<std::string> summary_of(const Findings& all) {
  std::vector<std::string> lines;
  for (const Cause& cause : all.causes) {
    if (!cause.also_at.empty()) lines.push_back(other_lines_of(cause));
  }
  const std::size_t suppressed = all.suppressed_causes.size();
  lines.push_back(text("check: {}{} finding{}{}", rank_prefix(), all.bugs, all.bugs == 1 ? "" : "s",
                       suppressed == 0 ? "" : text(", and {} suppressed", suppressed)));
  return lines;
}

Cause* find_cause(std::vector<Cause>& causes, const Finding& finding, const Worded& words) {
  const auto found = std::ranges::find_if(
      causes, [&](const Cause& cause) { return cause.explains(finding, words); });
  return found == causes.end() ? nullptr : &*found;
}

bool suppress(const Finding& finding, const Worded& words) {
  Findings& all = findings();
  const std::string_view kind = bug_names.at(static_cast<std::size_t>(words.bug));
  const Cause* cause = find_cause(all.suppressed_causes, finding, words);
  if (!all.suppressions.covers(kind, words.location, words.variable) &&
      (cause == nullptr || !all.suppressions.covers(kind, words.location, cause->words.variable)))
    return false;
  if (cause == nullptr) all.suppressed_causes.push_back({finding, words});
  return true;
}

void publish(const Finding& finding) {
  Findings& all = findings();
  const Worded words = put_into_words(finding, all.language.load());
  // Each variable's race needs a clause of its own.
  const std::string key = words.location.place() + (finding.race ? ' ' + words.variable : "");
  if (!all.seen_lines.emplace(words.bug, key).second) return;
  if (!has_own_findings()) all.start_in_child();
  if (suppress(finding, words)) return all.write(false);
  if (Cause* cause = find_cause(all.causes, finding, words)) {
    cause->also_at.push_back(words.location.place());
  } else {
    if (!is_note(words.bug)) ++all.bugs;
    print_lines(words.lines());
    all.causes.push_back({finding, words});
  }
  all.write(false);
  if (all.bugs > 0) set_last_words(summary_of(all));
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
  finding.on_device |= thread.in_kernel;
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
  std::vector<Finding> waiting = std::exchange(findings().waiting, {});
  gather_pointees(waiting);
  for (const Finding& finding : waiting) publish(finding);
}

bool finish_findings() {
  flush_findings();
  const std::lock_guard lock(records().mutex);
  Findings& all = findings();
  all.write(true);
  if (all.bugs == 0) return false;
  for (const std::string& rule : all.suppressions.unused())
    print_line(text("note: {}{} matched no finding", rank_prefix(), rule));
  print_lines(summary_of(all));
  return true;
}

void stop_at_findings(std::string_view reason) {
  flush_findings();
  if (!has_own_findings() || findings().bugs == 0) return;
  static_cast<void>(std::fflush(nullptr));
  print_line(text("error: {}{}", rank_prefix(), reason));
  say_last_words();
  std::_Exit(status_with_findings);
}

void note_language(std::string_view directive) {
  if (directive.find("acc") != std::string_view::npos) findings().language.store(Language::openacc);
  if (directive.find("omp") < directive.find("acc")) findings().language.store(Language::openmp);
}

}  // namespace ferry::check
