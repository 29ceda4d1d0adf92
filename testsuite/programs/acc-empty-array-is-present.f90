! An array of size zero can be mapped, required to be present, updated and handed to a library, as
! an MPI rank with nothing to send does with its buffer.
program empty_array
  implicit none
  integer :: sent
  sent = 0
  call exchange(0)
  call exchange(3)
  if (sent /= 3) stop 1
contains
  subroutine exchange(n)
    integer :: n, i
    real :: buffer(n), other(4)
    other = 1
    !$acc data create(buffer) copyin(other)
    !$acc parallel loop present(buffer, other)
    do i = 1, n
      buffer(i) = other(i)
    end do
    !$acc update self(buffer)
    if (any(buffer /= 1)) stop 2
    !$acc host_data use_device(buffer)
    call send(buffer)
    !$acc end host_data
    !$acc end data
  end subroutine

  subroutine send(buffer)
    real :: buffer(:)
    sent = sent + size(buffer)
  end subroutine
end program
