! Goes with mixed-library.c, one of whose regions calls this file's procedure.
subroutine twice(values, count) bind(c)
  use, intrinsic :: iso_c_binding
  integer(c_int), value :: count
  integer(c_int) :: values(count), i
  !$omp declare target
  !$omp parallel do
  do i = 1, count
    values(i) = 2 * values(i)
  end do
end subroutine

program mixed
  implicit none
  interface
    integer function run_clangs_regions() bind(c)
    end function
  end interface
  integer :: i, total
  total = 0
  !$omp target teams distribute num_teams(5) reduction(+: total) map(tofrom: total)
  do i = 1, 100
    total = total + i
  end do
  if (total /= 5050) error stop "Flang's region"
  if (run_clangs_regions() /= 0) error stop "Clang's regions"
end program
