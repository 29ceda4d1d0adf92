// Device values for variables that host code names by their host address. Between kernels they
// live in shadows, to which copies are redirected; for a kernel they are swapped into place.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace ferry::host {

class Variables {
 public:
  enum class Side : std::uint8_t { host, device };

  Variables();
  Variables(const Variables&) = delete;
  Variables& operator=(const Variables&) = delete;
  ~Variables();

  /// Those in the range, on every device, get their host values back and are never swapped again.
  static void abandon(void* begin, std::size_t bytes);

  void adopt(void* variable, std::size_t bytes);
  void drop(void* variable);
  [[nodiscard]] bool any() const { return count_.load() > 0; }

  void copy(void* to, Side to_side, const void* from, Side from_side, std::size_t bytes);

  /// While one lives the variables hold their device values, and no other kernel of any device
  /// that has variables runs.
  class Swapped {
   public:
    explicit Swapped(Variables& variables);
    Swapped(const Swapped&) = delete;
    Swapped& operator=(const Swapped&) = delete;
    ~Swapped();

   private:
    Variables& variables_;
  };

 private:
  struct Shadow {
    std::vector<std::byte> bytes;
    /// Several libraries may list one variable.
    std::size_t owners = 0;
    bool is_abandoned = false;
  };

  /// Null if the address is not in a variable.
  std::byte* shadow_of(const void* address);
  void swap();

  std::map<std::byte*, Shadow, std::less<>> shadows_;
  std::atomic<std::size_t> count_{0};
  bool is_swapped_ = false;
};

}  // namespace ferry::host
