#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2030,SC2031
load helpers

faulty=$BUILD_DIR/testsuite/plugins

plugin() { "$FERRY" info --json | jq -r --arg name "$1" '.plugins[] | select(.name == $name) | "\(.state): \(.problem)"'; }

@test "devices and settings are listed" {
  FERRY_HOST_DEVICES=' 2' run -0 "$FERRY" info
  [[ $output == *"host:0  Ferry host device"*"host:1 "*"host  ready"*"FERRY_HOST_DEVICES= 2"* ]]
}

@test "GPUs are listed" {
  use_virtual_gpu_as_cuda
  [[ $("$FERRY" info --json | jq -r 'first(.devices[] | select(.plugin == "cuda")) | "\(.id) \(.architecture)"') == "cuda:0 sm_90" ]]
}

@test "a plugin that is too old, too new or broken is explained" {
  echo 'not a library' >ferry-plugin-text.so
  export FERRY_PLUGIN_PATH=$faulty:$PWD
  [[ $(plugin old) == "too old: it has interface version 0, and Ferry needs 1; rebuild it" ]]
  [[ $(plugin new) == "too new: it has interface version 99"* ]]
  [[ $(plugin hollow) == "broken: its table lacks 'last_error'" ]]
  [[ $(plugin mute) == "broken: it does not export ferry_plugin_query" ]]
  [[ $(plugin text) == "broken: "*"file too short" ]]
  [[ $("$FERRY" info) == *"old  too old: it has interface version 0"* ]]
  fails_with "'old' is not available: it has interface version 0" \
    "$FERRY" run --device old -- "$PROGRAMS/acc-workloads.gcc"
}

@test "a plugin that is missing is explained" {
  cmake --install "$BUILD_DIR" --prefix tree
  find tree -name 'ferry-plugin-*' -delete
  FERRY=tree/bin/ferry
  [[ $(plugin host) == "missing: there is no ferry-plugin-host.so in '$PWD/tree/"* ]]
  [[ $(plugin cuda) == missing:*FERRY_CUDA=OFF* ]]
}

@test "plugins never come from the working directory" {
  cp "$faulty/ferry-plugin-old.so" ferry-plugin-host.so
  [[ $(FERRY_PLUGIN_PATH=:: plugin host) == "ready: " ]]
}

@test "odd paths stay text in JSON" {
  local odd=$'a"b\n\xff'
  [[ $(FERRY_PLUGIN_PATH=$odd "$FERRY" info --json | jq -r .settings.FERRY_PLUGIN_PATH) == $'a"b\n\xef\xbf\xbd' ]]
}
