#include "runtime/check/gpu/race_words.hpp"

#include <algorithm>
#include <string>

#include "runtime/base/text.hpp"
#include "runtime/check/shadow/heap.hpp"
#include "runtime/source/debug/debug_file.hpp"
#include "runtime/source/variable_names.hpp"

namespace ferry::check::gpu {
namespace {

using Model = GpuWatcher::Model;

std::string thread_text(Model model, const GpuWatcher::Thread& who) {
  const bool is_openacc = model == Model::openacc;
  const char* group = model == Model::openmp ? "team" : "block";
  std::string words = text("{} {}", is_openacc ? "gang" : group, who.group);
  if (who.member >= 0) words += text(", {} {}", is_openacc ? "worker" : "thread", who.member);
  if (who.lane >= 0) words += text(", {} lane {}", is_openacc ? "vector" : "simd", who.lane);
  return words;
}

std::string verb_of(const GpuWatcher::Deed& deed) {
  const char* manner = deed.holds_lock ? "holds a lock and " : "";
  return text("{}{}", deed.is_atomic ? "atomically " : manner, deed.writes ? "writes" : "reads");
}

bool is_fortran_file(const std::string& file) {
  const std::size_t dot = file.rfind('.');
  return dot != std::string::npos && file.find_first_of("fF", dot) == dot + 1;
}

struct Subject {
  /// Either may be empty.
  std::string variable;
  std::string element;
  /// For the message.
  std::string phrase;
};

std::string nameless(HostRange whole) {
  for (auto& [label, device] : records().devices) {
    if (const auto* entry = device.user_memory.find(whole))
      return text("what {} allocated", locate(entry->second).place());
  }
  return text("the {} at {:#x}", size_text(whole.size), whole.begin);
}

/// `whole` is what is mapped or allocated, and `value` lies in that.
Subject name_subject(HostRange whole, HostRange value, const char* compilers_name,
                     bool in_fortran) {
  constexpr std::size_t most_frames = 32;
  const auto block = find_heap_block({whole.begin, 1});
  const std::array starts{block ? block->range.begin : whole.begin, whole.begin};
  for (const StackFrame& frame : programs_frames(most_frames)) {
    const auto file = DebugFile::holding(frame.return_address - 1);
    if (file == nullptr || file->object().path.find("/libferry") != std::string::npos ||
        file->object().path.find("/ferry/") != std::string::npos)
      continue;
    if (const auto found = file->element_at(frame, value.begin, starts, in_fortran))
      return {found->first, found->first + found->second, in_quotes(found->first + found->second)};
  }

  const VariableNames names;
  const std::string name = names.name_of(whole, compilers_name);
  const std::string data = name.empty() ? nameless(whole) : in_quotes(name);
  if (whole.size == value.size) return {name, name, data};
  const HostRange storage = names.storage_at(whole.begin);
  const HostAddress first =
      given_name(compilers_name).empty() && !storage.empty() ? storage.begin : whole.begin;
  const std::string element =
      text("element {} of {}", ((value.begin - first) / value.size) + (in_fortran ? 1 : 0), data);
  return {name, element, element};
}

std::string mend_for(Mistake mistake, Model model, const GpuWatcher::Race& race,
                     const std::string& variable) {
  const bool is_openacc = model == Model::openacc;
  const std::string name = variable.empty() ? "..." : variable.substr(0, variable.find('['));
  const char* atomic = is_openacc ? "acc atomic" : "omp atomic";
  const std::string_view known = race.later.writes ? race.later.operation : race.earlier.operation;
  const std::string reduction = text("`reduction({}:{})`", known.empty() ? "op" : known, name);
  switch (mistake) {
    case Mistake::unreduced_scalar:
      return text("add {} to each parallel loop around it, or make the update `{}`", reduction,
                  atomic);
    case Mistake::unordered_scalar:
      return text("make both accesses `{}`, or put a barrier or a kernel's end between them",
                  atomic);
    case Mistake::unguarded_update:
      return text("make the update `{}`, or sum into a scalar with a `reduction`", atomic);
    case Mistake::shared_scratch:
      return text(
          "if each iteration needs one of its own, add `private({})` to the loop; if they "
          "are to share it, use `{}`",
          name, atomic);
    case Mistake::dependence:
      return text("one iteration needs what another writes: write to a second array, or {}",
                  is_openacc ? "make the loop `seq`" : "do not run the loop in parallel");
    case Mistake::missing_barrier:
      return text("{}; within one loop, write to a second array",
                  is_openacc ? "put the two in separate loops"
                             : "put `omp barrier` between the two, or take `nowait` away");
    case Mistake::outside_lock:
      return "move this access into the same critical section, or under the same lock";
    case Mistake::different_locks:
      return "use one lock, or one name for both critical sections";
    case Mistake::beside_atomic:
      return text("make this access `{}` too, or order the two with a barrier or a kernel's end",
                  atomic);
    case Mistake::equal_writes:
      break;
  }
  return text("let one thread write it, or use `{} write`", atomic);
}

}  // namespace

RaceWords describe_race(Model model, const GpuWatcher::Race& race, Mistake mistake,
                        const std::optional<Mapped>& mapping) {
  const bool in_fortran = is_fortran_file(locate(race.later.site).file);
  Subject subject{"", "", "a variable that its threads share on the device"};
  if (mapping) {
    const HostRange value{mapping->host.begin + (race.value.begin - mapping->twin),
                          race.value.size};
    subject = name_subject(mapping->host, value, mapping->name, in_fortran);
  } else if (race.area.memory == GpuWatcher::Memory::data) {
    subject = name_subject(race.area.range, race.value, nullptr, in_fortran);
  }
  const std::array threads{thread_text(model, race.later.thread),
                           thread_text(model, race.earlier.thread)};
  const std::string other = locate(race.earlier.site).place();
  return {.variable = subject.variable,
          .element = subject.element,
          .threads = threads,
          .message = race.is_equal ? text("({}) writes {}, and ({}) writes the same value at {}",
                                          threads[0], subject.phrase, threads[1], other)
                                   : text("({}) {} {} while ({}) {} it at {}", threads[0],
                                          verb_of(race.later), subject.phrase, threads[1],
                                          verb_of(race.earlier), other),
          .mend = mend_for(mistake, model, race, subject.variable)};
}

}  // namespace ferry::check::gpu
