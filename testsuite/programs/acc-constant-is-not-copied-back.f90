! A PARAMETER that is passed as an argument lies in read-only memory, and a `copy` of it must not
! write there.
program constant_argument
  implicit none
  integer, parameter :: scale = 3, weights(4) = [1, 2, 3, 4]
  integer :: total
  call weigh(scale, weights, total)
  if (total /= 30) stop 1
  call weigh(2, [5, 6, 7, 8], total)
  if (total /= 52) stop 2
end program

subroutine weigh(scale, weights, total)
  implicit none
  integer :: scale, weights(4), total, i
  total = 0
  !$acc data copy(scale, weights)
  !$acc parallel loop reduction(+: total)
  do i = 1, 4
    total = total + scale * weights(i)
  end do
  !$acc update self(weights) async(1)
  !$acc wait
  !$acc end data
end subroutine
