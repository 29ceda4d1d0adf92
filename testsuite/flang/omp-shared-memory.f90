! With unified shared memory, a region works on the host's array.
program shared_memory
  implicit none
  !$omp requires unified_shared_memory
  real, allocatable :: a(:)
  integer :: i

  a = [1, 2, 3]
  !$omp target teams distribute parallel do map(to: a)
  do i = 1, 3
    a(i) = 2 * a(i)
  end do
  if (any(a /= [2, 4, 6])) error stop "the region had a copy"
end program
