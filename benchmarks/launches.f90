! Queues a kernel that does next to nothing.
! usage: launches allocatables|dummies COUNT
! The first has ten allocatables and twenty scalars. The second has five assumed-shape dummies, of which
! two are time levels that swap.
program launches
  implicit none
  real(8), allocatable, dimension(:, :) :: even, odd, c1, c2, c3, c4, c5, c6, c7, c8
  character(20) :: form, word
  integer :: count, launch

  call get_command_argument(1, form)
  call get_command_argument(2, word)
  read (word, *) count
  allocate(even(8, 8), source=0d0)
  allocate(odd, c1, c2, c3, c4, c5, c6, c7, c8, source=even)
  !$acc enter data copyin(even, odd, c1, c2, c3, c4, c5, c6, c7, c8)
  do launch = 1, count
    if (form == "allocatables") then
      call on_allocatables(real(launch, 8))
    else if (mod(launch, 2) == 1) then
      call on_dummies(even, odd, c1, c2, c3, real(launch, 8))
    else
      call on_dummies(odd, even, c1, c2, c3, real(launch, 8))
    end if
  end do
  !$acc wait
  !$acc exit data copyout(even, odd) delete(c1, c2, c3, c4, c5, c6, c7, c8)
  if (2 * max(even(1, 1), odd(1, 1)) /= count * (count + 1d0)) stop 1

contains

  subroutine on_allocatables(x)
    real(8), intent(in) :: x
    real(8) :: p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, q1, q2, q3, q4, q5, q6, q7, q8, q9
    p0 = x + 1; p1 = 2 * x; p2 = 3 * x; p3 = 4 * x; p4 = 5 * x; p5 = 6 * x; p6 = 7 * x
    p7 = 8 * x; p8 = 9 * x; p9 = x - 1; q1 = x - 2; q2 = x - 3; q3 = x - 4; q4 = x - 5
    q5 = x - 6; q6 = x - 7; q7 = x - 8; q8 = x - 9; q9 = x + 2
    !$acc serial present(even, odd, c1, c2, c3, c4, c5, c6, c7, c8) async(1)
    even(1, 1) = even(1, 1) + x + (p0 + p9 + q9) * odd(1, 1) + (p1 + q1) * c1(1, 1) + (p2 + q2) * c2(1, 1) &
      + (p3 + q3) * c3(1, 1) + (p4 + q4) * c4(1, 1) + (p5 + q5) * c5(1, 1) + (p6 + q6) * c6(1, 1) &
      + (p7 + q7) * c7(1, 1) + (p8 + q8) * c8(1, 1)
    !$acc end serial
  end subroutine

  subroutine on_dummies(old, new, a, b, c, x)
    real(8), intent(in) :: old(:, :), a(:, :), b(:, :), c(:, :), x
    real(8), intent(inout) :: new(:, :)
    !$acc serial present(old, new, a, b, c) async(1)
    new(1, 1) = old(1, 1) + x + a(1, 1) + b(1, 1) + c(1, 1)
    !$acc end serial
  end subroutine
end program
