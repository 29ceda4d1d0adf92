! An array assignment on the host does not reach the device. Any argument mends it.
program bug
  implicit none
  real(8), allocatable :: rho(:, :)
  real(8) :: total
  integer :: i, j
  logical :: fixed

  fixed = command_argument_count() > 0
  allocate(rho(30, 20), source=1d0)
  total = 0
  !$acc enter data copyin(rho)
  !$omp target enter data map(to: rho)
  ! named
  rho = 2
  if (fixed) then
    !$acc update device(rho)
    !$omp target update to(rho)
  end if
  !$acc parallel loop collapse(2) present(rho) reduction(+: total)
  !$omp target teams distribute parallel do collapse(2) reduction(+: total)
  do j = 1, 20
    do i = 1, 30
      ! reported: stale-device-read
      total = total + rho(i, j)
    end do
  end do
  !$acc exit data delete(rho)
  !$omp target exit data map(release: rho)
  if (total /= 1200) stop 1
end program
