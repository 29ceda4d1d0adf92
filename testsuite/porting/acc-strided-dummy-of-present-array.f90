! A region works on an assumed-shape dummy that is one row of a present matrix. It needs --rules nvidia.
program main
  implicit none
  integer :: a(4, 6), row
  a = 0
  !$acc data copy(a)
  do row = 1, 4
    call set(a(row, :), row)
  end do
  !$acc end data
  if (any(a(:, 6) /= [1, 2, 3, 4]) .or. sum(a) /= 60) error stop "wrong rows"
contains
  subroutine set(v, to)
    integer :: v(:), to, i
    !$acc parallel loop
    do i = 1, size(v)
      v(i) = to
    end do
  end subroutine
end program
