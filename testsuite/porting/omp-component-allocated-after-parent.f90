! A pointer component that gets its target after its parent was mapped has that target's bounds in a
! region that maps it.
program main
  implicit none
  type mesh
    integer :: id = 1
    integer, pointer :: cells(:) => null()
  end type
  type(mesh) :: m
  integer, target :: short(3), long(10)
  integer :: n
  short = 1; long = 1
  m%cells => short
  !$omp target data map(to: m)
  m%cells => long
  !$omp target map(to: m%cells) map(from: n)
  n = sum(m%cells)
  !$omp end target
  !$omp end target data
  print *, n
  if (n /= 10) error stop "stale bounds"
end program
