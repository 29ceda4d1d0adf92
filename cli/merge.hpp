// `ferry merge`: joins what the ranks of a job have written.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "cli/info.hpp"
#include "runtime/base/json_text.hpp"

namespace ferry::cli {

/// Returns what to print, and warns of files that may mislead. `output` is replaced only by a
/// whole file; empty means none.
std::string merge(const std::vector<std::string>& inputs, const std::string& output,
                  InfoFormat format);

/// One process's file. A trace's events are left out, since they may not fit in memory.
struct RankFile {
  std::string path;
  Json document;
  /// "rank 3", which a script's programs share; outside a job, the path.
  std::string rank_label;
  /// Which of the ranks that are merged, from 0.
  std::size_t rank_index = 0;
  /// For its row.
  std::string label{};
  /// Its process was cut short, or is still running.
  bool is_incomplete = false;
};

/// These write the JSON, and return the table.
std::string merge_checks(const std::vector<RankFile>& files, std::ostream& json);
std::string merge_profiles(const std::vector<RankFile>& files, std::ostream& json);
std::string merge_traces(const std::vector<RankFile>& files, std::ostream& json);

/// Calls `visit` for each of a trace's events, and returns the rest of the file.
Json read_without_events(const std::string& path, const std::function<void(Json&)>& visit);

}  // namespace ferry::cli
