! Arrays are mapped in one procedure and used in others, whose descriptors and pointers reuse the
! first one's stack.
module procedures
  implicit none
contains
  subroutine map_in(a, b)
    integer :: a(:)
    integer, pointer :: b(:)
    !$acc enter data copyin(a, b)
  end subroutine

  subroutine add(a, b, extra)
    integer :: a(:)
    integer, pointer :: b(:)
    integer, optional :: extra(:)
    integer :: i
    !$acc parallel loop present(a, b) copyin(extra)
    do i = 1, size(a)
      a(i) = a(i) + b(lbound(b, 1) + i - 1)
      if (present(extra)) a(i) = a(i) + extra(i)
    end do
  end subroutine

  subroutine double_on_device(a, n)
    integer :: n, a(n), i
    !$acc data deviceptr(a)
    !$acc parallel loop
    do i = 1, n
      a(i) = 2 * a(i)
    end do
    !$acc end data
  end subroutine
end module

program dummy_arguments
  use openacc
  use procedures
  implicit none
  integer :: a(8)
  integer, allocatable :: extra(:)
  integer, pointer :: b(:), c(:)
  allocate(b(-3:4), c(11:18), extra(8))
  a = 1
  b = 10
  c = 100
  extra = 1000
  call map_in(a, b)
  !$acc enter data copyin(c)
  call add(a, b)
  call add(a, c, extra)
  !$acc host_data use_device(a)
  call double_on_device(a, 8)
  !$acc end host_data
  if (any(a /= 1) .or. .not. acc_is_present(b(0), 4)) stop 1
  call acc_copyout(a)
  if (any(a /= 2222) .or. acc_is_present(a)) stop 2
end program
