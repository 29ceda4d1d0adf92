// What the "gated" plugin exports for the test that loads it.
#pragma once

/// `hook` is called before each upload and download, on its thread, with the host's address. Set it
/// while no transfer runs.
extern "C" __attribute__((visibility("default"))) void call_before_transfers(
    void (*hook)(const void* host));
