// `ferry merge`: joins what the ranks of a job have written.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "cli/info.hpp"
#include "runtime/base/json_text.hpp"

namespace ferry::cli {

/// Returns what to print. `output` is replaced only by a whole file; empty means none.
std::string merge(const std::vector<std::string>& inputs, const std::string& output,
                  InfoFormat format);

/// One rank's file. A trace's events are left out, since they may not fit in memory.
struct RankFile {
  std::string path;
  Json document;
  std::string label;
};

/// Both write the JSON, and return the table.
std::string merge_profiles(const std::vector<RankFile>& files, std::ostream& json);
std::string merge_traces(const std::vector<RankFile>& files, std::ostream& json);

/// Calls `visit` for each of a trace's events, and returns the rest of the file.
Json read_without_events(const std::string& path, const std::function<void(Json&)>& visit);

/// By how much the largest lies above the mean, as a share of that.
double imbalance_of(const std::vector<double>& values);

}  // namespace ferry::cli
