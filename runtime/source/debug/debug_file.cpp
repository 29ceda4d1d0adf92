#include "runtime/source/debug/debug_file.hpp"

#include <dwarf.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "runtime/source/debug/debug_scopes.hpp"
#include "runtime/source/debug/libdw.hpp"
#include "runtime/source/peek.hpp"
#include "runtime/source/types/element_path.hpp"

namespace ferry {
namespace {

std::string text_of(Dwarf_Die& die, unsigned attribute) {
  Dwarf_Attribute storage;
  const char* value = libdw()->formstring(libdw()->attr_integrate(&die, attribute, &storage));
  return value == nullptr ? "" : value;
}

/// From inlined code to the line that called it.
bool move_to_call(Dwarf_Die& unit, Dwarf_Die& inlined, SourceLocation& location) {
  Dwarf_Attribute storage;
  Dwarf_Word index = 0;
  Dwarf_Word line = 0;
  Dwarf_Files* files = nullptr;
  if (libdw()->formudata(libdw()->attr_integrate(&inlined, DW_AT_call_file, &storage), &index) !=
          0 ||
      libdw()->formudata(libdw()->attr_integrate(&inlined, DW_AT_call_line, &storage), &line) !=
          0 ||
      libdw()->getsrcfiles(&unit, &files, nullptr) != 0) {
    return false;
  }
  const char* file = libdw()->filesrc(files, index, nullptr, nullptr);
  if (file != nullptr) location = {file, static_cast<int>(line)};
  return file != nullptr;
}

/// Nothing unless the attribute is a single operation there, or that and a distance. GCC gathers
/// the variables that contained procedures use in one record, and gives their distances in that.
std::optional<Dwarf_Op> place_of(Dwarf_Die& die, unsigned attribute, Dwarf_Addr address) {
  Dwarf_Attribute storage;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (libdw()->attr_integrate(&die, attribute, &storage) == nullptr ||
      libdw()->getlocation_addr(&storage, address, &operations, &count, 1) != 1 || count == 0) {
    return {};
  }
  Dwarf_Op place = *operations;
  // Clang keeps the addresses of static variables in a table.
  if (Dwarf_Attribute entry; place.atom == DW_OP_addrx &&
                             libdw()->getlocation_attr(&storage, operations, &entry) == 0 &&
                             libdw()->formaddr(&entry, &place.number) == 0)
    place.atom = DW_OP_addr;
  for (const Dwarf_Op& next : std::span(operations, count).subspan(1)) {
    if (next.atom != DW_OP_plus_uconst) return {};
    place.number += next.number;
  }
  return place;
}

std::optional<std::size_t> element_bytes_of(Dwarf_Die& type) {
  if (libdw()->tag(&type) != DW_TAG_pointer_type) return 0;
  Dwarf_Attribute attribute;
  Dwarf_Die element;
  Dwarf_Word bytes = 0;
  if (libdw()->formref_die(libdw()->attr_integrate(&type, DW_AT_type, &attribute), &element) ==
          nullptr ||
      libdw()->aggregate_size(&element, &bytes) != 0 || bytes == 0) {
    return {};
  }
  return bytes;
}

std::optional<std::uint64_t> register_value(const StackFrame& frame, int number) {
  if (number < 0 || number >= std::ssize(frame.registers)) return {};
  return frame.registers.at(static_cast<std::size_t>(number));
}

/// Reads the variables of one frame.
struct FrameReader {
  const LoadedObject& object;
  const StackFrame& frame;
  Dwarf_Addr address;
  std::optional<HostAddress> base{};

  void find_base(Dwarf_Die& function) {
    const auto place = place_of(function, DW_AT_frame_base, address);
    if (!place || base || frame.base == 0) return;
    base = place->atom == DW_OP_call_frame_cfa ? frame.base
                                               : register_value(frame, place->atom - DW_OP_reg0);
  }

  /// Null unless it is safe to read.
  [[nodiscard]] HostAddress storage_at(const Dwarf_Op& place) const {
    if (place.atom == DW_OP_addr) {
      const HostAddress storage = object.base + place.number;
      return object.segment_of({storage, sizeof(void*)}, PT_LOAD) != nullptr ? storage : 0;
    }
    const auto start =
        place.atom == DW_OP_fbreg ? base : register_value(frame, place.atom - DW_OP_breg0);
    const HostAddress storage = start ? *start + place.number : 0;
    // Parameters lie a little above the frame.
    constexpr std::size_t parameter_bytes = 256;
    const bool in_frame = storage > host_address(this) && storage < frame.base + parameter_bytes;
    return in_frame ? storage : 0;
  }

  std::optional<DebugFile::Variable> read(Dwarf_Die& die) const {
    const int tag = libdw()->tag(&die);
    if (tag != DW_TAG_variable && tag != DW_TAG_formal_parameter) return {};
    const auto place = place_of(die, DW_AT_location, address);
    DebugFile::Variable variable{text_of(die, DW_AT_name), {}};
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    if (!place || variable.name.empty() ||
        libdw()->formref_die(libdw()->attr_integrate(&die, DW_AT_type, &attribute), &type) ==
            nullptr ||
        libdw()->peel_type(&type, &type) != 0) {
      return {};
    }
    const bool is_descriptor =
        libdw()->attr_integrate(&type, DW_AT_data_location, &attribute) != nullptr;
    const bool points = is_descriptor || libdw()->tag(&type) == DW_TAG_pointer_type ||
                        libdw()->tag(&type) == DW_TAG_reference_type;
    variable.element_bytes = element_bytes_of(type);
    if (const auto value = register_value(frame, place->atom - DW_OP_reg0)) {
      variable.target = points ? *value : 0;
    } else if (const HostAddress storage = storage_at(*place)) {
      Dwarf_Word bytes = 0;
      if (!is_descriptor && libdw()->aggregate_size(&type, &bytes) == 0)
        variable.storage = {storage, bytes};
      if (points) variable.target = peek_address(storage);
    }
    return variable;
  }
};

}  // namespace

std::shared_ptr<DebugFile> DebugFile::holding(HostAddress address) {
  std::optional<LoadedObject> object = LoadedObject::holding(address);
  if (!object) return nullptr;
  libdw();  // It takes the dynamic loader's lock, which must not come after ours.
  static std::mutex mutex;
  static auto& files = *new std::vector<std::shared_ptr<DebugFile>>;
  const std::lock_guard lock(mutex);
  const auto found =
      std::ranges::find_if(files, [&](const auto& file) { return file->object_.is_same(*object); });
  return found != files.end() ? *found : files.emplace_back(std::make_shared<DebugFile>(*object));
}

DebugFile::DebugFile(LoadedObject object)
    : object_(std::move(object)), mapped_(object_.path.c_str()) {
  const ElfView file(mapped_.bytes());
  for (const auto& [name, entry] :
       file.symbols(file.section(".symtab") != nullptr ? SHT_SYMTAB : SHT_DYNSYM)) {
    if (entry.st_shndx == SHN_UNDEF || entry.st_size == 0) continue;
    const Symbol symbol{{object_.base + entry.st_value, entry.st_size}, name};
    if (ELF64_ST_TYPE(entry.st_info) == STT_FUNC) functions_.push_back(symbol);
    if (ELF64_ST_TYPE(entry.st_info) == STT_OBJECT) data_.push_back(symbol);
  }
  const auto begin_of = [](const Symbol& symbol) { return symbol.range.begin; };
  std::ranges::sort(functions_, {}, begin_of);
  std::ranges::stable_sort(data_, {}, begin_of);

  if (libdw() == nullptr || file.section(".debug_info") == nullptr) return;
  const int descriptor = open(object_.path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  // libdw maps or reads all that it needs here, and the program may close what stays open.
  dwarf_ = libdw()->begin(descriptor, DWARF_C_READ);
  close(descriptor);
  if (dwarf_ != nullptr) scopes_ = std::make_unique<DebugScopes>(dwarf_);
}

DebugFile::~DebugFile() {
  if (dwarf_ != nullptr) libdw()->end(dwarf_);
}

const DebugFile::Symbol* DebugFile::function_at(HostAddress address) const {
  const auto after = std::ranges::upper_bound(
      functions_, address, {}, [](const Symbol& symbol) { return symbol.range.begin; });
  return after != functions_.begin() && std::prev(after)->range.contains(address)
             ? &*std::prev(after)
             : nullptr;
}

bool DebugFile::is_ferrys() const {
  const std::string_view name = std::string_view(object_.path).substr(object_.path.rfind('/') + 1);
  return name.starts_with("libferry") || name.starts_with("ferry-plugin-");
}

std::optional<DebugFile::Lines> DebugFile::lines_at(HostAddress address) {
  const std::lock_guard lock(mutex_);
  address -= object_.base;
  auto found = scopes_ == nullptr ? std::nullopt : scopes_->at(address);
  if (!found) return {};
  auto& [unit, scopes] = *found;
  Dwarf_Line* line = libdw()->getsrc_die(&unit, address);
  const char* file = line == nullptr ? nullptr : libdw()->linesrc(line, nullptr, nullptr);
  SourceLocation location;
  if (file == nullptr || libdw()->lineno(line, &location.line) != 0) return {};
  location.file = file;

  Lines lines{.inlined = {{location}},
              .unit = text_of(unit, DW_AT_name),
              .directory = text_of(unit, DW_AT_comp_dir)};
  for (Dwarf_Die& scope : scopes) {
    const int tag = libdw()->tag(&scope);
    if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine) continue;
    lines.inlined.back().location.function = text_of(scope, DW_AT_name);
    lines.inlined.back().symbol = text_of(scope, DW_AT_linkage_name);
    if (!move_to_call(unit, scope, location)) break;
    lines.inlined.push_back({location});
  }
  // Older versions of libdw know no file 0, which is the unit's own.
  const char* function_file = scopes.empty() ? nullptr : libdw()->decl_file(&scopes.back());
  lines.function_file = function_file != nullptr ? function_file : lines.unit;

  // As they were named to the compiler.
  const std::string directory = lines.directory + '/';
  for (Line& one : lines.inlined) {
    if (directory.size() > 1 && one.location.file.starts_with(directory))
      one.location.file.erase(0, directory.size());
  }
  return lines;
}

std::optional<SourceLocation> DebugFile::line_at(HostAddress address) {
  const std::optional<Lines> lines = lines_at(address);
  if (!lines || lines->inlined.front().location.line == 0) return {};
  for (const Line& line : lines->inlined) {
    if (!line.location.is_in_library_header()) return line.location;
  }
  return lines->inlined.back().location;
}

std::vector<DebugFile::Variable> DebugFile::variables_in(const StackFrame& frame) {
  const std::lock_guard lock(mutex_);
  FrameReader reader{object_, frame, frame.return_address - 1 - object_.base};
  auto found = scopes_ == nullptr ? std::nullopt : scopes_->at(reader.address);
  if (!found || found->scopes.empty()) return {};
  std::vector<Dwarf_Die>& scopes = found->scopes;
  reader.find_base(scopes.back());

  std::vector<Variable> variables;
  for (Dwarf_Die& scope : scopes) {
    for (Dwarf_Die& child : children_of(scope)) {
      if (auto variable = reader.read(child)) variables.push_back(*std::move(variable));
    }
  }
  return variables;
}

std::optional<std::pair<std::string, std::string>> DebugFile::element_at(
    const StackFrame& frame, HostAddress address, std::span<const HostAddress> starts,
    bool in_fortran) {
  const std::lock_guard lock(mutex_);
  FrameReader reader{object_, frame, frame.return_address - 1 - object_.base};
  auto found = scopes_ == nullptr ? std::nullopt : scopes_->at(reader.address);
  if (!found || found->scopes.empty()) return {};
  std::vector<Dwarf_Die>& scopes = found->scopes;
  reader.find_base(scopes.back());
  std::ranges::copy(scopes_->homes_of_statics(scopes, found->unit), std::back_inserter(scopes));

  for (Dwarf_Die& scope : scopes) {
    for (Dwarf_Die& child : children_of(scope)) {
      const auto variable = reader.read(child);
      const bool holds = variable && variable->storage.contains(address) && variable->target == 0;
      if (!holds && (!variable || std::ranges::count(starts, variable->target) == 0)) continue;
      const auto place = place_of(child, DW_AT_location, reader.address);
      const HostAddress descriptor = holds || !place ? 0 : reader.storage_at(*place);
      const HostAddress start = holds ? variable->storage.begin : variable->target;
      if (auto path = element_path(child, address - start, descriptor, in_fortran))
        return std::pair(variable->name, *std::move(path));
    }
  }
  return {};
}

}  // namespace ferry
