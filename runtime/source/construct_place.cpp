#include "runtime/source/construct_place.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <tuple>

#include "runtime/base/text.hpp"
#include "runtime/binary/machine_code.hpp"
#include "runtime/source/debug/debug_file.hpp"
#include "runtime/source/site.hpp"

namespace ferry {
namespace {

using Path = std::filesystem::path;

bool is_header(const SourceLocation& location) {
  constexpr std::array<std::string_view, 12> extensions{
      ".h", ".H", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".icc", ".inl", ".ipp", ".tcc", ".tpp"};
  return location.is_in_library_header() || std::ranges::any_of(extensions, [&](auto extension) {
           return location.file.ends_with(extension);
         });
}

Path folder_of(const std::string& file, const DebugFile::Lines& lines) {
  return (Path(lines.directory) / file).lexically_normal().parent_path();
}

std::ptrdiff_t shared_depth(const Path& one, const Path& other) {
  return std::distance(one.begin(), std::ranges::mismatch(one, other).in1);
}

/// Debug information does not say whose a header is. It counts as the library's if it lies beside
/// the construct's, or nearer to that than the file that was compiled does.
bool is_users(const SourceLocation& location, const DebugFile::Lines& lines, const Path& library) {
  if (!is_header(location)) return true;
  const Path folder = folder_of(location.file, lines);
  return !location.is_in_library_header() && folder != library &&
         shared_depth(folder, library) <= shared_depth(folder_of(lines.unit, lines), library);
}

SourceLocation with_instantiation(const DebugFile::Line& line) {
  SourceLocation location = line.location;
  const std::string instantiation = instantiation_of(line.symbol);
  location.function = instantiation.empty() ? plain_name(location.function) : instantiation;
  return location;
}

std::optional<DebugFile::Lines> lines_at(HostAddress code) {
  const auto file = DebugFile::holding(code);
  return file == nullptr || file->is_ferrys() ? std::nullopt : file->lines_at(code);
}

std::string instantiation_of_kernel(KernelIdentity kernel) {
  std::string name = instantiation_of(kernel.name);
  const auto file = name.empty() && kernel.code != 0 ? DebugFile::holding(kernel.code) : nullptr;
  const DebugFile::Symbol* symbol = file == nullptr ? nullptr : file->function_at(kernel.code);
  return symbol == nullptr ? name : instantiation_of(symbol->name);
}

/// Guards the tables of this file. It is never held during a look-up, which may take the dynamic
/// loader's lock.
std::mutex places_mutex;

const ConstructPlace& lasting_place(const ConstructPlace& place) {
  static auto& places = *new std::map<std::string, ConstructPlace>;
  std::string key = place.key() + place.location.function;
  const std::lock_guard lock(places_mutex);
  return places.try_emplace(std::move(key), place).first->second;
}

/// One construct, in one instantiation.
class KnownConstruct {
 public:
  KnownConstruct(Site site, KernelIdentity kernel)
      : word_(static_cast<std::uintptr_t>(site)), own_(lasting_place({look_up(site, kernel)})) {
    // A task is made on one thread and runs on another.
    has_callers_ = is_header(own_.location) && (word_ & site_text_lasts) == 0;
  }

  /// A library's header names the caller that it was inlined into.
  const ConstructPlace& place_without_stack() {
    const ConstructPlace* place = has_callers_ && !is_text() ? place_from(word_, true) : nullptr;
    return place != nullptr ? *place : own_;
  }

  const ConstructPlace& place_on_stack() {
    if (!has_callers_) return own_;
    // The end of a data region has the site of its start.
    const ConstructPlace* place = is_text() ? nullptr : place_from(word_, true);
    if (place != nullptr) return *place;
    constexpr int most_frames = 64;
    int frames = 0;
    visit_programs_calls([&](HostAddress return_address) {
      if (++frames > 1 || is_text()) place = place_from(return_address, frames == 1);
      return place == nullptr && frames < most_frames;
    });
    return place != nullptr ? *place : own_;
  }

 private:
  [[nodiscard]] bool is_text() const { return (word_ & site_is_text) != 0; }

  [[nodiscard]] SourceLocation look_up(Site site, KernelIdentity kernel) const {
    const auto lines = is_text() || site == Site::unknown ? std::nullopt : lines_at(word_ - 1);
    SourceLocation location = locate(site);
    if (lines && lines->inlined.front().location.line != 0) {
      // `locate` passes over the system's headers, and leaves a class's arguments out.
      SourceLocation own = with_instantiation(lines->inlined.front());
      if (is_header(own) || own.is_in_template()) location = std::move(own);
    }
    // GCC's debug information gives two lambdas of one function the same name, and Clang's text
    // has no arguments for a function template.
    if (std::string name = instantiation_of_kernel(kernel); !name.empty())
      location.function = std::move(name);
    return location;
  }

  /// Null if all of that frame is the library's.
  const ConstructPlace* place_from(HostAddress return_address, bool is_construct) {
    std::unique_lock lock(places_mutex);
    if (const auto found = callers_.find(return_address); found != callers_.end())
      return found->second;
    lock.unlock();
    const std::optional<SourceLocation> caller = users_line(return_address, is_construct);
    const ConstructPlace* place = caller ? &lasting_place({*caller, own_.location}) : nullptr;
    lock.lock();
    return callers_[return_address] = place;
  }

  std::optional<SourceLocation> users_line(HostAddress return_address, bool is_construct) {
    std::optional<DebugFile::Lines> lines = lines_at(return_address - 1);
    if (!lines) return {};
    const Path library = library_folder(*lines);
    if (is_construct && is_text() && !is_construct_line(lines->inlined.front()))
      lines->inlined = lines_of_host_version(return_address);
    for (const DebugFile::Line& line : lines->inlined) {
      if (line.location.line != 0 && is_users(line.location, *lines, library))
        return with_instantiation(line);
    }
    const bool lacks_line = lines->inlined.empty() || lines->inlined.back().location.line == 0;
    if (!lacks_line || !is_users({.file = lines->function_file}, *lines, library)) return {};
    return locate_by_symbol(return_address);
  }

  /// The innermost frame comes first, and a relative name is from its unit's directory.
  Path library_folder(const DebugFile::Lines& lines) {
    const std::lock_guard lock(places_mutex);
    if (library_.empty()) library_ = folder_of(own_.location.file, lines);
    return library_;
  }

  [[nodiscard]] bool is_construct_line(const DebugFile::Line& line) const {
    return line.location.line == own_.location.line &&
           Path(line.location.file).filename() == Path(own_.location.file).filename();
  }

  /// Clang gives the call of a launch no line, and any scope that comes before it. The code that
  /// runs the region on the host if the launch fails has the right ones.
  [[nodiscard]] std::vector<DebugFile::Line> lines_of_host_version(HostAddress returned) const {
    constexpr HostAddress most_bytes_before_it = 128;
    const HostAddress start = code_after_failure(returned);
    for (HostAddress code = start; start != 0 && code < start + most_bytes_before_it; ++code) {
      std::optional<DebugFile::Lines> lines = lines_at(code);
      if (!lines) break;
      // What has been inlined into that is the kernel's body.
      std::vector<DebugFile::Line>& inlined = lines->inlined;
      const auto own = std::find_if(inlined.rbegin(), inlined.rend(),
                                    [this](const auto& line) { return is_construct_line(line); });
      if (own != inlined.rend()) return {std::prev(own.base()), inlined.end()};
    }
    return {};
  }

  std::uintptr_t word_;
  const ConstructPlace& own_;
  bool has_callers_ = false;
  Path library_;
  /// By return address.
  std::map<HostAddress, const ConstructPlace*> callers_;
};

std::shared_ptr<KnownConstruct> known_construct(Site site, KernelIdentity kernel) {
  using Key = std::tuple<Site, const char*, HostAddress>;
  static auto& known = *new std::map<Key, std::shared_ptr<KnownConstruct>>;
  static std::uint64_t known_removals = 0;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): only its address counts.
  const Key key{site, kernel.name.data(), kernel.code};
  const std::uint64_t removals = LoadedObject::removals();
  std::unique_lock lock(places_mutex);
  // Another library may come to lie where one has been closed.
  if (std::exchange(known_removals, removals) != removals) known.clear();
  if (const auto found = known.find(key); found != known.end()) return found->second;
  lock.unlock();
  auto construct = std::make_shared<KnownConstruct>(site, kernel);
  lock.lock();
  return known[key] = std::move(construct);
}

std::string place_with_instantiation(const SourceLocation& location) {
  return location.place() + '\n' + (location.is_in_template() ? location.function : "") + '\n';
}

std::string short_form(SourceLocation location) {
  constexpr std::size_t head = 80;
  constexpr std::size_t tail = 40;
  std::string& name = location.function;
  if (name.size() > head + (2 * tail)) name.replace(head, name.size() - head - tail, "...");
  return location.full();
}

}  // namespace

std::string ConstructPlace::key() const {
  return place_with_instantiation(location) + (within ? place_with_instantiation(*within) : "");
}

std::string ConstructPlace::full() const {
  return within ? text("{}, through {}", short_form(location), short_form(*within))
                : short_form(location);
}

const ConstructPlace& place_of_site(Site site) {
  return known_construct(site, {})->place_without_stack();
}

const ConstructPlace& place_of_call(Site site, KernelIdentity kernel) {
  return known_construct(site, kernel)->place_on_stack();
}

}  // namespace ferry
