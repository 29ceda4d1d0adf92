! Target constructs with `depend(inout: a)` run in order, although gfortran drops the clause from
! the combined ones.
program combined_depend
  implicit none
  integer, parameter :: n = 2000
  real(8), allocatable :: a(:)
  integer :: i, round
  interface
    subroutine add(a, n, term)
      integer, value :: n
      real(8) :: a(n)
      real(8), value :: term
    end subroutine
  end interface
  allocate(a(n))
  do round = 1, 20
    a = 1
    !$omp target data map(tofrom: a)
    !$omp target teams distribute parallel do num_teams(2) depend(inout: a) nowait
    do i = 1, n
      a(i) = a(i) + 1
    end do
    !$omp target teams distribute parallel do num_teams(2) depend(inout: a) nowait
    do i = n, 1, -1
      a(i) = a(i) * 10
    end do
    !$omp taskwait
    !$omp end target data
    if (any(a /= 20)) stop 1

    ! The other constructs keep their clauses, and the last region is not deferred.
    !$omp target enter data map(to: a) depend(out: a) nowait
    call add(a, n, 3d0)
    !$omp target update from(a) depend(inout: a) nowait
    !$omp taskwait
    if (any(a /= 23)) stop 2
    call add(a, n, 4d0)
    !$omp target teams distribute parallel do num_teams(2) depend(inout: a)
    do i = n, 1, -1
      a(i) = a(i) * 2
    end do
    !$omp target exit data map(from: a) depend(inout: a)
    if (any(a /= 54)) stop 3
  end do
end program

subroutine add(a, n, term)
  implicit none
  integer, value :: n
  real(8) :: a(n)
  real(8), value :: term
  integer :: k
  !$omp target teams distribute parallel do num_teams(2) depend(inout: a) nowait
  do k = 1, n
    a(k) = a(k) + term
  end do
end subroutine
