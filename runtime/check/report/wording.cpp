#include "runtime/check/report/wording.hpp"

#include "runtime/base/job.hpp"
#include "runtime/base/text.hpp"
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

std::string variable_of(const Finding& finding) {
  const VariableNames names;
  std::string name =
      finding.mapping ? names.name_of(finding.mapping->host, finding.mapping->name) : "";
  for (const HostRange range : {finding.allocation, finding.data}) {
    if (name.empty() && !range.empty()) name = names.name_of(range, nullptr);
  }
  return name;
}

/// Fills in the message and the mend.
class Writer {
 public:
  Writer(const Finding& finding, Language language, Worded& words)
      : finding_(finding),
        openacc_(language == Language::openacc),
        words_(words),
        clause_(words.variable.empty() ? "..." : words.variable),
        data_(words.variable.empty() ? text("the data at {:#x}", finding.data.begin)
                                     : in_quotes(words.variable)),
        by_(is_known(words.other) ? words.other.place() : "") {}

  void write() {
    const std::string subject = text("{} {}", finding_.verb, data_);
    switch (finding_.bug) {
      case Bug::stale_host_read:
        return stale_host_read(subject);
      case Bug::stale_device_read:
        return say(text("{} on the device, but {} changed it on the host", subject,
                        by_.empty() ? "the program" : by_),
                   text("add `{}` after that change", update_device()));
      case Bug::unwritten_read:
        return unwritten_read(subject);
      case Bug::host_memory_in_kernel:
        return say(text("{} in a kernel, through a pointer to host memory", subject),
                   text("map what the pointer points to, as in `{}`; if it is a member, do that "
                        "after its struct",
                        openacc_ ? "acc enter data copyin(s.p[0:n])"
                                 : "omp target enter data map(to: s.p[0:n])"));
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
    }
  }

 private:
  void say(std::string message, std::string mend) {
    words_.message = std::move(message);
    words_.mend = std::move(mend);
  }
  [[nodiscard]] std::string update_device() const {
    return text("{}({})", openacc_ ? "acc update device" : "omp target update to", clause_);
  }
  [[nodiscard]] std::string exit_data() const {
    return text("{}{})",
                openacc_ ? "acc exit data delete(" : "omp target exit data map(release: ", clause_);
  }

  void stale_host_read(const std::string& subject) {
    const std::string message = text("{} on the host, but {} changed it on the device", subject,
                                     by_.empty() ? "a copy" : "the kernel at " + by_);
    if (finding_.mapping_has_ended) {
      return say(message + ", and the mapping ended without copying it back",
                 text("copy it back where the mapping ends, with {}",
                      openacc_ ? "`copy` or `copyout`" : "`tofrom` or `from`"));
    }
    say(message, text("add `{}({})` before this line",
                      openacc_ ? "acc update self" : "omp target update from", clause_));
  }

  void unwritten_read(const std::string& subject) {
    const char* clauses = openacc_ ? "`copyin` or `copy`" : "`to` or `tofrom`";
    if (!finding_.in_kernel) {
      return say(
          subject + " on the host, where a copy has put device memory that was never written",
          text("map it with {}, or copy back only the part that the kernel writes",
               openacc_ ? "`copy`" : "`tofrom`"));
    }
    say(subject + " on the device, where it was never written",
        finding_.mapping ? text("map it with {}, or add `{}`", clauses, update_device())
                         : "write it first");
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
    const std::string message = text("{}{}, but the work that {} queued may still be using it",
                                     subject, finding_.in_kernel ? " on the device" : "", by_);
    if (!finding_.queue)
      return say(message, "add `omp taskwait` before this, or `depend` clauses that order the two");
    const auto number = [](int queue) { return queue < 0 ? "" : text("({})", queue); };
    say(message, text("add `acc wait{}{}` before this", number(*finding_.queue),
                      finding_.own_queue ? " async" + number(*finding_.own_queue) : ""));
  }

  const Finding& finding_;
  bool openacc_;
  Worded& words_;
  std::string clause_;
  std::string data_;
  std::string by_;
};

}  // namespace

Worded put_into_words(const Finding& finding, Language language) {
  Worded words{.bug = finding.bug,
               .location = users_location(finding),
               .variable = variable_of(finding),
               .mapped_at = locate(finding.mapping ? finding.mapping->site : Site::unknown),
               .other = locate(finding.other),
               .kernel = locate(finding.kernel)};
  Writer(finding, language, words).write();
  return words;
}

std::vector<std::string> Worded::lines() const {
  const std::string heading =
      text("{}: {}{}", bug == Bug::left_mapped ? "note" : "check", rank_prefix(), location.place());
  std::vector result{
      text("{}: {} [{}]", heading, message, bug_names.at(static_cast<std::size_t>(bug)))};
  if (bug == Bug::left_mapped) return result;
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
