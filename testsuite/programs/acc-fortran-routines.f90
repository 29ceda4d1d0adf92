! Ferry's `openacc` module, above all where GCC's has less. With the argument "gaps" it passes an
! array that is not contiguous, which is an error.
program fortran_routines
  use, intrinsic :: iso_c_binding
  use openacc
  use openacc_kinds
  implicit none
  type holder
    integer, pointer :: part(:) => null()
  end type
  integer, target :: a(8), b(8)
  integer, pointer :: view(:)
  integer :: i, queues(3)
  character(64) :: word
  type(c_ptr) :: first, second
  type(holder) :: h
  integer(c_size_t), parameter :: bytes = 32

  a = [(i, i = 1, 8)]
  call get_command_argument(1, word)
  if (word == 'gaps') call acc_copyin(a(1:8:2))
  call want('version', openacc_version, 202211)
  call acc_init_device(0, acc_get_device_type())
  call acc_get_property_string(0, acc_device_host, acc_property_vendor, word)
  call want('padded vendor', len_trim(word), len('Ferry'))

  view => a(3:6)
  call acc_copyin(view)
  call holds('a pointer maps its target, not a copy', acc_is_present(a(3:6)) .and. .not. acc_is_present(a))
  call holds('addresses', c_associated(acc_hostptr(acc_deviceptr(a(4))), c_loc(a(4))))
  call acc_copyin(a(3), 16_8)
  call acc_delete_finalize_async(view, 1)
  call holds('finalized', .not. acc_is_present(a(3), 4))

  first = acc_malloc(bytes)
  second = acc_malloc(bytes)
  call acc_memcpy_to_device(first, a, bytes)
  call acc_memcpy_device_async(second, first, bytes, 2)
  call acc_memcpy_from_device_async(b, second, bytes, 2)
  queues = [acc_async_sync, acc_async_sync, 2]
  call want('place of the idle queue', acc_wait_any(3, queues), 3)
  call want('copies of device memory', sum(b), 36)

  call acc_map_data(b, second, bytes)
  call acc_copyin(a)
  call acc_set_default_async(4)
  !$acc parallel loop present(b) async
  do i = 1, 8
    b(i) = 10 * b(i)
  end do
  call acc_wait_device(acc_get_default_async(), 0)
  call holds('idle', acc_async_test_device(4, 0) .and. acc_async_test_all_device(0))
  call acc_memcpy_d2d(a, b, 8, 0, 0)
  call acc_update_self(a)
  call want('copy between mapped arrays', sum(a), 63)
  call acc_unmap_data(b)
  call acc_free(first)
  call acc_free(second)

  !$acc enter data copyin(h)
  h%part(0:) => a(2:4)
  call acc_attach(h%part)
  !$acc serial present(h)
  h%part(0) = ubound(h%part, 1)
  !$acc end serial
  call acc_detach(h%part)
  call acc_copyout_finalize_async(a, 5)
  call acc_wait_all()
  call want('write through the attached component', a(2), 2)
  call acc_shutdown_device(0, acc_get_device_type())
contains
  subroutine holds(what, condition)
    character(*), intent(in) :: what
    logical, intent(in) :: condition
    call want(what, merge(1, 0, condition), 1)
  end subroutine

  subroutine want(what, got, expected)
    character(*), intent(in) :: what
    integer, intent(in) :: got, expected
    if (got == expected) return
    print '(a, ": got ", i0, ", wanted ", i0)', what, got, expected
    stop 1
  end subroutine
end program
