// JSON that stays valid whatever bytes the program's names have.
#pragma once

#include <nlohmann/json.hpp>

namespace ferry {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 become U+FFFD.
inline std::string json_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace ferry
