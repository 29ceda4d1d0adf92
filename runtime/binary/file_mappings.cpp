#include "runtime/binary/file_mappings.hpp"

#include <cinttypes>
#include <cstdio>

#include "runtime/base/values.hpp"

namespace ferry {

FileMappings parse_file_mappings(std::string_view listing) {
  FileMappings mappings;
  for (const std::string& line : split(listing, '\n')) {
    HostAddress begin = 0;
    std::uint64_t offset = 0;
    std::uint64_t inode = 0;
    int path_begin = 0;
    // NOLINTNEXTLINE(cert-err34-c, bugprone-unchecked-string-to-number-conversion): the kernel's.
    if (std::sscanf(line.c_str(), "%" SCNxPTR "-%*x %*s %" SCNx64 " %*s %" SCNu64 " %n", &begin,
                    &offset, &inode, &path_begin) != 3 ||
        offset != 0 || inode == 0) {
      continue;
    }
    const bool is_gone = line.ends_with(" (deleted)");
    mappings[begin] = {inode, is_gone ? "" : line.substr(static_cast<std::size_t>(path_begin))};
  }
  return mappings;
}

}  // namespace ferry
