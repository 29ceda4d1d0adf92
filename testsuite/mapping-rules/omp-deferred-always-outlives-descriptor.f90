! A `nowait` region behind a host task runs after the frame with its array's descriptor has ended.
! With `always`, gfortran gives the pointer in that descriptor another kind.
module steps
  implicit none
contains
  subroutine twice(a, token)
    integer, target :: a(:)
    integer :: token, i
    integer, pointer :: view(:)
    view => a
    !$omp target map(always, tofrom: view) depend(inout: token) nowait
    do i = 1, 100
      view(i) = 2 * view(i)
    end do
    !$omp end target
  end subroutine

  recursive subroutine use_the_stack()
    integer, volatile :: scratch(2048)
    scratch = -1
  end subroutine
end module

program deferred_always
  use steps
  implicit none
  integer, target :: a(100)
  integer :: token, released, seen
  ! The parallel region cannot inline its calls through these.
  procedure(twice), pointer :: defer
  procedure(use_the_stack), pointer :: overwrite
  defer => twice
  overwrite => use_the_stack
  released = 0
  !$omp parallel num_threads(2)
  !$omp single
  !$omp task depend(out: token) private(seen)
  do
    !$omp atomic read
    seen = released
    if (seen == 1) exit
  end do
  a = 21
  !$omp end task
  call defer(a, token)
  call overwrite()
  !$omp atomic write
  released = 1
  !$omp end single
  !$omp end parallel
  if (any(a /= 42)) stop 1
end program
