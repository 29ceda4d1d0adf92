// Who wrote a bitcode file, and for what, read without LLVM.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace ferry::clang::bitcode {

bool is_bitcode(std::span<const std::byte> image);

struct Identity {
  /// "LLVM19.1.7".
  std::string producer;
  /// The major version; 0 if the producer does not say.
  std::uint64_t llvm_version = 0;
  /// Empty if the file is damaged.
  std::string triple;
  /// 90 for sm_90; 0 if it names none.
  unsigned architecture = 0;

  [[nodiscard]] bool is_for_nvidia() const { return triple.starts_with("nvptx64-"); }
};

Identity identify(std::span<const std::byte> image);

/// 90 for "sm_90" or "sm_90a"; 0 for what is not NVIDIA's.
unsigned sm_number(std::string_view architecture);

}  // namespace ferry::clang::bitcode
