! Teams and threads are as many as the clauses say, know their numbers, and share out each iteration
! once. Run with OMP_NUM_THREADS=4.
program teams_and_threads
  use omp_lib
  implicit none
  integer, parameter :: n = 1003
  integer :: owner(n), visits(n), seen(0:36), sizes(0:36), i, j, wanted, limit, threads
  integer(8) :: k
  logical :: on_host

  ! More teams than cores, with and without threads of their own.
  wanted = 37
  seen = 0
  !$omp target teams num_teams(wanted) map(tofrom: seen) map(from: sizes)
  seen(omp_get_team_num()) = seen(omp_get_team_num()) + 1
  sizes(omp_get_team_num()) = omp_get_num_teams()
  !$omp end target teams
  if (any(seen /= 1) .or. any(sizes /= 37)) error stop "the league"

  seen = 0
  on_host = .false.
  !$omp target teams num_teams(5) thread_limit(3) map(tofrom: seen, on_host) map(from: sizes)
  !$omp parallel
  !$omp atomic
  seen(omp_get_team_num()) = seen(omp_get_team_num()) + 2**omp_get_thread_num()
  !$omp critical
  sizes(omp_get_team_num()) = 100 * omp_get_num_teams() + 10 * omp_get_num_threads() + omp_get_thread_limit()
  on_host = on_host .or. omp_get_device_num() == omp_get_initial_device()
  !$omp end critical
  !$omp end parallel
  !$omp end target teams
  if (any(seen(:4) /= 7) .or. any(seen(5:) /= 0) .or. any(sizes(:4) /= 533)) error stop "threads in teams"
  if (on_host) error stop "a thread takes itself for the host's"

  visits = 0
  !$omp target teams distribute parallel do num_teams(3) num_threads(2) map(tofrom: visits) map(from: owner)
  do i = n, 1, -1
    visits(i) = visits(i) + 1
    owner(i) = 2 * omp_get_team_num() + omp_get_thread_num()
  end do
  if (any(visits /= 1) .or. any([(count(owner == j) < n / 8, j = 0, 5)])) error stop "distribute parallel do"

  !$omp target teams distribute num_teams(7) map(tofrom: visits) map(from: owner)
  do k = 1, n
    visits(k) = visits(k) + 1
    owner(k) = omp_get_team_num()
  end do
  if (any(visits /= 2) .or. any([(count(owner == j) < n / 8, j = 0, 6)])) error stop "distribute"

  ! Without clauses, all threads take part.
  !$omp target teams distribute parallel do simd map(tofrom: visits) map(from: owner)
  do k = 1, n, 2
    visits(k) = visits(k) + 1
    owner(k) = omp_get_team_num() * omp_get_num_threads() + omp_get_thread_num()
  end do
  if (any(visits(1::2) /= 3) .or. any(visits(2::2) /= 2)) error stop "a loop with a step"
  if (minval(owner(1::2)) == maxval(owner(1::2))) error stop "one thread did it all"

  ! Fewer iterations than threads, and none.
  do wanted = 0, 2
    visits = 0
    !$omp target teams distribute parallel do num_teams(4) map(tofrom: visits)
    do i = 1, wanted
      visits(i) = visits(i) + 1
    end do
    !$omp target parallel do map(tofrom: visits)
    do k = 1, wanted
      visits(k) = visits(k) + 1
    end do
    if (any(visits(:wanted) /= 2) .or. any(visits(wanted + 1:) /= 0)) error stop "a short loop"
  end do

  do limit = 1, 6
    !$omp target map(from: threads)
    !$omp parallel num_threads(limit) if(limit /= 3)
    !$omp masked
    threads = omp_get_num_threads()
    !$omp end masked
    !$omp end parallel
    !$omp end target
    if (threads /= merge(1, limit, limit == 3)) error stop "num_threads and if"
  end do
  if (omp_get_max_threads() /= 4 .or. omp_get_num_teams() /= 1) error stop "the host's settings have changed"
end program
