! An allocatable is deallocated while it is mapped. Any argument mends it.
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
  total = 2 * sum(rho)
  if (fixed) then
    !$acc exit data delete(rho)
    !$omp target exit data map(release: rho)
  end if
  ! reported: freed-while-mapped
  deallocate(rho)
  if (total /= 1200) stop 1
end program
