! A kernel as Fortran codes have them: queued, on ten allocatable arrays that are present, each with
! its descriptor, and with twenty scalars. It prints one line, as the other workloads do.
program descriptors
  use, intrinsic :: iso_c_binding, only: c_double
  implicit none
  interface
    real(c_double) function now() bind(c, name="workloads_now")
      import :: c_double
    end function
  end interface
  integer, parameter :: n = 1024, reps = 1000, runs = 3
  real(c_double), allocatable, dimension(:) :: total, a1, a2, a3, a4, a5, a6, a7, a8, a9
  real(c_double) :: times(0:runs), start
  integer :: i, run, rep
  logical :: ok

  a1 = [(real(mod(i, 97), c_double), i = 1, n)]
  allocate(total, a2, a3, a4, a5, a6, a7, a8, a9, source=a1)
  !$acc enter data copyin(total, a1, a2, a3, a4, a5, a6, a7, a8, a9)
  do run = 0, runs
    start = now()
    do rep = 1, reps
      call step(real(mod(rep, 2), c_double))
    end do
    !$acc wait
    times(run) = (now() - start) / reps
  end do
  !$acc exit data copyout(total) delete(a1, a2, a3, a4, a5, a6, a7, a8, a9)

  ! A step with x = 0 adds 45 * a1 + 145, and one with x = 1 adds 54 * a1 + 155.
  ok = all(total == a1 + (runs + 1) * (reps / 2) * (99 * a1 + 300))
  print "(a, f16.2, 1x, a)", "descriptors", &
    1e6 * (sum(times(1:)) - minval(times(1:)) - maxval(times(1:))), trim(merge("ok   ", "WRONG", ok))
  if (.not. ok) stop 1

contains

  subroutine step(x)
    real(c_double), intent(in) :: x
    real(c_double) :: f1, f2, f3, f4, f5, f6, f7, f8, f9, g0, g1, g2, g3, g4, g5, g6, g7, g8, g9
    integer :: i, last

    f1 = x + 1; f2 = x + 2; f3 = x + 3; f4 = x + 4; f5 = x + 5
    f6 = x + 6; f7 = x + 7; f8 = x + 8; f9 = x + 9
    g0 = x + 10; g1 = x + 11; g2 = x + 12; g3 = x + 13; g4 = x + 14
    g5 = x + 15; g6 = x + 16; g7 = x + 17; g8 = x + 18; g9 = x + 19
    last = size(total)
    !$acc parallel loop present(total, a1, a2, a3, a4, a5, a6, a7, a8, a9) async(1)
    do i = 1, last
      total(i) = total(i) + f1 * a1(i) + f2 * a2(i) + f3 * a3(i) + f4 * a4(i) + f5 * a5(i) &
        + f6 * a6(i) + f7 * a7(i) + f8 * a8(i) + f9 * a9(i) &
        + g0 + g1 + g2 + g3 + g4 + g5 + g6 + g7 + g8 + g9
    end do
  end subroutine
end program
