#include "runtime/check/report/wording.hpp"

#include "runtime/base/job.hpp"
#include "runtime/base/text.hpp"
#include "runtime/check/shadow/heap.hpp"
#include "runtime/source/variable_names.hpp"

namespace ferry::check {
namespace {

bool is_known(const SourceLocation& location) {
  return location.line != 0 || !location.address.empty();
}

/// A call into the C++ library stands for all that happens in its headers.
SourceLocation users_location(const Finding& finding) {
  SourceLocation location = locate(finding.site);
  if (!location.is_in_library_header()) return location;
  for (const Site caller : finding.callers) {
    SourceLocation outer = locate(caller);
    if (outer.line != 0 && !outer.is_in_library_header()) return outer;
  }
  return location;
}

std::string variable_of(const Finding& finding, const VariableNames& names) {
  if (finding.race) return finding.race->variable;
  std::string name =
      finding.mapping ? names.name_of(finding.mapping->host, finding.mapping->name) : "";
  for (const HostRange range : {finding.allocation, finding.data}) {
    if (name.empty() && !range.empty()) name = names.name_of(range, nullptr);
  }
  return name;
}

bool is_in_fortran(const SourceLocation& location) {
  const std::size_t dot = location.file.rfind('.');
  return dot != std::string::npos && location.file.find_first_of("fF", dot) == dot + 1;
}

/// How a clause names the range, by a pointer to its start or to its heap block's. A C pointer's
/// bare name would stand for the pointer itself. Empty if there is none.
std::string section_by_pointer(HostRange range, const VariableNames& names, bool in_fortran) {
  const auto block = find_heap_block({range.begin, 1});
  for (const HostAddress base : {range.begin, block ? block->range.begin : range.begin}) {
    const VariableNames::Pointer* pointer = names.pointer_to(base);
    if (pointer == nullptr) continue;
    if (in_fortran || pointer->element_bytes == 0U) return pointer->name;
    const std::size_t bytes = pointer->element_bytes.value_or(range.size + 1);
    if (range.size < bytes) return pointer->name + (base == range.begin ? "[0:n]" : "[first:n]");
    return text("{}[{}:{}]", pointer->name, (range.begin - base) / bytes, range.size / bytes);
  }
  return {};
}

/// Fills in the message and the mend.
class Writer {
 public:
  Writer(const Finding& finding, Language language, const VariableNames& names, Worded& words)
      : finding_(finding),
        names_(names),
        fortran_(is_in_fortran(words.location)),
        openacc_(language == Language::openacc),
        words_(words),
        clause_(clause_for(finding.blamed_mapping())),
        data_(words.variable.empty() ? text("the data at {:#x}", finding.data.begin)
                                     : in_quotes(words.variable)),
        by_(is_known(words.other) ? words.other.place() : "") {}

  void write() {
    const std::string subject = text("{} {}", finding_.verb, data_);
    switch (finding_.bug) {
      case Bug::stale_host_read:
        return stale_host_read(subject);
      case Bug::stale_device_read:
        return stale_device_read(subject);
      case Bug::unwritten_read:
        return unwritten_read(subject);
      case Bug::host_memory_in_kernel:
        return host_memory_in_kernel(subject);
      case Bug::outside_section:
        return outside_section(subject);
      case Bug::device_pointer_on_host:
        return say(text("{} on the host, through a pointer to device memory", subject),
                   text("use the host's pointer here, or copy with `{}`",
                        openacc_ ? "acc_memcpy_from_device" : "omp_target_memcpy"));
      case Bug::missing_wait:
        return missing_wait(subject);
      case Bug::freed_while_mapped:
        return say(text("{} while it is still mapped", subject),
                   text("add `{}` before this line", exit_data()));
      case Bug::beyond_allocation:
        return say(text("maps {} of {}, which reaches {} past the end of its {}",
                        size_text(finding_.data.size), data_,
                        size_text(finding_.data.end() - finding_.allocation.end()),
                        size_text(finding_.allocation.size)),
                   "shorten the section; in C, its second number is a length");
      case Bug::left_mapped:
        return say(text("{} is still mapped at exit", data_),
                   text("add `{}` after its last use", exit_data()));
      case Bug::data_race:
      case Bug::equal_writes:
        if (finding_.race) say(finding_.race->message, finding_.race->mend);
    }
  }

 private:
  void say(std::string message, std::string mend) {
    words_.message = std::move(message);
    words_.mend = std::move(mend);
    if (words_.mend.starts_with("add `") && finding_.bug != Bug::missing_wait && names_too_much())
      words_.mend += ", for just the part that is mapped";
  }
  [[nodiscard]] std::string clause_for(const Mapped* mapping) const {
    if (mapping == nullptr) return words_.variable.empty() ? "..." : words_.variable;
    std::string name = names_.name_of(mapping->host, mapping->name);
    if (!given_name(mapping->name).empty() ||
        names_.storage_at(mapping->host.begin) == mapping->host)
      return name;
    const std::string section = section_by_pointer(mapping->host, names_, fortran_);
    return !section.empty() ? section : name.empty() ? "..." : name;
  }
  /// The clause has a whole variable's name, and only a section or a member is mapped.
  [[nodiscard]] bool names_too_much() const {
    if (!finding_.mapping || clause_.find_first_of("[.") != std::string::npos) return false;
    const HostRange mapped = finding_.mapping->host;
    const auto block = find_heap_block({mapped.begin, 1});
    return (block ? block->range : names_.storage_at(mapped.begin)).size > mapped.size &&
           (fortran_ || !block) && given_name(finding_.mapping->name).empty();
  }
  [[nodiscard]] std::string how_to_suppress() const {
    return text("put `{} {}` in the file that FERRY_CHECK_SUPPRESS names",
                bug_names.at(static_cast<std::size_t>(finding_.bug)),
                finding_.mapping_has_ended && !words_.variable.empty() &&
                        finding_.bug != Bug::unwritten_read
                    ? words_.variable.substr(0, words_.variable.find('['))
                    : words_.location.place());
  }
  [[nodiscard]] std::string update_device() const {
    return text("{}({})", openacc_ ? "acc update device" : "omp target update to", clause_);
  }
  [[nodiscard]] std::string exit_data() const {
    return text("{}{})",
                openacc_ ? "acc exit data delete(" : "omp target exit data map(release: ", clause_);
  }

  /// The program may have meant the kernel's changes to be lost.
  [[nodiscard]] std::string copy_back_or_suppress() const {
    return text(
        "copy it back where the mapping ends, with {}; if the device's is a working copy and the "
        "old values are meant, {}",
        openacc_ ? "`copy` or `copyout`" : "`tofrom` or `from`", how_to_suppress());
  }
  [[nodiscard]] std::string kernel_or_copy() const {
    return by_.empty() ? "a copy" : "the kernel at " + by_;
  }

  void stale_host_read(const std::string& subject) {
    const std::string message =
        text("{} on the host, but {} changed it on the device", subject, kernel_or_copy());
    if (finding_.mapping_has_ended)
      return say(message + ", and the mapping ended without copying it back",
                 copy_back_or_suppress());
    say(message, text("add `{}({})` before this line",
                      openacc_ ? "acc update self" : "omp target update from", clause_));
  }

  void stale_device_read(const std::string& subject) {
    if (finding_.mapping_has_ended) {
      return say(text("{} on the device, but {} changed it in an earlier mapping, which ended "
                      "without copying it back",
                      subject, kernel_or_copy()),
                 copy_back_or_suppress());
    }
    say(text("{} on the device, but {} changed it on the host", subject,
             by_.empty() ? "the program" : by_),
        text("add `{}` after that change", update_device()));
  }

  void unwritten_read(const std::string& subject) {
    const char* side = finding_.on_device ? "device" : "host";
    // The mapping that a copy has gone to is not to blame.
    const bool is_mapped = by_.empty() ? finding_.mapping.has_value() : finding_.source.has_value();
    const bool is_first_hand = by_.empty() && (finding_.on_device || !is_mapped);
    const std::string message =
        is_first_hand ? text("{} on the {}, where it was never written", subject, side)
                      : text("{} on the {}, where {} has put device memory that was never written",
                             subject, side, by_.empty() ? "a copy" : "the copy at " + by_);
    const std::string it = finding_.source && clause_ != "..." ? text("`{}`", clause_) : "it";
    std::string mend =
        is_first_hand ? "write it first" : "write it where it comes from, before that copy";
    if (is_mapped && is_first_hand) {
      mend = text("map it with {}, or add `{}`",
                  openacc_ ? "`copyin` or `copy`" : "`to` or `tofrom`", update_device());
    } else if (is_mapped) {
      mend = text("map {} with {}, or copy back only the part that the kernel writes", it,
                  openacc_ ? "`copy` or `copyin`" : "`tofrom` or `to`");
    }
    say(message, text("{}; if this line only copies the values, {}", mend, how_to_suppress()));
  }

  void host_memory_in_kernel(const std::string& subject) {
    std::string section;
    for (const HostRange pointee : finding_.pointees) {
      const std::string next = section_by_pointer(pointee, names_, fortran_);
      section += section.empty() || next.empty() ? next : ", " + next;
    }
    if (section.empty()) section = fortran_ ? "p" : "p[0:n]";
    const char* member = fortran_ ? "s%p" : "s.p[0:n]";
    const std::string message = text("{} in a kernel, through a pointer to host memory", subject);
    if (finding_.mapping) {
      const char* clause = openacc_ ? "present(" : "map(alloc: ";
      return say(message,
                 text("the data is mapped, but the pointer is not translated: add `{0}{1})` to the "
                      "construct, or `{0}{2})` if it is a member",
                      clause, section, member));
    }
    say(message,
        text("map what the pointer points to, with `{}{})` on the construct; if it is a "
             "member, with `{}{})` after its struct is mapped",
             openacc_ ? "copy(" : "map(tofrom: ", section,
             openacc_ ? "acc enter data copyin(" : "omp target enter data map(to: ", member));
  }

  void outside_section(const std::string& subject) {
    if (!finding_.mapping)
      return say(text("{} device memory that is not mapped or allocated", finding_.verb),
                 "keep it mapped for as long as a pointer to it is used");
    const HostRange section = finding_.mapping->host;
    const bool is_before = finding_.data.begin < section.begin;
    say(text("{} on the device, {} {} the {} that are mapped", subject,
             size_text(is_before ? section.begin - finding_.data.begin
                                 : finding_.data.end() - section.end()),
             is_before ? "before" : "past", size_text(section.size)),
        "widen the section where it is mapped, or narrow the loop");
  }

  void missing_wait(const std::string& subject) {
    const char* side = finding_.in_kernel ? " on the device" : "";
    if (const WorkOrder::Request* request = finding_.request) {
      return say(text("{}{}, but the {} at {} may still be using it", subject, side,
                      request->routine, by_),
                 text("complete that before this, with {}", request->wait));
    }
    const std::string message =
        text("{}{}, but the work that {} queued may still be using it", subject, side, by_);
    if (!finding_.queue)
      return say(message, "add `omp taskwait` before this, or `depend` clauses that order the two");
    const auto number = [](int queue) { return queue < 0 ? "" : text("({})", queue); };
    say(message, text("add `acc wait{}{}` before this", number(*finding_.queue),
                      finding_.own_queue ? " async" + number(*finding_.own_queue) : ""));
  }

  const Finding& finding_;
  const VariableNames& names_;
  bool fortran_;
  bool openacc_;
  Worded& words_;
  std::string clause_;
  std::string data_;
  std::string by_;
};

}  // namespace

Worded put_into_words(const Finding& finding, Language language) {
  const VariableNames names;
  const Mapped* mapping = finding.blamed_mapping();
  Worded words{.bug = finding.bug,
               .location = users_location(finding),
               .variable = variable_of(finding, names),
               .mapped_at = locate(mapping != nullptr ? mapping->site : Site::unknown),
               .other = locate(finding.other),
               .kernel = locate(finding.kernel)};
  Writer(finding, language, names, words).write();
  return words;
}

std::vector<std::string> Worded::lines() const {
  const std::string heading =
      text("{}: {}{}", is_note(bug) ? "note" : "check", rank_prefix(), location.place());
  std::vector result{
      text("{}: {} [{}]", heading, message, bug_names.at(static_cast<std::size_t>(bug)))};
  if (is_note(bug)) return result;
  if (is_known(kernel)) result.push_back("  in the kernel launched at " + kernel.full());
  if (is_known(mapped_at)) result.push_back("  mapped at " + mapped_at.full());
  if (is_known(other) && (bug == Bug::beyond_allocation || bug == Bug::host_memory_in_kernel ||
                          bug == Bug::device_pointer_on_host)) {
    result.push_back("  allocated at " + other.full());
  }
  result.push_back("  mend: " + mend);
  return result;
}

}  // namespace ferry::check
