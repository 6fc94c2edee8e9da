scanners:
  wasm:
    - { id: markings, file: guard.wasm }
