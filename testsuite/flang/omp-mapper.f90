! A user-defined mapper moves each component its own way.
program mapper
  implicit none
  type vector
    integer :: last
    real, allocatable :: values(:)
  end type
  !$omp declare mapper(values_return: vector :: x) map(to: x%last) map(tofrom: x%values)
  type(vector) :: a

  a = vector(3, [1, 2, 3])
  !$omp target map(mapper(values_return), tofrom: a)
  a%values(a%last) = 9
  a%last = 0
  !$omp end target
  if (a%last /= 3 .or. any(a%values /= [1, 2, 9])) error stop "wrong components"
end program
