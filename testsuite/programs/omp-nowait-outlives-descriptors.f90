! A `nowait` region may start after the routine that made it has returned, and its frame with the
! descriptors of the arguments has been written over.
module steps
  implicit none
  integer :: order
contains
  subroutine advance(assumed, explicit, n, factor)
    integer :: assumed(:, :), n, explicit(n), factor, i
    !$omp target nowait depend(inout: order) map(tofrom: assumed, explicit)
    do i = 1, size(assumed, 2)
      assumed(:, i) = factor * assumed(:, i) + ubound(assumed, 1)
      explicit(i) = explicit(i) + factor
    end do
    !$omp end target
  end subroutine

  recursive subroutine scribble()
    integer, volatile :: junk(4096)
    junk = -1
  end subroutine
end module

! Calls through these are not inlined.
module calls
  use steps
  implicit none
  procedure(advance), pointer :: step => advance
  procedure(scribble), pointer :: overwrite => scribble
end module

program deferred_descriptors
  use calls
  implicit none
  integer :: grid(3, 5), line(5), released, seen

  grid = 1
  line = 0
  released = 0
  !$omp parallel num_threads(2) private(seen)
  !$omp single
  !$omp task depend(out: order) shared(released)
  do
    !$omp atomic read
    seen = released
    if (seen /= 0) exit
  end do
  !$omp end task
  call step(grid, line, 5, 2)
  call step(grid(:, 2:3), line, 5, 10)
  call overwrite()
  !$omp atomic write
  released = 1
  !$omp end single
  !$omp end parallel
  if (any(grid(:, 1) /= 5) .or. any(grid(:, 2:3) /= 53) .or. any(grid(:, 4:) /= 5)) stop 1
  if (any(line /= [12, 12, 2, 2, 2])) stop 2
end program
