! The Fortran routines see Ferry's devices, and an allocatable array can be mapped anew.
program fortran_routines
  use omp_lib
  implicit none
  integer, allocatable :: a(:)
  integer :: round, i
  if (omp_get_num_devices() < 1 .or. omp_get_initial_device() /= omp_get_num_devices()) stop 1
  if (omp_get_device_num() /= omp_get_initial_device() .or. .not. omp_is_initial_device()) stop 2
  call omp_set_default_device(0)
  do round = 1, 3
    allocate(a(round:10 * round))
    a = round
    !$omp target enter data map(to: a)
    a = -1
    !$omp target teams distribute parallel do
    do i = round, 10 * round
      a(i) = a(i) + ubound(a, 1)
    end do
    !$omp target exit data map(from: a)
    if (any(a /= 11 * round)) stop 3
    deallocate(a)
  end do
end program
