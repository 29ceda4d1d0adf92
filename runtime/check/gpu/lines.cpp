#include "runtime/check/gpu/lines.hpp"

#include <set>
#include <string>

#include "runtime/base/text.hpp"
#include "runtime/check/shadow/code.hpp"
#include "runtime/check/shadow/records.hpp"
#include "runtime/source/site.hpp"
#include "runtime/source/source_location.hpp"

namespace ferry::check::gpu {
namespace {

/// Clang's GPU code has whole paths, where the host's has files as they were named to it.
std::string spelt_like(std::string_view file, const std::string& hosts_file) {
  return std::string(!hosts_file.empty() && file.ends_with('/' + hosts_file) ? hosts_file : file);
}

std::string function_of(std::string_view symbol, const SourceLocation& launch) {
  const bool is_region = symbol.starts_with("__omp_") || symbol.find("$_omp_fn$") != symbol.npos;
  // GCC's PTX has a dollar for each dot.
  return is_region ? launch.function : plain_name(symbol.substr(0, symbol.find('$')));
}

}  // namespace

Site site_in_kernel(std::string_view file, unsigned line, std::string_view symbol) {
  static auto& texts = *new std::set<std::string>;
  const SourceLocation launch = locate(records().kernel_site);
  const SourceLocation own{std::string(file)};
  if (line == 0 || own.is_in_library_header()) {
    note_gpu_site(records().kernel_site);
    return records().kernel_site;
  }
  const std::string& lasting = *texts
                                    .insert(text(";{};{};{};0;;", spelt_like(file, launch.file),
                                                 function_of(symbol, launch), line))
                                    .first;
  const Site site = site_of_lasting_text(lasting);
  note_gpu_site(site);
  return site;
}

}  // namespace ferry::check::gpu
