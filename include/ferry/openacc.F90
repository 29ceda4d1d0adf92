! The OpenACC 3.3 runtime routines for gfortran. It replaces the compiler's own `openacc` module,
! and holds only interfaces, so there is no object file to link. Compile it with
! -ffree-line-length-none.
module openacc
  use, intrinsic :: iso_c_binding, only: c_int, c_int32_t, c_int64_t, c_ptr, c_size_t
  use, intrinsic :: openacc_kinds
  implicit none
  private

  ! From GCC's module, so that a program may use both.
  public :: acc_device_kind, acc_device_current, acc_device_none, acc_device_default, &
    acc_device_host, acc_device_not_host, acc_device_nvidia, acc_device_radeon, &
    acc_device_property_kind, acc_device_property, acc_property_memory, acc_property_free_memory, &
    acc_property_name, acc_property_vendor, acc_property_driver, &
    acc_handle_kind, acc_async_noval, acc_async_sync

  integer, parameter, public :: openacc_version = 202211
  integer(acc_device_kind), parameter, public :: acc_device_ferry_host = 3
  integer(acc_device_property_kind), parameter, public :: acc_property_shared_memory_support = 3
  integer(acc_handle_kind), parameter, public :: acc_async_default = -3

  public :: acc_get_num_devices, acc_set_device_type, acc_get_device_type, acc_set_device_num, &
    acc_get_device_num, acc_get_property, acc_get_property_string, acc_on_device, &
    acc_init, acc_init_device, acc_shutdown, acc_shutdown_device
  public :: acc_async_test, acc_async_test_device, acc_async_test_all, acc_async_test_all_device, &
    acc_wait, acc_wait_device, acc_wait_async, acc_wait_device_async, &
    acc_wait_all, acc_wait_all_device, acc_wait_all_async, acc_wait_all_device_async, &
    acc_wait_any, acc_wait_any_device, acc_async_wait, acc_async_wait_all, &
    acc_get_default_async, acc_set_default_async
  public :: acc_copyin, acc_copyin_async, acc_create, acc_create_async, &
    acc_copyout, acc_copyout_async, acc_copyout_finalize, acc_copyout_finalize_async, &
    acc_delete, acc_delete_async, acc_delete_finalize, acc_delete_finalize_async, &
    acc_update_device, acc_update_device_async, acc_update_self, acc_update_self_async, &
    acc_present_or_copyin, acc_pcopyin, acc_present_or_create, acc_pcreate, acc_is_present, &
    acc_attach, acc_attach_async, acc_detach, acc_detach_async, &
    acc_detach_finalize, acc_detach_finalize_async
  public :: acc_malloc, acc_free, acc_map_data, acc_unmap_data, acc_deviceptr, acc_hostptr, &
    acc_memcpy_to_device, acc_memcpy_to_device_async, &
    acc_memcpy_from_device, acc_memcpy_from_device_async, &
    acc_memcpy_device, acc_memcpy_device_async, acc_memcpy_d2d, acc_memcpy_d2d_async, &
    acc_get_cuda_stream, acc_set_cuda_stream, acc_get_current_cuda_device, &
    acc_get_current_cuda_context

  ! Devices

  interface acc_get_num_devices
    integer(c_int32_t) function acc_get_num_devices_h(dev_type)
      import
      integer(acc_device_kind) :: dev_type
    end function
  end interface
  interface acc_set_device_type
    subroutine acc_set_device_type_h(dev_type)
      import
      integer(acc_device_kind) :: dev_type
    end subroutine
  end interface
  interface acc_get_device_type
    integer(acc_device_kind) function acc_get_device_type_h()
      import
    end function
  end interface
  interface acc_set_device_num
    subroutine acc_set_device_num_h(dev_num, dev_type)
      import
      integer(c_int32_t) :: dev_num
      integer(acc_device_kind) :: dev_type
    end subroutine
  end interface
  interface acc_get_device_num
    integer(c_int32_t) function acc_get_device_num_h(dev_type)
      import
      integer(acc_device_kind) :: dev_type
    end function
  end interface
  interface acc_get_property
    integer(c_size_t) function acc_get_property_h(dev_num, dev_type, property)
      import
      integer(c_int32_t), value :: dev_num
      integer(acc_device_kind), value :: dev_type
      integer(acc_device_property_kind), value :: property
    end function
  end interface
  interface acc_get_property_string
    subroutine acc_get_property_string_h(dev_num, dev_type, property, string)
      import
      integer(c_int32_t), value :: dev_num
      integer(acc_device_kind), value :: dev_type
      integer(acc_device_property_kind), value :: property
      character(*) :: string
    end subroutine
  end interface
  interface acc_on_device
    logical function acc_on_device_h(dev_type)
      import
      integer(acc_device_kind) :: dev_type
    end function
  end interface
  interface acc_init
    subroutine acc_init_h(dev_type)
      import
      integer(acc_device_kind) :: dev_type
    end subroutine
  end interface
  interface acc_shutdown
    subroutine acc_shutdown_h(dev_type)
      import
      integer(acc_device_kind) :: dev_type
    end subroutine
  end interface
  interface
    subroutine acc_init_device(dev_num, dev_type) bind(c)
      import
      integer(c_int32_t), value :: dev_num
      integer(c_int32_t), value :: dev_type
    end subroutine
    subroutine acc_shutdown_device(dev_num, dev_type) bind(c)
      import
      integer(c_int32_t), value :: dev_num
      integer(c_int32_t), value :: dev_type
    end subroutine
  end interface

  ! Queues

  interface acc_async_test
    logical function acc_async_test_h(wait_arg)
      import
      integer(acc_handle_kind) :: wait_arg
    end function
  end interface
  interface acc_async_test_device
    logical function acc_async_test_device_h(wait_arg, dev_num)
      import
      integer(acc_handle_kind) :: wait_arg
      integer(c_int32_t) :: dev_num
    end function
  end interface
  interface acc_async_test_all
    logical function acc_async_test_all_h()
    end function
  end interface
  interface acc_async_test_all_device
    logical function acc_async_test_all_device_h(dev_num)
      import
      integer(c_int32_t) :: dev_num
    end function
  end interface
  interface acc_wait
    subroutine acc_wait_h(wait_arg)
      import
      integer(acc_handle_kind) :: wait_arg
    end subroutine
  end interface
  interface acc_wait_async
    subroutine acc_wait_async_h(wait_arg, async_arg)
      import
      integer(acc_handle_kind) :: wait_arg, async_arg
    end subroutine
  end interface
  interface acc_wait_all
    subroutine acc_wait_all_h()
    end subroutine
  end interface
  interface acc_wait_all_async
    subroutine acc_wait_all_async_h(async_arg)
      import
      integer(acc_handle_kind) :: async_arg
    end subroutine
  end interface
  interface acc_wait_any
    integer(c_int32_t) function acc_wait_any_h(count, wait_arg)
      import
      integer(c_int32_t) :: count
      integer(acc_handle_kind) :: wait_arg(*)
    end function
  end interface
  interface acc_wait_any_device
    integer(c_int32_t) function acc_wait_any_device_h(count, wait_arg, dev_num)
      import
      integer(c_int32_t) :: count, dev_num
      integer(acc_handle_kind) :: wait_arg(*)
    end function
  end interface
  interface acc_async_wait
    procedure :: acc_wait_h
  end interface
  interface acc_async_wait_all
    procedure :: acc_wait_all_h
  end interface
  interface
    subroutine acc_wait_device(wait_arg, dev_num) bind(c)
      import
      integer(c_int32_t), value :: wait_arg
      integer(c_int32_t), value :: dev_num
    end subroutine
    subroutine acc_wait_device_async(wait_arg, async_arg, dev_num) bind(c)
      import
      integer(c_int32_t), value :: wait_arg, async_arg
      integer(c_int32_t), value :: dev_num
    end subroutine
    subroutine acc_wait_all_device(dev_num) bind(c)
      import
      integer(c_int32_t), value :: dev_num
    end subroutine
    subroutine acc_wait_all_device_async(async_arg, dev_num) bind(c)
      import
      integer(c_int32_t), value :: async_arg
      integer(c_int32_t), value :: dev_num
    end subroutine
    integer(c_int32_t) function acc_get_default_async() bind(c)
      import
    end function
    subroutine acc_set_default_async(async_arg) bind(c)
      import
      integer(c_int32_t), value :: async_arg
    end subroutine
    type(c_ptr) function acc_get_cuda_stream(async_arg) bind(c)
      import
      integer(c_int32_t), value :: async_arg
    end function
    integer(c_int) function acc_set_cuda_stream(async_arg, stream) bind(c)
      import
      integer(c_int32_t), value :: async_arg
      type(c_ptr), value :: stream
    end function
    type(c_ptr) function acc_get_current_cuda_device() bind(c)
      import
    end function
    type(c_ptr) function acc_get_current_cuda_context() bind(c)
      import
    end function
  end interface

  ! Mapped data. An array is not declared contiguous, or gfortran would pass a packed copy of it.

  abstract interface
    subroutine bytes_32(data_arg, bytes)
      import
      !GCC$ attributes no_arg_check :: data_arg
      type(*) :: data_arg(*)
      integer(c_int32_t) :: bytes
    end subroutine
    subroutine bytes_64(data_arg, bytes)
      import
      !GCC$ attributes no_arg_check :: data_arg
      type(*) :: data_arg(*)
      integer(c_int64_t) :: bytes
    end subroutine
    subroutine queued_bytes_32(data_arg, bytes, async_arg)
      import
      !GCC$ attributes no_arg_check :: data_arg
      type(*) :: data_arg(*)
      integer(c_int32_t) :: bytes
      integer(acc_handle_kind) :: async_arg
    end subroutine
    subroutine queued_bytes_64(data_arg, bytes, async_arg)
      import
      !GCC$ attributes no_arg_check :: data_arg
      type(*) :: data_arg(*)
      integer(c_int64_t) :: bytes
      integer(acc_handle_kind) :: async_arg
    end subroutine
  end interface

! gfortran 12 passes no descriptor to a procedure that takes its interface from another, so the
! array forms are spelt out.
#define DATA_ROUTINE(name) \
  procedure(bytes_32) :: name/**/_32_h; procedure(bytes_64) :: name/**/_64_h; \
  procedure(queued_bytes_32) :: name/**/_async_32_h; \
  procedure(queued_bytes_64) :: name/**/_async_64_h; \
  interface name; procedure :: name/**/_32_h, name/**/_64_h; \
    subroutine name/**/_array_h(data_arg); type(*) :: data_arg(..); end subroutine; \
  end interface; \
  interface name/**/_async; procedure :: name/**/_async_32_h, name/**/_async_64_h; \
    subroutine name/**/_async_array_h(data_arg, async_arg); import; \
      type(*) :: data_arg(..); integer(acc_handle_kind) :: async_arg; end subroutine; \
  end interface

  DATA_ROUTINE(acc_copyin)
  DATA_ROUTINE(acc_create)
  DATA_ROUTINE(acc_copyout)
  DATA_ROUTINE(acc_copyout_finalize)
  DATA_ROUTINE(acc_delete)
  DATA_ROUTINE(acc_delete_finalize)
  DATA_ROUTINE(acc_update_device)
  DATA_ROUTINE(acc_update_self)

  interface acc_present_or_copyin
    procedure :: acc_copyin_32_h, acc_copyin_64_h, acc_copyin_array_h
  end interface
  interface acc_pcopyin
    procedure :: acc_copyin_32_h, acc_copyin_64_h, acc_copyin_array_h
  end interface
  interface acc_present_or_create
    procedure :: acc_create_32_h, acc_create_64_h, acc_create_array_h
  end interface
  interface acc_pcreate
    procedure :: acc_create_32_h, acc_create_64_h, acc_create_array_h
  end interface
  interface acc_is_present
    logical function acc_is_present_32_h(data_arg, bytes)
      import
      !GCC$ attributes no_arg_check :: data_arg
      type(*) :: data_arg(*)
      integer(c_int32_t) :: bytes
    end function
    logical function acc_is_present_64_h(data_arg, bytes)
      import
      !GCC$ attributes no_arg_check :: data_arg
      type(*) :: data_arg(*)
      integer(c_int64_t) :: bytes
    end function
    logical function acc_is_present_array_h(data_arg)
      type(*) :: data_arg(..)
    end function
  end interface

  ! Array pointers and allocatables inside mapped data. gfortran passes a component's own
  ! descriptor only to an argument of the same type and attribute.

#define ATTACHMENT(name, queued, specific, declaration) \
  interface name; subroutine specific(ptr_addr, async_arg); import; \
    declaration :: ptr_addr(..); integer(acc_handle_kind), optional :: async_arg; \
  end subroutine; end interface; \
  interface queued; procedure :: specific; end interface
#define AS_POINTER(element) element, pointer
#define AS_ALLOCATABLE(element) element, allocatable
#define ATTACHMENTS(name, tag, element) \
  ATTACHMENT(name, name/**/_async, name/**/_/**/tag/**/_pointer_h, AS_POINTER(element)); \
  ATTACHMENT(name, name/**/_async, name/**/_/**/tag/**/_allocatable_h, AS_ALLOCATABLE(element))
#define ATTACHMENT_ROUTINES(tag, element) \
  ATTACHMENTS(acc_attach,tag,element); ATTACHMENTS(acc_detach,tag,element); \
  ATTACHMENTS(acc_detach_finalize,tag,element)

  ATTACHMENT_ROUTINES(i4,integer(4))
  ATTACHMENT_ROUTINES(i8,integer(8))
  ATTACHMENT_ROUTINES(r4,real(4))
  ATTACHMENT_ROUTINES(r8,real(8))
  ATTACHMENT_ROUTINES(c4,complex(4))
  ATTACHMENT_ROUTINES(c8,complex(8))
  ATTACHMENT_ROUTINES(l4,logical(4))

  ! Device memory

  interface
    type(c_ptr) function acc_malloc(bytes) bind(c)
      import
      integer(c_size_t), value :: bytes
    end function
    subroutine acc_free(data_dev) bind(c)
      import
      type(c_ptr), value :: data_dev
    end subroutine
    subroutine acc_map_data(data_arg, data_dev, bytes) bind(c)
      import
      !GCC$ attributes no_arg_check :: data_arg
      type(*) :: data_arg(*)
      type(c_ptr), value :: data_dev
      integer(c_size_t), value :: bytes
    end subroutine
    subroutine acc_unmap_data(data_arg) bind(c)
      import
      !GCC$ attributes no_arg_check :: data_arg
      type(*) :: data_arg(*)
    end subroutine
    type(c_ptr) function acc_deviceptr(data_arg) bind(c)
      import
      !GCC$ attributes no_arg_check :: data_arg
      type(*) :: data_arg(*)
    end function
    type(c_ptr) function acc_hostptr(data_dev) bind(c)
      import
      type(c_ptr), value :: data_dev
    end function
    subroutine acc_memcpy_to_device(data_dev_dest, data_host_src, bytes) bind(c)
      import
      !GCC$ attributes no_arg_check :: data_host_src
      type(c_ptr), value :: data_dev_dest
      type(*) :: data_host_src(*)
      integer(c_size_t), value :: bytes
    end subroutine
    subroutine acc_memcpy_to_device_async(data_dev_dest, data_host_src, bytes, async_arg) bind(c)
      import
      !GCC$ attributes no_arg_check :: data_host_src
      type(c_ptr), value :: data_dev_dest
      type(*) :: data_host_src(*)
      integer(c_size_t), value :: bytes
      integer(c_int32_t), value :: async_arg
    end subroutine
    subroutine acc_memcpy_from_device(data_host_dest, data_dev_src, bytes) bind(c)
      import
      !GCC$ attributes no_arg_check :: data_host_dest
      type(*) :: data_host_dest(*)
      type(c_ptr), value :: data_dev_src
      integer(c_size_t), value :: bytes
    end subroutine
    subroutine acc_memcpy_from_device_async(data_host_dest, data_dev_src, bytes, async_arg) bind(c)
      import
      !GCC$ attributes no_arg_check :: data_host_dest
      type(*) :: data_host_dest(*)
      type(c_ptr), value :: data_dev_src
      integer(c_size_t), value :: bytes
      integer(c_int32_t), value :: async_arg
    end subroutine
    subroutine acc_memcpy_device(data_dev_dest, data_dev_src, bytes) bind(c)
      import
      type(c_ptr), value :: data_dev_dest, data_dev_src
      integer(c_size_t), value :: bytes
    end subroutine
    subroutine acc_memcpy_device_async(data_dev_dest, data_dev_src, bytes, async_arg) bind(c)
      import
      type(c_ptr), value :: data_dev_dest, data_dev_src
      integer(c_size_t), value :: bytes
      integer(c_int32_t), value :: async_arg
    end subroutine
  end interface
  interface acc_memcpy_d2d
    subroutine acc_memcpy_d2d_32_h(data_arg_dest, data_arg_src, bytes, dev_num_dest, dev_num_src)
      import
      !GCC$ attributes no_arg_check :: data_arg_dest
      !GCC$ attributes no_arg_check :: data_arg_src
      type(*) :: data_arg_dest(*), data_arg_src(*)
      integer(c_int32_t) :: bytes, dev_num_dest, dev_num_src
    end subroutine
    subroutine acc_memcpy_d2d_64_h(data_arg_dest, data_arg_src, bytes, dev_num_dest, dev_num_src)
      import
      !GCC$ attributes no_arg_check :: data_arg_dest
      !GCC$ attributes no_arg_check :: data_arg_src
      type(*) :: data_arg_dest(*), data_arg_src(*)
      integer(c_int64_t) :: bytes
      integer(c_int32_t) :: dev_num_dest, dev_num_src
    end subroutine
  end interface
  interface acc_memcpy_d2d_async
    subroutine acc_memcpy_d2d_async_32_h(data_arg_dest, data_arg_src, bytes, dev_num_dest, &
        dev_num_src, async_arg_src)
      import
      !GCC$ attributes no_arg_check :: data_arg_dest
      !GCC$ attributes no_arg_check :: data_arg_src
      type(*) :: data_arg_dest(*), data_arg_src(*)
      integer(c_int32_t) :: bytes, dev_num_dest, dev_num_src
      integer(acc_handle_kind) :: async_arg_src
    end subroutine
    subroutine acc_memcpy_d2d_async_64_h(data_arg_dest, data_arg_src, bytes, dev_num_dest, &
        dev_num_src, async_arg_src)
      import
      !GCC$ attributes no_arg_check :: data_arg_dest
      !GCC$ attributes no_arg_check :: data_arg_src
      type(*) :: data_arg_dest(*), data_arg_src(*)
      integer(c_int64_t) :: bytes
      integer(c_int32_t) :: dev_num_dest, dev_num_src
      integer(acc_handle_kind) :: async_arg_src
    end subroutine
  end interface
end module
