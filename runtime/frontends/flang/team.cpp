#include "runtime/frontends/flang/team.hpp"

#include "runtime/frontends/flang/libomp.hpp"

namespace ferry::flang {

int team_num() {
  const Team* team = AtPlace::here().team;
  return team != nullptr ? team->number : libomp().team_num();
}

int num_teams() {
  const Team* team = AtPlace::here().team;
  return team != nullptr ? team->league_size : libomp().num_teams();
}

int thread_limit() {
  const Team* team = AtPlace::here().team;
  return team != nullptr && team->thread_limit > 0 ? team->thread_limit : libomp().thread_limit();
}

}  // namespace ferry::flang
