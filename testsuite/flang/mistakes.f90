! Makes the mistake that its argument names, or none. A comment marks each line that Ferry must name.
module fields
  implicit none
  real(8), allocatable :: rho(:)
contains
  subroutine map_all
    ! second
    !$omp target map(rho)
    rho(64) = 1
    !$omp end target
  end subroutine

  subroutine need
    ! absent
    !$omp target map(present, alloc: rho(40:50))
    rho(40) = 1
    !$omp end target
  end subroutine

  subroutine fault(address)
    use, intrinsic :: iso_c_binding
    integer(c_intptr_t), value :: address
    integer, pointer :: wild
    integer :: i
    ! launch
    !$omp target teams distribute parallel do private(wild)
    do i = 1, 8
      call c_f_pointer(transfer(address, c_null_ptr), wild)
      ! store
      wild = i
    end do
  end subroutine

  subroutine defer
    ! deferred
    !$omp target map(rho(1:32)) nowait
    rho(1) = 2
    !$omp end target
    !$omp taskwait
    ! later
    !$omp target update from(rho(1:8)) nowait
    !$omp taskwait
  end subroutine
end module

program mistakes
  use ferry
  use fields
  implicit none
  character(16) :: mistake

  call get_command_argument(1, mistake)
  allocate(rho(64), source=0d0)
  ! first
  !$omp target enter data map(to: rho(1:32))
  ! update
  !$omp target update to(rho(1:8))
  call defer
  ! plain
  !$omp target map(rho(1:32))
  rho(2) = 3
  !$omp end target
  ! region
  !$omp target data map(rho(1:32))
  call defer
  !$omp end target data
  if (mistake == "partly") call map_all
  if (mistake == "absent") call need
  if (mistake == "fault") call fault(16_8)
  if (mistake == "dump") call ferry_dump
  ! last
  !$omp target exit data map(from: rho(1:32))
end program
