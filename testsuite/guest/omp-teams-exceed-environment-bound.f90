! Without num_teams, a positive nteams-var bounds the league (OpenMP 5.2 section 10.2), so it may
! size an array of partial sums. The bound on each team's threads holds likewise.
program main
  use omp_lib
  implicit none
  integer :: bound, threads, part(0:255), i

  call omp_set_num_teams(1)
  !$omp target map(from: bound)
  bound = omp_get_max_teams()
  !$omp end target
  if (bound /= 1) error stop "the region reads another bound"
  part = 0
  !$omp target teams distribute map(tofrom: part)
  do i = 1, 100
    part(omp_get_team_num()) = part(omp_get_team_num()) + 1
  end do
  if (sum(part(:bound - 1)) /= 100) error stop "more teams than the bound"

  call omp_set_teams_thread_limit(2)
  threads = 0
  !$omp target teams distribute parallel do reduction(max: threads) map(tofrom: threads)
  do i = 1, 100
    threads = max(threads, omp_get_num_threads())
  end do
  if (threads /= 2) error stop "a team has other threads than the bound allows"
end program
