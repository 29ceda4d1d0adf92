/* A plugin that is wrong in the way that its macros say. */
#include <ferry/plugin.h>

#ifdef TABLE_VERSION
const FerryPlugin* ferry_plugin_query(uint32_t runtime_version) {
  static const FerryPlugin table = {.version = TABLE_VERSION, .size = sizeof table};
  (void)runtime_version;
  return &table;
}
#endif
