! GCC keeps the main program's variables that contained procedures use in one record.
program names
  implicit none
  real(8), allocatable :: grid(:, :), other(:, :)
  call prepare()
  !$acc data copyin(grid, other)
  call fill(grid)
  call fill(other)
  print *, sum(grid)
  call show(other)
  !$acc end data
contains
  subroutine prepare()
    allocate(grid(20, 20), other(20, 20), source=0d0)
  end subroutine
  subroutine fill(g)
    real(8) :: g(20, 20)
    integer :: j
    !$acc parallel loop
    do j = 1, 20
      g(:, j) = j
    end do
  end subroutine
  subroutine show(g)
    real(8) :: g(20, 20)
    print *, sum(g)
  end subroutine
end program
