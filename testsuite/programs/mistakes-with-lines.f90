! Makes the mistake that its argument names. A comment marks each line that an error must name.
module fields
  real(8), allocatable :: rho(:)
end module

program mistakes
  use fields
  implicit none
  character(16) :: mistake

  call get_command_argument(1, mistake)
  allocate(rho(64), source=0d0)
  if (mistake == "absent") call need
  ! acc-first
  !$acc enter data copyin(rho(1:32))
  ! omp-first
  !$omp target enter data map(to: rho(1:32))
  if (mistake == "dump") call acc_present_dump()
  if (mistake == "partly") call map_all

contains

  subroutine need
    real(8), allocatable :: scratch(:)
    allocate(scratch(100))
    ! acc-absent
    !$acc serial present(scratch)
    scratch(1) = 1
    !$acc end serial
  end subroutine

  subroutine map_all
    ! acc-second
    !$acc serial copy(rho)
    ! omp-second
    !$omp target map(rho)
    rho(64) = 1
    !$omp end target
    !$acc end serial
  end subroutine
end program
