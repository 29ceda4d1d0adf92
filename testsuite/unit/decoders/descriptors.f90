! Fortran arrays under OpenACC and OpenMP. Each routine is given eight integers, and maps them
! through a pointer array. No region's body ever runs.
module descriptor_directives
  use, intrinsic :: iso_c_binding, only: c_int
  implicit none

  type :: holder
    integer(c_int), pointer :: values(:)
  end type

  interface
    ! A pointer array is passed as the address of its descriptor.
    subroutine name_descriptor(array)
      import :: c_int
      integer(c_int), pointer :: array(:)
    end subroutine
  end interface

contains

  subroutine acc_array(a) bind(c, name="fortran_acc_array")
    integer(c_int), target :: a(8)
    integer(c_int), pointer :: p(:)
    p => a
    call name_descriptor(p)
    !$acc data copy(p(3:5))
    !$acc end data
    !$acc enter data copyin(p)
    !$acc update self(p)
  end subroutine

  subroutine acc_component(a) bind(c, name="fortran_acc_component")
    integer(c_int), target :: a(8)
    type(holder) :: h
    h%values => a
    call name_descriptor(h%values)
    !$acc enter data copyin(h%values)
  end subroutine

  subroutine omp_array(a) bind(c, name="fortran_omp_array")
    integer(c_int), target :: a(8)
    integer(c_int), pointer :: p(:)
    p => a
    call name_descriptor(p)
    !$omp target map(tofrom: p(3:5))
    p(3) = 1
    !$omp end target
    !$omp target update from(p)
  end subroutine

end module
