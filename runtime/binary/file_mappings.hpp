// Which file lies behind an address, as the kernel sees it. The name under which the loader found a
// library may be relative to a directory that the program has left, or be another file's by now.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "mapping/address.hpp"

namespace ferry {

struct FileMapping {
  std::uint64_t inode = 0;
  /// Absolute; empty if the file has been deleted or replaced.
  std::string path;
};

/// Those that begin with their file's first byte, by their address.
using FileMappings = std::map<HostAddress, FileMapping>;

/// From the text of /proc/PID/maps.
FileMappings parse_file_mappings(std::string_view listing);

}  // namespace ferry
