/* An OMPT tool that prints a line for each device event. Addresses differ between runtimes, so it
   prints only whether there is one. TOOL_EMI=1 selects OpenMP 5.1's callbacks. */
#include <omp-tools.h>
#include <stdio.h>
#include <stdlib.h>

/* NOLINTBEGIN(misc-unused-parameters): OMPT fixes the signatures. */
static int regions;
static ompt_id_t open_region;

static void device_started(int number, const char* type, ompt_device_t* device,
                           ompt_function_lookup_t lookup, const char* manual) {
  printf("device %d started %d\n", number, type && device);
}

static void device_ended(int number) { printf("device %d ended\n", number); }

static void image_loaded(int number, const char* file, int64_t offset, void* place, size_t bytes,
                         void* host, void* device, uint64_t id) {
  printf("device %d loaded %zu bytes\n", number, bytes);
}

static void region(ompt_target_t kind, ompt_scope_endpoint_t end, int number, ompt_data_t* task,
                   ompt_id_t id, const void* code) {
  if (end == ompt_scope_begin) {
    open_region = id;
    regions++;
  }
  printf("%02d region kind %d end %d device %d same %d code %d\n", regions, kind, end, number,
         id == open_region, !!code);
  if (end == ompt_scope_end) open_region = 0;
}

static void data(ompt_id_t id, ompt_id_t operation, ompt_target_data_op_t kind, void* source,
                 int source_number, void* target, int target_number, size_t bytes,
                 const void* code) {
  printf("%02d data kind %d from %d (%d) to %d bytes %zu inside %d\n", regions, kind, source_number,
         !!source, target_number, bytes, open_region && id == open_region);
}

static void launch(ompt_id_t id, ompt_id_t operation, unsigned teams) {
  printf("%02d launch teams %u inside %d\n", regions, teams, id == open_region);
}

static void region_emi(ompt_target_t kind, ompt_scope_endpoint_t end, int number, ompt_data_t* task,
                       ompt_data_t* target_task, ompt_data_t* own, const void* code) {
  if (end == ompt_scope_begin) own->value = 1000 + regions;
  region(kind, end, number, task, own->value, code);
}

static void data_emi(ompt_scope_endpoint_t end, ompt_data_t* target_task, ompt_data_t* own,
                     ompt_id_t* operation, ompt_target_data_op_t kind, void* source,
                     int source_number, void* target, int target_number, size_t bytes,
                     const void* code) {
  if (end == ompt_scope_begin) *operation = 77;
  if (end == ompt_scope_end && *operation == 77)
    data(own->value, *operation, kind, source, source_number, target, target_number, bytes, code);
}

static void launch_emi(ompt_scope_endpoint_t end, ompt_data_t* own, ompt_id_t* operation,
                       unsigned teams) {
  if (end == ompt_scope_end) launch(own->value, *operation, teams);
}

static int start(ompt_function_lookup_t lookup, int initial_device, ompt_data_t* own) {
  ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
  set(ompt_callback_device_initialize, (ompt_callback_t)device_started);
  set(ompt_callback_device_finalize, (ompt_callback_t)device_ended);
  set(ompt_callback_device_load, (ompt_callback_t)image_loaded);
  if (getenv("TOOL_EMI")) {
    set(ompt_callback_target_emi, (ompt_callback_t)region_emi);
    set(ompt_callback_target_data_op_emi, (ompt_callback_t)data_emi);
    set(ompt_callback_target_submit_emi, (ompt_callback_t)launch_emi);
  } else {
    set(ompt_callback_target, (ompt_callback_t)region);
    set(ompt_callback_target_data_op, (ompt_callback_t)data);
    set(ompt_callback_target_submit, (ompt_callback_t)launch);
  }
  return 1;
}

static void finish(ompt_data_t* own) {}

ompt_start_tool_result_t* ompt_start_tool(unsigned version, const char* runtime) {
  static ompt_start_tool_result_t result = {start, finish, {0}};
  return &result;
}
/* NOLINTEND(misc-unused-parameters) */
