! Descriptors, dummy arguments, derived types and module variables on a device with its own memory.
module fields
  implicit none
  type patch
    integer :: cells = 0
    real(8), allocatable :: values(:)
    real(8), pointer :: view(:, :) => null()
    real(8) :: corner(2) = 0
  end type
  real(8), allocatable :: rho(:)
  integer :: table(4) = [1, 2, 3, 4]
  !$omp declare target(rho, table)
contains
  subroutine send(x)
    real(8) :: x(:)
    !$omp target enter data map(to: x)
  end subroutine

  subroutine fetch(x)
    real(8) :: x(:)
    !$omp target exit data map(from: x)
  end subroutine

  subroutine scale(x, factor, term)
    real(8) :: x(0:)
    real(8), intent(in) :: factor
    real(8), intent(in), optional :: term(:)
    integer :: i
    logical :: adds
    adds = present(term)
    !$omp target teams distribute parallel do
    do i = 0, ubound(x, 1)
      x(i) = factor * x(i)
      if (adds) x(i) = x(i) + term(i + 1)
    end do
  end subroutine

  real(8) function weighted(i)
    !$omp declare target
    integer, intent(in) :: i
    weighted = rho(i) * table(mod(i, 4) + 1)
  end function
end module

program fortran_data
  use fields
  use omp_lib
  use, intrinsic :: iso_c_binding
  implicit none
  real(8), allocatable, target :: a(:), b(:), grid(:, :)
  real(8), pointer :: p(:)
  integer, allocatable :: scalar
  type(patch) :: one
  type(patch), allocatable :: many(:)
  integer :: i, k, round
  logical :: is_associated

  ! The data outlives the descriptors through which it was mapped.
  allocate(a(100), source=1d0)
  allocate(b(-3:6), source=2d0)
  call send(a)
  call send(b)
  call scale(a, 3d0)
  call scale(b, 5d0, a(11:20))
  call scale(a(51:), 2d0)
  if (any(a /= 1) .or. any(b /= 2)) error stop "the host's copy changed"
  call fetch(b)
  call fetch(a)
  if (any(a(:50) /= 3) .or. any(a(51:) /= 6) .or. any(b /= 13)) error stop "dummy arguments"
  if (omp_target_is_present(c_loc(a), 0) /= 0) error stop "still mapped"

  a = 1
  !$omp target data map(to: a(21:60))
  a = 2
  !$omp target update to(a(31:40))
  !$omp target teams distribute parallel do map(a(21:60))
  do i = 21, 60
    a(i) = a(i) + 10
  end do
  !$omp target update from(a(26:35))
  !$omp end target data
  if (any(a(:25) /= 2) .or. any(a(26:30) /= 11) .or. any(a(31:35) /= 12) .or. any(a(36:) /= 2)) error stop "sections"

  a = 1
  b = 1
  !$omp target data map(tofrom: a, b)
  do round = 1, 3
    p => a
    if (round == 2) p => b
    !$omp target teams distribute parallel do
    do i = lbound(p, 1), ubound(p, 1)
      p(i) = p(i) + round
    end do
  end do
  !$omp end target data
  if (any(a /= 5) .or. any(b /= 3) .or. .not. associated(p, a)) error stop "pointers"

  ! The descriptor stays mapped.
  !$omp target data map(to: p)
  p => null()
  !$omp target map(from: is_associated)
  is_associated = associated(p)
  !$omp end target
  p => a
  !$omp end target data
  if (is_associated) error stop "a nullified pointer"

  allocate(scalar, source=20)
  !$omp target map(tofrom: scalar)
  scalar = scalar + 1
  !$omp end target
  if (scalar /= 21) error stop "an allocatable scalar"

  allocate(grid(3, 4), source=2d0)
  one%cells = 7
  one%view => grid
  allocate(one%values(7), source=1d0)
  !$omp target enter data map(to: one)
  !$omp target enter data map(to: one%values, one%view)
  !$omp target teams distribute parallel do
  do i = 1, 7
    one%values(i) = one%values(i) + one%view(3, 4) * one%cells
  end do
  if (any(one%values /= 1)) error stop "the host's component changed"
  !$omp target update from(one%values)
  !$omp target exit data map(delete: one%values, one%view)
  !$omp target exit data map(release: one)
  if (any(one%values /= 15) .or. .not. associated(one%view, grid)) error stop "components"
  !$omp target map(tofrom: one%corner, one%values)
  one%corner(2) = one%values(7)
  one%values(1) = 0
  !$omp end target
  if (one%corner(2) /= 15 .or. one%values(1) /= 0) error stop "components without their parent"

  allocate(many(5))
  !$omp target enter data map(to: many)
  do k = 1, 5
    allocate(many(k)%values(k), source=1d0 * k)
    !$omp target enter data map(to: many(k)%values)
  end do
  !$omp target teams distribute parallel do private(i)
  do k = 1, 5
    do i = 1, size(many(k)%values)
      many(k)%values(i) = many(k)%values(i) * k
    end do
  end do
  do k = 1, 5
    !$omp target exit data map(from: many(k)%values)
    if (any(many(k)%values /= k * k)) error stop "an array of derived type"
  end do
  !$omp target exit data map(delete: many)

  do round = 1, 2
    allocate(rho(50 * round), source=1d0 * round)
    table(1) = 10 * round
    !$omp target enter data map(always, to: rho)
    !$omp target update to(table)
    table = 0
    !$omp target teams distribute parallel do map(from: a)
    do i = 1, 50 * round
      a(i) = weighted(i)
    end do
    !$omp target update from(table)
    if (any(a(:50 * round) /= [(round * table(mod(i, 4) + 1), i = 1, 50 * round)]) .or. table(4) /= 4) &
      error stop "module variables"
    !$omp target exit data map(delete: rho)
    deallocate(rho)
  end do
end program
