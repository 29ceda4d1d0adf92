! A library gets the device's address of an array, whatever kind of descriptor that has.
module wrappers
  use, intrinsic :: iso_c_binding
  implicit none
contains
  type(c_ptr) function second_of_assumed(x)
    real, target :: x(:)
    !$omp target data use_device_addr(x)
    second_of_assumed = c_loc(x(2))
    !$omp end target data
  end function

  type(c_ptr) function second_of_explicit(x, n)
    integer :: n
    real, target :: x(n)
    !$omp target data use_device_addr(x)
    second_of_explicit = c_loc(x(2))
    !$omp end target data
  end function

  type(c_ptr) function second_of_alias(x)
    real, target :: x(:)
    real, pointer :: alias(:)
    alias(5:) => x
    !$omp target data use_device_addr(alias)
    second_of_alias = c_loc(alias(6))
    !$omp end target data
  end function
end module

program device_addresses
  use omp_lib
  use wrappers
  implicit none
  real, allocatable, target :: a(:), b(:)
  type(c_ptr) :: address

  a = [1, 2, 3, 4]
  b = [5, 6, 7, 8]
  !$omp target data map(to: a)
  a = 0
  !$omp target data use_device_addr(a)
  address = c_loc(a(2))
  !$omp end target data
  call expect(address, 2.0, "an allocatable")
  !$omp target data use_device_ptr(a)
  address = c_loc(a(3))
  !$omp end target data
  call expect(address, 3.0, "use_device_ptr")
  call expect(second_of_assumed(a), 2.0, "an assumed shape")
  call expect(second_of_assumed(a(3:)), 4.0, "a section")
  call expect(second_of_explicit(a, 4), 2.0, "an explicit shape")
  call expect(second_of_alias(a), 2.0, "a pointer")
  !$omp end target data

  !$omp target data map(to: b) use_device_addr(b)
  address = c_loc(b(4))
  call expect(address, 8.0, "with its map")
  !$omp end target data
  if (c_associated(address, c_loc(b(4)))) error stop "the host's address"

contains

  subroutine expect(device, value, what)
    type(c_ptr), intent(in) :: device
    real, intent(in) :: value
    character(*), intent(in) :: what
    real, target :: copy
    if (omp_target_memcpy(c_loc(copy), device, 4_c_size_t, 0_c_size_t, 0_c_size_t, omp_get_initial_device(), 0) /= 0) &
      error stop "no copy"
    if (copy /= value) error stop what
  end subroutine
end program
