! Allocatables under `declare create` are on the device from ALLOCATE to DEALLOCATE, whatever uses them
! first.
module tables
  implicit none
  real(8), allocatable :: weight(:), work(:, :), late(:)
  !$acc declare create(weight, work, late)
contains
  real(8) function weighted(i)
    !$acc routine seq
    integer, value :: i
    weighted = weight(lbound(weight, 1) + i - 1) * i + size(weight)
  end function

  subroutine remember(i)
    !$acc routine seq
    integer, value :: i
    work(i, 2) = 3 * i
  end subroutine

  subroutine send(values)
    real(8) :: values(:)
    !$acc update device(values)
  end subroutine

  subroutine has_a_local_one(n)
    integer :: n, i
    integer, allocatable :: own(:)
    !$acc declare create(own)
    allocate(own(n))
    !$acc parallel loop present(own)
    do i = 1, n
      own(i) = i
    end do
    own = 0
    !$acc update self(own)
    if (own(n) /= n) error stop "a local array"
  end subroutine
end module

program declared
  use tables
  use openacc
  implicit none
  real(8) :: got(4)
  real(8), allocatable :: other(:)
  integer :: round, i

  do round = 1, 3
    allocate(weight(round:4 * round + 3))
    weight = round
    if (round == 2) then
      call send(weight)
    else
      !$acc update device(weight)
    end if
    weight = -1
    !$acc parallel loop copyout(got)
    do i = 1, 4
      got(i) = weighted(i)
    end do
    if (any(got /= [(round * i + size(weight), i = 1, 4)])) error stop "weights after a reallocation"
    deallocate(weight)
  end do

  ! Most likely it gets the memory that has just been freed.
  allocate(other(13), source=5d0)
  if (acc_is_present(other)) error stop "a freed array has stayed present"

  allocate(work(4, 2), late(4))
  work = 0
  late = 0
  !$acc parallel loop
  do i = 1, 4
    call remember(i)
  end do
  if (any(work /= 0)) error stop "the host's copy was written"
  ! No copy is made, since it is present.
  !$acc data copyin(work)
  !$acc update self(work)
  !$acc end data
  if (work(4, 2) /= 12) error stop "an array that only a routine has used"

  ! As one must for libgomp.
  late = 6
  !$acc enter data copyin(late)
  !$acc parallel loop present(late)
  do i = 1, 4
    late(i) = late(i) + i
  end do
  !$acc exit data copyout(late)
  if (late(4) /= 10) error stop "an array that the program maps"
  deallocate(work, late, other)

  allocate(weight(4), late(4))
  weight = 1
  late = 2
  !$acc update device(weight, late)
  weight = -1
  late = -1
  call move_alloc(weight, other)
  call move_alloc(late, weight)
  call move_alloc(other, late)
  !$acc parallel loop copyout(got)
  do i = 1, 4
    got(i) = weighted(i)
  end do
  if (got(4) /= 12) error stop "arrays that have swapped"
  deallocate(weight, late)

  call has_a_local_one(5)
  call has_a_local_one(500)
end program
