#include "virtual-gpu/machine/strands.hpp"

#include <algorithm>

namespace virtual_gpu::machine {

bool is_earlier(const Strand& left, const Strand& right) {
  struct Place {
    const Frame* frame;
    std::uint32_t step;
  };
  Place first{left.frame, left.step};
  Place second{right.frame, right.step};
  while (first.frame != second.frame) {
    Place& deeper = first.frame->depth > second.frame->depth ? first : second;
    deeper = {deeper.frame->caller, deeper.frame->call_step};
  }
  if (first.step != second.step) return first.step < second.step;
  return left.frame->depth > right.frame->depth;
}

Strand& Strands::split(Strand& strand, Mask lanes) {
  strand.lanes &= ~lanes;
  return strands_.emplace_back(Strand{strand.frame, strand.step, lanes});
}

Strand* Strands::choose(Mask favoured) {
  if (strands_.size() == 1 && strands_.front().lanes != 0) {
    return strands_.front().state == Strand::State::ready ? &strands_.front() : nullptr;
  }
  std::erase_if(strands_, [](const Strand& strand) { return strand.lanes == 0; });
  Strand* chosen = nullptr;
  for (Strand& strand : strands_) {
    if (strand.state != Strand::State::ready) continue;
    const bool is_favoured = (strand.lanes & favoured) != 0;
    if (chosen == nullptr ||
        (is_favoured == ((chosen->lanes & favoured) != 0) ? is_earlier(strand, *chosen)
                                                          : is_favoured)) {
      chosen = &strand;
    }
  }
  if (chosen == nullptr) return nullptr;
  // From the back, so that the chosen one does not move: it is the first at its place.
  for (Strand* other = &strands_.back(); other > chosen; --other) {
    if (other->state != Strand::State::ready || other->frame != chosen->frame ||
        other->step != chosen->step) {
      continue;
    }
    chosen->lanes |= other->lanes;
    *other = strands_.back();
    strands_.pop_back();
  }
  return chosen;
}

Mask Strands::lanes_of_rank(unsigned rank) const {
  std::vector<const Strand*> ready;
  for (const Strand& strand : strands_) {
    if (strand.state == Strand::State::ready && strand.lanes != 0) ready.push_back(&strand);
  }
  if (ready.empty()) return 0;
  std::ranges::stable_sort(ready,
                           [](auto* left, auto* right) { return is_earlier(*left, *right); });
  return ready[rank % ready.size()]->lanes;
}

std::uint32_t Strands::next_meeting(const Strand& strand) const {
  auto next = static_cast<std::uint32_t>(strand.frame->routine->steps.size());
  if (!is_divergent()) return next;
  for (const Strand& other : strands_) {
    if (other.frame == strand.frame && other.step > strand.step) next = std::min(next, other.step);
  }
  return next;
}

}  // namespace virtual_gpu::machine
