! Advice and workspaces from Fortran.
program advice
  use, intrinsic :: iso_c_binding
  use ferry
  implicit none
  real(8), allocatable :: table(:, :)
  integer(c_size_t) :: bytes

  allocate (table(100, 100), source=1d0)
  bytes = 8*size(table)
  if (ferry_advise(table, bytes, ferry_advise_pin, 0) /= 0) error stop "advice on absent data"
  !$acc enter data copyin(table)
  if (ferry_advise(table, bytes, ferry_advise_read_only, 0) /= 1) error stop "advice on present data"
  if (.not. c_associated(ferry_workspace(bytes, 1, 0))) error stop "no workspace"
  !$acc exit data delete(table)
  call ferry_trim(0)
end program
