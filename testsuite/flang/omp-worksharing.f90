! The constructs inside a `parallel`, in the region itself and in procedures that it calls.
module steps
  implicit none
  integer, parameter :: n = 400
contains
  subroutine reverse(from, into)
    !$omp declare target
    integer, intent(in) :: from(n)
    integer, intent(out) :: into(n)
    integer :: i
    !$omp do
    do i = 1, n
      into(i) = from(n + 1 - i)
    end do
  end subroutine

  subroutine double(values)
    !$omp declare target
    integer, intent(inout) :: values(n)
    integer :: i
    !$omp parallel do
    do i = 1, n
      values(i) = twice(values(i))
    end do
  end subroutine

  integer function twice(value)
    !$omp declare target
    integer, intent(in) :: value
    twice = 2 * value
  end function
end module

program worksharing
  use steps
  implicit none
  integer :: a(n), b(n), grid(n, 6), scratch(8), i, j, round, last, next, start, counts(4)

  ! Each loop reads what other threads wrote in the one before, so it needs that one's barrier.
  a = [(i, i = 1, n)]
  !$omp target parallel num_threads(4) private(round) map(tofrom: a) map(alloc: b)
  do round = 1, 100
    !$omp do schedule(dynamic, 3)
    do i = 1, n
      b(i) = a(n + 1 - i) + 1
    end do
    call reverse(b, a)
  end do
  !$omp end target parallel
  if (any(a /= [(i + 100, i = 1, n)])) error stop "the barrier of a loop"

  next = 0
  !$omp target parallel num_threads(4) private(round) map(tofrom: next) map(from: grid)
  do round = 1, 6
    !$omp do ordered
    do i = 1, n
      if (mod(i, 3) == 0 .or. (i > 100 .and. i <= 200)) cycle
      !$omp ordered
      next = next + 1
      grid(i, round) = next
      !$omp end ordered
    end do
  end do
  !$omp end target parallel
  last = 0
  do round = 1, 6
    do i = 1, n
      if (mod(i, 3) == 0 .or. (i > 100 .and. i <= 200)) cycle
      last = last + 1
      if (grid(i, round) /= last) error stop "ordered"
    end do
  end do

  start = 5
  !$omp target map(from: a, last)
  !$omp parallel do private(scratch, j) firstprivate(start) lastprivate(last)
  do i = 1, n
    do j = 1, 8
      scratch(j) = i + start
    end do
    last = 0
    do j = 1, 8
      last = last + scratch(j)
    end do
    a(i) = last
  end do
  !$omp end target
  if (any(a /= [(8 * (i + 5), i = 1, n)]) .or. last /= a(n)) error stop "private variables"

  counts = 0
  !$omp target parallel num_threads(3) map(tofrom: counts)
  !$omp sections
  !$omp section
  counts(1) = counts(1) + 1
  !$omp section
  counts(2) = counts(2) + 2
  !$omp end sections
  !$omp single
  !$omp task shared(counts)
  counts(3) = counts(3) + counts(1) + counts(2)
  !$omp end task
  !$omp end single
  !$omp critical (named)
  counts(4) = counts(4) + counts(3)
  !$omp end critical (named)
  !$omp end target parallel
  if (any(counts /= [1, 2, 3, 9])) error stop "sections, single, task and critical"

  next = 0
  b = 0
  !$omp target teams distribute parallel do private(last) map(tofrom: next, b)
  do i = 1, n
    !$omp atomic capture
    next = next + 1
    last = next
    !$omp end atomic
    b(last) = b(last) + 1
  end do
  if (any(b /= 1)) error stop "atomic"

  ! A `parallel` in a procedure: from teams, and from threads, where it is nested.
  grid = 1
  !$omp target teams distribute map(tofrom: grid)
  do j = 1, 6
    call double(grid(:, j))
  end do
  !$omp target teams distribute parallel do map(tofrom: grid)
  do j = 1, 6
    call double(grid(:, j))
  end do
  if (any(grid /= 4)) error stop "parallel in a procedure"

  ! Regions from several of the host's threads at once.
  !$omp parallel do num_threads(3)
  do j = 1, 6
    call add(grid(:, j), j)
  end do
  if (any(grid /= spread([(4 + j, j = 1, 6)], 1, n))) error stop "regions from a host team"

contains

  subroutine add(column, term)
    integer :: column(n), term, k
    !$omp target teams distribute parallel do map(tofrom: column)
    do k = 1, n
      column(k) = column(k) + term
    end do
  end subroutine
end program
