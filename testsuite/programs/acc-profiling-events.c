/* The events of the profiling interface, in order. With -DTOOL it is a library for ACC_PROFLIB that
   prints them instead. */
#include <acc_prof.h>
#include <string.h>

#include "check.h"

static const char* const names[acc_ev_last] = {
    "",        "init(",  ")",   "shutdown(", ")",     "exit ",   "create ", "delete ",  "alloc ",
    "free ",   "enter(", ")",   "exit(",     ")",     "update(", ")",       "compute(", ")",
    "launch(", ")",      "up(", ")",         "down(", ")",       "wait(",   ")"};
static char seen[4096];
static int data[100];
static acc_construct_t last_construct;
static long last_async;

static void record(acc_prof_info* about, acc_event_info* event, acc_api_info* api) {
  const char* name = names[about->event_type];
  CHECK(event->event_type == about->event_type && api->device_type == about->device_type);
  if (*name == ')') {
    CHECK(event->other_event.tool_info == names[about->event_type - 1]);
  } else {
    event->other_event.tool_info = (void*)name;
  }
#ifdef TOOL
  fputs(name, stdout);
#else
  if (about->event_type == acc_ev_create || about->event_type == acc_ev_enqueue_download_start) {
    CHECK(event->data_event.host_ptr == data && event->data_event.bytes == sizeof data);
    CHECK(event->data_event.device_ptr && event->data_event.device_ptr != data);
  }
  if (about->event_type == acc_ev_enqueue_launch_start) CHECK(*event->launch_event.kernel_name);
  snprintf(seen + strlen(seen), sizeof seen - strlen(seen), "%s", name);
  last_construct = event->other_event.parent_construct;
  last_async = about->async;
#endif
}

void acc_register_library(acc_prof_reg add, acc_prof_reg take_off, acc_prof_lookup_func lookup) {
  CHECK(take_off && lookup("acc_is_present") && !lookup("printf"));
  printf("started ");
  for (int event = acc_ev_none + 1; event < acc_ev_last; event++)
    add((acc_event_t)event, record, acc_reg);
}

#ifndef TOOL
static void expect(const char* events, acc_construct_t construct, long async) {
  if (strcmp(seen, events) != 0) {
    printf("got    %s\nwanted %s\n", seen, events);
    bad = 1;
  }
  want(events, last_construct, construct);
  want(events, last_async, async);
  *seen = 0;
}

int main(void) {
#pragma acc enter data copyin(data)
  expect("init()enter(alloc create up())", acc_construct_enter_data, acc_async_sync);
#pragma acc serial present(data) async(3)
  data[0] = 5;
  expect("compute(enter(alloc )launch()exit(free ))", acc_construct_parallel, 3);
#pragma acc wait(3)
  expect("wait()", acc_construct_wait, acc_async_sync);
  acc_update_self(data, sizeof data);
  expect("update(down())", acc_construct_runtime_api, acc_async_sync);
#pragma acc data copy(data)
  {
    acc_prof_unregister(acc_ev_none, NULL, acc_toggle_per_thread);
    acc_delete(data, sizeof data);
    acc_prof_register(acc_ev_none, NULL, acc_toggle_per_thread);
  }
  expect("enter()exit(down()delete free )", acc_construct_data, acc_async_sync);
  acc_prof_unregister(acc_ev_free, record, acc_reg);
  acc_free(acc_malloc(8));
  acc_shutdown(acc_get_device_type());
  expect("alloc shutdown()", acc_construct_runtime_api, acc_async_sync);
  want("result", data[0], 5);
  return bad;
}
#endif
