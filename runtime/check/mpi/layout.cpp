#include "runtime/check/mpi/layout.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <span>

#include "runtime/check/hooks/next_function.hpp"

namespace ferry::check::mpi {
namespace {

using Count = std::int64_t;

/// From Abi::first_combiner on. Those that are left out are gone from MPI, or predefined types.
enum class Combiner : std::uint8_t {
  named = 0,
  duplicate = 1,
  contiguous = 2,
  vector = 3,
  byte_vector = 5,
  indexed = 6,
  byte_indexed = 8,
  indexed_block = 9,
  structure = 11,
  subarray = 12,
  distributed_array = 13,
  fortran_real = 14,
  fortran_complex = 15,
  fortran_integer = 16,
  resized = 17,
  byte_indexed_block = 18,
};

/// The arguments that a datatype was made with, to be taken in their order.
class Recipe {
 public:
  explicit Recipe(Handle datatype) : datatype_(datatype) {
    // MPI 4 refuses to tell the older routines of a type that was made with large counts.
    static const bool has_large_counts = find_next("PMPI_Type_get_envelope_c") != nullptr;
    has_large_counts ? read_large() : read();
  }

  [[nodiscard]] Handle datatype() const { return datatype_; }
  [[nodiscard]] Combiner combiner() const {
    return static_cast<Combiner>(combiner_ - loaded_abi()->first_combiner);
  }
  [[nodiscard]] bool is_predefined() const {
    return combiner() == Combiner::named ||
           (combiner() >= Combiner::fortran_real && combiner() <= Combiner::fortran_integer);
  }
  [[nodiscard]] std::size_t part_count() const { return parts_.size(); }
  [[nodiscard]] Handle part(std::size_t index) const {
    return loaded_abi()->handle_at(host_address(parts_.data()), index);
  }

  Count integer() { return integers_.at(next_integer_++); }
  Count count() { return counts_.empty() ? integer() : counts_.at(next_count_++); }
  Count address() { return counts_.empty() ? addresses_.at(next_address_++) : count(); }
  std::vector<Count> several(Count how_many, Count (Recipe::*take)()) {
    std::vector<Count> values(static_cast<std::size_t>(how_many));
    for (Count& value : values) value = (this->*take)();
    return values;
  }

 private:
  void make_room(Count integers, Count addresses, Count counts, Count parts) {
    integers_.resize(static_cast<std::size_t>(integers));
    addresses_.resize(static_cast<std::size_t>(addresses));
    counts_.resize(static_cast<std::size_t>(counts));
    parts_.resize(static_cast<std::size_t>(parts));
  }

  void read() {
    int integers = 0;
    int addresses = 0;
    int parts = 0;
    FERRY_NEXT(PMPI_Type_get_envelope, int(Handle, int*, int*, int*, int*))
    (datatype_, &integers, &addresses, &parts, &combiner_);
    if (is_predefined()) return;
    make_room(integers, addresses, 0, parts);
    FERRY_NEXT(PMPI_Type_get_contents, int(Handle, int, int, int, int*, Count*, void*))
    (datatype_, integers, addresses, parts, integers_.data(), addresses_.data(), parts_.data());
  }

  void read_large() {
    Count integers = 0;
    Count addresses = 0;
    Count counts = 0;
    Count parts = 0;
    FERRY_NEXT(PMPI_Type_get_envelope_c, int(Handle, Count*, Count*, Count*, Count*, int*))
    (datatype_, &integers, &addresses, &counts, &parts, &combiner_);
    if (is_predefined()) return;
    make_room(integers, addresses, counts, parts);
    FERRY_NEXT(PMPI_Type_get_contents_c,
               int(Handle, Count, Count, Count, Count, int*, Count*, Count*, void*))
    (datatype_, integers, addresses, counts, parts, integers_.data(), addresses_.data(),
     counts_.data(), parts_.data());
  }

  Handle datatype_;
  int combiner_ = loaded_abi()->first_combiner;
  std::vector<int> integers_;
  std::vector<Count> addresses_;
  std::vector<Count> counts_;
  /// Room for an array of the library's handles.
  std::vector<Handle> parts_;
  std::size_t next_integer_ = 0;
  std::size_t next_address_ = 0;
  std::size_t next_count_ = 0;
};

void add_piece(Layout& layout, Layout::Piece piece) {
  if (piece.bytes <= 0) return;
  if (!layout.pieces.empty() &&
      layout.pieces.back().offset + layout.pieces.back().bytes == piece.offset) {
    layout.pieces.back().bytes += piece.bytes;
  } else {
    layout.pieces.push_back(piece);
  }
}

/// An array of `count` elements at `offset`.
void add_block(Layout& layout, const Layout& element, Count offset, Count count) {
  layout.number_bytes = std::max(layout.number_bytes, element.number_bytes);
  if (element.is_dense())
    return add_piece(layout, {offset + element.pieces[0].offset, count * element.extent});
  for (Count index = 0; index < count; ++index) {
    for (const auto [start, bytes] : element.pieces)
      add_piece(layout, {offset + (index * element.extent) + start, bytes});
  }
}

Layout vector_layout(Recipe& recipe, const Layout& element) {
  const Count blocks = recipe.count();
  const Count length = recipe.count();
  const Count stride =
      recipe.combiner() == Combiner::vector ? recipe.count() * element.extent : recipe.address();
  Layout layout;
  for (Count block = 0; block < blocks; ++block) add_block(layout, element, block * stride, length);
  return layout;
}

Layout indexed_layout(Recipe& recipe, std::span<const Layout> parts) {
  using enum Combiner;
  const Combiner kind = recipe.combiner();
  const bool has_one_length = kind == indexed_block || kind == byte_indexed_block;
  const bool counts_elements = kind == indexed || kind == indexed_block;
  const Count blocks = recipe.count();
  const std::vector lengths = recipe.several(has_one_length ? 1 : blocks, &Recipe::count);
  Layout layout;
  for (std::size_t block = 0; block < static_cast<std::size_t>(blocks); ++block) {
    const Layout& element = parts[kind == structure ? block : 0];
    add_block(layout, element, counts_elements ? recipe.count() * element.extent : recipe.address(),
              lengths[has_one_length ? 0 : block]);
  }
  return layout;
}

/// Of an array's axis, the runs of `length` indices that start at `first` and every `step` on.
struct Axis {
  Count size;
  Count first;
  Count length;
  Count step;
};

Layout array_layout(std::vector<Axis> axes, Count order, Layout element) {
  if (order == loaded_abi()->c_order) std::ranges::reverse(axes);
  for (const auto [size, first, length, step] : axes) {
    Layout row{.pieces = {}, .extent = size * element.extent};
    for (Count start = first; start < size; start += step)
      add_block(row, element, start * element.extent, std::min(length, size - start));
    element = std::move(row);
  }
  return element;
}

Layout subarray_layout(Recipe& recipe, const Layout& element) {
  const Count rank = recipe.integer();
  const std::vector sizes = recipe.several(rank, &Recipe::count);
  const std::vector lengths = recipe.several(rank, &Recipe::count);
  std::vector<Axis> axes;
  axes.reserve(sizes.size());
  for (std::size_t axis = 0; axis < sizes.size(); ++axis)
    axes.push_back({sizes[axis], recipe.count(), lengths[axis], sizes[axis]});
  return array_layout(std::move(axes), recipe.integer(), element);
}

Layout distributed_layout(Recipe& recipe, const Layout& element) {
  Count processes = recipe.integer();
  Count process = recipe.integer();
  const Count rank = recipe.integer();
  const std::vector sizes = recipe.several(rank, &Recipe::count);
  const std::vector distributions = recipe.several(rank, &Recipe::integer);
  const std::vector lengths = recipe.several(rank, &Recipe::integer);
  std::vector<Axis> axes;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    constexpr Count cyclic = 1;
    constexpr Count undistributed = 2;
    const Count distribution = distributions[axis] - loaded_abi()->first_distribution;
    // The grid of processes is in C's order, whatever the array's is.
    const Count along = recipe.integer();
    processes /= along;
    const Count place = process / processes;
    process %= processes;
    const Count usual_length = distribution == cyclic ? 1 : (sizes[axis] + along - 1) / along;
    const Count length =
        lengths[axis] > 0 && distribution != undistributed ? lengths[axis] : usual_length;
    axes.push_back({sizes[axis], place * length, length, along * length});
  }
  return array_layout(std::move(axes), recipe.integer(), element);
}

Layout predefined_layout(Handle datatype) {
  Layout::Piece piece{};
  FERRY_NEXT(PMPI_Type_get_true_extent_x, int(Handle, Count*, Count*))
  (datatype, &piece.offset, &piece.bytes);
  Layout layout{.pieces = {}, .number_bytes = std::max<Count>(piece.bytes, 1)};
  add_piece(layout, piece);
  return layout;
}

/// All but the extent.
Layout combine(Recipe& recipe, std::span<const Layout> parts) {
  using enum Combiner;
  Layout layout;
  switch (recipe.combiner()) {
    case named:
    case fortran_real:
    case fortran_complex:
    case fortran_integer:
      return predefined_layout(recipe.datatype());
    case duplicate:
    case resized:
      return parts[0];
    case contiguous:
      add_block(layout, parts[0], 0, recipe.count());
      break;
    case vector:
    case byte_vector:
      return vector_layout(recipe, parts[0]);
    case indexed:
    case byte_indexed:
    case indexed_block:
    case byte_indexed_block:
    case structure:
      return indexed_layout(recipe, parts);
    case subarray:
      return subarray_layout(recipe, parts[0]);
    case distributed_array:
      return distributed_layout(recipe, parts[0]);
  }
  return layout;
}

/// Each type's parts are listed after it, so going backwards finds them done.
Layout decode(Handle datatype) {
  std::vector recipes{Recipe(datatype)};
  for (std::size_t index = 0; index < recipes.size(); ++index) {
    for (std::size_t part = 0; part < recipes[index].part_count(); ++part)
      recipes.emplace_back(recipes[index].part(part));
  }
  std::vector<Layout> layouts(recipes.size());
  for (std::size_t index = recipes.size(); index-- > 0;) {
    Recipe& recipe = recipes[index];
    Layout layout = combine(recipe, std::span(layouts).last(recipe.part_count()));
    Count lower_bound = 0;
    Handle own = recipe.datatype();
    FERRY_NEXT(PMPI_Type_get_extent_x, int(Handle, Count*, Count*))
    (own, &lower_bound, &layout.extent);
    layouts[index] = std::move(layout);
    layouts.resize(layouts.size() - recipe.part_count());
    // Asking for a derived part has made a new handle for it.
    if (index > 0 && !recipe.is_predefined()) FERRY_NEXT(PMPI_Type_free, int(Handle*))(&own);
  }
  return std::move(layouts.front());
}

struct KnownLayouts {
  std::mutex mutex;
  std::map<Handle, std::shared_ptr<const Layout>> by_handle;
};

KnownLayouts& known_layouts() {
  static auto* const instance = new KnownLayouts;
  return *instance;
}

}  // namespace

std::int64_t Layout::message_bytes() const {
  std::int64_t total = 0;
  for (const Piece piece : pieces) total += piece.bytes;
  return total;
}

std::shared_ptr<const Layout> layout_of(Handle datatype) {
  KnownLayouts& known = known_layouts();
  std::unique_lock lock(known.mutex);
  if (const auto found = known.by_handle.find(datatype); found != known.by_handle.end())
    return found->second;
  lock.unlock();
  const bool is_null = datatype == 0 || datatype == loaded_abi()->null_datatype;
  auto layout = std::make_shared<const Layout>(is_null ? Layout{} : decode(datatype));
  lock.lock();
  return known.by_handle[datatype] = std::move(layout);
}

void forget_layout(Handle datatype) {
  const std::lock_guard lock(known_layouts().mutex);
  known_layouts().by_handle.erase(datatype);
}

}  // namespace ferry::check::mpi
