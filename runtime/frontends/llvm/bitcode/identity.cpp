// Bitcode is a stream of bits, in nested blocks of records. All that is wanted here comes before
// the first function: the producer, the groups of attributes, and the triple.
#include "runtime/frontends/llvm/bitcode/identity.hpp"

#include <charconv>
#include <optional>
#include <vector>

#include "runtime/base/error.hpp"

namespace ferry::clang::bitcode {
namespace {

constexpr std::string_view bitcode_magic = "BC\xc0\xde";
constexpr std::uint64_t module_block = 8;
constexpr std::uint64_t attribute_groups_block = 10;
constexpr std::uint64_t identification_block = 13;
constexpr std::uint64_t producer_record = 1;
constexpr std::uint64_t triple_record = 2;

void expect(bool holds) {
  if (!holds) throw Error("the bitcode is damaged");
}

class Bits {
 public:
  explicit Bits(std::span<const std::byte> bytes) : bytes_(bytes) {}

  std::uint64_t fixed(std::uint64_t width) {
    expect(width <= 32 && width <= left());
    std::uint64_t value = 0;
    for (std::uint64_t bit = 0; bit < width; ++bit, ++place_)
      value |= (std::to_integer<std::uint64_t>(bytes_[place_ / 8]) >> (place_ % 8) & 1U) << bit;
    return value;
  }
  /// In chunks whose top bit says that another follows.
  std::uint64_t variable(std::uint64_t width) {
    expect(width >= 2 && width <= 32);
    const std::uint64_t more = std::uint64_t{1} << (width - 1);
    std::uint64_t value = 0;
    for (std::uint64_t shift = 0;; shift += width - 1) {
      const std::uint64_t chunk = fixed(width);
      if (shift < 64) value |= (chunk & ~more) << shift;
      if ((chunk & more) == 0) return value;
    }
  }
  void align() { fixed(-place_ % 32); }
  /// The next bytes, at a word's start.
  std::span<const std::byte> take(std::uint64_t count) {
    expect(count <= left() / 8);
    const std::span taken = bytes_.subspan(place_ / 8, count);
    place_ += 8 * count;
    return taken;
  }
  [[nodiscard]] std::uint64_t left() const { return (8 * bytes_.size()) - place_; }

 private:
  std::span<const std::byte> bytes_;
  std::uint64_t place_ = 0;
};

/// A record, or a block within the one that is being read.
struct Entry {
  std::uint64_t id = 0;
  /// A record's operands, each cut to a character.
  std::string text{};
  /// A block's.
  std::optional<std::span<const std::byte>> contents{};
  std::uint64_t id_width = 0;

  [[nodiscard]] bool is_block(std::uint64_t wanted) const { return contents && id == wanted; }
  [[nodiscard]] bool is_record(std::uint64_t wanted) const { return !contents && id == wanted; }
};

class BlockReader {
 public:
  explicit BlockReader(const Entry& block)
      : bits_(block.contents.value_or(std::span<const std::byte>{})), id_width_(block.id_width) {}

  /// Nothing at the block's end.
  std::optional<Entry> next() {
    enum : std::uint8_t { end, block, abbreviation, plain_record, first_abbreviated };
    std::uint64_t kind = bits_.fixed(id_width_);
    for (; kind == abbreviation; kind = bits_.fixed(id_width_)) read_abbreviation();
    if (kind == end) return {};
    if (kind == block) return read_block();
    if (kind == plain_record) return read_record(plain_layout());
    expect(kind - first_abbreviated < layouts_.size());
    return read_record(layouts_[kind - first_abbreviated]);
  }

 private:
  enum class Encoding : std::uint8_t { literal, fixed, variable, array, char6, blob };
  struct Operand {
    Encoding encoding;
    /// A literal's value, or a width.
    std::uint64_t number = 0;
  };
  using Layout = std::vector<Operand>;

  static Layout plain_layout() {
    return {{Encoding::variable, 6}, {Encoding::array}, {Encoding::variable, 6}};
  }

  void read_abbreviation() {
    Layout& layout = layouts_.emplace_back();
    for (std::uint64_t count = bits_.variable(5); count > 0; --count) {
      if (bits_.fixed(1) != 0) {
        layout.push_back({Encoding::literal, bits_.variable(8)});
        continue;
      }
      const auto encoding = static_cast<Encoding>(bits_.fixed(3));
      const bool has_width = encoding == Encoding::fixed || encoding == Encoding::variable;
      layout.push_back({encoding, has_width ? bits_.variable(5) : 0});
    }
    expect(!layout.empty());
  }

  Entry read_block() {
    Entry entry{.id = bits_.variable(8)};
    entry.id_width = bits_.variable(4);
    bits_.align();
    entry.contents = bits_.take(4 * bits_.fixed(32));
    return entry;
  }

  Entry read_record(const Layout& layout) {
    Entry entry{.id = read_scalar(layout.front())};
    for (std::size_t index = 1; index < layout.size(); ++index) {
      std::uint64_t count = 1;
      // The next operand describes its elements.
      if (layout[index].encoding == Encoding::array) {
        count = bits_.variable(6);
        expect(++index < layout.size() && count <= bits_.left());
      }
      while (count-- > 0) entry.text += static_cast<char>(read_scalar(layout[index]));
    }
    return entry;
  }

  /// The blocks that are read here have no blobs.
  std::uint64_t read_scalar(const Operand& operand) {
    constexpr std::string_view char6 =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    if (operand.encoding == Encoding::literal) return operand.number;
    if (operand.encoding == Encoding::fixed) return bits_.fixed(operand.number);
    if (operand.encoding == Encoding::variable) return bits_.variable(operand.number);
    expect(operand.encoding == Encoding::char6);
    return static_cast<unsigned char>(char6[bits_.fixed(6)]);
  }

  Bits bits_;
  std::uint64_t id_width_;
  std::vector<Layout> layouts_;
};

unsigned number_after(std::string_view prefix, std::string_view words) {
  unsigned number = 0;
  if (words.starts_with(prefix))
    std::from_chars(words.data() + prefix.size(), words.data() + words.size(), number);
  return number;
}

void read_producer(BlockReader block, Identity& identity) {
  while (const auto entry = block.next()) {
    if (entry->is_record(producer_record)) identity.producer = entry->text;
  }
  identity.llvm_version = number_after("LLVM", identity.producer);
}

/// An attribute's name and its value each end with a zero.
void read_architecture(BlockReader block, Identity& identity) {
  using std::string_view_literals::operator""sv;
  constexpr std::string_view name = "target-cpu\0"sv;
  while (const auto entry = block.next()) {
    const std::size_t place = entry->text.find(name);
    if (place == std::string::npos) continue;
    identity.architecture = sm_number(std::string_view(entry->text).substr(place + name.size()));
    return;
  }
}

void read_module(BlockReader block, Identity& identity) {
  while (const auto entry = block.next()) {
    if (entry->is_block(attribute_groups_block)) read_architecture(BlockReader(*entry), identity);
    if (entry->is_record(triple_record)) {
      identity.triple = entry->text;
      return;
    }
  }
}

}  // namespace

bool is_bitcode(std::span<const std::byte> image) {
  return std::string_view(reinterpret_cast<const char*>(image.data()), image.size())
      .starts_with(bitcode_magic);
}

Identity identify(std::span<const std::byte> image) {
  Identity identity;
  if (!is_bitcode(image)) return identity;
  try {
    BlockReader file({.contents = image.subspan(bitcode_magic.size()), .id_width = 2});
    std::optional<Entry> entry = file.next();
    for (; entry && !entry->is_block(module_block); entry = file.next()) {
      if (entry->is_block(identification_block)) read_producer(BlockReader(*entry), identity);
    }
    if (entry) read_module(BlockReader(*entry), identity);
  } catch (const Error&) {
    identity.triple.clear();
  }
  return identity;
}

unsigned sm_number(std::string_view architecture) { return number_after("sm_", architecture); }

}  // namespace ferry::clang::bitcode
