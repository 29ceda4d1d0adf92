! A pointer component that is mapped while it is not associated is not associated on the device.
program null_component
  implicit none
  type holder
    integer :: first = 1
    integer, pointer :: scalar => null(), array(:) => null()
  end type
  type(holder) :: h
  logical :: seen(2)
  !$omp target map(tofrom: h%scalar, h%array) map(from: seen)
  seen = [associated(h%scalar), associated(h%array)]
  !$omp end target
  if (any(seen)) stop 1
end program
