#include "cli/merge.hpp"

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <sstream>

#include "runtime/base/error.hpp"
#include "runtime/base/on_exit.hpp"

namespace ferry::cli {
namespace {

bool is_trace(const RankFile& file) { return file.document.contains("traceEvents"); }

Json header_of(const RankFile& file) {
  return is_trace(file) ? file.document.value("otherData", Json::object()) : file.document;
}

std::vector<RankFile> read_rank_files(const std::vector<std::string>& paths) {
  std::vector<RankFile> files;
  for (const std::string& path : paths) {
    RankFile& file =
        files.emplace_back(RankFile{path, read_without_events(path, [](Json&) {}), path});
    const Json header = header_of(file);
    if (!header.is_object() || !header.contains("format") ||
        !(is_trace(file) || header.contains("sites"))) {
      throw Error("{} is neither a profile nor a trace of Ferry's", in_quotes(path));
    }
    if (header["format"] != 1)
      throw Error("{} has format {}, and this Ferry knows 1; upgrade it", in_quotes(path),
                  json_text(header["format"]));
    if (header.contains("ranks"))
      throw Error("{} has been merged already; give the ranks' own files", in_quotes(path));
    if (is_trace(file) != is_trace(files.front())) {
      throw Error("of {} and {}, one is a profile and one a trace; merge each kind by itself",
                  in_quotes(paths.front()), in_quotes(path));
    }
    if (header.value("rank", Json()).is_number()) file.label = "rank " + json_text(header["rank"]);
  }
  std::ranges::sort(files, {}, [](const RankFile& file) {
    return std::pair(header_of(file).value("rank", Json()), file.path);
  });
  const auto repeated = std::ranges::adjacent_find(files, {}, &RankFile::label);
  if (repeated != files.end())
    throw Error("{} and {} are both {}", in_quotes(repeated->path), in_quotes(repeated[1].path),
                escaped(repeated->label));
  return files;
}

std::string join(const std::vector<RankFile>& files, std::ostream& json) {
  try {
    return is_trace(files.front()) ? merge_traces(files, json) : merge_profiles(files, json);
  } catch (const Json::exception& error) {
    throw Error("one of the files lacks a field, or has a wrong one: {}", error.what());
  }
}

}  // namespace

Json read_without_events(const std::string& path, const std::function<void(Json&)>& visit) {
  std::ifstream file(path);
  if (!file) throw Error("cannot read {}: {}", in_quotes(path), std::strerror(errno));
  bool is_in_events = false;
  const auto keep = [&](int depth, Json::parse_event_t step, Json& value) {
    // Deeper values would be copied by recursion.
    if (depth > 32) throw Error("{} is neither a profile nor a trace of Ferry's", in_quotes(path));
    if (depth == 1 && step == Json::parse_event_t::key) is_in_events = value == "traceEvents";
    if (!is_in_events || depth != 2 || step != Json::parse_event_t::object_end) return true;
    visit(value);
    return false;
  };
  try {
    return Json::parse(file, keep);
  } catch (const Json::parse_error& error) {
    throw Error("{} is not JSON, or is cut short at byte {}", in_quotes(path), error.byte);
  } catch (const std::ios::failure&) {
    throw Error("cannot read {}: {}", in_quotes(path), std::strerror(errno));
  }
}

double imbalance_of(const std::vector<double>& values) {
  const double mean =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  return mean > 0 ? (std::ranges::max(values) / mean) - 1 : 0;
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
