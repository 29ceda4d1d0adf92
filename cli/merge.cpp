#include "cli/merge.hpp"

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "runtime/base/error.hpp"
#include "runtime/base/on_exit.hpp"

namespace ferry::cli {
namespace {

bool is_trace(const RankFile& file) { return file.document.contains("traceEvents"); }

bool is_report(const RankFile& file) { return file.document.contains("findings"); }

const char* kind_of(const RankFile& file) {
  return is_trace(file) ? "a trace" : is_report(file) ? "a checker's report" : "a profile";
}

[[noreturn]] void refuse_foreign_file(const std::string& path) {
  throw Error("{} is neither a profile nor a trace of Ferry's, nor its checker's report",
              in_quotes(path));
}

/// Null if it has none.
const Json& field_of(const Json& object, const char* key) {
  static const Json none;
  return object.contains(key) ? object[key] : none;
}

const Json& header_field(const RankFile& file, const char* key) {
  return field_of(is_trace(file) ? field_of(file.document, "otherData") : file.document, key);
}

RankFile read_rank_file(const std::string& path) {
  RankFile file{path, read_without_events(path, [](Json&) {}), path};
  const Json& format = header_field(file, "format");
  if (format.is_null() || !(is_trace(file) || is_report(file) || file.document.contains("sites")))
    refuse_foreign_file(path);
  if (format != 1) {
    throw Error("{} has format {}, and this Ferry knows 1; upgrade it", in_quotes(path),
                json_text(format));
  }
  if (!header_field(file, "ranks").is_null())
    throw Error("{} has been merged already; give the ranks' own files", in_quotes(path));

  const Json& rank = header_field(file, "rank");
  const Json& process = header_field(file, "process");
  if (rank.is_number()) file.rank_label = "rank " + json_text(rank);
  file.label = file.rank_label;
  if (rank.is_number() && process.is_string())
    file.label += ", process " + process.get<std::string>();
  file.is_incomplete = field_of(file.document, "incomplete") == true;
  if (file.is_incomplete) file.label += " (incomplete)";
  return file;
}

/// A rank may have several files, if they are of different processes of one run.
void number_ranks(std::vector<RankFile>& files) {
  for (std::size_t index = 1; index < files.size(); ++index) {
    const RankFile& before = files[index - 1];
    RankFile& file = files[index];
    const bool is_same_rank = file.rank_label == before.rank_label;
    file.rank_index = before.rank_index + (is_same_rank ? 0 : 1);
    if (!is_same_rank) continue;
    const bool is_same_run = header_field(file, "run") == header_field(before, "run");
    if (is_same_run && header_field(file, "process") != header_field(before, "process")) continue;
    throw Error("{} and {} are both {}{}", in_quotes(before.path), in_quotes(file.path),
                escaped(file.rank_label), is_same_run ? "" : ", of different runs");
  }
}

std::vector<RankFile> read_rank_files(const std::vector<std::string>& paths) {
  std::vector<RankFile> files;
  for (const std::string& path : paths) {
    files.push_back(read_rank_file(path));
    const std::set<std::string_view> kinds{kind_of(files.front()), kind_of(files.back())};
    if (kinds.size() > 1) {
      throw Error("of {} and {}, one is {} and one {}; merge each kind by itself",
                  in_quotes(paths.front()), in_quotes(path), *kinds.begin(), *kinds.rbegin());
    }
  }
  std::ranges::sort(files, {}, [](const RankFile& file) {
    return std::tie(header_field(file, "rank"), file.rank_label, header_field(file, "process"),
                    file.path);
  });
  number_ranks(files);
  return files;
}

void warn_of_incomplete_files(const std::vector<RankFile>& files) {
  const auto first = std::ranges::find_if(files, &RankFile::is_incomplete);
  if (first == files.end()) return;
  const auto more = std::ranges::count_if(files, &RankFile::is_incomplete) - 1;
  print_line(text(
      "warning: {}{} incomplete, so the figures may lack the last work: the process was killed, "
      "called _exit or exec, or is still running",
      in_quotes(first->path), more == 0 ? " is" : text(" and {} more are", more)));
}

/// A run does not replace the files that have an earlier one's process ids in their names.
void warn_of_leftovers(const std::vector<RankFile>& files) {
  const auto is_further = [](const RankFile& file) {
    return !header_field(file, "process").is_null();
  };
  std::set<Json> runs;
  for (const RankFile& file : files) {
    if (!is_further(file)) runs.insert(header_field(file, "run"));
  }
  const auto stray = std::ranges::find_if(
      files, [&](const RankFile& file) { return !runs.contains(header_field(file, "run")); });
  if (runs.empty() || stray == files.end()) return;
  print_line(text("warning: {} is from another run than {}, and is added all the same",
                  in_quotes(stray->path),
                  in_quotes(std::ranges::find_if_not(files, is_further)->path)));
}

std::string join(const std::vector<RankFile>& files, std::ostream& json) {
  try {
    std::string table = is_trace(files.front())    ? merge_traces(files, json)
                        : is_report(files.front()) ? merge_checks(files, json)
                                                   : merge_profiles(files, json);
    warn_of_incomplete_files(files);
    warn_of_leftovers(files);
    return table;
  } catch (const Json::exception& error) {
    throw Error("one of the files lacks a field, or has a wrong one: {}", error.what());
  }
}

}  // namespace

Json read_without_events(const std::string& path, const std::function<void(Json&)>& visit) {
  std::ifstream file(path);
  if (!file) throw Error("cannot read {}: {}", in_quotes(path), std::strerror(errno));
  // After each object the parser searches all that the array has kept, so rows are collected here.
  std::map<std::string, Json::array_t> rows;
  std::string list;
  bool is_in_array = false;
  const auto keep = [&](int depth, Json::parse_event_t step, Json& value) {
    // Deeper values would be copied by recursion.
    if (depth > 32) refuse_foreign_file(path);
    if (depth == 1 && step == Json::parse_event_t::key) list = value.get<std::string>();
    if (depth == 1) is_in_array = step == Json::parse_event_t::array_start;
    if (!is_in_array || depth != 2 || step != Json::parse_event_t::object_end) return true;
    if (list == "traceEvents") {
      visit(value);
    } else {
      rows[list].push_back(std::move(value));
    }
    return false;
  };
  try {
    Json document = Json::parse(file, keep);
    for (auto& [name, taken] : rows) {
      if (!field_of(document, name.c_str()).is_array()) continue;
      for (Json& row : taken) document[name].push_back(std::move(row));
    }
    return document;
  } catch (const Json::parse_error& error) {
    throw Error("{} is not JSON, or is cut short at byte {}", in_quotes(path), error.byte);
  } catch (const std::ios::failure&) {
    throw Error("cannot read {}: {}", in_quotes(path), std::strerror(errno));
  }
}

std::string merge(const std::vector<std::string>& inputs, const std::string& output,
                  InfoFormat format) {
  const std::vector<RankFile> files = read_rank_files(inputs);
  if (output.empty()) {
    std::ostringstream json;
    json.setstate(format == InfoFormat::json ? std::ios::goodbit : std::ios::badbit);
    const std::string table = join(files, json);
    return format == InfoFormat::json ? json.str() : table;
  }
  std::error_code problem;
  for (const std::string& input : inputs) {
    if (std::filesystem::equivalent(input, output, problem))
      throw Error("{} is one of the files to merge, and would be lost", in_quotes(output));
  }
  const bool is_stream = std::filesystem::is_other(output, problem) || output.starts_with("/dev/");
  const std::string written = is_stream ? output : text("{}.{}.part", output, getpid());
  const OnExit clean_up([&] {
    if (!is_stream) std::filesystem::remove(written, problem);
  });
  std::ofstream json(written, std::ios::app);
  std::string table = json ? join(files, json) : "";
  json.close();
  if (!json || (!is_stream && std::rename(written.c_str(), output.c_str()) != 0)) {
    throw Error("cannot write {}: {}", in_quotes(output), std::strerror(errno));
  }
  return table;
}

}  // namespace ferry::cli
