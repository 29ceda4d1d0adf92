! A routine reaches a module's `declare create` variables by name, the allocatable through its
! descriptor, with or without a table that lists them.
module state
  implicit none
  integer, allocatable :: field(:)
  integer :: offset
  !$acc declare create(field, offset)
contains
  subroutine bump(i)
    !$acc routine seq
    integer, value :: i
    field(i) = field(i) + offset + lbound(field, 1)
  end subroutine
end module

program module_arrays
  use state
  use openacc
  implicit none
  integer :: round, i
  do round = 1, 2
    allocate(field(round:round + 3))
    field = 10
    offset = 100 * round
    call acc_update_device(offset)
    !$acc enter data copyin(field)
    field = -1
    !$acc parallel loop
    do i = round, round + 3
      call bump(i)
    end do
    if (any(field /= -1)) stop 1
    !$acc exit data copyout(field)
    if (any(field /= 10 + 101 * round)) stop 2
    deallocate(field)
  end do
end program
