! Names ranges with a literal, a padded variable, and a string that is meant for C.
program named_ranges
  use, intrinsic :: iso_c_binding, only: c_null_char
  use ferry
  implicit none
  character(len=20) :: padded = 'time step'
  integer :: cells(100), i

  call ferry_range_push(padded)
  call ferry_range_push('fill')
  !$acc parallel loop copyout(cells)
  do i = 1, 100
    cells(i) = i
  end do
  call ferry_range_pop()
  call ferry_range_pop()
  call ferry_range_push('check' // c_null_char)
  if (sum(cells) /= 5050) error stop
  call ferry_range_pop()
end program
