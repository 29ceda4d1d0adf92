! An object may be mapped after the data of its allocatable component, whose descriptor gfortran has
! mapped unasked.
program type_after_its_components
  implicit none
  type grid
    integer :: step
    integer, allocatable :: cells(:)
  end type
  type(grid) :: g
  g%step = 3
  allocate(g%cells(4), source=1)
  !$acc enter data copyin(g%cells)
  !$acc enter data copyin(g)
  !$acc enter data attach(g%cells)
  !$acc serial present(g)
  g%cells(4) = g%cells(4) + g%step
  g%step = 5
  !$acc end serial
  !$acc exit data copyout(g%cells)
  !$acc exit data copyout(g)
  if (g%cells(4) /= 4 .or. g%step /= 5) stop 1
end program
