! A section of an array is written out after a kernel has changed it. Any argument mends it.
program bug
  implicit none
  real(8), allocatable :: rho(:, :)
  real(8) :: total
  integer :: i, j
  logical :: fixed
  character(12) :: text

  fixed = command_argument_count() > 0
  allocate(rho(30, 20), source=1d0)
  total = 0
  !$acc enter data copyin(rho)
  !$omp target enter data map(to: rho)
  !$acc parallel loop collapse(2) present(rho)
  !$omp target teams distribute parallel do collapse(2)
  do j = 1, 20
    do i = 1, 30
      ! named
      rho(i, j) = 2
    end do
  end do
  if (fixed) then
    !$acc update self(rho)
    !$omp target update from(rho)
  end if
  ! reported: stale-host-read
  write(text, "(3f4.0)") rho(2, 1:3)
  if (text == "  2.  2.  2.") total = 1200
  !$acc exit data delete(rho)
  !$omp target exit data map(release: rho)
  if (total /= 1200) stop 1
end program
