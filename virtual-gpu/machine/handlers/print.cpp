#include "virtual-gpu/machine/handlers/print.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "virtual-gpu/machine/memory/access.hpp"

namespace virtual_gpu::machine {
namespace {

class Printer {
 public:
  Printer(Core& core, unsigned lane, std::uint64_t arguments)
      : core_(core), lane_(lane), next_argument_(arguments) {}

  int print(std::string_view format) {
    rest_ = format;
    while (!rest_.empty()) {
      const std::size_t plain = std::min(rest_.find('%'), rest_.size());
      core_.output += rest_.substr(0, plain);
      rest_.remove_prefix(plain);
      if (!rest_.empty()) print_conversion();
    }
    return argument_count_;
  }

 private:
  std::uint64_t take_argument(unsigned bytes) {
    const std::uint64_t address = (next_argument_ + bytes - 1) / bytes * bytes;
    next_argument_ = address + bytes;
    ++argument_count_;
    return read_value(core_, address, lane_, bytes);
  }

  std::string_view take_any_of(std::string_view letters) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_not_of(letters));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// A width or a precision, which the driver's buffer would bound too.
  int take_number() {
    constexpr long most = 1L << 16U;
    const long number =
        take_any_of("*").empty()
            ? std::strtol(std::string(take_any_of("0123456789")).c_str(), nullptr, 10)
            : from_bits<int>(take_argument(4));
    return static_cast<int>(std::clamp(number, -most, most));
  }

  template <class Value>
  void append(const std::string& conversion, int width, int precision, Value value) {
    const auto format = [&](char* to, std::size_t room) {
      return std::snprintf(to, room, conversion.c_str(), width, precision, value);
    };
    std::string text(static_cast<std::size_t>(std::max(format(nullptr, 0), 0)), '\0');
    format(text.data(), text.size() + 1);
    core_.output += text;
  }

  void print_conversion() {
    const std::string_view start = rest_;
    rest_.remove_prefix(1);
    const std::string head = "%" + std::string(take_any_of("-+ #0")) + "*.*";
    const int width = take_number();
    const int precision = take_any_of(".").empty() ? -1 : take_number();
    const std::string_view size = take_any_of("hlLjzt");
    const char letter = rest_.empty() ? '\0' : rest_.front();
    rest_.remove_prefix(rest_.empty() ? 0 : 1);

    const auto is_one_of = [&](std::string_view letters) {
      return letters.find(letter) != std::string_view::npos;
    };
    if (is_one_of("diouxX") && !size.empty() && size.front() != 'h') {
      append(head + "ll" + letter, width, precision, from_bits<long long>(take_argument(8)));
    } else if (is_one_of("diouxXc")) {
      const char* narrow = letter == 'c' || size.empty() ? "" : size == "hh" ? "hh" : "h";
      append(head + narrow + letter, width, precision, from_bits<int>(take_argument(4)));
    } else if (is_one_of("aAeEfFgG")) {
      append(head + letter, width, precision, from_bits<double>(take_argument(8)));
    } else if (letter == 'p') {
      append(head + letter, width, precision, reinterpret_cast<void*>(take_argument(8)));
    } else if (letter == 's') {
      const std::uint64_t address = take_argument(8);
      const std::string text =
          address == 0 ? "(null)"
                       : read_string(core_, address, lane_, static_cast<std::size_t>(precision));
      append(head + letter, width, precision, text.c_str());
    } else {
      core_.output += letter == '%' ? "%" : start.substr(0, start.size() - rest_.size());
    }
  }

  Core& core_;
  unsigned lane_;
  std::uint64_t next_argument_;
  int argument_count_ = 0;
  std::string_view rest_;
};

}  // namespace

int print(Core& core, unsigned lane, std::uint64_t format, std::uint64_t arguments) {
  return Printer(core, lane, arguments).print(read_string(core, format, lane));
}

}  // namespace virtual_gpu::machine
